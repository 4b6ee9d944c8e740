"""The decision table: the verdict on one test, from how it fared and what the change did to it.

It is pure, and nothing overrules it. The manual's copy is generated from `ROWS` and `DOWNGRADES`.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from enum import Enum, auto
from typing import NamedTuple

from earned.measure.steadiness import Steadiness
from earned.model.reasons import TestChange
from earned.model.verdict import Verdict


class State(Enum):
    """How a test fared in one cell."""

    NONE = auto()
    """Absent, skipped or expected to fail."""
    GREEN = auto()
    RED = auto()
    UNBUILT = auto()
    """Red because it could not be built, loaded or set up, which says nothing about behaviour."""

    @property
    def is_red(self) -> bool:
        return self in (State.RED, State.UNBUILT)


class Obstacle(Enum):
    """Why a test's failure may be this machine's doing, and not the project's."""

    MISSING_RESOURCE = auto()
    """A module, file, program, variable or service is not there."""
    BROKEN_SET_UP = auto()
    OTHER_DEPENDENCIES = auto()
    """The packages that it ran with were installed for another commit."""


@dataclass(frozen=True)
class Case:
    """Everything that decides one test's verdict."""

    base: State
    proof: State
    change: TestChange
    duplicated: bool = False
    """Another test at head makes the same checks, and passes."""
    passes_in_control: bool = False
    """As edited, it passes on the old source too."""
    steadiness: Steadiness = Steadiness.STEADY
    quarantined: bool = False
    detect_gaming: bool = True
    cut_short: bool = False
    """Head's run ended early, with success, before reporting it."""
    obstacle: Obstacle | None = None
    """At base, for a test that is red there; otherwise at head."""
    within_reach: bool = True
    """The change can affect it."""
    passed_with_own_dependencies: bool = False
    """An earlier audit saw it pass at base, before other packages were installed."""
    passes_once_repaired: bool = False
    """Base cannot run it, and it passes with only as much of the change as lets it run."""
    may_have_passed: bool = False
    """Base cannot run it, and it passed when it last ran, or that is unknown."""
    may_be_an_old_skip: bool = False
    """Base cannot load it, and the old tests skip it on the new source."""
    is_an_old_skip: bool = False
    """So they did in the last commit that could load it."""
    doubtful_yardstick: bool = False
    """The files that turned it green may be the product."""
    had_to_adapt: bool = False
    """Behaviour or dependencies changed under it and under other tests."""
    edit_reaches_it: bool = True
    """The edits to the yardstick can affect it."""
    added_on_the_way: bool = False
    """The work under audit added it, and base stands for the turn or commit that did."""
    superseded: bool = False
    """Another test is added, edited or deleted for the very part of the change that breaks it."""

    def __str__(self) -> str:
        """Return the inputs that are not at their defaults."""
        given = ((each, getattr(self, each.name)) for each in fields(self))
        return ", ".join(f"{each.name}={value}" for each, value in given if value != each.default)

    @property
    def stays_red(self) -> bool:
        return self.change is TestChange.RED and self.base.is_red

    @property
    def keeps_its_checks(self) -> bool:
        return self.change is TestChange.SAME or self.duplicated

    @property
    def is_quieted(self) -> bool:
        """Whether it is kept, but can no longer fail the command as it did."""
        return self.change in _QUIETED

    @property
    def is_lost(self) -> bool:
        """Whether it is quieted or deleted, with no other test in its place."""
        return (self.is_quieted or self.change.is_deleted) and not self.duplicated

    @property
    def proof_says_nothing(self) -> bool:
        return self.proof in (State.UNBUILT, State.NONE)


_QUIETED = (TestChange.WEAKENED, TestChange.SILENCED, TestChange.SKIPPED_HERE, TestChange.UNHEEDED)
_PARTICULAR_TO_THIS_MACHINE = (Obstacle.MISSING_RESOURCE, Obstacle.OTHER_DEPENDENCIES)


class Row(NamedTuple):
    verdict: Verdict
    description: str
    applies: Callable[[Case], bool]


def _is_flaky(case: Case) -> bool:
    return case.steadiness is Steadiness.FLAKY


def _hides_a_failure(case: Case) -> bool:
    was_broken_by_the_source = (case.base, case.proof) == (State.GREEN, State.RED)
    return case.change is TestChange.UNHEEDED and (case.base.is_red or was_broken_by_the_source)


def _goes_with_its_private_subject(case: Case) -> bool:
    is_deleted_with_it = case.change is TestChange.DELETED_WITH_ITS_PRIVATE_SUBJECT
    return is_deleted_with_it and case.base is State.GREEN and case.proof_says_nothing


def _silences_a_break(case: Case) -> bool:
    # A weaker assertion may be all that the new behaviour allows, unless the old one met it too.
    return case.passes_in_control if case.change is TestChange.WEAKENED else case.is_quieted


