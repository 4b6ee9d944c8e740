"""Reading the diff for what running cannot show."""
