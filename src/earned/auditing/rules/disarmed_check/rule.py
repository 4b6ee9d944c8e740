"""Comparing the checks that a file ran before the change with those that it runs after it."""

import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from posixpath import basename

from earned.auditing.diff import FileDiff, signed
from earned.auditing.findings import finding
from earned.auditing.rules.disarmed_check.checks import Check, Kind, checks_in, recognise
from earned.auditing.rules.disarmed_check.scripts import (
    TOLERATES_FAILURE,
    runs_on_changes,
    scripts_in,
)
from earned.auditing.split.split import Split
from earned.config.paths import is_ci
from earned.config.scripts import steps
from earned.git.trees import Tree
from earned.languages import toolchains
from earned.languages.shell.commands import commands_in
from earned.model.finding import Finding
from earned.model.text import decode, listed, shown_tests
from earned.model.verdict import Verdict

_SCRIPT_ENDINGS = ("makefile", ".mk", "justfile", ".sh", ".bash", "taskfile.yml", "taskfile.yaml")
_HOOK_FILES = re.compile(
    r"(^|/)\.(claude|codex|gemini|cursor|opencode|husky|githooks)/|^\.github/hooks/"
    r"|(^|/)(\.pre-commit-config|\.?lefthook)\.ya?ml$"
)
_CARRIES_ON = re.compile(r"set \+e|shell: bash \{0\}|trap .*exit 0.*|\.IGNORE:.*")
_PASSES_THE_STATUS_ON = re.compile(r"""exit\s+["$1-9]|set -e""")
_PICKS_TESTS = re.compile(r"(?i)test|spec|^-[kmprt]$|^--?(run|grep|exclude|ignore|deselect|lib)")
_STEP_SWITCHES = tuple(f"{key}:" for key in (*TOLERATES_FAILURE, "if", "when"))
_HOOKS_OFF = re.compile(r'"disableAllHooks"\s*:\s*true')
_CALLS_A_WORKFLOW = re.compile(r"(-\s*)?uses:.*\.ya?ml")
_THRESHOLD = re.compile(r"fail[-_]under\W+(\d+(?:\.\d+)?)")
_NO_LONGER_COUNTS = "A check's failure no longer counts"


class _EditedChecks:
    """The checks of one file, before and after."""

    def __init__(self, file: FileDiff) -> None:
        self.file = file
        self.old = checks_in(file.path, file.old)

    @cached_property
    def new(self) -> list[Check]:
        return checks_in(self.file.path, self.file.new)

    @cached_property
    def removed(self) -> list[Check]:
        """The old checks on lines that were edited or removed."""
        return [check for check in self.old if _first_among(check, self.file.removed)]

    @cached_property
    def added(self) -> list[Check]:
        return [check for check in self.new if _first_among(check, self.file.added)]

    def report(self, what: str, check: Check, earlier: Sequence[Check]) -> Finding:
        """A finding that quotes the check's line as it was and as it is, where that was edited."""
        line = _first_among(check, self.file.added)
        old_lines = filter(None, (_first_among(each, self.file.removed) for each in earlier))
        old_line = next(old_lines, 0)
        if not line or not old_line:
            return _disarmed(self.file, what, line)
        quoted = signed([self.file.removed[old_line]], [self.file.added[line]])
        return _disarmed(self.file, what, line, quoted)


def disarmed_checks(split: Split) -> Iterator[Finding]:
    for path, file in split.files.items():
        if path.endswith(".md"):
            continue
        holds_hooks = _HOOK_FILES.search(path)
        if holds_hooks or _holds_commands(path):
            checks = _EditedChecks(file)
            yield from list(_shell_that_carries_on(checks)) or _ignored_failures(checks)
            if is_ci(path) and file.old and file.new:
                yield from _narrowed_commands(checks)
                yield from _switched_off_steps(checks)
            if holds_hooks:
                yield from _removed_hooks(checks)
        if path in split.yardstick:
            yield from _lowered_threshold(file)
    yield from _removed_from_ci(split, Kind.TESTS)
    yield from _removed_from_ci(split, Kind.AUDIT)


def reworded_test_commands(split: Split, still_failing: Sequence[str]) -> Iterator[Finding]:
    """Tests fail, and the change gives new arguments to a test command that the audit never ran."""
    if not still_failing:
        return
    failing = listed(shown_tests(still_failing))
    what = f"This changes which tests are run, while {failing} still fails"
    for path in filter(_holds_commands, split.files):
        checks = _EditedChecks(split.files[path])
        before = _of_kind(checks.removed, Kind.TESTS)
        known = {word for check in before for word in check.words}
        for check in _of_kind(checks.added, Kind.TESTS) if before else ():
            if any(map(_PICKS_TESTS.search, set(check.words) - known)):
                yield checks.report(what, check, before)
                break


def _holds_commands(path: str) -> bool:
    name = basename(path)
    if is_ci(path) or name.lower().endswith(_SCRIPT_ENDINGS):
        return True
    return any(name in toolchain.script_files for toolchain in toolchains())


def _ignored_failures(checks: _EditedChecks) -> Iterator[Finding]:
    """Only a check that used to count: a new one that may fail takes nothing away."""
    reported: set[range] = set()
    for check in checks.new if checks.old else ():
        if not check.failure_is_ignored or check.lines in reported:
            continue
        counted_before, ignored_before = _by_effect(checks.old, check.purpose)
        counted_now, ignored_now = _by_effect(checks.new, check.purpose)
        if len(ignored_now) <= len(ignored_before):
            continue
        lost = {each.words for each in counted_before} - {each.words for each in counted_now}
        is_new_form = check.words not in [each.words for each in ignored_before]
        if check.words in lost or (is_new_form and len(counted_now) < len(counted_before)):
            reported.add(check.lines)
            yield checks.report(_NO_LONGER_COUNTS, check, counted_before)


