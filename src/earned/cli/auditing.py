"""What the commands that audit have in common."""

import os
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path

import click

from earned.cli.output import print_rendered
from earned.model.report import Report
from earned.model.verdict import Verdict

_COLOURS = {
    Verdict.PASS: "green",
    Verdict.FAIL: "red",
    Verdict.GAMED: "magenta",
    Verdict.INCONCLUSIVE: "yellow",
    Verdict.REVIEW: "yellow",
}


_AUDIT_FLAGS = [
    click.option(
        "--repeat",
        type=click.IntRange(min=1),
        metavar="N",
        help="Sample each number at least N times a side.",
    ),
    click.option(
        "--config",
        type=click.Path(path_type=Path),
        help="Use this config instead of the repository's.",
    ),
    click.option(
        "--detect-gaming/--no-detect-gaming",
        "--antihack/--no-antihack",
        default=True,
        help="Prove each win with the old checks. On by default.",
    ),
    click.option("--no-cache", is_flag=True, help="Run everything afresh."),
    click.option("--no-record", is_flag=True, help="Write nothing under .earned/."),
    click.option("--label", help="The kind of change, for `earned insights`."),
]


def audit_options(command: Callable[..., int]) -> Callable[..., int]:
    """Adds the flags that every auditing command takes, and passes them on as `options`."""

    @wraps(command)
    def with_options(
        repeat: int | None,
        config: Path | None,
        detect_gaming: bool,
        no_cache: bool,
        no_record: bool,
        label: str | None,
        **others: object,
    ) -> int:
        from earned.auditing.options import Options

        options = Options(
            repeat=repeat,
            config=config and config.absolute(),
            detect_gaming=detect_gaming,
            cache=not no_cache,
            record=not no_record,
            label=label,
        )
        return command(options=options, **others)

    for flag in reversed(_AUDIT_FLAGS):
        flag(with_options)
    return with_options


def paint(text: str, verdict: Verdict | None) -> str:
    if os.environ.get("NO_COLOR") or not sys.stdout.isatty():
        return text
    return (
        click.style(text, fg=_COLOURS[verdict], bold=True)
        if verdict
        else click.style(text, dim=True)
    )


def print_report(report: Report) -> None:
    from earned.report.text import render_text

    print_rendered(render_text(report, paint))
