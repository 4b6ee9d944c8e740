"""Running the tests on edited source, within a budget."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from msgspec import structs

from earned.auditing.budget import TimeBudget
from earned.auditing.evidence.changed import rewriter_of
from earned.auditing.metric_audit import MetricAudit
from earned.auditing.readings import Readings
from earned.config.settings import Metric
from earned.git.trees import Tree
from earned.languages.rewriting import Breaker, Edit, edited
from earned.measure.memory import flaky_tests
from earned.model.reading import Outcome, Reading, Selection, TestResult
from earned.reach.affected import Affected
from earned.reach.sweeping import SECONDS_ALONE

_SHARE_OF_THE_SUITE = 0.25
# A fault can make a loop endless. A run may take this many times as long as its tests last did,
# or else as the whole suite.
_PATIENCE = 3
_SHORTEST_WAIT = 5
_SHORTEST_WAIT_FOR_KNOWN_TESTS = 2


class OutOfTime(Exception):
    """The budget is spent."""


@dataclass(frozen=True)
class Trial:
    """What the tests made of a fault. A test that did not get to run is in neither set."""

    passed: frozenset[str]
    failed: frozenset[str]
    crashed: bool = False
    """The run hung or ended early, or a file no longer loaded."""

    @property
    def noticed(self) -> bool:
        return bool(self.failed) or self.crashed

    def failed_of(self, tests: frozenset[str]) -> frozenset[str]:
        """Return those that failed, or that a crash kept from passing."""
        return tests - self.passed if self.crashed else tests & self.failed


class Trials:
    """Experiments on head with one test command."""

    def __init__(
        self, head: Tree, metric: Metric, audited: MetricAudit, readings: Readings, seconds: float
    ) -> None:
        self.head, self.audited, self.seconds = head, audited, seconds
        self.memory = readings.memory(metric)
        self._metric, self._readings = metric, readings
        self._budget = TimeBudget(seconds)
        self._results = {test.id: test for test in (audited.head or Reading()).tests or ()}
        for id in readings.measurer.sweeping_tests(head, metric) & self._results.keys():
            alone = max(self._results[id].seconds, SECONDS_ALONE)
            self._results[id] = structs.replace(self._results[id], seconds=alone)
        self._longest_run = max(_SHORTEST_WAIT, _PATIENCE * _suite_seconds(audited))
        self._shortest_run = math.inf
        self._green_runs: list[tuple[frozenset[str], float]] = []
        # Tests that run side by side take less than the sum of their times.
        in_all = self.seconds_of(self._results)
        self._pace = min(1, (self.memory.usual_seconds() or 0) / in_all) if in_all else 0
        flaky = {*audited.tests.flaky, *flaky_tests(head.store.repository)}
        self.steady = audited.passing - flaky
        """The tests whose failure would mean something."""

    def tests_running(self, path: str, line: int) -> frozenset[str] | None:
        """Return the tests that the record has for the function at a line. None if unknown."""
        return self._readings.measurer.tests_running(self.head, self._metric, path, line)

    def seconds_of(self, tests: Iterable[str]) -> float:
        return sum(self._results[id].seconds for id in tests)

    def quickest(self, tests: Iterable[str], most: int, seconds: float) -> frozenset[str]:
        """Return tests that fit in the time, and at least one. Rows of one test come last."""
        chosen: list[str] = []
        rows_before: Counter[tuple[str, ...]] = Counter()
        ranked = []
        for test in sorted(map(self._results.__getitem__, tests), key=_by_cost):
            ranked.append((rows_before[test.unit, *test.names], *_by_cost(test)))
            rows_before[test.unit, *test.names] += 1
        for _, _, id in sorted(ranked):
            if len(chosen) < most and (not chosen or self.seconds_of([*chosen, id]) <= seconds):
                chosen.append(id)
        return frozenset(chosen)

    def tests_reaching(self, texts: Mapping[str, str]) -> frozenset[str]:
        """Return every steady test that could notice these files in place of head's."""
        return self._steady_in(self._readings.affected(self._metric, self.head, self._tree(texts)))

    def tests_entering(self, texts: Mapping[str, str]) -> frozenset[str]:
        """Return those of them that may run the edited code, and not only get a kept result."""
        measurer, tree = self._readings.measurer, self._tree(texts)
        return self._steady_in(measurer.affected(self.head, tree, self._metric, entering=True))

    def tests_affected_since(self, earlier: Tree) -> frozenset[str]:
        return self._steady_in(self._readings.affected(self._metric, earlier, self.head))

    def _steady_in(self, affected: Affected) -> frozenset[str]:
        return frozenset(id for id in self.steady if self._results[id] in affected)

    def read(self, name: str, texts: Mapping[str, str], tests: Collection[str]) -> Reading | None:
        """Run at least these tests with these files in place of head's. None if that hangs."""
        if self._budget.is_spent or self._budget.remaining < self._shortest_run < math.inf:
            raise OutOfTime
        # A run that is cut off tells nothing, so one that cannot fit is not begun.
        if self.seconds_of(tests) * self._pace > self._budget.remaining:
            raise OutOfTime
        wait = self._wait_for(tests)
        limit = TimeBudget(min(self._budget.remaining, wait))
        only = Selection(tests=frozenset(tests))
        if len(tests) == len(self._results):
            only = Selection(units=only.all_units)
        reading = self._readings.experiment(name, self._tree(texts), self._metric, only, limit)
        if reading is None and limit.seconds < wait:
            raise OutOfTime
        if reading and not reading.cached:
            self._shortest_run = min(self._shortest_run, reading.seconds)
            if reading.exit_code == 0:
                self._green_runs.append((only.tests, reading.seconds))
        return reading

    def _wait_for(self, tests: Collection[str]) -> float:
        """Return the seconds after which a run of these tests counts as endless."""
        known = (seconds for ran, seconds in self._green_runs if ran.issuperset(tests))
        wait = _SHORTEST_WAIT_FOR_KNOWN_TESTS + _PATIENCE * min(known, default=math.inf)
        return min(wait, self._longest_run)

    def attempt(
        self, name: str, edits: Iterable[tuple[str, str, Edit]], tests: Collection[str]
    ) -> Trial | None:
        """Run the tests on broken source. Return None if no test was run.

        Each edit comes with its file's path and text.
        """
        by_file: dict[tuple[str, str], list[Edit]] = {}
        for path, text, edit in edits:
            by_file.setdefault((path, text), []).append(edit)
        texts = {
            path: _unchecked(path, edited(text, each)) for (path, text), each in by_file.items()
        }
        reading = self.read(name, texts, tests)
        if reading is None:
            return Trial(frozenset(), frozenset(), crashed=True)
        outcomes = {t.id: t.outcome for t in reading.tests or () if t.id in self.steady}
        passed = frozenset(id for id, outcome in outcomes.items() if outcome is Outcome.PASSED)
        failed = frozenset(id for id, outcome in outcomes.items() if outcome.red)
        crashed = reading.exit_code != 0 and not outcomes.keys() >= set(tests)
        if reading.tests is None or not (outcomes or crashed):
            return None
        return Trial(passed, failed, crashed)

    def _tree(self, texts: Mapping[str, str]) -> Tree:
        store, entries = self.head.store, self.head.entries(texts)
        return self.head.edited(
            {
                path: store.write_edited(text, entries[path], mode=entries[path].mode)
                for path, text in texts.items()
            }
        )


def _by_cost(test: TestResult) -> tuple[float, str]:
    """Rounded, so that the jitter of quick tests does not change which are chosen."""
    return round(test.seconds, 1), test.id


def budget_for(audited: MetricAudit, least_seconds: float) -> float:
    """Return the default time for experiments with this test command."""
    return max(least_seconds, _SHARE_OF_THE_SUITE * _suite_seconds(audited))


def _suite_seconds(audited: MetricAudit) -> float:
    """Return how long the whole suite takes, even where a quick audit ran only a part of it."""
    head = audited.head or Reading()
    return max(head.seconds, sum(test.seconds for test in head.tests or ()))


def _unchecked(path: str, text: str) -> str:
    rewriter = rewriter_of(path)
    return rewriter.unchecked(text) if isinstance(rewriter, Breaker) else text
