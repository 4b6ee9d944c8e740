"""Small file operations for folders that other people's code has run in."""

import json
import os
import shutil
import stat
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import msgspec

from earned.model.errors import explained
from earned.model.finding import digest


def remove(path: Path) -> None:
    """Delete whatever is there, read-only or not, and never follow a link."""
    if path.is_symlink() or not path.is_dir():
        with suppress(FileNotFoundError, NotADirectoryError):
            if os.name == "nt" and not path.is_symlink():
                path.chmod(stat.S_IWRITE)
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


def is_within_limits(path: Path, size: int, count: int, skip: Container[str] = ()) -> bool:
    """Whether a file or folder has at most `size` bytes and `count` entries. Stops at the limit."""
    for item in chain([path.resolve()], walk(path, skip)):
        with suppress(OSError):
            size -= os.lstat(item).st_size
        count -= 1
        if size < 0 or count < 0:
            return False
    return True


def stamp(path: str | os.PathLike[str]) -> str:
    """Text that changes when the file does."""
    try:
        found = os.stat(path)
    except OSError:
        return f"{os.fspath(path)} absent"
    return f"{os.fspath(path)} {found.st_size} {found.st_mtime_ns} {found.st_ino}"


def deep_stamp(path: Path, skip: Container[str]) -> str:
    """Text that changes when a file, or any file in a folder, does."""
    if not path.is_dir():
        return stamp(path)
    files = (entry for entry in walk(path, skip) if not entry.is_dir(follow_symlinks=False))
    return digest(*map(stamp, files))


def write_file(
    path: Path,
    content: bytes,
    *,
    alone: bool = False,
    executable: bool = False,
    lasting: bool = True,
) -> None:
    """Replace a file in one step, keeping its mode: a reader sees the old bytes or the new.

    A writer that is `alone` reuses one draft, so that what a kill leaves goes with the next write.
    A file that is not `lasting` may be damaged by a power cut, and saves waiting for the disk.
    """
    draft = path.with_name(f".{path.name}.{'earned' if alone else os.urandom(6).hex()}.tmp")
    with explained("write to", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.unlink(missing_ok=True)
            with draft.open("xb") as file:
                mode = (path if path.exists() else draft).stat().st_mode
                draft.chmod(mode | 0o111 if executable else mode)
                file.write(content)
                file.flush()
                if lasting:
                    os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def write_json(path: Path, value: object) -> None:
    """The standard encoder escapes file names that are not valid Unicode; msgspec refuses them."""
    write_file(path, json.dumps(msgspec.to_builtins(value)).encode())


def is_compiled_program(file: Path) -> bool:
    if file.suffix or not os.access(file, os.X_OK):
        return False
    with file.open("rb") as content:
        return b"\0" in content.read(64)
