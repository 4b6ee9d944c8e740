"""Which functions and exports of one file an edit is confined to."""

from collections import Counter
from collections.abc import Collection, Iterator

from earned.languages.javascript.reach.outline import Code, Statement
from earned.languages.modules import Confined


def compare(
    old: list[Statement], new: list[Statement], rebound: Collection[str] = ()
) -> Confined | None:
    """None if loading may go otherwise. The `rebound` names changed for some outside reason."""
    differing = _bindings(old) ^ _bindings(new)
    names = {*rebound, *(name for name, _, _ in differing)} - {""}
    # A class, for one, can mention a name outside its functions.
    while more := {each.name for each in old if each.name and each.mentions & names} - names:
        names |= more
    exports = {exported for _, exported, _ in differing}
    exports |= {each.exported for each in old if each.mentions & names or each.name in names}
    kept, still = (
        [each for each in side if not (each.name in names or each.exported in exports - {""})]
        for side in (old, new)
    )
    if [each.tokens for each in kept] != [each.tokens for each in still]:
        return None
    if any(each.mentions & names for each in kept):
        return None
    chains = (
        chain
        for one, other in zip(kept, still, strict=True)
        for chain in _differing(one, other, names)
    )
    return Confined(frozenset(chains), frozenset(exports - {""}), _namesakes(old))


def functions_at(statements: list[Statement], line: int) -> Confined | None:
    """The outermost functions on a line, if there are any."""
    functions = (function for each in statements for function in each.functions)
    chains = frozenset((function.name,) for function in functions if line in function.lines)
    return Confined(chains, namesakes=_namesakes(statements)) if chains else None


def _namesakes(statements: list[Statement]) -> Counter[str]:
    outermost = (function for each in statements for function in each.functions)
    return Counter(each.name for function in outermost for each in function.with_nested())


def _bindings(statements: list[Statement]) -> set[tuple[str, str, tuple[str, ...]]]:
    return {
        (each.name, each.exported, tuple(each.tokens)) for each in statements if each.only_binds
    }


def _differing(old: Code, new: Code, names: set[str]) -> Iterator[tuple[str, ...]]:
    """The chain of names to each function that differs, in code that is otherwise the same."""
    for one, other in zip(old.functions, new.functions, strict=True):
        if one.tokens != other.tokens or one.mentions & names:
            yield (one.name,)
        else:
            yield from ((one.name, *chain) for chain in _differing(one, other, names))
