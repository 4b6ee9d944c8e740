"""What earned itself costs on a usual repository and on ones ten and a hundred times as large.

Run it with the Python that has earned and pytest installed: `python benchmarks/scale.py`.
Given a `node_modules` folder, it times the borrowing of that instead.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sample import commit, environment, git

SIZES = ((500, 200), (5_000, 2_000), (50_000, 20_000))
TESTS_PER_FILE = 100
# In the audit's own process, so that the suite's time and memory can be left out.
AUDIT = """
import json, resource, time
start = time.perf_counter()
import earned
from earned.measure import cell
in_suite, run = [], cell.run_command
def timed(*args, **options):
    done = run(*args, **options)
    in_suite.append(done.seconds)
    return done
cell.run_command = timed
assert earned.audit(working=True).verdict == "pass"
own = time.perf_counter() - start - sum(in_suite)
print(json.dumps([own, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]))
"""


def run(root: Path, *argv: str) -> tuple[str, float]:
    start = time.perf_counter()
    done = subprocess.run(argv, cwd=root, check=True, capture_output=True, text=True)
    return done.stdout, time.perf_counter() - start


def build(root: Path, files: int, tests: int) -> None:
    texts = {f"parts/p{n // 200}/m{n}.py": f"NUMBER = {n}\n" for n in range(files)}
    body = "".join(
        f"def test_{n}():\n    assert core.one() + {n} == {n + 1}\n" for n in range(TESTS_PER_FILE)
    )
    texts |= {f"tests/test_{n}.py": f"import core\n{body}" for n in range(tests // TESTS_PER_FILE)}
    texts["pytest.ini"] = "[pytest]\ntestpaths = tests\npythonpath = .\n"
    texts["core.py"] = "def one():\n    return 1\n"
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    time.sleep(1.1)  # Git re-reads any file that is as young as its index.
    git(root, "init", "-qb", "main")
    git(root, "config", "gc.auto", "0")
    commit(root, "Start")


def turns(root: Path) -> list[tuple[float, float]]:
    """The seconds and megabytes of a cold turn, then of three warm ones."""
    costs = []
    for turn in range(4):
        (root / "core.py").write_text(f"def one():\n    return 1 + {turn} - {turn}\n")
        costs.append(json.loads(run(root, sys.executable, "-c", AUDIT)[0]))
        commit(root, "Edit")
    return costs


def warm(costs: list[tuple[float, float]]) -> tuple[float, float]:
    seconds, megabytes = zip(*costs[1:], strict=True)
    return statistics.median(seconds), max(megabytes)


def static(root: Path) -> float:
    """Ten changed files: eight of source, and two of a hundred tests each."""
    for path in [*root.glob("parts/p0/m?.py")][:8]:
        path.write_text("NUMBER = 0\nOTHER = 1\n")
    for n in range(2):
        with (root / f"tests/test_{n}.py").open("a") as file:
            file.write("def test_more():\n    assert core.one() == 1\n")
    command = (sys.executable, "-m", "earned", "run", "--static")
    return statistics.median(run(root, *command)[1] for _ in range(7))


def borrowing(packages: Path) -> None:
    print("| `node_modules` | Own time, first turn | Own time, warm turn |")
    print("| --- | --- | --- |")
    for lent in (False, True):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(environment(Path(scratch, "cache")))
            build(root := Path(scratch, "project"), *SIZES[0])
            if lent:
                (root / ".gitignore").write_text("node_modules\n")
                (root / "node_modules").symlink_to(packages.resolve())
                commit(root, "Install")
            costs = turns(root)
            print(
                f"| {packages if lent else 'none'} | {costs[0][0]:.2f} s | {warm(costs)[0]:.2f} s |"
            )


def main() -> None:
    print("| Files | Tests | Own time, warm turn | Memory | `run --static` | `--version` |")
    print("| --- | --- | --- | --- | --- | --- |")
    for files, tests in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(environment(Path(scratch, "cache")))
            build(root := Path(scratch, "project"), files, tests)
            own, memory = warm(turns(root))
            floor = min(run(root, sys.executable, "-m", "earned", "--version")[1] for _ in range(5))
            print(
                f"| {files:,} | {tests:,} | {own:.2f} s | {memory:.0f} MB "
                f"| {static(root) * 1000:.0f} ms | {floor * 1000:.0f} ms |"
            )


if __name__ == "__main__":
    if sys.argv[1:]:
        borrowing(Path(sys.argv[1]))
    else:
        main()
