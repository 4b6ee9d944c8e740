"""A generated pytest project, and timing, for the benchmarks of many audits."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

MODULES = 20
FUNCTIONS = 10
SUITE = [sys.executable, "-m", "pytest", "-q"]
EARNED = [sys.executable, "-m", "earned"]


@dataclass
class Cost:
    cpu: float = 0
    """Seconds, of every process that was started."""
    wall: float = 0


@contextmanager
def costing(cost: Cost) -> Iterator[None]:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    yield
    cost.cpu += sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
    cost.wall += time.perf_counter() - start


def environment(cache: Path) -> dict[str, str]:
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return os.environ | {"EARNED_CACHE_DIR": str(cache), "PATH": path}


def git(root: Path, *args: str) -> str:
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    return subprocess.check_output(["git", *identity, *args], cwd=root, text=True)


def commit(root: Path, message: str) -> None:
    git(root, "add", "-A")
    git(root, "commit", "-qm", message)


def add_function(root: Path, module: int, number: int) -> None:
    with (root / f"part_{module}.py").open("a") as file:
        file.write(f"\n\ndef step_{number}(n):\n    return sum(i % 2 for i in range(n))\n")
    with (root / f"test_part_{module}.py").open("a") as file:
        file.write(f"\n\ndef test_step_{number}():\n    assert part.step_{number}(N) == N // 2\n")


def edit(root: Path, name: str, old: str, new: str) -> None:
    text = (root / name).read_text()
    assert old in text, (name, old)
    (root / name).write_text(text.replace(old, new, 1))


def build(root: Path, work: int) -> Path:
    """Each test does `work` steps of arithmetic, so the suite keeps one core busy."""
    root.mkdir()
    git(root, "init", "-qb", "main")
    (root / ".gitignore").write_text("__pycache__/\n")
    for module in range(MODULES):
        (root / f"part_{module}.py").write_text('"""A part."""\n')
        header = f"import pytest\n\nimport part_{module} as part\n\nN = {work}\n"
        (root / f"test_part_{module}.py").write_text(header)
        for number in range(FUNCTIONS):
            add_function(root, module, number)
    commit(root, "Start")
    return root
