"""What source files say, by language."""
