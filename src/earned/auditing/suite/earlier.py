"""Asking the last few commits about tests that base could not load."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from earned.auditing.budget import TimeBudget
from earned.auditing.suite.cells import SuiteCells
from earned.auditing.suite.pieces import SEARCH_SECONDS
from earned.auditing.suite.results import CellResults, selection_of
from earned.git.commits import first_parents, parents_of
from earned.git.trees import Tree
from earned.model.reading import Selection, TestResult

_MOST_COMMITS = 5

Question = Callable[[TestResult, CellResults], bool | None]
"""It is answered with None where the results cannot tell, as when the test did not load."""


class Answers(NamedTuple):
    by_id: dict[str, bool]
    """From the last commit that can tell. It is false for a test that was not yet written."""
    is_all_there_is: bool
    """Whether no commit was left unasked for a test that has no answer."""


def ask_earlier_commits(
    cells: SuiteCells, base_commit: str | None, tests: Sequence[TestResult], question: Question
) -> Answers:
    """Run the tests in one commit after another, going back until each has an answer."""
    base, budget = cells.base.tree, TimeBudget(SEARCH_SECONDS)
    trees, is_all_there_is = _earlier_trees(base, base_commit)
    found: dict[str, bool] = {}
    for tree in trees:
        unwritten = (test.id for test in tests if _is_unwritten(test.unit, tree, base))
        found = dict.fromkeys(unwritten, False) | found
        if not (waiting := [test for test in tests if test.id not in found]):
            break
        results = cells.experiment("an earlier commit", tree, _units_of(waiting), budget)
        if results is None:
            return Answers(found, is_all_there_is=False)
        for test in waiting:
            if (answer := question(test, results)) is not None:
                found[test.id] = answer
    return Answers(found, is_all_there_is)


def _units_of(tests: Sequence[TestResult]) -> Selection | None:
    """Whole units, since another tree may have other tests in them."""
    units = sorted({test.unit for test in tests})
    return selection_of([], units) if all(units) else None


def _is_unwritten(unit: str, earlier: Tree, base: Tree) -> bool:
    """Only a run can tell for a unit that is no file, such as a Go package."""
    return unit in base.paths and unit not in earlier.paths


def _earlier_trees(base: Tree, commit: str | None) -> tuple[list[Tree], bool]:
    """Return the last few, and whether they go back to the project's first commit."""
    if commit is None:
        return [], True
    git = base.store.repository.git
    # Base's own commit comes first, since base may hold uncommitted work on top of it.
    commits = first_parents(git, commit, _MOST_COMMITS + 1)
    trees = [tree for tree in map(base.store.of, commits) if tree != base]
    return trees, not parents_of(git, commits[-1])
