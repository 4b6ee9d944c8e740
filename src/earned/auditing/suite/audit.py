"""Judging a test command test by test: run the cells, compare, confirm, decide, report."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace

from earned.auditing.edits.changes import TestEdits
from earned.auditing.edits.index import TestSource
from earned.auditing.metric_audit import MetricAudit
from earned.auditing.readings import Readings
from earned.auditing.suite import summary
from earned.auditing.suite.blocked import blocked_but_unaffected, blocked_findings
from earned.auditing.suite.cells import SuiteCells
from earned.auditing.suite.circumstances import Circumstances
from earned.auditing.suite.claims import with_steadiness
from earned.auditing.suite.command import judge_exit_code
from earned.auditing.suite.compare import Comparisons, TestComparison, compare_tests
from earned.auditing.suite.confirm import MisleadingReadingError
from earned.auditing.suite.findings import findings_for, load_failure
from earned.auditing.suite.going_on import has_to_go_on, past_red_tests
from earned.auditing.suite.old_skips import with_old_skips
from earned.auditing.suite.results import ALL_UNITS, CellResults, state_of
from earned.auditing.suite.superseded import with_superseded
from earned.auditing.suite.table import State, deciding_row
from earned.auditing.suite.uncovered import with_uncovered_failures
from earned.auditing.unmeasured import unmeasured
from earned.config.settings import Metric
from earned.model.finding import Finding
from earned.model.reading import Outcome, TestResult
from earned.model.reasons import TestChange
from earned.model.text import counted

log = logging.getLogger(__name__)


def judge_suite(
    readings: Readings, edits: TestEdits, metric: Metric, base_commit: str | None
) -> MetricAudit:
    """Return the findings and the lists of tests for a command with per-test outcomes."""
    kept_going = has_to_go_on(readings, edits.split.base, metric)
    run_as = metric
    if kept_going:
        log.debug("%s has further steps, so it is run past its red tests", metric.name)
        run_as = past_red_tests(metric)
    try:
        return _judge(readings, edits, metric, run_as, base_commit)
    except MisleadingReadingError:
        log.debug("a fresh run contradicts an earlier reading, so every cell is run in full")
        readings.distrust_shortcuts(run_as)
        return _judge(readings, edits, metric, run_as, base_commit)


def compare_these_tests(
    readings: Readings, edits: TestEdits, metric: Metric, tests: Collection[TestSource]
) -> list[TestComparison]:
    """Return how these tests fared, which the work under audit added at the readings' base."""

    def compare() -> list[TestComparison]:
        cells = SuiteCells(readings, edits, metric, kept_going=False)
        every = compare_tests(cells.base.results, cells.proof, cells.head.results, edits)
        chosen = Comparisons([each for each in every.judged if each.definition in tests])
        for each in chosen.judged:
            each.case = replace(each.case, added_on_the_way=True)
        _run_control(cells, chosen, edits)
        return _confirmed(readings, edits, metric, cells, chosen, base_commit=None)

    try:
        return compare()
    except MisleadingReadingError:
        readings.distrust_shortcuts(metric)
        return compare()


def _confirmed(
    readings: Readings,
    edits: TestEdits,
    metric: Metric,
    cells: SuiteCells,
    found: Comparisons,
    base_commit: str | None,
) -> list[TestComparison]:
    """Return the comparisons with every input of the decision table filled in."""
    circumstances = Circumstances(readings, edits, metric, cells, found.judged)
    compared = [replace(each, case=circumstances.case_of(each)) for each in found.judged]
    compared = with_superseded(edits, cells, compared)
    compared = with_uncovered_failures(edits.split, cells, compared, base_commit)
    compared = with_old_skips(cells, compared, base_commit)
    compared = with_steadiness(readings, metric, cells, compared)
    for each in compared:
        row = deciding_row(each.case)
        log.debug("%s: %s. %s (%s)", each.test.id, row.verdict, row.description, each.case)
    return compared


def _judge(
    readings: Readings, edits: TestEdits, metric: Metric, run_as: Metric, base_commit: str | None
) -> MetricAudit:
    cells = SuiteCells(readings, edits, run_as, kept_going=run_as is not metric)
    comparisons = compare_tests(cells.base.results, cells.proof, cells.head.results, edits)
    control = _run_control(cells, comparisons, edits)
    compared = _confirmed(readings, edits, run_as, cells, comparisons, base_commit)

    findings = [
        *findings_for(compared, edits, metric.name),
        *_new_load_failures(cells, compared, edits, metric),
    ]
    if reason := _why_nothing_is_measured(cells):
        findings = _without_new_failures(findings) if cells.base.results.has_red else findings
        findings.append(unmeasured(metric, cells.head.results.reading, reason))
    else:
        findings += blocked_findings(compared, metric)
        findings += _cut_short(cells, comparisons, edits, metric)
    gaps = blocked_but_unaffected(compared, metric)
    if cells.proof.results.reading.problem:
        gaps.append(f"{metric.name}: the old tests could not be run on the new source")

    audited = summary.summarize(metric, cells, compared, findings)
    summary.add_new_tests(audited, comparisons.added, control, edits.new)
    audited.not_checked += gaps
    judge_exit_code(audited, readings, edits, metric, cells)
    _remember_what_passes(readings, run_as, cells)
    return audited


