"""Reading what the probes traced during one run.

A *mark* is one thing that was used, and an *owner* is what was running at the time.

| Mark | |
| --- | --- |
| `calls NAME PATH` | A function was entered. |
| `makes MODULE:CLASS` | An object of the class, or of an heir, was made. |
| `meets MODULE:CLASS` | One of its class methods was called. |
| `shows MODULE:CLASS`, `hides …` | Whether `makes` is complete for it. Any `hides` outweighs. |
| `foreign MODULE:CLASS` | It, or an heir, has a base or a metaclass from a library. |
| `registered MODULE:CLASS` | An installed package's metaclass or hook ran as it was made. |
| `probes NAME` | A loaded library asks objects whether they have this member. |
| `busy NAME PATH` | A method was called too often for its classes to be noted. |
| `loads PATH` | A file was imported, and its functions are watched. |
| `runs PATH` | A file's code ran unwatched, so all of it counts. |
| `reads PATH`, `lists FOLDER` | The root folder is empty text. |
| `takes PATTERN` | Such files go into a build, also new ones; see `earned.reach.folders`. |
| `seeks PATH` | It was asked whether a file or a folder exists. |
| `measures PATH` | Its size or its time was asked for. Under Go, also that it was opened. |
| `feeds NAME PATH` | A function was waiting while a file was read, listed or sought. |
| `awaits NAME PATH` | A function was waiting while a program was started. |
| `consults PATH` | The project's own code, and not just the runner, read it outside any test. |
| `lends PATH` | An installed package opened the file, and may keep what it read. |
| `fetches MODULE NAME PATH` | A function asked for a module by a name that it may have built. |
| `hands MODULE` | An installed package imported the module by name, to look through it. |
| `absences RUNNER` | This runner reports every `seeks`, so no new file goes unnoticed. |
| `uses NAME` | A fixture, whose own marks then count too. Also as `NAME NODE`, for one value. |
| `starts NAME` | A child process, which writes `NAME.trace` if it can be watched. |
| `program DIGEST` | A child's options, script or module, and environment, but not its arguments. |
| `threshold` | The run is judged by the coverage of all its tests together. |
| `unwatched` | A program or a service that could have used anything. |
| `peeks` | A program that ran in the project and opened nothing, but may have looked for a file. |

`earned.reach.modules` has further marks, for runners that give each test file its own modules.

The owners are `test ID`, `unit PATH`, `fixture NAME`, `import LINE PATH` (a statement), `session`
(which counts for every test), `build` (which counts for none) and `child` (which counts for whoever
started the process). A record that is carried forward also has those of `earned.reach.former`.

`earned.runners.trace_files` has the form in which they are written. For the owners `spared` and
`modules`, it lists test ids and the names of loaded modules instead of marks. For `above MARK`, it
lists the functions that were waiting whenever that one was entered, and `unwatched` if some may
be missing.
"""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from earned.reach.memory import read_notes
from earned.runners.trace_files import packed, read_trace, unpacked

SESSION = "session"
UNWATCHED = "unwatched"
PEEKS = "peeks"
PROGRAM = "program "
NEEDS_EVERY_TEST = "threshold"

_CHILD = "child"


