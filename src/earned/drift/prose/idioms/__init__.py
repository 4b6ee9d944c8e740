"""Step 3: other ways of saying a thing into the few that `bans` parses."""
