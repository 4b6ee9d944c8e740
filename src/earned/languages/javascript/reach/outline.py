"""A file's code as it runs: without types, comments or layout, and with each function apart."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from posixpath import splitext
from typing import TYPE_CHECKING

from earned.languages.javascript import JavaScript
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

_DECLARED_FUNCTIONS = ("function_declaration", "generator_function_declaration")
_FUNCTION_VALUES = ("function_expression", "generator_function", "arrow_function")
_FUNCTIONS = frozenset({*_DECLARED_FUNCTIONS, *_FUNCTION_VALUES, "method_definition"})
_ONLY_TYPES = frozenset(
    """type_annotation type_predicate_annotation asserts_annotation type_parameters type_arguments
    implements_clause interface_declaration type_alias_declaration function_signature
    method_signature abstract_method_signature index_signature""".split()
)
_VALUES_WITH_A_TYPE = ("as_expression", "satisfies_expression", "non_null_expression")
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
_LITERALS = ("string", "number", "regex", "true", "false", "null", "undefined")
_COMBINATIONS = ("array", "object", "pair", "unary_expression", "binary_expression", "arguments")
_COLLECTIONS = ("Map", "Set", "WeakMap", "WeakSet")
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
    """An import or an export is split: one statement loads the module, and one takes each name."""

    exported: str = ""
    """The name under which it does nothing but export something."""
    module: str = ""
    taken: str = ""
    """What it takes from `module`."""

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
    statements = [statement for node in nodes for statement in _statements(node)]
    used = {name for each in statements for code in each.with_nested() for name in code.mentions}
    for position, statement in enumerate(statements):
        if statement.only_loads:
            # TypeScript drops an import unless one of its names is used as a value.
            bound = takewhile(lambda each: each.taken, statements[position + 1 :])
            statement.tokens.append(str(any(each.name in used for each in bound)))
    directives = _DIRECTIVE.findall(text)
    return [Statement(tokens=directives), *statements] if directives else statements


def _is_only_types(statement: SgNode) -> bool:
    if statement.kind() in ("import_statement", "export_statement"):
        return any(node.kind() in {"type", *_ONLY_TYPES} for node in statement.children())
    return statement.kind() in _ONLY_TYPES or statement.kind() == "empty_statement"


def _statements(node: SgNode) -> Iterator[Statement]:
    kinds = [part.kind() for part in parts(node)]
    is_export = node.kind() == "export_statement"
    if node.field("source") and kinds[-1] == "string":
        yield from _from_a_module(node)
    elif is_export and kinds == ["export_clause"]:
        for local, exported in map(_both_names, parts(parts(node)[0])):
            yield Statement(tokens=[local, exported], mentions={local}, exported=exported)
    else:
        code = _code("", [node])
        declared = node.field("declaration") if is_export else node
        name = _bound_name(declared) if declared else ""
        is_default = any(child.kind() == "default" for child in node.children())
        exported = ("default" if is_default else name) if is_export and name else ""
        if is_export and is_default and (value := node.field("value")) and _is_inert(value):
            exported = "default"
        yield Statement(name, code.tokens, code.mentions, code.functions, exported=exported)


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


def _bound_name(declaration: SgNode) -> str:
    """Empty if the declaration may do more than give one name a value."""
    kind = declaration.kind()
    if kind in _DECLARED_FUNCTIONS or (kind == "class_declaration" and _is_plain(declaration)):
        return field_text(declaration, "name")
    if kind != "lexical_declaration" or len(parts(declaration)) != 1:
        return ""
    name, value = (parts(declaration)[0].field(each) for each in ("name", "value"))
    is_plain = name and name.kind() == "identifier" and (value is None or _is_inert(value))
    return name.text() if name and is_plain else ""


def _is_plain(declaration: SgNode) -> bool:
    """Whether a class is made without running anything."""
    if any(part.kind() == "class_heritage" for part in parts(declaration)):
        return False
    for member in parts(declaration.field("body")):
        kinds = {child.kind() for child in member.children()}
        is_static = "static" in kinds and member.kind() != "method_definition"
        if is_static or "computed_property_name" in kinds:
            return False
    return True


def _is_inert(value: SgNode) -> bool:
    """Whether working it out can neither run the project's code nor depend on it."""
    kind = value.kind()
    if kind in _VALUES_WITH_A_TYPE:
        return _is_inert(parts(value)[0])
    if kind == "new_expression":
        given = value.field("arguments")
        return field_text(value, "constructor") in _COLLECTIONS and (not given or _is_inert(given))
    if kind == "method_definition":
        return not field_text(value, "name").startswith("[")
    if kind in _COMBINATIONS:
        return all(map(_is_inert, parts(value)))
    return kind in (*_LITERALS, *_FUNCTION_VALUES, "property_identifier")


def _code(name: str, nodes: list[SgNode]) -> Code:
    code = Code(name)
    pending: list[SgNode | str] = [*reversed(nodes)]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            code.tokens.append(node)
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
        return node.kind() in _VALUES_WITH_A_TYPE
    # Parentheses end an optional chain.
    return (
        any(part.kind() in _VALUES_WITH_A_TYPE for part in parts(node)) and "?." not in node.text()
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
