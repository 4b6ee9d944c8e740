"""Running the deciding tests again, so that chance never fails, accuses or rewards a change."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from earned.auditing.budget import TimeBudget
from earned.auditing.suite.company import Company, Suspects
from earned.auditing.suite.results import CellResults, MeasuredCell, state_of
from earned.auditing.suite.table import State
from earned.measure.steadiness import Steadiness, Tally, judge_difference
from earned.model.reading import Selection, TestResult

log = logging.getLogger(__name__)

RunAgain = Callable[[MeasuredCell, Selection | None], CellResults]

_SECONDS = 30
# A slow test is still run once more in each cell. One that depends on the order of the tests is
# run more often, whatever that costs, since load or order is what makes most flaky tests fail.
_FEWEST_ROUNDS = 1
_FEWEST_ROUNDS_IN_ORDER = 3
_RUNS_OF_A_NEW_TEST = 3
_BATCH = 10
_SECONDS_OF_A_SLOW_TEST = 0.5


class Sighting(NamedTuple):
    """A test's first result in a cell. `test` names it, even where the cell did not report it."""

    cell: MeasuredCell
    test: TestResult

    @property
    def state(self) -> State:
        return state_of(self.cell.results.outcome_of(self.test))


@dataclass(eq=False)
class Claim:
    """That a test fails in one cell and, if there is another, passes in that."""

    failing: Sighting
    passing: Sighting | None = None
    is_a_break: bool = False
    """It passes in the older of the two."""
    is_new: bool = False
    was_flaky: bool = False
    is_alone: bool = False
    """It has to give this result by itself, so the whole suite is never consulted."""
    out_of_reach: bool = False
    """What differs between the two cells was not seen to reach it."""
    least_seconds: float = 0
    """What it is expected to take without the other tests, if that is more than with them."""
    suspects: Suspects = field(default_factory=Suspects)
    failing_tally: Tally = field(default_factory=lambda: Tally(failures=1))
    passing_tally: Tally = field(default_factory=Tally)
    company: Company = Company.NOBODY
    """With whom it has to run to give the result that it gives with the whole suite."""
    steadiness: Steadiness | None = None

    def __post_init__(self) -> None:
        if self.passing:
            self.passing_tally.passes = 1

    def sighting_in(self, cell: MeasuredCell) -> Sighting | None:
        sightings = (self.failing, self.passing)
        return next((each for each in sightings if each and each.cell is cell), None)

    def tally_in(self, cell: MeasuredCell) -> Tally:
        return self.failing_tally if cell is self.failing.cell else self.passing_tally

    def count(self, cell: MeasuredCell, agrees: bool) -> None:
        failed = agrees if cell is self.failing.cell else not agrees
        tally = self.tally_in(cell)
        tally.failures += failed
        tally.passes += not failed

    @property
    def seconds(self) -> float:
        """What one more run of it may take."""
        seen = (each.test.seconds for each in (self.failing, self.passing) if each)
        return max(*seen, self.least_seconds)

    @cached_property
    def neighbours(self) -> Selection | None:
        """They are the same in both cells, or they might be all that makes the results differ."""
        return self.suspects.neighbours_of(self.failing.test, self.failing.cell)

    @property
    def in_doubt(self) -> bool:
        return self.was_flaky or self.out_of_reach

    @property
    def has_wavered(self) -> bool:
        return bool(self.failing_tally.passes or self.passing_tally.failures)


class MisleadingReadingError(Exception):
    """A whole, fresh run contradicts a reading that was cached, or that left tests out."""


def confirm(claims: Sequence[Claim], run_again: RunAgain) -> None:
    """Set the `steadiness` of claims that are all of one kind, such as breaks.

    The quickest are tried first. Once one holds, chance no longer decides the verdict, so the
    others are believed unless they are in doubt.
    """
    waiting = sorted(claims, key=lambda claim: claim.seconds)
    # Each runs several times, so a slow test waits for a quick one that breaks too.
    quick = [c for c in waiting if not (c.is_a_break and c.seconds > _SECONDS_OF_A_SLOW_TEST)]
    first = quick[:_BATCH] or waiting[:1]
    rest = [claim for claim in waiting if claim not in first]
    _Trial(first, run_again).run()
    if any(claim.steadiness is Steadiness.STEADY for claim in first):
        for claim in rest:
            claim.steadiness = None if claim.in_doubt else Steadiness.STEADY
    _Trial([claim for claim in rest if claim.steadiness is None], run_again).run()


