"""Ranking places to work by an upper confidence bound on wins per attempt."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

Arm = TypeVar("Arm", bound=Hashable)

HALF_LIFE = 200
"""In attempts. Easy wins run out, so old evidence has to fade."""

# A weak Beta prior by which a third of attempts win.
_PRIOR_WINS = 0.5
_PRIOR_ATTEMPTS = 1.5
_EXPLORATION = 0.5


@dataclass
class Tally:
    attempts: int = 0
    wins: int = 0
    faded_attempts: float = 0
    faded_wins: float = 0
    updated: int = 0


class Bandit(Generic[Arm]):
    def __init__(self) -> None:
        self.tallies: defaultdict[Arm, Tally] = defaultdict(Tally)
        self.rounds = 0

    def observe(self, tried: Collection[Arm], won: Collection[Arm]) -> None:
        """One attempt, which may bear on several arms."""
        self.rounds += 1
        for arm in tried:
            tally = self._faded(arm)
            tally.attempts += 1
            tally.faded_attempts += 1
            tally.wins += arm in won
            tally.faded_wins += arm in won

    def upper_bound(self, arm: Arm) -> float:
        """The posterior mean, plus more standard deviations as the record grows."""
        tally = self._faded(arm)
        weight = tally.faded_attempts + _PRIOR_ATTEMPTS
        mean = (tally.faded_wins + _PRIOR_WINS) / weight
        deviation = math.sqrt(mean * (1 - mean) / (weight + 1))
        remembered = min(self.rounds, HALF_LIFE / math.log(2))
        return mean + _EXPLORATION * math.sqrt(math.log(remembered + 2)) * deviation

    def _faded(self, arm: Arm) -> Tally:
        tally = self.tallies[arm]
        kept = 0.5 ** ((self.rounds - tally.updated) / HALF_LIFE)
        tally.faded_attempts *= kept
        tally.faded_wins *= kept
        tally.updated = self.rounds
        return tally
