"""Settings, and detection of a project's own commands."""