class _Trial:
    """Runs tests in their cells, in rounds, until each claim is settled or the time is up."""

    def __init__(self, claims: list[Claim], run_again: RunAgain) -> None:
        self._open = claims
        self._run_again = run_again
        self._budget = TimeBudget(_SECONDS)
        sightings = (each for claim in claims for each in (claim.passing, claim.failing) if each)
        self._cells = list(dict.fromkeys(each.cell for each in sightings))

    def run(self) -> None:
        rounds = 0
        while self._open:
            for cell in self._cells:
                self._sample(cell)
            # In the order A B, B A, a test that fails every second time cannot look steady.
            self._cells.reverse()
            rounds += 1
            for claim in self._open:
                claim.steadiness = self._judge(claim, rounds)
                if claim.steadiness:
                    _log_result(claim)
            self._open = [claim for claim in self._open if claim.steadiness is None]

    def _judge(self, claim: Claim, rounds: int) -> Steadiness | None:
        if claim.is_new and claim.has_wavered:
            return Steadiness.NEWLY_FLAKY
        if claim.is_new and claim.failing_tally.runs >= _RUNS_OF_A_NEW_TEST:
            return Steadiness.STEADY
        found = judge_difference(
            claim.failing_tally,
            claim.passing_tally,
            is_a_break=claim.is_a_break,
            in_doubt=claim.in_doubt,
        )
        fewest = _FEWEST_ROUNDS_IN_ORDER if claim.company else _FEWEST_ROUNDS
        if found or rounds < fewest or not self._budget.is_spent:
            return found
        return Steadiness.FLAKY if claim.has_wavered else Steadiness.STEADY

    def _sample(self, cell: MeasuredCell) -> None:
        """Run the open claims' tests in this cell once, and count the results."""
        here = {claim: seen for claim in self._open if (seen := claim.sighting_in(cell))}
        if not here:
            return
        only = _selection(cell, here)
        again = self._run_again(cell, only)
        agreeing = {claim for claim, seen in here.items() if _agrees(seen, again)}
        surprises = {
            claim: seen
            for claim, seen in here.items()
            if claim not in agreeing and _is_untried(claim, cell)
        }
        uncounted: set[Claim] = set()
        if surprises and only is not None:
            # Each further try is a chance for a flaky test to look steady, so this one proves
            # nothing. It only shows with whom to go on.
            uncounted = self._agreeing_with(Company.NEIGHBOURS, cell, surprises)
            surprises = {claim: surprises[claim] for claim in surprises.keys() - uncounted}
            agreeing |= self._agreeing_with(Company.EVERY_TEST, cell, surprises)
        if _may_mislead(cell) and any(claim not in agreeing for claim in surprises):
            raise MisleadingReadingError
        for claim in here.keys() - uncounted:
            claim.count(cell, claim in agreeing)

    def _agreeing_with(
        self, company: Company, cell: MeasuredCell, surprises: dict[Claim, Sighting]
    ) -> set[Claim]:
        """Return those that fare as they first did once more tests run. They keep that company."""
        tried = {claim: seen for claim, seen in surprises.items() if claim.company < company}
        only = _selection(cell, tried, at_least=company)
        if not tried or (only is None and company is not Company.EVERY_TEST):
            return set()
        again = self._run_again(cell, only)
        agreeing = {claim for claim, seen in tried.items() if _agrees(seen, again)}
        for claim in agreeing:
            claim.company = company
        return agreeing


def _log_result(claim: Claim) -> None:
    tallies = f"{claim.failing.cell.name} {claim.failing_tally}"
    if claim.passing:
        tallies += f", {claim.passing.cell.name} {claim.passing_tally}"
    log.debug("%s is %s: %s", claim.failing.test.id, claim.steadiness, tallies)


def _is_untried(claim: Claim, cell: MeasuredCell) -> bool:
    """Return whether a different result here would be the first sign that the test is flaky."""
    if claim.was_flaky or claim.is_alone or claim.has_wavered:
        return False
    return claim.tally_in(cell).runs == 1 or claim.company is Company.EVERY_TEST


def _may_mislead(cell: MeasuredCell) -> bool:
    return cell.results.reading.cached or cell.results.is_partial or cell.chosen is not None


def _selection(
    cell: MeasuredCell, sightings: dict[Claim, Sighting], at_least: Company = Company.NOBODY
) -> Selection | None:
    """Return the tests with their company, or None for every test."""
    chosen = Selection()
    for claim, (_, test) in sightings.items():
        company = max(claim.company, at_least)
        if not test.unit or company is Company.EVERY_TEST:
            return None
        if company is Company.NEIGHBOURS:
            if not claim.neighbours:
                return None
            chosen |= claim.neighbours
        is_reported = test.id in cell.results.by_id
        chosen |= Selection.of([test]) if is_reported else Selection(units=frozenset([test.unit]))
    return chosen


def _agrees(seen: Sighting, again: CellResults) -> bool:
    """Return whether the test fared as it first did. Any two kinds of red are alike."""
    result = again.outcome_of(seen.test)
    results = [result] if result else _under_new_ids(seen, again)
    states = {state_of(each) for each in results} or {State.NONE}
    if seen.state.is_red:
        return any(state.is_red for state in states)
    return seen.state in states


def _under_new_ids(seen: Sighting, again: CellResults) -> list[TestResult]:
    """Return the test's rows whose ids are new, as those are that hold a random value."""
    test, known = seen.test, seen.cell.results.by_id
    new = [each for each in again.by_id.values() if each.unit == test.unit and each.id not in known]
    return [each for each in new if each.names == test.names] or new
