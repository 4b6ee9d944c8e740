"""What the project holds in memory after the same tests ran on two trees, and where that differs.

A test that never enters changed code can only notice the change through what others left behind:
a value that was worked out on import, a cache, a registry. So those are compared, not guessed at.

Each process that runs tests writes its notes as JSON, or `null` if it could not take them.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec

from earned.languages.effects import Held, Place

_FIXTURES = ""


class _Name(NamedTuple):
    path: str
    """Empty for a shared fixture."""
    name: str
    """Such as `LIMIT`, or `Cart.rules` for a member of a class."""
    digests: str
    """Of each value that it had in turn. Empty if it lost some content that was never looked at."""
    is_as_imported: bool
    """Whether it had its value before the first test, and no test changed it."""
    bits: str
    """In hexadecimal, which of the `things` it holds."""


class Notes(msgspec.Struct):
    files: list[str]
    things: list[Held]
    names: list[_Name]
    process: str
    """A digest of its environment variables and the like, which any test may depend on."""


def read_notes(folder: Path) -> list[Notes]:
    """Those of all the processes of a run, or none if any is missing."""
    found = [
        msgspec.json.decode(file.read_bytes(), type=Notes | None)
        for file in folder.glob("*.memory")
    ]
    return [each for each in found if each] if all(found) else []


def can_compare(old: Sequence[Notes], new: Sequence[Notes]) -> bool:
    return bool(old) and {each.process for each in old} == {each.process for each in new}


def _digests(run: Iterable[Notes]) -> dict[Place, set[str]]:
    by_name = defaultdict(set)
    for each in (name for notes in run for name in notes.names):
        by_name[Place(each.path, each.name)].add(each.digests)
    return by_name


class ComparedMemory:
    """It is the `Memory` that a language is given."""

    def __init__(
        self,
        old: Sequence[Notes],
        new: Sequence[Notes],
        in_one: set[str],
        ran_on_import: Callable[[Place], bool],
    ) -> None:
        """`in_one` are the files that only one of the two trees has."""
        self._ran_on_import = ran_on_import
        self._notes = [*old, *new]
        self._old, self._new = _digests(old), _digests(new)
        before, after = ({path for notes in run for path in notes.files} for run in (old, new))
        self._files = (before & after) | ((before | after) & in_one)

    def covers(self, path: str) -> bool:
        return path in self._files

    def ran_on_import(self, function: Place) -> bool:
        return self._ran_on_import(function)

    @cached_property
    def _different(self) -> set[Place]:
        old, new = self._old, self._new
        return {
            name
            for name in old.keys() | new.keys()
            if old.get(name) != new.get(name) or "" in old[name]
        }

    def different_names(self, *, as_imported: bool) -> Collection[Place]:
        names = (each for notes in self._notes for each in notes.names)
        by_tests = {Place(each.path, each.name) for each in names if not each.is_as_imported}
        chosen = self._different - by_tests if as_imported else self._different & by_tests
        return sorted(name for name in chosen if self.covers(name.path))

    @property
    def different_fixtures(self) -> Collection[str]:
        return [name for path, name in self._different if path == _FIXTURES]

    def classes_named(self, last_name: str) -> Collection[Place]:
        return self._classes.get(last_name, ())

    @cached_property
    def _classes(self) -> dict[str, set[Place]]:
        by_last_name = defaultdict(set)
        for kind, path, name in (thing for notes in self._notes for thing in notes.things):
            if kind == "class":
                by_last_name[name.rpartition(".")[2]].add(Place(path, name))
        return by_last_name

    def holders_of(self, things: Collection[Held]) -> Collection[Place]:
        found: set[Place] = set()
        for notes, by_bits in zip(self._notes, self._names_by_bits, strict=True):
            wanted = sum(1 << bit for bit, thing in enumerate(notes.things) if thing in things)
            found.update(*(names for bits, names in by_bits.items() if bits & wanted))
        return found

    @cached_property
    def _names_by_bits(self) -> list[dict[int, list[Place]]]:
        found = []
        for notes in self._notes:
            found.append(by_bits := defaultdict[int, list[Place]](list))
            for each in notes.names:
                by_bits[int(each.bits, 16)].append(Place(each.path, each.name))
        return list(map(dict, found))


class HopedForMemory:
    """Stands in before the two runs: every file will be compared, and nothing will differ."""

    different_fixtures: Collection[str] = ()

    def different_names(self, *, as_imported: bool) -> Collection[Place]:
        return ()

    def covers(self, path: str) -> bool:
        return True

    def ran_on_import(self, function: Place) -> bool:
        return False

    def classes_named(self, last_name: str) -> Collection[Place]:
        return ()

    def holders_of(self, things: Collection[Held]) -> Collection[Place]:
        return ()
