"""Small file operations for folders that other people's code has run in."""

import os
import shutil
import stat
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path

from earned.model.finding import digest


def remove(path: Path) -> None:
    """Delete whatever is there, read-only or not, and never follow a link."""
    if path.is_symlink() or not path.is_dir():
        with suppress(FileNotFoundError, NotADirectoryError):
            path.unlink()
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        path.chmod(stat.S_IRWXU)
        for entry in walk(path):
            if not entry.is_symlink():
                os.chmod(entry, stat.S_IRWXU)
        shutil.rmtree(path)


def entries(folder: Path | str) -> list[os.DirEntry[str]]:
    """Sorted by name, and empty when the folder cannot be listed."""
    try:
        with os.scandir(folder) as found:
            return sorted(found, key=lambda entry: entry.name)
    except OSError:
        return []


def walk(folder: Path | str, skip: Container[str] = ()) -> Iterator[os.DirEntry[str]]:
    for entry in entries(folder):
        if entry.name not in skip:
            yield entry
            if entry.is_dir(follow_symlinks=False):
                yield from walk(entry.path, skip)


def size_of(path: Path) -> int:
    size = 0
    for item in (path, *walk(path)):
        with suppress(OSError):
            size += os.lstat(item).st_size
    return size


def stamp(path: str | os.PathLike[str]) -> str:
    """Text that changes when the file does."""
    try:
        found = os.stat(path)
    except OSError:
        return f"{os.fspath(path)} absent"
    return f"{os.fspath(path)} {found.st_size} {found.st_mtime_ns} {found.st_ino}"


def deep_stamp(path: Path, skip: Container[str] = ("__pycache__",)) -> str:
    """Text that changes when a file, or any file in a folder, does."""
    if not path.is_dir():
        return stamp(path)
    return digest(*(stamp(entry) for entry in walk(path, skip) if not entry.is_dir()))


def write_atomically(path: Path, content: bytes) -> None:
    """For the cache, where a file may be lost in a crash but must never be seen half written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"draft-{os.urandom(6).hex()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
