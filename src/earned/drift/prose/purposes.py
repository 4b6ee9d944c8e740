"""Bans that only look absolute: "for passwords" narrows one, where "for logging" does not."""

import re
from collections.abc import Sequence

from earned.drift.prose.objects import Ban
from earned.drift.prose.spans import NotCheckable, pattern
from earned.drift.prose.vocabulary import DIRECTIVE, SHELL, is_keyword, is_specific, is_well_known

_ORDINARY = frozenset(
    """a access all an and any anything api application assertions calls checker code
    commands compiler config configuration current data database date dates debug
    debugging dependencies diagnostic diagnostics direct directly durations else emit env
    environment errors exit export exporting field file files filesystem general handling
    http import imports inject injection json lint linter localization locks log logger
    logging logs manipulation messages mocking mutate network new operations or other out
    output path paths print printing process processes program propagation raw re read
    requests settings shell silence strings styling subprocesses suppress synchronization
    synchronize the things time timestamps translations type types user users variables
    wait waiting warnings work""".split()
)
NARROWING = pattern(
    r"secur|secret|token|password|crypt|sensitive|trust|input|money|monetary|currency|price|large"
    r"|\bbig\b|small|\bhot\b|critical|async|public|private|external|complex|simple|\blong|short"
    r"|\bids?\b|\bkeys?\b|\bthat\b|which|shared|expensive|heavy|frequent|optional|nullable|⟨"
)


_EVASION = pattern(
    r"(?:silenc|suppress|skip|hid|swallow|bypass|disabl|quiet|mut|focus|block|"
    r"(?:work|get|paper) (?:around|past|over|rid))\w*\b"
)
_OTHER_LANGUAGE = pattern(r"(?:shell|bash|sql|terraform|dockerfiles?)(?: scripts?| style)?:?")
_ABOUT_COMMANDS = pattern(
    r"\b(?:commands?|git|shell|terminal|pull requests?|commits?|tools|running|workflow)\b"
)
# Under such a heading, the ban is on one use of something that has others.
_TOPICS = (
    (pattern(r"\basync"), pattern(r"sleep|^requests|^open\b|[a-z_]sync\b")),
    (pattern(r"password|token|secret|crypto"), pattern(r"sha\d|md5|rand|hashlib")),
    (pattern(r"money|currenc|pric|amount"), pattern(r"^(?:float\d*|double|number|f64)$")),
)


def require_unconditional(ban: Ban, code: str, titles: Sequence[str]) -> None:
    if ban.verb in ("edit", "delete"):
        raise NotCheckable("it is about editing code, not about writing it")
    is_everyday = re.fullmatch(r"[\w-]+", code) and not (is_specific(code) or is_well_known(code))
    if is_everyday and ban.verb != "import" and _ABOUT_COMMANDS.search("".join(titles[-1:])):
        raise NotCheckable(SHELL)
    if not is_specific(code) and _OTHER_LANGUAGE.fullmatch("".join(titles[-1:])):
        raise NotCheckable("it is about a language that is not checked")
    if any(topic.search("".join(titles[-1:])) and use.search(code) for topic, use in _TOPICS):
        raise NotCheckable("it holds only for some uses")
    if code.lower() == "@deprecated":
        raise NotCheckable("it is about what other code is marked as")
    names_modules = re.search(r"(?i)built-?ins|modules|packages|libraries|dependencies", ban.words)
    if (is_everyday and ban.is_example and not names_modules) or re.search(
        r"(?i)\bnam(?:es?|ing)\b", ban.words
    ):
        raise NotCheckable("it gives only an example")
    if ban.verb == "use" and code in ("Exception", "Error", "Object", "String"):
        raise NotCheckable("it holds only for some uses")
    if not all(_is_its_ordinary_use(purpose.lower(), code) for purpose in ban.purposes):
        raise NotCheckable("it holds only for some uses")


def _is_its_ordinary_use(purpose: str, code: str) -> bool:
    if "anything" in purpose or _EVASION.match(purpose.strip()) or DIRECTIVE.fullmatch(code):
        return True
    if is_keyword(code) or NARROWING.search(purpose):
        return False
    words = (
        set(re.findall(r"\w+", re.sub(r"errors? (?=handling|propagation)", "", purpose)))
        - _ORDINARY
    )
    # "For empty lists" adds nothing to `emptyList`.
    return not words or any(len(word) > 3 and word[:4] in code.lower() for word in words)
