"""Bans that are said of the code: "X is forbidden", "X is only allowed in tests"."""

import re

from earned.config.drift import Severity
from earned.drift.prose.bans.ban import Ban, severity_of
from earned.drift.prose.bans.objects import by_means_of, read_objects
from earned.drift.prose.lexicon.english import ADVERBS, INSIDE, VERB, verb_of
from earned.drift.prose.lexicon.marks import without_bullet
from earned.drift.prose.lexicon.patterns import around, one_of, pattern
from earned.drift.prose.limits.after import read_tail
from earned.drift.prose.limits.before import read_opening
from earned.drift.prose.limits.places import outside, read_place

_FIRMLY = one_of(
    """now also all both therefore strictly strongly highly completely entirely totally absolutely
    explicitly expressly officially"""
)
_ALLOWED = "allowed|permitted|tolerated|accepted|acceptable|ok(?:ay)?|an option"
_FORBIDDEN = (
    r"forbidden|banned|prohibited|disallowed|outlawed|off[ -]limits|a no-(?:go|no)|a hard no"
    rf"|(?:not|never|no longer) (?:{_ALLOWED}|wanted|used(?= here| anywhere| in this))"
    r"|rejected (?:by|in)(?: code)? \w+"
    r"|(?P<frozen>(?<![:—–-] )read-only|frozen|immutable)"
)
_DISCOURAGED = "discouraged|deprecated|to be avoided|frowned upon|considered harmful"
_IS = rf"(?: (?:is|are|remains?|has been|have been)(?: {_FIRMLY})*|:| [—–-])"
IS_BANNED = pattern(
    rf"{_IS} (?:(?P<absolute>{_FORBIDDEN})|{_DISCOURAGED})\b"
    rf"| (?P<contracted>isn't|aren't) (?:{_ALLOWED})"
    r"| (?P<appear>must|may|should) (?:not|never) (?:appear|(?:show|end|turn) up)"
    r"| (?:should|must) be avoided"
)
MUST_NOT_BE = pattern(
    rf" (?:(?P<absolute>must|may|shall)|should) (?:not|never) be {ADVERBS}(?P<verb>{VERB})\b"
)
_WHAT = r"(?P<what>.+?⟩(?: \w+)?)"
ONLY_IN = (
    # "Only `a/` may call X"
    pattern(
        r"^only (?P<place>.+?) (?:may|can|should|(?:is|are) allowed to) "
        rf"(?P<verb>{VERB}) (?P<what>.+)"
    ),
    # "Only call X in `a/`", "call X only in `a/`"
    pattern(rf"^(?P<only>only )?(?P<verb>{VERB}) {_WHAT} (?(only)|only ){INSIDE} (?P<place>.+)"),
    # "X is only allowed in `a/`", "X may only be called in `a/`"
    pattern(
        rf"^{_WHAT} (?:(?:is|are) (?:only (?:allowed|permitted)|(?:allowed|permitted) only)"
        rf"|(?:may|must|should|can) (?=only |be \w+ only)(?:only )?be (?P<verb>{VERB})(?: only)?) "
        rf"{INSIDE} (?P<place>.+)"
    ),
)

_CLAUSE_START = pattern(r"[;:—–] ?| - |, (?:and |so )?")
# As in "calling X is forbidden".
_ACTION = pattern(rf"(?:the |any |all |direct |manually )*({VERB}) (?!such|like)")
_ONLY_AN_ASIDE = pattern(r"(?:\(.*\); )?")


def read_is_banned(found: re.Match[str]) -> Ban | None:
    is_absolute = found["absolute"] or found["contracted"] or found["appear"]
    return _ban_before(found, "edit" if found["frozen"] else "use", severity_of(is_absolute))


def read_must_not_be(found: re.Match[str]) -> Ban | None:
    return _ban_before(found, verb_of(found["verb"]), severity_of(found["absolute"]))


def _ban_before(found: re.Match[str], verb: str, severity: Severity) -> Ban | None:
    """The subject starts the sentence, or follows a label."""
    head, tail = around(found)
    starts = [0, *(each.end() for each in _CLAUSE_START.finditer(head))]
    for start in (start for start in starts if ";" not in head[start:]):
        if ban := _ban_on_subject(without_bullet(head[start:]), verb, severity):
            if ban.verb == "use" and "limits" in found[0].lower():
                ban.verb = "keep out"
            ban.rest = tail
            read_opening(ban, head[:start])
            return read_tail(ban)
    return None


def read_only_in(found: re.Match[str]) -> Ban | None:
    ban = read_objects(found["what"], verb_of(found["verb"]), "error")
    if ban:
        ban.scope = outside(read_place(found["place"])[0])
    return ban and read_tail(ban)


def _ban_on_subject(subject: str, verb: str, severity: Severity) -> Ban | None:
    """None unless all of the words are accounted for."""
    objects = subject
    if action := _ACTION.match(subject):
        verb, objects = verb_of(action[1]), subject[action.end() :]
    ban = read_objects(objects, verb, severity) or by_means_of(subject, severity)
    return ban if ban and _ONLY_AN_ASIDE.fullmatch(read_tail(ban).rest) else None
