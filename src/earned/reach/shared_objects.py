"""The tests that are handed an object after an edited method has changed it."""

from collections.abc import Iterator

from earned.languages.effects import Place, Use
from earned.reach.record import RecordedRun, calls


def owners_sharing(recorded: RecordedRun, method: Place) -> Iterator[str]:
    """Yield the shared fixtures, and the files' own set-ups, that its tests may have it from.

    One for a class or a file counts unless it is known to make no such object. One for the whole
    run would bring in most tests, so it counts only if it is known to make one.
    """
    entering = {
        owner
        for owner in recorded.uncompared(recorded.owners_of([calls(method)]))
        if owner.startswith("test ")
    }
    if not entering:
        return
    its_class = Place(method.path, method.name.rpartition(".")[0])
    makers = recorded.owners_of(recorded.marks_for(Use("makes", its_class)))
    is_known = recorded.shows_its_uses(its_class)
    for fixture in recorded.fixtures_used_by(entering):
        is_narrow = fixture.count(" ") > 1
        if fixture in makers or (is_narrow and not is_known):
            yield fixture
    yield from {f"unit {test.unit}" for test in recorded.tests_of(entering)} & makers
