"""Written conventions into rules, and rules into findings."""
