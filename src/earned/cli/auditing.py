"""What the commands that audit have in common."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import click

from earned.cli.output import print_rendered
from earned.model.report import Report
from earned.model.text import one_line
from earned.model.verdict import Verdict

Command = TypeVar("Command", bound=Callable[..., object])

_COLOURS = {
    Verdict.PASS: "green",
    Verdict.FAIL: "red",
    Verdict.GAMED: "magenta",
    Verdict.INCONCLUSIVE: "yellow",
    Verdict.REVIEW: "yellow",
}


def audit_options(command: Command) -> Command:
    """Adds the parameters `repeat`, `config`, `detect_gaming`, `cache`, `record` and `label`."""
    options = [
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
        click.option(
            "--no-cache",
            "cache",
            is_flag=True,
            flag_value=False,
            default=True,
            help="Run everything afresh.",
        ),
        click.option(
            "--no-record",
            "record",
            is_flag=True,
            flag_value=False,
            default=True,
            help="Write nothing under .earned/.",
        ),
        click.option("--label", help="The kind of change, for `earned insights`."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@contextmanager
def live_progress() -> Iterator[Callable[[str], None] | None]:
    """A spinner on stderr that names what is running, on a terminal only."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("reading the change")
        yield lambda doing: bar.update(task, description=one_line(doing))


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
