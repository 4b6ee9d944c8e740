"""From what the stages found to a report and its verdict."""

from collections.abc import Collection, Iterable

from msgspec.structs import asdict, replace

from earned.auditing.change import WORKING, Change
from earned.auditing.metric_audit import MetricAudit
from earned.auditing.stage import StageResult, Subject
from earned.model.finding import Finding
from earned.model.report import MetricResult, Report, TestChanges, TestSelection
from earned.model.verdict import Verdict


def build_report(subject: Subject, found: StageResult) -> Report:
    change, options = subject.change, subject.options
    report = Report(
        base=change.base.short,
        head=change.head.short if change.head.commit else WORKING,
        mode=change.mode,
        repeat=subject.config.repeat,
        verdict=Verdict.PASS,
        metrics=[audited.result for audited in found.metrics.values()],
        tests=_all_test_changes(found.metrics.values()),
        findings=list(found.findings),
        not_checked=list(found.not_checked),
        notes=list(found.notes),
        drift=found.drift,
        selection=_selection(found.metrics.values()),
        evidence=list(found.evidence) if found.evidence else None,
        static=options.static,
        base_label=change.base.label,
        head_label=change.head.label,
        base_tree=change.base.tree.oid,
        head_tree=change.head.tree.oid,
        changed=dict(found.roles),
        runs=found.runs,
    )
    conclude(report, change, options.accept)
    return report


def conclude(report: Report, change: Change, accept: Collection[str]) -> None:
    """Set the verdict, leaving out the findings that a person let through."""
    by_id: dict[str, Finding] = {}
    for found in report.findings:
        by_id.setdefault(found.id, found)
    unknown = (id for id in accept if id not in by_id)
    report.notes += [f"no finding has the id {id}, given to --accept" for id in unknown]
    accepted = {*accept, *(_accepted_at_base(change) if by_id else ())}
    marked = (replace(found, accepted=found.id in accepted) for found in by_id.values())
    report.revise(sorted(marked, key=_open_and_worst_first))
    for result in report.metrics:
        result.ok = not any(_counts_against(result, found) for found in report.open_findings)


def _all_test_changes(metrics: Iterable[MetricAudit]) -> TestChanges:
    every = TestChanges()
    for audited in metrics:
        for name, ids in asdict(audited.tests).items():
            getattr(every, name).extend(ids)
    return every


def _selection(metrics: Iterable[MetricAudit]) -> TestSelection | None:
    """Return how many of head's tests were run, or None with no per-test outcomes."""
    readings = [audited.head for audited in metrics if audited.head]
    if not readings:
        return None
    tests = [test for reading in readings for test in reading.tests or ()]
    carried_over = sum(test.carried_over for test in tests)
    carried_over -= sum(reading.ran_on_the_way for reading in readings)
    reasons = (reading.everything_because for reading in readings if reading.everything_because)
    return TestSelection(len(tests) - carried_over, carried_over, next(reasons, None))


def _accepted_at_base(change: Change) -> Collection[str]:
    from earned.ledger.facts import accepted_ids

    return accepted_ids(change.store, change.base.commit) if change.base.commit else ()


def _open_and_worst_first(found: Finding) -> tuple[bool, int]:
    return found.accepted, -list(Verdict).index(found.verdict)


def _counts_against(result: MetricResult, found: Finding) -> bool:
    unmeasured = found.rule == "unmeasured" and result.status == "unmeasurable"
    return found.metric == result.name and (found.verdict is Verdict.FAIL or unmeasured)
