"""Judging the tests that base could not load, and that are skipped once the source lets them load.

Such a test may always have been skipped here, so the last commit that could load it is asked.
"""

from collections.abc import Sequence
from dataclasses import replace

from earned.auditing.suite.cells import SuiteCells
from earned.auditing.suite.compare import TestComparison
from earned.auditing.suite.earlier import ask_earlier_commits
from earned.auditing.suite.results import CellResults, state_of
from earned.auditing.suite.table import State
from earned.model.reading import TestResult
from earned.model.reasons import TestChange


def with_old_skips(
    cells: SuiteCells, compared: Sequence[TestComparison], base_commit: str | None
) -> list[TestComparison]:
    """Return the comparisons, noting which skips are, or may be, older than the change."""
    skipped = [each for each in compared if _is_skipped_once_loaded(each, cells)]
    if not skipped:
        return list(compared)
    answers = ask_earlier_commits(cells, base_commit, [each.test for each in skipped], _was_skipped)
    old = {id for id, was_skipped in answers.by_id.items() if was_skipped}

    def judged(each: TestComparison) -> TestComparison:
        case = replace(each.case, may_be_an_old_skip=True, is_an_old_skip=each.test.id in old)
        return replace(each, case=case)

    changed = {each: judged(each) for each in skipped}
    return [changed.get(each, each) for each in compared]


def _is_skipped_once_loaded(compared: TestComparison, cells: SuiteCells) -> bool:
    """The proof has the old tests, so a skip that the change adds to them does not show there."""
    case = compared.case
    is_not_run = case.change in (TestChange.SILENCED, TestChange.SKIPPED_HERE)
    has_ended = cells.proof.results.reading.complete and cells.head.results.reading.complete
    return (case.base, case.proof) == (State.UNBUILT, State.NONE) and is_not_run and has_ended


def _was_skipped(test: TestResult, results: CellResults) -> bool | None:
    """A file that is skipped as a whole need not name its tests."""
    if state_of(results.outcome_of(test)) is State.UNBUILT:
        return None
    if test.id in results.by_id:
        return state_of(results.by_id[test.id]) is State.NONE
    others = [each for each in results.by_id.values() if each.unit == test.unit]
    return results.reading.complete and all(state_of(each) is State.NONE for each in others)
