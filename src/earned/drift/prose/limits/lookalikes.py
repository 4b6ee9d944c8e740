"""Sentences that have the form of a ban on code, and mean something else."""

import re
from collections.abc import Sequence

from earned.drift.prose.bans.ban import Ban
from earned.drift.prose.lexicon.code import (
    GENERIC_NAMES,
    construct_of,
    is_command,
    is_specific,
    is_standard,
    is_well_known,
)
from earned.drift.prose.lexicon.doubts import (
    AMBIGUOUS,
    EXAMPLE,
    SHELL,
    SOME_USES,
    UNSEARCHABLE,
    NotCheckable,
)
from earned.drift.prose.lexicon.languages import languages_in
from earned.drift.prose.lexicon.patterns import code_pattern, pattern
from earned.drift.prose.limits.purposes import covers_every_use

_OTHER_LANGUAGE = pattern(
    r"^(?:shell|bash|sql|terraform|dockerfiles?|markdown|writing)(?: scripts?| style)?:?$"
    r"|\b(?:postgres(?:ql)?|mysql|sqlite)\b"
)
_ABOUT_COMMANDS = pattern(
    r"\b(?:commands?|git|shell|terminal|pull requests?|commits?|tools|running|workflow)\b"
)
# Under such a heading, the ban is on one use of something that has others.
_ONE_USE_BY_TOPIC = (
    (pattern(r"\basync"), pattern(r"sleep|^requests|^open\b|\w\wsync\b")),
    (pattern(r"password|token|secret|crypto"), pattern(r"sha\d|md5|rand|hashlib")),
    (pattern(r"money|currenc|pric|amount"), pattern(r"^(?:float\d*|double|number|f64)$")),
)
_NAMES_MODULES = pattern(r"built-?ins|modules|packages|libraries|dependencies")
_ABOUT_NAMES = pattern(r"\bnam(?:es?|ing)\b")
_TITLE_ABOUT_NAMES = pattern(r"^(?!.*(?:,| and | & |/)).*\b(?:naming|nomenclature|names)\b")
# As in "no inline SQL (`a`)", where `a` may as well be what to use.
_IN_BRACKETS_AFTER_PROSE = pattern(r"^(?!.*\b(?:deprecated|legacy|old|globals?)\b)[^⟨]* \(⟨")
_OWN_HELPER = code_pattern(r"(?!use[A-Z])(?=.*(?:_|[a-z][A-Z]))\w+(?:\(\))?")
_OWNER = code_pattern(r"\b([A-Z]\w*)'s ⟨")
_NOT_CODE = code_pattern(
    r"[a-z-]+:"  # A commit type or a Tailwind variant.
    r"|@(?:main|master|latest|v\d[\d.]*)|\[[a-z.]+\]|\w+://.*"  # A git ref, a TOML table, a URL.
    r"|(?:GET|POST|PUT|PATCH|DELETE) /.*"  # A request.
    r"|@\S+\.md"  # An included instruction file.
    r"|(?:bg|text|border|left|right|top|bottom|gap|[pm][trblxy]?|[wh])(?:-[a-z]+)?-\d+"  # A class.
)
_BASE_TYPES = ("Exception", "Error", "Object", "String")


def require_ban_on_code(ban: Ban, code: str, titles: Sequence[str]) -> None:
    """Raises NotCheckable unless every use of the code is meant. `titles` stand above the ban."""
    title = titles[-1] if titles else ""
    is_everyday = re.fullmatch(r"[\w-]+", code) and not (is_specific(code) or is_well_known(code))
    if ban.verb in ("edit", "delete"):
        raise NotCheckable("it is about editing code, not about writing it")
    if is_everyday and ban.verb != "import" and _ABOUT_COMMANDS.search(title):
        raise NotCheckable(SHELL)
    if sum(map(is_command, ban.codes)) > max(1, len(ban.codes) / 2):
        raise NotCheckable(SHELL)
    if not (is_specific(code) or construct_of(code)) and _OTHER_LANGUAGE.search(title):
        raise NotCheckable("it is about a language that is not checked")
    if code.lower() == "@deprecated":
        raise NotCheckable("it is about what other code is marked as")
    if _NOT_CODE.fullmatch(code) or (code in GENERIC_NAMES and ban.verb == "use"):
        raise NotCheckable(UNSEARCHABLE)
    if _IN_BRACKETS_AFTER_PROSE.search(ban.words) and _may_be_advice(ban, code):
        raise NotCheckable(AMBIGUOUS)
    if _has_namesakes(ban, code):
        raise NotCheckable(AMBIGUOUS)
    is_mere_example = is_everyday and ban.is_example and not _NAMES_MODULES.search(ban.words)
    if is_mere_example or _ABOUT_NAMES.search(ban.words) or _is_a_poor_name(code, titles):
        raise NotCheckable(EXAMPLE)
    if _is_about_some_uses(ban, code, title):
        raise NotCheckable(SOME_USES)


def _may_be_advice(ban: Ban, code: str) -> bool:
    return len(ban.codes) == 1 and bool(_OWN_HELPER.fullmatch(code)) and not is_standard(code)


def _has_namesakes(ban: Ban, code: str) -> bool:
    """Whoever writes "Expo's `Image`" has another `Image` in mind too."""
    owner = _OWNER.search(ban.words)
    is_type = bool(re.fullmatch(r"[A-Z]\w+", code))
    return bool(owner and is_type and not ban.module and not languages_in(owner[1]))


def _is_a_poor_name(code: str, titles: Sequence[str]) -> bool:
    """Under a title on naming, a lone identifier shows how not to name things."""
    is_identifier = re.fullmatch(r"[\w-]+(?:\(\))?", code) and not is_well_known(code)
    return bool(is_identifier) and any(map(_TITLE_ABOUT_NAMES.search, titles))


def _is_about_some_uses(ban: Ban, code: str, title: str) -> bool:
    return (
        (ban.verb == "use" and code in _BASE_TYPES)
        or any(topic.search(title) and use.search(code) for topic, use in _ONE_USE_BY_TOPIC)
        or not all(covers_every_use(purpose, code) for purpose in ban.purposes)
    )
