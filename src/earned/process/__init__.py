"""The one way to start a process."""
