"""False alarms and power of the noise test, by seeded simulation through the real decision code.

Run it with the Python that has earned installed: `python benchmarks/noise.py`.
"""

import itertools
import math
import os
import random
import tempfile
from pathlib import Path
from statistics import mean

from sample import commit, git

import earned
from earned.measure.noise import compare

UNCHANGED_TRIALS, SHIFTED_TRIALS = 20_000, 4_000
AUDITS = 10
TIMED = """
[[metrics]]
name = "seconds"
cmd = "python -Sc 'import timeit, work; print(timeit.timeit(int, number=work.STEPS))'"
direction = "down"
guard = true
"""


def normal(rng: random.Random):
    return lambda: rng.gauss(0, 1)


def skewed(rng: random.Random):
    deviation = math.sqrt((math.e - 1) * math.e)
    return lambda: rng.lognormvariate(0, 1) / deviation


def spiky(rng: random.Random):
    """One run in twenty is slowed by ten times the usual jitter."""
    deviation = math.sqrt(1 + 100 * 0.05 * 0.95)
    return lambda: (rng.gauss(0, 1) + 10 * (rng.random() < 0.05)) / deviation


def drifting(rng: random.Random):
    """The machine slows by a deviation every twenty runs, on top of the jitter."""
    runs = itertools.count()
    return lambda: rng.gauss(next(runs) / 20, 1)


def trials(kind, shift: float, count: int):
    rng = random.Random(f"{kind.__name__} {shift}")
    for _ in range(count):
        noise = kind(rng)
        yield compare(noise, lambda noise=noise: noise() + shift)


def timed_command() -> None:
    """Whole audits of a command that times itself: unchanged code, then a fifth more work."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EARNED_CACHE_DIR"] = f"{scratch}/cache"
        (root := Path(scratch, "project")).mkdir()
        (root / "earned.toml").write_text(TIMED)
        (root / "work.py").write_text("STEPS = 1_000_000\n")
        git(root, "init", "-qb", "main")
        commit(root, "Start")
        for name, steps in (("unchanged", "1000000"), ("a fifth more work", "1200000")):
            (root / "work.py").write_text(f"STEPS = {steps}\n")
            reports = [earned.audit(root, record=False) for _ in range(AUDITS)]
            failed = sum(report.verdict == "fail" for report in reports)
            samples = mean(report.metrics[0].samples for report in reports)
            print(f"{name}: {failed} of {AUDITS} audits fail, with {samples:.1f} runs a side")


def main() -> None:
    print("| Noise | False alarms | Runs a side | 2σ caught | Runs a side |")
    print("| --- | --- | --- | --- | --- |")
    for kind in (normal, skewed, spiky, drifting):
        cells = []
        for shift, count in ((0, UNCHANGED_TRIALS), (2, SHIFTED_TRIALS)):
            results = [
                (r.significant and r.effect > 0, len(r.before)) for r in trials(kind, shift, count)
            ]
            cells += [
                f"{mean(hit for hit, _ in results):.2%}",
                f"{mean(n for _, n in results):.1f}",
            ]
        print(f"| {kind.__name__} | {' | '.join(cells)} |")
    timed_command()


if __name__ == "__main__":
    main()
