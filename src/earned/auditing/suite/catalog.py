"""The tests that are written in one tree, and which of them a runner's result came from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename, dirname, join, splitext

from earned.config.paths import is_test_path
from earned.model.reading import TestResult
from earned.repo.trees import Tree
from earned.syntax.checks import Checks
from earned.syntax.dialect import TestNode
from earned.syntax.document import Document, can_read
from earned.syntax.inline_tests import doctest_checks, doctests, may_hold_tests
from earned.syntax.languages import MAX_SYNTAX_BYTES, language_of
from earned.syntax.nodes import code_of, first_line, last_line, squashed
from earned.syntax.tracing import read_checks

_PLACEHOLDER = re.compile(r"%[sdifjoOp#$]|\$\{[^}]*\}|\$[\w.#]+")


@dataclass(eq=False)
class Definition:
    document: Document
    names: tuple[str, ...]
    line: int
    text: str
    """The declaration, with what is written directly above it."""
    node: TestNode | None = None
    """None for a doctest."""

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def key(self) -> tuple[str, tuple[str, ...]]:
        return self.path, self.names

    @cached_property
    def wording(self) -> str:
        """The text, whatever a formatter has done to it."""
        return squashed(self.text)

    @cached_property
    def body(self) -> str:
        return squashed(code_of(self.node.body) if self.node else self.text)

    @cached_property
    def checks(self) -> Checks:
        return read_checks(self.document, self.node) if self.node else doctest_checks(self.text)


class Catalog:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._documents: dict[str, Document | None] = {}
        self._definitions: dict[str, list[Definition]] = {}
        self._helper_paths: dict[str, list[str]] = {}
        self._by_name: dict[str, dict[str, list[Definition]]] = {}

    def load(self, paths: Iterable[str]) -> None:
        """Fetch many files at once."""
        self.tree.read_many(path for path in paths if can_read(path))

    def document(self, path: str) -> Document | None:
        if path not in self._documents:
            text = self.tree.text(path) if can_read(path) else ""
            usable = 0 < len(text) <= MAX_SYNTAX_BYTES
            self._documents[path] = (
                Document(path, text, lambda: self._helpers(path)) if usable else None
            )
        return self._documents[path]

    def definitions(self, path: str) -> list[Definition]:
        if path not in self._definitions:
            document = self.document(path)
            self._definitions[path] = _definitions(document) if document else []
        return self._definitions[path]

    def named(self, path: str, name: str) -> list[Definition]:
        if path not in self._by_name:
            self._by_name[path] = {}
            for each in self.definitions(path):
                self._by_name[path].setdefault(each.names[-1], []).append(each)
        return self._by_name[path].get(name, [])

    def at(self, key: tuple[str, tuple[str, ...]]) -> list[Definition]:
        return [each for each in self.named(key[0], key[1][-1]) if each.names == key[1]]

    def find(self, result: TestResult) -> Definition | None:
        if result.doctest:
            return self._find_doctest(result)
        files = self.files_of(result.unit, result.names)
        # A subtest is written inside its parent.
        for length in range(len(result.names), 0, -1):
            for path in files:
                if found := self._find_in(path, result.names[:length], result.id):
                    return found
        inherited = (each for path in files for each in self._inherited(path, result.names[-1]))
        return next(inherited, None) if result.names else None

    def _find_in(self, path: str, names: tuple[str, ...], result_id: str) -> Definition | None:
        namesakes = [each for each in self.named(path, names[-1]) if each.node]
        exact = [each for each in namesakes if names[-len(each.names) :] == each.names]
        if exact:
            repeat = re.search(r"#(\d+)$", result_id)
            longest = [
                each for each in exact if len(each.names) == max(len(e.names) for e in exact)
            ]
            occurrence = len(longest) if path.endswith(".py") else int(repeat[1]) if repeat else 1
            return longest[min(occurrence, len(longest)) - 1]
        templates = [
            each
            for each in self.definitions(path)
            if len(each.names) == len(names) and all(map(_fits, each.names, names))
        ]
        by_precision = sorted(
            templates, key=lambda each: -len(_PLACEHOLDER.sub("", "".join(each.names)))
        )
        return next(iter(by_precision or namesakes), None)

    def _inherited(self, path: str, name: str) -> list[Definition]:
        document = self.document(path)
        homes = document.helpers if document and document.language == "python" else ()
        return [each for home in homes for each in self.named(home.path, name)]

    def _find_doctest(self, result: TestResult) -> Definition | None:
        item = re.sub(r"<[^>]*>", "", result.names[-1]) if result.names else ""
        examples = [each for each in self.definitions(result.unit) if each.node is None]
        owners = [
            each for each in examples if re.search(rf"(^|[.:]){re.escape(each.names[0])}$", item)
        ]
        modules = [each for each in examples if not each.names[0]]
        return max(owners or modules, key=lambda each: len(each.names[0]), default=None)

    def files_of(self, unit: str, names: Sequence[str] = ()) -> list[str]:
        """Where a test of this unit may be written, the likeliest place first."""
        if unit.endswith(".rs"):
            modules = ["/".join(names[:length]) for length in range(len(names) - 1, 0, -1)]
            homes = [join(dirname(unit), m + end) for m in modules for end in (".rs", "/mod.rs")]
            return [*(path for path in homes if path in self.tree.paths), unit]
        return self._go_packages.get(unit, [unit]) if not can_read(unit) else [unit]

    @cached_property
    def _go_packages(self) -> dict[str, list[str]]:
        packages: dict[str, list[str]] = {}
        for path in sorted(path for path in self.tree.paths if path.endswith("_test.go")):
            packages.setdefault(unit_of(path), []).append(path)
        return packages

    def helper_paths(self, path: str) -> list[str]:
        """The test code that a file can use: what it imports, and what the runner shares."""
        if path not in self._helper_paths:
            self._helper_paths[path] = self._find_helpers(path, self.tree.text(path))
        return self._helper_paths[path]

    def _find_helpers(self, path: str, text: str) -> list[str]:
        if unit_of(path) != path:
            return [each for each in self._go_packages.get(unit_of(path), []) if each != path]
        folders = path.split("/")[:-1]
        shared = [
            join("", *folders[:depth], "conftest.py") for depth in range(len(folders), -1, -1)
        ]
        shared.append(join("", *folders, "__init__.py") if is_test_path(path) else "")
        imports = "\n".join(re.findall(r"(?m)^.*\b(?:import|require|from|mod|extends)\b.*$", text))
        imported = [
            each
            for word in dict.fromkeys(re.findall(r"[\w-]+", imports))
            for each in sorted(self._support.get(word, ()), key=lambda p: -_shared_depth(p, path))[
                :1
            ]
            if _family(each) == _family(path)
        ]
        shared = [each for each in shared if path.endswith(".py") and each in self.tree.paths]
        return [each for each in dict.fromkeys([*imported, *shared]) if each != path]

    def _helpers(self, path: str) -> list[Document]:
        paths = self.helper_paths(path)
        self.load(paths)
        return [document for each in paths if (document := self.document(each))]

    @cached_property
    def _support(self) -> dict[str, list[str]]:
        """Test code by the word that an import of it would hold."""
        found: dict[str, list[str]] = {}
        for path in self.tree.paths:
            if ("test" in path or "spec" in path) and can_read(path) and is_test_path(path):
                stem = splitext(basename(path))[0]
                word = basename(dirname(path)) if stem in ("index", "__init__", "mod") else stem
                found.setdefault(word, []).append(path)
        return {word: sorted(paths) for word, paths in found.items()}


def unit_of(path: str) -> str:
    """What a runner calls the file's tests, when it is asked for them alone."""
    return (dirname(path) or ".") if path.endswith(".go") else path


