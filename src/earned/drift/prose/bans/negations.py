"""Bans that start with the negation: "never call X", "no X", "do not edit it"."""

import re

from earned.config.drift import Severity
from earned.drift.prose.bans.ban import Ban, severity_of
from earned.drift.prose.bans.objects import PURPOSE_WITH, by_means_of, list_at, read_objects
from earned.drift.prose.bans.replacements import INSTEAD_OF
from earned.drift.prose.lexicon.code import GENERIC_NAMES, is_standard, is_well_known
from earned.drift.prose.lexicon.doubts import AMBIGUOUS, DESCRIPTION, NotCheckable
from earned.drift.prose.lexicon.english import (
    ADVERBS,
    CONDITIONAL,
    DESCRIBES,
    MARKS,
    NEVER,
    OR,
    PURPOSE_VERB,
    RATHER_NOT,
    VERB,
    starts_with_verb,
    verb_of,
)
from earned.drift.prose.lexicon.marks import codes_in, mark, without_asides
from earned.drift.prose.lexicon.paths import is_path
from earned.drift.prose.lexicon.patterns import around, code_pattern, pattern
from earned.drift.prose.limits.after import read_tail
from earned.drift.prose.limits.before import read_subject

NEGATED_VERB = pattern(
    rf"\b(?:(?P<absolute>{NEVER})|{RATHER_NOT}),?:? {ADVERBS}"
    r"(?P<other>[a-z-]+(?:, [a-z-]+){0,3},? or )??"  # As in "never install or import".
    rf"(?:(?P<verb>{VERB})(?:{OR}{ADVERBS}{VERB}){{0,3}}(?: directly| manually)?\b"
    rf"|(?={PURPOSE_VERB})|(?(absolute)(?={PURPOSE_WITH})|(?!)))"
)
NEGATED_NOUN = pattern(
    r"\b(?:(?P<absolute>no|never|zero|ban|forbid|disallow|(?:banned|forbidden|prohibited|disallowed"
    r"|not allowed)(?: \w+)?:|(?:don't|do not)(?::|(?= ⟨)))|avoid|stay away from|steer clear of"
    r"|discouraged:"
    r"|deprecated:):? "
)

# To "touch" one of these is to read it.
_GLOBAL_STATE = code_pattern(r"(?:process|os|window|document)\.\w+|\w+Storage")
_ABOUT_PACKAGES = pattern("package|library|import")
_THAT_PACKAGE = pattern(r"\b(?:that|this|the) (?:package|library)\b")
_BARE_MODULE = code_pattern(
    r" ?(?:the )?(?!(?:it|them|these|those|this|anything|new|other|types|code)(?![\w-]))"
    r"([a-z][\w-]+)(?= (?:package\b|library|directly|[—–-] )|$|[,;])"
)
_EDITS_TO = pattern(r"(?:manual |direct |hand )?(?:edits|changes|modifications) (?:to|in|under) ")
# "No `retries` → three attempts" says what happens without it.
_CONSEQUENCE = pattern(r" ?(?:→|->|=>|=) (?!(?:the |an? )?⟨|use|prefer|go through|call|write)\w")
_ADVISES = pattern(r"\b(?:use|prefer)\b")
_FOLDER = code_pattern(r"\w[\w/-]*/")
_NOT_NEEDED = pattern(r"[\w -]* (?:needed|required|necessary)\b")
_CLAUSE_BREAK = pattern(r";|:| [—–-] ")

# "Never imports `a`" is said of something that was named earlier.
_NO_SUBJECT = pattern(r"(?:^\W*|\b(?:and|but) )$")

_PRONOUN = pattern(
    r" ?(?:(?:(?:new )?(?:calls to|uses of|usages of) )?(?:it|them)|one|these|those"
    r"|(?:anything|files) (?:in |under )?(?:there|here|it)"
    r"|(?:this|that|these|those|the|its|their)(?: generated)? "
    r"(?:files?|folder|directory|contents?))?"
    r"(?=$|[,;:—–()]| (?:-|by|directly|manually|in|any|your|at all|ever|again|back|because|since))"
)
_SUBJECT = pattern(MARKS)
_CONCLUSION = pattern(r", so (?:we |you |please )?$")
_ONLY_THAT_LIMITS_NOTHING = pattern("read-only|only;")
_PARTICIPLE = pattern(r"\W*\w+ed ")
_IMPORTS_OF = pattern(r"\bimports (?:from|of) $")
_NOT_A_SUBJECT = pattern(r"\b(?:from|by|run|see|with|whose|where|which|that|except|but) $")
# An order starts its clause. In "rules that most tasks never touch", someone else acts.
_BEFORE_AN_ORDER = pattern(
    r"(?:[^\w ]|\b(?:so|then|we|you|please|also|must|should|code)|⟩[^;:—–]* (?:and|but)) ?$"
)


