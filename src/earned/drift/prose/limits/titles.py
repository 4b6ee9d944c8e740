"""What a heading, a label or an opening phrase says about the rules that follow it."""

import re
from functools import lru_cache

from earned.config.paths import is_prose
from earned.drift.prose.lexicon.doubts import CONDITION, NotCheckable
from earned.drift.prose.lexicon.english import INSIDE, OUTSIDE
from earned.drift.prose.lexicon.languages import languages_in
from earned.drift.prose.lexicon.marks import MARK, codes_in, has_code
from earned.drift.prose.lexicon.paths import at_any_depth, is_path
from earned.drift.prose.lexicon.patterns import code_pattern, pattern
from earned.drift.prose.limits.places import CONTAINER, outside, read_place, whole_place
from earned.drift.prose.limits.purposes import NARROWING
from earned.drift.rule import Scope

_NOT_IN_FORCE = pattern(
    r"\b(?:retired|superseded|obsolete|former|proposed|proposals|lifted|rejected (?:ideas|rules)"
    r"|no longer (?:appl|banned|enforced|in force)\w*"
    r"|not (?:yet )?(?:adopted|enforced|in force)|(?:old|previous|removed|dropped) rules"
    r"|myths?|hot (?:paths?|loops?)|performance-critical)\b|^(?:history|changelog)$"
)
# Code that runs under constraints of its own, and that no path tells from the rest.
_SPECIAL_CONTEXT = pattern(
    r"\b(?:(?:client|server)[ -](?:side )?components?|edge (?:runtime|functions?|routes?)"
    r"|(?:orchestrator|workflow|async|real-?time|browser) (?:code|functions?)|orchestrators"
    r"|(?:interrupt|signal) handlers?|(?:audio|ui|render) (?:thread|loop)"
    r"|(?:web|service) workers?)\b"
)
# "When writing Go", "outside tests", "in `a/`", "for logging", or a condition.
_OPENING = pattern(
    rf"\W*(?:(?P<writing>(?:when|while|if) (?:you(?: are|'re)? )?"
    r"(?:writ|work|edit|add|chang|touch|modify|generat|contribut)\w*(?: (?:in|on|to|with))?)"
    rf"|(?P<outside>{OUTSIDE})|(?P<inside>{INSIDE}|with(?! the exception)|given|(?P<purpose>for))"
    r"|(?P<condition>when(?:ever)?|if|while|during|before|after|until|once|where))(?= |⟨)"
)
# Openings that have the same form and limit nothing.
_ASIDE = pattern(
    r"\W*(?:in (?:general|short|particular|addition|practice|summary|brief)|for (?:example|now)"
    r"|before (?:you |every |each |any |a )?(?:commit|submit|push|finish|merg|open|start|cod)\w*"
    r"|after \w+ing [^,]*, (?:re)?(?:generate|build|run)"
    r"|when (?:you )?(?:mak\w+ (?:a )?changes?|cod(?:e|ing)|contribut\w+)|when "
    r"(?:writing|reviewing) or \w+ing code)\b"
)
# As a heading, these name a topic more often than a part of the repository.
_TOPIC_NOT_PLACE = pattern(
    r"\b(?:examples?|librar\w+|components?|app\w*|runtime|core|apis?|ui|hooks?|util\w*|features?"
    r"|business|\w+end|server|client|domain|cli|product|migration (?:notes|guide))\b"
)
_TITLE_FILLER = pattern(
    r"\b(?:rules?|conventions?|guide(?:lines?)?|standards?|style|notes?|patterns?|instructions?"
    r"|(?:best )?practices|writing|specific|only|requirements|strategy|\d+)\b|[():.&-]|[^\w\s⟨⟩/#+]"
)
_PROJECT_NAME = code_pattern(r" [A-Z]\w+, we\b")
_PURPOSE_END = pattern(r"[,:]|\b(?:we|use|prefer|always|never)\b")
_INTRODUCES_PATH = pattern(rf"(?:^\W*|\(|\b(?:in|for|under|keep) |: ){MARK}")
# A longer title is a sentence, in which a path or a language may be named in passing.
_MOST_WORDS_BESIDE_PATH = 5
_MOST_WORDS_BESIDE_LANGUAGE = 11


def opening_scope(text: str) -> tuple[Scope, str]:
    """From words such as "In tests," or "When writing Go": the scope, or else a stated purpose."""
    found = _OPENING.match(text)
    if not found or _ASIDE.match(text):
        return Scope(), ""
    if found["condition"]:
        raise NotCheckable(CONDITION)
    rest = text[found.end() :]
    if _PROJECT_NAME.match(rest) and not languages_in(rest.partition(",")[0]):
        return Scope(), ""
    try:
        place, _ = read_place(rest)
    except NotCheckable:
        if not found["purpose"]:
            raise
        return Scope(), _PURPOSE_END.split(rest)[0]
    return outside(place) if found["outside"] else place, ""


@lru_cache(maxsize=256)
def title_scope(title: str) -> Scope:
    if _NOT_IN_FORCE.search(title):
        raise NotCheckable("its section is not in force everywhere")
    scope, purpose = opening_scope(title)
    if _SPECIAL_CONTEXT.search(title) or NARROWING.search(re.sub(MARK, "", purpose)):
        raise NotCheckable(CONDITION)
    if scope != Scope():
        return scope
    # A title may name the document itself, or another one.
    title = re.sub(MARK, lambda found: "" if is_prose(codes_in(found[0])[0]) else found[0], title)
    named = _paths_in(title) if has_code(title) else _place_in(title)
    return named or _languages_in(title)


def _paths_in(title: str) -> Scope | None:
    codes = codes_in(title)
    is_about_them = title[0] == "⟨" or _count_words(title) <= _MOST_WORDS_BESIDE_PATH
    if is_about_them and all(map(is_path, codes)) and _INTRODUCES_PATH.search(title):
        return Scope(globs=(tuple(map(at_any_depth, codes)),))
    return None


def _place_in(title: str) -> Scope | None:
    if _TOPIC_NOT_PLACE.search(title):
        return None
    try:
        place = whole_place(_TITLE_FILLER.sub(" ", title))
    except NotCheckable:
        return None
    # "Import layers" or "External packages" name no folder.
    globs = () if re.search(CONTAINER, title.lower()) else place.globs
    return Scope(languages=place.languages, globs=globs, tests=place.tests)


def _languages_in(title: str) -> Scope:
    languages = languages_in(title) if _count_words(title) <= _MOST_WORDS_BESIDE_LANGUAGE else ()
    # A section on CSS is as often about styles in components.
    return Scope(languages=() if languages == ("css",) else languages)


def _count_words(title: str) -> int:
    return len(re.sub(MARK, " ", title).split())
