"""Readings that need not be taken again, and what is known about commands."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from earned.files import remove, write_file
from earned.model.errors import StoreError
from earned.model.finding import digest
from earned.model.reading import Reading, Selection

_POLL_SECONDS = 0.02


class _Entry(msgspec.Struct, frozen=True):
    reading: Reading
    v: int = 1


def _result(reading: Reading, only: Selection | None = None) -> object:
    """What two runs must share to agree, on some tests or as a whole."""
    if only is None or reading.tests is None:
        outcomes = {test.id: test.outcome for test in reading.tests or ()}
        return outcomes, set(reading.unbuilt), reading.value
    outcomes = {test.id: test.outcome for test in reading.tests if test in only}
    return outcomes, reading.unbuilt.keys() & {"*", *only.all_units}


class ReadingCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _file(self, key: str, only: Selection | None) -> Path:
        if only is None:
            return self._folder / key
        return self._folder / digest(key, *sorted(only.units), *sorted(only.tests))

    def _load(self, key: str, only: Selection | None) -> Reading | None:
        file = self._file(key, only)
        try:
            entry = msgspec.msgpack.decode(file.read_bytes(), type=_Entry)
            file.touch()
        except (OSError, msgspec.DecodeError):
            return None
        return entry.reading

    def get(self, key: str, only: Selection | None) -> Reading | None:
        """A whole run also answers for any of its tests."""
        return self._load(key, only) or (None if only is None else self._load(key, None))

    @contextmanager
    def taking(self, key: str, only: Selection | None, stop: threading.Event) -> Iterator[None]:
        """Hold while taking a reading. If another audit is taking the same one, first wait for it.

        Those who waited do not hold the lock, or a reading that is never kept, such as a timeout,
        would have them run one after another.
        """
        from filelock import FileLock, Timeout

        lock = FileLock(self._file(key, only).with_suffix(".lock"), blocking=False)
        waited = False
        with suppress(OSError):
            while not lock.is_locked:
                try:
                    lock.acquire()
                except Timeout:
                    waited = True
                    if stop.wait(_POLL_SECONDS):
                        raise KeyboardInterrupt from None
        if waited:
            lock.release()
        try:
            yield
        finally:
            lock.release()

    def put(self, key: str, only: Selection | None, reading: Reading) -> Reading:
        """Store a new reading, and return it with the count of runs that agreed."""
        if known := self.get(key, only):
            if _result(known, only) == _result(reading, only):
                reading = msgspec.structs.replace(reading, seen=known.seen + 1)
            else:
                remove(self._file(key, None))
        # A cache that cannot be written costs time and nothing else.
        with suppress(StoreError, UnicodeEncodeError):
            stored = msgspec.msgpack.encode(_Entry(reading))
            write_file(self._file(key, only), stored, lasting=False)
        return reading


class Remembered:
    """A set of keys that outlasts the process."""

    def __init__(self, folder: Path | None) -> None:
        """With no folder, nothing outlasts this object."""
        self._folder = folder
        self._known: set[str] = set()

    def __contains__(self, key: str) -> bool:
        return key in self._known or bool(self._folder and (self._folder / key).exists())

    def add(self, key: str) -> None:
        self._known.add(key)
        if self._folder:
            write_file(self._folder / key, b"")

    def discard(self, key: str) -> None:
        self._known.discard(key)
        if self._folder:
            remove(self._folder / key)
