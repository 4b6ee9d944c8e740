"""Guarding the tests that the work itself added, in an earlier turn or commit.

Base never had them, so comparing base with head cannot see that one was added red and then
silenced. Each is compared instead from the tree in which it first appeared. The text is read
first, and only the tests that it makes suspect are run.
"""

import logging
from collections.abc import Iterator
from typing import NamedTuple

from earned.auditing.change import Change
from earned.auditing.edits.changes import TestEdits
from earned.auditing.edits.helper_files import unit_of
from earned.auditing.edits.index import TestIndex, TestSource
from earned.auditing.readings import Readings
from earned.auditing.stage import StageResult, Subject
from earned.auditing.suite.audit import compare_these_tests
from earned.auditing.suite.compare import TestComparison
from earned.auditing.suite.findings import findings_for
from earned.auditing.suite.table import decide
from earned.config.paths import is_test_path
from earned.config.settings import Metric
from earned.git.commits import commits_since
from earned.git.trees import Tree
from earned.model.errors import GitError
from earned.model.finding import Finding
from earned.model.reading import Outcome, Selection
from earned.model.reasons import TestChange
from earned.model.text import counted
from earned.model.verdict import Verdict
from earned.syntax.document import can_read
from earned.syntax.inline_tests import may_hold_tests

log = logging.getLogger(__name__)

_MOST_COMMITS = 200
_MOST_TREES_RUN = 5


class _Step(NamedTuple):
    """A turn or a commit."""

    before: Tree
    after: Tree
    is_a_turn: bool


def guard_earlier_tests(subject: Subject, found: StageResult, readings: Readings) -> StageResult:
    suites = [metric for metric, audited in found.metrics.items() if audited.by_test]
    suspects = list(_suspects(subject, found)) if suites else []
    findings: list[Finding] = []
    for step, edits, tests in suspects[:_MOST_TREES_RUN]:
        log.debug("comparing %s with head, for %s", step.after.oid[:8], [t.name for t in tests])
        for metric in suites:
            guarded = _to_report(readings, metric, step, edits, tests)
            findings += findings_for(guarded, edits, metric.name)
    gaps = []
    if left_out := suspects[_MOST_TREES_RUN:]:
        steps = counted(len(left_out), "earlier commit or turn")
        gaps.append(f"the tests of {steps} were edited later, and were not run as they first were")
    broken = {test for each in findings if each.rule == "broken-test" for test in each.tests}
    replaced = (
        each.id
        for each in found.findings
        if each.rule == "new-red-test" and each.tests and broken.issuperset(each.tests)
    )
    return StageResult(
        findings=tuple(findings), withdrawn=frozenset(replaced), not_checked=tuple(gaps)
    )


def _to_report(
    readings: Readings, metric: Metric, step: _Step, edits: TestEdits, tests: list[TestSource]
) -> list[TestComparison]:
    """A commit's tests run by themselves first, but only a run among the rest can accuse."""

    def reported(only: Selection | None) -> list[TestComparison]:
        compared = compare_these_tests(readings.from_base(step.after, only), edits, metric, tests)
        return [each for each in compared if _is_reported(each, step)]

    # A turn's tree was run when the turn ended.
    if not step.is_a_turn:
        their_files = Selection(frozenset(unit_of(test.path) for test in tests))
        ran = readings.read("base", step.after, metric, their_files).tests or ()
        if set(map(edits.old.find, ran)).issuperset(tests) and not reported(their_files):
            return []
    return reported(None)


def _is_reported(compared: TestComparison, step: _Step) -> bool:
    """On a branch, its own passing tests may change freely: only the last version is reviewed."""
    case, verdict = compared.case, decide(compared.case)
    if case.base.is_red:
        return not case.change.is_red and case.proof.is_red and not case.proof_says_nothing
    return step.is_a_turn or verdict is Verdict.GAMED


def _suspects(
    subject: Subject, found: StageResult
) -> Iterator[tuple[_Step, TestEdits, list[TestSource]]]:
    """Yield each step with those of its new tests that no longer pass as they were written."""
    passing = _names_that_pass(found)
    at_base, at_head = subject.edits.old, subject.edits.new
    seen: set[tuple[str, tuple[str, ...]]] = set()

    def is_intact(test: TestSource) -> bool:
        is_unedited = any(each.wording == test.wording for each in at_head.at(test.key))
        return is_unedited and test.name in passing

    for step in _steps(subject.change):
        try:
            added = [test for test in _added_in(step) if test.key not in seen]
        except GitError:
            continue  # The cache has dropped that turn's tree.
        seen.update(test.key for test in added)
        keys = [test.key for test in added if not at_base.at(test.key) and not is_intact(test)]
        if not keys or step.after == subject.split.head:
            continue
        edits = subject.from_base(step.after).edits
        tests = [test for key in keys for test in edits.old.at(key)]
        tests = [
            test
            for test in tests
            if edits.of(test).change is not TestChange.SAME
            or not _passes(edits.of(test).successor, passing)
        ]
        if tests:
            yield step, edits, tests


def _names_that_pass(found: StageResult) -> set[str]:
    """Return the names under which every test at head passes."""
    readings = (audited.head for audited in found.metrics.values() if audited.head)
    tests = [test for reading in readings for test in reading.tests or ()]
    passing = {name for test in tests if test.outcome is Outcome.PASSED for name in test.names}
    others = (test for test in tests if test.outcome is not Outcome.PASSED)
    return passing.difference(name for test in others for name in test.names[-1:])


def _passes(test: TestSource | None, passing: set[str]) -> bool:
    return test is not None and test.name in passing


def _steps(change: Change) -> Iterator[_Step]:
    """Yield the turns or the commits between base and head, the oldest first."""
    for before, after in zip((change.base.tree, *change.turns), change.turns, strict=False):
        yield _Step(before, after, is_a_turn=True)
    if not (change.tip and change.base.commit) or change.tip == change.base.commit:
        return
    store = change.store
    commits = commits_since(store.repository.git, [change.tip], [change.base.commit])
    for commit, parents in reversed(list(commits.items())[:_MOST_COMMITS]):
        if len(parents) == 1 and commit != change.head.commit:
            yield _Step(store.of(parents[0]), store.of(commit), is_a_turn=False)


def _added_in(step: _Step) -> list[TestSource]:
    changed = [each.path for each in step.before.changes_to(step.after) if each.new]
    before, after = TestIndex(step.before), TestIndex(step.after)
    after.load(changed)
    paths = [
        path
        for path in changed
        if can_read(path) and (is_test_path(path) or may_hold_tests(path, step.after.text(path)))
    ]
    before.load(paths)
    return [test for test in after.definitions_in(paths) if not before.at(test.key)]
