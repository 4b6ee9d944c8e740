"""Background work that outlives the process that asked for it."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from earned.process.capture import clean_environment
from earned.process.groups import OWN_GROUP


def detach(
    argv: Sequence[str],
    cwd: Path,
    *,
    env: Mapping[str, str] | None = None,
    log: Path | None = None,
) -> int:
    """Start a program and return its id. It holds none of our pipes, so no caller waits for it.

    `env` is added to the clean environment, and the output is appended to `log`.
    """
    with open(log or os.devnull, "ab") as output:
        process = subprocess.Popen(
            argv,
            cwd=cwd,
            env={**clean_environment(), **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            **OWN_GROUP,
        )
    # Nobody will wait for it, which `Popen` would otherwise warn about.
    process.returncode = 0
    return process.pid
