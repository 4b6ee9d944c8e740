"""The rows of `findings.jsonl`. They are pan-wizard's, with fields added and none changed."""

from typing import Any

import msgspec

CLASSES = tuple("missing partial contradicts unrequested defect risk quality human".split())
SEVERITIES = ("critical", "high", "medium", "low", "info")
"""From the worst to the mildest."""
WAIVERS = ("deferred", "dismissed", "decision")
DISPOSITIONS = ("fixed", *WAIVERS)
STATUSES = ("open", *DISPOSITIONS)
CODE_FACT = "code-fact:"
MEASURED_SOURCE = "(run)"
"""The `source` of a verdict from the audit or the drift check."""


class Row(msgspec.Struct, kw_only=True, tag_field="kind", gc=False):
    v: int = 1
    ts: str = ""


class Fact(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What a finding of the audit or of drift is about, so that a later run can check it."""

    rule: str = ""
    verdict: str = "pass"
    tests: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    metric: str | None = None


class Wording(msgspec.Struct, frozen=True, gc=False):
    """The parts of a finding that a later report may change."""

    severity: str = "info"
    where: str | None = None
    summary: str = ""


class FindingRow(Row, tag="finding", kw_only=True):
    id: str
    verdict_id: str = ""
    phase: str | int | float = ""
    milestone: str = ""
    agent: str = ""
    class_: str = msgspec.field(default="quality", name="class")
    severity: str = "info"
    where: str | None = None
    summary: str = ""
    fact: Fact | msgspec.UnsetType = msgspec.UNSET

    @property
    def wording(self) -> Wording:
        return Wording(self.severity, self.where, self.summary)


class VerdictRow(Row, tag="verdict", kw_only=True):
    verdict_id: str = ""
    record_sig: str = ""
    phase: str | int | float = ""
    milestone: str = ""
    agent: str = ""
    verdict: str | None = None
    outcome: str = ""
    agent_verdict: str | None = None
    lowered_by: tuple[Any, ...] = ()
    attempt: int = 0
    source: str = ""
    finding_ids: tuple[str, ...] = ()
    returned_ids: tuple[str, ...] = ()
    by_severity: dict[str, int] = {}
    by_class: dict[str, int] = {}
    warnings: tuple[str, ...] = ()
    not_checked: tuple[Any, ...] = ()
    current: dict[str, Wording] = {}
    """Earlier findings that this report words, places or rates differently."""
    closes: tuple[str, ...] = ()
    """The findings whose `fixed` rows follow, so that a write cut short can be finished."""
    facts: dict[str, bool] = {}
    saved: str | None = None

    def finding(self, id: str, class_: str, wording: Wording) -> FindingRow:
        """The row for a finding that this verdict is the first to report."""
        return FindingRow(
            ts=self.ts,
            id=id,
            verdict_id=self.verdict_id,
            phase=self.phase,
            milestone=self.milestone,
            agent=self.agent,
            class_=class_,
            **msgspec.structs.asdict(wording),
        )

    def closing(self, id: str, reason: str) -> "DispositionRow":
        """The row for a finding that this verdict shows to be fixed."""
        return DispositionRow(
            ts=self.ts,
            id=id,
            disposition="fixed",
            reason=reason,
            auto=True,
            by=self.agent,
            verdict_id=self.verdict_id,
        )


class DispositionRow(Row, tag="disposition", kw_only=True):
    id: str
    disposition: str
    reason: str | None = None
    auto: bool = False
    by: str | None = None
    verdict_id: str | None = None
    file_sha: str | None = None


LedgerRow = FindingRow | VerdictRow | DispositionRow

_OMITTED_WHEN_EMPTY = frozenset(
    "agent_verdict lowered_by returned_ids not_checked current closes facts saved by verdict_id "
    "file_sha".split()
)


def as_stored(row: LedgerRow) -> dict[str, object]:
    fields = {"v": row.v, **msgspec.to_builtins(row)}
    return {name: v for name, v in fields.items() if v or name not in _OMITTED_WHEN_EMPTY}


def is_unknown_kind(row: object) -> bool:
    kind = row.get("kind") if isinstance(row, dict) else None
    return isinstance(kind, str) and kind not in ("finding", "verdict", "disposition")


def severity_rank(severity: str) -> int:
    return SEVERITIES.index(severity) if severity in SEVERITIES else len(SEVERITIES)
