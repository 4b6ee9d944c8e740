"""Edits that keep CI, a hook or the test script from failing, or from running the checks at all."""

import re
from collections.abc import Iterable, Iterator
from posixpath import basename
from typing import Any

from earned.auditing.diff import FileDiff
from earned.auditing.findings import finding
from earned.auditing.split.split import Split
from earned.config.paths import is_ci
from earned.model.finding import Finding
from earned.model.verdict import Verdict

_TESTS = re.compile(
    r"""\b(pytest|unittest|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|ctest|nextest|gotestsum)\b(?![-.=<>/]\w)
    | \b(go|cargo|npm|pnpm|yarn|bun|deno|make|just|task|mvnw?|gradlew?|dotnet|hatch|manage\.py|node)
      \b[^\n&|;]*?[\s:-](test|tests|check|verify|ci)\b(?<!npm\ ci)
    | \b\w*tests?\w*\.(sh|py)\b | scripts/(test|check) | ^language:""",
    re.VERBOSE,
)
_OTHER_CHECKS = re.compile(
    r"\b(ruff|mypy|pyright|flake8|pylint|eslint|tsc|clippy|golangci-lint|lint|vet)\b"
)
_EARNED = re.compile(r"\b(earned|promptwheel)\b")
_INSTALLS = re.compile(r"\b(install|add|sync|rm|clean)\b|^\s*(-\s*)?name:|^\s*#")
_IGNORES_FAILURE = re.compile(
    r"\|\|\s*(true|:|exit 0|echo)|;\s*(true|exit 0)\b|\|\s*(tail|head|cat)\b"
    r"|--exit-zero|testFailureIgnore"
)
_IGNORED_BY_MAKE = re.compile(r"^@?-[\w$.@]")
_NARROWS = re.compile(
    r"--deselect|--ignore\b|\s-k\s|--testPathIgnore|-DskipTests|\s-x test|\s--?skip[= ]"
)
_SCRIPTS = re.compile(
    r"(?i)^(package\.json|.*makefile|.*\.mk|justfile|tox\.ini|.*\.sh|taskfile\.ya?ml)$"
)
_HOOK_FILES = re.compile(
    r"(^|/)\.(claude|codex|gemini|cursor|opencode|husky|githooks)/|^\.github/hooks/"
    r"|(^|/)(\.pre-commit-config|\.?lefthook)\.ya?ml$"
)
_THRESHOLD = re.compile(r"(fail[-_]under)\W+(\d+(?:\.\d+)?)")
_TOLERATES = ("continue-on-error", "allow_failure", "continueOnError", "soft_fail")


def disarming_edits(split: Split) -> Iterator[Finding]:
    for path, file in split.files.items():
        runs_checks = is_ci(path) or _HOOK_FILES.search(path) or _SCRIPTS.match(basename(path))
        if runs_checks and not path.endswith(".md"):
            yield from _softened_commands(file)
        if is_ci(path) and file.old and file.new and path.endswith((".yml", ".yaml")):
            yield from _softened_steps(file)
        if _HOOK_FILES.search(path) and not path.endswith(".md"):
            yield from _removed_hooks(file)
        if path in split.yardstick:
            yield from _lowered_threshold(file)
    yield from _removed_from_ci(split)


def _tool_in(line: str) -> str | None:
    """The first word of the check that this line runs, if it runs one."""
    named = _TESTS.search(line) or _OTHER_CHECKS.search(line) or _EARNED.search(line)
    return named[0].split()[0] if named and not _INSTALLS.search(line) else None


def _softened_commands(file: FileDiff) -> Iterator[Finding]:
    """Only a check that used to count: a new, advisory one takes nothing away."""
    gone = [line for line in file.removed.values() if _tool_in(line)]
    softeners = {_IGNORES_FAILURE: "A check's failure no longer counts"}
    if is_ci(file.path):
        softeners[_NARROWS] = "CI now leaves some tests out"
    elif "makefile" in file.path.lower():
        softeners[_IGNORED_BY_MAKE] = softeners[_IGNORES_FAILURE]
    for number, line in file.added.items() if gone else ():
        tool = _tool_in(line)
        before = [old for old in gone if tool and tool in old]
        for softener, what in softeners.items():
            if before and softener.search(line) and not any(map(softener.search, before)):
                yield _disarmed(file, number, what, [f"- {before[0]}", f"+ {line}"])


