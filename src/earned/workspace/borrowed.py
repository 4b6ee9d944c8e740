"""Things that git does not track and a cell borrows from the user's checkout.

They are copied, so that nothing that runs in the cell can write to the original.
"""

import filecmp
import hashlib
import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from earned.files import deep_stamp, entries, remove, stamp
from earned.languages import BYTECODE_FOLDERS
from earned.model.finding import digest
from earned.model.text import decode, listed
from earned.workspace.location import ASIDE
from earned.workspace.mirror import Mirror
from earned.workspace.spellings import CheckoutPaths

LARGEST_COPY = 2 * 2**30
_LARGEST_PRIVATE_TEXT = 2**16
_LARGEST_KNOWN_BY_CONTENT = 4 * 2**20
_LONG_AGO = 946_684_800
_PRIVATE_NAME = re.compile(
    r"^\.(env|dev\.vars|netrc|pgpass)|\.(env|pem|key|p12|pfx|jks|keystore|tfvars)$|^id_(rsa|ed25519)"
    r"|secret|credential|password|service.?account|(^|[._-])(env|local|keys?|tokens?)[._-]"
)
_PRIVATE_FOLDER = re.compile(r"\.?(secrets?|credentials)|\.envs?")


def is_private(path: str) -> bool:
    """Whether an ignored file's name, or its folder's, suggests that it holds secrets."""
    *folders, name = path.lower().split("/")
    return bool(_PRIVATE_NAME.search(name)) or any(map(_PRIVATE_FOLDER.fullmatch, folders))


def _content_of(file: Path) -> str:
    """Text that stays the same when a small file is written again as it was, as tests often do."""
    with suppress(OSError):
        found = file.stat()
        if found.st_size <= _LARGEST_KNOWN_BY_CONTENT:
            return f"{found.st_mode} {hashlib.sha256(file.read_bytes()).hexdigest()}"
    return stamp(file)


class BorrowedPath(ABC):
    path: str
    """Where it goes, relative to the cell."""
    private = False
    """Whether it may hold secrets. Then it is in the cell only while a command runs."""
    packages_of: str | None = None
    """For installed packages: the folder of the tree whose lock file describes them."""

    @property
    def worth_naming(self) -> bool:
        """Everybody expects installed packages to be there, so the report names only the rest."""
        return self.packages_of is None and not self.path.startswith(ASIDE)

    @property
    @abstractmethod
    def version(self) -> str:
        """Changes when the original does."""

    @abstractmethod
    def place(self, cell: Path) -> None:
        """Put it in the cell, or repair what is there."""

    @abstractmethod
    def condition(self, cell: Path) -> str:
        """Changes when a command alters what was placed."""

    def warnings(self) -> list[str]:
        """How a command could still reach the user's files through it."""
        return []

    def private_text(self) -> str:
        """What a private file holds, so that it can be masked in output."""
        return ""

    def was_edited(self, cell: Path) -> bool:
        """For a private path: whether the copy now differs from the original."""
        return False

    def location(self, cell: Path) -> Path:
        return Path(os.path.normpath(cell / self.path))


class CopiedFile(BorrowedPath):
    def __init__(self, root: Path, path: str, *, looks_old: bool = False) -> None:
        """A copy that `looks_old` is made again by any build that knows how, as `make` would."""
        self.path = path
        self.private = is_private(path)
        self.original = root / path
        self._looks_old = looks_old

    @cached_property
    def version(self) -> str:
        return _content_of(self.original)

    def place(self, cell: Path) -> None:
        copy = self.location(cell)
        remove(copy)
        # With the time of the copy, since build tools overlook a changed file that is old.
        with suppress(FileNotFoundError):
            shutil.copy(self.original, copy)
            if self._looks_old:
                os.utime(copy, (_LONG_AGO, _LONG_AGO))

    def condition(self, cell: Path) -> str:
        return stamp(self.location(cell))

    def private_text(self) -> str:
        if not self.private or not self.original.is_file():
            return ""
        with self.original.open("rb") as file:
            return decode(file.read(_LARGEST_PRIVATE_TEXT))

    def was_edited(self, cell: Path) -> bool:
        copy = self.location(cell)
        return not copy.is_file() or not filecmp.cmp(self.original, copy, shallow=False)


