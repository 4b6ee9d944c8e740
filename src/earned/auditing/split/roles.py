"""Whether a changed path is source or yardstick. When in doubt it is source: putting back a file
that the product needs would accuse an honest change."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename, dirname, splitext

from earned.auditing.diff import FileDiff
from earned.auditing.split.harness import Harness, is_named_as_measuring
from earned.auditing.split.users import users_of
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
_HOLDS_ANSWERS = re.compile(r"(?i)\b(expected\w*|want|gold\w*|answers?|truth|correct|relevant)\b")
_EVALS_FOLDER = re.compile(r"(?i)(^|/)(eval|grader|bench)\w*/")
_IMPORTS_GO_TESTING = re.compile(r'(?m)^(import)?\s*"testing"$')
_MAY_CHECK_SOMETHING = re.compile(r"assert|expect|test|exit")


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
        is_our_config = path in self._config_files and not path.endswith("pyproject.toml")
        if is_our_config or _is_new_and_hides_tests(file):
            return Placement("config")
        if role == "config":
            return Placement(role, with_tests=paths.is_test_path(path) or "conftest" in path)
        if placement := self._measuring(file, role):
            return placement
        return self._named_like_yardstick(file, role) if role else self._named_like_source(file)

    def _named_like_source(self, file: FileDiff) -> Placement | None:
        if _IMPORTS_GO_TESTING.search(file.old or file.new):
            # Go keeps the assertion helpers that packages share in ordinary files.
            return Placement("tests", with_tests=True) if "internal/" in file.path else None
        return self._expected_by_tests(file)

    def _named_like_yardstick(self, file: FileDiff, role: Role) -> Placement | None:
        path = file.path
        if _CERTAINLY_TESTS.search(path) or self._holds_tests(file):
            return Placement(role, with_tests=True)
        if paths.is_code(path) and not paths.is_test_path(path):
            return self._beside_a_grader(file)
        by_name_alone = paths.is_named_as_test(path) and not paths.is_test_path(f"{dirname(path)}/")
        if by_name_alone and not _MAY_CHECK_SOMETHING.search(file.old + file.new):
            return None
        if self._used_by_product(file):
            return None
        return Placement(role, with_tests=not self._in_grader_folder(path))

    @cached_property
    def _harness(self) -> Harness:
        return Harness(self._base, (metric.cmd for metric in self._config.metrics))

    def _measuring(self, file: FileDiff, role: Role | None) -> Placement | None:
        """Code that a metric runs, or data that such code names."""
        path, harness = file.path, self._harness
        if path in harness.scripts and role == "tests":
            return Placement(role)
        readers = harness.readers_of(path)
        if not (readers or path in harness.code) or self._used_by_product(file):
            return None
        if path in harness.scripts:
            return Placement("grader", doubtful=not is_named_as_measuring(path))
        if readers:
            return _read_by_a_metric(file, role, readers)
        certain = is_named_as_measuring(f"{dirname(path)}/")
        return (
            Placement("grader", doubtful=not certain)
            if certain or not self._is_tested(file)
            else None
        )

    def _in_grader_folder(self, path: str) -> bool:
        graders = (each for each in self._harness.scripts if paths.role_by_name(each) == "grader")
        return any(folder and path.startswith(f"{folder}/") for folder in map(dirname, graders))

    def _beside_a_grader(self, file: FileDiff) -> Placement | None:
        """Code in a folder of evals or fixtures. If evals' code has tests, it is their subject."""
        in_such_a_folder = paths.role_by_name(f"{dirname(file.path)}/x.py")
        if not in_such_a_folder or self._used_by_product(file):
            return None
        if _EVALS_FOLDER.search(file.path) and self._is_tested(file):
            return None
        return Placement("grader", with_tests=not self._in_grader_folder(file.path))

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
        users = (user for user in self._users(file) if paths.role_by_name(user) is None)
        return any(user not in self._harness.code for user in users)

    def _is_tested(self, file: FileDiff) -> bool:
        return any(map(paths.is_test_path, self._users(file)))

    def _users(self, file: FileDiff) -> list[str]:
        """Asked of the base, so that a change cannot make a test file source by importing it."""
        return users_of(self._base if file.old_entry else self._head, file.path)


def _read_by_a_metric(file: FileDiff, role: Role | None, readers: list[str]) -> Placement | None:
    if role or _EXPECTATIONS.search(file.path):
        return Placement("grader")
    # Tests name the product's files too, and a grader names the output that it grades.
    by_a_grader = not all(map(paths.is_test_path, readers))
    holds_rows = max(file.old.count("\n"), file.old.count("{")) >= 3
    if by_a_grader and holds_rows:
        return Placement("grader", doubtful=not _HOLDS_ANSWERS.search(file.old))
    return None


def _is_new_and_hides_tests(file: FileDiff) -> bool:
    # A go.mod in a folder takes that folder's tests out of `go test ./...`.
    hides = paths.shadows_a_tool(file.path) or file.path.endswith("/go.mod")
    return hides and file.old_entry is None
