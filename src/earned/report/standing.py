"""The findings that decide a report's verdict."""

from earned.model.finding import Finding
from earned.model.report import Report
from earned.model.verdict import Verdict, worst


def standing(report: Report) -> list[Finding]:
    """Those that are more than a note, and that nobody has accepted."""
    return [f for f in report.findings if not f.accepted and f.verdict is not Verdict.PASS]


def revise(report: Report, findings: list[Finding]) -> None:
    """Replace the findings, and with them the verdict."""
    report.findings = findings
    report.verdict = worst(found.verdict for found in standing(report))
