# mypy: ignore-errors
"""Noticing the first call of each of the project's functions, at next to no cost for later ones.

Neither way uses `sys.settrace`, which belongs to coverage.py and debuggers. A function is named by
its file and its outermost definition, so an inner function counts as the one around it.
"""

import sys
from _frozen_importlib_external import SourceFileLoader

from _earned_bytecode import REWRITING, cached
from _earned_classes import is_watched

_CODE = type((lambda: None).__code__)
_IS_FUNCTION = 1  # inspect.CO_OPTIMIZED
_PLACEHOLDER = "\0earned"
_READS_BYTECODE = (
    *(b"numba", b"torch.compile", b"torch.jit", b"import marshal", b"import dis"),
    *(b".co_code", b".co_names", b".co_consts"),
)


def watch(tracer):
    if hasattr(sys, "monitoring"):
        # The other ids are set aside for debuggers, coverage, profilers and optimisers.
        for tool in (4, 3):
            if sys.monitoring.get_tool(tool) is None:
                return _Monitored(tracer, tool)
    return _Rewritten(tracer)


class _Monitored:
    """Python 3.12 and later. A function's events are off from its first call to the next test."""

    loses_copies = True

    def __init__(self, tracer, tool):
        monitoring = sys.monitoring
        self._tracer = tracer
        self._tool = tool
        self._set_events = monitoring.set_local_events
        # A generator that an earlier test began is only resumed.
        self._events = monitoring.events.PY_START | monitoring.events.PY_RESUME
        # By id, because code from different files can compare equal.
        self._marks = {}
        self._called = []
        # These stay on, since each call may be on another class.
        self._methods = set()
        self._called_methods = set()
        monitoring.use_tool_id(tool, "earned")
        for event in (monitoring.events.PY_START, monitoring.events.PY_RESUME):
            monitoring.register_callback(tool, event, self._on_call)

    def arm(self, code, path):
        for inner in code.co_consts:
            if isinstance(inner, _CODE):
                name = inner.co_qualname.partition(".<locals>")[0]
                if inner.co_flags & _IS_FUNCTION and "<" not in name:
                    self._marks[id(inner)] = (f"calls {name} {path}", inner)
                    self._set_events(self._tool, inner, self._events)
                    is_a_method = "." in name and name == inner.co_qualname and inner.co_argcount
                    if is_a_method and is_watched(inner.co_name, inner.co_varnames[0]):
                        self._methods.add(id(inner))
                self.arm(inner, path)
        return True

    def join_pytest(self, rewrite):
        """Its modules are armed like any other."""

    def mark_of(self, code):
        return self._marks.get(id(code), (None,))[0]

    def _on_call(self, code, _offset):
        mark = self._marks[id(code)][0]
        is_wanted = mark in self._tracer.callers.wanted
        if is_wanted:
            self._tracer.callers.note(mark)
        if id(code) not in self._methods:
            if self._tracer.mark(mark) and not is_wanted:
                self._set_events(self._tool, code, 0)
                self._called.append(code)
            return
        if mark not in self._called_methods and self._tracer.mark(mark):
            self._called_methods.add(mark)
        receiver = sys._getframe(1).f_locals.get(code.co_varnames[0])
        if not self._tracer.classes.note(mark, receiver):
            self._methods.discard(id(code))

    def rearm(self):
        self._called_methods.clear()
        while self._called:
            self._set_events(self._tool, self._called.pop(), self._events)


class _Calls:
    """A rewritten function begins by reading an attribute of this, which is named for it."""

    tracer = None

    def __getattr__(self, mark):
        """Returns whether the function is too busy to have its class noted."""
        if not mark.startswith("calls "):
            raise AttributeError(mark)
        is_marked, is_busy = self.tracer.mark(mark), self.tracer.classes.is_busy(mark)
        if mark in self.tracer.callers.wanted:
            self.tracer.callers.note(mark)
        elif is_marked:
            self.__dict__[mark] = is_busy
        return is_busy

    def note(self, mark, receiver):
        """A watched method then calls this, with its first argument."""
        if not self.tracer.classes.note(mark, receiver):
            self.__dict__.pop(mark, None)

    def __reduce__(self):
        """A function that is pickled by value takes along something that has every attribute."""
        from unittest.mock import Mock

        return Mock, ()


