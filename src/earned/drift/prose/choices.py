"""Bans that come with a successor: "use Y instead of X", "replace X with Y"."""

import re

from earned.drift.prose.objects import (
    ADVERBS,
    DESCRIBES,
    NEVER,
    RATHER_NOT,
    SPANS,
    VERBS,
    Ban,
    around,
    list_at,
    read_objects,
    severity_of,
    verb_of,
)
from earned.drift.prose.qualifiers import read_advice, read_opening, read_subject, read_tail
from earned.drift.prose.scopes import (
    CONDITION,
    CONDITIONAL,
)
from earned.drift.prose.spans import SPAN, NotCheckable, pattern, spans
from earned.drift.prose.vocabulary import is_api, is_specific

REPLACED = pattern(
    r"(?:\b(?:instead of|rather than|in place of|in preference to|as opposed to|in favou?r of|over)"
    r"|(?:[,;—–(]| -| and| but) ?(?:and |but )?(?:not|(?P<absolute>never))|(?<=⟩) not| to(?= ⟨)) "
    rf"{ADVERBS}(?:(?:with|via|from|through|{VERBS['use']}|mutating|importing(?: from)?) )?"
)
_RECOMMENDS = pattern(
    r"(?:^|[,;:—–(] ?|- |\b(?:and|so|we|you|always|please|should|must|to|files|code|tests) )\W*?"
    r"(?P<verb>use|prefer|favou?r|call|write|import|choose|pick|reach for|stick (?:to|with)|log|go"
    r"|open|read|get|take|create|build|throw|raise|catch|declare|annotate|run|parse|fetch|make|load"
    r"|access|route|send|format|compare|rely|depend|spell|define|inject|wait|generate|print|emit"
    r"|render|wrap|join|convert|validate|schedule|serialize|mock|iterate|report|obtain|query"
    r"|style|copy|clone|assert|measure)\b"
)
_CHOOSES = ("use", "prefer", "favor", "favour", "choose", "pick", "reach for", "stick with")
_ONE_CHOICE = pattern(rf"\w+ (?:{SPAN}|(?!not\b|calls|access|refer|\w+ing\b)[\w/-]+(?: [\w-]+)?)")
# Any verb will do, where what follows leaves little doubt: "resolve paths with `a.b()`".
_ANY_ORDER = pattern(
    r"(?:^|[:;] )\W*?(?:always )?(?!(?:the|this|an?|it|they|each|every|that|our"
    r"|return|via|with|in|on|by)\b)"
    r"(?P<verb>[a-z]+)(?<![^s]s)(?<!ed) (?!(?:respond|replie|fail|exit|start|end|work|ship|run)s )"
    r"(?:(?:[\w-]+ ){0,4}(?:with|via|through|using) )?(?:the )?⟨"
)
_EARLIER_PAIRS = pattern(rf".*(?:instead of|rather than) .*(?:, and|⟩,(?= {SPAN} $)) (?={SPAN})")
SWAPPED = pattern(r"\b(?:replace|swap|(?:migrat\w+|mov\w+|switch\w*) (?:away from|from|off)) ")
SUCCEEDS = pattern(r"(?<=⟩) (?:now )?(?:replaces|supersedes|has replaced|is the replacement for) ")
_ABOUT_WORDS = pattern(
    r"\b(?:nam(?:es?|ing)|prefix|suffix|call (?:it|them)|tools?|commits?|branch(?:es)?|labels?"
    r"|spelling|terms?|terminology|wording|words?)\b"
)