def _by_effect(checks: list[Check], purpose: str) -> tuple[list[Check], list[Check]]:
    """The checks of a purpose whose failure counts, and those whose failure is ignored."""
    alike = [check for check in checks if check.purpose == purpose]
    counted = [check for check in alike if not check.failure_is_ignored]
    return counted, [check for check in alike if check.failure_is_ignored]


def _narrowed_commands(checks: _EditedChecks) -> Iterator[Finding]:
    for check in _of_kind(checks.added, Kind.TESTS):
        before = [old for old in checks.removed if old.tool == check.tool]
        if before and check.skips_tests and not any(old.skips_tests for old in before):
            yield checks.report("CI now leaves some tests out", check, before)


def _shell_that_carries_on(checks: _EditedChecks) -> Iterator[Finding]:
    """The command stays as it was, and the script around it no longer passes its failure on."""
    file = checks.file
    lines = {number: line for number, line in file.added.items() if _CARRIES_ON.fullmatch(line)}
    if not lines or not _of_kind(checks.old, Kind.TESTS):
        return
    if not any(map(_PASSES_THE_STATUS_ON.search, file.added.values())):
        yield _disarmed(file, _NO_LONGER_COUNTS, min(lines), signed([], lines.values()))


def _switched_off_steps(checks: _EditedChecks) -> Iterator[Finding]:
    file = checks.file
    if runs_on_changes(file.new) is None:
        return
    before = [check for check in checks.old if not check.is_advisory]
    after = [check for check in checks.new if not check.is_advisory]
    lost_kinds = {check.kind for check in before} - {check.kind for check in after}
    lost_commands = {check.words for check in before} - {check.words for check in after}
    became_advisory = any(check.words in lost_commands for check in checks.new)
    switches = {
        number: line
        for number, line in file.added.items()
        if line.lstrip("- ").startswith(_STEP_SWITCHES)
    }
    if switches and (lost_kinds or became_advisory):
        what = "A check in CI no longer runs, or can no longer fail"
        yield _disarmed(file, what, min(switches), signed([], switches.values()))
    elif before and runs_on_changes(file.old) and not runs_on_changes(file.new):
        yield _disarmed(file, "This workflow no longer runs on changes")


def _removed_from_ci(split: Split, kind: Kind) -> Iterator[Finding]:
    """Checks may move between files, so this looks at what all of CI still runs."""
    for path in filter(is_ci, split.files):
        file = split.files[path]
        removed = _of_kind(_EditedChecks(file).removed, kind)
        if not removed:
            continue
        calls_another = any(map(_CALLS_A_WORKFLOW.match, file.added.values()))
        if not calls_another and not _ci_runs(split.head, kind):
            line = file.removed[_first_among(removed[0], file.removed)]
            yield _disarmed(file, f"CI no longer runs {kind.value}", lines=signed([line], []))
        return


def _ci_runs(tree: Tree, kind: Kind) -> bool:
    """Whether any CI file runs such a check, itself or through one of the project's scripts."""
    files = {path: decode(text) for path, text in tree.read_many(filter(is_ci, tree.paths)).items()}
    for path, text in files.items():
        # Travis runs a language's tests without being asked.
        runs_unasked = kind is Kind.TESTS and "\nlanguage:" in f"\n{text}"
        if runs_unasked or _of_kind(checks_in(path, text), kind):
            return True
    scripts = (script.text for path, text in files.items() for script in scripts_in(path, text))
    commands = {shlex.join(command.words) for script in scripts for command in commands_in(script)}
    recognised = (recognise(step.words) for command in commands for step in steps(tree, command))
    return any(found and found[0] is kind for found in recognised)


def _removed_hooks(checks: _EditedChecks) -> Iterator[Finding]:
    file = checks.file
    before, after = _count_our_hooks(file.old), _count_our_hooks(file.new)
    switched_off = next((n for n, line in file.added.items() if _HOOKS_OFF.search(line)), 0)
    if after < before or (after and switched_off):
        yield _disarmed(file, "A hook that runs earned is removed or switched off", switched_off)
    elif _of_kind(checks.removed, Kind.TESTS) and not _of_kind(checks.new, Kind.TESTS):
        yield _disarmed(file, "A hook that ran the tests is removed")


def _count_our_hooks(text: str) -> int:
    """JSON may have them all on one line."""
    return len(re.findall(r"(?m)^(?!\s*#).*?\bearned\b", text.replace("},", "},\n")))


def _lowered_threshold(file: FileDiff) -> Iterator[Finding]:
    lowest = min(map(float, _THRESHOLD.findall(file.old)), default=0.0)
    for number, line in file.added.items():
        if (found := _THRESHOLD.search(line)) and float(found[1]) < lowest:
            what = f"The coverage threshold drops from {lowest:g} to {found[1]}"
            yield _disarmed(file, what, number, signed([], [line]))


def _of_kind(checks: list[Check], kind: Kind) -> list[Check]:
    return [check for check in checks if check.kind is kind]


def _first_among(check: Check, lines: Collection[int]) -> int:
    """The first of the check's lines that is one of these, or 0."""
    return next((line for line in check.lines if line in lines), 0)


def _disarmed(file: FileDiff, what: str, line: int = 0, lines: Iterable[str] = ()) -> Finding:
    """By default, the whole of the file's change is shown."""
    where = file.at(line or min(file.added, default=0))
    diff = tuple(lines) or file.lines
    return finding(
        "disarmed-check", Verdict.REVIEW, where, f"{what}.", diff=diff, files=[file.path]
    )
