"""The objects of a ban, as in "`a`, `b` or raw `c` blocks"."""

import re

from earned.config.drift import Severity
from earned.drift.prose.bans.ban import Ban
from earned.drift.prose.lexicon.code import DIRECTIVE
from earned.drift.prose.lexicon.english import ADJECTIVES, MARKS, NOUN_PHRASE, NOUNS, OR, SUCH_AS
from earned.drift.prose.lexicon.marks import MARK, codes_in, has_code, without_asides
from earned.drift.prose.lexicon.patterns import code_pattern, pattern

_ITEM = rf"(?:{ADJECTIVES} ){{0,5}}{MARK}(?: {NOUNS}\b){{0,2}}"
_GLOSS = rf"(?: \((?:e\.g\.,? |like |i\.e\.,? )?{MARK}(?:, {MARK})*\))?"
_NEW_CLAUSE = (
    rf", (?:and )?(?:the )?{MARK}(?: \w+)? (?:is|does|handles|instead|will|has|should)\b"
    rf"|,? and {MARK},? (?:over|instead of|rather than|not) "
)
# The first item has no separator before it, and every other has one.
_LIST = pattern(rf"(?:(?:^|(?!^){_GLOSS}(?!{_NEW_CLAUSE}){OR}){_ITEM}){{1,20}}")
# What may stand between the verb and the list. `kind` is what the list gives examples of.
_LEADS = (
    pattern(r" ?:? ?(?P<kind>)"),
    pattern(rf" ?:? ?(?P<kind>{NOUN_PHRASE})(?:{SUCH_AS}| \()"),
    pattern(
        r" (?P<kind>)(?:the |any )?(?:generated|vendored|build) "
        r"(?:files|code|folders|directories|artifacts|outputs?): "
    ),
    pattern(rf" ?:? ?(?P<kind>)(?:{NOUN_PHRASE}, )*{NOUN_PHRASE},? or "),
)
# "Avoid re-implementing helpers such as `x`" recommends `x`.
_MISUSE = pattern(
    r"(?:implement|writ|creat|invent|duplicat|pass|forgett|skipp|us|remov|mock|ignor)ing"
    r"|\bown\b|hard-?coded|\bmagic\b|(?:new|custom|duplicate) (?:helper|util|wrapper)"
)
_NAMES_IMPORTS = pattern(r"\bimports? (?:of|from|into) |⟩ (?:imports?|dependency)")
# Of two things that are banned together, the first is the one to do without.
_BANNED_WITH_IT = pattern(rf"^ ?\+ ?{MARK}")
_FROM_MODULE = code_pattern(rf" from (?:the )?({MARK}|[a-z-]+(?=$|[,;]| [—–-]))(?: {NOUNS})?")

PURPOSE_WITH = r"(?:[\w-]+ ){1,5}?(?:with|via|using|through|behind|by (?:calling|using|adding)) "
_GLOSSED = pattern(rf"(?:disabl|suppress|silenc|ignor|bypass)[\w -]+ \((?:e\.g\.,? )?({MARKS})\)")
_BY_MEANS_OF = pattern(r"(?!replac|mix|confus|combin)" + PURPOSE_WITH)


def list_at(text: str) -> str:
    """The list of code that `text` starts with, if any."""
    found = _LIST.match(text) if has_code(text) else None
    return found[0] if found else ""


def starts_with_object(text: str) -> bool:
    return read_objects(text, "use", "warning") is not None


def read_objects(text: str, verb: str, severity: Severity) -> Ban | None:
    """A list of code, perhaps after prose: "helpers such as `a`", "magic numbers or `b`"."""
    leads = (lead for form in _LEADS if (lead := form.match(text)))
    lead = next((lead for lead in leads if list_at(text[lead.end() :])), None)
    if not lead or _MISUSE.search(lead["kind"]):
        return None
    listed = list_at(text[lead.end() :])
    words = lead[0] + listed
    rest = _after_list(text[len(words) :], is_bracketed="(" in lead[0])
    if rest is None:
        return None
    listed = without_asides(listed)
    if verb == "use" and _NAMES_IMPORTS.search(listed):
        verb = "import"
    ban = Ban(verb, codes_in(listed), severity, rest=rest, words=words)
    ban.is_example = bool(lead["kind"])
    _read_module(ban)
    return ban


def by_means_of(text: str, severity: Severity) -> Ban | None:
    """As in "silence errors with `x`"."""
    if directives := _glossed_directives(text):
        return Ban("use", directives, severity, rest=text.partition(")")[2], words=text)
    means = _BY_MEANS_OF.match(text)
    ban = means and read_objects(text[means.end() :], "use", severity)
    if means and ban:
        ban.purposes = [re.sub(r"(?: by)? \w+ $", "", means[0])]
    return ban


def _glossed_directives(text: str) -> list[str]:
    """As in "disable lint rules (`eslint-disable`)". Such a comment is never the advice."""
    found = _GLOSSED.match(text)
    codes = codes_in(found[1]) if found else []
    return codes if all(map(DIRECTIVE.fullmatch, codes)) else []


def _after_list(text: str, is_bracketed: bool) -> str | None:
    """None when the brackets around the list hold more than the list."""
    text = re.sub(r"^,? etc\.?", "", text)
    if is_bracketed and not text.startswith(")"):
        return None
    return _BANNED_WITH_IT.sub("", text[1:] if is_bracketed else text)


def _read_module(ban: Ban) -> None:
    source = ban.rest.startswith(" from ") and _FROM_MODULE.match(ban.rest)
    if not source or not all(re.fullmatch(r"\w+", code) for code in ban.codes):
        return
    [module] = codes_in(source[1]) or [source[1]]
    is_surely_code = ban.verb == "import" or has_code(source[1]) or "-" in module
    if is_surely_code and not module.endswith(("/", ")")):
        ban.module, ban.rest = module, ban.rest[source.end() :]
