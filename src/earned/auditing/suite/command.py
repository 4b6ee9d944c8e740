"""What a test command's exit code says beyond its tests, as when it lints or checks coverage."""

from msgspec.structs import replace

from earned.auditing.edits.changes import TestEdits
from earned.auditing.metric.audit import broken_command
from earned.auditing.metric.proof import MetricProof
from earned.auditing.metric_audit import MetricAudit
from earned.auditing.readings import Readings
from earned.auditing.split.split import Split
from earned.auditing.suite.cells import SuiteCells
from earned.auditing.suite.results import CellResults
from earned.auditing.unmeasured import unmeasured
from earned.config.scripts import steps
from earned.config.settings import Metric
from earned.languages.programs import COVERAGE_PROGRAMS
from earned.model.report import Status
from earned.model.verdict import Verdict


def judge_exit_code(
    audited: MetricAudit, readings: Readings, edits: TestEdits, metric: Metric, cells: SuiteCells
) -> None:
    """Add to `audited` what the command's other checks show."""
    head = cells.head.results
    verdicts = {found.verdict for found in audited.findings}
    if verdicts & {Verdict.FAIL, Verdict.GAMED}:
        return
    if head.fails_apart_from_its_tests:
        # With its last test deleted, a runner fails for having none. That is already reported.
        if head.by_id or not audited.findings:
            _judge_other_failure(audited, edits.split, metric, cells)
        return
    only_expectations = all(found.rule == "changed-expectation" for found in audited.findings)
    if head.succeeded and only_expectations:
        _prove_the_other_checks(audited, readings, edits, metric, cells)


def _judge_other_failure(
    audited: MetricAudit, split: Split, metric: Metric, cells: SuiteCells
) -> None:
    head = cells.head.results
    if head.has_red and not _is_a_new_failure(cells.base.results, head):
        also = "; ".join(head.reading.other_failures) or "another of its steps"
        audited.not_checked.append(f"{metric.name}: it may also fail, as it did before, for {also}")
        return
    if not cells.run_again(cells.head, None).fails_apart_from_its_tests:
        audited.not_checked.append(f"{metric.name}: its exit code differs between identical runs")
    elif _is_a_new_failure(cells.run_again(cells.base, None), head):
        audited.result.status = "regressed"
        audited.findings.append(broken_command(split, metric, head.reading))
    else:
        audited.result.status = "inconclusive"
        reason = "fails apart from its tests, and it failed before the change too"
        audited.findings.append(unmeasured(metric, head.reading, reason))


def _is_a_new_failure(base: CellResults, head: CellResults) -> bool:
    """Return whether base is known to be free of what fails head apart from its tests."""
    if base.fails_apart_from_its_tests:
        known = base.reading.other_failures
        return bool(known) and len(head.reading.other_failures) > len(known)
    # A red test may have kept base from reaching the step that fails at head.
    return base.reading.exit_code == 0 or bool(head.reading.other_failures)


def _prove_the_other_checks(
    audited: MetricAudit, readings: Readings, edits: TestEdits, metric: Metric, cells: SuiteCells
) -> None:
    """See whether the other checks pass only because their settings or suppressions changed."""
    split = edits.split
    failed_before = cells.base.results.fails_apart_from_its_tests
    fails_in_proof = cells.proof.results.fails_apart_from_its_tests
    may_be_suppressed = bool(split.suppressions) and _runs_other_checks(split, metric)
    if not (failed_before or fails_in_proof or may_be_suppressed):
        return
    status: Status = "improved" if failed_before else "unchanged"
    own = MetricAudit(replace(audited.result, status=status), by_test=True)
    # The new tests stay: they may be what brought coverage up to its threshold.
    MetricProof(own, readings, edits, metric, roles=("config", "grader")).run()
    if own.findings:
        audited.findings += own.findings
        audited.result = replace(own.result, status=audited.result.status)


def _runs_other_checks(split: Split, metric: Metric) -> bool:
    found = steps(split.base, metric.cmd)
    words = [word for step in found for word in step.words]
    measures_coverage = any(word in COVERAGE_PROGRAMS or word.startswith("--cov") for word in words)
    return len(found) > 1 or measures_coverage
