"""The front matter of a verifier's report, restated as the fields of a verdict block."""

from collections.abc import Iterator
from typing import Any

from earned.ledger.loose import fields_of, items_of, text_of

VERIFIER = "pan-verifier"
JOINER = " — "


def as_block(matter: dict[str, Any], warnings: list[str]) -> dict[str, Any]:
    closed = items_of(fields_of(matter.get("re_verification")).get("gaps_closed"))
    return {
        "phase": text_of(matter.get("phase")).partition("-")[0] or None,
        "findings": [finding for finding in _findings(matter) if finding["summary"]],
        "not_checked": _not_checked(matter, warnings),
        "resolutions": [
            {
                "summary": text_of(gap) or text_of(fields_of(gap).get("truth")),
                "status": "resolved",
                "evidence": "listed in gaps_closed",
            }
            for gap in closed
        ],
    }


def facts_of(matter: dict[str, Any]) -> dict[str, bool]:
    gate = _gate(matter)
    return {"test_gate": gate == "passed"} if gate in ("passed", "failed") else {}


def _gate(matter: dict[str, Any]) -> str:
    return text_of(matter.get("test_gate")).lower()


def _findings(matter: dict[str, Any]) -> Iterator[dict[str, str]]:
    for gap in _entries(matter.get("gaps"), "truth"):
        partial = text_of(gap.get("status")).lower() == "partial"
        paths = [text_of(item.get("path")) for item in _entries(gap.get("artifacts"), "path")]
        said = (text_of(gap.get("truth")), text_of(gap.get("reason")))
        yield {
            "class": "partial" if partial else "missing",
            "severity": "medium" if partial else "high",
            "where": next(filter(None, paths), ""),
            "summary": JOINER.join(filter(None, said)),
        }
    for check in _entries(matter.get("human_verification"), "test"):
        test, expected = text_of(check.get("test")), text_of(check.get("expected"))
        summary = f"{test}{JOINER}expected: {expected}" if test and expected else test
        yield {"class": "human", "severity": "info", "summary": summary}
    for extra in _entries(matter.get("unrequested"), "path"):
        path = text_of(extra.get("path"))
        summary = text_of(extra.get("what")) or text_of(extra.get("why"))
        yield {
            "class": "unrequested",
            "severity": "low",
            "where": path,
            "summary": summary or (path and f"unrequested change to {path}"),
        }


def _entries(value: object, main_field: str) -> list[dict[str, Any]]:
    """A bare string stands for an entry that has only its main field."""
    return [item if isinstance(item, dict) else {main_field: item} for item in items_of(value)]


def _not_checked(matter: dict[str, Any], warnings: list[str]) -> list[dict[str, Any]]:
    entries = _entries(matter.get("not_checked"), "check")
    others = [e for e in entries if "test" not in text_of(e.get("check", e.get("gate"))).lower()]
    gate = _gate(matter)
    if gate in ("passed", "failed"):
        if others != entries:
            warnings.append("not_checked_contradicted")
        return others
    if gate != "skipped":
        warnings.append(f"test_gate_unknown: {gate}" if gate else "test_gate_unrecorded")
    elif others == entries:
        entries.append({"check": "tests", "reason": matter.get("test_gate_reason")})
    return entries
