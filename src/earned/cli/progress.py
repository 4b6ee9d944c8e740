"""Progress on stderr: a spinner for one audit, and a bar for many."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from earned.model.text import one_line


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


@contextmanager
def progress_bar(count: Callable[[], int | None]) -> Iterator[Callable[[str], None]]:
    """A bar on stderr, on a terminal only. Each call moves it on by one and names that step."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    with progress.Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=3600,
    ) as bar:
        task = bar.add_task("", total=count())
        yield lambda step: bar.update(task, advance=1, description=one_line(step)[-40:])
