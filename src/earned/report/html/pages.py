"""The three pages: one audit, a range of commits, and a project's whole record."""

from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from earned import __version__
from earned.model import text
from earned.model.report import Report
from earned.report import wording
from earned.report.entries import WORST_FIRST, Entry, by_author, by_verdict
from earned.report.html import charts
from earned.report.html.record import Debts, Record

_CELLS = {
    "base": "old source, old checks",
    "proof": "new source, old checks",
    "head": "new source, new checks",
    "control": "old source, new checks",
}


def render_audit_html(report: Report) -> str:
    return _render("audit.html", title=wording.change_title(report), report=report)


def render_history_html(title: str, entries: Sequence[Entry], debts: Debts) -> str:
    """`entries` are the oldest first."""
    scores = [
        charts.Sample(drift.score, 0, f"{entry.title}: {drift.summary}", entry.anchor)
        for entry in entries
        if (drift := entry.report.drift)
    ]
    return _overview(title, "commit", entries, scores, debts)


def render_record_html(record: Record) -> str:
    scores = [charts.Sample(score, 0, f"{ts[:10]}: {score:g}") for ts, score in record.drift]
    return _overview(record.name, "change", record.entries, scores, record.debts, record)


def _overview(
    title: str,
    noun: str,
    entries: Sequence[Entry],
    drift: Sequence[charts.Sample],
    debts: Debts,
    record: Record | None = None,
) -> str:
    trends = charts.metric_trends(entries)
    if drift:
        trends.append(charts.trend("drift", "from written conventions; lower is better", drift))
    return _render(
        "overview.html",
        title=title,
        noun=noun,
        entries=entries,
        counts=by_verdict(entries),
        authors=by_author(entries),
        columns=charts.timeline(entries),
        trends=trends,
        debts=debts,
        record=record,
        evidence={found.id: entry for entry in entries for found in entry.report.findings},
    )


def _render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
    )
    environment.filters |= {
        "counted": text.counted,
        "figure": text.figure,
        "shown": text.shown_tests,
    }
    environment.globals.update(
        wording=wording, VERDICTS=WORST_FIRST, CELLS=_CELLS, VERSION=__version__
    )
    return environment


def _printable(value: object) -> object:
    """Escaping leaves control characters, which could reorder or hide the text around them."""
    is_plain = isinstance(value, str) and not isinstance(value, Markup)
    return text.for_terminal(str(value)) if is_plain else value
