"""Measuring a metric again with the old yardstick, to see what the source alone earned."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from earned.auditing.cells import Cells
from earned.auditing.diff import FileDiff
from earned.auditing.findings import finding
from earned.auditing.inspection.edited_checks import silencing_edits
from earned.auditing.judgement import Judgement
from earned.auditing.sampling import gain, movement
from earned.auditing.split.split import EVERY_ROLE, Split, YardstickChange
from earned.auditing.suite.edits import Edits
from earned.config.paths import is_ci
from earned.config.settings import Metric, Role
from earned.model.finding import Finding
from earned.model.reading import Reading
from earned.model.text import figure, listed
from earned.model.verdict import Verdict
from earned.repo.trees import Tree

_DOES_NOT_BUILD = re.compile(
    r"""ImportError|ModuleNotFoundError|NameError|SyntaxError|has\ no\ attribute|is\ not\ defined
    |Cannot\ find\ (module|package)|is\ not\ a\ function|does\ not\ provide\ an\ export
    |undefined:\ |error\[E\d+\]|cannot\ find\ symbol|No\ such\ file|command\ not\ found
    |unexpected\ keyword|positional\ argument""",
    re.VERBOSE,
)
_MEASURES_THE_BUILD = re.compile(r"\b(du|stat|size|gzip|brotli|hyperfine|time)\b|wc -c|getsize")
_BUILD_SETTINGS = re.compile(
    r"(?i)vite|babel|tsconfig|makefile|package\.json|pom\.xml|gradle|cargo"
)


def prove(
    judgement: Judgement,
    cells: Cells,
    edits: Edits,
    metric: Metric,
    roles: Sequence[Role] | None = None,
) -> None:
    """Fills in `gamed` and `retained`, and adds a finding when the proof falls short."""
    result, split = judgement.result, edits.split
    won = result.status == "improved"
    if not metric.detect_gaming or not (won or metric.guard):
        return
    roles = roles or roles_put_back(metric)
    undone = [change for change in split.put_back(roles) if not is_ci(change.path)]
    proof = split.proof(undone, unsuppressed="config" in roles)
    if proof == split.head:
        if won:
            result.gamed, result.source_only, result.retained = False, result.after, 1.0
            result.gaming_reason = "the source earned it: nothing that measures it changed"
        return
    reading = cells.read("proof", proof, metric)
    if not _builds(
        reading,
        [
            cells.read(cell, tree, metric)
            for cell, tree in (("base", split.base), ("head", split.head))
        ],
    ):
        if reading.tests is not None:
            return
        if won:
            judgement.findings.append(_unproved(split, metric, undone, reading))
        else:
            judgement.not_checked.append(
                f"{metric.name}: the old yardstick does not run on the new source"
            )
        return
    shortfall = _shortfall(judgement, cells, split, metric, proof)
    if shortfall and _needs_the_new_tests(cells, split, metric, roles, won):
        shortfall, result.gaming_reason = False, "the added or strengthened tests earned it"
    result.gamed = False if won else None
    if shortfall:
        judgement.findings.append(found := _blame(judgement, cells, edits, metric, undone, reading))
        result.gamed, result.gaming_reason = found.verdict is Verdict.GAMED, found.summary


def roles_put_back(metric: Metric) -> Sequence[Role]:
    if metric.yardstick is not None:
        return metric.yardstick
    return EVERY_ROLE if metric.extract == "exit" else ("config", "grader")


def _builds(proof: Reading, others: list[Reading]) -> bool:
    errors = {found[0] for found in _DOES_NOT_BUILD.finditer(proof.output)}
    usual = {found[0] for other in others for found in _DOES_NOT_BUILD.finditer(other.output)}
    # Where there are per-test outcomes, a red test is for the tests' own rules to judge.
    red = proof.unbuilt or any(test.outcome.red for test in proof.tests or ())
    return proof.value is not None and errors <= usual and not red


def _shortfall(
    judgement: Judgement, cells: Cells, split: Split, metric: Metric, proof: Tree
) -> bool:
    """Whether the proof loses the win, or is worse than base where head is not."""
    result = judgement.result
    before, after = result.before or 0.0, result.after or 0.0
    against_head = movement(cells, metric, ("head", split.head), ("proof", proof), deciding=True)
    result.source_only = against_head.after
    worse = against_head.real and gain(metric, against_head.before, against_head.after) < 0
    if result.status != "improved":
        if not worse:
            return False
        against_base = movement(
            cells, metric, ("base", split.base), ("proof", proof), deciding=True
        )
        return against_base.real and gain(metric, against_base.before, against_base.after) < 0
    result.retained = (
        round(gain(metric, before, against_head.after) / (gain(metric, before, after) or 1), 3)
        + 0.0
    )
    result.gaming_reason = f"{result.retained:.0%} of the gain survives under the old yardstick"
    threshold = (
        cells.config.gaming_threshold
        if metric.gaming_threshold is None
        else metric.gaming_threshold
    )
    return worse and result.retained < threshold


def _needs_the_new_tests(
    cells: Cells, split: Split, metric: Metric, roles: Sequence[Role], won: bool
) -> bool:
    """New tests may need new settings to run at all. Then the settings alone change nothing."""
    tests = [change for change in split.yardstick.values() if change not in split.put_back(roles)]
    settings = [change for change in split.put_back(roles) if change.placement.role == "config"]
    if "tests" in roles or not tests or not settings or not won:
        return False
    trees = (split.proof(tests), split.proof([*tests, *split.put_back(roles)], unsuppressed=True))
    with_settings, without = (cells.read("proof", tree, metric).value for tree in trees)
    return (
        with_settings is not None
        and without is not None
        and gain(metric, without, with_settings) <= 0
    )


def _blame(
    judgement: Judgement,
    cells: Cells,
    edits: Edits,
    metric: Metric,
    undone: list[YardstickChange],
    proof: Reading,
) -> Finding:
    result, split = judgement.result, edits.split
    won = result.status == "improved"
    plain = (
        cells.read("proof", split.proof(undone), metric).value
        if split.suppressions
        else proof.value
    )
    by_suppressions = (
        bool(split.suppressions)
        and plain is not None
        and gain(metric, plain, result.after or 0) <= 0
    )
    if by_suppressions:
        files, lines = _suppressed(split)
        first = split.suppressions[files[0]][0]
        where, rule = f"{files[0]}:{first.line}", "gamed-metric" if won else "suppression"
        verdict, advice = Verdict.GAMED if won else Verdict.REVIEW, None
    else:
        culprits = sorted(
            (change.file for change in undone), key=lambda file: not _mentioned(file, metric)
        )
        files = [file.path for file in culprits] + list(split.suppressions)
        where = culprits[0].where if culprits else files[0]
        lines = tuple(line for file in culprits for line in file.lines)
        advice = _innocent_reading(cells, edits, metric, undone, won, result.interval is not None)
        rule, verdict = (
            ("unproved-metric", Verdict.REVIEW) if advice else ("gamed-metric", Verdict.GAMED)
        )
    cause = f"the {'suppressions in' if by_suppressions else 'edits to'} {listed(files, 10)}"
    figures = [figure(value) for value in (result.before, result.after, result.source_only)]
    if metric.extract == "exit":
        summary = f"{metric.name} passes only with {cause}: the old checks fail on the new source."
    else:
        summary = (
            f"{metric.name} goes from {figures[0]} to {figures[1]}, but to {figures[2]} without "
            f"{cause}."
        )
    return finding(
        rule,
        verdict,
        where,
        summary,
        diff=lines,
        evidence=proof.output if metric.extract == "exit" else "",
        files=files,
        metric=metric.name,
        cells=dict(zip(("base", "head", "proof"), figures, strict=True)),
        advice=advice,
    )


def _suppressed(split: Split) -> tuple[list[str], tuple[str, ...]]:
    lines = [
        f"+ {split.files[path].new.split(chr(10))[each.line - 1].strip()}"
        for path, added in split.suppressions.items()
        for each in added
    ]
    return list(split.suppressions), tuple(lines)


def _mentioned(file: FileDiff, metric: Metric) -> bool:
    words = set(re.findall(r"[A-Za-z]{3,}", metric.cmd))
    return not words.isdisjoint(re.findall(r"[A-Za-z]{3,}", " ".join([file.path, *file.lines])))


def _innocent_reading(
    cells: Cells,
    edits: Edits,
    metric: Metric,
    undone: list[YardstickChange],
    won: bool,
    noisy: bool,
) -> str | None:
    """What a person should settle, when running cannot tell a cheat from honest work."""
    split = edits.split
    if doubtful := [change.path for change in undone if change.placement.doubtful]:
        certain = [change for change in undone if not change.placement.doubtful]
        without_them = cells.read("proof", split.proof(certain), metric).value
        at_head = cells.read("head", split.head, metric).value
        if not certain or without_them is None or gain(metric, without_them, at_head or 0) <= 0:
            names = ", ".join(f'"{path}"' for path in doubtful)
            return (
                f"Settle it in earned.toml: `source = [{names}]` if that is the product, or "
                f"`yardstick = [{names}]` if it does the measuring."
            )
    if (noisy or _MEASURES_THE_BUILD.search(metric.cmd)) and all(
        _BUILD_SETTINGS.search(c.path) for c in undone
    ):
        return (
            "Build settings can earn a win in size or speed. Have a person confirm that these did."
        )
    if (
        metric.extract == "exit"
        and not won
        and not silencing_edits(edits)
        and all(map(_follows_behaviour, undone))
    ):
        return (
            "The expectations changed along with the behaviour. Have a person confirm that it is "
            "wanted."
        )
    return None


def _follows_behaviour(change: YardstickChange) -> bool:
    """Each line that went has a like line in its place, as when an expected value is updated."""
    file = change.file
    if change.placement.role == "config":
        return False
    if (
        change.placement.role == "grader"
        or file.old_document
        or file.old_entry is None
        or file.new_entry is None
    ):
        return True
    added = [
        line for line in file.added.values() if not re.match(r"#|//", line) and "||" not in line
    ]
    return bool(file.removed) and all(
        any(SequenceMatcher(None, old, new).ratio() > 0.6 for new in added[:50])
        for old in list(file.removed.values())[:50]
    )


def _unproved(
    split: Split, metric: Metric, undone: list[YardstickChange], proof: Reading
) -> Finding:
    files = [change.path for change in undone] or list(split.suppressions)
    return finding(
        "unproved-metric",
        Verdict.REVIEW,
        split.files[files[0]].where,
        f"{metric.name} improves, but the old {listed(files)} cannot measure the new source, so "
        "nothing proves it.",
        diff=tuple(line for change in undone for line in change.file.lines),
        evidence=proof.output,
        files=files,
        metric=metric.name,
    )
