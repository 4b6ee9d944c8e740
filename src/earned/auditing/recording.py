"""Putting an audit on the record, and its findings in the ledger."""

from earned.auditing.engine import Audit
from earned.git.commits import subject_of
from earned.ledger.facts import AUDIT, DRIFT, OpenFact, record_facts
from earned.model.errors import EarnedError
from earned.model.finding import Finding
from earned.model.report import Report
from earned.model.rules import RULES
from earned.model.verdict import Verdict
from earned.records.outcomes import LatestSightings, record_audit


def record(
    audit: Audit, *, agent: str | None = None, label: str | None = None, result: str | None = None
) -> None:
    """A record that cannot be written is noted in the report, and never changes its verdict."""
    report, repository = audit.report, audit.change.store.repository
    if not audit.config.record or report.static:
        return
    commit = audit.change.head.commit
    subject = subject_of(repository.git, commit) if commit else None
    drifts = [found for found in report.findings if found.rule.startswith("drift:") and found.line]
    facts = [
        found
        for found in report.findings
        if not found.rule.startswith("drift:")
        if found.verdict not in (Verdict.PASS, Verdict.INCONCLUSIVE)
    ]
    try:
        record_audit(
            repository.root, report, agent=agent, label=label, result=result, subject=subject
        )
        # The ledger speaks of the checkout. Another commit neither opens nor closes a finding.
        if commit and commit != repository.commit("HEAD"):
            return
        history = LatestSightings(repository.root)
        record_facts(repository, AUDIT, facts, lambda fact: _holds(audit, fact, history))
        if drifts:
            record_facts(repository, DRIFT, drifts, lambda _: False)
    except (EarnedError, OSError) as error:
        report.notes.append(f"this run was not recorded: {error}")


def _holds(audit: Audit, fact: OpenFact, history: LatestSightings) -> bool:
    """Whether this audit shows that an earlier finding no longer stands.

    A cheat that was committed is part of the next base, and so is not reported again. Its absence
    from a report therefore shows nothing: the offending edit itself has to be gone.
    """
    report = audit.report
    if report.verdict is Verdict.INCONCLUSIVE:
        return False
    if fact.rule in ("broken-test", "new-red-test") and fact.tests:
        return audit.passing.issuperset(fact.tests)
    if fact.rule == "broken-command":
        return any(m.name == fact.metric and m.after and m.ok for m in report.metrics)
    sighting = history.of(fact.id)
    return sighting is not None and _was_undone(audit, fact, *sighting)


def _was_undone(audit: Audit, fact: OpenFact, found: Finding, row: Report) -> bool:
    head = audit.change.head.tree
    if any((f.rule, f.path) == (fact.rule, fact.path) for f in audit.report.findings):
        return False
    if row.base_tree == audit.report.base_tree:
        return True  # The same starting point, audited again, no longer shows it.
    if fact.rule == "regressed-metric":
        return _has_recovered(fact.metric, row, audit.report)
    lines = {line.strip() for path in fact.files for line in head.text(path).split("\n")}
    added, removed = ({line[2:] for line in found.diff if line[0] == sign} for sign in "+-")
    still_there = bool(added) and added <= lines
    undone = bool(found.diff) and not still_there and removed <= lines
    needs_its_tests = fact.rule in RULES and RULES[fact.rule].about_a_test
    return undone and (not needs_its_tests or audit.passing.issuperset(fact.tests))


def _has_recovered(metric: str | None, then: Report, now: Report) -> bool:
    was = next((result for result in then.metrics if result.name == metric), None)
    value = next((result.after for result in now.metrics if result.name == metric), None)
    if was is None or was.before is None or value is None:
        return False
    return value <= was.before if was.direction == "down" else value >= was.before
