"""Bans that are said of the code: "X is forbidden", "X is only allowed in tests"."""

import re

from earned.drift.prose.objects import (
    ADVERBS,
    VERB,
    Ban,
    around,
    by_means_of,
    read_objects,
    severity_of,
    verb_of,
)
from earned.drift.prose.qualifiers import read_opening, read_tail
from earned.drift.prose.scopes import (
    INSIDE,
    outside,
    read_place,
)
from earned.drift.prose.spans import one_of, pattern

_FIRMLY = one_of(
    """now also all both therefore strictly strongly highly completely entirely totally absolutely
    explicitly expressly officially"""
)
PASSIVE = pattern(
    rf"(?: (?:is|are|remains?|has been|have been)(?: {_FIRMLY})*"
    r"|:| [—–-]) (?:(?P<absolute>forbidden|banned|prohibited|disallowed|outlawed|off[ -]limits"
    r"|a no-(?:go|no)"
    r"|(?:not|never|no longer) (?:allowed|permitted|tolerated|wanted|accepted|acceptable"
    r"|ok(?:ay)?|an option|used"
    r"(?= here| anywhere| in this))|rejected (?:by|in)(?: code)? \w+"
    r"|(?P<frozen>(?<![:—–-] )read-only|frozen|immutable))|discouraged|deprecated|to be avoided"
    r"|frowned upon)\b"
    r"| (?P<contracted>isn't|aren't) (?:allowed|permitted|accepted|acceptable|tolerated|ok"
    r"|an option)"
    rf"| (?:(?P<must>must|may|shall)|should) (?:not|never) (?:be {ADVERBS})(?P<verb>{VERB})\b"
    r"| (?P<appear>must|may|should) (?:not|never) (?:appear|(?:show|end|turn) up)"
    r"| (?:should|must) be avoided"
)
ONLY = (
    pattern(
        r"^only (?P<place>.+?) (?:may|can|should|(?:is|are) allowed to) "
        rf"(?P<verb>{VERB}) (?P<what>.+)"
    ),
    pattern(rf"^only (?P<verb>{VERB}) (?P<what>.+?⟩(?: \w+)?) {INSIDE} (?P<place>.+)"),
    pattern(rf"^(?P<verb>{VERB}) (?P<what>.+?⟩(?: \w+)?) only {INSIDE} (?P<place>.+)"),
    pattern(
        rf"^(?P<what>.+?⟩(?: \w+)?) (?:(?:is|are) "
        rf"(?:only (?:allowed|permitted)|(?:allowed|permitted) only)"
        rf"|(?:may|must|should|can) (?=only |be \w+ only)(?:only )?be (?P<verb>{VERB})(?: only)?) "
        rf"{INSIDE} (?P<place>.+)"
    ),
)


def read_passive(found: re.Match[str]) -> Ban | None:
    head, tail = around(found)
    absolute = found["absolute"] or found["must"] or found["contracted"] or found["appear"]
    verb = "edit" if found["frozen"] else verb_of(found["verb"])
    # The subject starts the sentence or follows a label.
    starts = [0, *(each.end() for each in re.finditer(r"[;:—–] ?| - |, (?:and |so )?", head))]
    for start in (start for start in starts if ";" not in head[start:]):
        subject = re.sub(r"^[^\w⟨]+", "", head[start:])
        action = re.match(
            rf"(?i)(?:the |any |all |direct |manually )*({VERB}) (?!such|like)", subject
        )
        ban = read_objects(
            subject[action.end() :] if action else subject,
            verb_of(action[1]) if action else verb,
            severity_of(absolute),
        ) or by_means_of(subject, severity_of(absolute))
        if ban:
            if not re.fullmatch(r"(?:\(.*\); )?", read_tail(ban).rest):
                continue
            ban.rest = tail
            if ban.verb == "use" and re.search("(?i)off.limits", found[0]):
                ban.verb = "keep out"
            read_opening(ban, head[:start])
            return read_tail(ban)
    return None


def read_only(found: re.Match[str]) -> Ban | None:
    ban = read_objects(found["what"], verb_of(found["verb"]), "error")
    if ban:
        ban.scope = outside(read_place(found["place"])[0])
    return ban and read_tail(ban)
