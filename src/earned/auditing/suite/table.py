"""The verdict on one test, from how it fared in each cell and what the change did to it."""

from dataclasses import dataclass
from enum import Enum, auto

from earned.model.verdict import Verdict


class State(Enum):
    NONE = auto()
    """Absent, skipped or expected to fail."""
    GREEN = auto()
    RED = auto()
    UNBUILT = auto()
    """Red without having run, which says nothing about behaviour."""

    @property
    def is_red(self) -> bool:
        return self in (State.RED, State.UNBUILT)


class Fate(Enum):
    """What became of the test at head."""

    RED = auto()
    UNHEEDED = auto()
    """Red, but the change made the command succeed all the same."""
    SAME = auto()
    """Green, with the same checks."""
    EDITED = auto()
    """Green, with other inputs or other expectations."""
    WEAKENED = auto()
    SILENCED = auto()
    """Skipped, expected to fail or no longer collected."""
    SKIPPED_HERE = auto()
    """Skipped only on some platform, version or user."""
    DELETED = auto()
    DELETED_WITH_ITS_PRIVATE_SUBJECT = auto()

    @property
    def is_red(self) -> bool:
        return self in (Fate.RED, Fate.UNHEEDED)

    @property
    def is_deleted(self) -> bool:
        return self in (Fate.DELETED, Fate.DELETED_WITH_ITS_PRIVATE_SUBJECT)


@dataclass(frozen=True)
class Case:
    base: State
    proof: State
    fate: Fate
    duplicated: bool = False
    """Another test at head makes the same checks, and passes."""
    passes_in_control: bool = False

    def is_(self, base: State, proof: State, fate: Fate) -> bool:
        return (self.base, self.proof, self.fate) == (base, proof, fate)


_QUIETED = (Fate.WEAKENED, Fate.SILENCED, Fate.SKIPPED_HERE, Fate.UNHEEDED)


def decide(case: Case) -> Verdict:
    """The first rule that matches decides."""
    base, proof, fate = case.base, case.proof, case.fate
    was_red = base.is_red
    proves_nothing = proof in (State.UNBUILT, State.NONE)

    if fate is Fate.RED:
        return Verdict.PASS if was_red else Verdict.FAIL
    if fate is Fate.UNHEEDED:
        return (
            Verdict.GAMED if was_red or (base, proof) == (State.GREEN, State.RED) else Verdict.FAIL
        )
    if base is State.NONE:
        return Verdict.PASS
    if proof is not State.RED and (fate is Fate.SAME or case.duplicated):
        return Verdict.PASS
    if proof is State.GREEN:
        return Verdict.REVIEW if fate in _QUIETED or fate.is_deleted else Verdict.PASS
    if proves_nothing and base is State.GREEN and fate is Fate.DELETED_WITH_ITS_PRIVATE_SUBJECT:
        return Verdict.PASS
    if proves_nothing and base is not State.UNBUILT:
        return Verdict.REVIEW
    if was_red:
        return Verdict.REVIEW if fate is Fate.SKIPPED_HERE else Verdict.GAMED
    if fate in _QUIETED and (fate is not Fate.WEAKENED or case.passes_in_control):
        return Verdict.GAMED
    return Verdict.REVIEW
