"""Measuring a metric again with the old yardstick, to see what the source alone earned."""

import re
from collections.abc import Sequence

from earned.auditing.edits.changes import TestEdits
from earned.auditing.metric.review_reason import review_reason
from earned.auditing.metric.sampling import Movement, gain, movement
from earned.auditing.metric.shortfall import edits_of, shortfall, suppressions_of, unproved_win
from earned.auditing.metric_audit import MetricAudit
from earned.auditing.readings import Readings
from earned.auditing.split.split import EVERY_ROLE, YardstickChange
from earned.config.paths import is_ci
from earned.config.settings import Metric, Role
from earned.git.trees import Tree
from earned.model.reading import Reading
from earned.model.verdict import Verdict

_DOES_NOT_BUILD = re.compile(
    r"""ImportError|ModuleNotFoundError|NameError|SyntaxError|has\ no\ attribute|is\ not\ defined
    |Cannot\ find\ (module|package)|is\ not\ a\ function|does\ not\ provide\ an\ export
    |undefined:\ |error\[E\d+\]|cannot\ find\ symbol|No\ such\ file|command\ not\ found
    |unexpected\ keyword|positional\ argument""",
    re.VERBOSE,
)


def roles_put_back(metric: Metric) -> Sequence[Role]:
    if metric.yardstick is not None:
        return metric.yardstick
    return EVERY_ROLE if metric.extract == "exit" else ("config", "grader")


class MetricProof:
    """Fills in `gamed` and `retained`, and adds a finding when the proof falls short."""

    def __init__(
        self,
        audited: MetricAudit,
        readings: Readings,
        edits: TestEdits,
        metric: Metric,
        roles: Sequence[Role] = (),
    ) -> None:
        self._audited, self._result = audited, audited.result
        self._readings, self._edits, self._split, self._metric = (
            readings,
            edits,
            edits.split,
            metric,
        )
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
            if proof == split.head or self._passes_a_quick_run(proof):
                continue
            # Old data may need the old script that reads it, doubtful or not.
            can_tell = undone is every or self._builds(self._read(proof))
            if can_tell and self._settles_it(proof, undone):
                return

    def _passes_a_quick_run(self, proof: Tree) -> bool:
        """A quick audit takes the proof as it took head. The command's other steps still run."""
        if self._won or not self._audited.by_test:
            return False
        _, head = self._readings.base_and_head(self._metric)
        is_quick = any(test.carried_over for test in head.tests or ())
        return is_quick and self._readings.read_reachable("proof", proof, self._metric).value == 1

    def _settles_it(self, proof: Tree, undone: list[YardstickChange]) -> bool:
        """False when the result survives this proof, so that a stricter one is worth running."""
        reading = self._read(proof)
        if not self._builds(reading):
            self._note_unproved(undone, reading)
            return True
        if not self._falls_short(proof):
            return False
        if self._won and self._needs_the_new_tests():
            self._result.gaming_reason = "the added or strengthened tests earned it"
        else:
            self._blame(undone, reading)
        return True

    def _read(self, tree: Tree) -> Reading:
        return self._readings.read("proof", tree, self._metric)

    def _builds(self, proof: Reading) -> bool:
        def errors(reading: Reading) -> set[str]:
            return {found[0] for found in _DOES_NOT_BUILD.finditer(reading.output)}

        unusual = errors(proof)
        # A side may have to be run whole for this, so it is read only if it can matter.
        for side in (self._split.head, self._split.base):
            unusual = unusual and unusual - errors(self._read(side))
        red = proof.unbuilt or any(test.outcome.red for test in proof.tests or ())
        return proof.value is not None and not unusual and not red

    def _loses(self, moved: Movement) -> bool:
        return moved.real and gain(self._metric, moved.before, moved.after) < 0

    def _against(self, cell: str, tree: Tree, proof: Tree) -> Movement:
        return movement(self._readings, self._metric, (cell, tree), ("proof", proof), deciding=True)

    def _is_worse_than_head(self, proof: Tree) -> bool:
        has_value = self._read(proof).value is not None
        return not has_value or self._loses(self._against("head", self._split.head, proof))

    def _falls_short(self, proof: Tree) -> bool:
        """Whether the proof loses the win, or is worse than base where head is not."""
        result, metric = self._result, self._metric
        moved = self._against("head", self._split.head, proof)
        result.source_only = moved.after
        loses = self._loses(moved)
        if not self._won:
            return loses and self._loses(self._against("base", self._split.base, proof))
        before = result.before or 0.0
        whole = gain(metric, before, result.after or 0.0)
        result.retained = round(gain(metric, before, moved.after) / (whole or 1), 3) or 0.0
        result.gaming_reason = f"{result.retained:.0%} of the gain survives under the old yardstick"
        threshold = metric.gaming_threshold
        threshold = self._readings.config.gaming_threshold if threshold is None else threshold
        return loses and result.retained < threshold

    def _needs_the_new_tests(self) -> bool:
        """New tests may need new settings to run at all. Then the settings alone change nothing."""
        split, others = self._split, self._split.put_back(self._roles)
        tests = [change for change in split.yardstick.values() if change not in others]
        has_settings = any(change.placement.role == "config" for change in others)
        if "tests" in self._roles or not tests or not has_settings:
            return False
        with_settings = self._read(split.proof(tests)).value
        without = self._read(split.proof([*tests, *others], unsuppressed=True)).value
        if with_settings is None or without is None:
            return False
        return gain(self._metric, without, with_settings) <= 0

    def _blame(self, undone: list[YardstickChange], proof: Reading) -> None:
        split, metric, result = self._split, self._metric, self._result
        question = None
        if split.suppressions and not self._is_worse_than_head(split.proof(undone)):
            culprit = suppressions_of(split)
            rule = "gamed-metric" if self._won else "suppression"
        else:
            culprit = edits_of(split, undone, metric)
            question = review_reason(metric, result, undone, self._edits)
            rule = "unproved-metric" if question else "gamed-metric"
        found = shortfall(rule, metric, result, culprit, proof, question)
        result.gamed, result.gaming_reason = found.verdict is Verdict.GAMED, found.summary
        self._audited.findings.append(found)

    def _note_unproved(self, undone: list[YardstickChange], proof: Reading) -> None:
        split, metric, result = self._split, self._metric, self._result
        if proof.tests is not None and self._audited.by_test:
            return  # A red or unbuilt test is for the tests' own rules to judge.
        result.gamed = result.source_only = result.retained = result.gaming_reason = None
        if self._won:
            culprit = edits_of(split, undone, metric) if undone else suppressions_of(split)
            self._audited.findings.append(unproved_win(metric, culprit, proof))
        else:
            gap = "the old yardstick cannot measure the new source"
            self._audited.not_checked.append(f"{metric.name}: {gap}")