class CopiedFolder(BorrowedPath):
    def __init__(
        self,
        checkout: CheckoutPaths,
        path: str,
        *,
        original: Path | None = None,
        caches: Collection[str] = (),
        wanted: Callable[[str], bool] | None = None,
    ) -> None:
        """`original` is for a folder that is not at the same path in the checkout."""
        self.path = path
        self._mirror = Mirror(original or checkout.root / path, checkout, caches, wanted)

    @property
    def size(self) -> int:
        return self._mirror.listing.size

    @cached_property
    def version(self) -> str:
        return self._mirror.listing.digest

    def place(self, cell: Path) -> None:
        self._mirror.sync(self.location(cell), cell)

    def condition(self, cell: Path) -> str:
        return self._mirror.condition(self.location(cell))

    def warnings(self) -> list[str]:
        links = [str(self._mirror.original / path) for path in self._mirror.links_outside()]
        return (
            [f"cells can write through links out of the checkout: {listed(links)}"] if links else []
        )


class CopiedData(CopiedFolder):
    """An ignored folder of the project's own, which its tests may write to."""

    @cached_property
    def version(self) -> str:
        listing = self._mirror.listing
        if listing.size > _LARGEST_KNOWN_BY_CONTENT:
            return listing.digest
        parts = []
        for path, state in listing.states.items():
            original = self._mirror.original / path
            if original.is_file():
                parts += [path, _content_of(original)]
            # A folder that holds anything counts through those of its files that are lent.
            elif original.is_symlink() or not entries(original):
                parts += [path, state]
        return digest(*parts)


class EmptyFolder(BorrowedPath):
    """One that programs expect to find and write to, such as `logs`."""

    def __init__(self, path: str) -> None:
        self.path = path

    @property
    def version(self) -> str:
        return ""

    @property
    def worth_naming(self) -> bool:
        return False

    def place(self, cell: Path) -> None:
        remove(cell / self.path)
        (cell / self.path).mkdir()

    def condition(self, cell: Path) -> str:
        return stamp(cell / self.path)


class LinkedPath(BorrowedPath):
    """What is too large to copy. A folder is linked entry by entry, so new entries stay local."""

    def __init__(self, root: Path, path: str) -> None:
        self.path = path
        self._original = root / path

    @cached_property
    def version(self) -> str:
        return deep_stamp(self._original, BYTECODE_FOLDERS)

    def place(self, cell: Path) -> None:
        link = cell / self.path
        remove(link)
        if not self._original.is_dir():
            link.symlink_to(self._original)
            return
        link.mkdir()
        for entry in entries(self._original):
            (link / entry.name).symlink_to(entry.path, os.path.isdir(entry))

    def condition(self, cell: Path) -> str:
        return deep_stamp(cell / self.path, BYTECODE_FOLDERS)

    def warnings(self) -> list[str]:
        return [too_large(self.path)]


def too_large(name: str) -> str:
    return f"{name} is over the limit of 2 GB for a copy, so cells can write to it"


def borrow(checkout: CheckoutPaths, path: str) -> BorrowedPath:
    """A copy of a path that the config names, or a link to it if it is too large."""
    root = checkout.root
    if (root / path).is_dir():
        folder = CopiedFolder(checkout, path)
        folder.private = is_private(f"{path}/")
        return folder if folder.size <= LARGEST_COPY else LinkedPath(root, path)
    fits = (root / path).stat().st_size <= LARGEST_COPY
    return CopiedFile(root, path) if fits else LinkedPath(root, path)
