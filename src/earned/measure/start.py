"""Which record a partial run starts from, and which tests it runs first."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from earned.git.trees import FileChange, Tree
from earned.languages.effects import Everything
from earned.reach.affected import Affected
from earned.reach.record import RecordedRun
from earned.reach.store import RecordStore

MOST_TURNS = 20
"""After this many partial runs in a row, every test is run again."""

_RECORDS_TRIED = 2
_WORTH_A_START = 1.5
# The tests that are run first are run again if others turn out to be needed.
_RUNS_AT_STAKE = 2.5

Select = Callable[[RecordedRun, Tree], Affected]


class Start(NamedTuple):
    recorded: RecordedRun
    affected: Affected
    nearest: Affected | None
    """The tests that are left if no caller keeps a result, where those are far quicker.

    Running them shows who the callers are, and so which of the others can matter.
    """


def choose_start(records: RecordStore, tree: Tree, select: Select) -> Start:
    """Take the nearest record from which not everything has to run, or raise `Everything`."""
    reasons = []
    for recorded in _candidates(records, tree):
        if recorded.record.turns >= MOST_TURNS:
            raise Everything(f"the last {MOST_TURNS} audits ran only some of the tests")
        affected = select(recorded, tree)
        in_all = _seconds(recorded, affected)
        if recorded.loaded and in_all > _WORTH_A_START:
            nearest = select(recorded.with_callers(None), tree)
            if in_all > _WORTH_A_START + _RUNS_AT_STAKE * _seconds(recorded, nearest):
                return Start(recorded, affected, nearest)
        if not affected.everything_because:
            return Start(recorded, affected, None)
        reasons.append(affected.everything_because)
    raise Everything(reasons[0] if reasons else "there is no record yet of what each test runs")


def _candidates(records: RecordStore, tree: Tree) -> Iterator[RecordedRun]:
    """Yield the nearest record, and then the next unless that differs in all the same ways."""
    usable = (each for each in records.nearest_first(tree) if not each.record.is_provisional)
    tried: set[FileChange] = set()
    for recorded in islice(usable, _RECORDS_TRIED):
        changes = set(recorded.tree.changes_to(tree))
        if not tried or not tried <= changes:
            yield recorded
        tried = changes


def _seconds(recorded: RecordedRun, affected: Affected) -> float:
    return sum(test.seconds for test in recorded.tests if test in affected)
