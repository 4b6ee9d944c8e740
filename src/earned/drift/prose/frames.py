"""Turning list items and table rows into whole sentences, by what stands above them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from earned.drift.prose.examples import label_of
from earned.drift.prose.objects import NEVER, VERBS, starts_with_object, starts_with_verb
from earned.drift.prose.paths import is_path
from earned.drift.prose.scopes import CONDITION, INSIDE, OUTSIDE, outside, read_place
from earned.drift.prose.spans import SPAN, NotCheckable, pattern, spans
from earned.drift.rule import Scope

_FORBIDS = pattern(
    rf"\b(?:(?P<order>{NEVER}|don'ts|donts|do nots|not to (?:do|use))"
    r"|(?P<absolute>forbidden|banned|prohibited|disallowed|not (?:allowed|permitted)|off[ -]limits"
    r"|none of (?:these|the following)|(?:block|deny|black) ?list|protected (?:files|paths)"
    r"|read-only (?:files|paths)|hands off|(?:pr|change|review)s? rejected|fails? review|no-gos?)"
    r"|avoid(?:ed)?|anti-?patterns?|discouraged|deprecated|should not|shouldn't)\b|^\W*[❌🚫⛔]"
)
_ALSO_PERMITS = pattern(
    r"\b(?:do'?s|do(?= ?(?:/|&|and|vs))|always|(?<!not )allowed|preferred|good|required|recommended"
    r"|forget|hesitate|skip|omit|ask|instead|alternatives?|replacements?|exceptions?|(?<!-)"
    r"(?<!anti)patterns (?:and|&))\b|✅"
)
_INVITES = pattern(
    r"\b(?:helpers?|use(?:ful)?|prefer|available|safe|fine|ok|better|fix(?:es)?|try|see|worth"
    r"|approved|correct|utilities|options|solutions?)\b"
)
_LISTED_ORDERS = pattern(r"\W*(?:never|do not|don't)(?: do)?: ")
_LEADS_A_LIST = pattern(
    r"\b(?:following|these)\b|^\W*(?:off[ -]limits|(?:block|deny) ?list)$"
    rf"|^(?:\w+ ){{1,2}}\({NEVER} \w+\)$"
)
_ABOUT_FILES = pattern(r"protected|read-only|hands off")
_LEAD_VERB = pattern(rf"\b(?:{'|'.join(VERBS.values())}|run|execute|mock|commands?)\b")
_BAD_COLUMN = pattern(
    r"❌|🚫|\b(?:(?:must|may|should) (?:not|never)|don't|do not|never|avoid|bad|wrong|banned"
    r"|forbidden|prohibited|instead of|not"
    r"|deprecated|anti-?pattern|incorrect|legacy|disallowed)\b|^(?:old|replace)\b"
)
_LIST_WORDS = pattern(
    r"\b(?:do|be|any|all|of|the|ever|by|hand|manually|directly|them|these|this|following|and|or"
    r"|new|list"
    r"|anywhere|files?|paths?|folders?|director\w+|apis?|patterns?|functions?|methods?|things"
    r"|names?"
    r"|packages?|librar\w+|modules?|dependenc\w+|constructs?|code|ways?|example|practices|calls)\b"
)
_NOUN_TITLE = pattern("deprecated|anti|discouraged")
_PLACE_COLUMN = pattern(
    r"^(?:where|scope|applies(?: to| in)?|languages?|paths?|in|when|context|folder|directory"
    r"|layer|location)$"
)
_VERDICT_COLUMN = pattern(r"^(?:allowed|permitted|ok|use(?: it)?)\??$")
_EXCEPT_COLUMN = pattern(r"exce(?:pt|ption)|(?<!not )allowed (?:in|where)|unless")


class Frame(NamedTuple):
    """A heading or lead-in that forbids what is listed under it."""

    order: str
    verb: str
    takes_verbs: bool
    """Whether "use X" under it means "do not use X"."""
    scope: Scope


def frame_of(above: Sequence[str]) -> Frame | None:
    for depth, title in enumerate(reversed(above)):
        # The words of "❌ What not to do" say more than its mark.
        found = _FORBIDS.search(title, 1 if title[:1] in "❌🚫⛔" else 0) or _FORBIDS.search(title)
        if _ALSO_PERMITS.search(title) or "⟨" in re.sub(
            rf"(?i)(?:{INSIDE}|{OUTSIDE}) {SPAN}", "", title
        ):
            return None
        if found:
            return _frame(title, found)
        if depth or len(title.split()) > 3 or _INVITES.search(title):
            return None
    return None


def _frame(title: str, found: re.Match[str]) -> Frame | None:
    after = title[found.end() :]
    verb = _LEAD_VERB.search(after) or _LEAD_VERB.search(title)
    before = title[: found.start()]
    # "Never swallow errors:" is a rule of its own, and what follows may well be advice.
    what = re.split(rf"(?i)\b(?:{INSIDE}|{OUTSIDE})\b|[(,;—]", after)[0]
    if not found["absolute"] and re.search(r"\w", _LIST_WORDS.sub("", _LEAD_VERB.sub("", what))):
        return None
    if re.search(
        r"(?i)\b(?:not|never|longer|previously|formerly|once)\W*$|^\W*(?:how )?to $", before
    ):
        return None
    if re.search(r"(?i)\b(?:when|if|while|without|unless)\b", title):
        raise NotCheckable(CONDITION)
    scope = Scope()
    for place in re.finditer(rf"(?i)\b(?:({OUTSIDE})|in|inside|within|under) ", title):
        named, _ = read_place(title[place.end() :])
        scope = scope.narrowed(outside(named) if place[1] else named)
    implied = "edit" if _ABOUT_FILES.search(title) else "" if "limits" in title.lower() else "use"
    word = verb[0].lower() if verb else implied
    order = "never" if found["order"] or found["absolute"] else "should not"
    stands_alone = not re.search(r"\w", after + before) and not _NOUN_TITLE.match(found[0])
    takes_verbs = bool(found["order"]) or stands_alone or found[0].lower().startswith("should")
    return Frame(order, word.replace("imports", "import"), takes_verbs, scope)


def one_order_each(sentence: str) -> list[str]:
    """ "Never: commit secrets, edit `a`" is a list of orders on one line."""
    found = _LISTED_ORDERS.match(sentence)
    orders = re.split(r"[,;] (?:or |and )?", sentence[found.end() :]) if found else []
    if not found or len(orders) < 2 or re.search(r"(?i)instead|[()]|, use [^,]*$", sentence):
        return [sentence]
    is_list = all(re.match(r"[A-Za-z-]+ ", order) for order in orders)
    return [found[0] + order for order in orders] if is_list else [sentence]


def completed(item: str, frame: Frame | None) -> str:
    """The item as a sentence that says what its frame, or its own mark, means."""
    text = re.sub(r"^[^\w⟨]+", "", item)
    lead, _, listed = item.partition(": ")
    if _LEADS_A_LIST.search(lead) and listed.startswith("⟨"):
        frame, text = frame_of([lead]), listed
        if frame and frame.scope != Scope():
            raise NotCheckable(CONDITION)
    if not frame and re.match(r"\W*[❌🚫⛔✗✘]", item):
        frame = Frame("never", "use", True, Scope())
    if not frame and re.search(rf"(?i)^{SPAN}(?: \w+)? ?(?:[→⇒➜➔⟶]|->|=>) ?use\b", text):
        frame = Frame("should not", "use", False, Scope())
    if not frame or re.match(r"\W*[✅✓✔]", item):
        return item
    if re.search(r"(?i)\b(?:instead of|rather than)\b|, not ", text) and not re.match(
        r"\w+ing ", text
    ):
        return item
    if starts_with_verb(text) and (frame.takes_verbs or re.match(r"\w+ing ", text)):
        return (
            item
            if re.match(r"(?i)use .* instead\b", text) and text.count("⟨") < 2
            else f"{frame.order} {text}"
        )
    if not starts_with_object(text):
        return item
    # What is off limits is a path not to edit, or code not to use.
    verb = frame.verb or ("edit" if is_path(spans(text)[0]) else "use")
    return f"{frame.order} {verb} {text}"


def _is_bad_column(title: str) -> bool:
    """True of "Avoid" and "Don't use", but not of "Does not handle"."""
    rest = _LIST_WORDS.sub("", _LEAD_VERB.sub("", _BAD_COLUMN.sub("", title.partition("(")[0])))
    return bool(_BAD_COLUMN.search(title)) and not re.search(r"\w", rest)


def row_sentences(cells: list[tuple[str, str]], frame: Frame | None) -> list[str]:
    """The sentences that a table row stands for."""
    bad = [(title, text) for title, text in cells if _is_bad_column(title)]
    texts = [text for _, text in cells]
    if any(
        _VERDICT_COLUMN.match(title) and text.lower() in ("no", "never") for title, text in cells
    ):
        return [f"never use {texts[0]}", *texts[1:]]
    if not bad and not (frame and texts and (label_of(cells[0][0]) is not False)):
        return [" — ".join(texts)]
    title, banned = bad[0] if bad else cells[0]
    if bad:
        frame = frame_of((title,)) or Frame("should not", "use", True, Scope())
    places, notes = "", []
    for heading, text in cells:
        if text is banned or not re.search(r"[\w⟨]", text) or text.lower() in ("none", "n/a"):
            continue
        if _EXCEPT_COLUMN.search(heading):
            places += f" except in {text}"
        elif _PLACE_COLUMN.search(heading):
            places += "" if re.match("(?i)(every|any)where|all|always", text) else f" in {text}"
        else:
            notes.append(text)
    return [completed(banned + places, frame), *notes]
