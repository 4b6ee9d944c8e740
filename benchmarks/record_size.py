"""Times our own work on the record of a made-up suite, without running it.

    python benchmarks/record_size.py --tests 25000

Each test calls 150 of 5,000 functions, and no two call the same ones.
"""

import argparse
import random
import resource
import subprocess
import tempfile
import time
from pathlib import Path

from earned.git.repository import Repository
from earned.git.trees import TreeStore
from earned.measure.partial import Taken
from earned.measure.reachable import Reachable
from earned.model.reading import Outcome, Reading, TestResult
from earned.reach.traces import Traces

FILES, FUNCTIONS, CALLS = 100, 50, 150


def write_project(root):
    for file in range(FILES):
        functions = (f"def f{file}_{n}(x):\n    return x + {n}\n" for n in range(FUNCTIONS))
        (root / f"m{file}.py").write_text("".join(functions))
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)


def write_trace(file, tests):
    chance = random.Random(0)
    with file.open("w") as trace:
        for module in range(FILES):
            trace.write(f"!\tsession\tloads m{module}.py\n")
            trace.writelines(f"+\tcalls f{module}_{n} m{module}.py\n" for n in range(FUNCTIONS))
        for number, test in enumerate(tests):
            called = chance.sample(range(FILES * FUNCTIONS), CALLS)
            trace.write(f"=\t{' '.join(map(str, called))}\n>\ttest {test.id}\t{number}\n")


def timed(title, work):
    started = time.process_time()
    result = work()
    print(f"{title}: {time.process_time() - started:.2f} s")
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tests", type=int, default=25_000)
    names = [(f"test_{n // 100}.py", f"test_{n}") for n in range(parser.parse_args().tests)]
    tests = [TestResult(f"{unit}::{name}", unit, (name,), Outcome.PASSED) for unit, name in names]
    with tempfile.TemporaryDirectory() as project, tempfile.TemporaryDirectory() as scratch:
        root, folder = Path(project), Path(scratch)
        write_project(root)
        write_trace(folder / "1.trace", tests)
        store = TreeStore(Repository.find(root))
        old = store.working()
        edited = store.write_file(old.text("m0.py").replace("x + 1\n", "x - 1\n").encode())
        new = old.edited({"m0.py": edited})
        reachable = Reachable(folder, "key", "pytest", has_setup=False)
        reading = Reading(value=1, exit_code=0, tests=tuple(tests))
        timed(
            "record",
            lambda: reachable.keep(old, Taken(reading, Traces(folder, root, (), {}, {}), True)),
        )
        for title in ("select, parsing every file", "select again"):
            affected = timed(title, lambda: reachable.affected(reachable.records.get(old), new))
        stored = sum(file.stat().st_size for file in folder.glob("*.record"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{len(affected.tests)} tests selected; {stored / 2**20:.1f} MB stored; peak {peak} MB")


if __name__ == "__main__":
    main()
