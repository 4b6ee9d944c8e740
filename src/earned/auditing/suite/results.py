"""One cell's outcomes, by test id."""

from collections.abc import Iterable

from msgspec.structs import replace

from earned.auditing.suite.table import State
from earned.model.reading import Outcome, Reading, TestResult

_STATES = {
    Outcome.PASSED: State.GREEN,
    Outcome.FAILED: State.RED,
    Outcome.UNBUILT: State.UNBUILT,
    Outcome.SKIPPED: State.NONE,
}
_WORDS = {"passed": "pass", "failed": "fail", "unbuilt": "fail", "skipped": "skipped"}


def state_of(result: TestResult | None) -> State:
    return _STATES[result.outcome] if result else State.NONE


class Results:
    def __init__(self, reading: Reading, units: frozenset[str] | None = None) -> None:
        self.reading = reading
        self.units = units
        """What the run was limited to."""
        self.by_id = {test.id: test for test in _without_summaries(reading.tests or ())}
        self.unbuilt = dict(reading.unbuilt)
        if not self.by_id and not self.unbuilt and not self.succeeded:
            self.unbuilt["*"] = reading.output

    @property
    def succeeded(self) -> bool:
        return self.reading.exit_code == 0

    def counts(self) -> dict[str, int]:
        counts = {"pass": 0, "fail": len(self.unbuilt), "skipped": 0}
        for test in self.by_id.values():
            counts[_WORDS[test.outcome]] += 1
        return counts

    def load_error(self, unit: str) -> str | None:
        return self.unbuilt.get(unit, self.unbuilt.get("*"))

    def outcome_of(self, test: TestResult) -> TestResult | None:
        """How another cell's test did here. A unit that fails to load makes its tests unbuilt."""
        if test.id in self.by_id:
            return self.by_id[test.id]
        error = self.load_error(test.unit)
        return None if error is None else replace(test, outcome=Outcome.UNBUILT, message=error)

    def stopped_before(self, other: "Results") -> bool:
        """Whether a failure ended the run before everything that ran in `other` was reached."""
        fewer_runners = set(self.reading.runners) < set(other.reading.runners)
        return not self.succeeded and (not self.reading.complete or fewer_runners)


def _without_summaries(tests: tuple[TestResult, ...]) -> Iterable[TestResult]:
    """A parent that only sums up its rows says nothing of its own."""
    parents = {(test.unit, test.names) for test in tests if test.row}
    blamed = {(test.unit, test.names) for test in tests if test.row and test.outcome.red}
    for test in tests:
        key = (test.unit, test.names)
        if test.row or key not in parents or (test.outcome.red and key not in blamed):
            yield test
