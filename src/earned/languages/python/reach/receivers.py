"""Whose attributes some code looks up, where its text shows that."""

import ast
from collections.abc import Collection, Iterator

from earned.languages.python.reach.inert import last_name
from earned.languages.python.reach.mentions import mentioned_in
from earned.languages.python.reach.outline import Names

_RECEIVERS = ("self", "cls")
_ASKS_BY_NAME = ("getattr", "hasattr", "setattr")
_ANCESTORS = ("__mro__", "mro", "__bases__")
_LEADS_TO_THE_SAME = ("__class__", "__dict__", "type", "vars")


def own_attributes(function: ast.FunctionDef | ast.AsyncFunctionDef, nodes: list[ast.AST]) -> Names:
    """Those that a method looks up only on its own object or class. `nodes` are all of its."""
    first = [each.arg for each in (*function.args.posonlyargs, *function.args.args)][:1]
    if not first or first[0] not in _RECEIVERS:
        return frozenset()
    names = {*first, *_names_for_ancestors(nodes, first)}
    own = {id(each): each for node in nodes for each in _looked_up(node, names)}
    elsewhere = mentioned_in(node for node in nodes if id(node) not in own)[1]
    return mentioned_in(own.values())[1] - elsewhere


def taken_from_classes(nodes: list[ast.AST], modules: Collection[str] = ()) -> Names:
    """As `Cart.total`, each attribute that is looked up only after names with a capital letter.

    One of the `modules` may stand there too, and is left out: `re.compile` gives `.compile`.
    """
    taken = {
        node: f"{'' if node.value.id in modules else node.value.id}.{node.attr}"
        for node in nodes
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
        if node.value.id.lstrip("_")[:1].isupper() or node.value.id in modules
    }
    elsewhere = mentioned_in(node for node in nodes if node not in taken)[1] if taken else ()
    return frozenset(name for node, name in taken.items() if node.attr not in elsewhere)


def _names_for_ancestors(nodes: list[ast.AST], receivers: Collection[str]) -> Iterator[str]:
    """As in `for base in cls.__mro__`."""
    for node in nodes:
        if isinstance(node, ast.For | ast.comprehension) and isinstance(node.target, ast.Name):
            for each in ast.walk(node.iter):
                is_about_ancestors = isinstance(each, ast.Attribute) and each.attr in _ANCESTORS
                if is_about_ancestors and _is_receiver(getattr(each, "value", None), receivers):
                    yield node.target.id


def _looked_up(node: ast.AST, receivers: Collection[str]) -> Iterator[ast.AST]:
    """The attribute, or the text, by which this node asks the receiver for something."""
    match node:
        case ast.Attribute(value=value) if _is_receiver(value, receivers):
            yield node
        case ast.Call(args=[value, ast.Constant() as name, *_]) if last_name(node) in _ASKS_BY_NAME:
            if _is_receiver(value, receivers):
                yield name
        case (
            ast.Call(func=ast.Attribute(value=value, attr="get"), args=[ast.Constant() as name, *_])
            | ast.Subscript(value=value, slice=ast.Constant() as name)
            | ast.Compare(left=ast.Constant() as name, comparators=[value])
        ) if last_name(value) in ("__dict__", "vars") and _is_receiver(value, receivers):
            yield name


def _is_receiver(node: ast.AST | None, receivers: Collection[str]) -> bool:
    match node:
        case ast.Name(id=name):
            return name in receivers
        case ast.Attribute(value=inner) | ast.Call(args=[inner]) if (
            last_name(node) in _LEADS_TO_THE_SAME
        ):
            return _is_receiver(inner, receivers)
    return isinstance(node, ast.Call) and last_name(node) == "super"
