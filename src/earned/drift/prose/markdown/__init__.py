"""Step 1: Markdown into blocks."""
