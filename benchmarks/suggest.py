"""Wins from following `earned suggest`, against round-robin and greedy choice, in simulation.

Each seed makes a project with 3 metrics and 4 folders. An attempt at one metric in one folder
wins with a hidden probability. Every policy meets the same projects and the same luck.
"""

import argparse
import itertools
import random
import statistics

from earned.learn.suggest import Arm, Record
from earned.ledger.outcomes import AuditRow
from earned.model.report import MetricResult
from earned.model.verdict import Verdict

METRICS = dict.fromkeys(["coverage", "speed", "score"], "up")
AREAS = ["api", "core", "store", "web"]
ARMS = [Arm(metric, area) for area in AREAS for metric in METRICS]

# For each world: how an arm's odds are drawn, and what is left of them after each win.
WORLDS = {
    "steady": (lambda dice: dice.betavariate(0.6, 2.4), 1.0),
    "scarce": (lambda dice: dice.betavariate(0.3, 4), 1.0),
    "generous": (lambda dice: dice.random(), 1.0),
    "depleting": (lambda dice: dice.betavariate(0.6, 2.4), 0.95),
}


def suggested():
    """The product's own ranking, fed the rows that an audit would record."""
    record = Record()
    while True:
        best = record.ranked(METRICS, AREAS)[0]
        won = yield Arm(best.metric, best.area)
        metrics = [
            MetricResult(
                name=name, status="improved" if won and name == best.metric else "unchanged"
            )
            for name in METRICS
        ]
        record.observe(
            AuditRow(base="", head="", verdict=Verdict.PASS, metrics=metrics, areas=[best.area])
        )


def round_robin():
    for arm in itertools.cycle(ARMS):  # noqa: UP028 (`yield from` would pass each result on)
        yield arm


def greedy():
    """Try everything once, then always the best rate so far; among equals, the least tried."""
    results = {}
    for arm in ARMS:
        results[arm] = [(yield arm)]
    while True:
        arm = max(ARMS, key=lambda arm: (statistics.fmean(results[arm]), -len(results[arm])))
        results[arm].append((yield arm))


POLICIES = {"suggest": suggested, "round-robin": round_robin, "greedy": greedy}


def play(policy, world, seed, attempts):
    draw, left_after_a_win = WORLDS[world]
    dice = random.Random(seed)
    odds = {arm: draw(dice) for arm in ARMS}
    chooser, wins = policy(), 0
    arm = next(chooser)
    for _ in range(attempts):
        won = dice.random() < odds[arm]
        wins += won
        odds[arm] *= left_after_a_win if won else 1
        arm = chooser.send(won)
    return wins


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--attempts", type=int, nargs="+", default=[50, 200])
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    print("| World | Attempts | suggest | round-robin | greedy | suggest less greedy (95%) |")
    print("| --- | --- | --- | --- | --- | --- |")
    for world, attempts in itertools.product(WORLDS, options.attempts):
        wins = {
            name: [play(policy, world, seed, attempts) for seed in seeds]
            for name, policy in POLICIES.items()
        }
        leads = [a - b for a, b in zip(wins["suggest"], wins["greedy"], strict=True)]
        margin = 1.96 * statistics.stdev(leads) / len(leads) ** 0.5
        means = " | ".join(f"{statistics.fmean(each):.1f}" for each in wins.values())
        print(f"| {world} | {attempts} | {means} | {statistics.fmean(leads):+.1f} ± {margin:.1f} |")


if __name__ == "__main__":
    main()