def read_negated_verb(found: re.Match[str]) -> Ban | None:
    head, tail = around(found)
    severity = severity_of(found["absolute"])
    if not found["verb"]:
        ban = by_means_of(tail, severity)
        return ban and read_subject(ban, head, found[0])
    if found["verb"].lower() == "imports" and _NO_SUBJECT.search(head):
        raise NotCheckable(DESCRIPTION)
    verb = verb_of(found["verb"])
    if verb == "import" and _ABOUT_PACKAGES.search(found.string):
        tail = _with_bare_module(tail)
    if ban := read_objects(tail, verb, severity):
        if found["verb"].lower() == "touch" and _GLOBAL_STATE.fullmatch(ban.codes[0]):
            ban.verb = "use"
    elif not found["other"] and (ban := _ban_on_earlier_code(head, tail, verb, severity)):
        return read_tail(ban)
    else:
        ban = by_means_of(found.string[found.start("verb") :], severity)
    return ban and read_subject(ban, head, found[0])


def read_negated_noun(found: re.Match[str]) -> Ban | None:
    head, tail = around(found)
    negation = found[0].lower().strip()
    verb = "use"
    if _THAT_PACKAGE.search(tail) and not list_at(tail):
        verb, tail = "import", _with_bare_module(tail)
    if edits := _EDITS_TO.match(tail):
        verb, tail = "edit", tail[edits.end() :]
    ban = read_objects(tail, verb, severity_of(found["absolute"]))
    if not ban and negation == "no":
        ban = by_means_of(tail, "error")
    # "Use `b`, never `a`" is read as a replacement.
    if not ban or (negation == "never" and INSTEAD_OF.search(head + found[0])):
        return None
    if negation == "never" and " (⟨" in ban.words and any(map(_may_be_advice, ban.codes)):
        raise NotCheckable(AMBIGUOUS)
    if negation in ("no", "zero") and _reports_an_absence(head, ban):
        raise NotCheckable(DESCRIPTION)
    return read_subject(ban, head)


def _reports_an_absence(head: str, ban: Ban) -> bool:
    """As in "there is no `a`", "no `a` needed" or "old tables (no `a`)"."""
    clause = _CLAUSE_BREAK.split(head)[-1]
    if DESCRIBES.search(clause) or clause.endswith(("but ", "→ ")):
        return True
    # The project's own names are more often described than banned.
    is_remark = head.count("(") > head.count(")") or DESCRIBES.search(head)
    if is_remark and not _ADVISES.search(head) and not any(map(is_standard, ban.codes)):
        return True
    if ban.verb == "use" and all(map(_FOLDER.fullmatch, ban.codes)):
        return True
    return bool(_CONSEQUENCE.match(ban.rest) or _NOT_NEEDED.match(ban.rest))


def _ban_on_earlier_code(head: str, tail: str, verb: str, severity: Severity) -> Ban | None:
    """As in "`gen/` is generated: do not edit it"."""
    pronoun = _PRONOUN.match(tail)
    subject = _SUBJECT.search(head.rpartition(";")[0] or head)
    if not pronoun or not subject or not _BEFORE_AN_ORDER.search(head):
        return None
    is_conclusion = severity == "error" and _CONCLUSION.search(head)
    if not is_conclusion and CONDITIONAL.search(_ONLY_THAT_LIMITS_NOTHING.sub("", head)):
        return None
    before = re.split(r"[:—–]", head[: subject.start()])[-1]
    if _IMPORTS_OF.search(before):
        verb = "import"
    elif before and (_is_an_order(before) or _NOT_A_SUBJECT.search(before)):
        return None
    codes = codes_in(subject[0])
    others = [code for code in codes_in(without_asides(head)) if code not in codes]
    if not is_path(codes[0]) and not all(map(is_path, others)) and "deprecated" not in head:
        raise NotCheckable(AMBIGUOUS)
    words = head if is_path(codes[0]) else head[: subject.end()]
    return Ban(verb, codes, severity, rest=tail[pronoun.end() :], words=words)


def _is_an_order(text: str) -> bool:
    return starts_with_verb(text.strip()) and not _PARTICIPLE.match(text)


def _with_bare_module(text: str) -> str:
    """Mark a lone word, where the sentence makes clear that it names a package."""
    word = _BARE_MODULE.match(text)
    if not word or word[1] in GENERIC_NAMES:
        return text
    return f" {mark(word[1])}{text[word.end() :]}"


def _may_be_advice(code: str) -> bool:
    """In "never skip auth (`check_user`)", the project's own helper is what to call."""
    return bool(re.fullmatch(r"\w+(\(\))?", code)) and not (is_well_known(code) or is_path(code))
