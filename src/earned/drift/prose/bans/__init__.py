"""Step 4: a plain sentence into its verb, its banned code and its severity."""