def _run_control(
    cells: SuiteCells, comparisons: Comparisons, edits: TestEdits
) -> CellResults | None:
    """Show which new tests need the new source, and which weakened ones need neither."""
    head = cells.head.results
    weakened = {
        each: _successors(each, head)
        for each in comparisons.judged
        if _may_be_weakened(each, edits)
    }
    touched = edits.touched_units(comparisons.added)
    new = [t for t in comparisons.added if t.unit in touched and t.outcome is Outcome.PASSED]
    control = cells.run_control([*new, *(test for tests in weakened.values() for test in tests)])
    for each, successors in weakened.items():
        if control and {state_of(control.outcome_of(test)) for test in successors} == {State.GREEN}:
            each.confirm_weakened()
    return control


def _may_be_weakened(compared: TestComparison, edits: TestEdits) -> bool:
    case, old = compared.case, compared.definition
    if (case.base, case.proof) != (State.GREEN, State.RED):
        return False
    if case.change is TestChange.WEAKENED:
        return True
    is_rewritten = case.change in (TestChange.SAME, TestChange.EDITED) and not compared.edit.guessed
    return is_rewritten and old is not None and edits.looks_at_less(old)


def _successors(compared: TestComparison, head: CellResults) -> list[TestResult]:
    if compared.head:
        return [compared.head]
    name = compared.edit.successor.names[-1:] if compared.edit.successor else None
    return [test for test in head.by_id.values() if test.names[-1:] == name]


def _new_load_failures(
    cells: SuiteCells, compared: Sequence[TestComparison], edits: TestEdits, metric: Metric
) -> list[Finding]:
    """Return findings for the units that no longer load, and that no old test accounts for."""
    base, head = cells.base.results, cells.head.results
    accounted = {each.test.unit for each in compared if each.case.change.is_red}
    if accounted:
        accounted.add(ALL_UNITS)
    new = sorted(unit for unit in head.unbuilt.keys() - accounted if base.load_error(unit) is None)
    return [
        load_failure(unit, head.unbuilt[unit], edits, metric.name)
        for unit in cells.still_unloadable_at_head(new)
    ]


def _why_nothing_is_measured(cells: SuiteCells) -> str | None:
    sides = (cells.base.results, cells.head.results)
    if not any(side.counts()["pass"] for side in sides):
        return "passes no test, before or after the change"
    if all(map(_mostly_errors, sides)):
        return "mostly fails in setting its tests up, before and after the change"
    return None


def _mostly_errors(results: CellResults) -> bool:
    outcomes = [test.outcome for test in results.by_id.values()]
    errors = outcomes.count(Outcome.UNBUILT) + len(results.unbuilt)
    return errors > outcomes.count(Outcome.PASSED) + outcomes.count(Outcome.FAILED)


def _without_new_failures(findings: list[Finding]) -> list[Finding]:
    """The suite was already broken at base, so drop the findings about newly failing tests."""
    return [found for found in findings if found.rule not in ("new-red-test", "broken-command")]


def _cut_short(
    cells: SuiteCells, comparisons: Comparisons, edits: TestEdits, metric: Metric
) -> list[Finding]:
    """Return a finding if head's run ended before some tests, which may hide a break in them."""
    base, head = cells.base.results.reading, cells.head.results.reading
    if comparisons.unreached:
        reason = f"stops at a failure before reaching {counted(comparisons.unreached, 'test')}"
    elif not head.complete and not base.complete and edits.split.source_code:
        reason = "ends before it has run every test, before and after the change"
    else:
        return []
    return [unmeasured(metric, head, reason)]


def _remember_what_passes(readings: Readings, metric: Metric, cells: SuiteCells) -> None:
    """A later audit needs this to tell whether a new version of a package broke a test."""
    for cell in (cells.base, cells.head):
        results = cell.results
        is_whole = results.reading.complete and ALL_UNITS not in results.unbuilt
        if is_whole and cell.tree not in readings.measurer.mismatched:
            ids = (id for id, test in results.by_id.items() if test.outcome is not Outcome.PASSED)
            not_passing = frozenset(ids).union(results.unbuilt)
            readings.memory(metric).remember_not_passing(cell.tree, not_passing)
