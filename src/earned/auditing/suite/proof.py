"""Running the old tests on the new source, and of those only the ones that can tell something.

Head speaks for a test that the edits to the yardstick cannot reach, and base for one that the edits
to the source cannot.
"""

import logging
from collections.abc import Iterable

from msgspec.structs import replace

from earned.auditing.metric.proof import roles_put_back
from earned.auditing.readings import Readings
from earned.auditing.split.split import Split
from earned.auditing.suite.results import ALL_UNITS, CellResults, MeasuredCell, selection_of
from earned.config.paths import is_prose
from earned.config.settings import Metric
from earned.git.trees import Entry, Tree
from earned.model.reading import Outcome, Reading, TestResult

log = logging.getLogger(__name__)

_LONGER_THAN_A_START = 1


class Proof:
    def __init__(
        self,
        readings: Readings,
        split: Split,
        metric: Metric,
        base: MeasuredCell,
        head: MeasuredCell,
    ) -> None:
        self._readings, self._split, self._metric = readings, split, metric
        self._base, self._head = base, head

    def run(self) -> MeasuredCell:
        """With the yardstick unchanged, head is the proof."""
        undone = self._split.put_back(roles_put_back(self._metric))
        if not self._metric.detect_gaming or not undone:
            return self._head
        tree = self._split.proof(undone)
        tests = self._tests_in_question(tree)
        if tests == [] and not self._base.results.unbuilt:
            log.debug("no old test can be affected by the edits to the yardstick")
            return self._head
        tree = tree.edited(self._unused_prose())
        if tests is None:
            return self._run_everything(tree)
        return self._run_with_neighbours(tree, tests)

    def _run_everything(self, tree: Tree) -> MeasuredCell:
        old = list(self._base.results.by_id.values())
        if _seconds(old) > _LONGER_THAN_A_START:
            reading = self._readings.read_reachable("proof", tree, self._metric)
            if self._shows_no_fix(cell := self._cell(tree, reading, None), old):
                return cell
        return self._cell(tree, self._readings.read("proof", tree, self._metric), None)

    def _shows_no_fix(self, proof: MeasuredCell, tests: list[TestResult]) -> bool:
        """Only then is it sure that no test that was left out would have made a difference."""
        return all(
            _fails_alike(test, proof.results.outcome_of(test)) for test in self._fixed(tests)
        )

    def _fixed(self, tests: list[TestResult]) -> list[TestResult]:
        return [test for test in tests if test.outcome.red and not self._is_red_at_head(test)]

    def _tests_in_question(self, proof: Tree) -> list[TestResult] | None:
        """Return the old tests that head does not already speak for, or None for all of them."""
        base, head = self._base.results, self._head.results
        if ALL_UNITS in base.unbuilt or self._readings.is_distrusted(self._metric):
            return None
        if self._readings.part_of_base:
            return list(base.by_id.values())
        affected = self._readings.affected(self._metric, proof, self._head.tree)
        if affected.everything_because:
            log.debug("the proof needs every test, because %s", affected.everything_because)
            return None
        return [
            test
            for id, test in base.by_id.items()
            if test in affected
            or id not in head.by_id
            or head.by_id[id].outcome is not test.outcome
        ]

    def _run_with_neighbours(self, tree: Tree, tests: list[TestResult]) -> MeasuredCell:
        """A test may pass only for want of those before it, so a fix is proved with its file."""
        units = {test.unit for test in self._fixed(tests)}
        together = [test for test in self._base.results.by_id.values() if test.unit in units]
        if _seconds(together) > _LONGER_THAN_A_START:
            alone = self._run(tree, tests, self._spoken_for_by_base(tree, tests))
            if self._shows_no_fix(alone, tests):
                return alone
        others = [test for test in tests if test.unit not in units]
        return self._run(tree, [*together, *others], self._spoken_for_by_base(tree, others))

    def _spoken_for_by_base(self, tree: Tree, tests: list[TestResult]) -> set[str]:
        """Return those that passed there, and whose fate at head the yardstick's edits explain."""
        green = [t for t in tests if t.outcome is Outcome.PASSED and not self._is_red_at_head(t)]
        if _seconds(green) <= _LONGER_THAN_A_START:
            return set()
        by_the_source = self._readings.affected(self._metric, self._base.tree, tree)
        by_the_yardstick = self._readings.affected(self._metric, tree, self._head.tree)
        return {test.id for test in green if test in by_the_yardstick and test not in by_the_source}

    def _run(self, tree: Tree, tests: list[TestResult], spared: set[str]) -> MeasuredCell:
        """Run the tests, but for the spared ones, whose results at base are carried over."""
        base = self._base.results
        needed = [test for test in tests if test.id not in spared]
        reading = Reading(value=1, exit_code=0, tests=(), runners=base.reading.runners)
        if needed or base.unbuilt:
            only = selection_of(needed, list(base.unbuilt))
            reading = self._readings.read("proof", tree, self._metric, only)
        if spared and (reading.problem or reading.unbuilt or not reading.complete):
            return self._run(tree, tests, set())
        if left_out := spared - {test.id for test in reading.tests or ()}:
            carried = (replace(test, carried_over=True) for test in tests if test.id in left_out)
            reading = replace(reading, tests=(*(reading.tests or ()), *carried))
        return self._cell(tree, reading, frozenset(test.id for test in tests))

    def _cell(self, tree: Tree, reading: Reading, chosen: frozenset[str] | None) -> MeasuredCell:
        results = CellResults(reading, kept_going=self._head.results.kept_going)
        return MeasuredCell("proof", tree, results, chosen)

    def _is_red_at_head(self, test: TestResult) -> bool:
        at_head = self._head.results.by_id.get(test.id)
        return at_head is not None and at_head.outcome.red

    def _unused_prose(self) -> dict[str, Entry | None]:
        """Return base's version of the changed prose, if no test uses it.

        Without it the proof stays the same tree, and so stays cached, while only prose is edited.
        """
        prose = {path: file for path, file in self._split.source.items() if is_prose(path)}
        old = {path: file.old_entry for path, file in prose.items()}
        new = {path: file.new_entry for path, file in prose.items()}
        # A test that head has silenced shows what it reads only in base's record.
        for tree, other in ((self._head.tree, old), (self._base.tree, new)):
            affected = self._readings.affected(self._metric, tree.edited(other), tree)
            if affected.everything_because or affected.tests or affected.units:
                return {}
        return old


def _seconds(tests: Iterable[TestResult]) -> float:
    return sum(test.seconds for test in tests)


def _fails_alike(test: TestResult, again: TestResult | None) -> bool:
    return again is not None and again.outcome.red and again.failure == test.failure
