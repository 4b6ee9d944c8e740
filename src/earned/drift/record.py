"""Keeping a drift check: its score for the trend, its violations for the ledger."""

from functools import cache
from pathlib import Path

from earned.drift.checkout import Checkout
from earned.drift.result import DriftResult
from earned.ledger.folder import LEDGERS, STATE
from earned.ledger.outcomes import DRIFT_SCORES, record_drift


def record(checkout: Checkout, result: DriftResult) -> None:
    """Raises StoreError when the records cannot be written."""
    root = checkout.repository.root
    if result.violations or any((root / ledger).exists() for ledger in LEDGERS):
        _record_findings(checkout, result)
    if result.files_checked and result.conventions_loaded:
        record_drift(
            root,
            score=result.drift_score,
            verdict=result.verdict,
            violations=result.violation_count,
            files_checked=result.files_checked,
            by_rule=result.by_rule,
        )


def _record_findings(checkout: Checkout, result: DriftResult) -> None:
    from earned.ledger.facts import DRIFT, OpenFact, record_facts

    root = checkout.repository.root
    last_check = _modified(root / STATE / DRIFT_SCORES)

    @cache
    def still_there(path: str) -> set[str]:
        return {each.id for each in checkout.check_files([str(root / path)], None).violations}

    def is_fixed(fact: OpenFact) -> bool:
        """Once committed it is no longer an added line, so the whole file must be clear of it."""
        file = root / fact.path
        if not file.exists():
            return True
        was_edited = file.is_file() and _modified(file) >= last_check
        return was_edited and ".." not in file.parts and fact.id not in still_there(fact.path)

    # No later check could show that an edit to a protected path was undone, so only lines are kept.
    findings = [finding for finding in result.findings if finding.line]
    record_facts(checkout.repository, DRIFT, findings, is_fixed)


def _modified(path: Path) -> float:
    return path.stat().st_mtime if path.exists() else 0
