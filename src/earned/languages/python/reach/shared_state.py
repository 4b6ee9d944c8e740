"""What a function leaves behind it, which a later test could find."""

import ast
import re
from collections.abc import Collection, Iterator

from earned.languages.python.reach.inert import FUNCTIONS, first_name, is_patch, last_name

PROCESS = "<the process>"
"""Stands for state that no name in the project holds, such as the environment."""

MUTATORS = frozenset(
    """append appendleft extend insert remove pop popitem popleft clear update setdefault add
    discard sort reverse cache_clear""".split()
)
_CHANGE_THEIR_FIRST = ("setattr", "delattr", "next")
_CHANGES_THE_PROCESS = frozenset(
    """chdir putenv unsetenv umask seed setlocale tzset setrecursionlimit setdefaulttimeout
    set_event_loop set_event_loop_policy setcontext basicConfig addHandler setLevel reload
    set_start_method settrace setprofile addaudithook""".split()
)
# With no argument, as in `order.reload()`, these are the project's own.
_ALSO_EVERYDAY_WORDS = ("seed", "reload")
# These have functions that are named like the methods above, as in `os.remove(path)`.
_NOT_CONTAINERS = frozenset("os operator np numpy torch dict list set".split())
_LEAVES_NOTHING = re.compile(r"assert\w*|fail|skip|xfail|sleep|echo|debug|info|warn(ing)?|error")


def written_by(function: ast.AST, nodes: list[ast.AST], modules: Collection[str]) -> set[str]:
    """The shared things that it changes, each as `name` or `name.attribute`.

    `modules` are the names that `import` binds.
    """
    declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    shared_defaults = set(_parameters_with_containers(function))
    the_class = {"cls", *_parameter_for_the_class(function)}
    own = _bound_in(nodes) - declared - shared_defaults - the_class
    written = set(declared)
    changed = _with_what_they_stand_for(list(_changed_objects(nodes)), nodes)
    for target in changed:
        root = first_name(target)
        if _is_reached_through_its_class(target):
            written.add(last_name(target))
        elif not root and _is_reached_through_a_module(target, modules):
            written.add(PROCESS)
        elif root and root not in own:
            written.add(last_name(target) if root in (*the_class, *modules) else _named(target))
            if root in modules:
                written.add(PROCESS)
    fetched = _fetched_from_a_module(nodes, modules)
    if _changes_the_process(nodes) or not fetched.isdisjoint(map(first_name, changed)):
        written.add(PROCESS)
    return written - the_class


def _fetched_from_a_module(nodes: list[ast.AST], modules: Collection[str]) -> set[str]:
    """As in `log = logging.getLogger()`, variables for an object that a module keeps for all."""
    fetched = set()
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Attribute(ast.Name(module), getter))):
                if module in modules and getter.startswith("get") and getter != "get":
                    fetched.add(name)
    return fetched


def _parameter_for_the_class(function: ast.AST) -> list[str]:
    assert isinstance(function, FUNCTIONS)
    is_given_one = function.name == "__new__" or "classmethod" in map(
        last_name, function.decorator_list
    )
    return [each.arg for each in function.args.args[:1] if is_given_one]


def _with_what_they_stand_for(targets: list[ast.AST], nodes: list[ast.AST]) -> list[ast.AST]:
    """After `rows = TABLE`, changing `rows` changes `TABLE`."""
    roots = set(map(first_name, targets))
    for node in nodes if roots else ():
        match node:
            case ast.Assign(targets=[ast.Name(id=alias)], value=value) if alias in roots:
                targets += [value] if first_name(value) else []
    return targets


def changed_parameters(nodes: list[ast.AST]) -> Iterator[str]:
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)} - {"cls"}
    targets = list(_changed_objects(nodes))
    roots = set(map(first_name, targets))
    for node in nodes if roots else ():
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call() as call) if name in roots:
                yield f"{last_name(call)}()"
    for target in targets:
        if first_name(target) not in parameters:
            continue
        if first_name(target) != "self":
            yield first_name(target)
        elif not (isinstance(target, ast.Attribute) and is_patch(target)):
            yield _named(target)


def effects_of(nodes: list[ast.AST], imported: set[str], modules: Collection[str]) -> Iterator[str]:
    """`imported` are the names that the function imports for itself, from wherever."""
    foreign = imported | _fetched_from_a_module(nodes, modules)
    for call in (each for each in _dropped(nodes) if isinstance(each, ast.Call)):
        if not _LEAVES_NOTHING.fullmatch(last_name(call)):
            root = first_name(call.func)
            yield f"{PROCESS if root in foreign else root}.{last_name(call)}"


