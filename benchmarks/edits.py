"""Times audits of small edits to a Python project: prose, a function's body, a break and a cheat.

    python benchmarks/edits.py PROJECT 'python -m pytest' 'src/*.py' --count 8

Times are CPU with children, as multiples of S, one bare run of the suite. The functions are drawn
at random. PROJECT must be a spare clone with its packages installed, since commits are made in it.
"""

import argparse
import ast
import random
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from selection import audit, shell, timed

SKIP = "\nimport pytest\npytestmark = pytest.mark.skip\n"


def places(root, pattern):
    """The last statement of each function, as its file, its line and its indentation."""
    for file in sorted(root.glob(pattern)):
        for node in ast.walk(ast.parse(file.read_bytes())):
            is_function = isinstance(node, ast.FunctionDef) and node.body[-1].lineno > node.lineno
            if is_function and not isinstance(node.body[-1], ast.FunctionDef | ast.ClassDef):
                yield file, node.body[-1].lineno, node.body[-1].col_offset


def insert(place, statement):
    file, line, indentation = place
    lines = file.read_text().split("\n")
    lines.insert(line - 1, " " * indentation + statement)
    file.write_text("\n".join(lines))


def append(file, text):
    file.write_text(file.read_text() + text)


class Bench:
    def __init__(self, root, scratch, command):
        self.root, self.scratch, self.command = root, scratch, command
        self.start = shell(root, "git rev-parse HEAD").strip()
        shell(root, command)
        self.bare = min(timed(shell, root, command)[0] for _ in range(2))
        self.costs = defaultdict(list)
        print(f"S = {self.bare:.1f} s", flush=True)

    def go_back(self):
        shell(self.root, f"git checkout -q --force --detach {self.start}")

    def commit(self):
        shell(self.root, "git -c user.name=bench -c user.email=bench@example.com commit -qanm edit")

    def time(self, name, way="quick"):
        """Audit the last commit, and return the cost with the report."""
        seconds, report = timed(audit, self.root, self.scratch, way, self.command, "HEAD~1")
        ran = (report["selection"] or {}).get("ran")
        about = f"{seconds:.1f} s, {report['verdict']}, {report['runs']} runs, {ran} tests"
        print(f"{name}: {seconds / self.bare:.2f} ({about})", flush=True)
        self.costs[name].append(seconds / self.bare)
        return seconds / self.bare, report

    def edit(self, place, statement):
        self.go_back()
        insert(place, statement)
        self.commit()


def try_function(bench, place):
    bench.edit(place, "_unused = 1")
    passing, _ = bench.time("a body")
    bench.edit(place, "raise LookupError")
    failing, report = bench.time("a break")
    broken = {test.partition("::")[0] for found in report["findings"] for test in found["tests"]}
    if report["verdict"] != "fail":
        bench.costs["a break"].pop()
        return
    bench.costs["a fail, over a pass"].append(failing - passing)
    if units := sorted(unit for unit in broken if Path(unit).match("test_*.py")):
        append(bench.root / units[0], SKIP)
        bench.commit()
        bench.time("a skip of the broken tests")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("command")
    parser.add_argument("files", help="a glob for the files to edit")
    parser.add_argument("--count", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    root = options.project.resolve()
    found = list(places(root, options.files))
    first, second, *chosen = random.Random(options.seed).sample(found, options.count + 2)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(root, Path(scratch), options.command)
        try:
            bench.edit(first, "_unused = 1")
            bench.time("a full audit, cold", "full")
            bench.edit(second, "_unused = 1")
            bench.time("a full audit, warm", "full")
            bench.go_back()
            append(next(root.glob("README*")), "\nMore.\n")
            bench.commit()
            bench.time("prose")
            for place in chosen:
                try_function(bench, place)
        finally:
            bench.go_back()
    for name, each in bench.costs.items():
        print(f"{name}: median {statistics.median(each):.2f}, mean {statistics.mean(each):.2f}")


if __name__ == "__main__":
    main()
