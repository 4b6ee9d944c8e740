"""Reading rules out of Markdown. Imported only when a file is not in the cache."""
