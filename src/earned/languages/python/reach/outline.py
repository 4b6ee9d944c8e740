"""A file as the statements that run on import and the functions that they define."""

import ast
import hashlib
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal

import msgspec

from earned.languages.python.reach.inert import (
    FUNCTIONS,
    first_name,
    has_active_decorator,
    is_inert,
    is_patch,
    last_name,
    may_cache,
    run_on_import,
)
from earned.languages.python.reach.shared_state import (
    aliased_by,
    fills_in_attributes,
    given_by,
    touched_by,
    written_by,
)

Names = frozenset[str]
Kind = Literal["def", "class", "import", "other"]

_WORD = re.compile(r"[^\W\d]\w*")
_HOLDS_CODE = re.compile(r"^\S*$|[({=]|\bimport\b")
_LISTS_NAMES = frozenset("dir vars globals getmembers eval exec __dict__".split())
_LOOKS_UP_A_NAME = ("getattr", "hasattr")


class Function(msgspec.Struct, array_like=True, gc=False):
    """All the definitions of one name, such as a property's getter and setter, count as one."""

    body: str = ""
    """A digest, without positions, comments or the docstring."""
    names: Names = frozenset()
    """The plain names that it uses."""
    attributes: Names = frozenset()
    """The names by which it may reach into other files: after a dot, in strings, as parameters."""
    handled: Names = frozenset()
    """Those that it takes whole, as in `dir(shop)`, and not only to look up one attribute."""
    writes: Names = frozenset()
    restores: bool = False
    """Whether it has a `finally` block, in which it can be taken to undo what it writes."""
    is_cached: bool = False
    """Whether a decorator may answer in its place, with what an earlier call returned."""
    fills_in: bool = False
    """Whether it keeps what it works out on `self`, for later calls."""
    reflects: bool = False
    """Whether it lists names, or looks up one that it has computed."""
    returns_a_value: bool = False
    is_generator: bool = False
    lines: list[tuple[int, int]] = []


class Statement(msgspec.Struct, array_like=True, gc=False):
    """One of a module or a class. For a definition, only what comes before its body."""

    digest: str
    kind: Kind
    owner: str
    """The class that it is in, as in `Outer.Inner`, or empty text."""
    first_line: int
    last_line: int
    binds: Names = frozenset()
    names: Names = frozenset()
    attributes: Names = frozenset()
    handled: Names = frozenset()
    functions: Names = frozenset()
    modules: Names = frozenset()
    """Those that it imports, as written but for leading dots."""
    inert: bool = True
    patches: bool = False
    """Whether it assigns to an attribute or an item of something."""
    touches: Names = frozenset()
    """The names of the objects that it may change in place."""
    given: Names = frozenset()
    """Those that it hands to a call whose result it drops."""
    quoted: Names = frozenset()
    """Those of `attributes` that stand only in strings."""
    annotated: Names = frozenset()
    """Those of its mentions that stand only in the annotation of a variable."""
    alias_of: Names = frozenset()
    """For `a = b.c`, both `b` and `c`."""
    decorated: bool = False
    """Whether a decorator of unknown effect, or a base class, gets to see what it defines."""


class Outline(msgspec.Struct, array_like=True):
    statements: list[Statement] = []
    functions: dict[str, Function] = {}
    docstrings: dict[str, str] = {}
    """By function or class, and under empty text for the module."""
    parsed: bool = True


def outline_of(source: bytes) -> Outline:
    # A newer Python's syntax is an error here too.
    with warnings.catch_warnings(), suppress(SyntaxError, ValueError, RecursionError):
        warnings.simplefilter("ignore")
        return _Reader(ast.parse(source)).outline
    return Outline(parsed=False)


def words_in(source: bytes) -> Names:
    return frozenset(_WORD.findall(source.decode(errors="replace")))