def read_replaced(found: re.Match[str]) -> Ban | None:
    head, tail = around(found)
    absolute = found["absolute"] or re.search(r"(?i)\b(?:always|must)\b", head)
    ban = read_objects(tail, "use", severity_of(absolute))
    # In "use `a` instead of helpers (`b`)", only the `a` shows that `b` is not what to use.
    if not ban or (ban.is_example and not ("⟨" in head and all(map(is_specific, ban.codes)))):
        return None
    if _ABOUT_WORDS.search(head) and not ban.codes[0].endswith(")"):
        raise NotCheckable("it gives only an example")
    link = found[0].lower().lstrip()
    if link.startswith(("instead", "rather")) and re.fullmatch(r"(?:.*[:,;] ?)?\W*", head):
        return _replaced_first(ban, head)
    verb = next(reversed(list(_RECOMMENDS.finditer(head))), None)
    start, word = (verb.start("verb"), verb["verb"].lower()) if verb else (0, "")
    if not verb and (order := _ANY_ORDER.search(head)) and all(map(is_api, ban.codes)):
        start, word = order.start("verb"), order["verb"].lower()
    if not _is_advice(head, start, word, link):
        return None
    if word in ("import", "throw", "raise", "catch"):
        ban.verb = verb_of(word)
    # "Take `A` from `b`, not from `c`" leaves the rest of `c` alone.
    taken = re.match(rf"(?i)\w+ ({SPANS}) from {SPAN}", head[start:])
    if taken and link.endswith(" from "):
        ban.verb, ban.module, ban.codes = "import", ban.codes[0], spans(taken[1])
    read_opening(ban, head[:start] if word else head)
    read_advice(ban, _EARLIER_PAIRS.sub("", head[start:]))
    return read_tail(ban)


def _replaced_first(ban: Ban, head: str) -> Ban | None:
    """As in "instead of `a`, use `b`"."""
    if not (
        _RECOMMENDS.match(ban.rest)
        or re.search(r"(?i)\b(?:used?|prefer|call|write|import)\b", ban.rest)
    ):
        return None
    if CONDITIONAL.search(ban.rest):
        raise NotCheckable(CONDITION)
    ban.rest = re.sub(rf"^ (?=(?:we |you )?(?:call|write|prefer|import)|{SPAN})", ", ", ban.rest)
    read_opening(ban, head)
    return read_tail(ban)


def _is_advice(head: str, start: int, verb: str, link: str) -> bool:
    """Whether the words before "instead of" and its like tell what to do, and do not describe."""
    if re.search(rf"(?i)\b(?:{NEVER}|{RATHER_NOT}) (?:prefer|favou?r|choose)\b", head):
        return False
    if link.startswith("to "):
        return verb in ("prefer", "favor", "favour") and bool(_ONE_CHOICE.fullmatch(head[start:]))
    if re.search(r"(?i)\b(?:is|are|be) preferred|(?:should|must) be used", head):
        return True
    if not verb and not link.startswith("in favo"):
        head = _EARLIER_PAIRS.sub("", head)
        choice = re.sub(r"(?i)^(?:[^:]*: )?[^\w⟨]*(?:always |only )?| only$", "", head.strip())
        is_terse = choice and (choice == list_at(choice) or re.fullmatch(r"\w+ \w+", choice))
        return bool(is_terse) and not DESCRIBES.search(head)
    if link.startswith(("over", "in favo")) and verb not in _CHOOSES:
        return False
    advice = re.sub(r"\([^()]*\)", "", head[start:])
    is_negated = re.search(rf"(?i)\b(?:{NEVER}|{RATHER_NOT}) $", head[:start])
    return not is_negated and not re.search(r"(?i)\b(?:is|are|was|means|returns)\b", advice)


def read_swapped(found: re.Match[str]) -> Ban | None:
    head, tail = around(found)
    ban = read_objects(tail, "use", "warning")
    successor = ban and re.match(rf"(?i) (?:with|by|for|to) (?:\w+ )?{SPANS}", ban.rest)
    if not ban or not successor or re.search(rf"(?i)\b(?:{NEVER}|{RATHER_NOT}) $", head):
        return None
    ban.rest = ban.rest[successor.end() :]
    return read_subject(ban, head)


def read_succeeds(found: re.Match[str]) -> Ban | None:
    """As in "`b` replaces `a`". Of an everyday word, that would only say what `b` does."""
    head, tail = around(found)
    ban = read_objects(tail, "use", "warning")
    if not ban or not re.fullmatch(rf"(?i)\W*?(?:the )?{SPANS}", head):
        return None
    return read_tail(ban) if all(is_specific(c) or is_api(c) for c in ban.codes) else None
