"""Telling a real shift from noise, with as few runs as will do.

A sequential exact rank test: it assumes nothing about the shape of the noise, and one slow
outlier cannot sway it.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist, median, pstdev

LOOK_EVERY = 5

# One-sided levels. Together they keep false alarms under 1%.
_FIRST_LEVEL = 0.004
_LATER_LEVELS = 0.0066
_HOPELESS = 0.25
_LARGEST_EXACT = 30

Sampler = Callable[[], float]


@dataclass(frozen=True)
class Shift:
    before: Sequence[float]
    after: Sequence[float]
    significant: bool

    @property
    def constant(self) -> bool:
        return len(set(self.before)) == 1 and len(set(self.after)) == 1

    @property
    def effect(self) -> float:
        return median(self._differences())

    @property
    def interval(self) -> tuple[float, float]:
        """About 95% sure to hold the true shift (Hodges and Lehmann)."""
        differences, n, m = self._differences(), len(self.before), len(self.after)
        rank = max(0, math.floor(n * m / 2 - 1.96 * math.sqrt(n * m * (n + m + 1) / 12)) - 1)
        return differences[rank], differences[-1 - rank]

    @property
    def noise(self) -> float:
        return max(pstdev(self.before), pstdev(self.after))

    def _differences(self) -> list[float]:
        return sorted(new - old for old in self.before for new in self.after)


def compare(
    sample_before: Sampler, sample_after: Sampler, *, repeat: int = 1, max_repeat: int = 20
) -> Shift:
    """Sample both sides in turn until the answer is clear, or never will be."""
    cap = max(repeat, max_repeat)
    first = min(max(repeat, LOOK_EVERY), cap)
    looks = sorted({first, cap, *(n for n in range(0, cap, LOOK_EVERY) if n > first)})
    before: list[float] = []
    after: list[float] = []
    for look in looks:
        while len(before) < look:
            # Taking turns to go first keeps a steady drift from favouring one side.
            sides = [(before, sample_before), (after, sample_after)]
            for samples, sample in sides[:: -1 if len(before) % 2 else 1]:
                samples.append(sample())
        if (shift := Shift(before, after, before[0] != after[0])).constant:
            return shift
        chance = one_sided_chance(before, after)
        if chance <= (_FIRST_LEVEL if look == first else _LATER_LEVELS / (len(looks) - 1)):
            return Shift(before, after, significant=True)
        if look >= 2 * LOOK_EVERY and chance > _HOPELESS:
            break
    return Shift(before, after, significant=False)


def one_sided_chance(before: Sequence[float], after: Sequence[float]) -> float:
    """How often shuffling the samples would separate the sides at least this far, the same way."""
    pooled = sorted([*before, *after])
    # Twice the mid-rank, so that ties stay whole numbers.
    rank = {value: 2 * pooled.index(value) + pooled.count(value) - 1 for value in set(pooled)}
    ranks, size = tuple(rank[value] for value in pooled), len(after)
    observed = sum(rank[value] for value in after)
    if size > _LARGEST_EXACT:
        spread = pstdev(ranks) * math.sqrt(size * len(before) / (len(pooled) - 1))
        return NormalDist().cdf(-abs(observed - size * (len(pooled) - 1)) / (spread or 1))
    ways = _ways_by_rank_sum(ranks, size)
    return min(sum(ways[: observed + 1]), sum(ways[observed:])) / math.comb(len(pooled), size)


@lru_cache(maxsize=64)
def _ways_by_rank_sum(ranks: tuple[int, ...], size: int) -> list[int]:
    # Each integer is a polynomial in the rank sum, with one coefficient in every 64 bits.
    chosen = [1] + [0] * size
    for rank in ranks:
        for count in range(size, 0, -1):
            chosen[count] += chosen[count - 1] << (64 * rank)
    packed = chosen[size].to_bytes(8 * (sum(ranks) + 1), "little")
    return [int.from_bytes(packed[at : at + 8], "little") for at in range(0, len(packed), 8)]
