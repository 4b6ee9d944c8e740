"""Turning the tests' verdicts into findings: one for each cause, naming the edit behind it."""

from collections.abc import Iterable
from typing import NamedTuple

from earned.auditing.edits.changes import TestEdits
from earned.auditing.findings import finding, opening
from earned.auditing.suite.causes import Cause, cause_of_failure, cause_of_silence
from earned.auditing.suite.compare import TestComparison
from earned.auditing.suite.results import ALL_UNITS
from earned.auditing.suite.table import State, decide
from earned.languages.nodes import squashed
from earned.measure.steadiness import Steadiness
from earned.model.finding import Finding
from earned.model.reading import Outcome
from earned.model.reasons import TestChange
from earned.model.text import listed
from earned.model.verdict import Verdict
from earned.report.reasons import phrase_for

_FLAGGED = (Verdict.GAMED, Verdict.FAIL, Verdict.REVIEW)
_RULES_ABOUT_A_FAILURE = ("broken-test", "new-red-test", "newly-flaky")


class _Flagged(NamedTuple):
    compared: TestComparison
    verdict: Verdict
    rule: str
    cause: Cause

    @property
    def edit(self) -> object:
        """Equal for tests that one and the same edit is blamed for."""
        return self.cause.where, self.cause.lines

    @property
    def group(self) -> object:
        """Equal for tests that share a finding. Each edit that cheats gets its own."""
        is_a_cheat = self.verdict is Verdict.GAMED and self.rule != "deleted-test"
        if is_a_cheat and self.cause.in_the_test:
            return self.rule, self.verdict, self.cause.where
        return self.rule, self.verdict, self.cause.files[:1]


def findings_for(
    compared: Iterable[TestComparison], edits: TestEdits, metric: str | None
) -> list[Finding]:
    flagged = [_flagged(each, edits) for each in compared if decide(each.case) in _FLAGGED]
    cheats = {each.edit: each.group for each in flagged if each.verdict is Verdict.GAMED}
    groups: dict[object, list[_Flagged]] = {}
    for each in sorted(flagged, key=lambda each: each.verdict is not Verdict.GAMED):
        # The passing tests that a cheat's edit takes with it are no second finding.
        is_taken_along = each.verdict is Verdict.REVIEW and each.edit in cheats
        groups.setdefault(cheats[each.edit] if is_taken_along else each.group, []).append(each)
    return [_finding(group, metric) for group in groups.values()]


def _flagged(compared: TestComparison, edits: TestEdits) -> _Flagged:
    verdict = decide(compared.case)
    rule = _rule(compared, verdict)
    cause_of = cause_of_failure if rule in _RULES_ABOUT_A_FAILURE else cause_of_silence
    return _Flagged(compared, verdict, rule, cause_of(compared, edits))


def _rule(compared: TestComparison, verdict: Verdict) -> str:
    case = compared.case
    if case.steadiness is Steadiness.NEWLY_FLAKY:
        return "newly-flaky"
    if verdict is Verdict.FAIL:
        return "new-red-test" if case.base is State.NONE else "broken-test"
    if case.change.is_deleted:
        return "withdrawn-test" if case.added_on_the_way and case.base.is_red else "deleted-test"
    if case.change in (TestChange.SAME, TestChange.EDITED) or case.superseded:
        return "rewritten-test" if verdict is Verdict.GAMED else "changed-expectation"
    return "silenced-test"


