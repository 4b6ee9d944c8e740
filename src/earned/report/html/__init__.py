"""Self-contained pages: no script, no request, and everyone else's text stays text."""

from earned.report.html.pages import render_audit_html, render_history_html, render_record_html

__all__ = ["render_audit_html", "render_history_html", "render_record_html"]