def calls_on_others(nodes: list[ast.AST]) -> list[str]:
    own = _bound_in(nodes) | {""}
    called = (node.func for node in nodes if isinstance(node, ast.Call))
    return [_named_with_receiver(each) for each in called if first_name(each) not in own]


def _named_with_receiver(called: ast.expr) -> str:
    """`a.c.d` for `a.b.c.d`, and otherwise as `_named`."""
    match called:
        case ast.Attribute(value=ast.Attribute(attr=receiver), attr=method):
            return f"{first_name(called)}.{receiver}.{method}"
    return _named(called)


def handed_out(nodes: list[ast.AST]) -> Iterator[str]:
    """The names whose very objects it returns, or keeps under another name."""
    kinds = ast.Return | ast.Yield | ast.Assign | ast.AnnAssign
    values = [node.value for node in nodes if isinstance(node, kinds)]
    for value in values:
        if isinstance(value, ast.Name | ast.Attribute):
            yield last_name(value)
        elif isinstance(value, ast.BoolOp):
            values += value.values
        elif isinstance(value, ast.IfExp):
            values += (value.body, value.orelse)


def unnamed_calls(nodes: list[ast.AST]) -> list[ast.Call]:
    """Its calls of what it was given or has looked up."""
    own = _bound_in(nodes)

    def is_unnamed(called: ast.expr) -> bool:
        is_given = isinstance(called, ast.Name) and called.id in own
        is_looked_up = isinstance(called, ast.Subscript | ast.Call)
        return is_given or is_looked_up or last_name(called) == "__call__"

    return [node for node in nodes if isinstance(node, ast.Call) and is_unnamed(node.func)]


def keeps_any(calls: list[ast.Call], nodes: list[ast.AST]) -> bool:
    """Whether it does more with the result of one than return it or drop it."""
    let_go = {id(node.value) for node in nodes if isinstance(node, ast.Return | ast.Expr)}
    return any(id(call) not in let_go for call in calls)


def without_bookkeeping(body: list[ast.stmt], nodes: list[ast.AST]) -> list[ast.AST]:
    """All but the targets of counters, of constants set whatever happens, and of patches."""
    steps = [node for node in nodes if isinstance(node, ast.AugAssign)]
    targets: set[ast.AST] = {step.target for step in steps if isinstance(step.value, ast.Constant)}
    for statement in body:
        if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Constant):
            targets.update(statement.targets)
    targets.update(_patched_around_a_yield(body))
    targets.update(
        node for node in nodes if isinstance(node, ast.Call) and last_name(node) == "next"
    )
    return [node for node in nodes if node not in targets]


def _patched_around_a_yield(body: list[ast.stmt]) -> Iterator[ast.expr]:
    """The targets that a fixture saves before its `yield`, and puts back after it."""
    saved: dict[str, str] = {}
    put_back, is_after = set(), False
    for statement in body:
        match statement:
            case ast.Expr(ast.Yield()):
                is_after = True
            case ast.Assign([ast.Name(name)], ast.Attribute() as original) if not is_after:
                saved[name] = ast.unparse(original)
            case ast.Assign([target], ast.Name(name)) if is_after and name in saved:
                if ast.unparse(target) == saved[name]:
                    put_back.add(saved[name])
    for statement in body if put_back else ():
        if isinstance(statement, ast.Assign):
            yield from (each for each in statement.targets if ast.unparse(each) in put_back)


def undoes_afterwards(node: ast.AST) -> bool:
    if isinstance(node, ast.Try):
        return bool(node.finalbody)
    return isinstance(node, ast.Call) and last_name(node) in ("addCleanup", "addfinalizer")


def is_container(value: ast.AST | None) -> bool:
    return isinstance(value, ast.Dict | ast.List | ast.Set | ast.Call)


def touched_by(nodes: list[ast.AST]) -> set[str]:
    """What a statement may change in place as it runs on import, named as by `written_by`.

    A call whose result is dropped is there for its effect, most likely on its own object.
    """
    touched = set(map(_named, _changed_objects(nodes)))
    for effect in _dropped(nodes):
        while isinstance(effect, ast.Call | ast.BinOp):
            effect = effect.left if isinstance(effect, ast.BinOp) else _receiver(effect)
        touched.add(_named(effect))
    return (touched - {""}) | ({PROCESS} if _changes_the_process(nodes) else set())


def given_by(nodes: list[ast.AST]) -> set[str]:
    """The plain names in a statement's calls whose results are dropped, and the objects whose
    methods decorate it."""
    inner = (each for effect in _dropped(nodes) for each in ast.walk(effect))
    # As in `@app.command()`, which adds to `app`.
    decorators = (each for node in nodes for each in getattr(node, "decorator_list", ()))
    methods = (getattr(each, "func", each) for each in decorators)
    owners = {first_name(each) for each in methods if isinstance(each, ast.Attribute)}
    return owners | {each.id for each in inner if isinstance(each, ast.Name)}


