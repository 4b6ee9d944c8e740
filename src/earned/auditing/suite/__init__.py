"""Judging a test command, test by test."""
