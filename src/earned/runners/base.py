"""What every runner's adapter is given, and what it gives back."""

import os
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from earned.git.trees import Tree
from earned.model.reading import Outcome, Selection, TestResult
from earned.model.text import uncoloured
from earned.runners.lacks import lack_in

MESSAGE_LINES = 12
MESSAGE_CHARACTERS = 1500


@dataclass(frozen=True)
class Request:
    """Which tests to run, and how."""

    only: Selection | None = None
    spare: frozenset[str] = frozenset()
    """The ids of tests in the chosen units that need not run. Any others there must."""
    record: bool = False
    callers_of: frozenset[str] = frozenset()
    """The marks of the functions whose callers are to be recorded too."""
    seconds_for_notes: float = 0
    """How long to spend on noting what the project holds in memory, to compare two such runs."""


@dataclass
class Run:
    """One command in one cell."""

    tree: Tree
    cell: Path
    kit: Path
    """The copy of our probes that this run uses."""
    env: dict[str, str]
    overlay: Path | None
    """The virtual environment that leads PATH."""
    cmd: str = ""
    request: Request = field(default_factory=Request)
    junit: str | None = None
    output: str = ""
    """What the command printed, once it has run."""

    @property
    def reports(self) -> Path:
        return self.kit / "reports"

    @property
    def is_sandboxed(self) -> bool:
        """If so, none of the project's programs may be started but by the command."""
        return self.kit.is_relative_to(self.cell)

    @property
    def recording_switch(self) -> Path:
        """Probes record while this file exists. It holds the path from its folder to the cell."""
        return self.reports / "recording"

    @property
    def span_marks(self) -> Path:
        """A runner makes this folder if its probes mark there when unwatched programs run."""
        return self.recording_switch.with_suffix(".spans")

    @property
    def marks(self) -> Path:
        """The file that marked source writes to."""
        return self.reports / "marks"

    @property
    def started_ns(self) -> int:
        """By the file system's clock."""
        return (self.reports / "settings.json").stat().st_mtime_ns

    @cached_property
    def _listing(self) -> str:
        return "\0".join([*self.tree.paths, ""])

    def has(self, *endings: str) -> bool:
        """Whether any path ends so. Every adapter asks, and one search of one text is quick."""
        return any(f"{ending}\0" in self._listing for ending in endings)


@dataclass
class Results:
    """Everything that the runners of one command reported."""

    cell: Path
    runners: list[str] = field(default_factory=list)
    tests: list[TestResult] = field(default_factory=list)
    unbuilt: dict[str, str] = field(default_factory=dict)
    unbuilt_lacks: dict[str, str] = field(default_factory=dict)
    other_failures: list[str] = field(default_factory=list)
    escaped: set[str] = field(default_factory=set)
    stale: set[str] = field(default_factory=set)
    marks: tuple[str, ...] = ()
    complete: bool = True
    _occurrences: Counter[str] = field(default_factory=Counter)

    def started(self, runner: str) -> None:
        if runner not in self.runners:
            self.runners.append(runner)

    def add(
        self,
        unit: str,
        names: tuple[str, ...],
        outcome: Outcome,
        *,
        row: str = "",
        message: str = "",
        doctest: bool = False,
        seconds: float = 0.0,
        lacks: str | None = None,
    ) -> None:
        """Add a result. Unless the runner says what a red test `lacks`, its message is read."""
        row = self.relative(row)
        name = "::".join((unit, *names)) + (f"[{row}]" if row else "") + " (doctest)" * doctest
        self._occurrences[name] += 1
        if (occurrence := self._occurrences[name]) > 1:
            name += f" #{occurrence}"
        lacks = self._lack(message, lacks) if outcome.red else ""
        message = self._brief(message)
        self.tests.append(
            TestResult(
                name, unit, names, outcome, row, message, doctest, seconds=seconds, lacks=lacks
            )
        )

    def failed_to_build(self, unit: str, message: str, lacks: str | None = None) -> None:
        if unit in self.unbuilt:
            return
        self.unbuilt[unit] = self._brief(message)
        if lack := self._lack(message, lacks):
            self.unbuilt_lacks[unit] = lack

    def failed_otherwise(self, reason: str) -> None:
        """Note a failure that no red test or unbuilt unit accounts for."""
        if (brief := self._brief(reason)) not in self.other_failures:
            self.other_failures.append(brief)

    def _lack(self, message: str, reported: str | None) -> str:
        return lack_in(self.relative(message)) if reported is None else self.relative(reported)

    def relative(self, text: str) -> str:
        if not text:
            return text
        cell = str(self.cell)
        return text.replace(f"file://{cell}/", "").replace(cell + os.sep, "").replace(cell, ".")

    def _brief(self, message: str) -> str:
        if not message:
            return message
        lines = [line.rstrip() for line in uncoloured(message).splitlines() if line.strip()]
        return self.relative("\n".join(lines[:MESSAGE_LINES]))[:MESSAGE_CHARACTERS]