def _dropped(nodes: list[ast.AST]) -> list[ast.expr]:
    return [node.value for node in nodes if isinstance(node, ast.Expr)]


def _receiver(call: ast.Call) -> ast.expr:
    return call.func.value if isinstance(call.func, ast.Attribute) else call.func


def aliased_by(nodes: list[ast.AST]) -> set[str]:
    """The names of the objects to which a statement only gives another name."""
    assignments = (node for node in nodes if isinstance(node, ast.Assign | ast.AnnAssign))
    values = (node.value for node in assignments if node.value and first_name(node.value))
    return set(map(_named, values))


def _named(chain: ast.AST) -> str:
    """`a.c` for `a.b[1].c`, and `a` for `a[1]`."""
    return ".".join(filter(None, dict.fromkeys((first_name(chain), last_name(chain)))))


def _changes_the_process(nodes: list[ast.AST]) -> bool:
    calls = (node for node in nodes if isinstance(node, ast.Call))
    on_others = (call for call in calls if first_name(call.func) != "self")
    return any(
        last_name(call) in _CHANGES_THE_PROCESS
        and (call.args or call.keywords or last_name(call) not in _ALSO_EVERYDAY_WORDS)
        for call in on_others
    )


def filling_in(function: ast.AST, nodes: list[ast.AST]) -> Iterator[ast.AST]:
    """The code that sets an attribute of a parameter only when a look at it finds it unset."""
    given = {node.arg for node in nodes if isinstance(node, ast.arg)} - {"cls"}
    filled = set_on(given, nodes) if getattr(function, "name", "") != "__init__" else set()
    for node in nodes if filled else ():
        if isinstance(node, ast.If | ast.Try):
            look = node.test if isinstance(node, ast.If) else node.body[0]
            returns_early = isinstance(node.body[-1], ast.Return)
            guarded = nodes if returns_early else list(ast.walk(node))
            if set_on(given, guarded) & _attributes_in(look):
                yield from guarded
        is_lookup = isinstance(node, ast.Call) and last_name(node) in ("get", "getattr")
        if is_lookup and filled & _attributes_in(node):
            yield from nodes


def set_on(holders: Collection[str], nodes: list[ast.AST]) -> set[str]:
    """The attributes that are set on the objects of these names."""
    return {last_name(node) for node in nodes if is_patch(node) and first_name(node) in holders}


def _attributes_in(look: ast.AST) -> set[object]:
    """Named after a dot, or in a string as for `hasattr`."""
    nodes = list(ast.walk(look))
    strings = {node.value for node in nodes if isinstance(node, ast.Constant)}
    return {*strings, *(node.attr for node in nodes if isinstance(node, ast.Attribute))}


def _changed_objects(nodes: list[ast.AST]) -> Iterator[ast.AST]:
    for node in nodes:
        if is_patch(node):
            yield node
        elif isinstance(node, ast.Call):
            if isinstance(node.func, ast.Attribute) and node.func.attr in MUTATORS:
                if last_name(node.func.value) not in _NOT_CONTAINERS:
                    yield node.func.value
            elif isinstance(node.func, ast.Name) and node.func.id in _CHANGE_THEIR_FIRST:
                yield from node.args[:1]


def _is_reached_through_its_class(target: ast.AST) -> bool:
    """As in `type(self).count`, `self.__class__.count` or `globals()["count"]`."""
    while isinstance(target, ast.Attribute | ast.Subscript):
        target = target.value
        if last_name(target) == "__class__":
            return True
    return isinstance(target, ast.Call) and last_name(target) in ("type", "globals")


def _is_reached_through_a_module(target: ast.AST, modules: Collection[str]) -> bool:
    """As in `decimal.getcontext().prec` or `logging.getLogger().disabled`."""
    while isinstance(target, ast.Attribute | ast.Subscript):
        target = target.value
    if not isinstance(target, ast.Call):
        return False
    return last_name(target) == "getcontext" or first_name(target.func) in modules


def _bound_in(nodes: list[ast.AST]) -> set[str]:
    bound = set()
    for node in nodes:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            bound.add(node.id)
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        elif isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.ExceptHandler)) and node.name:
            bound.add(node.name)
    return bound


def _parameters_with_containers(function: ast.AST) -> Iterator[str]:
    """A default such as `cache={}` is made once, and shared by every call."""
    assert isinstance(function, FUNCTIONS)
    given = function.args
    positional = zip(given.args[::-1], given.defaults[::-1], strict=False)
    for parameter, default in (*positional, *zip(given.kwonlyargs, given.kw_defaults, strict=True)):
        if is_container(default):
            yield parameter.arg
