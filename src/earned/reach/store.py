"""Records on disk, beside the readings. One that is lost or damaged only costs time."""

import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from earned.files import remove, write_file
from earned.git.trees import Tree
from earned.model.errors import GitError, StoreError
from earned.model.finding import digest
from earned.reach.record import Record
from earned.reach.recorded_run import RecordedRun

_TREES_KEPT = 8


class RecordStore:
    """The records of one command in one environment, both of which `key` stands for."""

    def __init__(self, folder: Path, key: str) -> None:
        self._folder = folder
        self._key = key
        self._index = folder / f"{key}.records"
        self._lately: deque[RecordedRun] = deque(maxlen=2)
        """An audit goes back and forth between those of base and head."""

    def _file(self, oid: str) -> Path:
        return self._folder / f"{digest(self._key, oid)}.record"

    def _recent(self) -> list[str]:
        """The ids of the recorded trees, the latest first."""
        try:
            return self._index.read_text(errors="replace").split()
        except OSError:
            return []

    def has(self, tree: Tree) -> bool:
        return self._file(tree.oid).exists()

    def get(self, tree: Tree) -> RecordedRun | None:
        if known := next((each for each in self._lately if each.tree == tree), None):
            return known
        file = self._file(tree.oid)
        try:
            record = msgspec.msgpack.decode(zlib.decompress(file.read_bytes()), type=Record)
            file.touch()
        except (OSError, zlib.error, msgspec.DecodeError):
            return None
        self._lately.appendleft(RecordedRun(tree, record))
        return self._lately[0]

    def nearest_first(self, tree: Tree) -> Iterator[RecordedRun]:
        """Those whose trees differ in the fewest files come first, and of those the latest."""
        distances = {}
        for other in (tree.store.tree(oid) for oid in self._recent()):
            # The cache may have dropped a tree that was never committed.
            with suppress(GitError):
                distances[other] = len(other.changes_to(tree))
        return filter(None, map(self.get, sorted(distances, key=distances.__getitem__)))

    def put(self, tree: Tree, record: Record) -> None:
        self._lately.appendleft(RecordedRun(tree, record))
        with suppress(StoreError, UnicodeEncodeError):
            write_file(
                self._file(tree.oid),
                zlib.compress(msgspec.msgpack.encode(record), 1),
                lasting=False,
            )
            self.keep(tree)

    def keep(self, tree: Tree) -> None:
        """Make a tree's record the last to be dropped."""
        recent = list(dict.fromkeys([tree.oid, *self._recent()]))
        with suppress(StoreError):
            write_file(self._index, "\n".join(recent[:_TREES_KEPT]).encode(), lasting=False)
            for oid in recent[_TREES_KEPT:]:
                remove(self._file(oid))