class _Reader:
    def __init__(self, module: ast.Module) -> None:
        self.outline = Outline()
        self._imported = set(_modules_bound(_statements_outside_functions(module)))
        self._read_body(module, "")

    def _read_body(self, holder: ast.Module | ast.ClassDef, owner: str) -> None:
        self._take_docstring(holder, owner)
        for node in holder.body:
            self._read(node, owner)

    def _read(self, node: ast.stmt, owner: str) -> None:
        match node:
            case ast.Pass() | ast.Expr(value=ast.Constant()):
                pass
            case ast.If(test=test, orelse=otherwise) if _is_false_on_import(test):
                for inner in otherwise:
                    self._read(inner, owner)
            case ast.ClassDef():
                self._read_class(node, owner)
            case ast.Import() | ast.ImportFrom():
                self._read_import(node, owner)
            case ast.Assign(targets=[ast.Name("__all__")], value=ast.List() | ast.Tuple() as names):
                self._read_exports(node, names.elts)
            case _:
                self._add(node, owner, "def" if isinstance(node, FUNCTIONS) else "other")

    def _read_class(self, node: ast.ClassDef, owner: str) -> None:
        members, node.body = node.body, []
        heading = self._add(node, owner, "class")
        heading.last_line = max(node.lineno, _lines(members[0])[0] - 1)
        heading.decorated = bool(node.bases or node.keywords or node.decorator_list)
        node.body = members
        self._read_body(node, qualified(owner, node.name))

    def _read_import(self, node: ast.Import | ast.ImportFrom, owner: str) -> None:
        """Each name counts alone, so that adding one to a list changes no other."""
        for alias in list(node.names):
            node.names = [alias]
            self._add(node, owner, "import")

    def _read_exports(self, node: ast.stmt, exports: list[ast.expr]) -> None:
        for export in exports:
            name = str(getattr(export, "value", "") or ast.unparse(export))
            statement = Statement(_digest("export", name), "other", "", *_lines(node))
            statement.binds = frozenset({name, "__all__"})
            self.outline.statements.append(statement)

    def _add(self, node: ast.stmt, owner: str, kind: Kind) -> Statement:
        statement = Statement("", kind, owner, *_lines(node))
        statement.functions = frozenset(self._take_functions(node, owner))
        nodes = list(run_on_import(node))
        statement.digest = _digest(owner, ast.dump(node))
        statement.binds = frozenset(_bound_by(nodes))
        read = _without_targets(nodes)
        statement.names, statement.attributes = _mentions(read)
        unquoted = _mentions(each for each in read if not isinstance(each, ast.Constant))
        statement.quoted = statement.attributes - unquoted[1]
        if isinstance(node, ast.AnnAssign):
            evaluated = _mentions(ast.walk(node.value) if node.value else ())
            statement.annotated = (statement.names | statement.attributes).difference(*evaluated)
        statement.handled = _handled(nodes)
        statement.modules = frozenset(_modules_imported(nodes))
        statement.inert = is_inert(nodes)
        statement.patches = any(map(is_patch, nodes))
        statement.touches = frozenset(touched_by(nodes))
        statement.given = frozenset(given_by(nodes))
        statement.alias_of = frozenset(aliased_by(nodes))
        statement.decorated = has_active_decorator(node)
        self.outline.statements.append(statement)
        return statement

    def _take_functions(self, node: ast.AST, owner: str) -> Iterator[str]:
        """Move the bodies of a statement's functions out of it and into the outline."""
        if isinstance(node, FUNCTIONS):
            name = qualified(owner, node.name)
            self._take_function(node, name)
            yield name
            return
        if isinstance(node, ast.ClassDef):
            owner = qualified(owner, node.name)
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                yield from self._take_functions(child, owner)

    def _take_function(self, node: ast.FunctionDef | ast.AsyncFunctionDef, name: str) -> None:
        self._take_docstring(node, name)
        given = node.args
        parameters = [*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg]
        nodes: list[ast.AST] = [inner for each in node.body for inner in ast.walk(each)]
        nodes += filter(None, parameters)
        names, attributes = _mentions(nodes)
        writes = written_by(node, nodes, self._imported | set(_imported_within(nodes)))
        is_generator = any(isinstance(each, ast.Yield | ast.YieldFrom) for each in nodes)

        function = self.outline.functions.setdefault(name, Function())
        function.body = _digest(function.body, *map(ast.dump, node.body))
        function.names |= names
        function.attributes |= attributes
        function.handled |= _handled(nodes)
        function.writes |= writes
        function.restores |= any(isinstance(each, ast.Try) and each.finalbody for each in nodes)
        function.is_cached |= any(map(may_cache, node.decorator_list))
        function.fills_in |= fills_in_attributes(node, nodes)
        function.reflects |= _reflects(nodes, names | attributes)
        function.returns_a_value |= any(
            isinstance(each, ast.Return) and each.value for each in nodes
        )
        function.is_generator |= is_generator
        function.lines.append(_lines(node))
        # What stays in the statement is all that can be seen without calling the function.
        node.body = [ast.Expr(ast.Constant(is_generator))]

    def _take_docstring(
        self, node: ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef, name: str
    ) -> None:
        if (text := ast.get_docstring(node, clean=False)) is not None:
            self.outline.docstrings[name] = _digest(self.outline.docstrings.get(name, ""), text)
            node.body = node.body[1:]


