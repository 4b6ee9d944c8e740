"""The tests that are needed to show that a changed file still loads.

Each child process loads the project anew. Where a file only binds other names as it is loaded, one
of the tests that start the same program, in the same way, speaks for the others.
"""

from collections import defaultdict

from earned.languages.effects import Effects, module_names
from earned.model.reading import Outcome
from earned.reach.recorded_run import RecordedRun
from earned.reach.traces import PROGRAM

_OF_A_START = (PROGRAM, "loads ")


def tests_loading(recorded: RecordedRun, effects: Effects) -> set[str]:
    """Return their owners."""
    plain = {
        path
        for path in effects.reloaded - effects.acting_on_load
        # A test may expect its program to fail, so only the runner is sure to show an error.
        if path in recorded.loaded_before_the_tests and _is_in_the_runner(recorded, path)
    }
    needed = _owners_loading(recorded, effects.reloaded - plain)
    alike: dict[frozenset[str], list[str]] = defaultdict(list)
    for owner in _owners_loading(recorded, plain):
        start = frozenset(mark for mark in recorded.marks_of(owner) if mark.startswith(_OF_A_START))
        test = recorded.tests_by_owner.get(owner)
        has_passed = test and test.outcome is Outcome.PASSED
        if has_passed and any(mark.startswith(PROGRAM) for mark in start):
            alike[start].append(owner)
        else:
            needed.add(owner)
    return needed | {_quickest(recorded, owners) for owners in alike.values()}


def _is_in_the_runner(recorded: RecordedRun, path: str) -> bool:
    return not recorded.modules.isdisjoint(module_names(path))


def _owners_loading(recorded: RecordedRun, paths: set[str]) -> set[str]:
    owners = recorded.owners_of(f"loads {path}" for path in paths)
    return {owner for owner in owners if owner.startswith("test ")}


def _quickest(recorded: RecordedRun, owners: list[str]) -> str:
    return min(owners, key=lambda owner: (recorded.tests_by_owner[owner].seconds, owner))
