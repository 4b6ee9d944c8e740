"""What is left of a ban after an exception: a smaller scope, or a matter of judgement."""

import re
from collections.abc import Sequence

from earned.drift.prose.lexicon.doubts import JUDGEMENT, NotCheckable
from earned.drift.prose.lexicon.english import DESCRIBES, OUTSIDE, starts_with_verb
from earned.drift.prose.lexicon.marks import MARK, codes_in, without_bullet
from earned.drift.prose.lexicon.paths import at_any_depth, is_file_name, is_path
from earned.drift.prose.lexicon.patterns import pattern
from earned.drift.prose.lexicon.permissions import (
    CONCESSION,
    ONLY_WITHIN,
    admits_cases,
    allows,
    permitted_verbs,
)
from earned.drift.prose.limits.places import outside, read_place
from earned.drift.rule import Scope

# Only added lines are checked, so allowing old code takes nothing back.
_NOT_COVERED_ANYWAY = pattern(
    r"\b(?:(?:existing|old|legacy|current) (?:uses?|usages?|code|calls?|ones|call sites)"
    r"|elsewhere|everywhere else)"
)
_ELSEWHERE = pattern(
    r"(?:(?<=⟩)|\bit|\bthem)(?: directly| calls?| imports?)? (?:anywhere else|elsewhere)"
)
# Places that an exception names without a path.
_SIDE_PLACES = {
    "scripts": "scripts/",
    "build script": "build.*",
    "examples": "examples/",
    "migrations": "migrations/",
    "benchmarks": "bench*/",
}
# A remark with one of these extends the ban to a place, and spares none.
_PRESSES = pattern(
    r"\b(?:even|includ\w+|especially|also|too|either|most|all|every\w*|must (?:stay|remain|not)"
    r"|(?<!not )(?<!n't )(?:appl(?:y|ies)|cover(?:s|ed)|holds|enforced))\b"
)
_OFFERS_OTHER_CODE = pattern(rf"\b(?:use|write|call|prefer|reach for) (?:an? |the )?({MARK})")
_SUBJECT_CODE = pattern(rf"\W*?(?:but |the |plain |a |you (?:may|can) use )?({MARK})")
_NAMES_AN_EXCEPTION = pattern(r"exception\W*$|exempt")
_NAMES_ITS_PLACE = pattern(rf",? (?:{OUTSIDE}|than|but) ")
_OUTSIDE = pattern(rf"\b{OUTSIDE} ")
_TESTS = pattern(r"\b(?:tests?|specs?)\b")
_WHEN = pattern(r"\b(?:when|if|fallback|needed|necessary)\b")
# A glob, an ending or a package is not one place.
_NOT_ONE_PLACE = pattern(r"[*_@]|\.\w+$")


def _is_about_other_code(clause: str, banned: str) -> bool:
    """As in "`b` is fine" or "you may use `b`", said after a ban on `a`."""
    subject = _SUBJECT_CODE.match(clause)
    if not subject and admits_cases(clause):
        # "When that cannot be avoided, write `b`."
        subject = _OFFERS_OTHER_CODE.search(clause)
    if not subject or is_path(codes_in(subject[1])[0]) or _NAMES_AN_EXCEPTION.search(clause):
        return False
    return _bare_name(banned) not in map(_bare_name, codes_in(clause))


def _bare_name(code: str) -> str:
    return code.partition(" ")[0].strip(".()!")


def after_exception(text: str, banned: str) -> Scope:
    """What is left of a ban after these words. One that names no place leaves it to judgement."""
    left = Scope()
    for clause in text.split(";"):
        may_do_it = _bare_name(banned) in permitted_verbs(clause)
        takes_back = allows(clause) or may_do_it or CONCESSION.search(clause)
        if not takes_back or _is_about_other_code(clause, banned):
            continue
        if found := ONLY_WITHIN.search(clause):
            left = left.narrowed(read_place(clause[found.end() :].removesuffix(" only"))[0])
        elif not _NOT_COVERED_ANYWAY.search(clause):
            left = left.narrowed(_exempted(clause, banned))
    return left


def without_remarked_paths(rest: str, later: Sequence[str], banned: str, scope: Scope) -> Scope:
    """A path named after a ban on code holds the replacement, or has its own need of the code.

    Exceptions are worded in too many ways to list, so any remark about a path is taken for one,
    unless it presses the ban or gives an order.
    """
    paths = [] if _PRESSES.search(rest) else list(filter(is_file_name, codes_in(rest)))
    for remark in (rest, *later):
        codes = [code for code in codes_in(remark) if _bare_name(code) != _bare_name(banned)]
        if codes and all(map(is_path, codes)) and _is_mere_remark(remark):
            paths += codes
    globs = (at_any_depth(path) for path in paths if not _NOT_ONE_PLACE.match(path))
    own = {glob for group in scope.globs for glob in group}
    return Scope(exclude=tuple(glob for glob in dict.fromkeys(globs) if glob not in own))


def _is_mere_remark(text: str) -> bool:
    if not re.search(r"\w", re.sub(MARK, "", text)) or _PRESSES.search(text):
        return False
    is_order = starts_with_verb(without_bullet(text)) and not DESCRIBES.search(text)
    return not is_order


def without_own_paths(sentence: str, earlier: Sequence[str], banned: str) -> Scope:
    """A ban that holds "anywhere else" spares the paths that were named before it."""
    before, *after = _ELSEWHERE.split(sentence)
    if not after or _NAMES_ITS_PLACE.match(after[0]):
        return Scope()
    named = codes_in(" ".join((*earlier, before)))
    if all(code == banned for code in named):
        raise NotCheckable("it does not name the place that it spares")
    return Scope(exclude=tuple(at_any_depth(c) for c in named if is_path(c) and c != banned))


def _exempted(clause: str, banned: str) -> Scope:
    if found := _OUTSIDE.search(clause):
        return outside(read_place(clause[found.end() :])[0])
    paths = [at_any_depth(code) for code in codes_in(clause) if is_path(code) and code != banned]
    paths += [glob for words, glob in _SIDE_PLACES.items() if words in clause.lower()]
    tests = _TESTS.search(clause)
    if (not paths and not tests) or _WHEN.search(clause):
        raise NotCheckable(JUDGEMENT)
    return Scope(exclude=tuple(paths), tests=False if tests else None)
