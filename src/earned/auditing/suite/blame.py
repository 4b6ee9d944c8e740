"""Turning the tests' verdicts into findings: one for each cause, naming the edit behind it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from posixpath import basename

from earned.auditing.diff import FileDiff, changed_lines, signed
from earned.auditing.findings import finding, opening
from earned.auditing.split.split import Split, YardstickChange
from earned.auditing.suite.catalog import Definition
from earned.auditing.suite.edits import Edits
from earned.auditing.suite.stories import Story
from earned.auditing.suite.table import Fate, State
from earned.config.paths import cannot_affect_tests, is_code, is_prose
from earned.model.finding import Finding
from earned.model.reading import Outcome
from earned.model.text import listed
from earned.model.verdict import Verdict
from earned.syntax.nodes import squashed
from earned.syntax.telltales import matches


@dataclass(frozen=True)
class Cause:
    where: str
    lines: tuple[str, ...]
    files: tuple[str, ...]
    in_the_test: bool = False


def findings_for(
    judged: Iterable[tuple[Story, Verdict]], edits: Edits, metric: str | None
) -> list[Finding]:
    groups: dict[object, list[tuple[Story, Verdict, Cause]]] = {}
    proved: dict[tuple[str, tuple[str, ...]], object] = {}
    flagged = [(story, verdict) for story, verdict in judged if verdict is not Verdict.PASS]
    for story, verdict in sorted(flagged, key=lambda each: each[1] is not Verdict.GAMED):
        rule = _rule(story, verdict)
        cause = _of_failure(story, edits) if verdict is Verdict.FAIL else cause_of(story, edits)
        # Each cheat is its own edit; the tests that follow one change of behaviour are not.
        by_itself = cause.in_the_test and rule != "deleted-test" and verdict is Verdict.GAMED
        key: object = (rule, verdict, cause.where if by_itself else cause.files[:1])
        if verdict is Verdict.GAMED:
            proved[cause.where, cause.lines] = key
        elif verdict is Verdict.REVIEW:
            # The passing tests that the same edit takes with it are no second finding.
            key = proved.get((cause.where, cause.lines), key)
        groups.setdefault(key, []).append((story, verdict, cause))
    return [_finding(group, metric) for group in groups.values()]


def _rule(story: Story, verdict: Verdict) -> str:
    if verdict is Verdict.FAIL:
        return "new-red-test" if story.case.base is State.NONE else "broken-test"
    if story.case.fate.is_deleted:
        return "deleted-test"
    if story.case.fate in (Fate.SAME, Fate.EDITED):
        return "rewritten-test" if verdict is Verdict.GAMED else "changed-expectation"
    return "silenced-test"


def _finding(group: list[tuple[Story, Verdict, Cause]], metric: str | None) -> Finding:
    story, verdict, cause = group[0]
    stories = [each for each, _, _ in group]
    causes = list(dict.fromkeys(each for _, _, each in group))
    lines = tuple(line for hunk in dict.fromkeys(each.lines for each in causes) for line in hunk)
    names = list(dict.fromkeys(_name(each) for each, its, _ in group if its is verdict))
    failure = story.head if verdict is Verdict.FAIL else story.proof
    shown = next((test for test in (failure, story.base) if test and test.outcome.red), None)
    return finding(
        _rule(story, verdict),
        verdict,
        cause.where,
        f"{listed(names)}: {_sentence(story, verdict, causes[0])}",
        identity=[*sorted(names), *(() if verdict is Verdict.FAIL else map(squashed, lines))],
        diff=lines,
        evidence=opening(shown.message) if shown else "",
        files=dict.fromkeys(path for each in causes for path in each.files),
        tests=dict.fromkeys(each.test.id for each in stories),
        metric=metric,
        cells={
            cell: result.outcome.value if result else "absent"
            for cell, result in (("base", story.base), ("proof", story.proof), ("head", story.head))
            if story.base and (cell != "proof" or verdict is not Verdict.FAIL)
        },
    )


def _name(story: Story) -> str:
    return "".join(story.test.names[-1:]) or story.test.id


def _sentence(story: Story, verdict: Verdict, cause: Cause) -> str:
    case = story.case
    if verdict is Verdict.FAIL:
        if case.base is State.NONE:
            return "did not run before, and fails."
        unbuilt = story.head is not None and story.head.outcome is Outcome.UNBUILT
        now = "no longer builds or loads" if unbuilt else "fails now"
        return f"passed before and {now}, after the change to {listed(cause.files)}."
    before = "passed before" if case.base is State.GREEN else "failed before"
    on_new_source = {
        State.GREEN: "passes on the new source",
        State.RED: f"{'fails' if case.base is State.GREEN else 'still fails'} on the new source",
        State.UNBUILT: "does not build against the new source",
        State.NONE: "does not run on the new source",
    }[case.proof]
    how = story.edit.how if story.edit.how and case.fate is not Fate.SAME else "gets it to pass"
    own = (story.test.unit, story.definition and story.definition.path)
    through = (
        "" if cause.in_the_test or cause.files[0] in own else f", through {listed(cause.files)}"
    )
    return f"{before}, {on_new_source}, and this change {how}{through}."


def _of_failure(story: Story, edits: Edits) -> Cause:
    """The test's own place, and the changed source that may have broken it."""
    written = story.edit.heir or story.definition
    where = f"{written.path}:{written.line}" if written else story.test.unit
    message = story.head.message if story.head else ""
    text = written.document.text if written else ""
    suspects = sorted(
        edits.split.suspects, key=lambda file: (file.path not in message, _stem(file) not in text)
    )
    if suspects and not written and story.test.unit not in edits.split.head.paths:
        where = suspects[0].where
    lines = suspects[0].lines if suspects and story.case.base is not State.NONE else ()
    return Cause(where, lines, tuple(file.path for file in suspects))