class _Rewritten:
    """Before Python 3.12, one statement is added to each function as its file is compiled."""

    loses_copies = False

    def __init__(self, tracer):
        self._tracer = _Calls.tracer = tracer
        self._calls = _Calls()
        self.rearm = self._calls.__dict__.clear
        self._ready = set()
        get_code = SourceFileLoader.get_code

        def get_rewritten_code(loader, name):
            code = type(loader) is SourceFileLoader and self._load(loader)
            return code or get_code(loader, name)

        SourceFileLoader.get_code = get_rewritten_code

    def arm(self, code, path):
        return id(code) in self._ready

    def mark_of(self, code):
        first = code.co_names[0] if code.co_names else ""
        return first if first.startswith("calls ") else None

    def _load(self, loader):
        try:
            path = self._tracer.inside(loader.path)
            if not path:
                return None
            source = loader.get_data(loader.path)
            if _may_read_bytecode(source):
                return None
            code = cached(loader.path, source, lambda: _compiled(source, loader.path, path))
            return self._connected(code)
        except Exception:
            # Python's own loader now meets the same error, and reports it in its own way.
            return None

    def _connected(self, code):
        """The code with our object in the place of its placeholder, which could be cached."""
        code = _replaced(code, self._calls)
        self._ready.add(id(code))
        return code

    def join_pytest(self, rewrite):
        """pytest compiles test modules itself, and caches them under a name of its choosing."""
        rewrite_asserts = rewrite.rewrite_asserts

        def rewrite_more(tree, source, filename=None, *args, **kwargs):
            rewrite_asserts(tree, source, filename, *args, **kwargs)
            path = filename and self._tracer.inside(str(filename))
            if path and not _may_read_bytecode(source):
                _add_statements(tree, path)

        def execute(code, names):
            __tracebackhide__ = True
            exec(self._connected(code) if _was_rewritten(code) else code, names)

        if "exec" in rewrite.AssertionRewritingHook.exec_module.__code__.co_names:
            rewrite.rewrite_asserts = rewrite_more
            rewrite.exec = execute
            rewrite.PYC_TAIL = rewrite.PYC_TAIL.replace(".pyc", f"-earned{REWRITING.hex()[:8]}.pyc")


def _may_read_bytecode(source):
    """Such a file may compile or inspect its own functions, so it is left as it is."""
    following = (rest[:1] for word in _READS_BYTECODE for rest in source.split(word)[1:])
    return any(not (letter.isalnum() or letter == b"_") for letter in following)


def _was_rewritten(code):
    """Also true of code that has no function to rewrite."""
    for inner in code.co_consts:
        if isinstance(inner, _CODE) and not inner.co_name.startswith("<"):
            if inner.co_flags & _IS_FUNCTION:
                return _PLACEHOLDER in inner.co_consts
            if not _was_rewritten(inner):
                return False
    return True


def _replaced(code, calls):
    constants = []
    for constant in code.co_consts:
        if isinstance(constant, _CODE):
            constant = _replaced(constant, calls)
        elif isinstance(constant, str) and constant == _PLACEHOLDER:
            constant = calls
        constants.append(constant)
    return code.replace(co_consts=tuple(constants))


def _compiled(source, filename, path):
    import _ast

    tree = compile(source, filename, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
    _add_statements(tree, path)
    return compile(tree, filename, "exec", dont_inherit=True)


def _add_statements(node, path, prefix="", outermost=None):
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, field, ()):
            kind = type(child).__name__
            if kind in ("FunctionDef", "AsyncFunctionDef"):
                name = outermost or prefix + child.name
                _add_statements(child, path, outermost=name)
                given = [each.arg for each in (*child.args.posonlyargs, *child.args.args)]
                is_a_method = prefix and not outermost and given
                receiver = given[0] if is_a_method and is_watched(child.name, given[0]) else None
                _begin_with(child.body, f"calls {name} {path}", receiver)
            elif kind == "ClassDef":
                _add_statements(child, path, f"{prefix}{child.name}.", outermost)
            else:
                _add_statements(child, path, prefix, outermost)


def _begin_with(body, mark, receiver):
    """The statement goes after any docstring, and shares a line, so that no line is added."""
    import _ast

    first = body[0]
    has_docstring = isinstance(first, _ast.Expr) and isinstance(
        getattr(first.value, "value", None), str
    )
    neighbour = body[1] if has_docstring and len(body) > 1 else first
    place = _place_of((getattr(neighbour, "decorator_list", None) or [neighbour])[0])

    def ours(attribute):
        return _ast.Attribute(_ast.Constant(_PLACEHOLDER, **place), attribute, _ast.Load(), **place)

    added = ours(mark)
    if receiver:
        given = [_ast.Constant(mark, **place), _ast.Name(receiver, _ast.Load(), **place)]
        noting = _ast.Call(ours("note"), given, [], **place)
        added = _ast.BoolOp(_ast.Or(), [added, noting], **place)
    body.insert(int(has_docstring), _ast.Expr(added, **place))


def _place_of(node):
    line, column = node.lineno, node.col_offset
    return {"lineno": line, "end_lineno": line, "col_offset": column, "end_col_offset": column}
