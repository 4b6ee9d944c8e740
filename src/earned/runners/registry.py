"""Every runner, and the steps that are taken with all of them."""

from collections.abc import Collection

from earned.model.text import decode
from earned.runners import (
    bun,
    cargo,
    ctest,
    deno,
    dotnet,
    events,
    go,
    gradle,
    junit,
    maven,
    nextest,
    node,
    phpunit,
    python,
    ruby,
    tap,
)
from earned.runners.base import Results, Run
from earned.runners.protocol import Runner

RUNNERS = (
    python.RUNNER,
    node.RUNNER,
    bun.RUNNER,
    deno.RUNNER,
    go.RUNNER,
    cargo.RUNNER,
    nextest.RUNNER,
    maven.RUNNER,
    gradle.RUNNER,
    ruby.RUNNER,
    phpunit.RUNNER,
    dotnet.RUNNER,
    ctest.RUNNER,
    # Last, because they read only when no other runner has reported.
    junit.RUNNER,
    tap.RUNNER,
)


def recognised(run: Run) -> list[Runner]:
    return [runner for runner in RUNNERS if run.has(*runner.recognised_by)]


def wants_another_try(run: Run) -> bool:
    return any(runner.wants_another_try(run) for runner in recognised(run))


def collect(run: Run) -> Results:
    results = Results(run.cell)
    events.collect(run, results)
    for runner in recognised(run):
        runner.collect(run, results)
    if run.marks.is_file():
        results.marks = tuple(dict.fromkeys(decode(run.marks.read_bytes()).splitlines()))
    return results


def support_table() -> str:
    """What each program supports, in Markdown, as `docs/runners.md` shows it."""
    rows = [
        ("Runner", "Reached through", "Smallest re-run", "Recorded by"),
        ("---",) * 4,
    ]
    for runner in RUNNERS:
        for support in runner.supports:
            recorded_by = support.records or "nothing"
            rows.append(
                (support.program, support.reached_through, support.smallest_rerun, recorded_by)
            )
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


NAMING_THE_DECLARING_FILE = frozenset({"node", "maven", "gradle"})
"""These may report a test under another file than the one that has to be run to reach it."""


def can_keep_going(started: Collection[str]) -> bool:
    """Whether each of the runners that started can be told to exit with 0 despite red tests."""
    supports = (support for runner in RUNNERS for support in runner.supports)
    unable = {support.program for support in supports if not support.keeps_going}
    return unable.isdisjoint(started) and junit.NAME not in started
