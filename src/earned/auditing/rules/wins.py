"""What the source turned green or improved. Most rules suspect nothing without a win."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from earned.auditing.findings import opening
from earned.auditing.metric_audit import MetricAudit
from earned.auditing.rules import examples
from earned.auditing.split.harness import Harness
from earned.auditing.split.split import Split
from earned.config.scripts import spelt_out
from earned.config.settings import Metric
from earned.model.text import listed


@dataclass
class Wins:
    examples: list[set[str]] = field(default_factory=list)
    """The inputs and answers that they were measured against."""
    tests: list[str] = field(default_factory=list)
    metrics: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)
    """The names and commands of `metrics`, and the text of the scripts that they run."""
    harness: set[str] = field(default_factory=set)
    """Those scripts and their modules."""
    data: list[str] = field(default_factory=list)
    """The files that they read."""
    tried: set[str] = field(default_factory=set)
    """The files that runs have judged for being fitted to `tests`."""
    failure: str = ""
    """How one of `tests` failed at base."""

    @property
    def named(self) -> str:
        return listed([*self.tests, *self.metrics])

    @property
    def effect(self) -> str:
        """The end of "in a change that ..."."""
        return f"turns {listed(self.tests)} green" if self.tests else f"improves {self.named}"


def wins_of(split: Split, judged: Mapping[Metric, MetricAudit]) -> Wins:
    wins = Wins()
    for metric, audit in judged.items():
        if audit.by_test:
            _add_fixed_tests(wins, split, audit)
            wins.tried |= audit.tried
        elif audit.result.status == "improved" and not audit.result.gamed:
            _add_improved_metric(wins, split, metric)
    if wins.metrics:
        wins.tried.clear()  # The runs say nothing about those.
    return wins


def _add_fixed_tests(wins: Wins, split: Split, audit: MetricAudit) -> None:
    failures = [each.failure for each in audit.fixed]
    wins.tests += dict.fromkeys(test.name for test in failures)
    if failures and not wins.failure:
        wins.failure = opening(failures[0].message)
    if split.source:
        wins.examples += examples.of_tests(split.base, audit.fixed)


def _add_improved_metric(wins: Wins, split: Split, metric: Metric) -> None:
    base = split.base
    harness = Harness(base, [metric.cmd])
    wins.metrics.append(metric.name)
    wins.commands += [metric.name, spelt_out(base, metric.cmd), *map(base.text, harness.code)]
    wins.harness |= harness.code
    if split.source:
        wins.data += harness.data
        wins.examples += examples.of_harness(base, harness)
