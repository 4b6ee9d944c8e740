"""The files in which a run's marks are written down. `earned.reach.traces` explains the marks.

Each process writes a file of lines with tabs between their fields:

    !  OWNER  MARK      one mark
    +  MARK             gives a mark the next number, from 0
    =  NUMBERS          gives a set of marks the next number, from 0
    >  OWNER  NUMBER    a set of marks

The stand-ins get a copy of this module, so it imports only the standard library.
"""

import os
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path

Group = tuple[Collection[str], Collection[str]]
"""Some owners, and the marks that they share."""


def write_trace(folder: Path, groups: Sequence[Group]) -> None:
    every_mark = dict.fromkeys(mark for _, marks in groups for mark in marks)
    numbers = {mark: str(number) for number, mark in enumerate(every_mark)}
    file = folder / f"{os.urandom(8).hex()}.trace"
    with file.open("w", encoding="utf-8", errors="replace", newline="\n") as trace:
        trace.writelines(f"+\t{mark}\n" for mark in every_mark)
        for position, (owners, marks) in enumerate(groups):
            trace.write(f"=\t{' '.join(numbers[mark] for mark in marks)}\n")
            trace.writelines(f">\t{owner}\t{position}\n" for owner in owners)


def read_trace(file: Path, number_of: Callable[[str], int]) -> Iterator[tuple[str, str | bytes]]:
    """Yield owners, each with one mark or with a set of them as their packed numbers."""
    numbers: dict[str, int] = {}
    groups: list[bytes] = []
    with file.open(encoding="utf-8", errors="replace", newline="\n") as lines:
        for line in lines:
            match line.removesuffix("\n").split("\t"):
                case [">", owner, group]:
                    yield owner, groups[int(group)]
                case ["=", members]:
                    groups.append(packed(map(numbers.__getitem__, members.split())))
                case ["+", mark]:
                    numbers[str(len(numbers))] = number_of(mark)
                case ["!", owner, mark]:
                    yield owner, mark
                case _:
                    raise ValueError(f"not a line of a trace: {line!r}")


def packed(numbers: Iterable[int]) -> bytes:
    return array("I", list(numbers)).tobytes()


def unpacked(group: bytes) -> memoryview:
    return memoryview(group).cast("I")
