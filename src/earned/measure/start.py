"""Which record a partial run starts from, and by way of which trees it gets to its own."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from earned.config.paths import is_test_path
from earned.git.trees import FileChange, Tree
from earned.languages.effects import Everything
from earned.model.reading import TestResult
from earned.reach.affected import Affected
from earned.reach.memory import HopedForMemory
from earned.reach.recorded_run import RecordedRun
from earned.reach.store import RecordStore

MOST_TURNS = 20
"""After this many partial runs in a row, every test is run again."""

WORTH_A_START = 2.0
"""In seconds of tests that one more run has to spare."""

_RECORDS_TRIED = 2
# In seconds, for collecting and reporting it. With tiny tests, that is half of a run.
_RUNNERS_SHARE_OF_A_TEST = 0.0004
# In seconds. Each stage is one more start of the runner, and takes notes on memory.
_LEAST_SAVING = 4
# The tests that run first may run on the old tree too, and again if others turn out to be needed.
_RUNS_AT_STAKE = 2.5

Select = Callable[[RecordedRun, Tree], Affected]


class Stop(NamedTuple):
    tree: Tree
    in_stages: bool
    """Whether only the source differs from the tree before, so that the same tests run on both."""


class Start(NamedTuple):
    recorded: RecordedRun
    affected: Affected
    """By the record alone. It is everything only if there are `stops`."""
    stops: list[Stop]
    """A way to the tree that is likely to be far quicker, if there is one."""


def choose_start(records: RecordStore, tree: Tree, select: Select, *, is_older: bool) -> Start:
    """Take the nearest record from which not everything has to run, or raise `Everything`."""
    reasons = []
    for recorded in _candidates(records, tree):
        if recorded.record.turns >= MOST_TURNS:
            raise Everything(f"the last {MOST_TURNS} audits ran only some of the tests")
        affected = select(recorded, tree)
        stops = stops_for(recorded, tree, affected, select, is_older=is_older)
        if stops or not affected.everything_because:
            return Start(recorded, affected, stops)
        reasons.append(affected.everything_because)
    raise Everything(reasons[0] if reasons else "there is no record yet of what each test runs")


def _candidates(records: RecordStore, tree: Tree) -> Iterator[RecordedRun]:
    """Yield the nearest record, and then the next unless that differs in all the same ways."""
    tried: set[FileChange] = set()
    for recorded in islice(records.nearest_first(tree), _RECORDS_TRIED):
        changes = set(recorded.tree.changes_to(tree))
        if not tried or not tried <= changes:
            yield recorded
        tried = changes


def stops_for(
    recorded: RecordedRun, tree: Tree, affected: Affected, select: Select, *, is_older: bool
) -> list[Stop]:
    """The source and the tests change one after the other. The stages use the older tests."""
    seconds = seconds_of(recorded, affected)
    if not recorded.loaded or seconds <= _LEAST_SAVING:
        return []
    changes = recorded.tree.changes_to(tree)
    tests = {path: new for path, _, new in changes if is_test_path(path)}
    source = {path: new for path, _, new in changes if path not in tests}
    if not source:
        return []
    with_source = recorded.tree.edited(source) if tests else tree
    touched = touched_tests(recorded, with_source, select)
    hoped_for = _LEAST_SAVING + _RUNS_AT_STAKE * seconds_of(recorded, touched)
    if seconds <= hoped_for:
        return []
    if not tests:
        return [Stop(tree, in_stages=True)]
    with_tests = recorded.tree.edited(tests)
    if seconds <= hoped_for + seconds_of(recorded, select(recorded, with_tests)):
        return []
    if is_older:
        return [Stop(with_tests, in_stages=False), Stop(tree, in_stages=True)]
    return [Stop(with_source, in_stages=True), Stop(tree, in_stages=False)]


def touched_tests(recorded: RecordedRun, tree: Tree, select: Select) -> Affected:
    """Those that are affected even if nothing that outlasts a test turns out to differ."""
    return select(recorded.with_memory(HopedForMemory(), None), tree)


def first_to_run(start: Start, tree: Tree, select: Select) -> Affected:
    """Where guesses at caches cost more than another start, the run's stacks may refute them."""
    recorded, guessed = start.recorded, start.affected
    seconds = seconds_of(recorded, guessed)
    if not recorded.loaded or guessed.everything_because or seconds <= WORTH_A_START:
        return guessed
    alone = {function: frozenset([function]) for function in guessed.functions}
    certain = select(recorded.with_callers(alone), tree)
    return certain if seconds_of(recorded, certain) + WORTH_A_START < seconds else guessed


def seconds_of(recorded: RecordedRun, affected: Affected) -> float:
    return sum(seconds_of_test(test) for test in recorded.tests if test in affected)


def seconds_of_test(test: TestResult) -> float:
    return test.seconds + _RUNNERS_SHARE_OF_A_TEST
