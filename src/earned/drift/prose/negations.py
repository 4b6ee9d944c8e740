"""Bans that start with the negation: "never call X", "no X", "do not edit it"."""

import re

from earned.config.drift import Severity
from earned.drift.prose.choices import REPLACED
from earned.drift.prose.objects import (
    ADVERBS,
    ANY_MEANS,
    DESCRIBES,
    MEANS,
    NEVER,
    OR,
    RATHER_NOT,
    SPANS,
    VERB,
    Ban,
    around,
    by_means_of,
    list_at,
    read_objects,
    severity_of,
    starts_with_verb,
    verb_of,
)
from earned.drift.prose.paths import is_path
from earned.drift.prose.qualifiers import read_subject, read_tail
from earned.drift.prose.scopes import (
    CONDITIONAL,
)
from earned.drift.prose.spans import NotCheckable, mark, pattern, spans
from earned.drift.prose.vocabulary import is_well_known

_ENVIRONMENT = r"(?:process|os|window|document)\.\w+|\w+Storage"
NEGATED_VERB = pattern(
    rf"\b(?:(?P<absolute>{NEVER})|{RATHER_NOT}),?:? {ADVERBS}"
    r"(?P<other>[a-z-]+(?:, [a-z-]+){0,3},? or )??"  # As in "never install or import".
    rf"(?:(?P<verb>{VERB})(?:{OR}{ADVERBS}{VERB}){{0,3}}(?: directly| manually)?\b"
    rf"|(?={MEANS})|(?(absolute)(?={ANY_MEANS})|(?!)))"
)
NEGATED_NOUN = pattern(
    r"\b(?:(?P<absolute>no|never|zero|ban|forbid|disallow|(?:banned|forbidden|prohibited|disallowed"
    r"|not allowed)(?: \w+)?:|(?:don't|do not)(?::|(?= ⟨)))|avoid|stay away from|steer clear of"
    r"|discouraged:"
    r"|deprecated:):? "
)


def read_negated_verb(found: re.Match[str]) -> Ban | None:
    head, tail = around(found)
    verb, severity = verb_of(found["verb"]), severity_of(found["absolute"])
    if verb == "import" and re.search(r"(?i)package|library|import", found.string):
        tail = _with_bare_module(tail)
    ban = read_objects(tail, verb, severity) if found["verb"] else None
    if ban and found["verb"].lower() == "touch" and re.fullmatch(_ENVIRONMENT, ban.codes[0]):
        ban.verb = "use"
    if not ban and found["verb"] and not found["other"]:
        ban = _about_its_subject(head, tail, verb, severity)
        if ban:
            return read_tail(ban)
    start = found.start("verb") if found["verb"] else found.end()
    ban = ban or by_means_of(found.string[start:], severity)
    return ban and read_subject(ban, head, found[0])


def _about_its_subject(head: str, tail: str, verb: str, severity: Severity) -> Ban | None:
    """As in "`gen/` is generated: do not edit it"."""
    pronoun = re.match(
        r"(?i) ?(?:it|them|one|(?:this|that|these|those|the|its|their)(?: generated)? "
        r"(?:files?|folder|directory|contents?)"
        r"|these|those|(?:anything|files) (?:in |under )?(?:there|here|it))?"
        r"(?=$|[,;:—–()]| (?:-|by|directly|manually|in|any|your|at all|ever|again|because|since))",
        tail,
    )
    subject = re.search(SPANS, head.rpartition(";")[0] or head)
    if not pronoun or not subject:
        return None
    is_conclusion = severity == "error" and re.search(r"(?i), so (?:we |you |please )?$", head)
    if not is_conclusion and CONDITIONAL.search(re.sub("(?i)read-only|only;", "", head)):
        return None
    before = re.split(r"[:—–]", head[: subject.start()])[-1]
    if re.search(r"(?i)\bimports (?:from|of) $", before):
        verb = "import"
    elif starts_with_verb(before.strip()) or re.search(r"(?i)\b(?:from|by|run|see|with) $", before):
        return None
    codes = spans(subject[0])
    named = spans(re.sub(r" \([^()]*\)", "", head))
    others = [code for code in named if code not in codes and not is_path(code)]
    if others and "deprecated" not in head and not is_path(codes[0]):
        raise NotCheckable("it is unclear which code is meant")
    words = head if is_path(codes[0]) else head[: subject.end()]
    return Ban(verb, codes, severity, rest=tail[pronoun.end() :], words=words)


def _with_bare_module(text: str) -> str:
    """Mark a lone word, where the sentence makes clear that it names a package."""
    word = re.match(
        r" ?(?:the )?([a-z][\w-]+)(?= (?:package\b|library|directly|[—–-] )|$|[,;])", text
    )
    stop = ("it", "them", "these", "those", "this", "anything", "new", "other", "types", "code")
    return f" {mark(word[1])}{text[word.end() :]}" if word and word[1] not in stop else text


def read_negated_noun(found: re.Match[str]) -> Ban | None:
    head, tail = around(found)
    verb = "use"
    if re.search(r"(?i)\b(?:that|this|the) (?:package|library)\b", tail) and not list_at(tail):
        verb, tail = "import", _with_bare_module(tail)
    edits = re.match(
        r"(?i)(?:manual |direct |hand )?(?:edits|changes|modifications) (?:to|in|under) ", tail
    )
    if edits:
        verb, tail = "edit", tail[edits.end() :]
    ban = read_objects(tail, verb, severity_of(found["absolute"]))
    if not ban and found[0].lower() == "no ":
        ban = by_means_of(tail, "error")
    if not ban or (found[0].lower() == "never " and REPLACED.search(head + found[0])):
        return None
    if found[0].lower() == "never " and " (⟨" in ban.words and any(map(_may_be_advice, ban.codes)):
        raise NotCheckable("it is unclear which code is meant")
    clause = re.split(r";|:| [—–-] ", head)[-1]
    if found[0].lower() in ("no ", "zero ") and (
        DESCRIBES.search(clause) or clause.endswith("but ")
    ):
        raise NotCheckable("it is not an instruction")
    return read_subject(ban, head)


def _may_be_advice(code: str) -> bool:
    """In "never skip auth (`check_user`)", the project's own helper is what to call."""
    return bool(re.fullmatch(r"\w+(\(\))?", code)) and not (is_well_known(code) or is_path(code))
