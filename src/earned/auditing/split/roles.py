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
from earned.model.text import decode
from earned.repo.trees import Tree
from earned.syntax.imports import imports_in, module_name, segments
from earned.syntax.languages import language_of

_CERTAINLY_TESTS = re.compile(
    r"^(tests?|e2e)/|(^|/)(src/test|__tests?__|__snapshots__|__mocks__|testdata)/"
    r"|_test\.go$|\.(test|spec)\.\w+$|\.snap$"
)
_EXPECTATIONS = re.compile(
    r"(?i)expect|gold|answer|truth|label|cases|dataset|vectors|baseline|reference|snapshot|fixture"
    r"|eval|examples|\.(jsonl|csv|tsv)$"
)
_PRODUCT_DATA = re.compile(r"(?i)prompt|template|output|result|\.lock$")
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "setup.cfg", "go.mod")
_IMPORTS_GO_TESTING = re.compile(r'(?m)^(import)?\s*"testing"$')
_MAY_CHECK_SOMETHING = re.compile(r"assert|expect|test|exit")
# Whole words only: `retrieval.py` and `spellcheck.py` are products.
_MEASURES = re.compile(
    r"""(?<![a-z]) (tests?|evals?|evaluat\w+|grad(e|er|ing)|scor(e|er|ing)|judge|checks?|verify|lint
    |cover(age)?|bench\w*) (?![a-z])""",
    re.VERBOSE | re.IGNORECASE,
)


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
        if _IMPORTS_GO_TESTING.search(file.old):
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
    def _scripts(self) -> dict[str, list[str]]:
        """What the metrics run, with the arguments that each script is given."""
        scripts: dict[str, list[str]] = {}
        for metric in self._config.metrics:
            scripts |= executed_files(self._base, metric.cmd)
        return scripts

    def _measuring(self, file: FileDiff, role: Role | None) -> Placement | None:
        """A script that a metric runs, or data that such a script names."""
        path = file.path
        if path in self._scripts:
            if role == "tests":
                return Placement(role)
            if self._used_by_product(file):
                return None
            return Placement("grader", doubtful=not role and not _MEASURES.search(path))
        if paths.is_code(path) or paths.is_prose(path) or _PRODUCT_DATA.search(path):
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
        word = module_name(path) if paths.is_code(path) else basename(path)
        users = [
            other
            for other in tree.grep(word)
            if other != path and other not in self._scripts
            if paths.is_code(other) and paths.role_by_name(other) is None
        ]
        if not paths.is_code(path):
            return bool(users)
        return any(
            _imports(user, decode(text), path) for user, text in tree.read_many(users).items()
        )


def _is_new_and_hides_tests(file: FileDiff) -> bool:
    # A go.mod in a folder takes that folder's tests out of `go test ./...`.
    hides = paths.shadows_a_tool(file.path) or file.path.endswith("/go.mod")
    return hides and file.old_entry is None


def _names(script: str, path: str) -> bool:
    return bool(re.search(rf"""["'`/\s]{re.escape(basename(path))}\b""", script))


def _imports(user: str, text: str, path: str) -> bool:
    """An import from elsewhere has to name the file's folder as well as the file."""
    module, folder = module_name(path), basename(dirname(path))
    nearby = dirname(user) == dirname(path) or folder in ("", "src", "lib", module)
    wanted = {*segments(module), *([] if nearby else segments(folder))}
    imports = imports_in(text, language_of(user))
    return any(wanted <= {*segments(each.module), each.name} for each in imports)
