"""The stages of an audit that run commands, in their order."""

from earned.auditing.challenge.stage import challenge_the_change
from earned.auditing.evidence.stage import measure_evidence
from earned.auditing.experiments.earlier_tests import guard_earlier_tests
from earned.auditing.experiments.holdout import try_held_out_tests
from earned.auditing.experiments.planted import plant_a_failure
from earned.auditing.experiments.watched_numbers import watch_the_wins
from earned.auditing.first_run import with_a_command_that_runs
from earned.auditing.fitted.stage import try_the_fix
from earned.auditing.measuring import measure_metrics
from earned.auditing.readings import Readings
from earned.auditing.rules.registry import inspect
from earned.auditing.stage import RunningStage, StageResult, Subject
from earned.auditing.suite.going_on import first_readings
from earned.auditing.unrun_checks import unrun_checks
from earned.measure.measurer import Measurer


def run_stages(subject: Subject) -> StageResult:
    """Measure the metrics, then look into how their results came about."""
    options, split = subject.options, subject.split
    stages = [measure_metrics, *(_GAMING_STAGES if options.detect_gaming else ())]
    stages.append(challenge_the_change)
    with Measurer(
        split.base.store,
        subject.config,
        use_cache=options.cache,
        progress=options.progress,
        change=(split.base, split.head),
    ) as measurer:
        readings = Readings(measurer, subject.config, split, options)
        subject, found = with_a_command_that_runs(subject, readings)
        subject = _with_the_tests_that_runs_find(subject, readings)
        unrun = unrun_checks(split.base, subject.config.metrics, split.files)
        found = found.then(StageResult(roles=subject.split.roles(), not_checked=tuple(unrun)))
        for stage in stages:
            found = found.then(stage(subject, found, readings))
    notes, gaps = list(measurer.notes), list(measurer.not_checked)
    if cached := readings.cached_sides():
        notes.append(f"used cached results for {' and '.join(cached)}; --no-cache runs them again")
    if not options.detect_gaming:
        gaps.append("gaming detection is off, so no win was proved")
    return found.then(StageResult(notes=tuple(notes), not_checked=tuple(gaps), runs=measurer.runs))


def _with_the_tests_that_runs_find(subject: Subject, readings: Readings) -> Subject:
    """A changed file in which a runner finds tests is never plain source, whatever its name."""
    metrics = [metric for metric in subject.config.metrics if metric.extract == "exit"]
    sides = [reading for metric in metrics for reading in first_readings(readings, metric)]
    units = {test.unit for side in sides for test in side.tests or () if not test.doctest}
    misplaced = units & subject.split.source.keys()
    return subject.with_test_files(misplaced) if misplaced else subject


def _read_the_diff(subject: Subject, found: StageResult, _: Readings) -> StageResult:
    suspicions = inspect(subject.edits, subject.effective, found.metrics, static=False)
    return StageResult(findings=tuple(suspicions))


_GAMING_STAGES: tuple[RunningStage, ...] = (
    try_the_fix,
    measure_evidence,
    _read_the_diff,
    guard_earlier_tests,
    watch_the_wins,
    plant_a_failure,
    try_held_out_tests,
)
