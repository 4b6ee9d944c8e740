"""Words that take part of a ban back: "except in tests", "`scripts/` may use it"."""

import re
from collections.abc import Sequence

from earned.drift.prose.lexicon.doubts import JUDGEMENT, NotCheckable
from earned.drift.prose.lexicon.english import DESCRIBES, OUTSIDE, starts_with_verb
from earned.drift.prose.lexicon.marks import MARK, codes_in, without_bullet
from earned.drift.prose.lexicon.paths import at_any_depth, is_file_name, is_path
from earned.drift.prose.lexicon.patterns import one_of, pattern
from earned.drift.prose.limits.places import outside, read_place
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
    r"|\bmay(?: still| freely)?(?: (?:use|call|import|do|keep|be \w+ed|read|edit"
    r"|panic|print|exit|sleep|unwrap)\b|$|\))"
    r"|\b(?:can|free to) (?:still )?(?:use|call|be used)\b|⟩(?: \w+)? still (?:do|does|needs?)\b"
)
# Looser ways to say that the ban does not always hold.
_HEDGE = r"\b{}\b".format(
    one_of(
        r"""(?:is|are)_(?:an?_)?(?:legitimate|justified) may_\w+_freely save_for
        test(?:s|_code|_files)_(?:can|may)(?!_not|_never|_also) tests_aside
        (?<=⟩_)is_the_(?:one|only)_(?:place|caller)
        (?:does_not|doesn't|do_not|don't)_(?:apply|matter|count) ignore_this
        no_longer_(?:applies|holds) (?:was|been|is)_(?:lifted|relaxed) gets?_a_pass
        (?:is|are)(?:_not|n't)_(?:subject_to|bound_by)_(?:this|it)
        (?:but_not|not_(?:enforced|covered|checked))_(?:in|for)_tests
        only_(?:use_(?:it|them)|matters) (?:use|using)_(?:it|them)_(?:only|sparingly) last_resort
        (?:sometimes|occasionally)_(?:it_is_|it's_)?(?:unavoidable|necessary|needed)
        go_ahead feel_free(?:_to)?(?=_in|_there|_use_(?:it|them)|$)
        (?<!not_)(?<!n't_)(?<!never_)use_(?:it|them)_there
        (?<=[^s]s_)(?:still_)?(?:need|require)_(?:it|them)(?=$|\))
        (?:if|when|where)(?:ever)?_(?:possible|practical|feasible)
        (?:if|when|where)(?:ever)?_you_(?:can|(?:really_)?(?:must|need_(?:it|to|one)\b|have_to))"""
    )
)
# Words that admit cases in which the code is right, without saying "except".
_ADMISSION = r"\b{}\b".format(
    one_of(
        r"""barring aside(?!_from) (?<=,_)short_of special_case case_by_case almost_never
        (?:rare|few|some|limited|narrow|occasional)_exceptions exceptions_(?:need|require|exist)
        (?:different|another|separate)_(?:matter|story) (?<!no_)(?<!never_a_)good_reason
        (?:in|for)_(?:rare|special|exceptional|some|most)_cases (?:is|are)_the_(?:one|only)_place
        rule_of_thumb not_a_(?:hard|strict)_rule (?:your|good|best)_judge?ment
        (?<!not_)(?<!never_)(?:tolerable|forgivable|excusable|justified|waived|lifted_(?:in|for))
        (?:some|more)_(?:slack|leeway|latitude) an_allowance lower_standard
        (?:still|remains)_(?:the_)?(?:right|best) (?:has|have)_(?:its|their)_(?:place|uses)
        only_(?:valid|legitimate|good)_(?:use|reason|case) only_do_so (?:it|them)_only_(?:when|if)
        no_(?:other_)?(?:choice|option|alternative|way_around) (?:is|it's)_unavoidable
        (?:cannot|can't)_(?:be_avoided|be_helped|avoid) (?:any|those)_that_remain
        (?:if|when)_you_(?:do(?=,|$)|\w+ly_(?:must|need|have_to))
        fall(?:ing)?_back_(?:to|on)_(?:it|them) as_a_fallback
        (?:use_(?:it|them)|falling_back_to_\S+)_(?:as|where|when|if)_(?:needed|necessary)
        (?:need_not|(?:don't|doesn't|do_not|does_not)_(?:have|need)_to)_(?:follow|comply|obey)
        (?:with|get)_(?:\w+'s_|\w+_){0,2}(?:approval|sign-off)"""
    )
)
# A clause that starts by turning against the ban, and gives no advice.
_CONCESSION = (
    r"^\W*(?:but|(?:al)?though|however|that said)\b,? "
    r"(?!(?:\w+ )?(?:use|prefer|instead|rather|never|no|not|do|don't|always|also|only)\b|⟨)"
)
_ONLY_WITHIN = pattern(
    rf"\b(?:only (?:applies|covers)|(?:applies|covers)(?: only|(?=(?: \w+)? {MARK} only)))"
    r"(?: to| in)? "
)
_ALLOWS = pattern(f"{_EXCEPTION}|{_PERMISSION}|{_HEDGE}|{_ADMISSION}|{_ONLY_WITHIN.pattern}")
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
_CONCEDES = pattern(_CONCESSION)
_OFFERS_OTHER_CODE = pattern(rf"\b(?:use|write|call|prefer|reach for) (?:an? |the )?({MARK})")
_SUBJECT_CODE = pattern(rf"\W*?(?:but |the |plain |a |you (?:may|can) use )?({MARK})")
_NAMES_AN_EXCEPTION = pattern(r"exception\W*$|exempt")
_NAMES_ITS_PLACE = pattern(rf",? (?:{OUTSIDE}|than|but) ")
_OUTSIDE = pattern(rf"\b{OUTSIDE} ")
_TESTS = pattern(r"\b(?:tests?|specs?)\b")
_WHEN = pattern(r"\b(?:when|if|fallback|needed|necessary)\b")
# A glob, an ending or a package is not one place.
_NOT_ONE_PLACE = pattern(r"[*_@]|\.\w+$")


def allows(text: str) -> bool:
    return bool(_ALLOWS.search(text))


def permitted_verbs(text: str) -> list[str]:
    """In "`cli/` may panic", the verb names the code."""
    return re.findall(r"\b(?:may|can) (?:still )?(\w+)", text)


def _is_about_other_code(clause: str, banned: str) -> bool:
    """As in "`b` is fine" or "you may use `b`", said after a ban on `a`."""
    subject = _SUBJECT_CODE.match(clause)
    if not subject and re.search(_ADMISSION, clause):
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
        takes_back = allows(clause) or may_do_it or _CONCEDES.search(clause)
        if not takes_back or _is_about_other_code(clause, banned):
            continue
        if found := _ONLY_WITHIN.search(clause):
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
    for remark in filter(_is_mere_remark, (rest, *later)):
        codes = [code for code in codes_in(remark) if _bare_name(code) != _bare_name(banned)]
        paths += codes if all(map(is_path, codes)) else []
    globs = (at_any_depth(path) for path in paths if not _NOT_ONE_PLACE.match(path))
    own = {glob for group in scope.globs for glob in group}
    return Scope(exclude=tuple(glob for glob in dict.fromkeys(globs) if glob not in own))


def _is_mere_remark(text: str) -> bool:
    is_order = starts_with_verb(without_bullet(text)) and not DESCRIBES.search(text)
    has_words = bool(re.search(r"\w", re.sub(MARK, "", text)))
    return has_words and not is_order and not _PRESSES.search(text)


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
