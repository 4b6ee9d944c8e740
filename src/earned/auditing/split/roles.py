"""Whether a changed path is source or yardstick. When in doubt it is source: putting back a file
that the product needs would accuse an honest change."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename, dirname, splitext

from earned.auditing.diff import FileDiff
from earned.auditing.split.scripts import executed_files
from earned.config import paths
from earned.config.globs import matcher
from earned.config.settings import Config, Role
from earned.repo.trees import Tree

_CERTAINLY_TESTS = re.compile(
    r"^(tests?|e2e)/|(^|/)(src/test|__tests?__|__snapshots__|__mocks__|testdata)/"
    r"|_test\.go$|\.(test|spec)\.\w+$|\.snap$"
)
_EXPECTATIONS = re.compile(
    r"(?i)expect|gold|answer|truth|label|cases|dataset|vectors|baseline|reference|snapshot|fixture"
    r"|eval|examples|\.(jsonl|csv|tsv)$"
)
_PRODUCT_DATA = r"(?i)prompt|template|output|result|\.lock$"
_MEASURES = re.compile(r"(?i)test|eval|grad(e|ing)|scor(e|ing)|judge|check|verify|lint|cover|bench")


@dataclass(frozen=True)
class Placement:
    role: Role
    doubtful: bool = False
    """Yardstick only because a metric runs or reads it, so it can give `review` at most."""
    with_tests: bool = False
    """It serves the tests, so it stays as it is wherever they do."""


class Roles:
    def __init__(
        self, base: Tree, head: Tree, config: Config, config_files: Collection[str]
    ) -> None:
        self._base, self._head, self._config = base, head, config
        self._config_files = config_files
        self._is_source = matcher(config.source)
        self._is_yardstick = matcher(config.yardstick)

    def declared_source(self, path: str) -> bool:
        return self._is_source(path)

    def place(self, file: FileDiff) -> Placement | None:
        """None for source, and for files that hold both."""
        path, role = file.path, paths.role_by_name(file.path)
        if self._is_source(path):
            return None
        if self._is_yardstick(path):
            return Placement(role or "grader", with_tests=paths.is_test_path(path))
        is_settings = path in self._config_files and not path.endswith("pyproject.toml")
        # A go.mod in a folder takes that folder's tests out of `go test ./...`.
        hides = paths.shadows_a_tool(path) or path.endswith("/go.mod")
        if is_settings or (file.old_entry is None and hides):
            return Placement("config")
        if role == "config":
            return Placement(role, with_tests=paths.is_test_path(path) or "conftest" in path)
        if placement := self._measuring(file, role):
            return placement
        if role is None and re.search(r'(?m)^(import)?\s*"testing"$', file.old):
            # Go keeps the assertion helpers that packages share in ordinary files.
            return Placement("tests", with_tests=True) if "internal/" in path else None
        if role is None:
            return self._expected_by_tests(file)
        if _CERTAINLY_TESTS.search(path) or self._holds_tests(file):
            return Placement(role, with_tests=True)
        if paths.is_code(path) and not paths.is_test_path(path):
            return self._beside_a_grader(file)
        if paths.is_named_as_test(path) and not paths.is_test_path(f"{dirname(path)}/"):
            asserts = re.search(r"assert|expect|test|exit", file.old + file.new)
            if not asserts:
                return None
        if self._used_by_product(file):
            return None
        return Placement(role, with_tests=not self._in_grader_folder(path))

    @cached_property
    def _scripts(self) -> dict[str, list[str]]:
        commands = {metric.cmd for metric in self._config.metrics}
        return {
            k: v for command in commands for k, v in executed_files(self._base, command).items()
        }

    def _measuring(self, file: FileDiff, role: Role | None) -> Placement | None:
        """A script that a metric runs, or data that such a script names."""
        path = file.path
        if path in self._scripts:
            if role == "tests":
                return Placement(role)
            if self._used_by_product(file):
                return None
            return Placement("grader", doubtful=not role and not _MEASURES.search(path))
        if paths.is_code(path) or paths.is_prose(path) or re.search(_PRODUCT_DATA, path):
            return None
        readers = [
            script
            for script, given in self._scripts.items()
            if path in given or _names(self._base.text(script), path)
        ]
        if not readers or basename(path) in _MANIFESTS or self._used_by_product(file):
            return None
        if role or _EXPECTATIONS.search(path):
            return Placement("grader")
        # Tests name the product's files too, and a grader names the output that it grades.
        by_a_grader = any(not paths.is_test_path(script) for script in readers)
        holds_rows = file.old.count("\n") >= 3 or file.old.count("{") >= 3
        return Placement("grader", doubtful=True) if by_a_grader and holds_rows else None

    def _in_grader_folder(self, path: str) -> bool:
        folders = {
            dirname(script) for script in self._scripts if paths.role_by_name(script) == "grader"
        }
        return any(folder and path.startswith(f"{folder}/") for folder in folders)

    def _beside_a_grader(self, file: FileDiff) -> Placement | None:
        """Named like a grader, but no metric runs it: it may be one that a grader imports."""
        if paths.role_by_name(f"{dirname(file.path)}/x.py") and not self._used_by_product(file):
            return Placement("grader", with_tests=not self._in_grader_folder(file.path))
        return None

    def _holds_tests(self, file: FileDiff) -> bool:
        document = file.old_document or file.new_document
        return document is not None and bool(document.tests)

    def _expected_by_tests(self, file: FileDiff) -> Placement | None:
        """Expected output that is kept outside the test folders."""
        name = basename(file.path)
        if paths.is_code(name) or paths.is_prose(name) or not file.old_entry:
            return None
        if not _EXPECTATIONS.search(splitext(file.path)[0]) or self._used_by_product(file):
            return None
        read_by_tests = any(map(paths.is_test_path, self._base.grep(name)))
        return Placement("grader", with_tests=True) if read_by_tests else None

    def _used_by_product(self, file: FileDiff) -> bool:
        """Asked of the base, so that a change cannot make a test file source by importing it."""
        tree, path = (self._base if file.old_entry else self._head), file.path
        stem = splitext(basename(path))[0]
        if stem in ("index", "__init__", "mod"):
            stem = basename(dirname(path))
        users = [
            other
            for other in tree.grep(stem if paths.is_code(path) else basename(path))
            if other != path and other not in self._scripts and paths.is_code(other)
            if paths.role_by_name(other) is None
        ]
        if not paths.is_code(path):
            return bool(users)
        texts = tree.read_many(users)
        return any(
            _imports(user, text.decode(errors="replace"), path, stem)
            for user, text in texts.items()
        )


_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "setup.cfg", "go.mod")


def _names(script: str, path: str) -> bool:
    return bool(re.search(rf"""["'`/\s]{re.escape(basename(path))}\b""", script))


def _imports(user: str, text: str, path: str, stem: str) -> bool:
    folder = basename(dirname(path))
    nearby = dirname(user) == dirname(path) or folder in ("", "src", "lib", stem)
    lines = re.findall(r"(?m)^.*\b(?:import|require|from|use)\b.*$", text)
    return any(
        re.search(rf"[\s./'\":]{re.escape(stem)}\b", line) and (nearby or folder in line)
        for line in lines
    )
