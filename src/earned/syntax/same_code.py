"""Whether two versions of a file differ only in comments and layout."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest
from typing import TYPE_CHECKING

from earned.languages.nodes import is_comment, is_string, span
from earned.syntax.document import Document

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from earned.languages.base import Language

# In a tuple, a subscript or a macro's arguments, a last comma can change the meaning.
_LISTS = frozenset(
    """argument_list arguments parameters formal_parameters parameter_list list set dictionary
    object array array_expression literal_value field_initializer_list named_imports
    use_list""".split()
)
_SPACING_MATTERS = ("string", "heredoc", "nowdoc", "jsx_text", "sigil")


def same_code(path: str, old_text: str, new_text: str) -> bool:
    """True only if both versions mean the same to a compiler and to a test runner.

    Docstrings count as code, and so do comments that act, such as build tags and doc examples.
    A file that cannot be parsed is the same only if its text is.
    """
    if old_text == new_text:
        return True
    old, new = Document(path, old_text), Document(path, new_text)
    if not old.grammar or any(a != b for a, b in zip_longest(_tokens(old), _tokens(new))):
        return False
    return not (old.has_syntax_errors or new.has_syntax_errors)


def _tokens(document: Document) -> Iterator[str]:
    """The syntax tree written out in order, with brackets that show its nesting."""
    language = document.language
    assert language
    in_example = False
    pending: list[SgNode | str] = [document.root]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
        elif is_comment(node):
            # An example runs on over the next comments, which hold no sign of it themselves.
            in_example = in_example or _holds_any(node, language.comment_examples)
            if in_example or _holds_any(node, language.directives):
                yield node.text().strip()
        elif _is_verbatim(node):
            yield node.text()
        elif not _is_layout(node, language):
            in_example = False
            yield f"({node.kind()}"
            pending += [")", *reversed(_contents(node, document.text))]


def _holds_any(comment: SgNode, markers: tuple[str, ...]) -> bool:
    return any(marker in comment.text() for marker in markers)


def _is_verbatim(node: SgNode) -> bool:
    return is_string(node) or any(word in node.kind() for word in _SPACING_MATTERS)


def _is_layout(node: SgNode, language: Language) -> bool:
    kind = node.kind()
    if kind == "line_continuation" or kind in language.optional_tokens or not kind.strip():
        return True
    if kind != ",":
        return False
    before, after, parent = node.prev(), node.next(), node.parent()
    while after and is_comment(after):
        after = after.next()
    is_last = after is not None and after.text() in (")", "]", "}")
    follows_an_item = before is not None and before.is_named()
    return is_last and follows_an_item and parent is not None and parent.kind() in _LISTS


def _contents(node: SgNode, text: str) -> list[SgNode | str]:
    """A node's children, and any text between them that the grammar gives no node."""
    position, end = span(node)
    found: list[SgNode | str] = []
    for child in node.children():
        start, stop = span(child)
        found += [*text[position:start].split(), child]
        position = stop
    rest = text[position:end]
    return found + (list(rest.split()) if found else [rest.strip()])
