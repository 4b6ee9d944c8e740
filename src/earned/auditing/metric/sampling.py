"""Deciding whether a metric really differs between two cells."""

from dataclasses import dataclass
from statistics import median

from earned.auditing.budget import TimeBudget
from earned.auditing.readings import Readings
from earned.config.settings import Metric
from earned.git.trees import Tree
from earned.measure import noise
from earned.measure.steadiness import agreeing_runs
from earned.model.report import Confidence

Cell = tuple[str, Tree]

_SECONDS_FOR_EXIT_CODES = 30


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
    readings: Readings, metric: Metric, old: Cell, new: Cell, *, deciding: bool = False
) -> Movement:
    """Return how the metric moves between two cells, both of which gave a value.

    A `deciding` difference is never taken from the cache alone.
    """
    base, head = _Series(readings, metric, old), _Series(readings, metric, new)
    before, after = base.value, head.value
    if metric.extract == "exit":
        steady = after == before or _exit_codes_repeat(base, head)
        return Movement(before, after, steady and before != after, "high" if steady else "low")
    deterministic = readings.measurer.is_deterministic(metric)
    repeat = metric.repeat or readings.config.repeat
    if base.tree == head.tree or (before == after and (deterministic or repeat == 1)):
        return Movement(before, after, False, "high" if deterministic else "unverified")
    if deterministic:
        needs_confirming = deciding or gain(metric, before, after) < 0
        if not needs_confirming or (base.is_confirmed() and head.is_confirmed()):
            return Movement(
                before, after, _matters(readings, metric, before, after - before), "high"
            )
        readings.measurer.forget_deterministic(metric)
    try:
        return _sampled(readings, metric, base, head, repeat)
    except _NoValueError:
        return Movement(before, after, False, "none")


class _Series:
    """One cell's first reading of a metric, and further ones on demand."""

    def __init__(self, readings: Readings, metric: Metric, cell: Cell) -> None:
        self._readings, self._metric = readings, metric
        self._name, self.tree = cell
        self.first = readings.read(self._name, self.tree, metric)
        self.value = self.first.value or 0.0
        self._first_is_unused = not self.first.cached

    def again(self) -> float | None:
        return self._readings.reread(self._name, self.tree, self._metric).value

    def is_confirmed(self) -> bool:
        """A fresh reading of a metric that the config calls deterministic needs no second one."""
        is_trusted = self._metric.deterministic and not self.first.cached
        return is_trusted or self.again() == self.value

    def sample(self) -> float:
        value = self.value if self._first_is_unused else self.again()
        self._first_is_unused = False
        if value is None:
            raise _NoValueError
        return value


def _exit_codes_repeat(base: _Series, head: _Series) -> bool:
    """Return whether both sides give their exit code again, as often as a single test has to."""
    budget, sides = TimeBudget(_SECONDS_FOR_EXIT_CODES), [base, head]
    for _ in range(agreeing_runs() // 2 - 1):
        if any((side.again() or 0.0) != side.value for side in sides):
            return False
        if budget.is_spent:
            break
        sides.reverse()
    return True


def _sampled(
    readings: Readings, metric: Metric, base: _Series, head: _Series, repeat: int
) -> Movement:
    max_repeat = metric.max_repeat or readings.config.max_repeat
    shift = noise.compare(base.sample, head.sample, repeat=repeat, max_repeat=max_repeat)
    before, after, samples = median(shift.before), median(shift.after), len(shift.before)
    real = shift.significant and _matters(readings, metric, before, shift.effect)
    if not shift.constant:
        confidence: Confidence = "medium" if shift.significant else "low"
        return Movement(before, after, real, confidence, samples, shift)
    if samples < noise.LOOK_EVERY:
        return Movement(before, after, real, "unverified", samples)
    readings.measurer.remember_deterministic(metric)
    return Movement(before, after, real, "high", samples)


def _matters(readings: Readings, metric: Metric, before: float, effect: float) -> bool:
    tolerance = readings.config.tolerance if metric.tolerance is None else metric.tolerance
    if isinstance(tolerance, str):
        tolerance = abs(before) * float(tolerance.rstrip("% ")) / 100
    return effect != 0 and abs(effect) >= tolerance