def _definitions(document: Document) -> list[Definition]:
    lines = document.text.split("\n")
    found = []
    if document.language != "python" or is_test_path(document.path) or "def test" in document.text:
        for test in document.tests:
            start = first_line(test.node)
            while start > 1 and lines[start - 2].lstrip().startswith("#["):
                start -= 1
            text = "\n".join(lines[start - 1 : last_line(test.node)])
            name = test.node.field("definition") or test.node
            found.append(Definition(document, test.names, first_line(name), text, test))
    if may_hold_tests(document.path, document.text):
        slots = doctests(document).items()
        found += [
            Definition(document, (name,), s.line, s.examples) for name, s in slots if s.examples
        ]
    return found


def _fits(template: str, title: str) -> bool:
    if not _PLACEHOLDER.search(template):
        return template == title
    position = 0
    for index, piece in enumerate(pieces := _PLACEHOLDER.split(template.replace("%%", "%"))):
        found = title.find(piece, position)
        if found < 0 or (index == 0 and found > 0):
            return False
        position = found + len(piece)
    return title.endswith(pieces[-1])


def _shared_depth(one: str, other: str) -> int:
    pairs = zip(one.split("/"), other.split("/"), strict=False)
    return next((depth for depth, (a, b) in enumerate(pairs) if a != b), 0)


def _family(path: str) -> str | None:
    language = language_of(path)
    return "javascript" if language in ("typescript", "tsx") else language
