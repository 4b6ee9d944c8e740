"""Judging the tests that base could not build, load or reach, and that run and fail at head.

Base says nothing about them, so two other trees are asked: the last commit that could load them,
and base with only as much of the change as makes them load.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace

from earned.auditing.budget import TimeBudget
from earned.auditing.split.split import Split
from earned.auditing.suite.cells import SuiteCells
from earned.auditing.suite.compare import TestComparison
from earned.auditing.suite.earlier import ask_earlier_commits
from earned.auditing.suite.pieces import SEARCH_SECONDS, Piece, Pieces, fewest
from earned.auditing.suite.results import CellResults, selection_of
from earned.auditing.suite.table import decide
from earned.model.reading import TestResult
from earned.model.verdict import Verdict

log = logging.getLogger(__name__)


def with_uncovered_failures(
    split: Split, cells: SuiteCells, compared: Sequence[TestComparison], base_commit: str | None
) -> list[TestComparison]:
    """Return the comparisons, noting which of the failures that the change uncovers are new."""
    uncovered = [each for each in compared if _is_uncovered(each, cells)]
    if not uncovered:
        return list(compared)
    passed_earlier = _may_have_passed(cells, uncovered, base_commit)
    in_question = [each for each in uncovered if passed_earlier.get(each, True)]
    repaired, is_least = _with_only_the_repair(split, cells, in_question)

    def judged(each: TestComparison) -> TestComparison:
        if repaired.passes(_at_head(each)):
            return replace(each, case=replace(each.case, passes_once_repaired=True))
        may_have_passed = each in passed_earlier or not is_least
        return replace(each, case=replace(each.case, may_have_passed=may_have_passed))

    changed = {each: judged(each) for each in in_question}
    return [changed.get(each, each) for each in compared]


def _is_uncovered(compared: TestComparison, cells: SuiteCells) -> bool:
    case, base = compared.case, cells.base.results
    if not case.stays_red or case.obstacle or case.quarantined or decide(case) is not Verdict.PASS:
        return False
    return compared.test.id not in base.by_id and _at_head(compared).id in cells.head.results.by_id


def _at_head(compared: TestComparison) -> TestResult:
    return compared.head or compared.test


def _may_have_passed(
    cells: SuiteCells, uncovered: list[TestComparison], base_commit: str | None
) -> dict[TestComparison, bool]:
    """Return, for each test, false if it was red or unwritten in the last commit that can tell.

    It is true where that commit is out of reach, and a test is left out if there is no such commit.
    """
    by_id = {each.test.id: each for each in uncovered}

    def passed(test: TestResult, results: CellResults) -> bool | None:
        has_loaded = results.load_error(test.unit) is None
        if has_loaded and (results.reading.complete or test.id in results.by_id):
            return results.passes(test) or results.passes(_at_head(by_id[test.id]))
        return None

    answers = ask_earlier_commits(cells, base_commit, [each.test for each in uncovered], passed)
    found = {by_id[id]: answer for id, answer in answers.by_id.items()}
    return found if answers.is_all_there_is else dict.fromkeys(uncovered, True) | found


def _with_only_the_repair(
    split: Split, cells: SuiteCells, in_question: list[TestComparison]
) -> tuple[CellResults, bool]:
    """Return the results with the fewest pieces that load the tests, and if the search ended."""
    results = cells.head.results
    if not in_question or not split.source:
        return results, True
    tests = [_at_head(each) for each in in_question]
    pieces, budget = Pieces(split), TimeBudget(SEARCH_SECONDS)

    def loads(made: list[Piece]) -> bool:
        nonlocal results
        tree = pieces.undone_in_head(set(pieces.changed).difference(made))
        tried = cells.experiment("head, in part", tree, selection_of(tests), budget)
        if tried is None or any(tried.load_error(test.unit) is not None for test in tests):
            return False
        results = tried
        return True

    # The repair may lie wholly in the yardstick, or base may only have stopped before these tests.
    is_at_fault = any(cells.base.results.load_error(test.unit) is not None for test in tests)
    may_need_none = bool(split.yardstick) or not is_at_fault
    repair = [] if may_need_none and loads([]) else fewest(pieces.changed, loads, budget)
    log.debug("%d of the source's %d pieces make the tests load", len(repair), len(pieces.changed))
    return results, not budget.is_spent
