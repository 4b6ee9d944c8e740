"""The tests that are written in one tree, and which of them a runner's result came from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename, dirname, splitext

from earned.auditing.edits.helper_files import HelperFiles
from earned.config.paths import is_test_path
from earned.git.trees import Tree
from earned.languages import MAX_SYNTAX_BYTES, language_of
from earned.languages.dialect import TestNode
from earned.languages.nodes import code_of, first_line, is_comment, last_line, squashed
from earned.model.reading import TestResult
from earned.syntax.assertions import summarize_test
from earned.syntax.checks import Silencer, TestSummary
from earned.syntax.doctests import doctest_checks, doctests
from earned.syntax.document import Document, can_read
from earned.syntax.inline_tests import may_hold_tests
from earned.syntax.marks import silencer_of

_SHORTEST_DISTINCTIVE_BODY = 20
_PLACEHOLDER = re.compile(r"%[sdifjoOp#$]|\$\{[^}]*\}|\$[\w.#]+")


@dataclass(eq=False)
class TestSource:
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
    def name(self) -> str:
        return self.names[-1]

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

    @property
    def has_distinctive_body(self) -> bool:
        """Long enough that the same text elsewhere is this test, and no coincidence."""
        return len(self.body) >= _SHORTEST_DISTINCTIVE_BODY

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", self.text))

    @cached_property
    def words_of_body(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", self.node.body.text())) if self.node else self.words

    @cached_property
    def file_names(self) -> set[str]:
        """The parts of its values, taking each to be a path."""
        return {part for value in self.checks.values for part in re.split(r"[/\\]", value)}

    def may_read(self, path: str) -> bool:
        name, own_name = basename(path), splitext(basename(self.path))[0]
        is_its_snapshot = own_name in path and "snapshot" in self.text.lower()
        names = {name, splitext(name)[0], basename(dirname(path))}
        return is_its_snapshot or not names.isdisjoint(self.file_names)

    @property
    def marks(self) -> list[Silencer]:
        """The skips and the like that stand on it, on its class or on its file."""
        return [silencer_of(self.document, each) for each in self.node.marks] if self.node else []

    @cached_property
    def checks(self) -> TestSummary:
        return summarize_test(self.document, self.node) if self.node else doctest_checks(self.text)


class TestIndex:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.helper_files = HelperFiles(tree)
        self._documents: dict[str, Document | None] = {}
        self._definitions: dict[str, list[TestSource]] = {}
        self._by_name: dict[str, dict[str, list[TestSource]]] = {}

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

    def definitions(self, path: str) -> list[TestSource]:
        if path not in self._definitions:
            document = self.document(path)
            self._definitions[path] = _definitions(document) if document else []
        return self._definitions[path]

    def definitions_in(self, paths: Iterable[str]) -> Iterator[TestSource]:
        return (each for path in paths for each in self.definitions(path))

    def named(self, path: str, name: str) -> list[TestSource]:
        if path not in self._by_name:
            self._by_name[path] = {}
            for each in self.definitions(path):
                self._by_name[path].setdefault(each.name, []).append(each)
        return self._by_name[path].get(name, [])

    def at(self, key: tuple[str, tuple[str, ...]]) -> list[TestSource]:
        return [each for each in self.named(key[0], key[1][-1]) if each.names == key[1]]

    def find(self, result: TestResult) -> TestSource | None:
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

    def _find_in(self, path: str, names: tuple[str, ...], result_id: str) -> TestSource | None:
        namesakes = [each for each in self.named(path, names[-1]) if each.node]
        if exact := [each for each in namesakes if names[-len(each.names) :] == each.names]:
            return _occurrence(exact, result_id)
        templates = [
            each
            for each in self.definitions(path)
            if len(each.names) == len(names) and all(map(_fits, each.names, names))
        ]
        most_precise = max(templates, key=_fixed_length, default=None)
        return most_precise or next(iter(namesakes), None)

    def _inherited(self, path: str, name: str) -> list[TestSource]:
        document = self.document(path)
        homes = document.helpers if document and document.dialect.inherits_tests else ()
        return [each for home in homes for each in self.named(home.path, name)]

    def _find_doctest(self, result: TestResult) -> TestSource | None:
        item = re.sub(r"<[^>]*>", "", result.names[-1]) if result.names else ""
        examples = [each for each in self.definitions(result.unit) if each.node is None]
        owners = [
            each for each in examples if re.search(rf"(^|[.:]){re.escape(each.names[0])}$", item)
        ]
        modules = [each for each in examples if not each.names[0]]
        return max(owners or modules, key=lambda each: len(each.names[0]), default=None)

    def files_of(self, unit: str, names: Sequence[str] = ()) -> list[str]:
        """Where a test of this unit may be written, the likeliest place first."""
        language = language_of(unit)
        if language is None or language.dialect is None:
            return self.helper_files.packages.get(unit, [unit])
        modules = language.dialect.module_files(unit, names)
        return [*(path for path in modules if path in self.tree.paths), unit]

    def _helpers(self, path: str) -> list[Document]:
        paths = self.helper_files.of(path)
        self.load(paths)
        return [document for each in paths if (document := self.document(each))]


def _definitions(document: Document) -> list[TestSource]:
    lines = document.text.split("\n")
    found = []
    if is_test_path(document.path) or document.dialect.may_declare_tests(document.text):
        for test in document.tests:
            start = _first_line_with_attributes(document, test)
            text = "\n".join(lines[start - 1 : last_line(test.node)])
            name = test.node.field("definition") or test.node
            found.append(TestSource(document, test.names, first_line(name), text, test))
    if may_hold_tests(document.path, document.text):
        slots = doctests(document).items()
        found += [
            TestSource(document, (name,), s.line, s.examples) for name, s in slots if s.examples
        ]
    return found


def _first_line_with_attributes(document: Document, test: TestNode) -> int:
    """Attributes count up to the first comment or blank line above the test."""
    start = first_line(test.node)
    for attribute in reversed(document.dialect.attributes(test.node)):
        if is_comment(attribute) or last_line(attribute) < start - 1:
            break
        start = first_line(attribute)
    return start


def _occurrence(namesakes: list[TestSource], result_id: str) -> TestSource:
    """Which of several tests of one name ran. A runner that runs them all numbers their ids."""
    depth = max(len(each.names) for each in namesakes)
    deepest = [each for each in namesakes if len(each.names) == depth]
    if deepest[0].document.dialect.later_test_hides_namesake:
        return deepest[-1]
    numbered = re.search(r"#(\d+)$", result_id)
    return deepest[min(int(numbered[1]), len(deepest)) - 1 if numbered else 0]


def _fixed_length(template: TestSource) -> int:
    return len(_PLACEHOLDER.sub("", "".join(template.names)))


def _fits(template: str, title: str) -> bool:
    """Whether filling in the template's placeholders can give the title."""
    if not _PLACEHOLDER.search(template):
        return template == title
    position = 0
    for index, piece in enumerate(pieces := _PLACEHOLDER.split(template.replace("%%", "%"))):
        found = title.find(piece, position)
        if found < 0 or (index == 0 and found > 0):
            return False
        position = found + len(piece)
    return title.endswith(pieces[-1])
