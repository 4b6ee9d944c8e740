"""The inputs of the decision table that come from outside a test's own results and text."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from earned.auditing.edits.changes import TestEdits
from earned.auditing.readings import Readings
from earned.auditing.suite.causes import cause_of_silence
from earned.auditing.suite.cells import SuiteCells
from earned.auditing.suite.compare import TestComparison
from earned.auditing.suite.import_reach import ImportReach
from earned.auditing.suite.table import Case, Obstacle, State, decide
from earned.config.settings import Metric
from earned.model.reading import SET_UP, Outcome, TestResult
from earned.model.reasons import TestChange
from earned.model.text import shown_tests
from earned.model.verdict import Verdict


class Circumstances:
    def __init__(
        self,
        readings: Readings,
        edits: TestEdits,
        metric: Metric,
        cells: SuiteCells,
        compared: Sequence[TestComparison],
    ) -> None:
        self._readings, self._edits, self._metric, self._cells = readings, edits, metric, cells
        self._compared = compared
        self._split = edits.split
        mismatched = readings.measurer.mismatched
        self._base_lacks_its_dependencies = self._split.base in mismatched
        self._head_lacks_its_dependencies = self._split.head in mismatched

    def case_of(self, compared: TestComparison) -> Case:
        """Return the test's case with every input filled in, except its steadiness."""
        case = replace(
            compared.case,
            quarantined=self._is_quarantined(compared),
            detect_gaming=self._metric.detect_gaming,
            cut_short=self._was_cut_short(compared),
            obstacle=self._obstacle(compared),
        )
        # The other inputs cost time, so they are worked out only where they can matter.
        if case.change is TestChange.RED and case.obstacle:
            return replace(
                case,
                within_reach=self._is_within_reach(compared.test),
                passed_with_own_dependencies=self._passed_with_own_dependencies(compared.test),
            )
        if decide(case) is Verdict.GAMED:
            return replace(
                case,
                doubtful_yardstick=self._blames_only_doubtful_files(compared),
                had_to_adapt=self._had_to_adapt(compared),
                edit_reaches_it=self._edit_reaches(compared),
            )
        return case

    def _is_quarantined(self, compared: TestComparison) -> bool:
        """An entry is a test's id, or the start of one that names its function, class or file."""
        return any(
            id == entry or id.startswith((f"{entry}::", f"{entry}["))
            for entry in self._readings.config.quarantine
            for id in (compared.test.id, *shown_tests([compared.test.id]))
        )

    def _was_cut_short(self, compared: TestComparison) -> bool:
        base, head = self._cells.base.results, self._cells.head.results
        vanished = compared.head is None and compared.proof is None
        ended_early = base.reading.complete and not head.reading.complete and head.succeeded
        return vanished and ended_early and compared.case.change is TestChange.SILENCED

    def _obstacle(self, compared: TestComparison) -> Obstacle | None:
        if compared.base and compared.base.outcome.red:
            # With head's own packages, the proof's failure stands whatever base would have done.
            is_unproved = (
                compared.case.change is TestChange.RED or self._head_lacks_its_dependencies
            )
            if self._base_lacks_its_dependencies and is_unproved:
                return Obstacle.OTHER_DEPENDENCIES
            lacks = compared.base.lacks or self._lacks_once_loaded(compared)
            if lacks == SET_UP:
                return Obstacle.BROKEN_SET_UP
            return Obstacle.MISSING_RESOURCE if lacks else None
        lacks_at_head = compared.head is not None and bool(compared.head.lacks)
        if lacks_at_head and self._head_lacks_its_dependencies:
            return Obstacle.OTHER_DEPENDENCIES
        return None

    def _lacks_once_loaded(self, compared: TestComparison) -> str:
        """Only head shows what a test lacks if base could not load it."""
        ran_at_base = compared.test.id in self._cells.base.results.by_id
        if ran_at_base or not compared.case.stays_red or compared.head is None:
            return ""
        return compared.head.lacks

    def _is_within_reach(self, test: TestResult) -> bool:
        if self._dependencies_changed:
            return self._earlier_failures is None or self._passed_with_own_dependencies(test)
        return self._import_reach.can_affect(test.unit)

    def _passed_with_own_dependencies(self, test: TestResult) -> bool:
        failures = self._earlier_failures
        if failures is None or not self._dependencies_changed:
            return False
        if not self._base_lacks_its_dependencies or self._head_lacks_its_dependencies:
            return False
        return test.id not in failures and test.unit not in failures

    @property
    def _dependencies_changed(self) -> bool:
        return self._base_lacks_its_dependencies != self._head_lacks_its_dependencies

    @cached_property
    def _earlier_failures(self) -> frozenset[str] | None:
        return self._readings.memory(self._metric).never_passed(self._split.base)

    @cached_property
    def _import_reach(self) -> ImportReach:
        return ImportReach(self._edits)

    def _blames_only_doubtful_files(self, compared: TestComparison) -> bool:
        yardstick = self._split.yardstick
        files = cause_of_silence(compared, self._edits).files
        blamed = [yardstick[path] for path in files if path in yardstick]
        return bool(blamed) and all(change.placement.doubtful for change in blamed)

    def _had_to_adapt(self, compared: TestComparison) -> bool:
        if compared.case.base is State.UNBUILT and self._base_lacks_its_dependencies:
            return True  # With its own packages, it may have loaded and passed.
        if compared.case.change not in (TestChange.SAME, TestChange.EDITED):
            return False
        if self._dependencies_changed:
            return True
        before, after = compared.base, compared.proof
        source_moved_its_result = bool(before and after and before.failure != after.failure)
        return source_moved_its_result and self._passing_tests_follow_new_behaviour

    @cached_property
    def _passing_tests_follow_new_behaviour(self) -> bool:
        following = (State.GREEN, State.RED, TestChange.EDITED)
        cases = (each.case for each in self._compared)
        return any((case.base, case.proof, case.change) == following for case in cases)

    def _edit_reaches(self, compared: TestComparison) -> bool:
        """Only a test that passes with its text unchanged can be out of the edit's reach."""
        head, cells = compared.head, self._cells
        if not head or head.outcome is not Outcome.PASSED:
            return True
        if compared.case.change is not TestChange.SAME:
            return True
        affected = self._readings.affected(self._metric, cells.proof.tree, cells.head.tree)
        return head in affected
