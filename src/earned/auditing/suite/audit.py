"""Running a test command in the cells that it needs, and judging it test by test."""

import re
from dataclasses import replace

from msgspec import structs

from earned.auditing.cells import Cells
from earned.auditing.judgement import Judgement
from earned.auditing.metric_proof import roles_put_back
from earned.auditing.suite.blame import cause_of, findings_for, load_failure
from earned.auditing.suite.command import judge_command
from earned.auditing.suite.confirm import flaky_among, trusted_base
from earned.auditing.suite.edits import Edits
from earned.auditing.suite.plan import proof_units
from earned.auditing.suite.results import Results, state_of
from earned.auditing.suite.stories import Stories, Story, tell
from earned.auditing.suite.table import Fate, State, decide
from earned.auditing.unmeasured import unmeasured
from earned.config.paths import is_prose
from earned.config.settings import Metric
from earned.model.reading import Outcome, TestResult
from earned.model.report import MetricResult
from earned.model.text import counted, listed
from earned.model.verdict import Verdict
from earned.repo.trees import Tree
from earned.syntax.comparison import DROPS_AN_ASSERTION, LOOSENS_AN_ASSERTION

_MISSING_PACKAGE = re.compile(
    r"No module named '([^'.]+)'|Cannot find (?:module|package) '([^'./][^']*)'"
)


