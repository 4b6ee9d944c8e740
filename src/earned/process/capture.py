"""Short, trusted programs whose whole output is wanted, such as git."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from earned.model.errors import EarnedError

# What `git rev-parse --local-env-vars` prints. A git hook exports some of these, and they would
# send git commands in a workspace to the user's repository. GIT_CONFIG_COUNT is left alone: git
# never sets it, and containers use it for `safe.directory`.
_GIT_LOCAL_VARIABLES = frozenset(
    """GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_CONFIG GIT_CONFIG_PARAMETERS
    GIT_OBJECT_DIRECTORY GIT_DIR GIT_WORK_TREE GIT_IMPLICIT_WORK_TREE GIT_GRAFT_FILE GIT_INDEX_FILE
    GIT_NO_REPLACE_OBJECTS GIT_REPLACE_REF_BASE GIT_PREFIX GIT_INTERNAL_SUPER_PREFIX
    GIT_SHALLOW_FILE GIT_COMMON_DIR""".split()
)


def clean_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _GIT_LOCAL_VARIABLES}


def capture(
    argv: Sequence[str],
    cwd: Path,
    *,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
) -> subprocess.CompletedProcess[bytes]:
    """Run to the end; `env` is added to the clean environment."""
    try:
        return subprocess.run(
            argv,
            cwd=cwd,
            env={**clean_environment(), **(env or {})},
            input=stdin,
            capture_output=True,
            check=False,
        )
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
        if isinstance(error, FileNotFoundError) and error.filename == argv[0]:
            raise EarnedError(f"{argv[0]} was not found; install it, or add it to PATH") from error
        raise EarnedError(f"cannot run {argv[0]}: {error.strerror}: {error.filename}") from error
