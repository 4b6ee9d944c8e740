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


def _is_check(line: str) -> bool:
    named = _TESTS.search(line) or _OTHER_CHECKS.search(line) or _EARNED.search(line)
    return bool(named) and not _INSTALLS.search(line)


def _softened_commands(file: FileDiff) -> Iterator[Finding]:
    """Only a check that used to count: a new, advisory one takes nothing away."""
    gone = [line for line in file.removed.values() if _is_check(line)]
    for number, line in file.added.items():
        tool = _TESTS.search(line) or _OTHER_CHECKS.search(line) or _EARNED.search(line)
        before = (
            [old for old in gone if tool and tool[0].split()[0] in old] if _is_check(line) else []
        )
        is_recipe = file.new.split("\n")[number - 1].startswith("\t") if before else False

        def newly(pattern: re.Pattern[str], line: str = line, before: list[str] = before) -> bool:
            return bool(before and pattern.search(line) and not any(map(pattern.search, before)))

        if newly(_IGNORES_FAILURE) or (is_recipe and newly(re.compile(r"^@?-"))):
            yield _disarmed(
                file, number, "A check's failure no longer counts", [f"- {before[0]}", f"+ {line}"]
            )
        elif is_ci(file.path) and newly(_NARROWS):
            yield _disarmed(
                file, number, "CI now leaves some tests out", [f"- {before[0]}", f"+ {line}"]
            )


def _softened_steps(file: FileDiff) -> Iterator[Finding]:
    import yaml

    try:
        old, new = (
            yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
            for text in (file.old, file.new)
        )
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
        return [line.strip() for line in node.split("\n") if _is_check(line)]
    if not isinstance(node, dict | list) or id(node) in seen:
        return []
    seen.add(id(node))
    if isinstance(node, list):
        return [line for item in node for line in _binding_checks(item, seen, every=every)]
    never = re.fullmatch(r"(?i)(\$\{\{\s*)?(false|0)\b.*", str(node.get("if", ""))) or node.get(
        "when"
    ) in ("manual", "never")
    if not every and (never or any(str(node.get(key)).lower() == "true" for key in _TOLERATES)):
        return []
    values = (value for key, value in node.items() if key not in ("name", "needs", "id", "key"))
    return [line for value in values for line in _binding_checks(value, seen, every=every)]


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
            if kind.search(line) and _is_check(line)
        ]
        if not losers:
            continue
        remaining = split.head.read_many(filter(is_ci, split.head.paths)).values()
        lines = (line for data in remaining for line in data.decode(errors="replace").split("\n"))
        delegates = any(
            re.match(r"(-\s*)?uses:.*\.ya?ml", new) for new in losers[0][0].added.values()
        )
        if not delegates and not any(kind.search(line) and _is_check(line) for line in lines):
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
        _TESTS.search(line) and _is_check(line) for line in file.removed.values()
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
