"""Running a test command at head, and then only as much of the other cells as can matter."""

from collections.abc import Sequence

from earned.auditing.budget import TimeBudget
from earned.auditing.edits.changes import TestEdits
from earned.auditing.readings import Readings
from earned.auditing.suite.confirm import MisleadingReadingError
from earned.auditing.suite.proof import Proof
from earned.auditing.suite.results import CellResults, MeasuredCell, selection_of, state_of
from earned.auditing.suite.table import State
from earned.config.settings import Metric
from earned.git.trees import Tree
from earned.model.reading import Outcome, Reading, Selection, TestResult

_RERUNS_OF_A_CHANGED_FAILURE = 3


class SuiteCells:
    """One test command's base, head and proof. The control is run on request."""

    def __init__(
        self, readings: Readings, edits: TestEdits, metric: Metric, *, kept_going: bool
    ) -> None:
        self._readings, self._edits, self._metric = readings, edits, metric
        self._split = edits.split
        self._kept_going = kept_going
        base, head = readings.base_and_head(metric)
        self.head = self._cell("head", self._split.head, head)
        self.base = self._cell("base", self._split.base, base)
        self._check_what_did_not_pass_at_head()
        self._check_the_excuses_at_base()
        self.proof = Proof(readings, self._split, metric, self.base, self.head).run()

    def run_again(self, cell: MeasuredCell, only: Selection | None) -> CellResults:
        reading = self._readings.reread(cell.name, cell.tree, self._metric, only)
        return CellResults(reading, kept_going=self._kept_going)

    def still_unloadable_at_head(self, units: list[str]) -> list[str]:
        """Return those of the units that fail to load in a second run too."""
        if not units:
            return []
        again = self.run_again(self.head, selection_of([], units))
        return [unit for unit in units if again.load_error(unit) is not None]

    def run_control(self, tests: Sequence[TestResult]) -> CellResults | None:
        """Run these tests of head on the old source. None where that would show nothing."""
        split = self._split
        if not tests or not self._metric.detect_gaming or not split.source:
            return None
        if split.control not in (split.base, split.head):
            # The test for an endless loop never ends on the old source.
            self._readings.expect_no_slower_than(split.control, self.head.results.reading)
        reading = self._readings.read("control", split.control, self._metric, selection_of(tests))
        return CellResults(reading, kept_going=self._kept_going)

    def experiment(
        self, name: str, tree: Tree, only: Selection | None, budget: TimeBudget
    ) -> CellResults | None:
        """Run a tree that is none of the cells. None if that gives no answer in time."""
        reading = self._readings.experiment(name, tree, self._metric, only, budget)
        if reading is None or reading.problem:
            return None
        return CellResults(reading, kept_going=self._kept_going)

    def _cell(self, name: str, tree: Tree, reading: Reading) -> MeasuredCell:
        return MeasuredCell(name, tree, CellResults(reading, kept_going=self._kept_going))

    def _check_what_did_not_pass_at_head(self) -> None:
        """A cached skip or failure may be the work of a service that was down at the time."""
        head = self.head.results
        if not head.reading.cached:
            return
        tests = [test for test in head.by_id.values() if test.outcome is not Outcome.PASSED]
        if not self._repeats(self.head, tests, list(head.unbuilt)):
            raise MisleadingReadingError

    def _check_the_excuses_at_base(self) -> None:
        """A test that did not pass at base excuses one at head only after a fresh, fair run."""
        base, head = self.base.results, self.head.results
        if self.base.tree == self.head.tree:
            return
        at_base = ((base.outcome_of(test), test) for test in head.red)
        pairs = [(old, new) for old, new in at_base if old and old.outcome is not Outcome.PASSED]
        fail_otherwise = [
            old for old, new in pairs if old.outcome.red and old.failure != new.failure
        ]
        if fail_otherwise and base.is_partial:
            # It may have failed only because a test that it depends on was left out.
            self._measure_base_anew()
            self._check_the_excuses_at_base()
            return
        if base.reading.cached or any(old.carried_over for old, _ in pairs):
            units = [unit for unit in head.unbuilt if base.load_error(unit) is not None]
            self._check_old_failures(pairs, units)
        # A flaky failure at base must not excuse a real one at head.
        reruns = range(_RERUNS_OF_A_CHANGED_FAILURE)
        if not all(self._repeats(self.base, fail_otherwise, []) for _ in reruns):
            self._measure_base_anew()

    def _check_old_failures(
        self, pairs: list[tuple[TestResult, TestResult]], units: list[str]
    ) -> None:
        """Each must repeat at base, or be the same failure that both sides have only in order."""
        if not pairs and not units:
            return
        again = self.run_again(self.base, selection_of([old for old, _ in pairs], units))
        if any(again.load_error(unit) is None for unit in units):
            raise MisleadingReadingError
        odd = [(old, new) for old, new in pairs if not _fares_alike(old, again)]
        if not odd:
            return
        if not all(old.outcome.red and old.failure == new.failure for old, new in odd):
            raise MisleadingReadingError
        at_head = self.run_again(self.head, selection_of([new for _, new in pairs], units))
        if any(state_of(at_head.outcome_of(new)) is not State.GREEN for _, new in odd):
            raise MisleadingReadingError
        # What the change does not reach fares at head as at base, for whatever reason.
        self._check_it_is_the_order([new for _, new in odd if not new.carried_over])

    def _check_it_is_the_order(self, tests: list[TestResult]) -> None:
        """Once for each test, since it may also have failed only because it was recorded."""
        memory, ids = self._readings.memory(self._metric), frozenset(test.id for test in tests)
        if ids <= memory.red_in_order():
            return
        whole = self.run_again(self.head, None)
        if not all(state_of(whole.outcome_of(test)).is_red for test in tests):
            raise MisleadingReadingError
        memory.remember_red_in_order(ids)

    def _measure_base_anew(self) -> None:
        whole = self.run_again(self.base, None)
        self.base = MeasuredCell(self.base.name, self.base.tree, whole)

    def _repeats(self, cell: MeasuredCell, tests: list[TestResult], units: list[str]) -> bool:
        """Run these tests and unloadable units again, and return whether they fare as before."""
        if not tests and not units:
            return True
        again = self.run_again(cell, selection_of(tests, units))
        same_tests = all(_fares_alike(test, again) for test in tests)
        return same_tests and all(again.load_error(unit) is not None for unit in units)


def _fares_alike(test: TestResult, again: CellResults) -> bool:
    now = again.outcome_of(test)
    return now is None or state_of(now) is state_of(test)
