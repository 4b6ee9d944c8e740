"""What one command gave in one cell."""

import re
from enum import StrEnum

import msgspec


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNBUILT = "unbuilt"
    """Failed to compile, import, resolve a name or a signature, or set itself up."""
    SKIPPED = "skipped"
    """Skipped, a todo, or marked as expected to fail, whatever it then did."""

    @property
    def red(self) -> bool:
        return self in (Outcome.FAILED, Outcome.UNBUILT)


class TestResult(msgspec.Struct, frozen=True, array_like=True, gc=False):
    id: str
    """Unique within a reading, and the same in every cell."""
    unit: str
    """The smallest thing that can be run alone, as a path in the tree: the test file, a Go
    package's folder (`.` at the root), or the root source file of a Cargo target."""
    names: tuple[str, ...]
    """Classes, suites or modules, then the test's own name, without any row."""
    outcome: Outcome
    row: str = ""
    """The parameter id or the subtest's name."""
    message: str = ""
    """Why it is red or skipped: the error's last lines, not the whole traceback."""
    doctest: bool = False
    """Then `unit` is the file that holds the example and `names` is the documented item,
    such as `Cart.total`, or empty text for the file's own documentation."""

    @property
    def failure(self) -> str:
        """The message without what differs between identical runs: addresses, times, ids."""
        return re.sub(r"0x[0-9a-f]+|/tmp/\S+|\(\d{3,}\)|\b[\d.]+ ?m?s\b", "", self.message)


class Problem(StrEnum):
    """Why a command measured nothing."""

    MISSING = "missing"
    TIMEOUT = "timeout"
    NO_NUMBER = "no_number"
    SETUP_FAILED = "setup_failed"


class Reading(msgspec.Struct, frozen=True, kw_only=True):
    value: float | None = None
    """The metric's number; for `extract = "exit"`, 1 on exit 0 and else 0. None with a problem."""
    problem: Problem | None = None
    exit_code: int | None = None
    tests: tuple[TestResult, ...] | None = None
    """None when no known runner started and no JUnit file was read."""
    unbuilt: dict[str, str] = {}
    """Units that failed to load or compile, with the error; the key `*` stands for all."""
    complete: bool = True
    """False when a runner started but did not reach its end or report every announced test."""
    runners: tuple[str, ...] = ()
    output: str = ""
    """The end of what the command printed."""
    seconds: float = 0.0
    cached: bool = False
    seen: int = 1
    """How many runs have given this same result."""
    escaped: tuple[str, ...] = ()
    """Files under test that were loaded from the user's checkout instead of the cell."""
