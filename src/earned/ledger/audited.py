"""What our latest audit of the present tree says, as a fact to hold a reviewer's verdict to."""

from collections.abc import Collection
from itertools import islice

from earned.git.objects import has_object
from earned.git.repository import Repository
from earned.git.trees import FileChange, Tree, TreeStore
from earned.model.verdict import Verdict
from earned.records.folder import PLANNING
from earned.records.outcomes import AuditRow, read_audits

_RECENT_AUDITS = 200
_RECENT_TREES = 20


def audit_holds(repository: Repository, reports: Collection[str]) -> bool | None:
    """False when the working tree was found red or gamed, and None when it was not audited.

    Writing a review changes the tree, so `reports`, plans and added Markdown files are left out
    of the comparison.
    """
    measured = filter(_measured_a_tree, read_audits(repository.root, newest_first=True))
    audits = list(islice(measured, _RECENT_AUDITS))
    if not audits:
        return None
    store = TreeStore(repository)
    working = store.working()
    trees = list(dict.fromkeys(audit.head_tree for audit in audits))[:_RECENT_TREES]
    same = {tree for tree in trees if _same_code(store.tree(tree), working, reports)}
    of_this_tree = [audit for audit in audits if audit.head_tree in same]
    # Comparing a tree with itself can show that it is red, but not that it is free of cheats.
    decisive = [a for a in of_this_tree if a.base_tree != a.head_tree or _is_red(a)] or of_this_tree
    return not _is_red(decisive[0]) if decisive else None


def _is_red(audit: AuditRow) -> bool:
    if audit.verdict in (Verdict.FAIL, Verdict.GAMED) or audit.tests.still_failing:
        return True
    failing = any(m.guard and m.direction == "pass" and m.after == 0 for m in audit.metrics)
    return failing and not audit.tests.flaky


def _measured_a_tree(audit: AuditRow) -> bool:
    return bool(audit.head_tree) and not audit.static and audit.verdict != Verdict.INCONCLUSIVE


def _same_code(audited: Tree, working: Tree, reports: Collection[str]) -> bool:
    if not has_object(audited.store.git, audited.oid):
        # The cache that held the audited tree has been cleared.
        return False
    changes = audited.changes_to(working)
    return all(change.path in reports or _is_plan_or_note(change) for change in changes)


def _is_plan_or_note(change: FileChange) -> bool:
    added_notes = change.old is None and change.path.lower().endswith(".md")
    return added_notes or PLANNING in change.path.split("/")
