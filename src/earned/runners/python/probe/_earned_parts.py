# mypy: ignore-errors
"""Taking one object apart, into a label and the objects that it holds. Runs no code of its own.

Two processes get the same parts for objects that would behave alike.
"""

import copyreg
import gc
import sys
import warnings
from _weakref import ref
from collections import OrderedDict, defaultdict
from io import BytesIO, StringIO
from itertools import chain
from types import CodeType, FrameType, FunctionType, GetSetDescriptorType, ModuleType

ATOMS = frozenset((str, int, float, complex, bytes, bool, type(None)))
UNORDERED = "set"
OPAQUE = "opaque"
"""The label of an object whose content cannot be seen, as in a library that is written in C."""

# Python's own notes about a module or a class, which say nothing of what it does.
BOOKKEEPING = frozenset(
    """__annotate__ __annotate_func__ __annotations__ __annotations_cache__ __builtins__ __cached__
    __conditional_annotations__ __dict__ __doc__ __file__ __firstlineno__ __loader__ __slotnames__
    __spec__ __static_attributes__ __warningregistry__ __weakref__ _abc_impl""".split()
)

_HOLD_NOTHING_ELSE = ("list", "tuple", "cell", "lock", "RLock", "_lru_list_elem")
_OF_THE_RUNNER = ("_pytest.", "pluggy.", "logging.")
_GIVEN_TO_THE_RUNNER = ("_pytest.mark.", "_pytest.fixtures.FixtureFunction", "_pytest.python_api.")
_IS_MADE_AT_RUN_TIME, _CAN_BE_EXTENDED, _IS_IMMUTABLE = 1 << 9, 1 << 10, 1 << 8  # `__flags__`

ancestors_of = type.__dict__["__mro__"].__get__
_members_if_ready = type.__dict__["__dict__"].__get__
names_of = ModuleType.__dict__["__dict__"].__get__
_own_name_of = type.__dict__["__qualname__"].__get__


def is_a(value, kind):
    """`isinstance` would ask a proxy for its `__class__`."""
    return issubclass(type(value), kind)


def members_of(kind):
    """A class that is written in C has none until it is first used."""
    return _members_if_ready(kind) or {}


def full_name(kind):
    module = members_of(kind).get("__module__", "")
    return f"{module if type(module) is str else ''}.{_own_name_of(kind)}"


def _is_native(kind):
    flags = kind.__flags__
    is_like_python = flags & _IS_MADE_AT_RUN_TIME and flags & _CAN_BE_EXTENDED
    has_own_maker = type(members_of(kind).get("__new__")) is type(len)
    return not is_like_python or bool(flags & _IS_IMMUTABLE) or has_own_maker


class Parts:
    def __init__(self, mark_of):
        """`mark_of` gives a mark for the code of a function whose calls are recorded."""
        self._mark_of = mark_of
        self._ways = {
            list: lambda items: ("list", items),
            tuple: lambda items: ("tuple", items),
            dict: _of_dict,
            set: lambda members: (UNORDERED, members),
            frozenset: lambda members: (UNORDERED, members),
            FunctionType: self._of_function,
            CodeType: self._of_code,
            FrameType: lambda _: ("frame", ()),
            ref: lambda weak: ("ref", [weak()]),
        }

    def of(self, value):
        kind = type(value)
        if kind not in self._ways:
            self._ways[kind] = self._way_for(kind)
        return self._ways[kind](value)

    def _way_for(self, kind):
        name = full_name(kind)
        if issubclass(kind, type):
            return _of_class
        if issubclass(kind, ModuleType):
            return lambda module: ("module", [names_of(module).get("__name__")])
        if name.startswith(_OF_THE_RUNNER) and not name.startswith(_GIVEN_TO_THE_RUNNER):
            return lambda _: (name, ())
        native = next(filter(_is_native, ancestors_of(kind)))
        found = (members_of(each).get("__dict__") for each in ancestors_of(kind))
        attributes = next((each for each in found if type(each) is GetSetDescriptorType), None)

        def of_object(value):
            own = attributes.__get__(value) if attributes else None
            label, content = _inside(value, native, own)
            return label, [kind, own, *content]

        return of_object

    def _of_function(self, function):
        code, names = function.__code__, function.__globals__
        doc = function.__doc__
        held = [code, function.__defaults__, function.__kwdefaults__, function.__closure__]
        held += [function.__dict__, None if doc is None or doc in code.co_consts else doc]
        # No record shows who enters a lambda, so it is as changed as what it uses.
        if code.co_name == "<lambda>" and not self._mark_of(code):
            held += [names.get(name) for name in code.co_names]
        return function.__qualname__, [*held, names]

    def _of_code(self, code):
        """An edit to a recorded function's body is followed by the tests that enter it."""
        count = code.co_argcount + code.co_kwonlyargcount
        signature = [code.co_name, code.co_varnames[:count], code.co_flags]
        if self._mark_of(code):
            return "code", signature
        return "code", [*signature, code.co_code, code.co_names, code.co_consts]


