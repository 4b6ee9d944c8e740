"""Step 2: blocks into statements that can be read alone."""
