"""Words that take part of a ban back: "except in tests", "`scripts/` may use it"."""

import re

from earned.drift.prose.paths import at_any_depth, is_path
from earned.drift.prose.scopes import OUTSIDE, outside, read_place
from earned.drift.prose.spans import SPAN, NotCheckable, pattern, spans
from earned.drift.rule import Scope

_ALLOWS = pattern(
    r"(?:^|[(;,—] ?)\W*(?<!no )exceptions?(?: ?[:—-]| (?:is|are|for)\b)"
    r"|\b(?:(?:only|one|sole|single|an|the only|lone) exception\b(?! (?:type|class|handler))"
    r"|(?:is|are) the exceptions?|exception (?:is|of)\b|exceptions are|except\b|unless|exempt"
    r"(?:ed)?"
    r"|(?:(?:is|are|it's|that's|they're|stays?|remains?) (?:still |also |only |perfectly )?"
    r"|(?:^|(?<=[(;,—] )|(?<=\())(?:only )?)(?:fine|ok|okay|allowed|acceptable|permitted|tolerated)"
    r"|may(?! not| never)(?: still| freely)? (?:use|call|import|do|keep|be used|read|edit)|may$"
    r"|may\)"
    r"|(?:can|free to) (?:still )?(?:use|call|be used)|(?:does not|doesn't|do not|don't) apply"
    r"|(?:if|when|where)(?:ever)? (?:possible|practical|feasible|you can)|last resort"
    r"|(?:use|using) (?:it|them) (?:only|sparingly)|only (?:use (?:it|them)|applies|matters)"
    r"|(?:doesn't|does not) matter|(?:was|been|is) (?:lifted|relaxed)|no longer (?:applies|holds)"
    r"|applies only|(?:if|when) you (?:really |absolutely )?must)"
)
_OLD_CODE = pattern(
    r"\b(?:existing|old|legacy|current) (?:uses?|usages?|code|calls?|ones|call sites)"
)
_ONLY_WITHIN = pattern(r"\b(?:only applies|applies only) (?:to|in) ")


def allows(text: str) -> bool:
    return bool(_ALLOWS.search(text))


def is_about_other_code(text: str, banned: str) -> bool:
    """As in "`b` is fine", said after a ban on `a`."""
    subject = re.match(rf"\W*?(?:but |the |plain |a )?({SPAN})", text, re.IGNORECASE)
    code = spans(subject[1])[0] if subject else None
    return bool(code) and not is_path(code or "") and not names(text, banned)


def names(text: str, code: str) -> bool:
    return _bare(code) in map(_bare, spans(text))


def _bare(code: str) -> str:
    return code.partition(" ")[0].strip(".()!")


def allowance(text: str, banned: str) -> Scope:
    """What is left of a ban after these words. One that names no place leaves it to judgement."""
    left = Scope()
    for clause in re.split(r";", text):
        if not allows(clause) or is_about_other_code(clause, banned):
            continue
        if found := _ONLY_WITHIN.search(clause):
            left = left.narrowed(read_place(clause[found.end() :])[0])
        elif not _OLD_CODE.search(clause):
            left = left.narrowed(_exempted(clause, banned))
    return left


def _exempted(clause: str, banned: str) -> Scope:
    if found := re.search(rf"(?i)\b{OUTSIDE} ", clause):
        return outside(read_place(clause[found.end() :])[0])
    paths = [at_any_depth(code) for code in spans(clause) if is_path(code) and code != banned]
    paths += [
        f"{word}s/" for word in re.findall(r"\b(script|example|migration)s\b", clause.lower())
    ]
    tests = re.search(r"(?i)\b(?:tests?|specs?)\b", clause)
    if (not paths and not tests) or re.search(r"(?i)\b(?:when|if)\b", clause):
        raise NotCheckable("it has an exception that takes judgement")
    return Scope(exclude=tuple(paths), tests=False if tests else None)
