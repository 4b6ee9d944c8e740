from dataclasses import dataclass, field

from earned.auditing.suite.catalog import Definition
from earned.model.finding import Finding
from earned.model.reading import TestResult
from earned.model.report import MetricResult, TestChanges


@dataclass
class Judgement:
    """All that came of one metric."""

    result: MetricResult
    findings: list[Finding] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    tests: TestChanges = field(default_factory=TestChanges)
    fixed: dict[Definition, TestResult] = field(default_factory=dict)
    """Existing tests that the source turned green, with their failure at base."""
    demonstrating: set[Definition] = field(default_factory=set)
    passing: frozenset[str] = frozenset()
    """The ids of the tests that pass at head."""
    by_test: bool = False
