"""A private copy of a large folder: made once, then kept in step by comparing sizes and times."""

import os
import shutil
import stat
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from earned.files import entries, remove
from earned.languages import BYTECODE_FOLDERS
from earned.model.errors import EarnedError
from earned.model.finding import digest
from earned.process.capture import capture
from earned.process.writes import Writes
from earned.workspace.spellings import CheckoutPaths

_FOLDER = "folder"
_LOCKED_FOLDER = "locked folder"
_ANY_FOLDER = (_FOLDER, _LOCKED_FOLDER)
_LINK = "link to "
# With fewer entries, listing a folder again costs no more than watching it.
_WORTH_WATCHING = 3000
# Runs leave these among packages: bytecode, and the record of Vitest's type check.
_CHECK_THEIR_OWN_SOURCE = BYTECODE_FOLDERS | {"tsconfig.tmp.tsbuildinfo"}
# Where the file system can share blocks between two files, these copy no data.
_QUICK_COPY = {"linux": ("cp", "-RPp", "--reflink=auto"), "darwin": ("cp", "-RPpc")}


class Listing(NamedTuple):
    states: dict[str, str]
    """By relative path, parents first: text that is the same for an entry and its copy."""
    size: int

    @property
    def digest(self) -> str:
        return digest(*self.states, *self.states.values())


def list_folder(folder: Path, caches: Collection[str] = ()) -> Listing:
    """Leaves out what checks its own source, such as bytecode, and the `caches` at the top."""
    states: dict[str, str] = {}
    size = 0
    pending = [""]
    while pending:
        parent = pending.pop()
        for entry in entries(f"{folder}/{parent}"):
            path = parent + entry.name
            if path in caches or entry.name in _CHECK_THEIR_OWN_SOURCE:
                continue
            try:
                found = entry.stat(follow_symlinks=False)
            except FileNotFoundError:
                continue
            mode = found.st_mode
            if stat.S_ISREG(mode):
                states[path] = f"{found.st_size} {found.st_mtime_ns} {mode & stat.S_IRWXU}"
                size += found.st_size
            elif stat.S_ISDIR(mode):
                states[path] = _FOLDER if mode & stat.S_IRWXU == stat.S_IRWXU else _LOCKED_FOLDER
                pending.append(f"{path}/")
            elif stat.S_ISLNK(mode):
                states[path] = _LINK + os.readlink(entry)
    return Listing(states, size)


class _WatchedCopy:
    """A copy as it was last listed. An audit has several runs, and few write among packages."""

    def __init__(self, folder: Path, caches: Collection[str]) -> None:
        self._folder, self._caches = folder, caches
        listing = list_folder(folder, caches)
        self.digest = listing.digest
        self._paths = listing.states.keys()
        inner = (f"{path}/" for path, state in listing.states.items() if state in _ANY_FOLDER)
        is_large = len(self._paths) > _WORTH_WATCHING
        self._writes = Writes.watch(folder, ["", *inner]) if is_large else None
        self._inode = folder.stat().st_ino if self._writes else 0

    def is_known_to_be_the_same(self) -> bool:
        written = self._writes.since_last_asked() if self._writes else None
        if (
            written is None
            or not self._folder.is_dir()
            or self._folder.stat().st_ino != self._inode
        ):
            return False
        return not any(map(self._counts, written))

    def _counts(self, path: str) -> bool:
        """False for what no listing has, and for a temporary file that came and went."""
        if path in self._caches or os.path.basename(path) in _CHECK_THEIR_OWN_SOURCE:
            return False
        return path in self._paths or os.path.lexists(self._folder / path)


