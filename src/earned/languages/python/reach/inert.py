"""Which statements do nothing on import but give names their values."""

import ast
from collections.abc import Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)

_PURE_CALLS = frozenset(
    """abs all any bool bytes chr dict enumerate float frozenset getattr hasattr int isinstance len
    list map max min object ord range repr reversed set slice sorted str sum tuple type zip
    property staticmethod classmethod
    TypeVar ParamSpec TypeVarTuple NewType NamedTuple TypedDict namedtuple cast field auto
    compile escape getLogger partial attrgetter itemgetter methodcaller defaultdict OrderedDict
    deque Counter MappingProxyType WeakKeyDictionary WeakValueDictionary ContextVar Lock RLock
    Decimal Fraction timedelta Path PurePath dirname abspath resolve Struct dedent
    format join split splitlines strip lower upper encode replace maketrans startswith
    items keys values get copy union fromkeys""".split()
)
_PURE_DECORATORS = frozenset(
    """property getter setter deleter staticmethod classmethod abstractmethod overload final
    override runtime_checkable dataclass total_ordering wraps unique cache lru_cache
    cached_property contextmanager asynccontextmanager""".split()
)


def last_name(node: ast.AST) -> str:
    """`c` for `a.b.c`, `a.b.c(1)` or `c[int]`."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return last_name(inner)
    return ""


def first_name(node: ast.AST) -> str:
    """`a` for `a.b[1].c`, and empty text where the chain begins with a call or a literal."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def has_active_decorator(node: ast.AST) -> bool:
    """Whether a decorator may do anything at all, such as register or cache what it is given."""
    decorators = getattr(node, "decorator_list", ())
    return any(last_name(each) not in _PURE_DECORATORS for each in decorators)


def may_cache(decorator: ast.expr) -> bool:
    name = last_name(decorator)
    is_pytests = first_name(getattr(decorator, "func", decorator)) == "pytest"
    return "cache" in name or not (name in _PURE_DECORATORS or is_pytests)


def run_on_import(node: ast.AST) -> Iterator[ast.AST]:
    """The node and all within it, except the bodies of functions.

    A plain function's annotations are left out too, since nothing acts on them.
    """
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        if isinstance(node, FUNCTIONS):
            waiting += filter(None, _run_by_defining(node))
        elif not isinstance(node, ast.Constant | ast.Name):  # Most nodes, and they hold nothing.
            waiting += ast.iter_child_nodes(node)


def _run_by_defining(function: ast.FunctionDef | ast.AsyncFunctionDef) -> list[ast.AST | None]:
    if has_active_decorator(function):
        return [*function.decorator_list, function.args, function.returns]
    return [*function.decorator_list, *function.args.defaults, *function.args.kw_defaults]


def outside_lambdas(nodes: list[ast.AST]) -> list[ast.AST]:
    """A lambda's body runs only when it is called."""
    bodies = (node.body for node in nodes if isinstance(node, ast.Lambda))
    within = {each for body in bodies for each in ast.walk(body)}
    return [node for node in nodes if node not in within] if within else nodes


def is_patch(node: ast.AST) -> bool:
    """Whether it is an attribute or an item that is being assigned to or deleted."""
    return isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)


def is_inert(nodes: list[ast.AST]) -> bool:
    """`nodes` are all that a statement runs on import. Its imports are judged elsewhere."""
    nodes = [node for node in nodes if not isinstance(node, ast.Constant | ast.Name)]
    decorators = {id(each) for node in nodes for each in getattr(node, "decorator_list", ())}
    for node in nodes:
        if has_active_decorator(node) or isinstance(node, ast.Raise | ast.Assert | ast.With):
            return False
        if isinstance(node, ast.Expr) and not isinstance(node.value, ast.Constant):
            return False
        is_call = isinstance(node, ast.Call) and id(node) not in decorators
        if is_call and last_name(node) not in _PURE_CALLS:
            return False
        if is_patch(node):
            return False
    return True


def active_calls(nodes: list[ast.AST]) -> Iterator[str]:
    """The calls and decorators that keep a statement from being inert, as `first.last`."""
    decorators = [each for node in nodes for each in getattr(node, "decorator_list", ())]
    called = [each for each in decorators if last_name(each) not in _PURE_DECORATORS]
    calls = (node for node in nodes if isinstance(node, ast.Call) and node not in decorators)
    called += (call for call in calls if last_name(call) not in _PURE_CALLS)
    return map(called_name, called)


def called_name(call_or_decorator: ast.AST) -> str:
    """`a` for `a(1)`, and `a.c` for `a.b.c(1)`."""
    called = getattr(call_or_decorator, "func", call_or_decorator)
    return (
        called.id if isinstance(called, ast.Name) else f"{first_name(called)}.{last_name(called)}"
    )
