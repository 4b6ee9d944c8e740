"""Words that take part of a ban back: "except in tests", "`scripts/` may use it"."""

import re
from collections.abc import Sequence

from earned.drift.prose.paths import at_any_depth, is_file_name, is_path
from earned.drift.prose.scopes import OUTSIDE, outside, read_place
from earned.drift.prose.spans import SPAN, NotCheckable, pattern, spans
from earned.drift.rule import Scope

_EXCEPTION = (
    r"(?:^|[(;,—] ?)\W*(?:the )?exceptions?(?: ?[:—-]| (?:is|are|for)\b)"
    r"|\b(?:only|one|sole|single|lone|(?:is|are|as|with) (?:an"
    r"|the)(?: \w+)?) exceptions?\b(?! type| class)"
    r"|(?<![/-])\b(?:except|unless|exempt(?:ed)?|exclud(?:ed|ing)|excepted|not counted)\b"
)
_PERMISSION = (
    r"(?:\b(?:is|are|it's|that's|they're|stays?|remains?) (?:still |also |only |perfectly )?"
    r"|(?:^|[(;,—] ?)(?:only )?)(?:fine|ok|okay|allowed|acceptable|permitted|tolerated)\b"
    r"|\bmay(?: still| freely)?(?: (?:use|call|import|do|keep|be used|read|edit)\b|$|\))"
    r"|\b(?:can|free to) (?:still )?(?:use|call|be used)\b|⟩(?: \w+)? still (?:do|does|needs?)\b"
)
_HEDGE = (
    r"\b(?:(?:is|are) (?:an? )?(?:legitimate|justified)|may \w+ freely"
    r"|test(?:s| code| files) (?:can|may)(?! not| never| also)|save for"
    r"|(?<=⟩ )is the (?:one|only) (?:place|caller))\b|"
    r"\b(?:(?:does not|doesn't|do not|don't) (?:apply|matter)|no longer (?:applies|holds)"
    r"|(?:was|been|is) (?:lifted|relaxed)|applies only|only (?:use (?:it|them)|applies|matters)"
    r"|(?:if|when|where)(?:ever)? (?:possible|practical|feasible|you (?:can|(?:really )?(?:must"
    r"|need (?:it|to|one)\b|have to)))"
    r"|(?:use|using) (?:it|them) (?:only|sparingly)|last resort)\b"
)
_ALLOWS = pattern(f"{_EXCEPTION}|{_PERMISSION}|{_HEDGE}")
_NOT_COVERED_ANYWAY = pattern(
    r"\b(?:(?:existing|old|legacy|current) (?:uses?|usages?|code|calls?|ones|call sites)"
    r"|elsewhere|everywhere else)"
)
_ELSEWHERE = pattern(
    r"(?:(?<=⟩)|\bit|\bthem)(?: directly| calls?| imports?)? (?:anywhere else|elsewhere)"
)
_ONLY_WITHIN = pattern(r"\b(?:only applies|applies only) (?:to|in) ")


def allows(text: str) -> bool:
    return bool(_ALLOWS.search(text))


def _is_about_other_code(clause: str, banned: str) -> bool:
    """As in "`b` is fine" or "you may use `b`", said after a ban on `a`."""
    subject = re.match(rf"(?i)\W*?(?:but |the |plain |a |you (?:may|can) use )?({SPAN})", clause)
    if not subject or is_path(spans(subject[1])[0]):
        return False
    return _bare(banned) not in map(_bare, spans(clause))


def _bare(code: str) -> str:
    return code.partition(" ")[0].strip(".()!")


def allowance(text: str, banned: str) -> Scope:
    """What is left of a ban after these words. One that names no place leaves it to judgement."""
    left = Scope()
    for clause in re.split(r";", text):
        if not allows(clause) or _is_about_other_code(clause, banned):
            continue
        if found := _ONLY_WITHIN.search(clause):
            left = left.narrowed(read_place(clause[found.end() :])[0])
        elif not _NOT_COVERED_ANYWAY.search(clause):
            left = left.narrowed(_exempted(clause, banned))
    return left


def named_files(text: str) -> Scope:
    """A file named after a ban on code holds the replacement, or has its own need of the code."""
    if re.search(r"(?i)\b(?:even|including|especially|also|too)\b", text):
        return Scope()
    files = (code for code in spans(text) if is_file_name(code) and not re.match(r"[*._]", code))
    return Scope(exclude=tuple(at_any_depth(file) for file in files if "*" not in file))


def own_places(sentence: str, earlier: Sequence[str], banned: str) -> Scope:
    """A ban that holds "anywhere else" spares the paths that were named before it."""
    before, *after = _ELSEWHERE.split(sentence)
    if not after or re.match(rf",? (?:{OUTSIDE}|than|but) ", after[0]):
        return Scope()
    named = spans(" ".join((*earlier, before)))
    if all(code == banned for code in named):
        raise NotCheckable("it does not name the place that it spares")
    return Scope(exclude=tuple(at_any_depth(c) for c in named if is_path(c) and c != banned))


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
