"""What the record teaches: insights, lessons and the brief."""
