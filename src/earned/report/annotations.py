"""Findings as GitHub workflow commands, which show on the lines of a pull request."""

from earned.model.finding import Finding
from earned.model.report import Report
from earned.model.text import for_terminal
from earned.model.verdict import Verdict
from earned.report.wording import advice_for, label_of

_LEVELS = {
    Verdict.GAMED: "error",
    Verdict.FAIL: "error",
    Verdict.INCONCLUSIVE: "warning",
    Verdict.REVIEW: "warning",
    Verdict.PASS: "notice",
}

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def render_annotations(report: Report) -> list[str]:
    """GitHub shows the first ten of each level, and a report lists the worst findings first."""
    return [
        annotation(
            level_of(found),
            details(found),
            file=path_of(found),
            line=str(found.line or ""),
            title=f"earned {label_of(found)}: {found.rule} ({found.id})",
        )
        for found in report.findings
    ]


def annotation(level: str, message: str, **properties: str) -> str:
    listed = ",".join(
        f"{name}={for_terminal(value).translate(_PROPERTY_ESCAPES)}"
        for name, value in properties.items()
        if value
    )
    return f"::{level}{listed and ' '}{listed}::{for_terminal(message).translate(_MESSAGE_ESCAPES)}"


def level_of(found: Finding) -> str:
    return "notice" if found.accepted else _LEVELS[found.verdict]


def details(found: Finding) -> str:
    parts = [found.summary, "\n".join(found.diff), found.evidence, advice_for(found)]
    return "\n\n".join(filter(None, parts))


def path_of(found: Finding) -> str:
    """Empty for a finding that is about no file."""
    return found.path or next(iter(found.files), "")
