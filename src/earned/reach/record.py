"""What each test of one tree ran and read, with the results."""

import re
from collections.abc import Iterable, Mapping

import msgspec

from earned.languages.effects import Line, Place
from earned.model.reading import Reading, TestResult
from earned.reach.traces import Traces

FORMER = "former "
"""How the owners from `earned.reach.former` begin."""

_REPEAT = re.compile(r" #\d+$")


class Record(msgspec.Struct, frozen=True, kw_only=True):
    """`earned.reach.traces` explains marks and owners."""

    reading: Reading
    marks: list[str]
    groups: list[bytes]
    """Each distinct set of marks, as their packed positions in `marks`."""
    owners: dict[str, int]
    """The position of each owner's marks in `groups`."""
    modules: frozenset[str]
    openings: dict[str, bool]
    """For each file that could be watched from outside, whether any process opened it."""
    turns: int = 0
    """How many times it has been carried forward since every test was run."""
    callers: dict[str, frozenset[str]] = {}
    """As `Traces.callers`."""
    red_in_order: frozenset[str] = frozenset()
    """The ids of the red tests that passed when others were left out."""
    formers: dict[str, bytes] = {}
    """By each former owner, the packed marks of the functions that it was the first to enter."""

    @classmethod
    def of(
        cls,
        reading: Reading,
        traces: Traces,
        owners: Mapping[str, bytes],
        modules: Iterable[str],
        openings: dict[str, bool],
        turns: int = 0,
    ) -> "Record":
        positions: dict[bytes, int] = {}
        by_owner = {
            owner: positions.setdefault(group, len(positions)) for owner, group in owners.items()
        }
        return cls(
            reading=reading,
            marks=traces.marks,
            groups=list(positions),
            owners=by_owner,
            modules=frozenset(modules),
            openings=openings,
            turns=turns,
            callers=traces.callers,
        )


def traced_id(test: TestResult) -> str:
    """Probes do not number the tests that share a name."""
    return _REPEAT.sub("", test.id) if " #" in test.id else test.id


def calls(function: Place) -> str:
    return f"calls {function.name} {function.path}"


def use_of(fixture: str) -> str:
    """The mark of those who use a fixture, from its name as an owner."""
    return fixture.replace("fixture", "uses", 1)


def place_in(mark: str) -> Place:
    _, name, path = mark.split(" ", 2)
    return Place(path, name)


def line_of(owner: str) -> Line | None:
    if not owner.startswith("import "):
        return None
    _, number, path = owner.split(" ", 2)
    return Line(path, int(number))
