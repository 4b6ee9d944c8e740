"""Limits on the length of files."""

from collections.abc import Iterator

from earned.drift.prose.lexicon.patterns import pattern
from earned.drift.prose.limits.places import whole_place
from earned.drift.rule import (
    PROGRAMMING_LANGUAGES,
    Check,
    FileLength,
    Scope,
)

# "Under 300 lines", or "300 lines at most".
_LIMIT = pattern(
    r"(?:under|below|(?:less|fewer|shorter) than|<|at most|within|up to|max(?:imum)?(?: of)?"
    r"|(?:more|longer|larger) than|exceeds?|over|pas[st]|beyond|≤|<="
    r"|limit(?:ed)?(?: is| of| to)?:?"
    r"|(?:size|length)(?: is)?:?|capped at|to) ?~?(?P<limit>\d[\d,]*) (?:lines|loc)\b"
    r"(?: of code| long)?(?: or (?:less|fewer)| at most| max(?:imum)?)?"
    r"|(?P<first>\d[\d,]*)[ -]lines? (?:max(?:imum)?|limit|cap|or (?:less|fewer)|per file"
    r"|at most|is the (?:limit|maximum)(?: for)?)"
)
# What is left of the clause without these must name a place.
_FILLER = pattern(
    r"\b(?:keep|stays?|be|must|should|may|not|never|no|do|don't|let|grow|each|per|single|small"
    r"|short|max(?:imum)?|file|modules?|size|length|is|are|hard|limit|split|avoid|create|have|kept"
    r"|has|focused|that|grows?|longer|individual|remain|go|get|cannot|target|aim for|limited|to"
    r"|soft|one)\b|[^\w\s⟨⟩#+]"
)
_IF_THEN_SPLIT = pattern(r"^(?:if|when|once) (?=an? (?:file|module) [^,]*, split)")
_CLAUSE_END = pattern(r";| [—–-] |\((?!under|max|at most|<)|, (?:and|then|split|excluding|except)")
# "This file" is the instruction file itself.
_ABOUT_FILES = pattern(r"(?<!this )\b(?:files?|modules?)\b")


def length_rules(sentence: str, outer: Scope) -> Iterator[tuple[str, Check, Scope]]:
    """The id, check and scope of a rule like "keep files under 300 lines"."""
    clause = _CLAUSE_END.split(_IF_THEN_SPLIT.sub("", sentence))[0]
    found = _ABOUT_FILES.search(clause) and _LIMIT.search(clause)
    if not found:
        return
    limit = int((found["limit"] or found["first"]).replace(",", "")[:9])
    rest = " ".join(_FILLER.sub(" ", clause.replace(found[0], " ")).split())
    scope = outer.narrowed(whole_place(rest)) if rest else outer
    languages = scope.languages or PROGRAMMING_LANGUAGES
    yield f"max-{limit}-lines", FileLength(limit), scope.narrowed(Scope(languages=languages))
