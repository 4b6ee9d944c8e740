"""A report for a pull request comment or a job summary."""

import re

from earned.model.finding import Finding
from earned.model.report import Report
from earned.model.text import fenced, for_markdown, listed
from earned.report.wording import MEANINGS, remarks, sides, standing, test_lists

_MOST_FINDINGS = 20


def render_markdown(report: Report) -> str:
    change = inline(f"{report.base_label or report.base} → {report.head_label or report.head}")
    left_out = len(report.findings) - _MOST_FINDINGS
    blocks = [
        f"### earned: {report.verdict.upper()}",
        f"{MEANINGS[report.verdict]} ({change})",
        _table(report),
        _bullets([f"{title.capitalize()}: {listed(ids, 10)}" for title, ids in test_lists(report)]),
        *map(_finding, report.findings[:_MOST_FINDINGS]),
        f"And {left_out} more findings; `--json` has them all." if left_out > 0 else "",
        _bullets([f"Not checked: {each}" for each in report.not_checked]),
        _bullets([f"Note: {each}" for each in report.notes]),
    ]
    return "\n\n".join(filter(None, blocks))


def _table(report: Report) -> str:
    rows = [[metric.name, *sides(metric), remarks(metric)] for metric in report.metrics]
    if report.drift:
        rows.append(["drift", "", f"{report.drift.score:g}", report.drift.summary])
    lines = ["| " + " | ".join(map(inline, row)) + " |" for row in rows]
    header = ["| Metric | Before | After | Status |", "| --- | --- | --- | --- |"]
    return "\n".join(header + lines) if rows else ""


def _bullets(items: list[str]) -> str:
    return "\n".join(f"- {inline(item)}" for item in items)


def _finding(found: Finding) -> str:
    blocks = [
        f"#### {standing(found)}: {inline(found.where or found.metric or found.rule)} "
        f"(`{found.id}`)",
        f"Finding: {inline(found.summary)}",
        fenced("\n".join(found.diff), "diff") if found.diff else "",
        fenced(found.evidence) if found.evidence else "",
        inline(found.advice),
    ]
    return "\n\n".join(filter(None, blocks))


def inline(text: str) -> str:
    """GitHub looks for @people and #123 after it has read the escapes, so the sign is set apart."""
    return re.sub(r"@(?=\w)|#(?=\d)", r"\g<0>&#8203;", for_markdown(text))
