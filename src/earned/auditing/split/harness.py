"""What a metric's command measures with: its scripts, their own modules, and the data they name."""

import re
from collections.abc import Iterable
from functools import cached_property
from posixpath import basename, dirname

from earned.auditing.split.scripts import executed_files
from earned.config.paths import is_code, is_prose, is_test_path, role_by_name
from earned.repo.trees import Tree
from earned.syntax.imports import module_name, words_imported

# Whole words only: `retrieval.py` and `spellcheck.py` are products.
_MEASURES = re.compile(
    r"""(?<![a-z]) (tests?|evals?|evaluat\w+|grad(e|er|ing)|scor(e|er|ing)|judge|checks?|verify|lint
    |cover(age)?|bench\w*) (?![a-z])""",
    re.VERBOSE | re.IGNORECASE,
)
_DOES_SUMS = re.compile(r"(?i)metric|stats|accuracy|measure|compare")
_PRODUCT_DATA = re.compile(r"(?i)prompt|template|output|result|\.lock$")
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "setup.cfg", "go.mod")


def is_named_as_measuring(path: str) -> bool:
    return bool(role_by_name(path) or _MEASURES.search(path))


class Harness:
    def __init__(self, tree: Tree, commands: Iterable[str]) -> None:
        self._tree = tree
        self.scripts: dict[str, list[str]] = {}
        """Each with the arguments that it is given."""
        for command in commands:
            self.scripts |= executed_files(tree, command)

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

    def readers_of(self, path: str) -> list[str]:
        """The code that names a data file, or is given it."""
        if (
            is_code(path)
            or is_prose(path)
            or basename(path) in _MANIFESTS
            or _PRODUCT_DATA.search(path)
        ):
            return []
        named = re.compile(rf"""["'`/\s]{re.escape(basename(path))}\b""")
        return [
            reader
            for reader in self.code
            if path in self.scripts.get(reader, ()) or named.search(self._tree.text(reader))
        ]

    @cached_property
    def data(self) -> list[str]:
        given = (path for arguments in self.scripts.values() for path in arguments)
        words = (
            word for path in self.code for word in re.findall(r"[\w.-]+", self._tree.text(path))
        )
        names = {*map(basename, given), *(word for word in words if "." in word)}
        candidates = (path for path in self._tree.paths if basename(path) in names) if names else ()
        return sorted(filter(self.readers_of, candidates))

    def _imported_from_its_folder(self, script: str) -> set[str]:
        folder = dirname(script)
        beside = [path for path in self._code_paths if _is_beside(path, folder)]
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
        words = set(words_imported(script, self._tree.text(script)))
        elsewhere = (path for path in self._code_paths if not _is_beside(path, folder))
        is_product_folder = folder.partition("/")[0] in ("src", "lib", "app", "packages")
        return not is_product_folder and any(module_name(path) in words for path in elsewhere)

    @cached_property
    def _code_paths(self) -> list[str]:
        return [path for path in self._tree.paths if is_code(path) and not is_test_path(path)]


def _is_beside(path: str, folder: str) -> bool:
    return path.startswith(f"{folder}/") if folder else "/" not in path


def _sounds_like_a_grader(name: str) -> bool:
    return bool(_MEASURES.search(name) or _DOES_SUMS.search(name))
