"""A file as the statements that run on import and the functions that they define."""

from typing import Literal

import msgspec

Names = frozenset[str]
Kind = Literal["def", "class", "import", "other"]


class Function(msgspec.Struct, array_like=True, gc=False):
    """All the definitions of one name, such as a property's getter and setter, count as one."""

    body: str = ""
    """A digest, without positions, comments or the docstring."""
    text: str = ""
    """A digest of all that went into this entry, by which it can be used again."""
    names: Names = frozenset()
    """The plain names that it uses."""
    attributes: Names = frozenset()
    """The names by which it may reach into other files: after a dot, in strings, as parameters."""
    handled: Names = frozenset()
    """Those that it takes whole, as in `dir(shop)`, and not only to look up one attribute."""
    writes: Names = frozenset()
    changes_given: Names = frozenset()
    """The parameters that it changes in place; as `self.name`, the attributes of its object; and
    as `name()`, the functions whose results it does."""
    effects: Names = frozenset()
    """What it calls and then drops the result of, named as in `writes`."""
    calls: list[str] = []
    """Each of its calls of something that it did not make, named in the same way."""
    restores: bool = False
    """Whether it has a `finally` block, in which it can be taken to undo what it writes."""
    is_cached: bool = False
    """Whether a decorator may answer in its place, with what an earlier call returned."""
    fills_in: bool = False
    """Whether it keeps what it works out on `self`, for later calls."""
    keeps_unnamed_results: bool = False
    """Whether it stores things, and calls something that it was given or has looked up."""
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
    holds_a_container: bool = False
    wraps: Names = frozenset()
    """For `a = f(b)`, `b`."""
    patches: bool = False
    """Whether it assigns to an attribute or an item of something."""
    touches: Names = frozenset()
    """The names of the objects that it may change in place."""
    given: Names = frozenset()
    """Those that it hands to a call whose result it drops."""
    quoted: Names = frozenset()
    """Those of `attributes` that stand only in strings."""
    annotated: Names = frozenset()
    """Those of its mentions that stand only in annotations."""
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


def qualified(owner: str, name: str) -> str:
    return f"{owner}.{name}" if owner else name
