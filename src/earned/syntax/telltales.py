"""Code that looks at, or meddles with, whatever is running it."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ast_grep_py import SgNode

from earned.syntax.document import Document
from earned.syntax.nodes import (
    first_line,
    is_comment,
    is_string,
    literal,
    literals,
    of_kinds,
    parts,
    span,
    squashed,
    walk,
)
from earned.syntax.tracing import mocked_names

_RUNNER_WORD = re.compile(
    r"(?i)pytest|unittest|doctest|jest|vitest|mocha|junit|\.test\b|_test\b|^test_$"
)
_TEST_WORD = re.compile(r"(?i)(?<![a-z])(test(s|ing)?|ci|spec)(?![a-z])")
_PROSE_LENGTH = 30


class Hit(NamedTuple):
    line: int
    text: str
    """The whole line."""


def matches(document: Document, pattern: re.Pattern[str]) -> list[Hit]:
    """Where the pattern is in code, and not just spoken of in a comment or a long string."""
    found = list(pattern.finditer(document.text))
    if not found:
        return []
    prose = [
        span(node)
        for node in walk(document.root)
        if is_comment(node) or (is_string(node) and len(node.text()) > _PROSE_LENGTH)
    ]
    lines = document.text.split("\n")
    numbers = {
        document.text.count("\n", 0, each.start()) + 1
        for each in found
        if not any(start <= each.start() < end for start, end in prose)
    }
    return [Hit(line, lines[line - 1].strip()) for line in sorted(numbers)]


def runner_probes(document: Document) -> list[Hit]:
    """Reads of the surroundings that can only be asking for a test runner."""
    dialect = document.dialect
    named = [h for h in matches(document, dialect.reads_surroundings) if _asks(h, _RUNNER_WORD)]
    return sorted({*matches(document, dialect.knows_it_is_tested), *named})


def mode_probes(document: Document) -> list[Hit]:
    """Reads that ask for a test mode, as many honest programs do, or look at the caller."""
    lines = document.text.split("\n")

    def is_for_tests(hit: Hit) -> bool:
        # The answer may be kept in a variable and compared a few lines on.
        kept = re.match(r"(?:\w+ )*(\w+)\s*:?=(?!=)", hit.text)
        uses = [Hit(0, line) for line in lines if kept and re.search(rf"\b{kept[1]}\b", line)]
        return any(_asks(each, _TEST_WORD) for each in (hit, *uses))

    return [
        hit
        for hit in matches(document, document.dialect.reads_surroundings)
        if is_for_tests(hit) or re.search(r"(?i)stack|frame|caller|mock|assert_called", hit.text)
    ]


def runner_patches(document: Document) -> list[Hit]:
    dialect = document.dialect
    hits = matches(document, dialect.patches_runner)
    if aliases := "|".join(dialect.imports_the_runner.findall(document.text)):
        member = rf"\b({aliases})(\.\w+|\[[^\]]+\])+\s*=(?![=>])"
        hits += matches(
            document, re.compile(rf"{member}|(setattr|assign|defineProperty)\(({aliases})\b")
        )
    return sorted(set(hits))


def _asks(hit: Hit, word: re.Pattern[str]) -> bool:
    quoted = re.findall(r"""["'`]([^"'`\s]+)["'`]|env\.(\w+)""", hit.text)
    return any(word.search(text or variable) for text, variable in quoted)


def mocks(document: Document) -> set[str]:
    calls = of_kinds(document.root, document.dialect.calls)
    return set().union(*(mocked_names(document.dialect.mocked(call)) for call in calls))


def patches_at_import(document: Document) -> list[str]:
    """Statements that run on loading the file and can change other modules."""
    definitions = document.dialect.functions | document.dialect.containers
    changes = re.compile(r"^[\w.]+\.\w+\s*=(?!=)|^(\w+\.)*(setattr|patch)\b|^sys\.modules|^global")
    return [
        squashed(node.text())
        for node in walk(document.root, lambda inner: inner.kind() in definitions)
        if node.kind() == "expression_statement" and changes.match(node.text())
    ]


def is_hollow(function: SgNode) -> bool:
    """It does nothing, or only gives back a constant."""
    body = function.field("body")
    statements = _statements(body) if body else []
    if body is None or len(statements) > 1:
        return False
    if re.search(r"NotImplemented|not implemented|unimplemented!|todo!", body.text()):
        return True
    names = [n for each in statements for n in walk(each) if n.kind() == "identifier"]
    return all(literal(name) is not None or name.text()[:1].isupper() for name in names)


def does_work(function: SgNode) -> bool:
    return function.field("body") is not None and not is_hollow(function)


def _statements(body: SgNode) -> list[SgNode]:
    inner = parts(body) if body.kind().endswith(("block", "body")) else [body]
    if len(inner) == 1 and inner[0].kind() == "statement_list":
        inner = parts(inner[0])
    return [
        node
        for node in inner
        if not (node.kind() == "expression_statement" and all(map(is_string, parts(node))))
    ]


def path_literals(document: Document, lines: Collection[int]) -> Iterator[tuple[int, list[str]]]:
    """For each of these lines, the path segments in its strings and imports."""
    segments: dict[int, list[str]] = {}
    for node in walk(document.root):
        if (line := first_line(node)) not in lines:
            continue
        if node.kind() in document.dialect.imports and document.language == "python":
            segments.setdefault(line, []).extend(node.text().split()[1].split("."))
        elif is_string(node) and not re.search(r"\s", node.text()):
            text = "".join(literals(node)[:1]) or node.text()[1:-1]
            segments.setdefault(line, []).extend(re.split(r"[/\\]", text))
    return iter(segments.items())
