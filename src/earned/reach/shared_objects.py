"""The tests that are handed an object after an edited method or test has changed it."""

from collections.abc import Collection, Iterator
from itertools import dropwhile

from earned.languages.effects import Habit, Place, Use
from earned.reach.record import calls, traced_id, use_of
from earned.reach.recorded_run import RecordedRun


def owners_sharing(recorded: RecordedRun, method: Place) -> set[str]:
    """Return whoever shares a fixture, or a file's set-up, that its tests may have it from.

    A fixture for a class or a file counts unless it is known to make no such object. One for the
    whole run would bring in most tests, so it counts only if it is known to make one.
    """
    owners = recorded.uncompared(recorded.owners_of([calls(method)]))
    if not (entering := {owner for owner in owners if owner.startswith("test ")}):
        return set()
    its_class = Place(method.path, method.name.rpartition(".")[0])
    makers = recorded.owners_of(recorded.marks_for(Use("makes", its_class)))
    may_be_made_unseen = not recorded.shows_its_uses(its_class)
    fixtures = [
        fixture
        for fixture in recorded.fixtures_used_by(entering)
        if fixture in makers or (may_be_made_unseen and _is_for_a_class_or_a_file(fixture))
    ]
    units = {f"unit {test.unit}" for test in recorded.tests_of(entering)}
    return recorded.owners_of(map(use_of, fixtures)) | (units & makers)


def owners_sharing_fixtures(recorded: RecordedRun, tests: Collection[Place]) -> set[str]:
    """Return whoever shares with these tests one of the project's fixtures for a class or a file.

    A new test may use any that its neighbours do.
    """
    new = [test for test in tests if not recorded.saw(calls(test))]
    homes = {(test.path, tuple(test.name.split(".")[:-1])) for test in new}
    neighbours = (test for test in recorded.tests if (test.unit, test.names[:-1]) in homes)
    users = {f"test {traced_id(test)}" for test in neighbours if recorded.has_traced(test)}
    users |= recorded.owners_of(map(calls, tests))
    fixtures = [
        fixture
        for fixture in filter(_is_for_a_class_or_a_file, recorded.fixtures_used_by(users))
        if any(mark.startswith("calls ") for mark in recorded.marks_of(fixture))
    ]
    return recorded.owners_of(map(use_of, fixtures))


def tests_up_to_the_next_with(recorded: RecordedRun, habit: Habit) -> Iterator[str]:
    """Yield the ids of those that run after the unit, up to the first that sets the same state."""
    setting = {test.id for test in recorded.tests_of(recorded.owners_of([calls(habit.function)]))}
    from_the_unit = dropwhile(lambda test: test.unit != habit.unit, recorded.tests)
    for test in (each for each in from_the_unit if each.unit != habit.unit):
        yield test.id
        if test.id in setting:
            return


def _is_for_a_class_or_a_file(fixture: str) -> bool:
    """Then that follows its name."""
    return " " in fixture.removeprefix("fixture ")
