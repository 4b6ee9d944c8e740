"""Which other tests run along with one that is repeated, where it fares otherwise without them."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from earned.auditing.suite.results import MeasuredCell
from earned.model.reading import Selection, TestResult
from earned.reach.affected import Affected

_MOST_OF_THE_SUITE = 0.5


class Company(IntEnum):
    """From the cheapest to the one that has the last word."""

    NOBODY = 0
    NEIGHBOURS = 1
    EVERY_TEST = 2


class Suspects(NamedTuple):
    """The tests that may leave something else behind in one of two cells than in the other."""

    affected: Affected = Affected()
    entering_an_edit: Callable[[], frozenset[str]] = frozenset
    """It is asked only for a result that depends on the order, which few do."""

    def neighbours_of(self, test: TestResult, cell: MeasuredCell) -> Selection | None:
        """Return a test's file and as many suspects as are cheap to run. None if none are."""
        every = cell.results.by_id.values()
        most_seconds = _MOST_OF_THE_SUITE * sum(each.seconds for each in every)
        affected = {each.id for each in every if each in self.affected}
        for ids in (affected, self.entering_an_edit(), ()):
            tests = [each for each in every if each.unit == test.unit or each.id in ids]
            is_cheap = sum(each.seconds for each in tests) <= most_seconds
            if is_cheap and len(tests) > 1 and all(each.unit for each in tests):
                return Selection.of(tests)
        return None
