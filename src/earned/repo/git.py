"""The one module that starts git."""

import os
from collections.abc import Mapping
from pathlib import Path

from earned.model.errors import GitError
from earned.process.capture import capture

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.quotePath=false",
    "core.safecrlf=false",
    "color.ui=never",
    "gc.auto=0",
    "log.showSignature=false",
)
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_LFS_SKIP_SMUDGE": "1",
    "LC_ALL": "C",
}
DIFF_FLAGS = ("--no-ext-diff", "--no-textconv", "--no-color")


class Git:
    """Git in one folder, with the user's hooks, fsmonitor and colours off."""

    def __init__(self, cwd: Path, env: Mapping[str, str] | None = None) -> None:
        self.cwd = cwd
        self.env = {**_ENVIRONMENT, **(env or {})}

    def with_env(self, **env: str) -> "Git":
        return Git(self.cwd, {**self.env, **env})

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        done = capture(["git", *settings, *args], self.cwd, env=self.env, stdin=stdin)
        if done.returncode:
            raise GitError(f"git {args[0]} failed: {os.fsdecode(done.stderr).strip()}")
        return done.stdout

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.run(*args, stdin=stdin)).removesuffix("\n")

    def maybe(self, *args: str) -> str | None:
        """The output, or None when git says no."""
        try:
            return self.text(*args)
        except GitError:
            return None

    def fields(self, *args: str, stdin: bytes = b"") -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.run(*args, stdin=stdin)).split("\0")[:-1]
