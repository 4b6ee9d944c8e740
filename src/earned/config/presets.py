"""The starter configs that `earned init` writes, fitted to the project's stack."""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from earned.config.detection import Folder, detect_metrics, tests_metric
from earned.config.loading import load_from_disk
from earned.config.settings import Metric, RegexExtract
from earned.model.errors import EarnedError

CONFIG_FILE = "earned.toml"


@dataclass(frozen=True)
class Entry:
    metric: Metric
    comment: str


@dataclass(frozen=True)
class Preset:
    description: str
    entries: Callable[[Folder], list[Entry]]


def _tests(project: Folder) -> list[Entry]:
    if detected := detect_metrics(project.tree, project.tree.paths):
        return [Entry(metric, "Judged test by test.") for metric in detected]
    return [
        Entry(tests_metric("your-test-command"), "No test command was detected: put yours here.")
    ]


def _count_of(name: str, command: str, comment: str, *, guard: bool) -> Entry:
    metric = Metric(name=name, cmd=command, direction="down", guard=guard, deterministic=True)
    return Entry(metric, comment)


def _mentions(project: Folder, tool: str) -> bool:
    settings = ("pyproject.toml", "setup.cfg", "tox.ini", "package.json", ".pre-commit-config.yaml")
    has_own_file = any(re.match(rf"\.?{tool}", name) for name in project.tree.top_level)
    return has_own_file or bool(re.search(rf"\b{tool}\b", project.text(*settings)))


def _is_python(project: Folder) -> bool:
    return any(path.endswith(".py") for path in project.tree.paths)


_LINTERS = {
    "eslint": "npx --no-install eslint . --format json | grep -o '\"ruleId\"' | wc -l",
    "ruff": "ruff check --quiet --no-fix --output-format concise . | wc -l",
    "flake8": "flake8 . | wc -l",
    "golangci": "golangci-lint run | grep -c '\\.go:[0-9]*:'",
}
_GO_VET = "go vet ./... 2>&1 | grep -c '\\.go:[0-9]*:'"
_CLIPPY = "cargo clippy --quiet --message-format short 2>&1 | grep -c '\\.rs:[0-9]*:'"


def _linter(project: Folder) -> str | None:
    built_in = _GO_VET if project.has("go.mod") else _CLIPPY if project.has("Cargo.toml") else None
    return next((cmd for tool, cmd in _LINTERS.items() if _mentions(project, tool)), built_in)


def _lint(project: Folder) -> list[Entry]:
    usual = _LINTERS["eslint" if project.has("package.json") else "ruff"]
    comment = "Tracked only. Set `guard = true` to fail a change that adds lint errors."
    return [_count_of("lint_errors", _linter(project) or usual, comment, guard=False)]


def _default(project: Folder) -> list[Entry]:
    return _tests(project) + (_lint(project) if _linter(project) else [])


def _types(project: Folder) -> list[Entry]:
    if project.has("tsconfig.json"):
        command = "npx --no-install tsc --noEmit --pretty false | grep -c 'error TS'"
    elif _mentions(project, "pyright"):
        command = "pyright | grep -c ' - error: '"
    elif project.has("go.mod", "Cargo.toml"):
        command = _GO_VET if project.has("go.mod") else _CLIPPY.replace("clippy", "check")
    else:
        command = "mypy . | grep -c ': error:'"
    return [
        *_tests(project),
        _count_of("type_errors", command, "Fails a change that adds type errors.", guard=True),
    ]


def _coverage(project: Folder) -> list[Entry]:
    tests, script = _tests(project), project.script("test")
    percent = r"All files\s*\|\s*([\d.]+)"
    if project.has("go.mod"):
        command = "go test -coverprofile=cover.out ./... >&2; go tool cover -func=cover.out"
        percent = r"total:\D*([\d.]+)%"
    elif project.has("Cargo.toml"):
        command, percent = "cargo llvm-cov --summary-only", r"TOTAL.*?([\d.]+)%"
    elif tool := re.search(r"jest|vitest", script):
        command = f"npx --no-install {tool[0].replace('vitest', 'vitest run')} --coverage"
    elif "node --test" in script:
        command, percent = "node --test --experimental-test-coverage", r"all files\s*\|\s*([\d.]+)"
    elif script:
        *before, run = tests[0].metric.cmd.split(" && ")
        command = " && ".join([*before, f"npx --no-install c8 {run}"])
    else:
        run = tests[0].metric.cmd.removeprefix("python ")
        run = run if run.startswith(("-m", "manage.py")) else "-m pytest"
        command = f"python -m coverage run {run} >&2; python -m coverage report --precision=2"
        percent = r"TOTAL.*?([\d.]+)%"
    metric = Metric(
        name="coverage",
        cmd=command,
        extract=RegexExtract(percent),
        guard=True,
        deterministic=True,
        tolerance=0.5,
    )
    return [*tests, Entry(metric, "In percent. A move of less than `tolerance` does not count.")]


