"""Words that take part of a ban back: "except in tests", "`scripts/` may use it"."""

import re
from collections.abc import Sequence

from earned.drift.prose.objects import DESCRIBES, starts_with_verb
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
    r"|\bmay(?: still| freely)?(?: (?:use|call|import|do|keep|be used|read|edit"
    r"|panic|print|exit|sleep|unwrap)\b|$|\))"
    r"|\b(?:can|free to) (?:still )?(?:use|call|be used)\b|⟩(?: \w+)? still (?:do|does|needs?)\b"
)
_HEDGE = (
    r"\b(?:(?:is|are) (?:an? )?(?:legitimate|justified)|may \w+ freely"
    r"|test(?:s| code| files) (?:can|may)(?! not| never| also)|save for"
    r"|(?<=⟩ )is the (?:one|only) (?:place|caller))\b|"
    r"\b(?:(?:does not|doesn't|do not|don't) (?:apply|matter|count)|ignore this"
    r"|no longer (?:applies|holds)"
    r"|(?:was|been|is) (?:lifted|relaxed)|only (?:use (?:it|them)|matters)"
    r"|(?:sometimes|occasionally) (?:it is |it's )?(?:unavoidable|necessary|needed)"
    r"|go ahead|feel free(?: to)?(?= in| there| use (?:it|them)|$)"
    r"|(?<!not )(?<!n't )(?<!never )use (?:it|them) there"
    r"|(?:but not|not (?:enforced|covered|checked)) (?:in|for) tests|tests aside|gets? a pass"
    r"|(?:is|are)(?: not|n't) (?:subject to|bound by) (?:this|it)"
    r"|(?<=[^s]s )(?:still )?(?:need|require) (?:it|them)(?=$|\))"
    r"|(?:if|when|where)(?:ever)? (?:possible|practical|feasible|you (?:can|(?:really )?(?:must"
    r"|need (?:it|to|one)\b|have to)))"
    r"|(?:use|using) (?:it|them) (?:only|sparingly)|last resort)\b"
)
_ONLY_WITHIN = pattern(
    rf"\b(?:only (?:applies|covers)|(?:applies|covers)(?: only|(?=(?: \w+)? {SPAN} only)))"
    r"(?: to| in)? "
)
_ALLOWS = pattern(f"{_EXCEPTION}|{_PERMISSION}|{_HEDGE}|{_ONLY_WITHIN.pattern}")
_NOT_COVERED_ANYWAY = pattern(
    r"\b(?:(?:existing|old|legacy|current) (?:uses?|usages?|code|calls?|ones|call sites)"
    r"|elsewhere|everywhere else)"
)
_ELSEWHERE = pattern(
    r"(?:(?<=⟩)|\bit|\bthem)(?: directly| calls?| imports?)? (?:anywhere else|elsewhere)"
)
_SIDE_PLACES = {
    "scripts": "scripts/",
    "build script": "build.*",
    "examples": "examples/",
    "migrations": "migrations/",
    "benchmarks": "bench*/",
}
_PRESSES = pattern(
    r"\b(?:even|includ\w+|especially|also|too|either|most|all|every\w*|must (?:stay|remain|not)"
    r"|(?<!not )(?<!n't )(?:appl(?:y|ies)|cover(?:s|ed)|holds|enforced))\b"
)


def allows(text: str) -> bool:
    return bool(_ALLOWS.search(text))


def permitted_verbs(text: str) -> list[str]:
    """In "`cli/` may panic", the verb names the code."""
    return re.findall(r"\b(?:may|can) (?:still )?(\w+)", text)


def _is_about_other_code(clause: str, banned: str) -> bool:
    """As in "`b` is fine" or "you may use `b`", said after a ban on `a`."""
    subject = re.match(rf"(?i)\W*?(?:but |the |plain |a |you (?:may|can) use )?({SPAN})", clause)
    if not subject or is_path(spans(subject[1])[0]) or re.search(r"exception\W*$|exempt", clause):
        return False
    return _bare(banned) not in map(_bare, spans(clause))


def _bare(code: str) -> str:
    return code.partition(" ")[0].strip(".()!")


def allowance(text: str, banned: str) -> Scope:
    """What is left of a ban after these words. One that names no place leaves it to judgement."""
    left = Scope()
    for clause in re.split(r";", text):
        may_do_it = _bare(banned) in permitted_verbs(clause)
        if not (allows(clause) or may_do_it) or _is_about_other_code(clause, banned):
            continue
        if found := _ONLY_WITHIN.search(clause):
            left = left.narrowed(read_place(clause[found.end() :].removesuffix(" only"))[0])
        elif not _NOT_COVERED_ANYWAY.search(clause):
            left = left.narrowed(_exempted(clause, banned))
    return left


def named_places(rest: str, later: Sequence[str], banned: str, scope: Scope) -> Scope:
    """A path named after a ban on code holds the replacement, or has its own need of the code.

    Exceptions are worded in too many ways to list, so any remark about a path is taken for one,
    unless it presses the ban or gives an order.
    """
    paths = [] if _PRESSES.search(rest) else list(filter(is_file_name, spans(rest)))
    for remark in filter(_is_mere_remark, (rest, *later)):
        codes = [code for code in spans(remark) if _bare(code) != _bare(banned)]
        paths += codes if all(map(is_path, codes)) else []
    globs = (at_any_depth(path) for path in paths if not re.match(r"[*_@]|\.\w+$", path))
    own = {glob for group in scope.globs for glob in group}
    return Scope(exclude=tuple(glob for glob in dict.fromkeys(globs) if glob not in own))


def _is_mere_remark(text: str) -> bool:
    is_order = starts_with_verb(re.sub(r"^[^\w⟨]+", "", text)) and not DESCRIBES.search(text)
    has_words = bool(re.search(r"\w", re.sub(SPAN, "", text)))
    return has_words and not is_order and not _PRESSES.search(text)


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
    paths += [glob for words, glob in _SIDE_PLACES.items() if words in clause.lower()]
    tests = re.search(r"(?i)\b(?:tests?|specs?)\b", clause)
    if (not paths and not tests) or re.search(r"(?i)\b(?:when|if)\b", clause):
        raise NotCheckable("it has an exception that takes judgement")
    return Scope(exclude=tuple(paths), tests=False if tests else None)