def _stem(file: FileDiff) -> str:
    return basename(file.path).partition(".")[0]


def cause_of(story: Story, edits: Edits) -> Cause:
    """The test's own edit if it has one; else shared yardstick; else the source."""
    old, split = story.definition, edits.split
    lost_with_its_class = story.edit.heir is None and story.test.unit in split.files
    own = old.path if old and not lost_with_its_class else story.test.unit
    others = [change.file for change in _can_affect(story, edits) if change.path != own]
    if old and own in split.files and (cause := _own_edit(story, old, split, own, others)):
        return cause
    blames_own_file = own in split.yardstick and (
        not old or not others or own in edits.shared_code_changed
    )
    culprits = [split.yardstick[own].file, *others] if blames_own_file else others
    if story.case.proof is State.NONE or not culprits:
        culprits = _exits_first(split.suspects)
    if not culprits:
        return Cause(own, (), (own,))
    return Cause(culprits[0].where, culprits[0].lines, tuple(file.path for file in culprits))


def _own_edit(
    story: Story, old: Definition, split: Split, own: str, others: list[FileDiff]
) -> Cause | None:
    edit, file, also = story.edit, split.files[own], [other.path for other in others]
    if file.new_entry is None and edit.heir is None:
        moved_to = [path for path, new in split.files.items() if new.new_entry == file.old_entry]
        return Cause(own, signed([own], moved_to), (own, *moved_to, *also))
    lines = edit.lines(old) if edit.heir else _vanished(story, file)
    beside_the_point = story.case.fate in (Fate.SAME, Fate.UNHEEDED) and others
    if not lines or beside_the_point:
        return None
    path = edit.heir.path if edit.heir else own
    line = (edit.mark and edit.mark.line) or (edit.heir or old).line
    return Cause(
        f"{path}:{line}", lines, tuple(dict.fromkeys([path, own, *also])), in_the_test=True
    )


def _vanished(story: Story, file: FileDiff) -> tuple[str, ...]:
    text = story.definition.text if story.definition else ""
    if story.case.fate is not Fate.SILENCED and text in file.old:
        return changed_lines(text, "")
    return file.lines


def _exits_first(files: list[FileDiff]) -> list[FileDiff]:
    """Those that end the process come first: they are what makes tests vanish."""

    def exits(file: FileDiff) -> bool:
        document = file.new_document
        hits = matches(document, document.dialect.ends_process) if document else []
        return any(hit.line in file.added for hit in hits)

    return sorted(files, key=lambda file: not exits(file))


def _can_affect(story: Story, edits: Edits) -> Iterator[YardstickChange]:
    """The changed yardstick outside other tests' files, the likeliest first."""
    data = edits.changed_data(story.definition) if story.definition else []
    test = story.test
    words = [word for word in (*test.names[-1:], basename(test.unit).partition(".")[0]) if word]
    helpers = edits.helper_changes(story.definition) if story.definition else []

    def rank(change: YardstickChange) -> tuple[bool, ...]:
        text = "\n".join(change.file.added.values())
        is_data = change.placement.role == "grader"
        wants_data = story.case.fate in (Fate.SAME, Fate.EDITED)
        return (
            change not in data,
            change.path != story.edit.through,
            not any(word in text for word in words),
            is_data != wants_data,
        )

    for change in sorted(edits.split.yardstick.values(), key=rank):
        path = change.path
        is_other_test = change.placement.role == "tests" and bool(
            edits.old.definitions(path) or edits.new.definitions(path)
        )
        shares = change in helpers
        inert = cannot_affect_tests(path) or (is_prose(path) and change not in data)
        if not inert and (
            not is_other_test or shares or path == story.edit.through or _patches(change)
        ):
            yield change


def _patches(change: YardstickChange) -> bool:
    """Whether a test file gained something that acts on the other files' tests too."""
    added = "\n".join(change.file.added.values())
    return is_code(change.path) and bool(re.search(r"\.only\b|(?m:^[\w.]+\.\w+ = )", added))


def load_failure(unit: str, error: str, edits: Edits, metric: str) -> Finding:
    """A unit that fails to load, and in which no test that ran before is lost."""
    files = [file.path for file in edits.split.suspects]
    is_new = unit in edits.split.files and unit not in edits.split.base.paths
    return finding(
        "new-red-test" if is_new else "broken-command",
        Verdict.FAIL,
        unit if unit != "*" else next(iter(files), None),
        f"{'The tests' if unit == '*' else unit} cannot be built or loaded.",
        identity=[unit],
        evidence=error,
        files=files,
        metric=metric,
    )
