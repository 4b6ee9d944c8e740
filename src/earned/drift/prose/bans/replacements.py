"""Bans that come with a successor: "use Y instead of X", "replace X with Y"."""

import re
from typing import NamedTuple

from earned.drift.prose.bans.ban import Ban, severity_of
from earned.drift.prose.bans.objects import list_at, read_objects
from earned.drift.prose.lexicon.code import is_api, is_specific
from earned.drift.prose.lexicon.doubts import CONDITION, EXAMPLE, NotCheckable
from earned.drift.prose.lexicon.english import (
    ADVERBS,
    CONDITIONAL,
    DESCRIBES,
    MARKS,
    NEVER,
    NOT_JUST_BEFORE,
    RATHER_NOT,
    VERBS,
    verb_of,
)
from earned.drift.prose.lexicon.marks import MARK, codes_in, has_code, without_asides
from earned.drift.prose.lexicon.patterns import around, pattern
from earned.drift.prose.limits.after import read_tail
from earned.drift.prose.limits.before import (
    read_advice,
    read_opening,
    read_subject,
    read_subject_of_advice,
)

INSTEAD_OF = pattern(
    r"(?:\b(?:instead of|rather than|in place of|in preference to|as opposed to|in favou?r of|over)"
    r"|(?:[,;—–(]| -| and| but) ?(?:and |but )?(?:not|(?P<absolute>never))|(?<=⟩) not| to(?= ⟨)) "
    rf"{ADVERBS}(?:(?:with|via|from|through|{VERBS['use']}|mutating|importing(?: from)?) )?"
)
REPLACE_WITH = pattern(r"\b(?:replace|swap|(?:migrat\w+|mov\w+|switch\w*) (?:away from|from|off)) ")
SUPERSEDES = pattern(
    r"(?<=⟩) (?:now )?(?:replaces|supersedes|has replaced|is the replacement for) "
)

# An order at the start of a clause.
_RECOMMENDS = pattern(
    r"(?:^|[,;:—–(] ?|- |\b(?:and|so|we|you|always|please|should|must|to|files|code|tests) )\W*?"
    r"(?P<verb>use|prefer|favou?r|call|write|import|choose|pick|reach for|stick (?:to|with)|log|go"
    r"|open|read|get|take|create|build|throw|raise|catch|declare|annotate|run|parse|fetch|make|load"
    r"|access|route|send|format|compare|rely|depend|spell|define|inject|wait|generate|print|emit"
    r"|render|wrap|join|convert|validate|schedule|serialize|mock|iterate|report|obtain|query"
    r"|style|copy|clone|assert|measure)\b"
)
# Any verb will do, where what follows leaves little doubt: "resolve paths with `a.b()`".
_ANY_ORDER = pattern(
    r"(?:^|[:;] )\W*?(?:always )?(?!(?:the|this|an?|it|they|each|every|that|our"
    r"|return|via|with|in|on|by)\b)"
    r"(?P<verb>[a-z]+)(?<![^s]s)(?<!ed) (?!(?:respond|replie|fail|exit|start|end|work|ship|run)s )"
    r"(?:(?:[\w-]+ ){0,4}(?:with|via|through|using) )?(?:the )?⟨"
)
# The sentence is about what things are called, so its code is only an example.
_ABOUT_WORDS = pattern(
    r"\b(?:nam(?:es?|ing)|prefix|suffix|call (?:it|them)|tools?|commits?|branch(?:es)?|labels?"
    r"|spelling|terms?|terminology|wording|words?)\b"
)
_INSISTS = pattern(r"\b(?:always|must)\b")
_NOTHING_YET = pattern(r"(?:.*[:,;] ?)?\W*")
_TAKEN_FROM = pattern(rf"\w+ ({MARKS}) from {MARK}")
# "Use `b` instead of `a`, and " before a second pair.
_EARLIER_PAIRS = pattern(rf".*(?:instead of|rather than) .*(?:, and|⟩,(?= {MARK} $)) (?={MARK})")

_PREFERS = ("prefer", "favor", "favour")
_CHOOSES = (*_PREFERS, "use", "choose", "pick", "reach for", "stick with")
_NEVER_PREFER = pattern(rf"\b(?:{NEVER}|{RATHER_NOT}) (?:prefer|favou?r|choose)\b")
_OPTIONAL = pattern(
    r"\b(?:consider|feel free to|if you like|optionally)\b|^\W*(?:run |for example,)"
)
_ONE_CHOICE = pattern(rf"\w+ (?:{MARK}|(?!not\b|calls|access|refer|\w+ing\b)[\w/-]+(?: [\w-]+)?)")
_PASSIVE_ADVICE = pattern(r"\b(?:is|are|be) preferred|(?:should|must) be used")
_AROUND_A_CHOICE = pattern(r"^(?:[^:]*: )?[^\w⟨]*(?:always |only )?| only$")
_STATES_A_FACT = pattern(r"\b(?:is|are|was|means|returns)\b")

