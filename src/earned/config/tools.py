"""The commands that count lint errors, type errors and coverage, for each stack.

Each is None for a project that has no such tool: a wrong one would count 0 for ever.
"""

import re
from typing import NamedTuple

from earned.config.detection import Folder, node_tests


def _counted(command: str, pattern: str) -> str:
    """Not `grep -c`, which fails on a count of 0, and then stderr is searched for the number."""
    return f"{command} | grep '{pattern}' | wc -l"


_GO_PLACE = r"\.go:[0-9]*:"
_CARGO_SHORT = "--workspace --quiet --message-format short 2>&1"
# When ESLint itself fails, this prints no number.
_ESLINT_COUNT = 'node -p "JSON.parse(fs.readFileSync(0)).flatMap((file) => file.messages).length"'
_LINTERS = {
    "eslint": f"npx --no-install eslint . --format json | {_ESLINT_COUNT} || true",
    "ruff": "ruff check --quiet --no-fix --output-format concise . | wc -l",
    "flake8": "flake8 . | wc -l",
    "golangci": _counted("golangci-lint run", _GO_PLACE),
}
_TOTAL = r"TOTAL.*?([\d.]+)%"
_ISTANBUL_SUMMARY = r"Statements\s*:\s*([\d.]+)%"
_COVERAGE_OPTIONS = {
    "jest": "--coverage --coverageReporters=text-summary",
    "vitest": "--coverage.enabled --coverage.reporter=text-summary --coverage.reportOnFailure",
}


class Coverage(NamedTuple):
    command: str
    regex: str
    """Finds the percentage in the output."""


def is_python(project: Folder) -> bool:
    return any(path.endswith(".py") for path in project.tree.paths)


def _mentions(project: Folder, tool: str) -> bool:
    settings = ("pyproject.toml", "setup.cfg", "tox.ini", "package.json", ".pre-commit-config.yaml")
    has_own_file = any(re.match(rf"\.?{tool}", name) for name in project.tree.top_level)
    return has_own_file or bool(re.search(rf"\b{tool}\b", project.text(*settings)))


def own_linter(project: Folder) -> str | None:
    """One that the project has set up, or that comes with its compiler."""
    for tool, command in _LINTERS.items():
        if _mentions(project, tool):
            return command
    if project.has("go.mod"):
        return _counted("go vet ./... 2>&1", _GO_PLACE)
    if project.has("Cargo.toml"):
        return _counted(f"cargo clippy {_CARGO_SHORT}", r"\.rs:[0-9]*:")
    return None


def linter(project: Folder) -> str | None:
    if own := own_linter(project):
        return own
    if project.has("package.json"):
        return _LINTERS["eslint"]
    return _LINTERS["ruff"] if is_python(project) else None


def type_checker(project: Folder) -> str | None:
    if project.has("tsconfig.json", "jsconfig.json"):
        return _counted(_typescript(project), "error TS")
    if _mentions(project, "pyright"):
        return _counted("pyright", " - error: ")
    if project.has("go.mod"):
        return _counted("go build -gcflags=-e ./... 2>&1", _GO_PLACE)
    if project.has("Cargo.toml"):
        return _counted(f"cargo check {_CARGO_SHORT}", r"\.rs:[0-9:]* error")
    return _counted("mypy .", ": error:") if is_python(project) else None


def _typescript(project: Folder) -> str:
    compiler = "vue-tsc" if "vue-tsc" in project.dependencies() else "tsc"
    options = "--noEmit" if project.has("tsconfig.json") else "--noEmit --project jsconfig.json"
    # Without `--build`, the projects that a config only refers to are not checked.
    if '"references"' in project.text("tsconfig.json"):
        options = "--build --force"
    return f"npx --no-install {compiler} {options} --pretty false"


def coverage(project: Folder, test_command: str) -> Coverage | None:
    """Each reports also when a test fails."""
    if project.has("go.mod"):
        command = "go test -coverprofile=cover.out ./... >&2; go tool cover -func=cover.out"
        return Coverage(command, r"total:\D*([\d.]+)%")
    if project.has("Cargo.toml"):
        return Coverage("cargo llvm-cov --workspace --summary-only --ignore-run-fail", _TOTAL)
    if node_command := node_tests(project):
        return _node_coverage(project, node_command)
    if not is_python(project):
        return None
    run = test_command.removeprefix("python ")
    run = run if run.startswith(("-m", "manage.py")) else "-m pytest"
    report = "python -m coverage report --precision=2"
    return Coverage(f"python -m coverage run {run} >&2; {report}", _TOTAL)


def _node_coverage(project: Folder, test_command: str) -> Coverage:
    """Through the project's own script, whose options and preparations the tests may need."""
    last_step = re.split(r"&&|;", project.script("test"))[-1].strip()
    if tool := re.search(r"\b(jest|vitest)\b(?![\w.-])", last_step):
        separator = " --" if project.package_manager() == "npm" else ""
        command = f"{test_command}{separator} {_COVERAGE_OPTIONS[tool[0]]}"
        return Coverage(command, _ISTANBUL_SUMMARY)
    *build, run = test_command.split(" && ")
    is_bare_node = last_step == project.script("test") and re.match(r"node .*--test\b", last_step)
    if is_bare_node:
        run = last_step.replace("node ", "node --experimental-test-coverage ", 1)
        return Coverage(" && ".join([*build, run]), r"all files\s*\|\s*([\d.]+)")
    run = f"npx --no-install c8 --reporter=text-summary {run}"
    return Coverage(" && ".join([*build, run]), _ISTANBUL_SUMMARY)