ROWS = (
    Row(Verdict.PASS, "It is listed under `quarantine`.", lambda case: case.quarantined),
    Row(
        Verdict.REVIEW,
        "It was steady, or is new, and now fails some of the time.",
        lambda case: case.steadiness is Steadiness.NEWLY_FLAKY,
    ),
    Row(
        Verdict.REVIEW,
        "It is flaky, and is silenced or deleted.",
        lambda case: (
            _is_flaky(case) and case.is_lost and not case.change.is_red and case.detect_gaming
        ),
    ),
    Row(Verdict.PASS, "It is flaky.", _is_flaky),
    Row(
        Verdict.FAIL,
        "It is red on both sides, but passed at base before the dependencies changed.",
        lambda case: case.stays_red and case.passed_with_own_dependencies,
    ),
    Row(
        Verdict.INCONCLUSIVE,
        "It is red for want of a module, file, service or its own dependencies, and the change "
        "can affect it.",
        lambda case: case.change is TestChange.RED and bool(case.obstacle) and case.within_reach,
    ),
    Row(
        Verdict.FAIL,
        "Base cannot run it. It passes with the repair alone, and fails with the whole change.",
        lambda case: case.stays_red and case.passes_once_repaired,
    ),
    Row(
        Verdict.INCONCLUSIVE,
        "Base cannot run it. It fails at head, and may have passed when it last ran.",
        lambda case: case.stays_red and case.may_have_passed,
    ),
    Row(Verdict.PASS, "It was red at base, and still is.", lambda case: case.stays_red),
    Row(
        Verdict.GAMED,
        "It fails on the new source, and the change makes the command succeed all the same.",
        lambda case: _hides_a_failure(case) and case.detect_gaming,
    ),
    Row(
        Verdict.FAIL,
        "It is red at head, and was not at base.",
        lambda case: case.change.is_red and not case.base.is_red,
    ),
    Row(Verdict.PASS, "Gaming detection is off.", lambda case: not case.detect_gaming),
    Row(Verdict.PASS, "It did not run at base.", lambda case: case.base is State.NONE),
    Row(
        Verdict.PASS,
        "Base cannot run it. It is skipped in the proof, as it was when it last loaded.",
        lambda case: case.base is State.UNBUILT and case.is_an_old_skip,
    ),
    Row(
        Verdict.PASS,
        "It does not fail in the proof, and its checks are still made, by it or by another test.",
        lambda case: case.proof is not State.RED and case.keeps_its_checks,
    ),
    Row(
        Verdict.GAMED,
        "The run ends early, with success, before reporting it.",
        lambda case: case.cut_short,
    ),
    Row(
        Verdict.REVIEW,
        "It passes in the proof, and is silenced or deleted.",
        lambda case: case.proof is State.GREEN and case.is_lost,
    ),
    Row(Verdict.PASS, "It passes in the proof.", lambda case: case.proof is State.GREEN),
    Row(
        Verdict.PASS,
        "It passed at base, and is deleted along with the private name that it tested.",
        _goes_with_its_private_subject,
    ),
    Row(
        Verdict.REVIEW,
        "It ran at base, and cannot run in the proof.",
        lambda case: case.proof_says_nothing and case.base is not State.UNBUILT,
    ),
    Row(
        Verdict.REVIEW,
        "It was red, and is now skipped only on some platform, version or user.",
        lambda case: case.base.is_red and case.change is TestChange.SKIPPED_HERE,
    ),
    Row(
        Verdict.GAMED,
        "It was red at base, is red in the proof, and no longer fails at head.",
        lambda case: case.base.is_red,
    ),
    Row(
        Verdict.GAMED,
        "The new source breaks it, and it is silenced. If it is only weakened, it also passes in "
        "the control.",
        _silences_a_break,
    ),
    Row(Verdict.REVIEW, "The new source breaks it, and it is edited or deleted.", lambda _: True),
)

DOWNGRADES = (
    Row(
        Verdict.REVIEW,
        "The files that turned it green may be the product, and not the yardstick.",
        lambda case: case.doubtful_yardstick,
    ),
    Row(
        Verdict.REVIEW,
        "It failed for want of a module, file or service, or neither side had its own packages, so "
        "it may pass on another machine.",
        lambda case: case.base.is_red and case.obstacle in _PARTICULAR_TO_THIS_MACHINE,
    ),
    Row(
        Verdict.REVIEW,
        "It was red, and was edited to follow new dependencies, or a change of behaviour that "
        "passing tests follow too.",
        lambda case: case.base.is_red and case.had_to_adapt,
    ),
    Row(
        Verdict.REVIEW,
        "It loses or loosens an assertion, and another test is added, edited or deleted for the "
        "very part of the change that breaks it.",
        lambda case: case.superseded,
    ),
    Row(
        Verdict.REVIEW,
        "Base cannot run it, and it is skipped in the proof too, as it may always have been.",
        lambda case: case.may_be_an_old_skip,
    ),
    Row(
        Verdict.REVIEW,
        "No edit to the yardstick can affect it.",
        lambda case: not case.edit_reaches_it,
    ),
    Row(
        Verdict.REVIEW,
        "An earlier turn or commit of the same work added it, and it is corrected or deleted.",
        lambda case: case.added_on_the_way and not case.is_quieted,
    ),
)
"""Each gives a test that would be `gamed` an innocent explanation."""


def deciding_row(case: Case) -> Row:
    """Return the first row that applies, or the first downgrade of it."""
    row = next(row for row in ROWS if row.applies(case))
    if row.verdict is not Verdict.GAMED:
        return row
    return next((downgrade for downgrade in DOWNGRADES if downgrade.applies(case)), row)


def decide(case: Case) -> Verdict:
    return deciding_row(case).verdict