def _of_dict(table):
    """One that is filled from a set of classes or the like has another order in each process."""
    is_by_address = table and all(type(key).__hash__ is object.__hash__ for key in table)
    return (
        (UNORDERED, list(table.items())) if is_by_address else ("dict", [*table, *table.values()])
    )


def _of_class(kind):
    members = {name: each for name, each in members_of(kind).items() if name not in BOOKKEEPING}
    is_fixed = _is_native(kind)
    return full_name(kind), () if is_fixed else [type(kind), ancestors_of(kind)[1:], members]


def _inside(value, native, own):
    """The label and the parts that an object has from its nearest base that is written in C."""
    name = _own_name_of(native)
    if native in (set, frozenset):
        return UNORDERED, native.__iter__(value)
    if issubclass(native, dict):
        items = (OrderedDict if native is OrderedDict else dict).items(value)
        factory = value.default_factory if type(value) is defaultdict else None
        return name, [factory, *chain.from_iterable(items)]
    if issubclass(native, ref):
        return name, [ref.__call__(value)]
    # What a regular expression is compiled to may differ from one process to the next.
    if name == "Pattern":
        return name, [value.pattern, value.flags]
    if name == "ContextVar":
        return name, [value.get(None)]
    if native in (BytesIO, StringIO) and not native.closed.__get__(value):
        return name, [native.getvalue(value)]
    held = gc.get_referents(value)
    if name in _HOLD_NOTHING_ELSE or native.__basicsize__ == object.__basicsize__:
        return name, held
    if pickled := _as_pickled(value, native):
        return name, [*held, *pickled]
    # Such as a generator or a property.
    not_its_own = {id(each) for each in (type(value), own, *(own or {}).values())}
    is_made_of_others = any(
        type(each) not in ATOMS and id(each) not in not_its_own for each in held
    )
    if _is_installed(native):
        return OPAQUE, held
    if is_made_of_others:
        return name, held
    text = native.__repr__(value)
    return (OPAQUE, held) if native not in ATOMS and " at 0x" in text else (name, [*held, text])


def _is_installed(kind):
    home = sys.modules.get(str(kind.__module__).partition(".")[0])
    return "-packages" in str(is_a(home, ModuleType) and names_of(home).get("__file__"))


def _as_pickled(value, native):
    """Only for an object of that very class, since an heir's own methods would be run."""
    reduce = copyreg.dispatch_table.get(native, native.__reduce__)
    if reduce is object.__reduce__ or type(value) is not native:
        return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            reduced = reduce(value)
    except Exception:
        return None
    if type(reduced) is not tuple:
        return [reduced]
    # The last two are iterators over its items.
    return [*reduced[1:3], *(list(each or ()) for each in reduced[3:5])]
