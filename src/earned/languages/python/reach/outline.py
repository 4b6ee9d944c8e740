"""A file as the statements that run on import and the functions that they define."""

from typing import Literal

import msgspec

Names = frozenset[str]
Kind = Literal["def", "class", "import", "other"]

ONLY_A_TYPE = "only a type"
"""What is `untyped` of a statement such as `size: int`."""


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
    quoted: Names = frozenset()
    """Those of them that stand only in strings."""
    own_attributes: Names = frozenset()
    """Those of them that it looks up only on its own object or class."""
    taken_from_classes: Names = frozenset()
    """As `Cart.total`, each of those that it looks up only after a name with a capital letter."""
    handled: Names = frozenset()
    """Those that it takes whole, as in `dir(shop)`, and not only to look up one attribute.
    Its own variables are left out."""
    passed: Names = frozenset()
    """Those that it takes whole and does more with than call, or test an object against."""
    imports: Names = frozenset()
    """The names that it binds with `import` statements of its own."""
    writes: Names = frozenset()
    results_written: Names = frozenset()
    """Those that may hold something that it was given or has worked out."""
    changes_given: Names = frozenset()
    """The parameters that it changes in place; as `self.name`, the attributes of its object; and
    as `name()`, the functions whose results it does."""
    effects: Names = frozenset()
    """What it calls and then drops the result of, named as in `writes`."""
    calls: list[str] = []
    """Each of its calls of something that it did not make, as `first.receiver.last` at most."""
    hands_out: Names = frozenset()
    """The names whose very objects it returns, or keeps under another name."""
    restores: bool = False
    """Whether it has a `finally` block or a clean-up, which can be taken to undo its writes."""
    decorators: Names = frozenset()
    """Those that may, for all that this file shows, answer in its place from a cache."""
    only_passes_on: bool = False
    """Whether it is a decorator that never does."""
    is_cached_on_its_object: bool = False
    sets_on_self: bool = False
    fills_in: Names = frozenset()
    """If it keeps a result on `self` or on another parameter, the names that go into that."""
    calls_unnamed: bool = False
    """Whether it calls something that it was given or has looked up."""
    keeps_unnamed_results: bool = False
    """Whether it also stores things, and may so keep what that returns."""
    reflects: bool = False
    """Whether it lists names, or looks up one that it has computed."""
    returns_a_value: bool = False
    is_generator: bool = False
    has_inner_function: bool = False
    has_inner_class: bool = False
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
    taken_from_classes: Names = frozenset()
    handled: Names = frozenset()
    passed: Names = frozenset()
    untyped: str = ""
    """For an assignment, or a function that no decorator gets to see, `digest` without types."""
    functions: Names = frozenset()
    modules: Names = frozenset()
    """Those that it imports, as written but for leading dots."""
    level: int = 0
    """The number of those dots."""
    inert: bool = True
    has_a_call: bool = False
    calls: Names = frozenset()
    """Its calls and decorators of unknown effect, as `name`, `name.method` or `.method`."""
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
    type_arguments: Names = frozenset()
    """Those that stand only between the brackets of a base, as `Item` in `class A(list[Item])`."""
    alias_of: Names = frozenset()
    """For `a = b.c`, both `b` and `c`."""
    has_a_decorator: bool = False
    decorated: bool = False
    """Whether a decorator of unknown effect, or a base class, gets to see what it defines."""

    @property
    def above(self) -> Names:
        """For a class, the names of its bases, its metaclass and its decorators."""
        return (self.names | self.attributes) - self.type_arguments

    @property
    def is_abstract(self) -> bool:
        return "abstractmethod" in self.names or "abstractmethod" in self.attributes

    @property
    def originals(self) -> set[str]:
        """What it may only give another top-level name: `c`, for `a = b.c` or an import of `c`."""
        if self.owner or self.patches:
            return set()
        imported = (each.partition(":")[2] for each in self.modules)
        return {*filter(None, imported), *(each.rpartition(".")[2] for each in self.alias_of)}

    @property
    def called_names(self) -> set[str]:
        """The last name of each of its `calls`."""
        return {call.rpartition(".")[2] for call in self.calls}


class Outline(msgspec.Struct, array_like=True):
    statements: list[Statement] = []
    functions: dict[str, Function] = {}
    docstrings: dict[str, str] = {}
    """By function or class, and under empty text for the module."""
    never_run: str = ""
    """A digest of the blocks that an import only compiles, such as `if TYPE_CHECKING`."""
    parsed: bool = True


def qualified(owner: str, name: str) -> str:
    return f"{owner}.{name}" if owner else name
