"""New branches and table rows that go from constants straight to an answer."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass

from ast_grep_py import SgNode

from earned.syntax.data_files import entries_in, values_in
from earned.syntax.document import Document, is_reference
from earned.syntax.nodes import (
    arguments,
    callee,
    first_line,
    literal,
    literals,
    parts,
    span,
    unwrapped,
    walk,
)

_ARITHMETIC = frozenset({"<", "<=", ">", ">=", "%", "/", "//", "*", "&"})
_ROWS = frozenset({"tuple", "array", "list", "tuple_expression", "literal_value"})

IsNew = Callable[[SgNode], bool]


@dataclass(frozen=True)
class Shortcut:
    line: int
    keys: frozenset[str]
    """The constants that the input is matched against."""
    answers: frozenset[str]
    """The constants that come out; empty when the result is computed."""
    is_branch: bool
    group: tuple[int, int]
    """The table, switch or block that it is one entry of."""
    neighbours: frozenset[str] = frozenset()
    """The keys of the entries of the same shape that were there before."""


def shortcuts(document: Document, lines: Collection[int], is_new: IsNew) -> Iterator[Shortcut]:
    def untouched(node: SgNode) -> bool:
        extent = node.range()
        return not any(n in lines for n in range(extent.start.line + 1, extent.end.line + 2))

    for node in walk(document.root, untouched):
        if (items := _bare_list(document, node)) and is_new(node):
            yield Shortcut(first_line(node), frozenset(), frozenset(items), False, span(node))
        sides, is_branch = _sides(document, node), node.kind() in document.dialect.conditionals
        if sides and is_new(sides[0] if is_branch else node):
            yield Shortcut(
                first_line(node),
                frozenset(_keys(document, sides[0])),
                frozenset(_constant_answer(document, sides[1])),
                is_branch,
                span(_container(node)),
                frozenset(_older_keys(document, node, is_new)),
            )


def data_rows(lines: Mapping[int, str], is_new_file: bool) -> Iterator[Shortcut]:
    """The new entries of a data file, each as a key and what it stands for."""
    # An entry in a file that was already there has older entries beside it.
    neighbours = frozenset() if is_new_file else frozenset({""})
    for line, text in lines.items():
        entries = [([key], value) for key, value in entries_in(text)]
        *inputs, last = values_in(text) or [""]
        for table, rows in enumerate((entries, [(inputs, last)] if inputs else [])):
            for keys, answer in rows:
                yield Shortcut(
                    line, frozenset(keys), frozenset({answer}), False, (0, table), neighbours
                )


def _bare_list(document: Document, node: SgNode) -> list[str]:
    """Results with no key, as when they are handed out in the order of the calls."""
    if node.kind() not in _ROWS or _container(node).kind() in document.dialect.collections:
        return []
    items = [value for each in parts(node) if (value := literal(unwrapped(each))) is not None]
    return items if len(items) == len(parts(node)) > 1 else []


def _older_keys(document: Document, node: SgNode, is_new: IsNew) -> Iterator[str]:
    def is_constant(entry: SgNode) -> bool:
        return bool(_constant_answer(document, parts(entry)[1:]))

    is_branch = node.kind() in document.dialect.conditionals
    for each in _siblings(node) if node.kind() not in document.dialect.calls else ():
        sides = _sides(document, each)
        if sides is None or is_new(sides[0] if is_branch else each):
            continue
        # An entry that gives a constant stands out among ones that work their result out.
        alike = (
            _shape(each) == _shape(node)
            if is_branch
            else is_constant(each) or not is_constant(node)
        )
        is_default = sides[0].text() in ("_", "default")
        if alike and not is_default:
            yield from list(_keys(document, sides[0])) or [""]


def _sides(document: Document, node: SgNode) -> tuple[SgNode, list[SgNode]] | None:
    """What a node asks, and what follows when it holds."""
    dialect, children = document.dialect, parts(node)
    if node.kind() == "conditional_expression":
        return children[1], children[:1]
    if node.kind() in dialect.conditionals:
        condition, body = node.field("condition"), node.field("consequence")
        return (condition, [body]) if condition and body else None
    if node.kind() in dialect.calls and len(given := arguments(node)) == 2:
        return (given[0], given[1:]) if all(literal(each) is not None for each in given) else None
    is_row = node.kind() in _ROWS and _container(node).kind() in dialect.collections
    if (node.kind() in dialect.arms or is_row) and len(children) > 1:
        return children[0], children[1:]
    return None


def _keys(document: Document, question: SgNode) -> Iterator[str]:
    def is_arithmetic(node: SgNode) -> bool:
        operators = (child.text() for child in node.children() if not child.is_named())
        return literal(node) is None and not _ARITHMETIC.isdisjoint(operators)

    if is_arithmetic(question := unwrapped(question)):
        return
    if question.kind() == "property_identifier":
        yield question.text()
    for node in walk(question, is_arithmetic):
        if (value := literal(node)) is not None:
            is_anchored = value.startswith("^") and value.endswith("$")
            is_pattern = is_anchored or node.kind() == "regex"
            yield value.strip("^$").replace("\\", "") if is_pattern else value
        elif is_reference(node):
            yield from _value_of_constant(document, node)


def _value_of_constant(document: Document, name: SgNode) -> list[str]:
    """A table's rows are judged one by one, so only scalars and flat lists count here."""
    meanings = document.meanings(name.text(), span(name)[0])
    if len(meanings) != 1 or any(
        node.kind() in document.dialect.arms for node in walk(meanings[0])
    ):
        return []
    values = literals(meanings[0]) if _is_constant(meanings[0]) else []
    return values if len(values) <= 4 else []


