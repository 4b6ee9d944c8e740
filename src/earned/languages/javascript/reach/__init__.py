"""Following a change in JavaScript or TypeScript to the functions and imports that it touches."""
