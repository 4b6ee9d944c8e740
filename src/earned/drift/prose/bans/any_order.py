"""A ban in any word order: one list of code, one word against it, and nothing else of weight.

It reads what the other forms cannot, such as "it is never acceptable to call `x`". Since
every word must be known to be harmless, a condition or a second negation stops it.
"""

import re
from collections.abc import Iterator

from earned.drift.prose.bans.ban import Ban
from earned.drift.prose.lexicon.code import construct_of, is_specific, is_well_known
from earned.drift.prose.lexicon.english import MARKS, NOUNS
from earned.drift.prose.lexicon.marks import codes_in
from earned.drift.prose.lexicon.paths import is_path
from earned.drift.prose.lexicon.patterns import pattern, word_set
from earned.drift.prose.limits.before import read_opening

_FORBIDDING = word_set(
    """ban banned barred blacklisted denied disallowed disallows forbid forbidden forbids illegal
    outlawed prohibited prohibits taboo unacceptable unwelcome"""
)
_DISCOURAGING = word_set("avoid avoided discourage discouraged smell anti-pattern antipattern")
# "`x` is a bug" may be a report, where "calling `x` is a bug" is a rule.
_FAULTING = word_set("blocker bug defect mistake no-no violation wrong")
_NEGATING = word_set("aren't cannot don't isn't mustn't never no none not shouldn't won't zero")
_PERMITTING = word_set("acceptable accepted allow allowed ok okay permitted tolerated welcome")
# "`x` is not used" may only describe. With one of these, it instructs.
_OBLIGING = word_set(
    "careful ensure may must mustn't please remember shall should shouldn't sure we"
)
_IMPORTING = word_set("import imported importing imports dependency dependencies")
_EDITING = word_set("change changed changes edit edited editing edits modified modify touched")
_USING = word_set(
    """add added adding appear call called calling calls committed introduce introduced invoke
    invoked left remain usage usages use used uses using"""
)
_ACTING = _USING | _IMPORTING | _EDITING
# Harmless between the word against and the code.
_FILLING = word_set(
    """a absolutely all also an any are be been both considered direct directly ever is longer
    manual manually new now of strictly the to"""
)
# Harmless anywhere else in the clause.
_SURROUNDING = word_set(
    """anymore anywhere at back base by ci clippy code codebase completely diff do entirely eslint
    everywhere hand here in it it's linter make our policy pr project repo repository review ruff
    that there this will you your"""
)
_AGAINST = _FORBIDDING | _DISCOURAGING | _FAULTING | _NEGATING
_JOINING = _FILLING | _ACTING | _PERMITTING | _OBLIGING
_CODE = pattern(rf"({MARKS})(?: (?!calls|usage|import){NOUNS}\b)?")
_CLAUSE_END = pattern(r"; |,? so (?!that)|(?:,| [—–-]) (?=use |because |prefer )| (?=because )|$")
# The code is then who acts, or where, or what is recommended.
_NOT_THE_OBJECT = pattern(
    r"\b(?:in|by|(?<!calls )(?<!changes )(?<!edits )to)(?: the)? ⟨|\"|\bused to\b"
    r"|\b(?:it|this|that) (?:must|should|may|cannot)\b"
    r"|⟩.* (?:add|call|change|edit|import|invoke|modify|uses?|forbids|disallows|prohibits)\b"
)


def bans_in_any_order(sentence: str) -> Iterator[Ban]:
    start = 0
    for end in _CLAUSE_END.finditer(sentence):
        if ban := _ban_in(sentence[start : end.start()]):
            ban.rest = sentence[end.start() :]
            read_opening(ban, sentence[:start])
            yield ban
        start = end.end()


def _ban_in(clause: str) -> Ban | None:
    if _AGAINST.isdisjoint(_words(clause)):
        return None
    parts = _CODE.split(clause)
    if len(parts) != 3 or _NOT_THE_OBJECT.search(clause):
        return None
    before, after = map(_words, parts[::2])
    words, codes = {*before, *after}, codes_in(parts[1])
    if not (against := _word_against(before, after, codes)):
        return None
    if words & _EDITING:
        verb, is_clear = "edit", all(map(is_path, codes))
    elif words & _IMPORTING:
        verb, is_clear = "import", True
    else:
        verb, is_clear = "use", all(is_specific(code) or is_well_known(code) for code in codes)
    is_mild = against in _DISCOURAGING or words & {"should", "shouldn't"}
    return Ban(verb, codes, "warning" if is_mild else "error", words=clause) if is_clear else None


def _words(text: str) -> list[str]:
    return re.findall(r"[\w'-]*\w|[,:—–(]", text.lower())


def _word_against(before: list[str], after: list[str], codes: list[str]) -> str | None:
    """The only word that is not harmless, if it speaks against the code between these words."""
    weighty = [word for word in before + after if word not in _JOINING | _SURROUNDING]
    if len(weighty) != 1 or weighty[0] not in _AGAINST:
        return None
    [against] = weighty
    if against in _NEGATING and not _instructs(before, after, codes):
        return None
    if against in _FAULTING and (against in before or _ACTING.isdisjoint(before)):
        return None
    return against if _governs_the_code(against, before, after) else None


def _instructs(before: list[str], after: list[str], codes: list[str]) -> bool:
    words = {*before, *after}
    # What is said of the language's own features is no report on the project's code.
    is_feature = all(map(construct_of, codes)) and "used" in after
    return is_feature or bool(words & _PERMITTING or (words & _OBLIGING and words & _ACTING))


def _governs_the_code(against: str, before: list[str], after: list[str]) -> bool:
    if against in before:
        position = before.index(against)
        if _PERMITTING.intersection(before[:position]):
            return False  # "It is OK not to…"
        between = before[position + 1 :]
    elif {"use", "call", "add", "import"}.isdisjoint(before) or "of" in before:
        between = after[: after.index(against)]
    else:
        return False  # "Use `x` to avoid…"
    return _JOINING.issuperset(set(between) - {"code", "review"})
