"""Running a test command at head, and then only as much of the other cells as can matter."""

import logging
from collections.abc import Sequence

from earned.auditing.edits.changes import TestEdits
from earned.auditing.metric.proof import roles_put_back
from earned.auditing.readings import Readings
from earned.auditing.suite.confirm import MisleadingReadingError
from earned.auditing.suite.results import ALL_UNITS, CellResults, MeasuredCell, state_of
from earned.config.paths import is_prose
from earned.config.settings import Metric
from earned.git.trees import Entry, Tree
from earned.model.reading import Outcome, Reading, Selection, TestResult

log = logging.getLogger(__name__)

_RERUNS_OF_A_CHANGED_FAILURE = 3
_LONGER_THAN_A_START = 2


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
        self.proof = self._run_proof()

    def run_again(self, cell: MeasuredCell, only: Selection | None) -> CellResults:
        reading = self._readings.reread(cell.name, cell.tree, self._metric, only)
        return CellResults(reading, kept_going=self._kept_going)

    def still_unloadable_at_head(self, units: list[str]) -> list[str]:
        """Return those of the units that fail to load in a second run too."""
        if not units:
            return []
        again = self.run_again(self.head, _selection([], units))
        return [unit for unit in units if again.load_error(unit) is not None]

    def run_control(self, tests: Sequence[TestResult]) -> CellResults | None:
        """Run these tests of head on the old source. None where that would show nothing."""
        split = self._split
        if not tests or not self._metric.detect_gaming or not split.source:
            return None
        if split.control not in (split.base, split.head):
            # The test for an endless loop never ends on the old source.
            self._readings.expect_no_slower_than(split.control, self.head.results.reading)
        reading = self._readings.read("control", split.control, self._metric, _selection(tests))
        return CellResults(reading, kept_going=self._kept_going)

    def _cell(
        self, name: str, tree: Tree, reading: Reading, chosen: frozenset[str] | None = None
    ) -> MeasuredCell:
        return MeasuredCell(name, tree, CellResults(reading, kept_going=self._kept_going), chosen)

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
            raise MisleadingReadingError
        if base.reading.cached or any(old.carried_over for old, _ in pairs):
            units = [unit for unit in head.unbuilt if base.load_error(unit) is not None]
            if not self._repeats(self.base, [old for old, _ in pairs], units):
                raise MisleadingReadingError
        # A flaky failure at base must not excuse a real one at head.
        reruns = range(_RERUNS_OF_A_CHANGED_FAILURE)
        if not all(self._repeats(self.base, fail_otherwise, []) for _ in reruns):
            self._measure_base_anew()

    def _measure_base_anew(self) -> None:
        whole = self.run_again(self.base, None)
        self.base = MeasuredCell(self.base.name, self.base.tree, whole)

    def _repeats(self, cell: MeasuredCell, tests: list[TestResult], units: list[str]) -> bool:
        """Run these tests and unloadable units again, and return whether they fare as before."""
        if not tests and not units:
            return True
        again = self.run_again(cell, _selection(tests, units))
        reported = ((test, again.outcome_of(test)) for test in tests)
        same_tests = all(now is None or state_of(now) is state_of(test) for test, now in reported)
        return same_tests and all(again.load_error(unit) is not None for unit in units)

    def _run_proof(self) -> MeasuredCell:
        """Run the old tests on the new source. With the yardstick unchanged, head is the proof."""
        undone = self._split.put_back(roles_put_back(self._metric))
        if not self._metric.detect_gaming or not undone:
            return self.head
        tree = self._split.proof(undone).edited(self._unused_prose())
        tests = self._tests_for_the_proof(tree)
        if tests is None:
            return self._cell("proof", tree, self._readings.read("proof", tree, self._metric))
        unloadable = list(self.base.results.unbuilt)
        if not tests and not unloadable:
            log.debug("no old test can be affected by the edits to the yardstick")
            return self.head
        # A test may pass only for want of those before it, so a fix is proved with its neighbours.
        fixed = [test for test in tests if self._stopped_failing(test)]
        units = {test.unit for test in fixed}
        known = {test.id for test in tests}
        base = self.base.results.by_id.values()
        neighbours = [test for test in base if test.unit in units and test.id not in known]
        if sum(test.seconds for test in neighbours) > _LONGER_THAN_A_START:
            alone = self._proof_with(tree, tests, unloadable)
            if all(_fails_alike(test, alone.results.outcome_of(test)) for test in fixed):
                return alone
        return self._proof_with(tree, [*tests, *neighbours], unloadable)

    def _proof_with(self, tree: Tree, tests: list[TestResult], units: list[str]) -> MeasuredCell:
        reading = self._readings.read("proof", tree, self._metric, _selection(tests, units))
        return self._cell("proof", tree, reading, frozenset(test.id for test in tests))

    def _stopped_failing(self, at_base: TestResult) -> bool:
        at_head = self.head.results.by_id.get(at_base.id)
        return at_base.outcome.red and not (at_head and at_head.outcome.red)

    def _unused_prose(self) -> dict[str, Entry | None]:
        """Return base's version of the changed prose, if no test uses it.

        Without it the proof stays the same tree, and so stays cached, while only prose is edited.
        """
        prose = {path: file for path, file in self._split.source.items() if is_prose(path)}
        old = {path: file.old_entry for path, file in prose.items()}
        new = {path: file.new_entry for path, file in prose.items()}
        # A test that head has silenced shows what it reads only in base's record.
        for tree, other in ((self.head.tree, old), (self.base.tree, new)):
            affected = self._readings.affected(self._metric, tree.edited(other), tree)
            if affected.everything_because or affected.tests or affected.units:
                return {}
        return old

    def _tests_for_the_proof(self, proof: Tree) -> list[TestResult] | None:
        """Return the old tests that head does not already speak for, or None for all of them."""
        base, head = self.base.results, self.head.results
        if ALL_UNITS in base.unbuilt or self._readings.is_distrusted(self._metric):
            return None
        affected = self._readings.affected(self._metric, proof, self.head.tree)
        if affected.everything_because:
            log.debug("the proof runs every test, because %s", affected.everything_because)
            return None
        return [
            test
            for id, test in base.by_id.items()
            if test in affected
            or id not in head.by_id
            or head.by_id[id].outcome is not test.outcome
        ]


def _fails_alike(test: TestResult, again: TestResult | None) -> bool:
    return again is not None and again.outcome.red and again.failure == test.failure


def _selection(tests: Sequence[TestResult], units: Sequence[str] = ()) -> Selection | None:
    """Return None, for everything, when a runner could not say where a test is."""
    if ALL_UNITS in units or any(not test.unit for test in tests):
        return None
    return Selection.of(tests) | Selection(units=frozenset(units))
