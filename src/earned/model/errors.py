"""Expected failures. Anything else that reaches the top is a bug of ours."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

USAGE_EXIT = 64
BUG_EXIT = 70
INTERRUPT_EXIT = 130


class EarnedError(Exception):
    """Bad input or set-up. The message names the cause and says how to fix it."""

    exit_code = USAGE_EXIT

    def as_json(self) -> dict[str, object]:
        return {"error": str(self)}


class ConfigError(EarnedError):
    """A config file cannot be used."""


class GitError(EarnedError):
    """Git refused a request."""


class NoRepositoryError(EarnedError):
    """The folder is not inside a git working tree."""


class StoreError(EarnedError):
    """A file of ours cannot be read or written, as on a full or read-only disk."""


@contextmanager
def explained(action: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"cannot {action} {path}: {error.strerror or error}") from error
