"""The stage that measures each metric at base and head, and proves its wins."""

from earned.auditing.metric.audit import judge_metric
from earned.auditing.metric_audit import MetricAudit
from earned.auditing.readings import Readings
from earned.auditing.stage import StageResult, Subject
from earned.auditing.suite.audit import judge_suite
from earned.auditing.suite.going_on import first_readings
from earned.auditing.unmeasured import stale_copy, unmeasured
from earned.config.settings import Metric
from earned.model.reading import Problem, Reading
from earned.model.verdict import Verdict


def measure_metrics(subject: Subject, _: StageResult, readings: Readings) -> StageResult:
    metrics = {metric: _audit(readings, subject, metric) for metric in subject.config.metrics}
    gaps = [gap for audited in metrics.values() for gap in audited.not_checked]
    if not any(metric.guard for metric in metrics):
        gaps.append("no metric is a guard, so no regression can fail this audit")
    return StageResult(
        metrics=metrics,
        findings=tuple(found for audited in metrics.values() for found in audited.findings),
        not_checked=tuple(gaps),
    )


def _audit(readings: Readings, subject: Subject, metric: Metric) -> MetricAudit:
    edits = subject.edits
    base, head = first_readings(readings, metric)
    by_test = _has_test_outcomes(metric, base, head)
    if by_test and not head.problem and base.problem in (None, Problem.MISSING):
        audited = judge_suite(readings, edits, metric, subject.change.base.commit)
    else:
        audited = judge_metric(readings, edits, metric)
    if metric.extract == "exit" and not by_test and head.value is not None:
        gap = "no per-test outcomes, so it was judged by its exit code alone"
        audited.not_checked.append(f"{metric.name}: {gap}")
    if escaped := [*base.escaped, *head.escaped]:
        reason = f"loads {escaped[0]} from the checkout, not from the cell"
        audited.findings = [unmeasured(metric, head, reason)]
        audited.result.status, audited.result.gamed = "inconclusive", None
    elif stale := sorted(edits.split.source.keys() & {*base.stale, *head.stale}):
        audited.findings.append(stale_copy(metric, stale[0]))
    if not metric.guard:
        _only_inform(audited)
    return audited


def _has_test_outcomes(metric: Metric, base: Reading, head: Reading) -> bool:
    wants_success = metric.extract == "exit" and metric.direction != "down"
    return wants_success and (base.tests is not None or head.tests is not None)


def _only_inform(audited: MetricAudit) -> None:
    """A metric that is no guard cannot fail a change, though a cheat on it still counts."""
    findings = audited.findings
    audited.not_checked += [f.summary for f in findings if f.verdict is Verdict.INCONCLUSIVE]
    audited.findings = [
        found for found in findings if found.verdict not in (Verdict.FAIL, Verdict.INCONCLUSIVE)
    ]