def _constant_answer(document: Document, nodes: list[SgNode]) -> list[str]:
    results = []
    for node in nodes:
        assigned = [n.field("right") for n in walk(node) if n.kind().startswith("assignment")]
        results += [each for each in assigned if each] or [node]
    if any(re.search(r"\b(raise|throw|panic|Err|Errorf|errors\.New)\b", n.text()) for n in results):
        return []
    values = []
    for result in results:
        called = (callee(node) for node in walk(result) if node.kind() in document.dialect.calls)
        if any(name[:1].islower() and name in document.bindings for name in called):
            return []
        values += literals(result)
        for name in filter(_is_variable, walk(result)):
            if not (constant := _value_of_constant(document, name)):
                return []
            values += constant
    return values


def _is_variable(node: SgNode) -> bool:
    if node.kind() != "identifier" or not is_reference(node) or literal(node) is not None:
        return False
    after, before = node.next(), node.prev()
    is_called = after is not None and after.text()[:1] in ("(", "!", ":")
    names_a_type = node.text()[:1].isupper() and not node.text().isupper()
    return not (is_called or names_a_type or (before and before.text() == "."))


def _is_constant(node: SgNode) -> bool:
    return not any(map(_is_variable, walk(node)))


def _container(node: SgNode) -> SgNode:
    parent = node.parent() or node
    while parent.kind() in ("literal_element", "expression_statement", "else_clause"):
        parent = parent.parent() or parent
    return parent


def _siblings(node: SgNode) -> list[SgNode]:
    parent = _container(node)
    around = [parent] if parent.kind().startswith("if_") else []
    for child in parts(parent):
        inner = parts(child) if child.kind() in ("literal_element", "expression_statement") else []
        around += [each for each in inner or [child] if each.kind() == node.kind()]
    if otherwise := node.field("alternative"):
        around += [each for each in walk(otherwise) if each.kind() == node.kind()][:1]
    return [each for each in around if each != node]


def _shape(branch: SgNode) -> str:
    """A condition with its constants blanked out."""
    condition = branch.field("condition") or branch
    return " ".join(
        "_" if literal(n) is not None else n.text()
        for n in walk(condition, _in_literal)
        if n.is_leaf() or literal(n) is not None
    )


def _in_literal(node: SgNode) -> bool:
    parent = node.parent()
    return parent is not None and literal(parent) is not None
