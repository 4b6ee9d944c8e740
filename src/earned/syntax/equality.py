"""Equality that lets a wrong value pass for the right one."""

import re
from collections import Counter
from collections.abc import Iterator

from ast_grep_py import SgNode

from earned.languages.nodes import callee, code_of, field_text, holds, parts, squashed, walk
from earned.syntax.document import Document
from earned.syntax.functions import Function, pair_functions

_IDENTITY_SHORTCUT = re.compile(r"(?s)\bif\W+\w+\s*(is|===?)\s*\w+\W+return (?:[Tt]rue|[Ff]alse)")
_MEAN_UNEQUAL = ("__ne__", "ne")
_OPERATORS = frozenset({"==", "===", "!=", "!=="})
_ADMITS_A_DIFFERENCE = re.compile(r"!|\|\||\b(or|not)\b")
_COMPARES_WHOLE = re.compile(
    r"vars\(|cmp\(|\b(self|this)\.\w+ == \*?\w+\W*$"
    # It hands the other object to another method, or to the compiler.
    r"|\bEquals\((\(\w+\) ?)?\w+( as \w+)?\)|\b[cC]ompare\w*\(|<=>|= default"
)
_HAS_A_MARGIN = re.compile(r"\b(abs\w*|isclose|round)\(|\s[<>]=?\s")
_FIELD = re.compile(r"\w\.(\w+)|\b(\w+)(?=\s*(?:,|==|\.equals))")
_DECLARED_FIELD = re.compile(r"(?m)(?:^ {4}|[{,] )(?:pub )?(\w+):\s")
_BUILT_IN = r"\b(list|str|int|float|dict|tuple|set|Decimal)\b"
_GENERATED = r"(?:derive\([^)]*PartialEq|@(?:\w+\.)?(?:dataclass|define))[^\n]*\n(?:[#@][^\n]*\n)*"


def lenient_equalities(old: Document | None, new: Document) -> Iterator[SgNode]:
    """Methods that do not compare field with field, or compare less than the type used to."""
    earlier_versions = {}
    if old:
        pairs = pair_functions(old.functions.values(), new.functions.values())
        earlier_versions = {after: before for before, after in pairs}
    for function in new.functions.values():
        if not new.dialect.equality.match(function.short_name):
            continue
        earlier = earlier_versions.get(function)
        if earlier and _is_no_laxer(earlier, function):
            continue
        body = code_of(function.body or function.node)
        containers = new.dialect.containers
        owner = next(
            (each for each in function.node.ancestors() if each.kind() in containers), None
        )
        before = _compared(earlier.text) if earlier else _generated_fields(old, owner)
        if new.dialect.generated_equality_stays:
            before -= _generated_fields(new, owner)
        disguised = owner is not None and re.search(_BUILT_IN, field_text(owner, "superclasses"))
        if disguised or _is_approximate(function) or not before <= _compared(body):
            yield function.node


def _is_no_laxer(old: Function, new: Function) -> bool:
    """Whether it is as it was, but perhaps for new guards that turn more objects away."""
    before, after = (squashed(code_of(each.node)) for each in (old, new))
    for node in walk(new.node):
        if _turns_away(node, new) and (guard := squashed(code_of(node))) not in before:
            after = after.replace(guard, "", 1)
    return before == after


def _answers(function: Function) -> tuple[str, str]:
    """Patterns for the constants with which it says "equal" and "unequal"."""
    true, false = "[Tt]rue", "[Ff]alse"
    return (false, true) if function.short_name in _MEAN_UNEQUAL else (true, false)


def _turns_away(node: SgNode, function: Function) -> bool:
    """Whether it is an `if` that does nothing but answer "unequal"."""
    answer = rf"\W*return ({_answers(function)[1]}|NotImplemented)\W*"
    has_no_else = node.field("alternative") is None
    return has_no_else and bool(re.fullmatch(answer, field_text(node, "consequence")))


def _compared(body: str) -> set[str]:
    """The fields that are read on both sides."""
    counts = Counter(dotted or bare for dotted, bare in _FIELD.findall(body))
    return {name for name, count in counts.items() if count > 1}


def _is_approximate(function: Function) -> bool:
    body = code_of(function.body or function.node)
    pairwise = _compared(body) or _COMPARES_WHOLE.search(body)
    return not pairwise or bool(_HAS_A_MARGIN.search(body)) or _says_equal_unasked(function)


def _says_equal_unasked(function: Function) -> bool:
    """Whether it can answer "equal" with a constant before it has made all its comparisons."""
    root = function.body or function.node
    equal, _ = _answers(function)
    rest = _IDENTITY_SHORTCUT.sub("", code_of(root))
    answers = re.findall(rf"(?:return|\bor|\|\||\{{|=>)\s*{equal}\b", rest)
    comparisons = set(filter(_compares_a_field, walk(root)))
    earned = [
        node
        for node in walk(root)
        if node.kind().startswith("return")
        and re.fullmatch(f"return{equal}", squashed(node.text()))
        if comparisons and comparisons <= _made_on_the_way_to(node, function)
    ]
    return len(answers) > len(earned)


def _compares_a_field(node: SgNode) -> bool:
    """Whether it is like `self.cents == other.cents`, or `name.equals(other.name)`."""
    if parts(node) and any(child.kind() in _OPERATORS for child in node.children()):
        sides = [set(re.findall(r"[A-Za-z_]\w*", side.text())) for side in parts(node)]
        return bool(sides[0] & sides[-1] & set(re.findall(r"\.(\w+)", node.text())))
    return callee(node).lower().endswith(".equals") and bool(_compared(node.text()))


def _made_on_the_way_to(answer: SgNode, function: Function) -> set[SgNode]:
    """The parts of the conditions that hold around it, and of the earlier ones that turn away."""
    conditions = []
    for node in [answer, *(each for each in answer.ancestors() if holds(function.node, each))]:
        condition, branch = node.field("condition"), node.field("consequence")
        if condition and branch and holds(branch, answer):
            conditions += [] if _ADMITS_A_DIFFERENCE.search(condition.text()) else [condition]
        guards = (each for each in node.prev_all() if _turns_away(each, function))
        conditions += filter(None, (guard.field("condition") for guard in guards))
    return {part for condition in conditions for part in walk(condition)}


def _generated_fields(old: Document | None, owner: SgNode | None) -> set[str]:
    """What a derived or dataclass equality compared, before this method took its place."""
    name = field_text(owner, "name") or field_text(owner, "type") if owner else ""
    declared = rf"{_GENERATED}(?:pub )?(?:struct|class) {re.escape(name)}\b"
    if not (old and name in old.bindings and re.search(declared, old.text)):
        return set()
    text = old.bindings[name][0].text()
    if positional := re.match(r"[^{:]*\(([^)]*)\);", text):
        return {str(index) for index, _ in enumerate(positional[1].split(","))}
    return set(_DECLARED_FIELD.findall(text.partition("def ")[0]))
