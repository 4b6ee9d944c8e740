"""The words after a ban's objects. Any that cannot be accounted for may be a condition."""

import re

from earned.drift.prose.bans.ban import Ban
from earned.drift.prose.lexicon.doubts import CONDITION, NotCheckable
from earned.drift.prose.lexicon.english import INSIDE, MARKS, NOUN_PHRASE, OUTSIDE, SUCH_AS
from earned.drift.prose.lexicon.marks import MARK
from earned.drift.prose.lexicon.patterns import one_of, pattern
from earned.drift.prose.limits.places import outside, read_place, whole_place
from earned.drift.prose.limits.purposes import add_purpose

# Words that change nothing about where or when the ban holds.
_EMPHASES = one_of(
    r"""directly anywhere(?:_else)? elsewhere everywhere at_all(?:_costs)? ever either here
    whatsoever under_any_circumstances? for_any_(?:reason|purpose) by_hand manually any_?more
    yourself ourselves outright around$ back_in$ itself please again back altogether entirely
    completely behind lying_around left(?:_in$|_over)? (?:of|in)_any_(?:form|kind|sort)
    going_forward from_now_on (?:is_|are_)?(?:allowed|permitted|left$)
    (?:may|should)_(?:remain|appear|be_(?:left|committed|introduced|added))
    and_the_like and_friends or_similar etc\.? to_(?:git|the_repo\w*|version_control)
    (?:before|when)_(?:committing|merging) (?:to|for)_(?:agents|you|everyone)
    as_(?:an?_)?(?:type|escape_hatch|shortcut|workaround|placeholder|stub|quick_fix)s?
    as_(?:a_(?:new_)?dependency|(?:new_)?dependencies)"""
)
_ILLUSTRATION = (
    rf"with the {MARK} (?:postfix )?operator|\((?:e\.g\.,? |like )?{MARKS}\)"
    rf"|{SUCH_AS.replace(' ?', '')}{MARKS}"
)
_EMPHASIS = pattern(rf",? ?(?:{_EMPHASES}|{_ILLUSTRATION})(?![\w-])")
# More banned things, named in prose: "`a` or other magic".
_MORE_PROSE = pattern(
    rf"(?:,? (?:or|nor|/)|, and| and(?= (?:other|similar|\w+ \w+s\b))) "
    rf"(?:other |any other |similar )?{NOUN_PHRASE}(?=$|[,;:—–(]| - | in )"
)
# `shell=True` is particular enough without the function that takes it.
_ARGUMENT = pattern(r"\w+ ?[=:] ?(?:true|false)")
_CALLEE = pattern(rf" (?:to|with|in|on) (?:{MARKS}|subprocess)(?: calls?)?")

_ONLY_ASIDE = pattern(r" ?\((?P<place>[^()]+) only\)")
_PLACE_PHRASE = pattern(
    rf"(?:,? ?\(|,)? ?(?:only |but only )?(?:(?P<outside>{OUTSIDE})|{INSIDE}) (?!favou?r|turn|fact)"
)
_PURPOSE = pattern(
    r"(?: ?(?:for|to)|, to(?= run| build| install| start| format| lint)) (?P<purpose>[^,;:—–()→]*?)"
    r"(?=$|[,;:—–()→]| - | (?:in|because|since|use|instead)\b)"
)
_LATE_CONDITION = pattern(
    r"(?:, which [^,;]*,|[,(])? ?\(?(?:but )?(?:only )?"
    r"(?:when|if|while|where|without|at least|for (?!example|instance))\b(?!.*\buse\b)"
)
# The list goes on in prose, and its limit is for every item: "`a`, loops, or casts in hot paths".
_LIMIT_AFTER_MORE_ITEMS = pattern(
    r"(?:, [^,;:—–]{1,40}){0,6},? n?or [^;:—–(]* (?:in|inside|on|when|if|per|during) "
    r"(?!(?:the |committed |new |production )?(?:code|repo|commit))"
)
# The ban was itself in brackets, and its sentence goes on: "use `b` (not `a`) in tests".
_END_OF_BRACKETS = pattern(r"\)(?= (?:in|inside|within|when|if|while|for) )")
_ASIDE = pattern(r" (\([^()]*\))")
# What follows is a reason, or advice.
_CLAUSE_END = pattern(
    r"\s*(?:$|[,;:—–)→⇒➜➔⟶=✅|]|(?<= )\(|-+>? |"
    r"(?:because|since|as (?:it|they|this|that|we|these)|so|which|instead|but|use|in favou?r of"
    r"|and (?:use|never|do not|don't|avoid|no|prefer|always|keep))\b"
    rf"|and {MARK},? (?:over|instead of|rather than|not) )"
)


def read_tail(ban: Ban) -> Ban:
    """Take emphasis, places and purposes off the rest, which must then end the clause.

    Asides are put back at the start of the rest, since they may hold an exception.
    """
    asides: list[str] = []
    while ban.rest:
        if _take_filler(ban) or _take_limit(ban):
            continue
        if _LATE_CONDITION.match(ban.rest) or _LIMIT_AFTER_MORE_ITEMS.match(ban.rest):
            raise NotCheckable(CONDITION)
        if not (aside := _take(ban, _ASIDE)):
            break
        asides.append(aside[1])
    if not _CLAUSE_END.match(ban.rest):
        raise NotCheckable(CONDITION)
    ban.rest = "; ".join([*asides, ban.rest])
    return ban


def _take(ban: Ban, phrase: re.Pattern[str]) -> re.Match[str] | None:
    if found := phrase.match(ban.rest):
        ban.rest = ban.rest[found.end() :]
    return found


def _take_filler(ban: Ban) -> bool:
    if _take(ban, _EMPHASIS) or _take(ban, _MORE_PROSE) or _take(ban, _END_OF_BRACKETS):
        return True
    return all(map(_ARGUMENT.fullmatch, ban.codes)) and bool(_take(ban, _CALLEE))


def _take_limit(ban: Ban) -> bool:
    if found := _take(ban, _ONLY_ASIDE):
        ban.limit_to(whole_place(found["place"]))
    elif found := _take(ban, _PLACE_PHRASE):
        place, ban.rest = read_place(ban.rest)
        ban.limit_to(outside(place) if found["outside"] else place)
    elif found := _take(ban, _PURPOSE):
        add_purpose(ban, found["purpose"])
    return bool(found)
