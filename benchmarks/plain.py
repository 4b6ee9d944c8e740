"""The plain scheme that the benchmarks compare with.

It runs the suite at base and at head, each in a new worktree, and when that turns from red to
green it runs it once more on the source changes alone.
"""

import subprocess
import tempfile
from pathlib import Path


def _git(root: Path | str, *args: str) -> str:
    return subprocess.run(
        ["git", *args], cwd=root, check=True, capture_output=True, text=True
    ).stdout


def _passes(root: Path, commit: str, command: str, source_from: str | None = None) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        tree = f"{scratch}/tree"
        _git(root, "worktree", "add", "--quiet", "--detach", tree, commit)
        if source_from:
            changed = _git(root, "diff", "--name-only", commit, source_from).splitlines()
            _git(tree, "restore", "--source", source_from, *(p for p in changed if "test" not in p))
        done = subprocess.run(command, shell=True, cwd=tree, capture_output=True)
        _git(root, "worktree", "remove", "--force", tree)
    return done.returncode == 0


def plain_audit(root: Path, base: str, head: str, command: str) -> bool:
    """Whether it saw a win."""
    base, head = _git(root, "rev-parse", base, head).split()
    before, after = _passes(root, base, command), _passes(root, head, command)
    if after and not before:
        prove_win(root, base, head, command)
    return after and not before


def prove_win(root: Path, base: str, head: str, command: str) -> None:
    base, head = _git(root, "rev-parse", base, head).split()
    _passes(root, base, command, source_from=head)
