"""Tests that use far more of the project than the others do, as one that loads every plug-in.

Such a test is quick after the others have set everything up, and slow when it runs without them.
"""

from statistics import median

from earned.reach.recorded_run import RecordedRun

SECONDS_ALONE = 1.0
"""What one is taken to cost at least, in a run of some tests."""

_TIMES_THE_USUAL = 20


def sweeping_tests(recorded: RecordedRun) -> frozenset[str]:
    record = recorded.record
    sizes = {
        test.id: len(record.groups[record.owners[owner]])
        for owner, test in recorded.tests_by_owner.items()
        if owner in record.owners
    }
    limit = _TIMES_THE_USUAL * median(sizes.values()) if sizes else 0
    return frozenset(id for id, size in sizes.items() if size > limit > 0)
