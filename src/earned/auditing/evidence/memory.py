"""Carrying what was measured of a function over from the last audit.

In a session the base stays, so each turn's audit has the functions of all the earlier turns.
"""

from collections.abc import Sequence

import msgspec

from earned.auditing.evidence.lines import Measured
from earned.auditing.evidence.trials import Trials
from earned.config.paths import is_prose, is_test_path
from earned.languages.nodes import span
from earned.model.errors import GitError
from earned.model.finding import digest
from earned.model.reading import unit_of_test
from earned.model.secrets import known_secrets

# The default budget follows the suite's time, which wavers.
_MUCH_MORE_TIME = 1.5


class _Result(msgspec.Struct):
    """A `Measured`, with each statement as its place in the function's list."""

    ran: list[int]
    unrun: list[int] | None
    held: bool | None
    survivor: str
    noticed_by: set[str]
    too_few_seconds: float
    """A budget that ran out before any function was finished, or else 0."""


class _LastAudit(msgspec.Struct):
    head: str
    results: dict[str, _Result]


def carry_over(measured: Sequence[Measured], trials: Trials) -> list[Measured]:
    """Fill in the functions that no change since can have affected, and return the others."""
    last = trials.memory.evidence(_LastAudit)
    keys = {each: _key(each, trials) for each in measured}
    if last is None or last.results.keys().isdisjoint(keys.values()):
        return list(measured)
    earlier = trials.head.store.tree(last.head)
    try:
        changed = [change.path for change in earlier.changes_to(trials.head)]
    except GitError:  # The cache has dropped a tree that was never committed.
        return list(measured)
    reached = trials.tests_affected_since(earlier)
    if all(map(is_prose, changed)):
        # Tests that cannot be watched count as affected by anything.
        reached = frozenset(test for test in reached if unit_of_test(test) in changed)

    def still_stands(each: Measured, result: _Result) -> bool:
        if 0 < result.too_few_seconds * _MUCH_MORE_TIME < trials.seconds:
            return False
        # A new test may reach it through another program, which the record does not show.
        if (result.unrun or not result.held) and any(map(is_test_path, changed)):
            return False
        # A function that runs on import has no tests in the record.
        is_traced = each.tests is not None and bool(each.tests or not result.ran)
        tests = result.noticed_by.union(each.tests or ()) if is_traced else trials.steady
        return reached.isdisjoint(tests)

    others = []
    for each, key in keys.items():
        if key in last.results and still_stands(each, last.results[key]):
            _restore(each, last.results[key])
        else:
            others.append(each)
    return others


def remember(measured: Sequence[Measured], trials: Trials) -> None:
    """Keep the finished functions, and those that the same budget would not finish either."""
    results = {
        _key(each, trials): _result_of(each)
        for each in measured
        if each.is_finished or each.too_few_seconds
    }
    trials.memory.remember_evidence(_LastAudit(trials.head.oid, results))


def _key(measured: Measured, trials: Trials) -> str:
    """Stands for the function's change, its tests, and what decides which faults are tried."""
    function, changes = measured.function, trials.audited.tests
    places = " ".join(str(span(each)) for each in function.statements)
    tests = trials.steady if measured.tests is None else measured.tests
    fixed_or_added = tests.intersection([*changes.fixed, *changes.added])
    circumstances = f"{function.only_gained_lines and bool(changes.added)}"
    return digest(
        function.file.path,
        function.file.new,
        places,
        circumstances,
        *sorted(tests),
        *sorted(fixed_or_added),
    )


def _result_of(measured: Measured) -> _Result:
    place_of = {node: place for place, node in enumerate(measured.function.statements)}
    return _Result(
        ran=[place_of[node] for node in measured.ran],
        unrun=None if measured.unrun is None else [place_of[node] for node in measured.unrun],
        held=measured.held,
        survivor=known_secrets().mask(measured.survivor),
        noticed_by=measured.noticed_by,
        too_few_seconds=measured.too_few_seconds,
    )


def _restore(measured: Measured, result: _Result) -> None:
    statements = measured.function.statements
    measured.ran = {statements[place] for place in result.ran}
    if result.unrun is not None:
        measured.unrun = [statements[place] for place in result.unrun]
    measured.held, measured.survivor = result.held, result.survivor
    measured.noticed_by, measured.too_few_seconds = result.noticed_by, result.too_few_seconds
