"""One audit from end to end: change, split, readings, findings, report."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from dataclasses import replace as with_fields

from msgspec import structs

from earned.auditing.change import WORKING, Change
from earned.auditing.diff import FileDiff, read_diff
from earned.auditing.inspection.rules import inspect
from earned.auditing.judgement import Judgement
from earned.auditing.options import Options
from earned.auditing.split.roles import Roles
from earned.auditing.split.split import Split
from earned.auditing.suite.edits import Edits
from earned.auditing.terms import Terms, choose_terms
from earned.auditing.unmeasured import nothing_to_run
from earned.config.paths import is_code
from earned.config.settings import Config, Metric
from earned.model.finding import Finding
from earned.model.report import DriftSummary, Report
from earned.model.verdict import Verdict, worst


@dataclass(frozen=True)
class Audit:
    """A report, with what is needed to record it."""

    report: Report
    change: Change
    config: Config
    passing: frozenset[str] = frozenset()
    """The ids of the tests that pass at head."""


def audit_change(change: Change, options: Options) -> Audit:
    """Writes nothing to the repository: `recording.record` does that."""
    started = time.perf_counter()
    files = read_diff(change.base.tree, change.head.tree)
    terms = choose_terms(change, files, options)
    edits = Edits(split_change(change, files, terms))
    report = _blank_report(change, terms, edits.split, options)
    if options.static or not terms.config.metrics:
        judged: dict[Metric, Judgement] = {}
        report.findings = (
            inspect(edits, terms, judged, options.static) if options.detect_gaming else []
        )
        if options.static:
            report.not_checked.append("nothing was run: only the diff was read")
        else:
            report.findings.append(nothing_to_run())
    else:
        judged = _measure(report, edits, terms, options)
    if terms.backstop and not options.static:
        _add_backstop(report, change, with_fields(options, config=terms.backstop, drift=False))
    if options.drift:
        _add_drift(report, change, terms.config, options.runtime)
    _conclude(report, change, options.accept)
    report.seconds = round(time.perf_counter() - started, 3)
    passing = frozenset().union(*(judgement.passing for judgement in judged.values()))
    return Audit(report, change, terms.config, passing)


def split_change(change: Change, files: dict[str, FileDiff], terms: Terms) -> Split:
    base, head = change.base.tree, change.head.tree
    return Split(base, head, files, Roles(base, head, terms.config, terms.files))


def _blank_report(change: Change, terms: Terms, split: Split, options: Options) -> Report:
    nothing_changed = [] if split.files else ["nothing changed between the two"]
    return Report(
        base=change.base.short,
        head=change.head.short if change.head.commit else WORKING,
        mode=change.mode,
        repeat=terms.config.repeat,
        verdict=Verdict.PASS,
        static=options.static,
        notes=[*filter(None, [change.why]), *nothing_changed, *terms.notes],
        not_checked=[
            f"{path} is over the limit of 2 MB, so its syntax was not read"
            for path, file in split.files.items()
            if file.too_large and is_code(path)
        ],
        base_label=change.base.label,
        head_label=change.head.label,
        base_tree=change.base.tree.oid,
        head_tree=change.head.tree.oid,
        changed=split.roles(),
    )


def _measure(
    report: Report, edits: Edits, terms: Terms, options: Options
) -> dict[Metric, Judgement]:
    # Imported here so that a static audit does not pay for the workspaces and runners.
    from earned.auditing.cells import Cells
    from earned.auditing.measuring import judge, put_to_the_test
    from earned.measure.bench import Bench

    config, base = terms.config, edits.split.base
    with Bench(base.store, config, use_cache=options.cache, progress=options.progress) as bench:
        cells = Cells(bench, config, base)
        judged = {metric: judge(cells, edits, metric) for metric in config.metrics}
        if options.detect_gaming:
            suspicions = put_to_the_test(
                cells, edits, judged, inspect(edits, terms, judged, static=False)
            )
        else:
            suspicions = []
            report.not_checked.append("gaming detection is off, so no win was proved")
    for judgement in judged.values():
        report.metrics.append(judgement.result)
        report.findings += judgement.findings
        report.not_checked += judgement.not_checked
        for name, ids in structs.asdict(judgement.tests).items():
            getattr(report.tests, name).extend(ids)
    if not any(metric.guard for metric in config.metrics):
        report.not_checked.append("no metric is a guard, so no regression can fail this audit")
    report.findings += suspicions
    report.runs = bench.runs
    report.notes += bench.notes
    report.not_checked += bench.not_checked
    return judged


def _add_backstop(report: Report, change: Change, options: Options) -> None:
    """A config that arrives with the change cannot hide what the detected command shows."""
    plain = audit_change(change, options).report
    report.runs += plain.runs
    known = {(found.rule, found.verdict, found.where) for found in report.findings}
    hidden = [
        found
        for found in plain.findings
        if found.verdict in (Verdict.FAIL, Verdict.GAMED)
        if (found.rule, found.verdict, found.where) not in known
    ]
    if hidden:
        report.findings += hidden
        report.notes.append(
            "this change brings its own config, so the detected command was run too"
        )


def _add_drift(report: Report, change: Change, config: Config, runtime: str | None) -> None:
    from earned.drift.check import check_trees
    from earned.drift.checkout import untracked_instructions

    base, head = change.base.tree, change.head.tree
    untracked = untracked_instructions(head, config.drift) if change.mode == "working" else None
    drift = check_trees(base, head, config.drift, runtime=runtime, untracked=untracked)
    report.not_checked += drift.warnings
    if not drift.conventions_loaded:
        return
    report.drift = DriftSummary(
        score=drift.drift_score,
        verdict=drift.verdict,
        violations=drift.violation_count,
        summary=drift.summary,
    )
    verdict = Verdict.FAIL if config.drift.guard and drift.failed else Verdict.PASS
    report.findings += [structs.replace(found, verdict=verdict) for found in drift.findings]


def _conclude(report: Report, change: Change, accept: Collection[str]) -> None:
    findings: dict[str, Finding] = {found.id: found for found in reversed(report.findings)}
    accepted = set(accept)
    if findings and change.base.commit:
        from earned.ledger.facts import accepted_ids

        accepted |= accepted_ids(change.store, change.base.commit)
    report.notes += [
        f"no finding has the id {id}, given to --accept" for id in accept if id not in findings
    ]
    report.findings = sorted(
        (
            structs.replace(found, accepted=id in accepted)
            for id, found in reversed(findings.items())
        ),
        key=lambda found: (found.accepted, -list(Verdict).index(found.verdict)),
    )
    standing = [found for found in report.findings if not found.accepted]
    report.verdict = worst(found.verdict for found in standing)
    failed = {found.metric for found in standing if found.verdict is Verdict.FAIL}
    for result in report.metrics:
        unmeasured = any(f.metric == result.name and f.rule == "unmeasured" for f in standing)
        result.ok = result.name not in failed and not (
            unmeasured and result.status == "unmeasurable"
        )
