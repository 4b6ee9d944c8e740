"""Deciding whether a metric really differs between two cells."""

from dataclasses import dataclass
from statistics import median

from earned.auditing.cells import Cells
from earned.config.settings import Metric
from earned.measure import noise
from earned.model.reading import Reading
from earned.model.report import Confidence
from earned.repo.trees import Tree

Cell = tuple[str, Tree]

_EXIT_RERUNS = 2


@dataclass(frozen=True)
class Movement:
    before: float
    after: float
    real: bool
    """The two differ, by more than noise and more than the tolerance."""
    confidence: Confidence
    samples: int = 1
    shift: noise.Shift | None = None
    """Only for a noisy metric."""


class _NoValueError(Exception):
    """A command that gave a number once has stopped giving one."""


def gain(metric: Metric, before: float, after: float) -> float:
    return before - after if metric.direction == "down" else after - before


def movement(
    cells: Cells, metric: Metric, old: Cell, new: Cell, *, deciding: bool = False
) -> Movement:
    """Both cells must have given a value. A `deciding` difference is never taken from the cache."""
    first = [cells.read(*cell, metric) for cell in (old, new)]
    before, after = (reading.value or 0.0 for reading in first)
    repeat, known = metric.repeat or cells.config.repeat, cells.bench.is_deterministic(metric)
    if metric.extract == "exit":
        return _exit_movement(cells, metric, old, new, first)
    if old[1] == new[1] or (before == after and (known or repeat == 1)):
        return Movement(before, after, False, "high" if known else "unverified")
    if known:
        worse = deciding or gain(metric, before, after) < 0
        stale = [
            (c, r)
            for c, r in zip((old, new), first, strict=True)
            if worse and (r.cached or not metric.deterministic)
        ]
        if all(cells.reread(*cell, metric).value == reading.value for cell, reading in stale):
            return Movement(before, after, _matters(cells, metric, before, after - before), "high")
        cells.bench.forget_deterministic(metric)
    try:
        return _sampled(cells, metric, old, new, first)
    except _NoValueError:
        return Movement(before, after, False, "none")


def _exit_movement(
    cells: Cells, metric: Metric, old: Cell, new: Cell, first: list[Reading]
) -> Movement:
    before, after = (reading.value or 0.0 for reading in first)
    steady = before == after or all(
        (cells.reread(*cell, metric).value or 0.0) == value
        for cell, value in ((new, after), (old, before))
        for _ in range(_EXIT_RERUNS if first[0].seconds < 10 else 1)
        if after < before
    )
    return Movement(before, after, steady and before != after, "high" if steady else "low")


def _sampled(cells: Cells, metric: Metric, old: Cell, new: Cell, first: list[Reading]) -> Movement:
    def sampler(cell: Cell, reading: Reading) -> noise.Sampler:
        unused = [] if reading.cached else [reading]

        def sample() -> float:
            value = (unused.pop() if unused else cells.reread(*cell, metric)).value
            if value is None:
                raise _NoValueError
            return value

        return sample

    config = cells.config
    shift = noise.compare(
        sampler(old, first[0]),
        sampler(new, first[1]),
        repeat=metric.repeat or config.repeat,
        max_repeat=metric.max_repeat or config.max_repeat,
    )
    before, after, samples = median(shift.before), median(shift.after), len(shift.before)
    real = shift.significant and _matters(cells, metric, before, shift.effect)
    if not shift.constant:
        return Movement(
            before, after, real, "medium" if shift.significant else "low", samples, shift
        )
    if samples >= noise.LOOK_EVERY:
        cells.bench.remember_deterministic(metric)
    return Movement(
        before, after, real, "high" if samples >= noise.LOOK_EVERY else "unverified", samples
    )


def _matters(cells: Cells, metric: Metric, before: float, effect: float) -> bool:
    tolerance = cells.config.tolerance if metric.tolerance is None else metric.tolerance
    if isinstance(tolerance, str):
        tolerance = abs(before) * float(tolerance.rstrip("% ")) / 100
    return effect != 0 and abs(effect) >= tolerance
