"""Whole-process time of `earned drift-check`, beside `earned --version` on the same machine.

Run it with the Python that has earned installed: `python benchmarks/drift.py`.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 9
CONVENTIONS = """\
# Conventions

## Python

- Never call `print()` outside tests; use `log.info`.
- Use `pathlib` instead of `os.path`.
- No bare `except:` and no wildcard imports.
- Do not import `requests`; every call goes through `net.client`.
- Python file names are snake_case.

## Layout

- `gen/` is generated. Do not edit it.
""" + "".join(f"- Keep part {n} small, and ask before changing `part_{n}`.\n" for n in range(60))
MODULE = "".join(
    f"def step_{n}(rows):\n    return [row + {n} for row in rows]\n\n\n" for n in range(75)
)


def build(root: Path, files: int, changed: int, addition: str) -> Path:
    for n in range(files):
        path = root / f"src/part_{n // 100}/module_{n}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"NUMBER = {n}\n{MODULE if n < changed else ''}")
    (root / "AGENTS.md").write_text(CONVENTIONS)
    time.sleep(1.1)  # Git re-reads any file that is as young as its index.
    git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for step in (["init", "-q"], ["add", "-A"], ["-c", "gc.auto=0", "commit", "-qm", "start"]):
        subprocess.run([*git, *step], cwd=root, check=True)
    for n in range(changed):
        with (root / f"src/part_{n // 100}/module_{n}.py").open("a") as file:
            file.write(addition)
    return root


def measure(root: Path, cache: Path, *args: str) -> tuple[float, float]:
    """Milliseconds of CPU, git's included, and of the clock."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", "earned", *args],
        cwd=root,
        env=os.environ | {"EARNED_CACHE_DIR": str(cache)},
        capture_output=True,
    )
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert done.returncode in (0, 1), done.stderr
    return 1000 * (sum(after[:2]) - sum(before[:2])), 1000 * wall


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch, check = Path(folder), ("drift-check", "--json")
        fine, wrong = "log.info(NUMBER)\n", "print(NUMBER)\n"
        small = build(scratch / "small", 200, 10, fine)
        jobs = {
            "earned --version": (small, ("--version",)),
            "10 of 200 files": (small, check),
            "10 of 200, first run": (small, check),
            "10 of 200, all in breach": (build(scratch / "wrong", 200, 10, wrong), check),
            "10 of 20,000 files": (build(scratch / "large", 20_000, 10, fine), check),
            "100 of 1,000, all in breach": (build(scratch / "100", 1000, 100, wrong), check),
            "1,000 of 1,000, all in breach": (build(scratch / "1000", 1000, 1000, wrong), check),
        }
        samples: dict[str, list[tuple[float, float]]] = {name: [] for name in jobs}
        for turn in range(ROUNDS):
            for name, (root, args) in jobs.items():
                cache = scratch / (f"cache-{turn}" if "first run" in name else "cache")
                samples[name].append(measure(root, cache, *args))
    start_up = statistics.median(cpu for cpu, _ in samples["earned --version"])
    print(f"{'median of ' + str(ROUNDS):<32}{'CPU ms':>8}{'wall ms':>9}{'x start-up':>12}")
    for name, times in samples.items():
        cpu, wall = map(statistics.median, zip(*times, strict=True))
        print(f"{name:<32}{cpu:>8.0f}{wall:>9.0f}{cpu / start_up:>12.1f}")


if __name__ == "__main__":
    main()
