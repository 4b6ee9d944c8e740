"""What other files can learn of a TypeScript module's types."""

from __future__ import annotations

import re
from posixpath import splitext
from typing import TYPE_CHECKING

from earned.languages.javascript import TS, JavaScript
from earned.languages.javascript.reach.declarations import bound_by
from earned.languages.nodes import field_text, of_kinds, parse, parts

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# These are for the compiler, and can bring in further types.
_REFERENCE = re.compile(r"///\s*<.*")


def shown_types(path: str, text: str) -> list[str]:
    """The code from which the types of its exports follow. All of the text, if that is unknown."""
    grammar = JavaScript.suffixes.get(splitext(path)[1])
    if grammar not in TS:
        return [text]
    root = parse(text, grammar)
    statements = parts(root)
    if root.find(kind="ERROR") or all(each.kind() != "export_statement" for each in statements):
        return [text]
    tokens = [_tokens(statement) for statement in statements]
    hidden = {at: names for at, each in enumerate(statements) if (names := _private_names(each))}
    pending = [at for at in range(len(statements)) if at not in hidden]
    while pending:
        words = {word for at in pending for word in tokens[at]}
        pending = [at for at, names in hidden.items() if not words.isdisjoint(names)]
        hidden = {at: names for at, names in hidden.items() if at not in pending}
    shown = (token for at, each in enumerate(tokens) if at not in hidden for token in each)
    return [*_REFERENCE.findall(text), *shown]


def _private_names(statement: SgNode) -> set[str]:
    """Those that it declares for this file alone. Empty if it may do more."""
    if statement.kind() == "import_statement":
        # A package may declare global types.
        is_own = field_text(statement, "source")[1:].startswith(".")
        return {name.text() for name in of_kinds(statement, ["identifier"])} if is_own else set()
    return {bound_by(statement)[0]} - {""}


def _tokens(statement: SgNode) -> list[str]:
    nodes = [statement]
    tokens = []
    while nodes:
        node = nodes.pop()
        children: list[SgNode] = node.children()
        # A function that says what it returns is not looked into.
        body = node.field("body") if node.field("return_type") else None
        # Comments are kept, since a plugin of the compiler may make code from them.
        tokens.append(node.kind() if children else node.text())
        nodes += [child for child in reversed(children) if body is None or child != body]
    return tokens
