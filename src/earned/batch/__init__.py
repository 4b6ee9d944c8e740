"""Many audits: a range of commits, or a file of jobs."""