class Mirror:
    def __init__(
        self,
        original: Path,
        checkout: CheckoutPaths,
        caches: Collection[str] = (),
        wanted: Callable[[str], bool] | None = None,
    ) -> None:
        """`caches` are entries at the top that are neither copied nor reset.

        If `wanted` is given, it chooses the files to copy by their paths inside the folder.
        """
        self.original = original.resolve()
        self._checkout = checkout
        self._caches = caches
        self._is_wanted = wanted
        self._copies: dict[Path, _WatchedCopy] = {}

    @cached_property
    def listing(self) -> Listing:
        whole = list_folder(self.original, self._caches)
        if self._is_wanted is None:
            return whole
        states = {
            path: state
            for path, state in whole.states.items()
            if state in _ANY_FOLDER or self._is_wanted(path)
        }
        return Listing(states, whole.size)

    def condition(self, copy: Path) -> str:
        if copy.is_symlink():
            return ""
        if copy not in self._copies or not self._copies[copy].is_known_to_be_the_same():
            self._copies[copy] = _WatchedCopy(copy, self._caches)
        return self._copies[copy].digest

    def sync(self, copy: Path, cell: Path) -> None:
        """Make `copy` match the original, rewriting only what differs."""
        if copy.is_symlink() or not copy.is_dir():
            remove(copy)
            copy.mkdir(parents=True)
            if self._is_wanted is None:
                self._fill_quickly(copy)
        present = list_folder(copy, self._caches).states
        wanted = self._wanted(copy, cell)
        for path, state in present.items():
            if state == _LOCKED_FOLDER:
                (copy / path).chmod(stat.S_IRWXU)
        for path in present.keys() - wanted.keys():
            remove(copy / path)
        for path, state in wanted.items():
            if present.get(path) != state:
                self._restore(path, state, copy / path)
        # Bytecode knows its source only by the size and the second, which an edit may leave alike.
        replaced = (path for path in present if present[path] != wanted.get(path, present[path]))
        for folder in {(copy / path).parent for path in replaced}:
            for name in BYTECODE_FOLDERS:
                remove(folder / name)

    def _fill_quickly(self, copy: Path) -> None:
        """Whatever this misses, `sync` copies file by file."""
        names = [entry.name for entry in entries(self.original) if entry.name not in self._caches]
        if command := _QUICK_COPY.get(sys.platform):
            with suppress(EarnedError, OSError):
                capture([*command, "--", *names, str(copy)], self.original)

    def _wanted(self, copy: Path, cell: Path) -> dict[str, str]:
        wanted = {
            path: _FOLDER if state == _LOCKED_FOLDER else state
            for path, state in self.listing.states.items()
        }
        for path, target in self._links():
            if target.is_relative_to(self.original):
                moved = copy / target.relative_to(self.original)
            elif (inside := self._checkout.inside(target)) is not None:
                moved = cell / inside
            else:
                wanted[path] = _LINK + str(target)
                continue
            wanted[path] = _LINK + os.path.relpath(moved, (copy / path).parent)
        return wanted

    def _restore(self, path: str, state: str, place: Path) -> None:
        original = self.original / path
        if state == _FOLDER and place.is_dir() and not place.is_symlink():
            return
        remove(place)
        if state == _FOLDER:
            place.mkdir()
        elif state.startswith(_LINK):
            place.symlink_to(state.removeprefix(_LINK), original.is_dir())
        else:
            # What the user cannot read, or has just deleted, their own tests cannot use either.
            with suppress(FileNotFoundError, PermissionError):
                shutil.copy2(original, place)

    def _links(self) -> Iterator[tuple[str, Path]]:
        """Each link, with the absolute path that it leads to."""
        for path, state in self.listing.states.items():
            if state.startswith(_LINK):
                written = os.path.join(self.original, os.path.dirname(path), state[len(_LINK) :])
                target = os.path.normpath(written)
                yield path, Path(target if self._is_ours(target) else os.path.realpath(target))

    def _is_ours(self, path: str) -> bool:
        is_inside = f"{path}{os.sep}".startswith(f"{self.original}{os.sep}")
        return is_inside or self._checkout.inside(path) is not None

    def links_outside(self) -> list[str]:
        """Those that lead out of the checkout, as `npm link` makes. The copy has them too."""
        return [path for path, target in self._links() if not self._is_ours(str(target))]