_LATER_ADVICE = pattern(r"\b(?:used?|prefer|call|write|import)\b")
_MISSING_COMMA = pattern(rf"^ (?=(?:we |you )?(?:call|write|prefer|import)|{MARK})")
_WITH_SUCCESSOR = pattern(rf" (?:with|by|for|to) (?:\w+ )?{MARKS}")
_ONLY_CODE = pattern(rf"\W*?(?:the )?{MARKS}")


class _Advice(NamedTuple):
    """The words before "instead of", split at the verb that recommends something."""

    opening: str
    verb: str
    """Empty when there is none, as in "`b`, not `a`"."""
    clause: str


def read_instead_of(found: re.Match[str]) -> Ban | None:
    head, tail = around(found)
    link = found[0].lower().lstrip()
    ban = read_objects(tail, "use", severity_of(found["absolute"] or _INSISTS.search(head)))
    # In "use `a` instead of helpers (`b`)", only the `a` shows that `b` is not what to use.
    if not ban or (ban.is_example and not (has_code(head) and all(map(is_specific, ban.codes)))):
        return None
    if _ABOUT_WORDS.search(head) and (not ban.codes[0].endswith(")") or "naming" in head.lower()):
        raise NotCheckable(EXAMPLE)
    if link.startswith(("instead", "rather")) and _NOTHING_YET.fullmatch(head):
        return _with_advice_after(ban, head)
    advice = _advice_in(head, ban)
    if not _recommends(advice, link):
        return None
    if advice.verb in ("import", "throw", "raise", "catch") and not link.endswith("calling "):
        ban.verb = verb_of(advice.verb)
    # "Take `A` from `b`, not from `c`" leaves the rest of `c` alone.
    if link.endswith(" from ") and (taken := _TAKEN_FROM.match(advice.clause)):
        ban.verb, ban.module, ban.codes = "import", ban.codes[0], codes_in(taken[1])
    read_opening(ban, advice.opening if advice.verb else head)
    read_subject_of_advice(ban, advice.opening)
    read_advice(ban, _EARLIER_PAIRS.sub("", advice.clause))
    return read_tail(ban)


def read_replace_with(found: re.Match[str]) -> Ban | None:
    head, tail = around(found)
    ban = read_objects(tail, "use", "warning")
    successor = ban and _WITH_SUCCESSOR.match(ban.rest)
    if not ban or not successor or NOT_JUST_BEFORE.search(head):
        return None
    ban.rest = ban.rest[successor.end() :]
    return read_subject(ban, head)


def read_supersedes(found: re.Match[str]) -> Ban | None:
    """As in "`b` replaces `a`". Of an everyday word, that would only say what `b` does."""
    head, tail = around(found)
    ban = read_objects(tail, "use", "warning")
    if not ban or not _ONLY_CODE.fullmatch(head):
        return None
    return read_tail(ban) if all(is_specific(c) or is_api(c) for c in ban.codes) else None


def _with_advice_after(ban: Ban, head: str) -> Ban | None:
    """As in "instead of `a`, use `b`"."""
    if not (_RECOMMENDS.match(ban.rest) or _LATER_ADVICE.search(ban.rest)):
        return None
    if CONDITIONAL.search(ban.rest):
        raise NotCheckable(CONDITION)
    ban.rest = _MISSING_COMMA.sub(", ", ban.rest)
    read_opening(ban, head)
    return read_tail(ban)


def _advice_in(head: str, ban: Ban) -> _Advice:
    order = next(reversed(list(_RECOMMENDS.finditer(head))), None)
    if not order and all(map(is_api, ban.codes)):
        order = _ANY_ORDER.search(head)
    if not order:
        return _Advice("", "", head)
    start = order.start("verb")
    return _Advice(head[:start], order["verb"].lower(), head[start:])


def _recommends(advice: _Advice, link: str) -> bool:
    """Whether the words tell what to do, and do not describe. `link` is "over" or its like."""
    head = advice.opening + advice.clause
    if _NEVER_PREFER.search(head) or _OPTIONAL.search(head):
        return False
    if link.startswith("to "):
        return advice.verb in _PREFERS and bool(_ONE_CHOICE.fullmatch(advice.clause))
    if _PASSIVE_ADVICE.search(head):
        return True
    if not advice.verb and not link.startswith("in favo"):
        return _is_terse_choice(_EARLIER_PAIRS.sub("", head))
    if link.startswith(("over", "in favo")) and advice.verb not in _CHOOSES:
        return False
    is_negated = NOT_JUST_BEFORE.search(advice.opening)
    return not is_negated and not _STATES_A_FACT.search(without_asides(advice.clause))


def _is_terse_choice(head: str) -> bool:
    """As in "Dates: `b`, not `a`"."""
    choice = _AROUND_A_CHOICE.sub("", head.strip())
    is_terse = choice and (choice == list_at(choice) or re.fullmatch(r"\w+ \w+", choice))
    return bool(is_terse) and not DESCRIBES.search(head)
