"""What a file's code writes to that outlasts a test, where test files share their modules."""

import re
from collections import Counter
from collections.abc import Iterable
from posixpath import splitext

from earned.languages.javascript import JavaScript
from earned.languages.javascript.reach.outline import Statement
from earned.languages.nodes import literal, of_kinds, parse, parts

_GLOBALS = frozenset({"process", "global", "globalThis"})
_OWN_EXPORTS = ("exports", "module")
_DECLARATIONS = ("lexical_declaration", "variable_declaration", "import_statement")
_NAMES = ("identifier", "shorthand_property_identifier_pattern")
_WRITES = ("assignment_expression", "augmented_assignment_expression", "update_expression")


def writes_in(path: str, text: str) -> Counter[str]:
    """Each assignment to a property of a global, or of something that the file declares."""
    grammar = JavaScript.suffixes.get(splitext(path)[1])
    if not grammar:
        return Counter()
    root = parse(text, grammar)
    shared = set(_GLOBALS)
    for declaration in (node for node in parts(root) if node.kind() in _DECLARATIONS):
        for part in parts(declaration):
            shared.update(name.text() for name in of_kinds(part.field("name") or part, _NAMES))
    found: Counter[str] = Counter()
    for write in of_kinds(root, _WRITES):
        target, *values = parts(write)
        if (holder := re.match(r"([\w$]+)[.\[]", target.text())) and holder[1] in shared:
            found[f"{target.text()} {[literal(value) for value in values]}"] += 1
    return found


def acts_on_others(statements: Iterable[Statement]) -> bool:
    """Whether loading a module may put something into another, as a plug-in does a registry."""
    effects = (each for each in statements if each.tokens[:1] == ["(expression_statement"])
    return any(each.mentions and each.mentions.isdisjoint(_OWN_EXPORTS) for each in effects)
