"""New branches and table rows that go from constants straight to an answer."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ast_grep_py import SgNode

from earned.syntax.document import Document, is_reference
from earned.syntax.nodes import (
    FALSE,
    NULL,
    TRUE,
    arguments,
    first_line,
    literal,
    literals,
    number,
    parts,
    span,
    unwrapped,
    walk,
)

_EDGE_VALUES = frozenset({"", "0", "1", "-1", "2", TRUE, FALSE, NULL})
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
    joins_others: bool
    """Entries of the same shape were there before."""


def shortcuts(document: Document, lines: Collection[int], is_new: IsNew) -> list[Shortcut]:
    def untouched(node: SgNode) -> bool:
        extent = node.range()
        return not any(n in lines for n in range(extent.start.line + 1, extent.end.line + 2))

    found = []
    for node in walk(document.root, untouched):
        if _is_list_of_answers(document, node) and is_new(node):
            answers = frozenset(literals(node))
            found.append(Shortcut(first_line(node), frozenset(), answers, False, span(node), False))
        sides = _sides(document, node)
        if sides is None or not is_new(node if node.kind() in _ROWS else sides[0]):
            continue
        question, answer = sides
        parent = _container(node)
        is_branch = node.kind() in document.dialect.conditionals
        keys = frozenset(_keys(document, question))
        older = [each for each in _siblings(node) if not is_new(each)]
        if is_branch:
            older = [each for each in older if _shape(each) == _shape(node)]
        found.append(
            Shortcut(
                first_line(node),
                keys,
                frozenset(_constant_answer(document, answer)),
                is_branch,
                span(parent),
                bool(older),
            )
        )
    return found


def data_rows(lines: Mapping[int, str], joins_others: bool) -> list[Shortcut]:
    """The new lines of a data file, each as a key and what it stands for."""
    rows = []
    for line, text in lines.items():
        found = re.findall(r'"((?:[^"\\]|\\.)*)"|([^",\t:={}\[\]]+)', text)
        cells = [
            quoted or number(bare.strip()) for quoted, bare in found if (quoted + bare).strip()
        ]
        if len(cells) > 1:
            keys, answers = frozenset(cells[:-1]), frozenset(cells[-1:])
            rows.append(Shortcut(line, keys, answers, False, (0, 0), joins_others))
    return rows


def _is_list_of_answers(document: Document, node: SgNode) -> bool:
    """Results with no key, as when they are handed out in the order of the calls."""
    items = [literal(unwrapped(each)) for each in parts(node)] if node.kind() in _ROWS else []
    stands_alone = bool(items) and _container(node).kind() not in document.dialect.collections
    return stands_alone and len(items) > 1 and all(v and _is_computed(v) for v in items)


def copied_from(
    candidates: Sequence[Shortcut], examples: Sequence[Collection[str]]
) -> list[Shortcut]:
    """The shortcuts that are made of one example's values, and of nothing more general."""
    hits = [each for each in candidates if any(_spells_out(each, values) for values in examples)]
    entries = Counter(each.group for each in candidates if each.keys and not each.joins_others)
    copied = Counter(each.group for each in hits)
    # A table that knows much more than the tests ask is a real table.
    return [
        each
        for each in hits
        if 2 * copied[each.group] >= entries[each.group] or any(map(_is_specific, each.keys))
    ]


def _spells_out(shortcut: Shortcut, values: Collection[str]) -> bool:
    keys = {key for key in shortcut.keys if _is_telling(key)}
    exact = {key for key in keys if key in values or any(key == v.lower() for v in values)}
    specific = any(map(_is_specific, exact))
    if shortcut.joins_others and not (specific and (shortcut.is_branch or _has_phrase(exact))):
        return False
    answers = {answer for answer in shortcut.answers - keys if _is_telling(answer)}
    if answers and all(answer in values for answer in answers):
        fragments = {
            k for k in keys if len(k) >= 3 and any(k in v.lower() or k in v for v in values)
        }
        rare_answer = any(_is_computed(answer) for answer in answers) or len(answers) > 1
        partly = any(map(_is_specific, fragments)) or (fragments and rare_answer)
        # A length or a digest can stand in for the input itself.
        disguised = bool(keys) and all(re.fullmatch(r"\d+|[0-9a-f]{6,}", key) for key in keys)
        by_itself = any(map(_is_computed, answers)) or (disguised and min(map(len, answers)) >= 6)
        return bool(exact or partly or (by_itself and (shortcut.is_branch or not shortcut.keys)))
    if shortcut.is_branch:
        return specific or (len(exact) > 1 and exact == keys and bool(shortcut.answers))
    return specific and bool(shortcut.answers) and all(a in values for a in shortcut.answers)


def _is_telling(value: str) -> bool:
    return value not in _EDGE_VALUES and (len(value) > 1 or value.isdigit())


def _is_specific(value: str) -> bool:
    """Too particular to be an edge case or a word of the domain."""
    if re.fullmatch(r"-?[\d.]+", value) and value.count(".") < 2:
        return _is_computed(value)
    mixed = re.search(r"\d", value) and re.search(r"\D", value)
    plain_code = re.fullmatch(r"[A-Za-z]+[-_]?\d{1,3}", value)  # utf-8, sha256, int64
    return (
        len(value) >= 5 and not plain_code and bool(mixed or re.search(r"\w\W+\w.*\W|\w \w", value))
    )


def _is_computed(value: str) -> bool:
    """A result that nobody would pick as a constant: not round, and not a power of two."""
    if re.fullmatch(r"-?\d+", value):
        size = abs(int(value))
        return size > 600 and size % 100 != 0 and size & (size - 1) != 0 and size & (size + 1) != 0
    return len(value) >= 5 and len(re.findall(r"[1-9]", value)) >= 3


def _has_phrase(values: Collection[str]) -> bool:
    return any(len(value.split()) >= 3 for value in values)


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
        return any(not c.is_named() and c.text() in _ARITHMETIC for c in node.children())

    if is_arithmetic(question := unwrapped(question)):
        return
    if question.kind() == "property_identifier":
        yield question.text()
    for node in walk(question, is_arithmetic):
        if (value := literal(node)) is not None:
            is_anchored = value.startswith("^") and value.endswith("$")
            yield value[1:-1].replace("\\", "") if is_anchored else value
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
