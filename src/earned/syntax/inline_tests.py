"""Tests that live inside source files: Rust test modules, and Python and Rust doctests."""

from collections.abc import Iterator

from ast_grep_py import SgNode

from earned.syntax.dialects.rust import attributes, is_test_item
from earned.syntax.doctests import doctests
from earned.syntax.document import Document
from earned.syntax.nodes import field_text, first_line, last_line, parts, span


def may_hold_tests(path: str, text: str) -> bool:
    if path.endswith(".rs"):
        return "test" in text or "```" in text
    return path.endswith(".py") and ">>>" in text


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
        for line in range(first_line((attributes(item) or [item])[0]), last_line(item) + 1)
    }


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
