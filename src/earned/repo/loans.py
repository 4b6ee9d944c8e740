"""Things that git does not track and a cell borrows from the user's checkout."""

import shutil
from functools import cached_property
from pathlib import Path
from typing import Protocol

from earned.repo.files import deep_stamp, entries, size_of

LARGEST_COPY = 256 * 2**20


class Loan(Protocol):
    @property
    def path(self) -> str:
        """Where it goes, relative to the cell."""

    @property
    def version(self) -> str:
        """Changes when the original does."""

    def place(self, cell: Path) -> None:
        """Put it in the cell, where nothing is in its way."""

    def condition(self, cell: Path) -> str:
        """Changes when a command alters what was placed."""


class CopiedPath:
    """A file or folder, copied so that nothing can write through to the original."""

    def __init__(self, root: Path, path: str) -> None:
        self.path = path
        self._original = root / path

    @cached_property
    def version(self) -> str:
        return deep_stamp(self._original)

    @cached_property
    def too_large(self) -> bool:
        """Then its entries are linked instead."""
        return self._original.is_dir() and size_of(self._original.resolve()) > LARGEST_COPY

    def place(self, cell: Path) -> None:
        copy = cell / self.path
        if not self._original.is_dir():
            shutil.copy(self._original, copy)
        elif self.too_large:
            copy.mkdir()
            for entry in entries(self._original):
                (copy / entry.name).symlink_to(entry.path, entry.is_dir())
        else:
            shutil.copytree(
                self._original,
                copy,
                symlinks=True,
                copy_function=shutil.copy,
                ignore=shutil.ignore_patterns("__pycache__"),
            )

    def condition(self, cell: Path) -> str:
        return deep_stamp(cell / self.path)
