"""`earned history` beside the plain scheme run on each commit.

Run this with a Python that has earned and pytest.
"""

import argparse
import json
import os
import shlex
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import sample
from plain import plain_audit
from sample import Cost, costing, git


def make_history(root: Path, commits: int) -> None:
    """Of every ten commits: five edit source, three add a tested function, one breaks a test and
    the next mends it."""
    for number in range(commits):
        module, turn = number % sample.MODULES, number % 10
        if turn == 8:
            sample.edit(root, "part_0.py", "i % 2", "i % 3")
        elif turn == 9:
            sample.edit(root, "part_0.py", "i % 3", "i % 2")
        elif turn in (1, 4, 6):
            sample.add_function(root, module, 100 + number)
        else:
            sample.edit(root, f"part_{module}.py", "range(n)", "range(0, n)")
        sample.commit(root, f"Change {number}")


def history(root: Path, cache: Path, span: str, jobs: int, cost: Cost) -> Counter[str]:
    command = [*sample.EARNED, "history", span, "--json", "--no-record", "--jobs", str(jobs)]
    with costing(cost):
        done = subprocess.run(command, cwd=root, env=sample.environment(cache), capture_output=True)
    return Counter(commit["verdict"] for commit in json.loads(done.stdout)["commits"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=50)
    parser.add_argument("--work", type=int, default=100_000, help="steps in each of 200 tests")
    args = parser.parse_args()
    # Bytecode is cached as it is by default, whatever the shell that runs this has set.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    span = f"HEAD~{args.commits}..HEAD"
    with tempfile.TemporaryDirectory() as folder:
        root = sample.build(Path(folder, "project"), args.work)
        make_history(root, args.commits)
        with costing(plain := Cost()):
            for commit in git(root, "rev-list", span).split():
                plain_audit(root, f"{commit}~1", commit, shlex.join(sample.SUITE))
        print(f"{'':<24}{'CPU s':>8}{'wall s':>8}{'CPU x':>7}{'wall x':>7}")
        print(f"{'plain scheme':<24}{plain.cpu:>8.1f}{plain.wall:>8.1f}", flush=True)
        runs = {"history": ("one", 1), "history, again": ("one", 1), "history --jobs 2": ("two", 2)}
        for name, (cache, jobs) in runs.items():
            verdicts = history(root, Path(folder, cache), span, jobs, cost := Cost())
            print(
                f"{name:<24}{cost.cpu:>8.1f}{cost.wall:>8.1f}{plain.cpu / cost.cpu:>7.2f}"
                f"{plain.wall / cost.wall:>7.2f}  {dict(verdicts)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
