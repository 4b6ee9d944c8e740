"""Tests that live inside source files: Rust test modules, and Python and Rust doctests."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ast_grep_py import SgNode

from earned.syntax.checks import Check, Checks, Silencer
from earned.syntax.dialects.rust import attributes, is_test_item
from earned.syntax.document import Document
from earned.syntax.nodes import field_text, first_line, parts, span
from earned.syntax.strength import Strength


@dataclass(frozen=True)
class Slot:
    """A place in a file where inline tests stand, or could."""

    start: int
    end: int
    line: int
    text: str = ""
    examples: str = ""
    """The part of the text that runs; empty when there is none."""
    padding: str = ""
    """What must follow text that is put into the slot while it is empty."""


def may_hold_tests(path: str, text: str) -> bool:
    if path.endswith(".rs"):
        return "test" in text or "```" in text
    return path.endswith(".py") and ">>>" in text


def doctests(document: Document) -> dict[str, Slot]:
    """Each documentable item's documentation, by its path in the file; the file's own is ``."""
    if document.language == "python":
        return dict(_docstrings(document.root, ""))
    return dict(_doc_comments(document)) if document.language == "rust" else {}


def with_tests_of(old: Document, new: Document) -> str:
    """The new file with the old file's inline tests in place of its own."""
    edits = []
    old_docs = doctests(old)
    for name, slot in doctests(new).items():
        before = old_docs.get(name)
        if before and before.examples != slot.examples:
            text = before.text or ('""' if new.language == "python" else "")
            edits.append((slot.start, slot.end, text + ("" if slot.text else slot.padding)))
    if new.language == "rust":
        edits += _test_item_edits(old, old.root, new, new.root)
    text = new.text
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text


def test_only_lines(document: Document) -> set[int]:
    """The lines of a source file that are only compiled for its tests."""
    if document.language != "rust":
        return set()
    return {
        line
        for item in _test_items(document.root)
        for line in range(first_line((attributes(item) or [item])[0]), item.range().end.line + 2)
    }


def _docstrings(node: SgNode, name: str) -> Iterator[tuple[str, Slot]]:
    statements = parts(node.field("body") or node)
    if statements:
        first, indent = statements[0], " " * statements[0].range().start.column
        if [each.kind() for each in parts(first)] == ["string"] and first.kind().startswith("expr"):
            runs = re.findall(r"(?m)^\s*>>>.*(?:\n[ \t]*(?!\"\"\"|''')\S.*)*", first.text())
            examples = "\n".join(line.strip() for run in runs for line in run.strip().split("\n"))
            yield name, Slot(*span(first), first_line(first), first.text(), examples)
        else:
            start = span(first)[0]
            yield name, Slot(start, start, first_line(first), padding=f"\n{indent}")
    for statement in statements:
        inner = statement.field("definition") or statement
        if inner.kind() in ("function_definition", "class_definition"):
            yield from _docstrings(inner, f"{name}.{field_text(inner, 'name')}".lstrip("."))


def _doc_comments(document: Document) -> Iterator[tuple[str, Slot]]:
    def slot(comments: list[SgNode], item: SgNode) -> Slot:
        if not comments:
            return Slot(span(item)[0], span(item)[0], first_line(item))
        start, end = span(comments[0])[0], span(comments[-1])[1]
        text = document.text[start:end]
        prose = re.sub(r"(?m)^\s*//[/!] ?", "", text)
        examples = "\n".join(re.findall(r"(?ms)^\s*```.*?^\s*```", prose))
        return Slot(start, end, first_line(comments[0]), text, examples)

    def items(block: SgNode | None, scope: str) -> Iterator[tuple[str, Slot]]:
        for item in parts(block):
            name = field_text(item, "name") or field_text(item, "type").partition("<")[0]
            if not name or is_test_item(item):
                continue
            if item.kind() != "impl_item":
                above = attributes(item)
                comments = [each for each in above if each.text().startswith("///")]
                yield scope + name, slot(comments, (above or [item])[0])
            if item.kind() in ("impl_item", "mod_item", "trait_item"):
                yield from items(item.field("body"), f"{scope}{name}::")

    root = document.root
    yield "", slot([n for n in root.named_children() if n.text().startswith("//!")], root)
    yield from items(root, "")


def _test_items(block: SgNode | None) -> Iterator[SgNode]:
    for item in parts(block):
        if is_test_item(item):
            yield item
        elif item.kind() == "mod_item":
            yield from _test_items(item.field("body"))


def _test_item_edits(
    old: Document, old_block: SgNode, new: Document, new_block: SgNode
) -> list[tuple[int, int, str]]:
    def extent(item: SgNode) -> tuple[int, int]:
        return span((attributes(item) or [item])[0])[0], span(item)[1]

    def modules(block: SgNode) -> dict[str, SgNode]:
        return {
            field_text(item, "name"): body
            for item in parts(block)
            if item.kind() == "mod_item" and not is_test_item(item) and (body := item.field("body"))
        }

    before = [old.text[slice(*extent(item))] for item in parts(old_block) if is_test_item(item)]
    places = [extent(item) for item in parts(new_block) if is_test_item(item)]
    edits = []
    if before != [new.text[start:end] for start, end in places]:
        end = len(new.text) if new_block == new.root else span(new_block)[1] - 1
        first, *rest = places or [(end, end)]
        edits = [(*first, "\n\n".join(before)), *((*place, "") for place in rest)]
    old_modules = modules(old_block)
    for name, body in modules(new_block).items():
        if name in old_modules:
            edits += _test_item_edits(old, old_modules[name], new, body)
    return edits


def doctest_checks(examples: str) -> Checks:
    """Each example as one exact check, made of the strings and numbers that it holds."""
    found = Checks()
    for example in re.split(r"(?m)^(?=>>>)|(?<=;)\n", examples):
        values = re.findall(r"""["']([^"'\n]*)["']|(-?\b\d[\d_.]*|\bTrue\b|\bFalse\b)""", example)
        names = frozenset(re.findall(r"(\w+)\(", example))
        found.calls |= names
        if re.search(r"doctest:\s*\+SKIP|```\w*,?\s*(ignore|no_run|text|should_panic)", example):
            found.silencers.append(Silencer("skip", 0, conditional=False, on_platform=False))
        elif "assert" in example or re.search(r"\n(?!\.\.\.)\S", example.strip()):
            found.checks.append(Check(Strength.EXACT, frozenset(a or b for a, b in values), names))
    found.uses |= found.calls
    return found
