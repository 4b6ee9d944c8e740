"""Telling a real change in a test's outcome from chance, with as few runs as will do.

A test that failed in one cell and passed in another is run again in both. Whatever its rate of
failure p, chance alone gives n failures and m passes in the right cells with probability
p^n (1-p)^m. For eight runs that is at most 1 in 256.
"""

import os
from dataclasses import dataclass
from enum import Enum, auto
from math import comb

from earned.model.errors import EarnedError

_AGREEING_RUNS = 8
_ALLOWED_RUNS = range(4, 31, 2)
_MOST_RUNS_A_SIDE = 30
_SIGNIFICANT = 0.003
# A test that fails less often than this would need more runs than we take to show a change.
_LEAST_TELLING_RATE = 0.2
_RUNS_TO_ESTIMATE_A_RATE = 10


class Steadiness(Enum):
    STEADY = auto()
    FLAKY = auto()
    NEWLY_FLAKY = auto()


@dataclass
class Tally:
    """How often one test failed and passed in one cell."""

    failures: int = 0
    passes: int = 0

    @property
    def runs(self) -> int:
        return self.failures + self.passes


def agreeing_runs(*, in_doubt: bool = False) -> int:
    """Return how many runs, of both cells together, have to agree before a result counts.

    A test is `in_doubt` if it has been flaky before, or the change was not seen to reach it.
    """
    text = os.environ.get("EARNED_AGREEING_RUNS") or str(_AGREEING_RUNS)
    if text not in map(str, _ALLOWED_RUNS):
        raise EarnedError(f"EARNED_AGREEING_RUNS must be an even number from 4 to 30, not {text!r}")
    # The first two runs have already been made. Doubt doubles the others.
    return 2 * int(text) - 2 if in_doubt else int(text)


def judge_difference(
    failing: Tally, passing: Tally, *, is_a_break: bool, in_doubt: bool
) -> Steadiness | None:
    """Return what the runs so far show, or None while more are needed.

    `failing` is the cell where the test first failed. `passing` is the one where it first passed,
    and is empty if there is none. `is_a_break` says that `passing` is the older of the two.
    """
    if not failing.passes and not passing.failures:
        needed = agreeing_runs(in_doubt=in_doubt)
        return Steadiness.STEADY if failing.runs + passing.runs >= needed else None
    if not is_a_break or (failing.passes and (passing.failures or in_doubt)):
        return Steadiness.FLAKY
    if _chance_of_so_uneven_a_split(failing, passing) < _SIGNIFICANT:
        return Steadiness.NEWLY_FLAKY if failing.passes else Steadiness.STEADY
    return Steadiness.FLAKY if _is_hopeless(failing) else None


def _is_hopeless(failing: Tally) -> bool:
    if failing.runs >= _MOST_RUNS_A_SIDE:
        return True
    rate = failing.failures / failing.runs
    return failing.runs >= _RUNS_TO_ESTIMATE_A_RATE and rate < _LEAST_TELLING_RATE


def _chance_of_so_uneven_a_split(failing: Tally, passing: Tally) -> float:
    """Fisher's exact test, one-sided: that equal rates put this many failures in one cell."""
    failures = failing.failures + passing.failures
    ways = sum(
        comb(failing.runs, here) * comb(passing.runs, failures - here)
        for here in range(failing.failures, failures + 1)
    )
    return ways / comb(failing.runs + passing.runs, failures)
