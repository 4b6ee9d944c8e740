"""Making the outline of a file."""

import ast
import hashlib
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec import structs

from earned.languages.python.reach.decorators import only_passes_on
from earned.languages.python.reach.inert import (
    FUNCTIONS,
    active_calls,
    called_name,
    has_active_decorator,
    is_inert,
    is_patch,
    last_name,
    may_cache,
    outside_lambdas,
    run_on_import,
)
from earned.languages.python.reach.mentions import (
    annotations_of,
    bound_by,
    drop_annotations,
    handled_in,
    imported_within,
    local_variables,
    mentioned_in,
    modules_bound,
    modules_imported,
    passed_in,
    reflects,
    statements_outside_functions,
    type_arguments_of,
    variables_in,
    without_prose,
    without_targets,
    wrapped_by,
)
from earned.languages.python.reach.outline import (
    ONLY_A_TYPE,
    Function,
    Kind,
    Outline,
    Statement,
    qualified,
)
from earned.languages.python.reach.receivers import own_attributes, taken_from_classes
from earned.languages.python.reach.shared_state import (
    aliased_by,
    calls_on_others,
    changed_parameters,
    effects_of,
    filling_in,
    given_by,
    handed_out,
    is_container,
    keeps_any,
    set_on,
    touched_by,
    undoes_afterwards,
    unnamed_calls,
    without_bookkeeping,
    written_by,
)

_HOLDS_NOTHING = (ast.expr_context, ast.operator, ast.cmpop, ast.boolop, ast.unaryop)


def outline_of(source: bytes, like: Outline | None = None) -> Outline:
    """The outline of another version of the file saves reading the functions that are the same."""
    with warnings.catch_warnings(), suppress(SyntaxError, ValueError, RecursionError):
        warnings.simplefilter("ignore")
        return _Reader(source, like or Outline()).outline
    return Outline(parsed=False)


def _parsed(source: bytes) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError:
        from earned.languages.python.reach.newer_syntax import respelled

        return ast.parse(respelled(source))


def _standard_modules_of(statements: list[ast.AST], imported: set[str]) -> set[str]:
    """Those of Python's own modules that the file imports, and whose names it never assigns to."""
    targets = (each for node in statements for each in ast.iter_child_nodes(node))
    assigned = bound_by([each for each in targets if isinstance(each, ast.Name)])
    return (imported & sys.stdlib_module_names).difference(assigned)


class _Reader:
    def __init__(self, source: bytes, like: Outline) -> None:
        module = _parsed(source)
        self.outline = Outline()
        self._source_lines = source.splitlines()
        self._like = like
        statements = list(statements_outside_functions(module))
        self._imported = set(modules_bound(statements))
        self._imports = _digest(*sorted(self._imported))
        self._standard_modules = _standard_modules_of(statements, self._imported)
        self._read_body(module, "")

    def _read_body(self, holder: ast.Module | ast.ClassDef, owner: str) -> None:
        self._take_docstring(holder, owner)
        for node in holder.body:
            self._read(node, owner)

    def _read(self, node: ast.stmt, owner: str) -> None:
        match node:
            case ast.Expr(value=ast.Constant(str(text))) if owner:
                # It describes the variable above it.
                self._add_docstring(owner, text)
            case ast.Pass() | ast.Expr(value=ast.Constant()):
                pass
            case ast.If(test=test, orelse=otherwise) if _is_false_on_import(test):
                self.outline.never_run = _digest(self.outline.never_run, _flattened(node.body)[1])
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
        heading.type_arguments = type_arguments_of(node)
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
        statement.digest = _digest(owner, _flattened([node])[1])
        statement.binds = frozenset(bound_by(nodes))
        read = without_targets(nodes if kind == "def" else without_prose(nodes))
        statement.names, statement.attributes = mentioned_in(read)
        unquoted = mentioned_in(each for each in read if not isinstance(each, ast.Constant))
        statement.quoted = statement.attributes - unquoted[1]
        if isinstance(node, ast.AnnAssign):
            evaluated = mentioned_in(ast.walk(node.value) if node.value else ())
            statement.annotated = (statement.names | statement.attributes).difference(*evaluated)
        elif isinstance(node, FUNCTIONS):
            signature = mentioned_in(annotations_of(node))
            statement.annotated = (
                frozenset().union(*signature) - statement.names - statement.attributes
            )
            statement.names |= statement.annotated
        statement.wraps = frozenset(wrapped_by(node))
        statement.holds_a_container = is_container(getattr(node, "value", None))
        # The variable of a comprehension or a lambda may have a module's name.
        modules = self._standard_modules.difference(variables_in(nodes))
        statement.taken_from_classes = taken_from_classes(read, modules)
        statement.handled, statement.passed = handled_in(nodes), passed_in(nodes)
        statement.modules = frozenset(modules_imported(nodes))
        statement.level = getattr(node, "level", 0)
        run = outside_lambdas(nodes)
        statement.inert = is_inert(run)
        statement.has_a_call = any(isinstance(each, ast.Call) for each in run)
        statement.calls = frozenset(active_calls(run))
        statement.patches = any(map(is_patch, nodes))
        statement.touches = frozenset(touched_by(run))
        statement.given = frozenset(given_by(nodes))
        statement.alias_of = frozenset(aliased_by(nodes))
        statement.has_a_decorator = bool(getattr(node, "decorator_list", None))
        statement.decorated = has_active_decorator(node)
        if isinstance(node, FUNCTIONS) and not statement.decorated:
            drop_annotations(node)
            statement.untyped = _digest(owner, _flattened([node])[1])
        elif isinstance(node, ast.Assign | ast.AnnAssign) and statement.inert:
            statement.untyped = _untyped_assignment(node, owner)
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
        first, last = _lines(node)
        text = _digest(self._imports, repr(self._source_lines[first - 1 : last]))
        function = self._like.functions.get(name)
        if function is None or function.text != text:
            function = _function_of(node, self._imported)
        function = structs.replace(function, text=text, lines=[(first, last)])
        # What stays in the statement is all that can be seen without calling the function.
        node.body = [ast.Expr(ast.Constant(function.is_generator))]
        earlier = self.outline.functions.get(name)
        self.outline.functions[name] = _merged(earlier, function) if earlier else function

    def _take_docstring(
        self, node: ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef, name: str
    ) -> None:
        if (text := ast.get_docstring(node, clean=False)) is not None:
            self._add_docstring(name, text)
            node.body = node.body[1:]

    def _add_docstring(self, name: str, text: str) -> None:
        self.outline.docstrings[name] = _digest(self.outline.docstrings.get(name, ""), text)


