"""A file's code as it runs: without types, comments or layout, and with each function apart."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from posixpath import splitext
from typing import TYPE_CHECKING

from earned.languages.javascript import JavaScript
from earned.languages.javascript.reach.declarations import (
    DECLARED_FUNCTIONS,
    FUNCTION_VALUES,
    VALUES_WITH_A_TYPE,
    Scope,
    bound_by,
)
from earned.languages.nodes import (
    field_text,
    first_line,
    is_comment,
    last_line,
    of_kinds,
    parse,
    parts,
)

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_FUNCTIONS = frozenset({*DECLARED_FUNCTIONS, *FUNCTION_VALUES, "method_definition"})
_ONLY_TYPES = frozenset(
    """type_annotation type_predicate_annotation asserts_annotation type_parameters type_arguments
    implements_clause interface_declaration type_alias_declaration function_signature
    method_signature abstract_method_signature index_signature""".split()
)
_SPACING_MATTERS = ("string", "template_string", "regex", "jsx_element")
_VARIABLES = frozenset(
    """identifier type_identifier shorthand_property_identifier
    shorthand_property_identifier_pattern""".split()
)
_USED_BY_JSX = ("React", "h", "Fragment")
# For each kind of node that gives a function its name, the fields that may hold the name.
_NAMING_FIELDS = {
    "variable_declarator": "name",
    "pair": "key",
    "assignment_expression": "left",
    "field_definition": "property",
    "public_field_definition": "name",
}
# Wherever these stand they act as the file is compiled, or reach names that are not written out.
_ACTS_FROM_ANYWHERE = re.compile(
    r"import\.meta\.glob|\bvi(test)?\s*\.\s*(mock|unmock|hoisted)\b|\beval\s*\(|\bmacro['\"]"
)
_DIRECTIVE = re.compile(r"@(?:jsx|flow|jest-|vitest-|vite-).*")
# The grammar does not know this statement, which only passes types on.
_ALL_TYPES = re.compile(r"""(?m)^export type \*( as \w+)? from ["'][^"'\n]+["'];?""")

WHOLE_MODULE = "*"


@dataclass
class Code:
    """The parameters and body of a function, or a statement."""

    name: str = ""
    """What V8 calls the function, or the name that the statement does nothing but bind."""
    tokens: list[str] = field(default_factory=list)
    """Of each function in it, only what can be seen without a call."""
    mentions: set[str] = field(default_factory=set)
    functions: list[Code] = field(default_factory=list)
    lines: range = range(0)
    """Those of a function."""

    def with_nested(self) -> Iterator[Code]:
        yield self
        for function in self.functions:
            yield from function.with_nested()


@dataclass
class Statement(Code):
    """An import or an export is split: one statement loads the module, and one takes each name.

    So is a declaration: one statement has the parts that act on loading, and one binds the name.
    """

    exported: str = ""
    """The name under which it does nothing but export something."""
    module: str = ""
    taken: str = ""
    """What it takes from `module`."""
    is_needed: bool = False
    """Of an import, whether one of its names is used as a value. If not, TypeScript drops it."""

    @property
    def only_binds(self) -> bool:
        return bool(self.name or self.exported) and self.exported != WHOLE_MODULE

    @property
    def only_loads(self) -> bool:
        return bool(self.module and not self.taken)


def outline(path: str, text: str) -> list[Statement] | None:
    """The statements that run when the file is loaded. None if they do not tell the whole story."""
    grammar = JavaScript.suffixes.get(splitext(path)[1])
    if not grammar or _ACTS_FROM_ANYWHERE.search(text):
        return None
    root = parse(_ALL_TYPES.sub("", text), grammar)
    # A decorator can be given the types of what it decorates.
    if of_kinds(root, ("ERROR", "decorator")):
        return None
    nodes = [node for node in parts(root) if not _is_only_types(node)]
    scope = Scope()
    statements = [statement for node in nodes for statement in _statements(node, scope)]
    used = {name for each in statements for code in each.with_nested() for name in code.mentions}
    for position, statement in enumerate(statements):
        if statement.only_loads:
            bound = takewhile(lambda each: each.taken, statements[position + 1 :])
            statement.is_needed = any(each.name in used for each in bound)
            statement.tokens.append(str(statement.is_needed))
    directives = _DIRECTIVE.findall(text)
    return [Statement(tokens=directives), *statements] if directives else statements


def _is_only_types(statement: SgNode) -> bool:
    if statement.kind() in ("import_statement", "export_statement"):
        return any(node.kind() in {"type", *_ONLY_TYPES} for node in statement.children())
    return statement.kind() in _ONLY_TYPES or statement.kind() == "empty_statement"


def _statements(node: SgNode, scope: Scope) -> Iterator[Statement]:
    kinds = [part.kind() for part in parts(node)]
    is_export = node.kind() == "export_statement"
    if node.field("source") and kinds[-1] == "string":
        for statement in _from_a_module(node):
            scope.declare(statement.name, is_settled=False)
            yield statement
    elif is_export and kinds == ["export_clause"]:
        for local, exported in map(_both_names, parts(parts(node)[0])):
            yield Statement(tokens=[local, exported], mentions={local}, exported=exported)
    else:
        yield from _declaring(node, scope)


def _declaring(node: SgNode, scope: Scope) -> Iterator[Statement]:
    """The statements for one that involves no other module."""
    is_export = node.kind() == "export_statement"
    declaration = node.field("declaration") or node
    name, value = bound_by(declaration)
    exported = name if is_export else ""
    if is_export and any(child.kind() == "default" for child in node.children()):
        value = value or node.field("value")
        exported = "default" if value else ""
    acting = scope.acting_parts(value) if value else []
    scope.declare(name, is_settled=not acting and field_text(declaration, "kind") != "let")
    if acting:
        yield Statement(**vars(_code("", acting)))
    yield Statement(**vars(_code(name, [node], without=set(acting))), exported=exported)


def _from_a_module(node: SgNode) -> Iterator[Statement]:
    module = field_text(node, "source")[1:-1]
    clauses = parts(node)[:-1]
    yield Statement(tokens=[node.kind(), module, str(len(clauses))], module=module)
    if node.kind() == "import_statement":
        for taken, name in sorted(each for clause in clauses for each in _names_taken(clause)):
            yield Statement(name, [module, taken, name], module=module, taken=taken)
        return
    for taken, name in _names_taken(clauses[0]) if clauses else [(WHOLE_MODULE, WHOLE_MODULE)]:
        yield Statement(tokens=[module, taken, name], exported=name, module=module, taken=taken)


def _names_taken(node: SgNode) -> Iterator[tuple[str, str]]:
    """Each name in the other module, with the one that it gets here."""
    kind = node.kind()
    if kind == "identifier":
        yield "default", node.text()
    elif kind.startswith("namespace_"):
        yield WHOLE_MODULE, node.children()[-1].text()
    elif not kind.endswith("_specifier"):
        yield from (each for part in parts(node) for each in _names_taken(part))
    elif node.children()[0].kind() != "type":
        yield _both_names(node)


def _both_names(specifier: SgNode) -> tuple[str, str]:
    name = field_text(specifier, "name")
    return name.strip("'\""), (field_text(specifier, "alias") or name).strip("'\"")


def _code(name: str, nodes: list[SgNode], without: Collection[SgNode] = ()) -> Code:
    code = Code(name)
    pending: list[SgNode | str] = [*reversed(nodes)]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            code.tokens.append(node)
            continue
        if node in without:
            code.tokens.append("(acting)")
            continue
        kind = node.kind()
        if kind in _ONLY_TYPES or kind == ";" or is_comment(node):
            continue
        if _only_gives_a_type(node):
            pending.append(parts(node)[0])
            continue
        children: list[SgNode] = node.children()
        if kind in _FUNCTIONS and children:
            inside = [each for each in map(node.field, ("parameters", "parameter", "body")) if each]
            code.functions.append(_code(_name_of(node), inside))
            code.functions[-1].lines = range(first_line(node), last_line(node) + 1)
            code.tokens.append(f"takes {_length(node)}")
            children = [child for child in children if child not in inside]
        elif not children or kind in _SPACING_MATTERS:
            code.tokens.append(node.text())
        if kind in _VARIABLES:
            code.mentions.add(node.text())
        elif kind.startswith("jsx_"):
            code.mentions.update(_USED_BY_JSX)
        if children:
            code.tokens.append(f"({kind}")
            pending += [")", *reversed(children)]
    return code


def _only_gives_a_type(node: SgNode) -> bool:
    if node.kind() != "parenthesized_expression":
        return node.kind() in VALUES_WITH_A_TYPE
    # Parentheses end an optional chain.
    return (
        any(part.kind() in VALUES_WITH_A_TYPE for part in parts(node)) and "?." not in node.text()
    )


def _length(function: SgNode) -> int:
    """Its `length`, which counts the parameters before the first default or rest."""
    parameters = function.field("parameters")
    if not parameters:
        return 1
    length = 0
    for parameter in parts(parameters):
        kind = (parameter.field("pattern") or parameter).kind()
        if kind in ("assignment_pattern", "rest_pattern") or parameter.field("value"):
            break
        length += kind != "this"
    return length


def _name_of(function: SgNode) -> str:
    """As the probe writes it: the last part of a dotted name, and `get_total` for a getter."""
    name = field_text(function, "name")
    outer = function.parent()
    if function.kind() == "method_definition" and outer:
        owner = outer.parent()
        if name == "constructor" and outer.kind() == "class_body" and owner:
            return field_text(owner, "name")
        words = [child.kind() for child in function.children() if child.kind() in ("get", "set")]
        return "_".join([*words, name])
    if not name and outer and outer.kind() == "export_statement":
        return "default"
    if not name and outer and outer.kind() in _NAMING_FIELDS:
        name = field_text(outer, _NAMING_FIELDS[outer.kind()])
    return name.rpartition(".")[2]
