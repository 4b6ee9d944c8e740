"""What a test or a statement used to use, kept after it has gone or takes another path.

It may have filled a cache, and then its trace is the only sign of what lies beneath that. The test
that fills the cache now was not run again, so its own trace does not show it.
"""

from collections.abc import Collection, Iterator, Mapping
from heapq import nsmallest
from typing import NamedTuple

from earned.reach.record import FORMER, RecordedRun
from earned.runners.trace_files import packed, unpacked

# When a busy function is renamed, every test loses it. Those that lose something rare come first.
_MOST_IN_A_TURN = 100
_MAY_FILL_A_CACHE = ("calls ", "reads ", "lists ", "seeks ", "measures ", "runs ")


class Former(NamedTuple):
    owner: str
    marks: bytes
    first_entered: bytes
    """The packed marks of the functions that no test had entered before it."""


def former_traces(
    recorded: RecordedRun, kept: Collection[bytes], fresh: Mapping[str, bytes]
) -> Iterator[Former]:
    """Yield those that lose marks, where only the sets in `kept` and `fresh` are carried on."""
    record = recorded.record
    losses: dict[int, list[str]] = {}
    for owner, position in record.owners.items():
        before, after = record.groups[position], fresh.get(owner, b"")
        if before != after and before not in kept:
            lost = (record.marks[each] for each in {*unpacked(before)}.difference(unpacked(after)))
            if fillers := [mark for mark in lost if mark.startswith(_MAY_FILL_A_CACHE)]:
                losses[position] = fillers

    def rarity(position: int) -> int:
        return min(map(recorded.count_with, losses[position]))

    is_too_many = len(losses) > _MOST_IN_A_TURN
    for position in nsmallest(_MOST_IN_A_TURN, losses, key=rarity) if is_too_many else losses:
        owner = f"{FORMER}{record.turns} {position}"
        yield Former(owner, record.groups[position], packed(recorded.first_entered_in(position)))