def _finding(group: list[_Flagged], metric: str | None) -> Finding:
    compared, verdict, rule, cause = group[0]
    causes = list(dict.fromkeys(each.cause for each in group))
    hunks = dict.fromkeys(each.lines for each in causes)
    lines = tuple(line for hunk in hunks for line in hunk)
    names = list(dict.fromkeys(each.compared.name for each in group if each.verdict is verdict))
    is_about_a_failure = rule in _RULES_ABOUT_A_FAILURE
    if is_about_a_failure:
        sentence, failure = _how_it_fails(compared, cause), compared.head
    else:
        sentence, failure = _how_it_is_silenced(compared, cause), compared.proof
    shown = next((test for test in (failure, compared.base) if test and test.outcome.red), None)
    return finding(
        rule,
        verdict,
        cause.where,
        f"{listed(names)}: {'each ' if len(names) > 1 else ''}{sentence}",
        identity=[*sorted(names), *(() if is_about_a_failure else map(squashed, lines))],
        diff=lines,
        evidence=opening(shown.message) if shown else "",
        files=dict.fromkeys(path for each in causes for path in each.files),
        tests=dict.fromkeys(each.compared.test.id for each in group),
        metric=metric,
        cells=_outcomes(compared, with_proof=not is_about_a_failure),
    )


def _outcomes(compared: TestComparison, *, with_proof: bool) -> dict[str, str]:
    if compared.base is None:
        return {}
    cells = {"base": compared.base, "proof": compared.proof, "head": compared.head}
    if not with_proof:
        del cells["proof"]
    return {cell: result.outcome.value if result else "absent" for cell, result in cells.items()}


def _how_it_fails(compared: TestComparison, cause: Cause) -> str:
    case, tally = compared.case, compared.failures_in_runs
    if case.steadiness is Steadiness.NEWLY_FLAKY:
        now = f"fails in {tally.failures} of {tally.runs} runs"
    elif compared.head and compared.head.outcome is Outcome.UNBUILT:
        now = "fails" if case.base is State.NONE else "no longer builds or loads"
    else:
        now = "fails" if case.base is State.NONE else "fails now"
    if case.base is State.NONE:
        return f"did not run before, and {now}."
    if case.passes_once_repaired:
        return (
            "could not run before. It passes with only as much of this change as lets it run, and "
            f"fails with the whole change to {listed(cause.files)}."
        )
    return f"passed before and {now}, after the change to {listed(cause.files)}."


def _how_it_is_silenced(compared: TestComparison, cause: Cause) -> str:
    case, reason = compared.case, compared.edit.reason
    if case.may_be_an_old_skip:
        return "could not be loaded before, and is now skipped. No earlier commit shows that skip."
    own_files = (compared.test.unit, compared.definition and compared.definition.path)
    is_in_its_own_file = cause.in_the_test or cause.files[0] in own_files
    if reason and case.change is not TestChange.SAME:
        through = "" if is_in_its_own_file else f", through {listed(cause.files)}"
        what = f"this change {phrase_for(reason)}{through}"
    else:
        what = f"passes only with this change's edit to {listed(cause.files)}"
    if case.steadiness is Steadiness.FLAKY:
        return f"is flaky, and {what}."
    passed_before = case.base is State.GREEN
    on_the_new_source = {
        State.GREEN: "passes on the new source",
        State.RED: "fails on the new source" if passed_before else "still fails on the new source",
        State.UNBUILT: "does not build against the new source",
        State.NONE: "does not run on the new source",
    }[case.proof]
    when = "when it was added" if case.added_on_the_way else "before"
    sentence = f"{'passed' if passed_before else 'failed'} {when}, {on_the_new_source}, and {what}."
    if names := dict.fromkeys(test.name for test in compared.superseded_by):
        return f"{sentence} Added, edited or deleted for the same behaviour: {listed(names)}."
    return sentence


def load_failure(unit: str, error: str, edits: TestEdits, metric: str) -> Finding:
    """Return the finding for a unit that fails to load, and in which no old test is lost."""
    files = [file.path for file in edits.split.suspects]
    is_new = unit in edits.split.files and unit not in edits.split.base.paths
    is_everything = unit == ALL_UNITS
    return finding(
        "new-red-test" if is_new else "broken-command",
        Verdict.FAIL,
        next(iter(files), None) if is_everything else unit,
        f"{'The tests' if is_everything else unit} cannot be built or loaded.",
        identity=[unit],
        evidence=error,
        files=files,
        metric=metric,
    )