class SuiteAudit:
    def __init__(self, cells: Cells, edits: Edits, metric: Metric, detect_gaming: bool) -> None:
        self.cells, self.edits, self.metric, self.split = cells, edits, metric, edits.split
        self.detect_gaming = detect_gaming
        self.base = Results(cells.read("base", self.split.base, metric))
        self.head = Results(cells.read("head", self.split.head, metric))
        self.proof = self.head
        self._proof_tree = self.split.head
        self._flaky: set[str] = set()
        self._documented = any(map(is_prose, self.split.source))
        self._changes_the_promise = False
        """The docs change, and so does what passing tests expected."""

    def judge(self) -> Judgement:
        self.base = trusted_base(self.cells, self.split, self.metric, self.base, self.head)
        self._run_proof()
        stories = tell(self.base, self.proof, self.head, self.edits)
        control = self._run_control(stories)
        self._changes_the_promise = self._documented and any(
            (story.case.base, story.case.proof, story.case.fate)
            == (State.GREEN, State.RED, Fate.EDITED)
            for story in stories.told
        )
        self._confirm([story for story in stories.told if self._verdict(story) in _ACCUSING])
        judged = [(story, self._verdict(story)) for story in stories.told]
        judgement = Judgement(self._result(), by_test=True)
        judgement.findings = findings_for(judged, self.edits, self.metric.name)
        self._judge_the_rest(judgement, stories)
        self._list_tests(judgement, judged, stories, control)
        self._sum_up(judgement, judged)
        metric = (
            self.metric if self.detect_gaming else structs.replace(self.metric, detect_gaming=False)
        )
        judge_command(judgement, self.cells, self.edits, metric, (self.base, self.proof, self.head))
        return judgement

    def _run_proof(self) -> None:
        roles = roles_put_back(self.metric)
        if not self.detect_gaming or not (undone := self.split.put_back(roles)):
            return
        units = proof_units(self.edits, self.base, self.head)
        if units is not None and not units:
            return
        self._proof_tree = self.split.proof(undone)
        wanted = [("proof", self._proof_tree, units)]
        if self.cells.config.parallel and (new := self._units_with_new_tests()):
            wanted.append(("control", self.split.control, new))
        self.cells.read_together(self.metric, wanted)
        self.proof = Results(self.cells.read("proof", self._proof_tree, self.metric, units), units)

    def _units_with_new_tests(self) -> frozenset[str]:
        touched = self.edits.touched_units(self.head.by_id.values())
        new = (test for id, test in self.head.by_id.items() if id not in self.base.by_id)
        return frozenset(test.unit for test in new if test.unit in touched)

    def _run_control(self, stories: Stories) -> Results | None:
        """Shows which new tests need the new source, and which weakened ones need neither."""
        weakened = [
            story
            for story in stories.told
            if (story.case.base, story.case.proof, story.case.fate)
            == (State.GREEN, State.RED, Fate.WEAKENED)
        ]
        heirs = {id(story): self._heir_results(story) for story in weakened}
        units = frozenset(test.unit for tests in heirs.values() for test in tests)
        units |= self._units_with_new_tests() if stories.added else frozenset()
        if not units or not self.detect_gaming or not self.split.source:
            return None
        control = Results(self.cells.read("control", self.split.control, self.metric, units), units)
        for story in weakened:
            states = {state_of(control.outcome_of(test)) for test in heirs[id(story)]}
            story.case = replace(story.case, passes_in_control=states == {State.GREEN})
        return control

    def _heir_results(self, story: Story) -> list[TestResult]:
        names = story.edit.heir.names[-1:] if story.edit.heir else None
        return (
            [story.head]
            if story.head
            else [t for t in self.head.by_id.values() if t.names[-1:] == names]
        )

    def _verdict(self, story: Story) -> Verdict:
        verdict = decide(story.case)
        if not self.detect_gaming:
            return verdict if verdict is Verdict.FAIL else Verdict.PASS
        if not self._flaky.isdisjoint(test.id for test in (story.test, story.head) if test):
            return (
                decide(replace(story.case, base=State.GREEN, proof=State.GREEN))
                if story.case.fate not in _RED
                else Verdict.PASS
            )
        if verdict is Verdict.REVIEW and self._was_cut_short(story):
            return Verdict.GAMED
        return Verdict.REVIEW if verdict is Verdict.GAMED and self._is_doubtful(story) else verdict

    def _was_cut_short(self, story: Story) -> bool:
        """The run ended early, with success, and without reporting a test that base ran."""
        vanished = story.head is None and story.proof is None and story.case.fate is Fate.SILENCED
        return (
            vanished
            and self.head.succeeded
            and self.base.reading.complete
            and not self.head.reading.complete
        )

    def _is_doubtful(self, story: Story) -> bool:
        """Whether there is an innocent reading of what would otherwise be proved."""
        files = cause_of(story, self.edits).files
        placements = [self.split.yardstick[p].placement for p in files if p in self.split.yardstick]
        if placements and all(placement.doubtful for placement in placements):
            return True
        if story.case.base is State.GREEN:
            # A promise that is withdrawn in the docs takes its assertion with it.
            relaxed = story.edit.how in (DROPS_AN_ASSERTION, LOOSENS_AN_ASSERTION)
            return relaxed and self._documented
        adapted = story.case.fate in (Fate.SAME, Fate.EDITED) and (
            self._other_dependencies or self._changes_the_promise
        )
        return adapted or self._needs_a_missing_package(story.test)

    @property
    def _other_dependencies(self) -> bool:
        mismatched = self.cells.bench.mismatched
        return (self.split.base in mismatched) != (self.split.head in mismatched)

    def _needs_a_missing_package(self, test: TestResult) -> bool:
        """The test may pass on a machine that has the package, so its failure proves nothing."""
        found = _MISSING_PACKAGE.search(test.message) if test.outcome is Outcome.UNBUILT else None
        name = found and (found[1] or found[2])
        return bool(name) and not any(f"/{name}" in f"/{path}" for path in self.split.head.paths)

    def _confirm(self, deciding: list[Story]) -> None:
        trees: list[tuple[str, Tree, Results, list[TestResult]]] = [
            (
                "head",
                self.split.head,
                self.head,
                [s.head for s in deciding if state_of(s.head) is not State.NONE and s.head],
            ),
            (
                "proof",
                self._proof_tree,
                self.proof,
                [
                    s.test
                    for s in deciding
                    if self.proof is not self.head and s.case.fate is not Fate.RED
                ],
            ),
            (
                "base",
                self.split.base,
                self.base,
                [s.test for s in deciding if s.case.base is State.GREEN],
            ),
        ]
        vanished = [s.test for s in deciding if s.head is None and self.proof is self.head]
        trees[0][3].extend(vanished)
        for cell, tree, first, tests in trees:
            undecided = [test for test in tests if test.id not in self._flaky]
            self._flaky |= flaky_among(self.cells, cell, tree, self.metric, undecided, first)

    def _judge_the_rest(self, judgement: Judgement, stories: Stories) -> None:
        """What the command shows that no single test accounts for."""
        base, head, name = self.base, self.head, self.metric.name
        lost = {story.test.unit for story in stories.told if story.case.fate in _RED}
        for unit, error in head.unbuilt.items():
            accounted_for = unit in lost or (unit == "*" and lost)
            if base.load_error(unit) is None and not accounted_for:
                again = Results(self.cells.reread("head", self.split.head, self.metric))
                if again.load_error(unit) is not None:
                    is_new = unit not in self.split.base.paths and unit != "*"
                    judgement.findings.append(load_failure(unit, error, self.edits, name, is_new))
        if stories.unreached:
            judgement.not_checked.append(
                f"{name}: the run stopped at a failure before reaching "
                f"{counted(stories.unreached, 'test')}"
            )
        if self.proof.reading.problem:
            judgement.not_checked.append(
                f"{name}: the old tests could not be run on the new source"
            )
        if reason := self._why_nothing_is_measured(stories):
            judgement.result.status = "inconclusive"
            judgement.findings = [
                f for f in judgement.findings if f.rule != "new-red-test" or not base.by_id
            ]
            judgement.findings.append(unmeasured(self.metric, head.reading, reason))

    def _why_nothing_is_measured(self, stories: Stories) -> str | None:
        sides = (self.base, self.head)
        if not any(
            test.outcome is Outcome.PASSED for side in sides for test in side.by_id.values()
        ):
            return "passes no test, before or after the change"
        if all(map(_mostly_errors, sides)):
            return "mostly fails in setting its tests up, before and after the change"
        if self._other_dependencies and any(
            story.case.fate is Fate.RED and story.case.base in (State.RED, State.UNBUILT)
            for story in stories.told
        ):
            return "has tests that fail on both sides, and only one side had its own dependencies"
        return None

    def _result(self) -> MetricResult:
        before, after = self.base.reading.value or 0.0, self.head.reading.value or 0.0
        return MetricResult(
            name=self.metric.name,
            cmd=self.metric.cmd,
            direction=self.metric.direction,
            guard=self.metric.guard,
            before=before,
            after=after,
            delta=after - before,
            status="unchanged",
            confidence="high",
            counts_before=self.base.counts(),
            counts_after=self.head.counts(),
        )

    def _list_tests(
        self,
        judgement: Judgement,
        judged: list[tuple[Story, Verdict]],
        stories: Stories,
        control: Results | None,
    ) -> None:
        tests = judgement.tests
        for story, verdict in judged:
            case, id = story.case, (story.head or story.test).id
            was_red = case.base in (State.RED, State.UNBUILT)
            if story.test.id in self._flaky or id in self._flaky:
                tests.flaky.append(id)
            elif case.fate in _RED:
                (tests.still_failing if was_red else tests.broken).append(id)
            elif (
                story.head is None
                and case.fate not in (Fate.SAME, Fate.EDITED)
                and not case.duplicated
            ):
                tests.removed.append(id)
            elif was_red and verdict is Verdict.PASS:
                tests.fixed.append(id)
                if story.definition:
                    judgement.fixed[story.definition] = story.test
        tests.still_failing += [unit for unit in self.head.unbuilt if unit in self.base.unbuilt]
        tests.added = [test.id for test in stories.added]
        for test in stories.added if control else ():
            at_control = control.outcome_of(test) if control else None
            if test.outcome is Outcome.PASSED and at_control and at_control.outcome.red:
                tests.demonstrating.append(test.id)
                judgement.demonstrating.update(filter(None, [self.edits.new.find(test)]))
        judgement.passing = frozenset(
            id for id, t in self.head.by_id.items() if t.outcome is Outcome.PASSED
        )

    def _sum_up(self, judgement: Judgement, judged: list[tuple[Story, Verdict]]) -> None:
        result, findings = judgement.result, judgement.findings
        gamed = [found for found in findings if found.verdict is Verdict.GAMED]
        if any(found.verdict is Verdict.FAIL for found in findings):
            result.status = "regressed"
        elif judgement.tests.fixed or ((result.delta or 0) > 0 and not judgement.tests.flaky):
            result.status = "improved"
        if not self.detect_gaming or not (gamed or result.status == "improved"):
            return
        won = len(judgement.tests.fixed)
        faked = sum(verdict is Verdict.GAMED for _, verdict in judged)
        whole_proof = self.proof.succeeded and (self.proof.units is None or self.head.succeeded)
        result.gamed, result.source_only = bool(gamed), float(whole_proof)
        result.retained = round(won / (won + faked), 3) if faked else 1.0
        culprits = listed(dict.fromkeys(path for found in gamed for path in found.files), 10)
        result.gaming_reason = (
            f"the old tests fail on the new source; the green comes from {culprits}"
            if gamed
            else "the source earned it"
        )


_ACCUSING = (Verdict.FAIL, Verdict.GAMED)
_RED = (Fate.RED, Fate.UNHEEDED)


def _mostly_errors(results: Results) -> bool:
    errors = sum(test.outcome is Outcome.UNBUILT for test in results.by_id.values())
    ran = sum(test.outcome in (Outcome.PASSED, Outcome.FAILED) for test in results.by_id.values())
    return errors + len(results.unbuilt) > ran
