"""Running a command in a cell and reading its result."""
