"""Which parts of a top-level declaration do something as the file is loaded.

The rest of it only gives a name a value, which matters to no one but those who use the name.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from earned.languages.nodes import arguments, field_text, parts

if TYPE_CHECKING:
    from ast_grep_py import SgNode

DECLARED_FUNCTIONS = ("function_declaration", "generator_function_declaration")
FUNCTION_VALUES = ("function_expression", "generator_function", "arrow_function")
VALUES_WITH_A_TYPE = ("as_expression", "satisfies_expression", "non_null_expression")

_DECLARED_CLASSES = ("class_declaration", "abstract_class_declaration")
_NAMES = ("identifier", "shorthand_property_identifier")
_LITERALS = frozenset(
    "string number regex true false null undefined property_identifier string_fragment".split()
)
# Every part of these is worked out, in order, and none can see the whole.
_CONTAINERS = ("array", "object", "pair", "computed_property_name")
_COMBINATIONS = frozenset(
    """unary_expression binary_expression parenthesized_expression template_string
    template_substitution enum_assignment""".split()
)
_MAKERS = frozenset("Map Set WeakMap WeakSet RegExp Symbol Symbol.for".split())
_STANDARD_NAMES = "Map Set WeakMap WeakSet RegExp Symbol Object Error TypeError RangeError".split()


def bound_by(declaration: SgNode) -> tuple[str, SgNode | None]:
    """The one name that it declares, and what makes the value. Empty for any other statement."""
    kind = declaration.kind()
    if kind in (*DECLARED_FUNCTIONS, *_DECLARED_CLASSES, "enum_declaration"):
        return field_text(declaration, "name"), declaration
    if kind == "lexical_declaration" and len(parts(declaration)) == 1:
        name, value = map(parts(declaration)[0].field, ("name", "value"))
        if name and name.kind() == "identifier":
            return name.text(), value
    return "", None


class Scope:
    """A file's top level, at some point of its loading."""

    def __init__(self) -> None:
        # An import is never among them: it may be a mock, or not be ready yet in a cycle.
        self._settled = set(_STANDARD_NAMES)

    def declare(self, name: str, *, is_settled: bool) -> None:
        """A settled name has the same value for whoever loads the file."""
        if is_settled and name not in _STANDARD_NAMES:
            self._settled.add(name)
        else:
            self._settled.discard(name)

    def acting_parts(self, value: SgNode) -> list[SgNode]:
        """Those that may run the project's code, or fail for some of the file's loaders."""
        kind = value.kind()
        if kind in VALUES_WITH_A_TYPE:
            return self.acting_parts(parts(value)[0])
        if kind in _CONTAINERS:
            return self._in_all(parts(value))
        if kind == "method_definition":
            return self._in_all(_computed_key(value))
        if kind in _DECLARED_CLASSES:
            return self._of_class(value)
        if self._standard_call(value) == "Object.freeze":
            given = arguments(value)
            if [each.kind() for each in given] in (["object"], ["array"]):
                return self._in_all(given)
        return [] if self._is_inert(value) else [value]

    def _in_all(self, values: list[SgNode]) -> list[SgNode]:
        return [part for value in values for part in self.acting_parts(value)]

    def _of_class(self, declaration: SgNode) -> list[SgNode]:
        heritage = [part for part in parts(declaration) if part.kind() == "class_heritage"]
        # TypeScript's grammar has a clause around the base, and another for interfaces.
        clauses = [each for part in heritage for each in parts(part)]
        bases = [
            each.field("value") or each for each in clauses if each.kind() != "implements_clause"
        ]
        acting = self._in_all(bases)
        for member in parts(declaration.field("body")):
            acting += self._in_all(_computed_key(member))
            is_static = any(child.kind() == "static" for child in member.children())
            if is_static and member.kind() != "method_definition":
                value = member.field("value") or member.field("body")
                # What runs here can see the whole class, and so can a setter of the base.
                if bases or (value and self.acting_parts(value)):
                    return [declaration]
        return acting

    def _is_inert(self, value: SgNode) -> bool:
        kind = value.kind()
        if kind in _NAMES:
            return value.text() in self._settled
        if kind == "member_expression":
            return field_text(value, "object") == "Symbol" and "Symbol" in self._settled
        if kind == "enum_declaration":
            return not self._in_all(parts(value.field("body")))
        if kind in _COMBINATIONS:
            return not self._in_all(parts(value))
        if self._standard_call(value) in _MAKERS:
            return not self._in_all(arguments(value))
        return kind in _LITERALS or kind in (*DECLARED_FUNCTIONS, *FUNCTION_VALUES)

    def _standard_call(self, value: SgNode) -> str:
        """What is called or constructed, if its name is settled."""
        if value.kind() not in ("call_expression", "new_expression"):
            return ""
        called = field_text(value, "function") or field_text(value, "constructor")
        return called if called.partition(".")[0] in self._settled else ""


def _computed_key(member: SgNode) -> list[SgNode]:
    return [part for part in parts(member) if part.kind() == "computed_property_name"]
