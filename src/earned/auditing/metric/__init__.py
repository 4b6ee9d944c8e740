"""Judging a metric by its number, or by its exit code alone."""