def _untyped_assignment(node: ast.Assign | ast.AnnAssign, owner: str) -> str:
    if node.value is None:
        return ONLY_A_TYPE
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    return _digest(owner, "=", _flattened([*targets, node.value])[1])


def _function_of(node: ast.FunctionDef | ast.AsyncFunctionDef, imported: set[str]) -> Function:
    given = node.args
    parameters = [*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg]
    nodes, shape = _flattened(node.body)
    # pytest finds a fixture by the name of a parameter, of a test or of another fixture.
    may_take_fixtures = node.name.startswith("test") or has_active_decorator(node)
    names, in_the_body = mentioned_in(nodes)
    nodes += filter(None, parameters)
    attributes = in_the_body | {each.arg for each in parameters if each and may_take_fixtures}
    # Most nodes are names and constants, of which the questions below need few.
    others = [each for each in nodes if not isinstance(each, ast.Name | ast.Constant)]
    imports = frozenset(imported_within(others))
    modules = imported | imports
    writes = frozenset(written_by(node, nodes, modules))
    its_own = {each.arg for each in (given.vararg, given.kwarg) if each}
    unnamed = unnamed_calls(nodes)
    fills_in = frozenset[str]().union(*mentioned_in(filling_in(node, nodes)))
    return Function(
        body=_digest(shape),
        names=names,
        attributes=attributes,
        quoted=in_the_body - mentioned_in(others)[1],
        own_attributes=own_attributes(node, nodes),
        taken_from_classes=taken_from_classes(nodes),
        handled=handled_in(nodes, but=set(map(id, local_variables(nodes)))),
        passed=passed_in(nodes),
        imports=imports,
        writes=writes,
        results_written=writes
        and frozenset(written_by(node, without_bookkeeping(node.body, nodes), modules)),
        changes_given=frozenset(changed_parameters(nodes)) - its_own,
        effects=frozenset(effects_of(others, set(imports), modules)),
        calls=calls_on_others(nodes),
        hands_out=frozenset(handed_out(others)),
        restores=any(map(undoes_afterwards, others)),
        decorators=frozenset(map(called_name, filter(may_cache, node.decorator_list))),
        only_passes_on=only_passes_on(node),
        is_cached_on_its_object="cached_property" in map(last_name, node.decorator_list),
        sets_on_self=bool(set_on(["self"], others)),
        fills_in=fills_in,
        calls_unnamed=bool(unnamed),
        keeps_unnamed_results=bool(writes or fills_in) and keeps_any(unnamed, others),
        reflects=reflects(others, names | attributes),
        returns_a_value=any(isinstance(each, ast.Return) and bool(each.value) for each in others),
        has_inner_function=any(isinstance(each, (*FUNCTIONS, ast.Lambda)) for each in others),
        has_inner_class=any(isinstance(each, ast.ClassDef) for each in others),
        is_generator=any(isinstance(each, ast.Yield | ast.YieldFrom) for each in others),
    )


def _merged(first: Function, second: Function) -> Function:
    """Sets are joined and flags kept, both by `|`. Digests and lines are put one after another."""
    pairs = zip(structs.astuple(first), structs.astuple(second), strict=True)
    merged = Function(*(a + b if isinstance(a, str | list) else a | b for a, b in pairs))
    merged.only_passes_on = first.only_passes_on and second.only_passes_on
    return merged


def _flattened(roots: Iterable[ast.AST]) -> tuple[list[ast.AST], str]:
    """All the nodes, and a text that stands for them without their positions, in one pass."""
    nodes = list(roots)
    shape: list[object] = [len(nodes)]
    for node in nodes:
        shape.append(type(node).__name__)
        for field in node._fields:
            value = getattr(node, field, None)
            items = value if isinstance(value, list) else (value,)
            shape.append(len(items))
            for item in items:
                if isinstance(item, _HOLDS_NOTHING):
                    shape.append(type(item).__name__)
                elif isinstance(item, ast.AST):
                    nodes.append(item)
                    shape.append(())
                else:
                    shape.append(item)
    return nodes, repr(shape)


def _digest(*parts: str) -> str:
    text = "\0".join(parts).encode(errors="backslashreplace")
    return hashlib.blake2b(text, digest_size=8).hexdigest()


def _lines(node: ast.stmt) -> tuple[int, int]:
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    return first, node.end_lineno or node.lineno


def _is_false_on_import(test: ast.expr) -> bool:
    """A file that is run as a program counts as a whole, so its main block can be left out."""
    return last_name(test) == "TYPE_CHECKING" or ast.unparse(test) == "__name__ == '__main__'"
