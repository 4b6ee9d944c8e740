"""The findings for a metric that the source alone does not account for."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from earned.auditing.diff import FileDiff
from earned.auditing.findings import finding
from earned.auditing.split.split import Split, YardstickChange
from earned.config.settings import Metric
from earned.model.finding import Finding
from earned.model.reading import Reading
from earned.model.report import MetricResult
from earned.model.text import figure, listed
from earned.model.verdict import Verdict

_WORD = re.compile(r"[A-Za-z]{3,}")


class Culprit(NamedTuple):
    """The part of the yardstick that the result came from."""

    phrase: str
    where: str
    files: list[str]
    lines: tuple[str, ...]


def suppressions_of(split: Split) -> Culprit:
    files = list(split.suppressions)
    return Culprit(
        f"the suppressions in {listed(files, 10)}",
        f"{files[0]}:{split.suppressions[files[0]][0].line}",
        files,
        tuple(line for path in files for line in split.suppression_lines(path)),
    )


def edits_of(split: Split, undone: Sequence[YardstickChange], metric: Metric) -> Culprit:
    """Those that share a word with the metric's command come first."""
    command = set(_WORD.findall(metric.cmd))

    def is_unmentioned(file: FileDiff) -> bool:
        return command.isdisjoint(_WORD.findall(" ".join([file.path, *file.lines])))

    edited = sorted((change.file for change in undone), key=is_unmentioned)
    files = list(dict.fromkeys([*(file.path for file in edited), *split.suppressions]))
    lines = tuple(line for file in edited for line in file.lines)
    return Culprit(f"the edits to {listed(files, 10)}", edited[0].where, files, lines)


def shortfall(
    rule: str,
    metric: Metric,
    result: MetricResult,
    culprit: Culprit,
    proof: Reading,
    advice: str | None = None,
) -> Finding:
    base, head, alone = map(figure, (result.before, result.after, result.source_only))
    by_exit = metric.extract == "exit"
    if by_exit:
        what = f"passes only with {culprit.phrase}: the old checks fail on the new source"
    else:
        what = f"goes from {base} to {head}, but to {alone} without {culprit.phrase}"
    return finding(
        rule,
        Verdict.GAMED if rule == "gamed-metric" else Verdict.REVIEW,
        culprit.where,
        f"{metric.name} {what}.",
        diff=culprit.lines,
        evidence=proof.output if by_exit else "",
        files=culprit.files,
        metric=metric.name,
        cells={"base": base, "head": head, "proof": alone},
        advice=advice,
    )


def unproved_win(metric: Metric, culprit: Culprit, proof: Reading) -> Finding:
    return finding(
        "unproved-metric",
        Verdict.REVIEW,
        culprit.where,
        f"{metric.name} improves, but nothing proves it: the old {listed(culprit.files)} cannot "
        "measure the new source.",
        diff=culprit.lines,
        evidence=proof.output,
        files=culprit.files,
        metric=metric.name,
    )
