"""Step 5: where a ban holds, and whether it holds without a condition."""