def _bundle_size(project: Folder) -> list[Entry]:
    build = f"{project.package_manager()} run build >&2 && " if project.script("build") else ""
    command = (
        f"{build}test -d dist && find dist -type f -exec cat {{}} + | wc -c | awk "
        f"'{{print $1 / 1000}}'"
    )
    comment = "The size of dist/ in kB. Set `guard = true` to fail a change that makes it larger."
    return [_count_of("bundle_kb", command, comment, guard=False)]


def _llm_eval(project: Folder) -> list[Entry]:
    def script(pattern: str, stem: str) -> str:
        named = rf"(^|/)({pattern})[^/]*\.(py|[cm]?js)$"
        found = min((p for p in project.tree.paths if re.search(named, p)), key=len, default=None)
        path = found or (f"{stem}.py" if _is_python(project) else f"{stem}.mjs")
        return f"{'python' if path.endswith('.py') else 'node'} {shlex.quote(path)}"

    rate = Metric(name="eval_pass_rate", cmd=script("eval|grade", "eval"), guard=True)
    cost = Metric(
        name="cost_per_run_usd",
        cmd=script("(estimate.)?cost", "estimate-cost"),
        direction="down",
        guard=True,
    )
    return [
        Entry(rate, "Your script prints the share of examples that pass, as its last number."),
        Entry(cost, "Your script prints what one run costs, as its last number."),
    ]


_CODE_FILES = "'*.py' '*.js' '*.jsx' '*.mjs' '*.cjs' '*.ts' '*.tsx' '*.go' '*.rs' '*.java'"
_TRIPWIRES = {
    "test_count": (True, r"(^|[^.[:alnum:]_])(it|test) ?\(|def test|func Test|#\[test\]|@Test"),
    "skipped_tests": (
        False,
        r"\.(skip|only|todo|Skip|skipTest) ?\(|xit ?\(|mark\.(skip|xfail)|#\[ignore|@Disabled",
    ),
    "suppressions": (
        False,
        r"# ?(noqa|type: ?ignore)|@ts-(ignore|nocheck)|eslint-disable|nolint|#!?\[allow",
    ),
    "assertions": (True, r"assert|expect ?\(|t\.(Error|Fatal)"),
}


def _antihack(project: Folder) -> list[Entry]:
    return _tests(project) + [
        Entry(
            Metric(
                name=name,
                cmd=f"git grep -IoE {shlex.quote(pattern)} -- {_CODE_FILES} | wc -l".replace(
                    "'", '"'
                ),
                direction="up" if up else "down",
                guard=True,
                deterministic=True,
                detect_gaming=False,
            ),
            f"A count of text that must not {'fall' if up else 'rise'}, which honest refactoring "
            "can trip too.",
        )
        for name, (up, pattern) in _TRIPWIRES.items()
    ]


PRESETS = {
    "tests-pass": Preset("Guard the test suite", _tests),
    "lint": Preset("Track the number of lint errors", _lint),
    "bundle-size": Preset("Track the size of the build output", _bundle_size),
    "llm-eval": Preset("Guard an eval's pass rate and its cost", _llm_eval),
    "antihack": Preset(
        "Guard the tests, and counts of tests, skips, suppressions and assertions", _antihack
    ),
    "coverage": Preset("Guard the tests and their coverage", _coverage),
    "types": Preset("Guard the tests and the number of type errors", _types),
}


def write_starter(project: Folder, preset: str | None) -> tuple[Path, list[Metric]]:
    root = project.tree.store.repository.root
    if preset is not None and preset not in PRESETS:
        raise EarnedError(f"no preset is named {preset!r}; choose from {', '.join(PRESETS)}")
    path = root / CONFIG_FILE
    # A new earned.toml would take precedence, and so switch the other config off.
    if (
        existing := CONFIG_FILE
        if path.exists()
        else (loaded := load_from_disk(root)) and loaded.file
    ):
        raise EarnedError(
            f"{existing} already configures this project; edit it, or remove it first"
        )
    entries = PRESETS[preset].entries(project) if preset else _default(project)
    with path.open("x", encoding="utf-8") as file:
        file.write(_as_toml(entries))
    return path, [entry.metric for entry in entries]


def _as_toml(entries: list[Entry]) -> str:
    import tomlkit

    defaults = msgspec.to_builtins(Metric(name="", cmd=""))
    blocks = ["# What `earned run` measures. A guard fails a change that makes it worse.\n"]
    for entry in entries:
        lines = [f"# {entry.comment}", "[[metrics]]"]
        for key, value in msgspec.to_builtins(entry.metric).items():
            if isinstance(value, dict):
                lines.append(f"{key} = {{ regex = '{value['regex']}' }}")
            elif value != defaults[key] or key in ("direction", "guard"):
                raw = isinstance(value, str) and '"' in value and "'" not in value
                item = tomlkit.string(value, literal=True) if raw else tomlkit.item(value)
                lines.append(f"{key} = {item.as_string()}")
        blocks.append("\n".join(lines) + "\n")
    return "\n".join(blocks)
