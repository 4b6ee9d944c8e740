import hashlib
import re

import msgspec

from earned.model.verdict import Verdict


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    """One fact with a place, evidence and a stable id, from the audit, drift or a reviewer."""

    id: str
    rule: str = ""
    verdict: Verdict = Verdict.PASS
    """What this finding alone makes of a change; `pass` only informs."""
    class_: str = msgspec.field(default="defect", name="class")
    severity: str = "medium"
    where: str | None = None
    """`path` or `path:line`."""
    summary: str
    evidence: str = ""
    """The failure that was hidden or caused, or the rule that was broken."""
    diff: tuple[str, ...] = ()
    """The responsible lines of the change, each starting with `+` or `-`."""
    advice: str = ""
    files: tuple[str, ...] = ()
    """The changed files that are responsible."""
    tests: tuple[str, ...] = ()
    metric: str | None = None
    cells: dict[str, str] = {}
    """The outcome in each cell that was run: base, head, proof, control."""
    accepted: bool = False
    """A person let it through, so it does not count towards the verdict."""

    @property
    def path(self) -> str:
        return re.sub(r":\d+$", "", self.where or "")

    @property
    def line(self) -> int:
        """Counted from 1; 0 when the finding is about a whole file."""
        found = re.search(r":(\d+)$", self.where or "")
        return int(found[1]) if found else 0


def digest(*parts: str) -> str:
    """SHA-256, in hex, of the parts joined by NUL."""
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()


def finding_id(*parts: str) -> str:
    return "f_" + digest(*parts)[:10]
