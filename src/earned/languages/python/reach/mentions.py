"""The names that some syntax binds, imports and uses."""

import ast
import re
from collections.abc import Iterable, Iterator, Set

from earned.languages.python.reach.inert import FUNCTIONS, first_name, is_patch, last_name
from earned.languages.python.reach.outline import Names

_WORD = re.compile(r"[^\W\d]\w*")
_HOLDS_CODE = re.compile(r"^\S*$|[({=<>]|\w\.\w|^not |\bimport\b")
_LISTS_NAMES = frozenset(
    """dir vars globals getmembers eval exec __dict__
    __annotations__ get_type_hints get_annotations""".split()
)
_LOOKS_UP_A_NAME = ("getattr", "hasattr")


def words_in(source: bytes) -> Names:
    return frozenset(_WORD.findall(source.decode(errors="replace")))


def annotations_of(function: ast.FunctionDef | ast.AsyncFunctionDef) -> Iterator[ast.AST]:
    parameters = (each for each in ast.walk(function.args) if isinstance(each, ast.arg))
    for annotation in filter(None, (function.returns, *(each.annotation for each in parameters))):
        yield from ast.walk(annotation)


def drop_annotations(function: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    function.returns = None
    for parameter in ast.iter_child_nodes(function.args):
        if isinstance(parameter, ast.arg):
            parameter.annotation = None


def type_arguments_of(heading: ast.ClassDef) -> Names:
    """What a class without a body mentions only between the brackets of its bases."""
    brackets = [base.slice for base in heading.bases if isinstance(base, ast.Subscript)]
    inside = {node for each in brackets for node in ast.walk(each)}
    elsewhere = mentioned_in(node for node in ast.walk(heading) if node not in inside)
    return frozenset[str]().union(*mentioned_in(inside)).difference(*elsewhere)


def wrapped_by(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.Assign | ast.AnnAssign) and isinstance(statement.value, ast.Call):
        yield from _given_to(statement.value)


def _given_to(call: ast.Call) -> Iterator[str]:
    for each in (*call.args, *(keyword.value for keyword in call.keywords)):
        if isinstance(each, ast.Name | ast.Attribute):
            yield last_name(each)
        elif isinstance(each, ast.Call) and last_name(each) == "partial":
            yield from _given_to(each)


def bound_by(nodes: list[ast.AST]) -> Iterator[str]:
    loop_variables = {
        id(inner)
        for node in nodes
        if isinstance(node, ast.comprehension)
        for inner in ast.walk(node.target)
    }
    for node in nodes:
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            if id(node) not in loop_variables:
                yield node.id
        elif is_patch(node):
            yield from filter(None, (first_name(node), last_name(node)))


def without_targets(nodes: list[ast.AST]) -> list[ast.AST]:
    """A name that is only assigned to is not read, unless the statement is like `a += 1`."""
    if any(isinstance(node, ast.AugAssign) for node in nodes):
        return nodes
    return [n for n in nodes if not (isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))]


def without_prose(nodes: list[ast.AST]) -> list[ast.AST]:
    """All but the strings of several lines, such as a `doc` that is handed to a property."""
    return [n for n in nodes if not (isinstance(n, ast.Constant) and "\n" in str(n.value).strip())]


def mentioned_in(nodes: Iterable[ast.AST]) -> tuple[Names, Names]:
    names, attributes = set(), set()
    for node in nodes:
        if isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.Attribute):
            attributes.add(node.attr)
        elif isinstance(node, ast.Constant):
            if isinstance(node.value, str) and _HOLDS_CODE.search(node.value):
                attributes.update(_WORD.findall(node.value))
        elif isinstance(node, ast.alias):
            attributes.update(node.name.split("."))
        elif isinstance(node, ast.ImportFrom):
            attributes.update((node.module or "").split("."))
        elif isinstance(node, ast.keyword) and node.arg in ("autouse", "metaclass"):
            attributes.add(node.arg)
        elif isinstance(node, ast.MatchClass):
            attributes.update(node.kwd_attrs)
    return frozenset(names), frozenset(attributes)


def handled_in(nodes: list[ast.AST], but: Set[int] = frozenset()) -> Names:
    left_out = but | {
        id(node.value)
        for node in nodes
        if isinstance(node, ast.Attribute) and node.attr != "__dict__"
    }
    named = (node for node in nodes if isinstance(node, ast.Name | ast.Attribute))
    return frozenset(last_name(node) for node in named if id(node) not in left_out)


def variables_in(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """The names that are assigned to, or taken as parameters."""
    for node in nodes:
        if isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def local_variables(nodes: list[ast.AST]) -> list[ast.Name]:
    """Each place where a function has one of its own variables."""
    declared = (name for node in nodes if isinstance(node, ast.Global) for name in node.names)
    own = set(variables_in(nodes)).difference(declared, imported_within(nodes))
    return [node for node in nodes if isinstance(node, ast.Name) and node.id in own]


def passed_in(nodes: list[ast.AST]) -> Names:
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    tested_for = [each for call in calls for each in _classes_tested_for(call)]
    tested_for += (node.type for node in nodes if isinstance(node, ast.ExceptHandler) and node.type)
    classes = (inner for each in tested_for for inner in ast.walk(each))
    return handled_in(nodes, {*map(id, classes), *(id(call.func) for call in calls)})


def _classes_tested_for(call: ast.Call) -> list[ast.expr]:
    """Those of its arguments of which the call only asks whether something is an instance."""
    if last_name(call) in ("isinstance", "assertIsInstance"):
        return call.args[1:2]
    if last_name(call) in ("raises", "assertRaises", "assertRaisesRegex"):
        return call.args[:1]
    return []


def modules_imported(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            # The name after `import` may be a module too.
            yield from (f"{node.module or ''}:{alias.name}" for alias in node.names)


def statements_outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (ast.expr, *FUNCTIONS)):
            yield child
            yield from statements_outside_functions(child)


def modules_bound(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.asname or alias.name.partition(".")[0] for alias in node.names)


def imported_within(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """No statement of the file says where these come from, so they count as modules."""
    for node in nodes:
        if isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]


def reflects(nodes: list[ast.AST], mentioned: Names) -> bool:
    for node in nodes:
        if isinstance(node, ast.Call) and last_name(node) in _LOOKS_UP_A_NAME:
            name = node.args[1:2]
            if name and not isinstance(name[0], ast.Constant):
                return True
    return not _LISTS_NAMES.isdisjoint(mentioned)
