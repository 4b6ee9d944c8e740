"""Table rows as sentences, by what their columns are called."""

import re

from earned.drift.prose.lexicon.labels import calls_it_bad
from earned.drift.prose.lexicon.patterns import pattern
from earned.drift.prose.sentences.lists import Prohibition, as_sentence, is_generic, prohibition_in

_BAD_COLUMN = pattern(
    r"❌|🚫|\b(?:(?:must|may|should) (?:not|never)|don't|do not|never|avoid|bad|wrong|banned"
    r"|forbidden|prohibited|instead of|not"
    r"|deprecated|anti-?pattern|incorrect|legacy|disallowed)\b|^(?:old|replace)\b"
)
_PLACE_COLUMN = pattern(
    r"^(?:where|scope|applies(?: to| in)?|languages?|paths?|in|when|context|folder|directory"
    r"|layer|location|situation|scenario|(?:if |when )?you\b.*)$"
)
_VERDICT_COLUMN = pattern(r"^(?:allowed|permitted|ok|use(?: it)?)\??$")
_EXCEPT_COLUMN = pattern(r"exce(?:pt|ption)|(?<!not )allowed (?:in|where)|unless")
_EVERYWHERE = pattern("(?:every|any)where|all|always")

Cells = list[tuple[str, str]]
"""A row's header and marked text for each column."""


def row_sentences(cells: Cells, prohibition: Prohibition | None) -> list[str]:
    """The row's ban, if it has one, and then its other cells as remarks."""
    texts = [text for _, text in cells]
    if any(_says_not_allowed(title, text) for title, text in cells):
        return [f"never use {texts[0]}", *texts[1:]]
    if any(re.fullmatch(r"\W*[❌✅🚫]\W*", text) for text in texts[2:]):
        # A grid of who may do what.
        return texts
    banned = next((n for n, (title, _) in enumerate(cells) if _is_bad_column(title)), None)
    if banned is not None:
        prohibition = prohibition_in([cells[banned][0]]) or Prohibition("should not")
    elif prohibition and cells and calls_it_bad(cells[0][0]) is not False:
        banned = 0
    else:
        return [" — ".join(texts)]
    places, remarks = _places_and_remarks(cells[:banned] + cells[banned + 1 :])
    what, dash, reason = texts[banned].partition(" — ")
    return [as_sentence(what + places + dash + reason, prohibition), *remarks]


def _says_not_allowed(title: str, text: str) -> bool:
    return bool(_VERDICT_COLUMN.match(title)) and text.lower() in ("no", "never")


def _is_bad_column(title: str) -> bool:
    """True of "Avoid" and "Don't use", but not of "Does not handle"."""
    other_words = _BAD_COLUMN.sub("", title.partition("(")[0])
    return bool(_BAD_COLUMN.search(title)) and is_generic(other_words)


def _places_and_remarks(cells: Cells) -> tuple[str, list[str]]:
    places, remarks = "", []
    for title, text in cells:
        if not re.search(r"\w", text) or text.lower() in ("none", "n/a"):
            continue
        if _EXCEPT_COLUMN.search(title):
            places += f" except in {text}"
        elif not _PLACE_COLUMN.search(title):
            remarks.append(text)
        elif not _EVERYWHERE.match(text):
            places += f" in {text}"
    return places, remarks