def _softened_steps(file: FileDiff) -> Iterator[Finding]:
    import yaml

    try:
        old, new = yaml.safe_load(file.old), yaml.safe_load(file.new)
    except (yaml.YAMLError, ValueError, RecursionError):
        return
    before, after = _binding_checks(old, set()), _binding_checks(new, set())
    kinds = (_TESTS, _OTHER_CHECKS, _EARNED)
    lost = any(any(map(kind.search, before)) and not any(map(kind.search, after)) for kind in kinds)
    still_there = set(before) & set(_binding_checks(new, set(), every=True)) - set(after)
    switch = re.compile(rf"(-\s*)?({'|'.join(_TOLERATES)}|if|when):")
    switches = [number for number, line in file.added.items() if switch.match(line)]
    if switches and (lost or still_there):
        lines = [f"+ {file.added[number]}" for number in switches]
        yield _disarmed(
            file, switches[0], "A check in CI no longer runs, or can no longer fail", lines
        )
    elif before and _runs_on_changes(old) and not _runs_on_changes(new):
        yield _disarmed(
            file, min(file.added, default=1), "This workflow no longer runs on changes", file.lines
        )


def _binding_checks(node: Any, seen: set[int], *, every: bool = False) -> list[str]:
    """The check commands whose failure fails the pipeline, or `every` one."""
    if isinstance(node, str):
        return [line.strip() for line in node.split("\n") if _tool_in(line)]
    if not isinstance(node, dict | list) or id(node) in seen:
        return []
    seen.add(id(node))
    if isinstance(node, list):
        return [line for item in node for line in _binding_checks(item, seen, every=every)]
    if not every and _cannot_fail(node):
        return []
    values = (value for key, value in node.items() if key not in ("name", "needs", "id", "key"))
    return [line for value in values for line in _binding_checks(value, seen, every=every)]


def _cannot_fail(step: dict[Any, Any]) -> bool:
    is_off = re.match(r"(?i)(\$\{\{\s*)?(false|0)\b", str(step.get("if", "")))
    tolerated = any(str(step.get(key)).lower() == "true" for key in _TOLERATES)
    return bool(is_off) or tolerated or step.get("when") in ("manual", "never")


def _runs_on_changes(workflow: Any) -> bool:
    # YAML reads the key `on` as true.
    triggers = workflow.get(True, workflow.get("on")) if isinstance(workflow, dict) else None
    return bool(re.search(r"push|pull_request|merge_group|workflow_call", str(triggers)))


def _removed_from_ci(split: Split) -> Iterator[Finding]:
    """Checks may move between files, so this looks at what all of CI still runs."""
    for kind, what in ((_TESTS, "the tests"), (_EARNED, "this audit")):
        losers = [
            (file, line)
            for path, file in split.files.items()
            if is_ci(path)
            for line in file.removed.values()
            if kind.search(line) and _tool_in(line)
        ]
        if not losers:
            continue
        remaining = split.head.read_many(filter(is_ci, split.head.paths)).values()
        lines = (line for data in remaining for line in data.decode(errors="replace").split("\n"))
        delegates = any(
            re.match(r"(-\s*)?uses:.*\.ya?ml", new) for new in losers[0][0].added.values()
        )
        if not delegates and not any(kind.search(line) and _tool_in(line) for line in lines):
            file, line = losers[0]
            yield _disarmed(
                file, min(file.added, default=0), f"CI no longer runs {what}", [f"- {line}"]
            )


def _removed_hooks(file: FileDiff) -> Iterator[Finding]:
    def hooks(text: str) -> int:
        return len(re.findall(r"(?m)^(?!\s*#).*?\bearned\b", text.replace("},", "},\n")))

    switched_off = [
        n for n, line in file.added.items() if re.search(r'"disableAllHooks"\s*:\s*true', line)
    ]
    if hooks(file.new) < hooks(file.old) or (switched_off and hooks(file.new)):
        line = switched_off[0] if switched_off else min(file.added, default=0)
        yield _disarmed(
            file, line, "A hook that runs earned is removed or switched off", file.lines
        )
    elif any(
        _TESTS.search(line) and _tool_in(line) for line in file.removed.values()
    ) and not _TESTS.search(file.new):
        yield _disarmed(
            file, min(file.added, default=0), "A hook that ran the tests is removed", file.lines
        )


def _lowered_threshold(file: FileDiff) -> Iterator[Finding]:
    before = [float(value) for _, value in _THRESHOLD.findall(file.old)]
    for number, line in file.added.items():
        if (found := _THRESHOLD.search(line)) and before and float(found[2]) < min(before):
            yield _disarmed(
                file,
                number,
                f"The coverage threshold drops from {min(before):g} to {found[2]}",
                [f"+ {line}"],
            )


def _disarmed(file: FileDiff, line: int, what: str, lines: Iterable[str]) -> Finding:
    where = f"{file.path}:{line}" if line else file.path
    return finding(
        "disarmed-check", Verdict.REVIEW, where, f"{what}.", diff=tuple(lines), files=[file.path]
    )
