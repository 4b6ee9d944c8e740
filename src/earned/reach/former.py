"""What a test or a statement used to use, kept after it has gone or takes another path.

It may have filled a cache, and then its trace is the only sign of what lies beneath that. The test
that fills the cache now was not run again, so its own trace does not show it. Such a trace has the
owner `former TURN OWNER`, which stands for no test.
"""

from collections.abc import Collection, Iterator, Mapping
from heapq import nsmallest
from typing import NamedTuple

from earned.reach.record import FORMER, Record
from earned.reach.recorded_run import RecordedRun
from earned.runners.trace_files import packed, unpacked

# When a busy function is renamed, every test loses it. Those that lose something rare come first.
_MOST_IN_A_TURN = 100
_MAY_FILL_A_CACHE = ("calls ", "reads ", "lists ", "seeks ", "measures ", "runs ")


class Former(NamedTuple):
    owner: str
    marks: bytes
    lost: list[str]
    """Those of the marks that its owner no longer has."""
    first_entered: bytes
    """The packed marks of the functions that no test had entered before it."""


class _Loss(NamedTuple):
    group: int
    owner: str
    marks: list[str]


def former_traces(
    recorded: RecordedRun, kept: Collection[bytes], fresh: Mapping[str, bytes]
) -> Iterator[Former]:
    """Yield those for the next record, which has the `fresh` traces and the `kept` marks."""
    record = recorded.record
    for owner, first_entered in record.formers.items():
        marks = record.groups[record.owners[owner]]
        # A test that was cut short by a failure may be back on its old path.
        if lost := _lost(record, marks, _latest(record, fresh, owner.split(" ", 2)[2], kept)):
            yield Former(owner, marks, lost, first_entered)
    for position, owner, lost in _new_losses(recorded, kept, fresh):
        first_entered = packed(recorded.first_entered_in(position))
        name = f"{FORMER}{record.turns} {owner}"
        yield Former(name, record.groups[position], lost, first_entered)


def with_former_callers(record: Record, formers: list[Former]) -> dict[str, frozenset[str]]:
    """The record's `callers`, and any that may have waited where no stack can now show it."""
    callers = dict(record.callers)
    for former in formers if callers else ():
        marks = {record.marks[number] for number in unpacked(former.marks)}
        for function in callers.keys() & marks:
            unseen = marks if function in former.lost else former.lost
            callers[function] |= {mark for mark in unseen if mark.startswith("calls ")}
    return callers


def _latest(
    record: Record, fresh: Mapping[str, bytes], owner: str, kept: Collection[bytes]
) -> bytes:
    before = record.groups[record.owners[owner]] if owner in record.owners else b""
    return fresh.get(owner, before if before in kept else b"")


def _new_losses(
    recorded: RecordedRun, kept: Collection[bytes], fresh: Mapping[str, bytes]
) -> list[_Loss]:
    record = recorded.record
    losses: dict[int, _Loss] = {}
    for owner, position in record.owners.items():
        marks = record.groups[position]
        if marks in kept or owner in record.formers:
            continue
        if lost := _lost(record, marks, fresh.get(owner, b"")):
            losses[position] = _Loss(position, owner, lost)
    if len(losses) <= _MOST_IN_A_TURN:
        return list(losses.values())
    return nsmallest(
        _MOST_IN_A_TURN, losses.values(), key=lambda loss: min(map(recorded.count_with, loss.marks))
    )


def _lost(record: Record, before: bytes, after: bytes) -> list[str]:
    numbers = () if before == after else {*unpacked(before)}.difference(unpacked(after))
    return [mark for each in numbers if (mark := record.marks[each]).startswith(_MAY_FILL_A_CACHE)]
