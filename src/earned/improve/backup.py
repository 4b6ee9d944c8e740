"""Saving the user's files that git does not show, and restoring them after an attempt."""

import filecmp
import json
import os
import shutil
from contextlib import suppress
from pathlib import Path, PurePosixPath

import msgspec

from earned.files import remove, walk, write_json
from earned.git.repository import Repository
from earned.improve.aside import Aside, move
from earned.improve.inventory import Inventory
from earned.improve.journal import loop_folder
from earned.languages import BYTECODE_FOLDERS
from earned.model.errors import explained
from earned.model.text import listed
from earned.records.store import read_file

_MOST_COPIED_BYTES = 500 * 2**20
_MOST_NAMED = 10

_State = tuple[int, int, int]
"""A file's size, time of change and mode."""


class _Contents(msgspec.Struct):
    inputs: dict[str, _State] = {}
    outputs: list[str] = []
    packages: list[str] = []


class Backup:
    """The smallest inputs are copied. All else gets a hard link, which costs no space, and which
    survives a deletion but not an edit in place."""

    def __init__(self, repository: Repository, attempt: str) -> None:
        self._root = repository.root
        self._folder = loop_folder(repository) / "saved" / attempt
        self._files = self._folder / "files"
        self._list = self._folder / "contents.json"
        self._aside = Aside(repository, attempt)
        self._restored: set[str] = set()
        self._replaced: set[str] = set()
        self._lost: set[str] = set()
        self._is_still_needed = False

    def save(self, inventory: Inventory) -> None:
        states = {path: state for path in inventory.inputs if (state := _state(self._root / path))}
        with explained("write to", self._folder):
            self._folder.mkdir(mode=0o700, parents=True)
        room = _MOST_COPIED_BYTES
        for path in sorted(states, key=states.__getitem__):
            room -= states[path][0]
            self._keep(path, copy=room >= 0)
        for path in inventory.outputs:
            self._keep(path, copy=False)
        for folder in inventory.packages:
            for entry in walk(self._root / folder, skip=BYTECODE_FOLDERS):
                if not entry.is_dir(follow_symlinks=False):
                    self._keep(os.path.relpath(entry, self._root), copy=False)
        contents = _Contents(states, inventory.outputs, inventory.packages)
        write_json(self._list, contents)

    def _keep(self, path: str, *, copy: bool) -> None:
        """A file that cannot be kept is named later, if it turns out to be needed."""
        original, kept = self._root / path, self._files / path
        with suppress(OSError):
            kept.parent.mkdir(parents=True, exist_ok=True)
            if copy or original.is_symlink():
                shutil.copy2(original, kept, follow_symlinks=False)
            else:
                kept.hardlink_to(original)

    def inputs(self) -> set[str] | None:
        """The input files that were there before the attempt. None if nothing was saved."""
        return set(self._contents().inputs) if self._list.exists() else None

    def restore(self, *, edits: bool = True) -> None:
        """Bring back what was deleted and, with `edits`, each input file that was changed."""
        contents = self._contents()
        for path, before in contents.inputs.items():
            now = _state(self._root / path)
            if now is None or (edits and now != before and not self._is_unchanged(path, before)):
                self._put_back(path, is_intact=_state(self._files / path) == before)
        for path in (*contents.outputs, *contents.packages):
            if not os.path.lexists(self._root / path):
                self._put_back(path, is_intact=os.path.lexists(self._files / path))

    def _is_unchanged(self, path: str, before: _State) -> bool:
        """Whether a file was only written again, with the same bytes and mode."""
        file, kept = self._root / path, self._files / path
        if _state(kept) != before or not (file.is_file() and kept.is_file()):
            return False
        return file.lstat().st_mode == before[2] and filecmp.cmp(file, kept, shallow=False)

    def _put_back(self, path: str, *, is_intact: bool) -> None:
        if not is_intact:
            self._lost.add(path)
            return
        try:
            if obstacle := self._in_the_way_of(path):
                self._aside.take(obstacle)
                self._replaced.add(obstacle)
            move(self._files / path, self._root / path)
            self._restored.add(path)
        except OSError:
            self._lost.add(path)
            self._is_still_needed = True

    def _in_the_way_of(self, path: str) -> str | None:
        for parent in reversed(PurePosixPath(path).parents[:-1]):
            if (self._root / parent).is_symlink() or (self._root / parent).is_file():
                return str(parent)
        return path if os.path.lexists(self._root / path) else None

    def discard(self) -> None:
        if not self._is_still_needed:
            remove(self._folder)

    def notes(self) -> list[str]:
        notes = []
        if self._restored:
            notes.append(f"restored your {listed(sorted(self._restored))}")
        if self._replaced:
            replaced = listed(sorted(self._replaced))
            notes.append(f"moved the attempt's {replaced} to {self._aside.folder}")
        if self._lost:
            lost = listed(sorted(self._lost), _MOST_NAMED)
            where = f"; see {self._files}" if self._is_still_needed else ""
            notes.append(
                f"could not restore your {lost}, which the attempt changed or deleted{where}"
            )
        return notes

    def _contents(self) -> _Contents:
        return msgspec.convert(json.loads(read_file(self._list) or b"{}"), _Contents)


def _state(file: Path) -> _State | None:
    try:
        found = file.lstat()
    except OSError:
        return None
    return found.st_size, found.st_mtime_ns, found.st_mode
