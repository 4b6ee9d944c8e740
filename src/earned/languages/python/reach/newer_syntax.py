"""Source for a newer Python than ours, respelled so that ours can parse it.

The result is never run. It keeps the lines, the names, and whatever tells two versions apart.
"""

import ast
from collections.abc import Iterator

from ast_grep_py import SgNode

from earned.languages.nodes import of_kinds, parse, parts, span
from earned.languages.rewriting import Edit, edited
from earned.model.text import decode


def respelled(source: bytes) -> str:
    text = decode(source).replace("\r\n", "\n")
    root = parse(text, "python")
    return edited(text, [*_type_parameters(root), *_type_aliases(root), *_strings(root)])


def _type_parameters(root: SgNode) -> Iterator[Edit]:
    """`[T]` becomes a string among a class's bases, or in a function's return type."""
    for definition in of_kinds(root, ["function_definition", "class_definition"]):
        if not (parameters := definition.field("type_parameters")):
            continue
        yield Edit.replacing(parameters, "\\\n" * parameters.text().count("\n"))
        quoted = ascii(" ".join(parameters.text().split()))
        if definition.kind() == "class_definition":
            bases = definition.field("superclasses")
            start = span(bases)[0] + 1 if bases else span(parameters)[1]
            yield Edit(start, start, f"{quoted}, " if bases else f"({quoted})")
        elif result := definition.field("return_type"):
            yield Edit.before(result, f"{quoted} | ")


def _type_aliases(root: SgNode) -> Iterator[Edit]:
    """`type Pair[T] = tuple[T, T]` becomes `Pair = tuple[T, T]`."""
    for alias in of_kinds(root, ["type_alias_statement"]):
        left = parts(alias)[0]
        name = left.text().partition("[")[0] + "\\\n" * left.text().count("\n")
        yield Edit(span(alias)[0], span(left)[1], name)


def _strings(root: SgNode) -> Iterator[Edit]:
    """A formatted string that nests its quotes becomes a tuple of its text and its expressions."""
    done = 0
    for string in of_kinds(root, ["concatenated_string", "string"]):
        fields = [each.field("expression") for each in of_kinds(string, ["interpolation"])]
        if span(string)[0] < done or not fields or _can_parse(string):
            continue
        done = span(string)[1]
        plain = [" ".join(each.text().split()) for each in fields if each and _can_parse(each)]
        items = "".join(f"({each}), " for each in (ascii(string.text()), *plain))
        yield Edit.replacing(string, "(" + items + "\n" * string.text().count("\n") + ")")


def _can_parse(expression: SgNode) -> bool:
    try:
        ast.parse(f"({expression.text()})")
    except SyntaxError:
        return False
    return True
