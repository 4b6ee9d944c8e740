"""An audit's report as text, Markdown, SARIF and HTML."""
