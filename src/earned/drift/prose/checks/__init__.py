"""Step 6: banned code into the searches that find it."""
