"""What a ban is for. "For passwords" narrows one, where "for logging" does not."""

import re

from earned.drift.prose.bans.ban import Ban
from earned.drift.prose.lexicon.code import DIRECTIVE, KEYWORDS, is_library
from earned.drift.prose.lexicon.doubts import CONDITION, NotCheckable
from earned.drift.prose.lexicon.english import CONDITIONAL
from earned.drift.prose.lexicon.patterns import pattern, word_set
from earned.drift.prose.limits.places import whole_place

# These say why, not what for.
_REASON = pattern(
    r"(?:prevent|avoid|improve|reduce|keep|ensure|maintain|allow|enable|stay|preserve|better"
    r"|improved|clearer|cleaner|safer|faster|nicer|simpler|easier|consistent)\b"
    r"|(?:consistency|readability|clarity|safety|portability|testability|\w+ reasons|performance$)"
)
# Purposes that are all that such code is ever used for.
_ORDINARY = frozenset(
    """a access all an and any anything api application assertions call calls checker code
    commands compiler config configuration create current define data database date dates debug
    debugging declare dependencies diagnostic diagnostics direct directly durations else emit env
    environment errors exit export exporting field file files filesystem general handling
    http import imports inject injection json lint linter localization locks log logger
    logging logs manipulation messages mocking mutate network new operations or other out
    output path paths print printing process processes program propagation raw re read request
    requests settings shell silence start strings styling subprocesses suppress synchronization
    synchronize the things time timestamps translations type types user users variables
    wait waiting warnings work""".split()
)
# In "use `b` for validation, not `a`", the purpose says what both of them are for.
_ACTIVITIES = word_set(
    """checks class comparisons decoding encoding forms formatting icons images links management
    merge names navigation parsing routing running schemas serialization state styles testing
    validation"""
)
# Purposes that leave other uses allowed.
NARROWING = pattern(
    r"secur|secret|token|password|crypt|sensitive|trust|input|money|monetary|currency|price|large"
    r"|\bbig\b|small|\bhot\b|critical|async|public|private|external|complex|simple|\blong|short"
    r"|\bids?\b|\bkeys?\b|\bthat\b|which|shared|expensive|heavy|frequent|optional|nullable|⟨"
)
_ANYTHING = pattern(r"\banything(?: else| at all)?$")
# Nobody who bans code as a way round a check means to allow it otherwise.
_EVASION = pattern(
    r"(?:silenc|suppress|skip|hid|swallow|bypass|disabl|quiet|mut|focus|block|"
    r"(?:work|get|paper) (?:around|past|over|rid))\w*\b"
)


def add_purpose(ban: Ban, words: str) -> None:
    """The words after "for" name a place in "for tests", and a purpose in "for logging"."""
    if _REASON.match(words.strip()):
        return
    if CONDITIONAL.search(words):
        raise NotCheckable(CONDITION)
    try:
        ban.limit_to(whole_place(words))
    except NotCheckable:
        ban.purposes.append(words)


def add_purpose_of_advice(ban: Ban, words: str) -> None:
    """As `add_purpose`, for what the recommended code is said to be for."""
    named = set(words.lower().split())
    is_activity = named & _ACTIVITIES and named <= _ACTIVITIES | _ORDINARY
    is_choice_of_library = all(map(is_library, ban.codes)) and len(named) < 3
    add_purpose(ban, words)
    if (is_activity or is_choice_of_library) and not NARROWING.search(words):
        ban.purposes = [purpose for purpose in ban.purposes if purpose != words]


def covers_every_use(purpose: str, code: str) -> bool:
    purpose = purpose.lower().strip()
    if _ANYTHING.search(purpose) or _EVASION.match(purpose) or DIRECTIVE.fullmatch(code):
        return True
    if code in KEYWORDS or NARROWING.search(purpose):
        return False
    words = set(re.findall(r"\w+", re.sub(r"errors? (?=handling|propagation)", "", purpose)))
    particular = words - _ORDINARY
    # "For empty lists" adds nothing to `emptyList`.
    return all(len(word) > 3 and word[:4] in code.lower() for word in particular)
