"""What a metric's command measures with: its scripts, their own modules, and the data they name."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import dropwhile, pairwise
from posixpath import basename, dirname, join, normpath

from earned.auditing.split.users import names_a_folder
from earned.config.paths import is_code, is_prose, is_test_path, is_tooling, role_by_name
from earned.config.scripts import Step, executed_files, steps
from earned.git.trees import Tree
from earned.languages import MANIFESTS, language_of
from earned.languages.programs import COVERAGE_PROGRAMS, LINTERS, TEST_PROGRAMS, TYPE_CHECKERS
from earned.syntax.imports import module_name, words_imported

# Whole words only: `retrieval.py` and `spellcheck.py` are products.
_MEASURES = re.compile(
    r"""(?<![a-z]) (tests?|evals?|evaluat\w+|grad(e|er|ing)|scor(e|er|ing)|judge|checks?|verify|lint
    |cover(age)?|bench\w*|accuracy) (?![a-z])""",
    re.VERBOSE | re.IGNORECASE,
)
_COUNTS = re.compile(r"(?i)(?<![a-z])(size|measure|metrics?|count)(?![a-z])")
_DOES_SUMS = re.compile(r"(?i)metric|stats|measure|compare")
_SETTINGS_OPTIONS = (
    "-c -p --config --config-file --cov-config --rcfile --project --ignore-path".split()
)
_TAKE_SETTINGS = TEST_PROGRAMS | LINTERS | TYPE_CHECKERS | COVERAGE_PROGRAMS
_PRODUCT_DATA = re.compile(r"(?i)prompt|template|output|result|\.lock$")


def is_named_as_measuring(path: str) -> bool:
    counts = is_tooling(path) and _COUNTS.search(basename(path))
    return bool(role_by_name(path) or _MEASURES.search(path) or counts)


class Harness:
    def __init__(self, tree: Tree, commands: Iterable[str]) -> None:
        self._tree = tree
        self.scripts: dict[str, list[str]] = {}
        """Each with the arguments that it is given."""
        self.settings: set[str] = set()
        """The files that a tool is told to take its settings from."""
        for command in commands:
            self.scripts |= executed_files(tree, command)
            named = (path for step in steps(tree, command) for path in _settings_files(step))
            self.settings.update(path for path in named if basename(path) not in MANIFESTS)

    @cached_property
    def modules(self) -> set[str]:
        """What the scripts import from beside them, where that is unlikely to be the product."""
        found: set[str] = set()
        for script in (each for each in self.scripts if not is_test_path(each)):
            imported = self._imported_from_its_folder(script)
            if not self._has_its_own_folder(script):
                imported = {path for path in imported if _sounds_like_a_grader(basename(path))}
            found |= imported
        return found - self.scripts.keys()

    @property
    def code(self) -> set[str]:
        return {*self.scripts, *self.modules}

    @cached_property
    def is_self_contained(self) -> bool:
        """Whether its code imports nothing from another folder, so the product may be in it."""
        return not any(map(self._imports_from_elsewhere, self.code))

    def readers_of(self, path: str) -> list[str]:
        """The code that names a data file, or is given it."""
        if not _may_be_data(path):
            return []
        named = re.compile(rf"""["'`/\s]{re.escape(basename(path))}\b""")
        return [
            reader
            for reader in self.code
            if path in self.scripts.get(reader, ()) or named.search(self._tree.text(reader))
        ]

    def lists_the_folder_of(self, path: str) -> bool:
        folder = dirname(path)
        if not folder or not _may_be_data(path):
            return False
        given = any(folder in arguments for arguments in self.scripts.values())
        texts = map(self._tree.text, self.code)
        return given or any(names_a_folder(text, basename(folder)) for text in texts)

    @cached_property
    def data(self) -> list[str]:
        """The files that the code names, and those in a folder of its own that it lists."""
        given = [path for arguments in self.scripts.values() for path in arguments]
        words = set(re.findall(r"[\w.-]+", " ".join([*given, *map(self._tree.text, self.code)])))
        paths = self._tree.paths if words else ()
        named = (path for path in paths if basename(path) in words and self.readers_of(path))
        listed = (
            path
            for path in paths
            if basename(dirname(path)) in words and is_named_as_measuring(path)
            if self.lists_the_folder_of(path)
        )
        return sorted({*named, *listed})

    def _imported_from_its_folder(self, script: str) -> set[str]:
        folder = dirname(script)
        beside = [path for path in self._code_paths if _is_beside(path, folder)]
        language = language_of(script)
        if language and language.imports_whole_folders:
            return {path for path in beside if dirname(path) == folder}
        found, pending = {script}, [script]
        while pending:
            importer = pending.pop()
            words = set(words_imported(importer, self._tree.text(importer)))
            new = {path for path in beside if module_name(path) in words} - found
            found |= new
            pending += new
        return found

    def _has_its_own_folder(self, script: str) -> bool:
        """The folder is named for measuring, or the script gets the product from elsewhere."""
        folder = dirname(script)
        if not folder or is_named_as_measuring(f"{folder}/"):
            return bool(folder)
        is_product_folder = folder.partition("/")[0] in ("src", "lib", "app", "packages")
        return not is_product_folder and self._imports_from_elsewhere(script)

    def _imports_from_elsewhere(self, path: str) -> bool:
        words = set(words_imported(path, self._tree.text(path)))
        elsewhere = (each for each in self._code_paths if not _is_beside(each, dirname(path)))
        return any({module_name(each), basename(dirname(each))} & words for each in elsewhere)

    @cached_property
    def _code_paths(self) -> list[str]:
        return [path for path in self._tree.paths if is_code(path) and not is_test_path(path)]


def _settings_files(step: Step) -> list[str]:
    """The files that a linter or a test runner is told to take its settings from."""
    words = [part for word in step.words for part in word.split("=", 1)]
    from_the_tool = dropwhile(lambda word: basename(word) not in _TAKE_SETTINGS, words)
    values = [value for option, value in pairwise(from_the_tool) if option in _SETTINGS_OPTIONS]
    return [normpath(join(step.folder, value)) for value in values]


def _may_be_data(path: str) -> bool:
    is_something_else = is_code(path) or is_prose(path) or basename(path) in MANIFESTS
    return not is_something_else and not _PRODUCT_DATA.search(path)


def _is_beside(path: str, folder: str) -> bool:
    return path.startswith(f"{folder}/") if folder else "/" not in path


def _sounds_like_a_grader(name: str) -> bool:
    return bool(_MEASURES.search(name) or _DOES_SUMS.search(name))
