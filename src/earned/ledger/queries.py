"""Reading the ledger: lists, churn and debt."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from pathlib import Path

import msgspec

from earned.ledger.fold import Entry, Ledger
from earned.ledger.phases import current_milestone, milestone_key, phase_key, phase_order
from earned.ledger.refusal import Refusal
from earned.ledger.rows import CLASSES, STATUSES, VerdictRow, severity_rank


@dataclass
class Filter:
    phase: str | None = None
    agent: str | None = None
    status: str | None = None
    class_: str | None = None
    milestone: str | None = None

    def __post_init__(self) -> None:
        self.status = _one_of(self.status, STATUSES, "status")
        self.class_ = _one_of(self.class_, CLASSES, "class")

    def apply(self, ledger: Ledger) -> list[Entry]:
        found = list(ledger.findings.values())
        for name in ("agent", "status", "class_"):
            if wanted := getattr(self, name):
                found = [entry for entry in found if getattr(entry, name) == wanted]
        if self.phase:
            phase = phase_key(self.phase.strip())
            found = [entry for entry in found if phase_key(entry.phase) == phase]
        if self.milestone:
            milestone = milestone_key(self.milestone)
            found = [entry for entry in found if milestone_key(entry.milestone) == milestone]
        return found


class Counts(msgspec.Struct):
    total: int
    by_status: dict[str, int]
    by_class: dict[str, int]
    by_severity: dict[str, int]


class Churn(msgspec.Struct):
    """How much one reviewer's findings change between its reports on a phase."""

    reports: int
    transitions: int
    added: int
    dropped: int
    rate: float


class Listing(msgspec.Struct):
    findings: list[Entry]
    counts: Counts
    verdicts: int
    malformed_rows: int
    undefined_ids: list[str]
    churn: Churn | msgspec.UnsetType = msgspec.UNSET


class PhaseDebt(msgspec.Struct):
    phase: str
    deferred: list[Entry] = []
    open: list[Entry] = []


class Debt(msgspec.Struct):
    milestone: str
    phases: list[PhaseDebt]
    deferred_count: int
    open_count: int
    other_milestones: dict[str, int]
    """Open and deferred findings that this milestone's figures leave out."""


def list_findings(root: Path, chosen: Filter | None = None) -> Listing:
    ledger, chosen = Ledger.read(root), chosen or Filter()
    found = chosen.apply(ledger)
    tallies = (dict(Counter(map(attrgetter(n), found))) for n in ("status", "class_", "severity"))
    listing = Listing(
        found,
        Counts(len(found), *tallies),
        len(ledger.verdicts),
        ledger.malformed_rows,
        ledger.undefined_ids,
    )
    if chosen.phase and chosen.agent:
        listing.churn = _churn(ledger.verdicts_of(chosen.agent, chosen.phase.strip()))
    return listing


def debt_of(root: Path, milestone: str | None = None) -> Debt:
    milestone = milestone or current_milestone(root)
    phases: dict[str, PhaseDebt] = {}
    others: defaultdict[str, int] = defaultdict(int)
    for entry in Ledger.read(root).findings.values():
        if not entry.is_debt:
            continue
        if milestone_key(entry.milestone) != milestone_key(milestone):
            others[entry.milestone] += 1
            continue
        phase = phases.setdefault(phase_key(entry.phase), PhaseDebt(entry.phase))
        (phase.open if entry.status == "open" else phase.deferred).append(entry)
    ordered = sorted(phases.values(), key=lambda debt: phase_order(debt.phase))
    deferred, still_open = sum(len(p.deferred) for p in ordered), sum(len(p.open) for p in ordered)
    return Debt(milestone, ordered, deferred, still_open, dict(others))


def worst_first(entries: Iterable[Entry]) -> list[Entry]:
    """By severity, and within one severity the newest first."""
    newest_first = list(entries)[::-1]
    return sorted(newest_first, key=lambda entry: severity_rank(entry.severity))


def _one_of(word: str | None, words: tuple[str, ...], name: str) -> str | None:
    if word is None:
        return None
    if word.strip().lower() not in words:
        raise Refusal(f"invalid_{name}", f"the {name} must be one of {', '.join(words)}")
    return word.strip().lower()


def _churn(verdicts: list[VerdictRow]) -> Churn:
    pairs = list(pairwise(set(verdict.finding_ids) for verdict in verdicts))
    added = sum(len(after - before) for before, after in pairs)
    dropped = sum(len(before - after) for before, after in pairs)
    union = sum(len(before | after) for before, after in pairs)
    rate = round((added + dropped) / union, 3) if union else 0
    return Churn(len(verdicts), len(pairs), added, dropped, rate)
