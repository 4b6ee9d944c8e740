"""What one run of `improve` leaves for the next.

It is in the git directory, where an attempt's `git clean` does not reach.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from earned.files import write_json
from earned.git.repository import Repository
from earned.improve.start import Start
from earned.model.errors import EarnedError
from earned.records.store import read_file


class Pending(msgspec.Struct, kw_only=True):
    """An attempt that is neither kept nor undone yet."""

    name: str
    start: Start
    group: int | None = None
    """The attempt's process group."""
    reported: bool = False
    """A later run has told the person about it."""


class Journal(msgspec.Struct, kw_only=True):
    v: int = 1
    pending: Pending | None = None
    last_turn: str = ""
    """What became of the last attempt, and why."""
    last_commit: str = ""
    """Where that left HEAD."""

    @classmethod
    def read(cls, repository: Repository) -> "Journal":
        try:
            return msgspec.convert(json.loads(read_file(_path(repository)) or b"{}"), cls)
        except ValueError as error:
            raise EarnedError(f"cannot read {_path(repository)} ({error}); delete it") from error

    def write(self, repository: Repository) -> None:
        write_json(_path(repository), self)


def loop_folder(repository: Repository) -> Path:
    return repository.git_dir / "earned"


def _path(repository: Repository) -> Path:
    return loop_folder(repository) / "improve.json"


@contextmanager
def sole_loop(repository: Repository) -> Iterator[None]:
    try:
        held = FileLock(loop_folder(repository) / "improve.lock").acquire(blocking=False)
    except Timeout as error:
        raise EarnedError(
            "another `earned improve` is running in this checkout; give each its own worktree"
        ) from error
    with held:
        yield
