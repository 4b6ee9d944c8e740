"""Telling from a decorator's own code that it never answers in its function's place."""

import ast

from earned.languages.python.reach.inert import FUNCTIONS, last_name

Definition = ast.FunctionDef | ast.AsyncFunctionDef


def only_passes_on(decorator: Definition) -> bool:
    """Whether each answer of its wrapper comes straight from a call of the decorated function."""
    wrapper = _returned_function(decorator)
    if wrapper is None:
        return False
    # As in `@retry(3)`, the decorator proper is made by a call.
    if _returned_function(wrapper):
        return not wrapper.decorator_list and only_passes_on(wrapper)
    given = decorator.args.args
    is_bare = all(last_name(each) == "wraps" for each in wrapper.decorator_list)
    if len(given) != 1 or not is_bare or not _ends_by_returning(wrapper):
        return False
    return _only_returns_calls_of(given[0].arg, wrapper)


def _returned_function(maker: Definition) -> Definition | None:
    """The function that it defines and returns, if it does nothing else."""
    code = maker.body[1:] if ast.get_docstring(maker) else maker.body
    match code:
        case [inner, ast.Return(ast.Name(name))] if isinstance(inner, FUNCTIONS):
            return inner if inner.name == name else None
    return None


def _ends_by_returning(wrapper: Definition) -> bool:
    """Otherwise it may leave the call out, as one does that runs its function only once."""
    last = wrapper.body[-1]
    while isinstance(last, ast.With | ast.AsyncWith | ast.Try):
        last = last.body[-1]
    return isinstance(last, ast.Return)


def _only_returns_calls_of(name: str, wrapper: Definition) -> bool:
    nodes = [node for statement in wrapper.body for node in ast.walk(statement)]
    if any(isinstance(node, (*FUNCTIONS, ast.Lambda)) for node in nodes):
        return False
    called = [_called_by(node) for node in nodes if isinstance(node, ast.Return)]
    attributes = (node for node in nodes if isinstance(node, ast.Attribute))
    described = (each.value for each in attributes if each.attr in ("__name__", "__qualname__"))
    uses = {node for node in nodes if isinstance(node, ast.Name) and node.id == name}
    return uses.difference(described) == set(called)


def _called_by(statement: ast.Return) -> ast.expr | None:
    value = statement.value.value if isinstance(statement.value, ast.Await) else statement.value
    return value.func if isinstance(value, ast.Call) else None
