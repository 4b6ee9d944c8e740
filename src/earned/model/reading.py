"""What one command gave in one cell."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Self

import msgspec

SET_UP = "a working set-up"
"""What a test lacks when its set-up fails without passing through the project's source."""

_DIFFERS_BETWEEN_RUNS = r"0x[0-9a-f]+|(/private)?/(tmp|var/folders)/\S+|\(\d{3,}\)|\b[\d.]+ ?m?s\b"


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNBUILT = "unbuilt"
    """Failed to compile, import, resolve a name or a signature, or set itself up."""
    SKIPPED = "skipped"
    """Skipped, a todo, or marked as expected to fail, whatever it then did."""

    def __init__(self, value: str) -> None:
        self.red = value in ("failed", "unbuilt")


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
    carried_over: bool = False
    """Not run here: this is its result in an earlier tree, and no change since can reach it."""
    seconds: float = 0.0
    lacks: str = ""
    """For a red test, what the machine or the cell did not supply, such as "the module `yaml`".
    Empty when it fails for a reason of the project's."""

    @property
    def name(self) -> str:
        return "".join(self.names[-1:]) or self.id

    @property
    def failure(self) -> str:
        """The message without what differs between identical runs: addresses, times, ids."""
        return re.sub(_DIFFERS_BETWEEN_RUNS, "", self.message)


def unit_of_test(test_id: str) -> str:
    """The unit with which every test's id begins."""
    return test_id.partition("::")[0]


class Selection(msgspec.Struct, frozen=True):
    """Some of a suite: whole units, and single tests by id."""

    units: frozenset[str] = frozenset()
    tests: frozenset[str] = frozenset()

    @classmethod
    def of(cls, results: Iterable[TestResult]) -> Self:
        return cls(tests=frozenset(test.id for test in results))

    def __bool__(self) -> bool:
        return bool(self.units or self.tests)

    def __or__(self, other: "Selection") -> "Selection":
        return Selection(self.units | other.units, self.tests | other.tests)

    def __contains__(self, test: TestResult) -> bool:
        return test.unit in self.units or test.id in self.tests

    @property
    def all_units(self) -> frozenset[str]:
        """The units that are chosen whole or in part."""
        return self.units | {unit_of_test(test) for test in self.tests}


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
    unbuilt_lacks: dict[str, str] = {}
    """For those of the `unbuilt` units that lack something, what it is."""
    other_failures: tuple[str, ...] = ()
    """Why a runner failed besides its red tests and unbuilt units, such as a coverage threshold."""
    everything_because: str = ""
    """Why every test was run, when only those that a change can reach were asked for."""
    ran_on_the_way: int = 0
    """How many of the results that are carried over come from this reading's own first stage."""
    complete: bool = True
    """False when a runner started but did not reach its end or report every announced test."""
    runners: tuple[str, ...] = ()
    output: str = ""
    """The end of what the command printed."""
    seconds: float = 0.0
    cached: bool = False
    seen: int = 1
    """How many runs have given this same result."""
    marks: tuple[str, ...] = ()
    """What source that was marked for an experiment said while it ran."""
    escaped: tuple[str, ...] = ()
    """Files under test that were loaded from the user's checkout instead of the cell."""
    stale: tuple[str, ...] = ()
    """Files in whose place another version, from an installed package, was loaded."""
