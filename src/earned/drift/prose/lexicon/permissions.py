"""Words that take part of a ban back: "except in tests", "`scripts/` may use it"."""

import re

from earned.drift.prose.lexicon.marks import MARK
from earned.drift.prose.lexicon.patterns import one_of, pattern

_EXCEPTION = (
    r"(?:^|[(;,—] ?)\W*(?:the )?exceptions?(?: ?[:—-]| (?:is|are|for)\b)"
    r"|\b(?:only|one|sole|single|lone|(?:is|are|as|with) (?:an|the)(?: \w+)?) "
    r"exceptions?\b(?! type| class)"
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
        (?<=⟩_)is_the_(?:one|only)_caller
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
CONCESSION = pattern(
    r"^\W*(?:but|(?:al)?though|however|that said)\b,? "
    r"(?!(?:\w+ )?(?:use|prefer|instead|rather|never|no|not|do|don't|always|also|only)\b|⟨)"
)
ONLY_WITHIN = pattern(
    rf"\b(?:only (?:applies|covers)|(?:applies|covers)(?: only|(?=(?: \w+)? {MARK} only)))"
    r"(?: to| in)? "
)
_ALLOWS = pattern(f"{_EXCEPTION}|{_PERMISSION}|{_HEDGE}|{_ADMISSION}|{ONLY_WITHIN.pattern}")


def allows(text: str) -> bool:
    return bool(_ALLOWS.search(text))


def permitted_verbs(text: str) -> list[str]:
    """In "`cli/` may panic", the verb names the code."""
    return re.findall(r"\b(?:may|can) (?:still )?(\w+)", text)


def admits_cases(text: str) -> bool:
    return bool(re.search(_ADMISSION, text, re.IGNORECASE))
