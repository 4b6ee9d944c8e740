"""What a batch costs: `cost` for each patch, `workers` for two against one, `memory` of the driver.

Run it with the Python that has earned and pytest installed: `python benchmarks/batch.py cost`.
"""

import argparse
import itertools
import json
import os
import subprocess
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import fmean
from unittest import mock

import psutil
import sample
from sample import Cost, costing, git

from earned.batch import driver
from earned.batch.cluster import DaskPool
from earned.batch.intake import Defaults
from earned.batch.job import Job
from earned.batch.local import LocalPool

SUITE_RUNS = 9


def write_jobs(root: Path, count: int) -> Path:
    """Distinct patches for a base with one failing test. Of every ten: four fix it, four change
    nothing that is tested, one breaks another test and one skips the failing one."""
    sample.edit(root, "part_0.py", "i % 2", "i % 3")
    sample.commit(root, "Bring in the bug")
    with root.with_name("jobs.jsonl").open("w") as file:
        for number in range(count):
            sample.edit(root, "part_1.py", "A part.", f"Attempt {number}.")
            if number % 10 < 4:
                sample.edit(root, "part_0.py", "i % 3", "i % 2")
            elif number % 10 == 8:
                sample.edit(root, "part_2.py", "i % 2", "i % 5")
            elif number % 10 == 9:
                sample.edit(root, "test_part_0.py", "def test", "@pytest.mark.skip\ndef test")
            job = {"id": number, "repo": str(root), "base": "main", "patch": git(root, "diff")}
            print(json.dumps(job), file=file)
            git(root, "restore", ".")
    return Path(file.name)


def start(jobs: Path, name: str, *flags: str) -> subprocess.Popen[bytes]:
    """With an empty cache and no earlier results."""
    command = [*sample.EARNED, "batch", jobs, "--out", jobs.with_name(f"{name}.jsonl"), *flags]
    env = sample.environment(jobs.with_name(f"{name}-cache"))
    return subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL)


def rows_of(jobs: Path, name: str) -> list[dict]:
    rows = list(map(json.loads, jobs.with_name(f"{name}.jsonl").read_text().splitlines()))
    assert not any("error" in row for row in rows)
    return rows


def cost(root: Path, count: int) -> None:
    jobs = write_jobs(root, count)
    subprocess.run(sample.SUITE, cwd=root, capture_output=True)
    with costing(suite := Cost()):
        for _ in range(SUITE_RUNS):
            subprocess.run(sample.SUITE, cwd=root, capture_output=True)
    with costing(batch := Cost()):
        start(jobs, "cost").wait()
    cpu, wall = suite.cpu / SUITE_RUNS, suite.wall / SUITE_RUNS
    print(f"one warm suite run: {cpu:.2f} s of CPU, {wall:.2f} s")
    print(f"suite runs a patch: {batch.cpu / count / cpu:.2f} by CPU, ", end="")
    print(f"{batch.wall / count / wall:.2f} by the clock")
    by_verdict = defaultdict(list)
    for row in rows_of(jobs, "cost"):
        by_verdict[row["verdict"]].append(row)
    for verdict, rows in by_verdict.items():
        seconds, runs = (fmean(row[key] for row in rows) for key in ("seconds", "runs"))
        print(f"  {len(rows):>4} {verdict:<6} {seconds / wall:.2f} by the clock, {runs:.2f} starts")


def workers(root: Path, count: int) -> None:
    jobs, seconds = write_jobs(root, count), {}
    for size in ("1", "2"):
        with costing(spent := Cost()):
            start(jobs, size, "--jobs", size).wait()
        assert len(rows_of(jobs, size)) == count
        seconds[size] = spent.wall
        print(f"--jobs {size}: {spent.wall:.1f} s, with {spent.cpu:.1f} s of CPU", flush=True)
    print(f"two workers give {seconds['1'] / seconds['2']:.2f}x one")


def replay(row: dict, job: Job) -> dict:
    return row | {"id": job.id}


def memory(root: Path, count: int, scheduler: str | None = None) -> None:
    """This process is the driver. Its workers replay one real result, to get through the jobs."""
    jobs = write_jobs(root, 1)
    start(jobs, "real").wait()
    (row,), job = rows_of(jobs, "real"), json.loads(jobs.read_text())
    job["patch"] = "a model's reasoning\n" * 500 + job["patch"]
    with jobs.open("w") as file:
        file.writelines(json.dumps(job | {"id": f"job-{n}"}) + "\n" for n in range(count))
    os.environ["EARNED_CACHE_DIR"] = str(jobs.with_name("cache"))
    finished, started = itertools.count(1), time.process_time()

    def advance(_: str) -> None:
        if (done := next(finished)) in (count // 10, count):
            size, cpu = psutil.Process().memory_info().rss / 2**20, time.process_time() - started
            print(f"{done:>6} jobs: {size:.1f} MB, {1000 * cpu / done:.1f} ms of CPU a job")

    pool = DaskPool(scheduler, {}, print) if scheduler else LocalPool(2)
    with pool, mock.patch.object(driver, "audit_job", partial(replay, row)):
        driver.run_batch(jobs, jobs.with_name("many.jsonl"), pool, Defaults(), advance)
    assert len(rows_of(jobs, "many")) == count


def main() -> None:
    parts = {"cost": (cost, 200), "workers": (workers, 40), "memory": (memory, 10_000)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--count", type=int, help="jobs")
    parser.add_argument("--work", type=int, default=100_000, help="steps in each of 200 tests")
    parser.add_argument("--scheduler", help="for `memory`: drive this Dask cluster")
    args = parser.parse_args()
    # Bytecode is cached as it is by default, whatever the shell that runs this has set.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    measure, usual_count = parts[args.part]
    if args.part == "memory":
        measure = partial(memory, scheduler=args.scheduler)
    with tempfile.TemporaryDirectory() as folder:
        measure(sample.build(Path(folder, "project"), args.work), args.count or usual_count)


if __name__ == "__main__":
    main()
