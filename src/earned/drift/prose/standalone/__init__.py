"""Rules that are not bans in a sentence."""
