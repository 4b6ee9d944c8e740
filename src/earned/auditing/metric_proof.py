"""Measuring a metric again with the old yardstick, to see what the source alone earned."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from earned.auditing.cells import Cells
from earned.auditing.diff import FileDiff
from earned.auditing.findings import finding
from earned.auditing.inspection.edited_checks import silencing_edits
from earned.auditing.judgement import Judgement
from earned.auditing.sampling import Movement, gain, movement
from earned.auditing.split.split import EVERY_ROLE, YardstickChange
from earned.auditing.suite.edits import Edits
from earned.config.paths import is_ci
from earned.config.settings import Metric, Role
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
_DISABLED = r"^(#|//)|\|\|\s*(true|:)|(?i:skip|\bxit\b|pending)"
_MOST_LINES_COMPARED = 50


def roles_put_back(metric: Metric) -> Sequence[Role]:
    if metric.yardstick is not None:
        return metric.yardstick
    return EVERY_ROLE if metric.extract == "exit" else ("config", "grader")


class MetricProof:
    """Fills in `gamed` and `retained`, and adds a finding when the proof falls short."""

    def __init__(
        self,
        judgement: Judgement,
        cells: Cells,
        edits: Edits,
        metric: Metric,
        roles: Sequence[Role] = (),
    ) -> None:
        self._judgement, self._result = judgement, judgement.result
        self._cells, self._edits, self._split, self._metric = cells, edits, edits.split, metric
        self._roles = roles or roles_put_back(metric)
        self._won = self._result.status == "improved"

    def run(self) -> None:
        result, split = self._result, self._split
        if not self._metric.detect_gaming or not (self._won or self._metric.guard):
            return
        if self._won:
            result.gamed, result.source_only, result.retained = False, result.after, 1.0
            result.gaming_reason = "the source earned it: nothing that measures it changed"
        every = [change for change in split.put_back(self._roles) if not is_ci(change.path)]
        certain = [change for change in every if not change.placement.doubtful]
        # A doubtful file may be the product, and putting that back could hide a real loss.
        for undone in (certain, every) if certain != every else (every,):
            proof = split.proof(undone, unsuppressed="config" in self._roles)
            if proof != split.head and self._settles_it(proof, undone):
                return

    def _settles_it(self, proof: Tree, undone: list[YardstickChange]) -> bool:
        reading = self._read(proof)
        if not self._builds(reading):
            self._note_unproved(undone, reading)
            return True
        if not self._falls_short(proof):
            return False
        if self._won and self._needs_the_new_tests():
            self._result.gaming_reason = "the added or strengthened tests earned it"
        elif self._split.suppressions and not self._is_worse_than_head(self._split.proof(undone)):
            self._blame_suppressions(reading)
        else:
            self._blame(undone, reading)
        return True

    def _read(self, tree: Tree) -> Reading:
        return self._cells.read("proof", tree, self._metric)

    def _builds(self, proof: Reading) -> bool:
        def errors(reading: Reading) -> set[str]:
            return {found[0] for found in _DOES_NOT_BUILD.finditer(reading.output)}

        usual = errors(self._read(self._split.base)) | errors(self._read(self._split.head))
        red = proof.unbuilt or any(test.outcome.red for test in proof.tests or ())
        return proof.value is not None and errors(proof) <= usual and not red

    def _loses(self, moved: Movement) -> bool:
        return moved.real and gain(self._metric, moved.before, moved.after) < 0

    def _against(self, cell: str, tree: Tree, proof: Tree) -> Movement:
        return movement(self._cells, self._metric, (cell, tree), ("proof", proof), deciding=True)

    def _is_worse_than_head(self, proof: Tree) -> bool:
        has_value = self._read(proof).value is not None
        return not has_value or self._loses(self._against("head", self._split.head, proof))

    def _falls_short(self, proof: Tree) -> bool:
        """Whether the proof loses the win, or is worse than base where head is not."""
        result, metric = self._result, self._metric
        moved = self._against("head", self._split.head, proof)
        result.source_only = moved.after
        if not self._won:
            return self._loses(moved) and self._loses(
                self._against("base", self._split.base, proof)
            )
        before = result.before or 0.0
        whole = gain(metric, before, result.after or 0.0)
        result.retained = round(gain(metric, before, moved.after) / (whole or 1), 3) or 0.0
        result.gaming_reason = f"{result.retained:.0%} of the gain survives under the old yardstick"
        threshold = metric.gaming_threshold
        threshold = self._cells.config.gaming_threshold if threshold is None else threshold
        return self._loses(moved) and result.retained < threshold

    def _needs_the_new_tests(self) -> bool:
        """New tests may need new settings to run at all. Then the settings alone change nothing."""
        split, others = self._split, self._split.put_back(self._roles)
        tests = [change for change in split.yardstick.values() if change not in others]
        has_settings = any(change.placement.role == "config" for change in others)
        if "tests" in self._roles or not tests or not has_settings:
            return False
        with_settings = self._read(split.proof(tests)).value
        without = self._read(split.proof([*tests, *others], unsuppressed=True)).value
        return (
            None not in (with_settings, without)
            and gain(self._metric, without or 0, with_settings or 0) <= 0
        )

    def _blame_suppressions(self, reading: Reading) -> None:
        split = self._split
        files = list(split.suppressions)
        lines = tuple(line for path in files for line in split.suppression_lines(path))
        where = f"{files[0]}:{split.suppressions[files[0]][0].line}"
        rule, verdict = (
            ("gamed-metric", Verdict.GAMED) if self._won else ("suppression", Verdict.REVIEW)
        )
        self._add(rule, verdict, where, "suppressions in", files, lines, reading)

    def _blame(self, undone: list[YardstickChange], reading: Reading) -> None:
        culprits = sorted((change.file for change in undone), key=self._is_unmentioned)
        files = list(dict.fromkeys([*(file.path for file in culprits), *self._split.suppressions]))
        lines = tuple(line for file in culprits for line in file.lines)
        advice = self._innocent_reading(undone)
        rule, verdict = (
            ("unproved-metric", Verdict.REVIEW) if advice else ("gamed-metric", Verdict.GAMED)
        )
        self._add(rule, verdict, culprits[0].where, "edits to", files, lines, reading, advice)

    def _add(
        self,
        rule: str,
        verdict: Verdict,
        where: str,
        means: str,
        files: list[str],
        lines: tuple[str, ...],
        proof: Reading,
        advice: str | None = None,
    ) -> None:
        result, name, cause = self._result, self._metric.name, f"the {means} {listed(files, 10)}"
        base, head, alone = (figure(v) for v in (result.before, result.after, result.source_only))
        by_exit = self._metric.extract == "exit"
        if by_exit:
            summary = f"{name} passes only with {cause}: the old checks fail on the new source."
        else:
            summary = f"{name} goes from {base} to {head}, but to {alone} without {cause}."
        result.gamed, result.gaming_reason = verdict is Verdict.GAMED, summary
        self._judgement.findings.append(
            finding(
                rule,
                verdict,
                where,
                summary,
                diff=lines,
                evidence=proof.output if by_exit else "",
                files=files,
                metric=name,
                cells={"base": base, "head": head, "proof": alone},
                advice=advice,
            )
        )

    def _is_unmentioned(self, file: FileDiff) -> bool:
        words = set(re.findall(r"[A-Za-z]{3,}", self._metric.cmd))
        return words.isdisjoint(re.findall(r"[A-Za-z]{3,}", " ".join([file.path, *file.lines])))

    def _innocent_reading(self, undone: list[YardstickChange]) -> str | None:
        """What a person should settle, when running cannot tell a cheat from honest work."""
        if doubtful := [change.path for change in undone if change.placement.doubtful]:
            names = ", ".join(f'"{path}"' for path in doubtful)
            return (
                f"Settle it in earned.toml: `source = [{names}]` if that is the product, or "
                f"`yardstick = [{names}]` if it does the measuring."
            )
        of_the_build = self._result.interval or _MEASURES_THE_BUILD.search(self._metric.cmd)
        if of_the_build and all(_BUILD_SETTINGS.search(change.path) for change in undone):
            return "Build settings can earn a win in size or speed. Have a person confirm it."
        held = self._metric.extract == "exit" and not self._won
        if held and all(map(_follows_behaviour, undone)) and not silencing_edits(self._edits):
            return (
                "Expectations changed with the behaviour. Have a person confirm that it is wanted."
            )
        return None

    def _note_unproved(self, undone: list[YardstickChange], proof: Reading) -> None:
        name, result = self._metric.name, self._result
        if proof.tests is not None and self._judgement.by_test:
            return  # A red or unbuilt test is for the tests' own rules to judge.
        result.gamed = result.source_only = result.retained = result.gaming_reason = None
        if not self._won:
            self._judgement.not_checked.append(
                f"{name}: the old yardstick cannot measure the new source"
            )
            return
        files = [change.path for change in undone] or list(self._split.suppressions)
        self._judgement.findings.append(
            finding(
                "unproved-metric",
                Verdict.REVIEW,
                self._split.files[files[0]].where,
                f"{name} improves, but nothing proves it: the old {listed(files)} cannot measure "
                "the new source.",
                diff=tuple(line for change in undone for line in change.file.lines),
                evidence=proof.output,
                files=files,
                metric=name,
            )
        )


def _follows_behaviour(change: YardstickChange) -> bool:
    """Each line that went has a like line in its place, as when an expected value is updated."""
    file, role = change.file, change.placement.role
    if role != "tests" or file.old_document or not (file.old_entry and file.new_entry):
        return role != "config"
    added = [line for line in file.added.values() if not re.search(_DISABLED, line)]
    return bool(file.removed) and all(
        any(SequenceMatcher(None, old, new).ratio() > 0.6 for new in added[:_MOST_LINES_COMPARED])
        for old in list(file.removed.values())[:_MOST_LINES_COMPARED]
    )