class Traces:
    """The marks of each owner, as packed numbers that stand for entries of `marks`."""

    def __init__(
        self,
        folder: Path,
        cell: Path,
        marks: Iterable[str],
        openings: dict[str, bool],
        aloof: Mapping[str, str],
    ) -> None:
        """`marks` are those of an earlier record, whose numbers are to stay the same.

        `aloof` are the children that opened nothing, as `earned.process.spans` gives them.
        """
        self.openings = openings
        """For each file that could be watched from outside, whether any process opened it."""
        self._numbers = {mark: number for number, mark in enumerate(marks)}
        self._cell = os.path.realpath(cell)
        # Every process may name the same files, and following links takes a call for each folder.
        self._resolved = cache(self._resolve)
        self._real_folder = cache(self._real_path)
        self._parts: dict[str, list[bytes]] = defaultdict(list)
        self._children: dict[str, set[int]] = {}
        self._starts: dict[int, str] = {}
        self.spared: set[str] = set()
        """The ids of the tests that were found and, as asked, not run."""
        self.modules: set[str] = set()
        self._above: dict[str, set[str]] = defaultdict(set)
        for file in folder.glob("*.trace"):
            self._read(file)
        for child, distance in aloof.items():
            self._children.setdefault(child, {self._number(PEEKS)} if distance == "near" else set())
        self.owners = self._join()
        self.notes = read_notes(folder)
        """Of what the project held in memory, if those were asked for."""

    @property
    def marks(self) -> list[str]:
        return list(self._numbers)

    @property
    def callers(self) -> dict[str, frozenset[str]]:
        """By the mark of each function whose every call was watched, those of all above it."""
        above = self._above.items()
        return {function: frozenset(marks) for function, marks in above if UNWATCHED not in marks}

    @property
    def some_callers(self) -> dict[str, frozenset[str]]:
        """The same for any function, though others may have waited too, as in another thread."""
        return {function: frozenset(marks - {UNWATCHED}) for function, marks in self._above.items()}

    def _number(self, mark: str) -> int:
        number = self._numbers.setdefault(mark, len(self._numbers))
        if mark.startswith("starts "):
            self._starts[number] = mark.removeprefix("starts ")
        return number

    def _read(self, file: Path) -> None:
        def number_of(mark: str) -> int:
            return self._number(self._resolved(mark))

        single: dict[str, set[int]] = defaultdict(set)
        for owner, used in read_trace(file, number_of):
            if isinstance(used, bytes):
                self._parts[owner].append(used)
            elif owner == "spared":
                self.spared.add(used)
            elif owner.startswith("above "):
                self._above[owner.removeprefix("above ")].add(used)
            elif owner == "modules":
                self.modules.add(used)
            else:
                single[owner].add(number_of(used))
        self._children[file.stem] = single.pop(_CHILD, set())
        for owner, marks in single.items():
            self._parts[owner].append(packed(marks))

    def _resolve(self, mark: str) -> str:
        """A file that is reached through a link changes under its own name."""
        verb, _, path = mark.partition(" ")
        # Bundlers put a null in the names of modules that are no files.
        if verb not in ("reads", "lists", "seeks", "measures") or "\0" in path:
            return mark
        folder, _, name = path.rpartition("/")
        if name in ("", ".", "..") or not folder or os.path.islink(f"{self._cell}/{path}"):
            return f"{verb} {self._real_path(path)}"
        return f"{verb} {posixpath.join(self._real_folder(folder), name)}"

    def _real_path(self, path: str) -> str:
        real = os.path.relpath(os.path.realpath(os.path.join(self._cell, path)), self._cell)
        return "" if real == "." else real.replace(os.sep, "/")

    def _join(self) -> dict[str, bytes]:
        adopted: set[str] = set()
        owners = {}
        for owner, parts in self._parts.items():
            has_children = self._starts and not self._starts.keys().isdisjoint(unpacked(parts[0]))
            if len(parts) == 1 and not has_children:
                owners[owner] = parts[0]
            else:
                marks = {number for part in parts for number in unpacked(part)}
                owners[owner] = packed(self._with_children(marks, adopted))
        self._adopt_orphans(owners, adopted)
        return owners

    def _with_children(self, marks: set[int], adopted: set[str]) -> set[int]:
        seen: set[int] = set()
        while starts := marks.intersection(self._starts) - seen:
            seen |= starts
            for name in (self._starts[number] for number in starts):
                adopted.add(name)
                marks |= self._children.get(name, {self._number(UNWATCHED)})
        return marks - seen

    def _adopt_orphans(self, owners: dict[str, bytes], adopted: set[str]) -> None:
        """Children that a shell started. If it was a test's shell, that test always runs."""
        unwatched = self._numbers.get(UNWATCHED)
        for owner, group in owners.items():
            if not owner.startswith(("test ", "fixture ")) and unwatched in unpacked(group):
                orphans = (marks for name, marks in self._children.items() if name not in adopted)
                owners[owner] = packed(set(unpacked(group)).union(*orphans))
