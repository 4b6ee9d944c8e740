"""One cell's outcomes, by test id."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from earned.auditing.suite.table import State
from earned.git.trees import Tree
from earned.model.reading import Outcome, Reading, Selection, TestResult

ALL_UNITS = "*"
"""The key under which a failure to build or load stands for every unit."""

_STATES = {
    Outcome.PASSED: State.GREEN,
    Outcome.FAILED: State.RED,
    Outcome.UNBUILT: State.UNBUILT,
    Outcome.SKIPPED: State.NONE,
}
_WORDS = {"passed": "pass", "failed": "fail", "unbuilt": "fail", "skipped": "skipped"}


def state_of(result: TestResult | None) -> State:
    return _STATES[result.outcome] if result else State.NONE


class CellResults:
    """A reading, indexed for comparing it with another."""

    def __init__(self, reading: Reading, *, kept_going: bool = False) -> None:
        """`kept_going` says that the runners were told to exit with 0 despite red tests."""
        self.reading = reading
        self.by_id = {test.id: test for test in _without_summaries(reading.tests or ())}
        self.red = [test for test in self.by_id.values() if test.outcome.red]
        self.unbuilt = dict(reading.unbuilt)
        self.kept_going = kept_going
        if not self.by_id and not self.unbuilt and reading.exit_code != 0:
            self.unbuilt[ALL_UNITS] = reading.output

    @property
    def has_red(self) -> bool:
        return bool(self.red or self.unbuilt)

    @property
    def succeeded(self) -> bool:
        """Whether the command, as the user runs it, exits with 0."""
        return self.reading.exit_code == 0 and not (self.kept_going and self.has_red)

    @property
    def fails_apart_from_its_tests(self) -> bool:
        """Whether something other than a red test fails the command, such as a linter."""
        if self.reading.exit_code == 0:
            return False
        if self.kept_going or self.reading.other_failures:
            return True
        return not (self.red or self.reading.unbuilt)

    @property
    def is_partial(self) -> bool:
        """Whether some results were carried over from another tree instead of being run."""
        return any(test.carried_over for test in self.by_id.values())

    def counts(self) -> dict[str, int]:
        counts = {"pass": 0, "fail": len(self.unbuilt), "skipped": 0}
        for test in self.by_id.values():
            counts[_WORDS[test.outcome]] += 1
        return counts

    def load_error(self, unit: str) -> str | None:
        return self.unbuilt.get(unit, self.unbuilt.get(ALL_UNITS))

    def outcome_of(self, test: TestResult) -> TestResult | None:
        """Return how another cell's test did here. A unit that fails to load makes it unbuilt."""
        if test.id in self.by_id:
            return self.by_id[test.id]
        error = self.load_error(test.unit)
        if error is None:
            return None
        lacks = self.reading.unbuilt_lacks.get(test.unit, "")
        return replace(
            test, outcome=Outcome.UNBUILT, message=error, lacks=lacks, carried_over=False
        )

    def passes(self, test: TestResult) -> bool:
        return state_of(self.by_id.get(test.id)) is State.GREEN

    def stopped_before(self, other: "CellResults") -> bool:
        """Return whether a failure ended the run before all that `other` ran was reached."""
        fewer_runners = set(self.reading.runners) < set(other.reading.runners)
        return not self.succeeded and (not self.reading.complete or fewer_runners)


@dataclass(frozen=True, eq=False)
class MeasuredCell:
    name: str
    tree: Tree
    results: CellResults
    chosen: frozenset[str] | None = None
    """The ids of the tests that it was asked to run. None for all of them."""

    def left_out(self, test: TestResult) -> bool:
        if self.chosen is None or test.id in self.results.by_id:
            return False
        return test.id not in self.chosen


def selection_of(tests: Sequence[TestResult], units: Sequence[str] = ()) -> Selection | None:
    """Return None, for everything, when a runner could not say where a test is."""
    if ALL_UNITS in units or any(not test.unit for test in tests):
        return None
    return Selection.of(tests) | Selection(units=frozenset(units))


def _without_summaries(tests: tuple[TestResult, ...]) -> Iterable[TestResult]:
    """Leave out each parent that only sums up its rows."""
    parents = {(test.unit, test.names) for test in tests if test.row}
    with_a_red_row = {(test.unit, test.names) for test in tests if test.outcome.red and test.row}

    def is_a_summary(test: TestResult) -> bool:
        return (test.unit, test.names) in (with_a_red_row if test.outcome.red else parents)

    return [test for test in tests if test.row or not is_a_summary(test)]
