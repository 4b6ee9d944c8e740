"""What has to run once the stacks of a first run have shown who may keep a changed result."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from earned.measure.start import seconds_of_test
from earned.model.reading import TestResult
from earned.reach.affected import Affected
from earned.reach.record import place_in
from earned.reach.recorded_run import RecordedRun

_FILLERS_FOR_A_CALLER = 5
_SECONDS_REPEATED = 0.5

Callers = Mapping[str, frozenset[str]]


def beyond(needed: Affected, first: Affected) -> Affected:
    """That part of `needed` which the first run left out."""
    return replace(
        needed,
        tests=needed.tests - first.tests,
        units=needed.units - first.units,
        reloaded=needed.reloaded - first.reloaded,
        functions=frozenset(),
        known=None,
    )


def worth_repeating(advanced: RecordedRun, callers: Callers) -> frozenset[str]:
    """The ids of those tests of the first run that should precede the others once more.

    A test may fail only on a result that another has filled in, or used up. So the first few that
    reach the change through each caller are repeated, and as many more as cost little.
    """
    ran = [test for test in advanced.tests if not (test.carried_over or test.outcome.red)]
    chosen = {test.id for test in _first_fillers(advanced, callers)}
    seconds = 0.0
    for test in sorted(ran, key=seconds_of_test):
        seconds += seconds_of_test(test)
        if seconds <= _SECONDS_REPEATED:
            chosen.add(test.id)
    return frozenset(chosen)


def _first_fillers(advanced: RecordedRun, callers: Callers) -> Iterator[TestResult]:
    above = {mark for marks in callers.values() for mark in marks}
    # A test waits for all that it calls, and keeps nothing for others.
    wanted = {mark: _FILLERS_FOR_A_CALLER for mark in above if not _is_a_test(mark)}
    entering = advanced.tests_of(advanced.owners_of(callers))
    for test, marks in advanced.marks_among(entering, wanted):
        if still_wanted := [mark for mark in marks if wanted[mark]]:
            wanted.update((mark, wanted[mark] - 1) for mark in still_wanted)
            yield test


def _is_a_test(mark: str) -> bool:
    return place_in(mark).name.rpartition(".")[2].startswith("test")
