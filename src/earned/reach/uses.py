"""The tests that have a use, such as of a class, themselves or through what they share."""

from earned.languages.effects import Use
from earned.reach.record import line_of
from earned.reach.recorded_run import RecordedRun
from earned.reach.traces import SESSION


def tests_with(recorded: RecordedRun, use: Use) -> set[str]:
    """Return them as owners."""
    by_owner = recorded.tests_by_owner
    if use.kind == "is in":
        return {owner for owner, test in by_owner.items() if test.unit == use.place.path}
    using = recorded.owners_of(recorded.marks_for(use))
    if SESSION in using:
        return set(by_owner)
    # An object that is made as a file of tests is loaded may serve all of them.
    units = {line.path for line in map(line_of, using) if line}
    units.update(owner.removeprefix("unit ") for owner in using if owner.startswith("unit "))
    sharing = {owner for owner, test in by_owner.items() if test.unit in units}
    if use.kind != "borrows":
        return sharing | (using & by_owner.keys())
    fixtures = (owner for owner in using if owner.startswith("fixture "))
    sharing |= recorded.owners_of(owner.replace("fixture", "uses", 1) for owner in fixtures)
    # The others made no object, so whichever they use is from before.
    return (sharing | (by_owner.keys() - using)) & by_owner.keys()
