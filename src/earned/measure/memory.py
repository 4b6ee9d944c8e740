"""What earlier audits of this repository learnt about its tests. It is kept in the cache."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from earned.config.settings import Metric
from earned.files import entries, write_file
from earned.git.repository import Repository
from earned.git.trees import Tree
from earned.model.errors import StoreError
from earned.model.finding import digest
from earned.model.text import decode

_FLAKY_FOR_SECONDS = 30 * 24 * 3600
_SWITCH = "selection-is-off"

Value = TypeVar("Value")


def flaky_tests(repository: Repository) -> set[str]:
    """Return the ids of the tests on which identical runs disagreed in the last 30 days."""
    oldest = time.time() - _FLAKY_FOR_SECONDS
    found = set()
    for entry in entries(repository.cache_dir / "flaky"):
        with suppress(OSError):
            if entry.stat().st_mtime > oldest and (id := _load(Path(entry), str)):
                found.add(id)
    return found


def remember_flaky(repository: Repository, ids: Iterable[str]) -> None:
    # One file a test, so that audits which run at the same time lose none.
    for id in ids:
        _store(repository.cache_dir / "flaky" / digest(id), id)


def turn_selection_off(repository: Repository, because: str) -> None:
    """After a miss. It lasts until the file that this writes, or the cache, is deleted."""
    write_file(repository.cache_dir / _SWITCH, because.encode(errors="replace"))


def why_selection_is_off(repository: Repository) -> str:
    """Return the reason, or empty text while it is on."""
    file = repository.cache_dir / _SWITCH
    return f"{decode(file.read_bytes())} (delete {file})" if file.exists() else ""


class SuiteMemory:
    """Facts about one test command. With `enabled` false, none are read or written."""

    def __init__(self, repository: Repository, metric: Metric, *, enabled: bool) -> None:
        self._folder = repository.cache_dir / "readings" if enabled else None
        self._command = metric.cmd

    def usual_seconds(self) -> float | None:
        """Return how long the last whole run took."""
        return self._get(float, "seconds")

    def remember_seconds(self, seconds: float) -> None:
        self._put(seconds, "seconds")

    def went_on(self) -> bool:
        """Return whether the last audit had to run the command past its red tests."""
        return bool(self._get(bool, "going on"))

    def remember_going_on(self, needed: bool) -> None:
        if needed != self.went_on():
            self._put(needed, "going on")

    def confirmed(self, base: Tree) -> frozenset[str]:
        """Return the keys of the results that were seen to be steady, in changes from here."""
        return self._get(frozenset[str], "confirmed", base.oid) or frozenset()

    def remember_confirmed(self, base: Tree, keys: Iterable[str]) -> None:
        self._put(self.confirmed(base).union(keys), "confirmed", base.oid)

    def red_in_order(self) -> frozenset[str]:
        """Return the tests that passed alone, and failed in a whole run that was not recorded."""
        return self._get(frozenset[str], "red in order") or frozenset()

    def remember_red_in_order(self, ids: frozenset[str]) -> None:
        self._put(self.red_in_order() | ids, "red in order")

    def never_passed(self, tree: Tree) -> frozenset[str] | None:
        """Return the tests and units that did not pass when the tree had its own dependencies.

        None if it was never measured with them.
        """
        return self._get(frozenset[str], "own dependencies", tree.oid)

    def remember_not_passing(self, tree: Tree, ids: frozenset[str]) -> None:
        # A package is often installed before it is declared, so a later failure erases no pass.
        earlier = self.never_passed(tree)
        latest = ids if earlier is None else ids & earlier
        if latest != earlier:
            self._put(latest, "own dependencies", tree.oid)

    def evidence(self, kind: type[Value]) -> Value | None:
        """Return what the last audit measured of its changed functions."""
        return self._get(kind, "evidence")

    def remember_evidence(self, evidence: msgspec.Struct) -> None:
        self._put(evidence, "evidence")

    def _get(self, kind: type[Value], *name: str) -> Value | None:
        return _load(self._folder / digest(self._command, *name), kind) if self._folder else None

    def _put(self, value: object, *name: str) -> None:
        if self._folder:
            _store(self._folder / digest(self._command, *name), value)


def _load(file: Path, kind: type[Value]) -> Value | None:
    try:
        return msgspec.msgpack.decode(file.read_bytes(), type=kind)
    except (OSError, msgspec.DecodeError):
        return None


def _store(file: Path, value: object) -> None:
    # What cannot be written is measured again next time.
    with suppress(StoreError, UnicodeEncodeError):
        write_file(file, msgspec.msgpack.encode(value), lasting=False)
