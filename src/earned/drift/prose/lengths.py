"""Limits on the length of files."""

import re
from collections.abc import Iterator

from earned.drift.prose.scopes import whole_place
from earned.drift.prose.spans import pattern
from earned.drift.rule import (
    PROGRAMMING_LANGUAGES,
    Check,
    FileLength,
    Scope,
)

_LIMIT = pattern(
    r"(?P<bound>under|below|(?:less|fewer|shorter) than|<|at most|within|up to|max(?:imum)?(?: of)?"
    r"|(?:more|longer|larger) than|exceeds?|over|pas[st]|beyond|≤|<="
    r"|limit(?:ed)?(?: is| of| to)?:?"
    r"|(?:size|length)(?: is)?:?|capped at|to) ?~?(?P<limit>\d[\d,]*) (?:lines|loc)\b"
    r"(?: of code| long)?(?: or (?:less|fewer)| at most| max(?:imum)?)?"
    r"|(?P<first>\d[\d,]*)[ -]lines? (?:max(?:imum)?|limit|cap|or (?:less|fewer)|per file"
    r"|at most|is the (?:limit|maximum)(?: for)?)"
)
_LENGTH_WORDS = pattern(
    r"\b(?:keep|stays?|be|must|should|may|not|never|no|do|don't|let|grow|each|per|single|small"
    r"|short"
    r"|max(?:imum)?|file|modules?|size|length|is|are|hard|limit|split|avoid|create|have|kept"
    r"|has|focused"
    r"|that|grows?|longer|individual|remain|go|get|cannot|target|aim for|limited|to|soft|one)\b"
    r"|[^\w\s⟨⟩#+]"
)


def length(sentence: str, outer: Scope) -> Iterator[tuple[str, Check, Scope]]:
    """The id, check and scope of a rule like "keep files under 300 lines"."""
    sentence = re.sub(r"(?i)^(?:if|when|once) (?=an? (?:file|module) [^,]*, split)", "", sentence)
    clause = re.split(r";| [—–-] |\(|, (?:and|then|split|excluding|except)", sentence)[0]
    found = _LIMIT.search(clause)
    if not found or not re.search(r"(?i)\b(?:files?|modules?)\b", clause):
        return
    limit = int((found["limit"] or found["first"]).replace(",", "")[:9])
    rest = " ".join(_LENGTH_WORDS.sub(" ", clause.replace(found[0], " ")).split())
    scope = outer.narrowed(whole_place(rest)) if rest else outer
    languages = scope.languages or PROGRAMMING_LANGUAGES
    yield f"max-{limit}-lines", FileLength(limit), scope.narrowed(Scope(languages=languages))
