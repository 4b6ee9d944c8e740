"""Items of a list that forbids them: under "Never", "`a`" means "never use `a`"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from earned.drift.prose.bans.objects import starts_with_object
from earned.drift.prose.lexicon.doubts import CONDITION, NotCheckable
from earned.drift.prose.lexicon.english import INSIDE, NEVER, OUTSIDE, VERB, starts_with_verb
from earned.drift.prose.lexicon.marks import MARK, codes_in, has_code, without_bullet
from earned.drift.prose.lexicon.paths import is_path
from earned.drift.prose.lexicon.patterns import around, one_of, pattern
from earned.drift.prose.limits.places import outside, read_place
from earned.drift.rule import Scope

_FORBIDS = pattern(
    rf"\b(?:(?P<order>{NEVER}|don'ts|donts|do nots|not to (?:do|use))"
    r"|(?P<absolute>forbidden|banned|prohibited|disallowed|not (?:allowed|permitted)|off[ -]limits"
    r"|none of (?:these|the following)|(?:block|deny|black) ?list|protected (?:files|paths)"
    r"|read-only (?:files|paths)|hands off|(?:pr|change|review)s? rejected|fails? review|no-gos?)"
    r"|avoid(?:ed)?|anti-?patterns?|discouraged|deprecated|should not|shouldn't)\b|^\W*[❌🚫⛔]"
)
# A list under such a title holds good things as well as bad.
_ALSO_PERMITS = pattern(
    r"\b(?:do'?s|do(?= ?(?:/|&|and|vs))|always|(?<!not )allowed|preferred|good|required|recommended"
    r"|forget|hesitate|skip|omit|ask|instead|alternatives?|replacements?|exceptions?|(?<!-)"
    r"(?<!anti)patterns (?:and|&))\b|✅"
)
# A short subtitle with none of these words passes on what the title above it forbids.
_RECOMMENDS = pattern(
    r"\b(?:helpers?|use(?:ful)?|prefer|available|safe|fine|ok|better|fix(?:es)?|try|see|worth"
    r"|approved|correct|utilities|options|solutions?)\b"
)
_ANY_VERB = pattern(rf"\b(?:{VERB}|run|execute|mock|commands?)\b")
_GENERIC_WORD = pattern(
    r"\b"
    + one_of(
        r"""do be any all of the ever by hand manually directly them these this following and or
        new list anywhere files? paths? folders? director\w+ apis? patterns? functions? methods?
        things names? packages? librar\w+ modules? dependenc\w+ constructs? code ways? example
        practices calls"""
    )
    + r"\b"
)
_PLACE_WITH_CODE = pattern(rf"(?:{INSIDE}|{OUTSIDE}) {MARK}")
_PLACE_OR_ASIDE = pattern(rf"\b(?:{INSIDE}|{OUTSIDE})\b|[(,;—]")
_PLACE_START = pattern(rf"\b(?:(?P<outside>{OUTSIDE})|in|inside|within|under) ")
_TAKEN_BACK = pattern(r"\b(?:not|never|longer|previously|formerly|once)\W*$|^\W*(?:how )?to $")
_HAS_CONDITION = pattern(r"\b(?:when|if|while|without|unless)\b")
_ABOUT_FILES = pattern(r"protected|read-only|hands off")
_NAMES_THINGS = pattern("deprecated|anti|discouraged")

_INLINE_TITLE = pattern(
    r"\b(?:following|these)\b|^\W*(?:off[ -]limits|(?:block|deny) ?list)$"
    rf"|^(?:\w+ ){{1,2}}\({NEVER} \w+\)$"
)
_CROSSED_OUT = pattern(r"\W*[❌🚫⛔✗✘]")
_TICKED = pattern(r"\W*[✅✓✔]")
_ARROW_TO_ADVICE = pattern(rf"{MARK}(?: \w+)? ?(?:[→⇒➜➔⟶]|->|=>) ?use\b")
_COMPARES = pattern(r"\b(?:instead of|rather than)\b|, not ")
_GERUND = pattern(r"\w+ing ")
_ADVISES = pattern(r"use .* instead\b")


class Prohibition(NamedTuple):
    """What a heading or lead-in says against the things that are listed under it."""

    order: str
    """`never` or `should not`."""
    verb: str = "use"
    """Empty when that depends on the item: a path is not to be edited, code not to be used."""
    negates_verbs: bool = True
    """Whether "use X" under it means "do not use X"."""
    scope: Scope = Scope()


def prohibition_in(titles: Sequence[str]) -> Prohibition | None:
    """`titles` are those above a list, outermost first."""
    for depth, title in enumerate(reversed(titles)):
        if _ALSO_PERMITS.search(title) or has_code(_PLACE_WITH_CODE.sub("", title)):
            return None
        # The words of "❌ What not to do" say more than its sign.
        after_sign = 1 if title[:1] in "❌🚫⛔" else 0
        if found := _FORBIDS.search(title, after_sign) or _FORBIDS.search(title):
            return _prohibition(found)
        if depth or len(title.split()) > 3 or _RECOMMENDS.search(title):
            return None
    return None


def is_generic(words: str) -> bool:
    """Whether they name nothing in particular, as in "use any of the following"."""
    return not re.search(r"\w", _GENERIC_WORD.sub("", _ANY_VERB.sub("", words)))


def _prohibition(found: re.Match[str]) -> Prohibition | None:
    title, (before, after) = found.string, around(found)
    # "Never swallow errors:" is a rule of its own, and what follows may well be advice.
    is_own_rule = not found["absolute"] and not is_generic(_PLACE_OR_ASIDE.split(after)[0])
    if is_own_rule or _TAKEN_BACK.search(before):
        return None
    if _HAS_CONDITION.search(title):
        raise NotCheckable(CONDITION)
    stands_alone = not re.search(r"\w", before + after) and not _NAMES_THINGS.match(found[0])
    return Prohibition(
        order="never" if found["order"] or found["absolute"] else "should not",
        verb=_forbidden_verb(title, after),
        negates_verbs=bool(found["order"]) or stands_alone or found[0].lower().startswith("should"),
        scope=_places_in(title),
    )


def _forbidden_verb(title: str, after_negation: str) -> str:
    if verb := _ANY_VERB.search(after_negation) or _ANY_VERB.search(title):
        return verb[0].lower().replace("imports", "import")
    if _ABOUT_FILES.search(title):
        return "edit"
    return "" if "limits" in title.lower() else "use"


def _places_in(title: str) -> Scope:
    scope = Scope()
    for start in _PLACE_START.finditer(title):
        place, _ = read_place(title[start.end() :])
        scope = scope.narrowed(outside(place) if start["outside"] else place)
    return scope


def as_sentence(item: str, prohibition: Prohibition | None) -> str:
    """The item with the order that its list, or its own label or sign, implies."""
    text = without_bullet(item)
    label, _, listed = item.partition(": ")
    if _INLINE_TITLE.search(label) and listed.startswith("⟨"):
        prohibition, text = prohibition_in([label]), listed
        if prohibition and prohibition.scope != Scope():
            raise NotCheckable(CONDITION)
    if not prohibition and _CROSSED_OUT.match(item):
        prohibition = Prohibition("never")
    if not prohibition and _ARROW_TO_ADVICE.match(text):
        prohibition = Prohibition("should not", negates_verbs=False)
    if not prohibition or _TICKED.match(item):
        return item
    return _with_order(text, prohibition) or item


def _with_order(text: str, prohibition: Prohibition) -> str | None:
    """None for an item that is advice, or a sentence of its own."""
    is_gerund = _GERUND.match(text)
    if _COMPARES.search(text) and not is_gerund:
        return None
    if starts_with_verb(text) and (prohibition.negates_verbs or is_gerund):
        is_advice = _ADVISES.match(text) and len(codes_in(text)) < 2
        return None if is_advice else f"{prohibition.order} {text}"
    if not starts_with_object(text):
        return None
    verb = prohibition.verb or ("edit" if is_path(codes_in(text)[0]) else "use")
    return f"{prohibition.order} {verb} {text}"