def qualified(owner: str, name: str) -> str:
    return f"{owner}.{name}" if owner else name


def _digest(*parts: str) -> str:
    text = "\0".join(parts).encode(errors="backslashreplace")
    return hashlib.blake2b(text, digest_size=8).hexdigest()


def _lines(node: ast.stmt) -> tuple[int, int]:
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    return first, node.end_lineno or node.lineno


def _is_false_on_import(test: ast.expr) -> bool:
    """A file that is run as a program counts as a whole, so its main block can be left out."""
    return last_name(test) == "TYPE_CHECKING" or ast.unparse(test) == "__name__ == '__main__'"


def _bound_by(nodes: list[ast.AST]) -> Iterator[str]:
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


def _without_targets(nodes: list[ast.AST]) -> list[ast.AST]:
    """A name that is only assigned to is not read, unless the statement is like `a += 1`."""
    if any(isinstance(node, ast.AugAssign) for node in nodes):
        return nodes
    return [n for n in nodes if not (isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))]


def _mentions(nodes: Iterable[ast.AST]) -> tuple[Names, Names]:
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
        elif isinstance(node, ast.arg):
            # pytest finds a fixture by the name of a parameter.
            attributes.add(node.arg)
        elif isinstance(node, ast.keyword) and node.arg in ("autouse", "metaclass"):
            attributes.add(node.arg)
        elif isinstance(node, ast.MatchClass):
            attributes.update(node.kwd_attrs)
    return frozenset(names), frozenset(attributes)


def _handled(nodes: list[ast.AST]) -> Names:
    looked_into = {
        id(node.value)
        for node in nodes
        if isinstance(node, ast.Attribute) and node.attr != "__dict__"
    }
    named = (node for node in nodes if isinstance(node, ast.Name | ast.Attribute))
    return frozenset(last_name(node) for node in named if id(node) not in looked_into)


def _modules_imported(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            # The name after `import` may be a module too.
            yield from (f"{node.module or ''}:{alias.name}" for alias in node.names)


def _statements_outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (ast.expr, *FUNCTIONS)):
            yield child
            yield from _statements_outside_functions(child)


def _modules_bound(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.asname or alias.name.partition(".")[0] for alias in node.names)


def _imported_within(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """No statement of the file says where these come from, so they count as modules."""
    for node in nodes:
        if isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]


def _reflects(nodes: list[ast.AST], mentioned: Names) -> bool:
    for node in nodes:
        if isinstance(node, ast.Call) and last_name(node) in _LOOKS_UP_A_NAME:
            name = node.args[1:2]
            if name and not isinstance(name[0], ast.Constant):
                return True
    return not _LISTS_NAMES.isdisjoint(mentioned)
