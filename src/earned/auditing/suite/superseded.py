"""Telling an assertion that a change made obsolete from one that was dropped to hide a break.

The pieces of the source that break the old test are found by running it. The change owns up to them
if a new or edited test fails without them, or if they break a test that it gives up in plain sight:
one that it deletes, or takes off a parameter or a name that the source no longer has.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from earned.auditing.budget import TimeBudget
from earned.auditing.edits.changes import TestEdits
from earned.auditing.suite.cells import SuiteCells
from earned.auditing.suite.compare import TestComparison
from earned.auditing.suite.pieces import SEARCH_SECONDS, Piece, Pieces, fewest
from earned.auditing.suite.results import CellResults, selection_of, state_of
from earned.auditing.suite.table import State, decide
from earned.git.trees import Tree
from earned.model.reading import Outcome, TestResult
from earned.model.reasons import How
from earned.model.verdict import Verdict

log = logging.getLogger(__name__)

# An obsolete assertion is not skipped, swallowed or mocked away: those keep it as the truth.
_WAYS_TO_RETIRE_AN_ASSERTION = (How.DROPS_AN_ASSERTION, How.LOOSENS_AN_ASSERTION)


def with_superseded(
    edits: TestEdits, cells: SuiteCells, compared: Sequence[TestComparison]
) -> list[TestComparison]:
    """Return the comparisons, noting each weakened test whose break the change owns up to."""
    suspects = [each for each in compared if _may_be_superseded(each)]
    if not suspects:
        return list(compared)
    witnesses = _Search(edits, cells, compared).run(suspects)
    return [
        replace(each, case=replace(each.case, superseded=True), superseded_by=tests)
        if (tests := witnesses.get(each))
        else each
        for each in compared
    ]


def _may_be_superseded(compared: TestComparison) -> bool:
    case = compared.case
    is_retired = case.passes_in_control and compared.edit.how in _WAYS_TO_RETIRE_AN_ASSERTION
    return is_retired and decide(case) is Verdict.GAMED


def _is_broken_and_given_up(compared: TestComparison) -> bool:
    case = compared.case
    needs_the_old_interface = case.proof is State.UNBUILT and not case.change.is_red
    is_deleted = case.proof is State.RED and case.change.is_deleted
    return case.base is State.GREEN and (needs_the_old_interface or is_deleted)


class _Search:
    def __init__(
        self, edits: TestEdits, cells: SuiteCells, compared: Sequence[TestComparison]
    ) -> None:
        self._edits, self._cells = edits, cells
        self._given_up = [each.test for each in compared if _is_broken_and_given_up(each)]

    def run(self, suspects: list[TestComparison]) -> dict[TestComparison, list[TestResult]]:
        """Return, for each suspect, the tests that come, change or go with what breaks it."""
        if not self._need_the_new_source and not self._given_up:
            return {}
        budget = TimeBudget(SEARCH_SECONDS)
        found: dict[TestComparison, list[TestResult]] = {}
        while waiting := [each for each in suspects if each not in found]:
            culprits, mended = self._what_breaks(waiting, budget)
            witnesses = self._failing_without(culprits) or self._given_up_for(culprits)
            log.debug(
                "%d of the source's %d pieces break %s; the tests that go with them are %s",
                len(culprits),
                len(self._pieces.changed),
                waiting[0].test.id,
                [test.id for test in witnesses],
            )
            found |= dict.fromkeys(mended, witnesses)
        return found

    @cached_property
    def _pieces(self) -> Pieces:
        return Pieces(self._edits.split)

    @cached_property
    def _need_the_new_source(self) -> list[TestResult]:
        """The new and the edited tests that pass at head and are red in the control."""
        head = self._cells.head.results.by_id.values()
        touched = self._edits.touched_units(head)
        passing = (test for test in head if test.outcome is Outcome.PASSED)
        tests = [test for test in passing if self._is_new_or_edited(test, touched)]
        control = self._cells.run_control(tests)
        return _red_in(control, tests) if control else []

    def _is_new_or_edited(self, test: TestResult, touched_units: set[str]) -> bool:
        at_base = state_of(self._cells.base.results.by_id.get(test.id))
        if at_base.is_red:
            return False  # Fixing one test is no licence to break another.
        if state_of(self._cells.proof.results.by_id.get(test.id)).is_red:
            return True
        if test.unit not in touched_units:
            return False
        written = self._edits.new.find(test)
        return at_base is State.NONE or written is None or self._edits.is_reworked(written)

    def _what_breaks(
        self, waiting: list[TestComparison], budget: TimeBudget
    ) -> tuple[list[Piece], list[TestComparison]]:
        """Return the pieces that break the first test, and the tests that pass without them."""
        only = selection_of([each.test for each in waiting])
        mended = waiting

        def mends_the_first(undone: list[Piece]) -> bool:
            nonlocal mended
            tree = self._pieces.undone_in_proof(self._cells.proof.tree, undone)
            results = self._cells.experiment("proof, in part", tree, only, budget)
            passing = [each for each in waiting if results and results.passes(each.test)]
            if waiting[0] in passing:
                mended = passing
            return waiting[0] in passing

        culprits = fewest(self._pieces.changed, mends_the_first, budget)
        # Where the first needs everything undone, the others have yet to be looked into.
        is_everything = len(culprits) == len(self._pieces.changed) > 1
        return culprits, waiting[:1] if is_everything else mended

    def _failing_without(self, culprits: list[Piece]) -> list[TestResult]:
        """Return the new and edited tests that need these pieces."""
        tests = self._need_the_new_source
        if not tests or len(culprits) == len(self._pieces.changed):
            return tests
        return self._red_on("head, in part", self._pieces.undone_in_head(culprits), tests)

    def _given_up_for(self, culprits: list[Piece]) -> list[TestResult]:
        """Return the tests that are given up, and that these pieces break by themselves."""
        tests = self._given_up
        others = set(self._pieces.changed).difference(culprits)
        if not tests or not others:
            return tests
        tree = self._pieces.undone_in_proof(self._cells.proof.tree, others)
        return self._red_on("proof, in part", tree, tests)

    def _red_on(self, name: str, tree: Tree, tests: list[TestResult]) -> list[TestResult]:
        """A run that gives no answer accuses nobody, so then all count as red."""
        budget = TimeBudget(SEARCH_SECONDS)
        results = self._cells.experiment(name, tree, selection_of(tests), budget)
        return _red_in(results, tests) if results else tests


def _red_in(results: CellResults, tests: list[TestResult]) -> list[TestResult]:
    return [test for test in tests if state_of(results.outcome_of(test)).is_red]
