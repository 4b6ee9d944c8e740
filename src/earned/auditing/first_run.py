"""Running the tests in a plainer way when a detected command needs something that is missing."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from earned.auditing.readings import Readings
from earned.auditing.stage import StageResult, Subject
from earned.auditing.suite.going_on import first_readings
from earned.auditing.unmeasured import missing_program
from earned.config.detection import detect_runners, is_make
from earned.config.settings import Metric
from earned.git.trees import Tree
from earned.languages import toolchains
from earned.model.reading import Reading


class Substitute(NamedTuple):
    metrics: tuple[Metric, ...]
    why: str


def substitute(
    metric: Metric, reading: Reading, tree: Tree, changed: Collection[str]
) -> Substitute | None:
    """What to run in place of a detected command, if its reading shows that it cannot start."""
    if reading.tests or not reading.exit_code:
        return None
    if is_make(metric):
        program = missing_program(reading)
        runners = detect_runners(tree, changed)
        metrics = tuple(structs.replace(metric, name=each.name, cmd=each.cmd) for each in runners)
        lack = f"needs `{program}`, which is not installed"
        if not program:
            lack = f"exits with {reading.exit_code} before it has run a test"
    else:
        plainer = (each.plainer_command(metric.cmd, reading.output) for each in toolchains())
        metrics = tuple(structs.replace(metric, cmd=cmd) for cmd in plainer if cmd)
        lack = "needs packages that are not installed"
    if not metrics:
        return None
    commands = " and ".join(f"`{each.cmd}`" for each in metrics)
    return Substitute(metrics, f"`{metric.cmd}` {lack}, so only {commands} was run in its place")


def with_a_command_that_runs(subject: Subject, readings: Readings) -> tuple[Subject, StageResult]:
    """Only base's run decides, so that a change cannot choose its own test command."""
    effective, split = subject.effective, subject.split
    if not effective.was_detected:
        return subject, StageResult()
    metrics, gaps = [], []
    waiting = list(effective.config.metrics)
    while waiting:
        metric = waiting.pop(0)
        base, head = first_readings(readings, metric)
        # If the change gets the command to succeed, how it did so has to be judged.
        is_mended = head.exit_code == 0 and not head.tests and not missing_program(base)
        if not is_mended and (other := substitute(metric, base, split.base, split.files)):
            waiting[:0] = other.metrics
            gaps.append(other.why)
        else:
            metrics.append(metric)
    if not gaps:
        return subject, StageResult()
    config = structs.replace(effective.config, metrics=tuple(metrics))
    return (
        replace(subject, effective=replace(effective, config=config)),
        StageResult(not_checked=tuple(gaps)),
    )
