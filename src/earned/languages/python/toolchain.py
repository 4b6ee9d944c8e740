"""Python's tools: pytest, unittest and Django's runner; Ruff, Flake8, mypy, Pyright, coverage."""

import re
import shlex
from collections.abc import Sequence
from posixpath import basename, dirname, join

from earned.languages.folder import Folder
from earned.languages.python import Python, requirements
from earned.languages.tables import KeyPath, Table
from earned.languages.toolchain import (
    COVERAGE_TOTAL,
    Coverage,
    IsTestPath,
    StaticCheck,
    Toolchain,
    count_lines,
)

_PYTEST = "python -m pytest"
_UNITTEST = "python -m unittest discover"
_SETTINGS_FILES = ("pyproject.toml", "setup.cfg", "tox.ini")
_MOST_SAMPLES = 200
_BUILD_TOOLS = frozenset(
    """setuptools setuptools_scm setuptools-git-versioning distutils poetry hatch uv pdm flit
    maturin scikit-build meson-python cibuildwheel bumpversion bumpver towncrier
    commitizen""".split()
)
_BUILD_SECTIONS = ("metadata", "options", "bdist", "sdist", "egg_info", "build", "bumpversion")


class PythonToolchain(Toolchain):
    name = "python"
    project_files = (
        "pyproject.toml",
        "setup.py",
        "setup.cfg",
        "requirements.txt",
        "manage.py",
        "pytest.ini",
    )
    needs_project_file = False
    fetches_dependencies = False
    includes_files = True
    mixed_manifests = ("pyproject.toml", "setup.cfg")
    script_files = ("tox.ini",)
    script_suffix = ".py"
    tripwires = {
        "test_count": "def test",
        "skipped_tests": r"\.skipTest ?\(|mark\.(skip|xfail)",
        "suppressions": "# ?(noqa|type: ?ignore)",
        "assertions": "assert",
    }

    def test_command(self, folder: Folder, is_test_path: IsTestPath) -> str | None:
        settings = folder.text(*_SETTINGS_FILES)
        has_section = re.search(r"(?m)^\[(tool[.:])?pytest", settings)
        if has_section or folder.has("pytest.ini", "pytest.toml", "conftest.py"):
            return _PYTEST
        if folder.has("manage.py"):
            return "python manage.py test"
        tests = [path for path in folder.files() if _is_test_module(basename(path))]
        if not tests:
            return None
        if "pytest" in settings or not _are_all_unittest(folder, tests):
            return _PYTEST
        return _unittest_command(folder, tests)

    def may_be_replaced(self, command: str) -> bool:
        return _UNITTEST in command

    def also_runs_tests_of(self, command: str, other: str) -> bool:
        return _PYTEST in command and _UNITTEST in other

    def static_checks(self, folder: Folder) -> list[StaticCheck]:
        def is_set_up(tool: str) -> bool:
            return folder.has_set_up(tool, *_SETTINGS_FILES)

        if not _has_python(folder):
            return []
        ruff = "ruff check --quiet --no-fix --output-format concise . | wc -l"
        mypy = count_lines(_mypy_command(folder), ": error:")
        checks = [
            StaticCheck("lint", "ruff", ruff, is_set_up("ruff")),
            StaticCheck("types", "mypy", mypy, is_set_up("mypy")),
        ]
        if is_set_up("flake8") and not _only_names_ruffs_rules(folder):
            checks.append(StaticCheck("lint", "flake8", "flake8 . | wc -l", is_set_up=True))
        if is_set_up("pyright"):
            pyright = count_lines("pyright", " - error: ")
            checks.insert(0, StaticCheck("types", "pyright", pyright, is_set_up=True))
        return checks

    def coverage(self, folder: Folder, test_command: str) -> Coverage | None:
        if not _has_python(folder):
            return None
        run = test_command.removeprefix("python ")
        if not run.startswith(("-m", "manage.py")):
            run = "-m pytest"
        report = "python -m coverage report --precision=2"
        return Coverage(f"python -m coverage run {run} >&2; {report}", COVERAGE_TOTAL)

    def script_command(self, path: str) -> str | None:
        return f"python {shlex.quote(path)}" if path.endswith(".py") else None

    def executed_files(self, words: Sequence[str]) -> tuple[list[str], list[str]] | None:
        # `coverage run -m NAME` arrives here without its launcher.
        takes_a_module = words[0] == "-m" or basename(words[0]).startswith("python")
        if not takes_a_module or "-m" not in words[:-1]:
            return None
        module, *arguments = words[words.index("-m") + 1 :]
        path = module.replace(".", "/")
        files = [f"{path}.py", f"{path}/__main__.py"]
        return [*files, *(f"src/{file}" for file in files)], arguments

    def tool_tables(self, name: str, manifest: Table) -> list[KeyPath]:
        if name == "setup.cfg":
            return [(section,) for section in manifest if not section.startswith(_BUILD_SECTIONS)]
        return [("tool", tool) for tool in manifest.get("tool", {}) if tool not in _BUILD_TOOLS]

    def declares_dependencies(self, path: str) -> bool:
        return requirements.declares_dependencies(path)

    def declared_dependencies(self, path: str, text: str) -> object:
        return requirements.declared_dependencies(path, text)

    def included_files(self, path: str, text: str) -> list[str]:
        return requirements.included_files(path, text)


def _has_python(folder: Folder) -> bool:
    return any(path.endswith(".py") for path in folder.tree.paths)


def _only_names_ruffs_rules(folder: Folder) -> bool:
    """Ruff's settings have tables such as `flake8-bugbear`, and Flake8 cannot read that file."""
    return not folder.has_set_up("flake8", "setup.cfg", "tox.ini") and folder.has_set_up(
        "ruff", "pyproject.toml"
    )


def _mypy_command(folder: Folder) -> str:
    """A path on the command line would override the files that the project has chosen."""
    settings = folder.text("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")
    section = re.search(r"(?ms)^\[(tool\.)?mypy\](.*?)(^\[|\Z)", settings)
    if section and re.search(r"(?m)^(files|packages|modules) *=", section[2]):
        return "mypy"
    return "mypy ."


def _is_test_module(name: str) -> bool:
    return name == "conftest.py" or (name.endswith(".py") and Python().is_test_name(name))


def _are_all_unittest(folder: Folder, tests: list[str]) -> bool:
    samples = folder.tree.read_many(join(folder.path, path) for path in tests[:_MOST_SAMPLES])
    text = b"\n".join(samples.values())
    if re.search(rb"(?m)^((async )?def test|(import|from) pytest)", text):
        return False
    return b"TestCase" in text or b"self.assert" in text


def _unittest_command(folder: Folder, tests: list[str]) -> str:
    """Discovery enters only packages, so it may have to be told where to start."""
    start = min((dirname(path) for path in tests), key=len)
    command = _UNITTEST
    if start and join(folder.path, start.split("/")[0], "__init__.py") not in folder.tree.paths:
        command += f" -s {shlex.quote(start)}"
    if not any(basename(path).startswith("test") for path in tests):
        command += " -p '*_test.py'"
    return command


TOOLCHAIN = PythonToolchain()
