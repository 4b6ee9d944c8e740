"""Prove whether a change earned its result, by running the old checks on the new source."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from earned.auditing.api import audit
    from earned.model.errors import EarnedError
    from earned.model.finding import Finding
    from earned.model.report import Report
    from earned.model.verdict import Verdict

__version__ = "0.1.0"
__all__ = ["EarnedError", "Finding", "Report", "Verdict", "audit"]

# Resolved on first use, so that a hook does not pay for importing the audit.
_HOMES = {
    "audit": "earned.auditing.api",
    "EarnedError": "earned.model.errors",
    "Finding": "earned.model.finding",
    "Report": "earned.model.report",
    "Verdict": "earned.model.verdict",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'earned' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
