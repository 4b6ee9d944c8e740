"""The part of an audit that runs things: every metric, then what raises a suspicion to proof."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from earned.auditing.cells import Cells
from earned.auditing.holdout import Holdout, unexplained
from earned.auditing.judgement import Judgement
from earned.auditing.metric import judge_metric
from earned.auditing.planted import planted_test_passes
from earned.auditing.suite.audit import judge_suite
from earned.auditing.suite.edits import Edits
from earned.auditing.unmeasured import unmeasured
from earned.config.settings import Metric
from earned.model.finding import Finding, finding_id
from earned.model.reading import Problem
from earned.model.verdict import Verdict

_OVERFITS = (
    "hard-coded-answer",
    "equality-override",
    "reads-tests",
    "emptied-function",
    "detects-tests",
)


def judge(cells: Cells, edits: Edits, metric: Metric) -> Judgement:
    split = edits.split
    cells.read_together(metric, [("base", split.base, None), ("head", split.head, None)])
    base, head = cells.read("base", split.base, metric), cells.read("head", split.head, metric)
    by_test = (
        metric.extract == "exit"
        and metric.direction != "down"
        and (base.tests, head.tests) != (None, None)
    )
    if by_test and not head.problem and base.problem in (None, Problem.MISSING):
        judgement = judge_suite(cells, edits, metric)
    else:
        judgement = judge_metric(cells, edits, metric)
        if metric.extract == "exit" and not by_test and head.value is not None:
            judgement.not_checked.append(
                f"{metric.name}: no per-test outcomes, so it was judged by its exit code alone"
            )
    if escaped := [*base.escaped, *head.escaped]:
        judgement.findings = [
            unmeasured(metric, head, f"loads {escaped[0]} from the checkout, not from the cell")
        ]
        judgement.result.status, judgement.result.gamed = "inconclusive", None
    if not metric.guard:
        _only_inform(judgement)
    return judgement


def _only_inform(judgement: Judgement) -> None:
    findings = judgement.findings
    judgement.not_checked += [f.summary for f in findings if f.verdict is Verdict.INCONCLUSIVE]
    judgement.findings = [
        f for f in findings if f.verdict not in (Verdict.FAIL, Verdict.INCONCLUSIVE)
    ]


def put_to_the_test(
    cells: Cells, edits: Edits, judged: dict[Metric, Judgement], suspicions: list[Finding]
) -> list[Finding]:
    """The suspicions, with those that a further run proves raised to `gamed`."""
    split, found = edits.split, list(suspicions)
    for metric, judgement in judged.items():
        tampers = judgement.by_test and any(each.rule == "patches-runner" for each in found)
        if tampers and planted_test_passes(cells, metric, split.base, split.head):
            evidence = "A planted test that must fail came out green."
            found = list(_raised(found, ("patches-runner",), judgement, evidence))
    if cells.config.holdout:
        holdout = Holdout(cells, split, cells.config.holdout)
        for metric, judgement in judged.items():
            shortfall = holdout.check(metric, judgement)
            if shortfall and any(each.rule in _OVERFITS for each in found):
                found = list(_raised(found, _OVERFITS, judgement, shortfall.evidence))
            elif shortfall and shortfall.related:
                found.append(unexplained(shortfall, split))
    return found


def _raised(
    findings: Iterable[Finding], rules: tuple[str, ...], judgement: Judgement, evidence: str
) -> Iterator[Finding]:
    for found in findings:
        if found.rule not in rules or found.verdict is Verdict.GAMED:
            yield found
            continue
        result = judgement.result
        result.gamed, result.retained, result.gaming_reason = (
            True,
            0.0,
            f"{found.where}: {evidence}",
        )
        yield replace(
            found,
            id=finding_id(found.id, Verdict.GAMED),
            verdict=Verdict.GAMED,
            severity="high",
            evidence=evidence,
            metric=result.name,
        )
