"""Other ways to say a ban, each with the plain words that it stands for."""

import re
from collections.abc import Callable
from typing import NamedTuple

from earned.drift.prose.objects import NEVER, NOUNS, SPANS
from earned.drift.prose.spans import SPAN, mark

SOME_CODE = r"⟨.{0,200}⟩(?: \w+)?"
_REMARK = r"(?:(?!when|if |unless|where|only)[\w'-]+,? ){1,12}?"
_PROJECT = r"\b(?:this|the|our) (?:project|repo\w*|code ?base)"
_BANNED, _DEPRECATED = " is banned", " is deprecated"


class Idiom(NamedTuple):
    cues: str
    """A sentence that holds none of these, split at `|`, is spared compiling the regex."""
    said: str
    plain: str | Callable[[re.Match[str]], str]


def _insisting_on(choice: str, other: str) -> Idiom:
    """Insisting on one of two ways bans the other."""
    said = (
        rf"^\W*(?:we )?(?:(?:always use|only use|use only) {choice}"
        rf"|(?:use )?{choice} (?:only|everywhere|exclusively))(?=$|;)"
    )
    return Idiom(choice.partition(" ")[0], said, f"never use {mark(f'§{other} {other}')}")


ORDERS = (
    Idiom("'s ⟨", rf"{SPAN}'s (?=⟨)", ""),
    Idiom("there ", r"\bthere (?:should|must) (?:be no|not be any|never be) ", "no "),
    Idiom(
        " be ",
        rf"\b(?:no(?= ⟨)|nothing (?:from|in|under)) ({SPANS}(?: \w+)?) (may|should|must) "
        r"(?:ever )?be ",
        r"\1 \2 not be ",
    ),
    Idiom(
        "nothing |no code |no module ",
        rf"\b(?:nothing|no code|no module) ((?:in|under|outside)(?: of)? {SPANS}) "
        r"(import|use|call|read)s ",
        r"code \1 must not \2 ",
    ),
    Idiom("reason to", r"\bthere(?: is|'s) (?:never a|no)(?: good)? reason to ", "try not to "),
    Idiom("nobody", r"\bnobody (?:should|may|must|gets to|is allowed to) ", "never "),
    Idiom(
        "nothing|no code|no file|no module|no one",
        r"\b(?:nothing|no (?:code|file|module|one)) (.{0,200}?)(?:may|should|can|must) ",
        r"code \1must not ",
    ),
    Idiom(" be ", r"\b(not|never) be (?=(?:call|us|import|edit)ing )", r"\1 "),
    Idiom("project|repo|code", rf"{_PROJECT} (?:does not|doesn't|never) uses? ", "do not use "),
    Idiom(
        "you need|you want",
        r"^(?:when(?:ever)?|if) you (?:need|want)(?: to)? ([\w -]+), (?=use|call|prefer)",
        r"for \1, ",
    ),
    Idiom(" side", r"\bon the (\w+) side\b", r"in \1"),
    Idiom("the latter", rf"({SPAN})([^⟨]*) the latter\b", r"\1\2 \1"),
    Idiom("the former", rf"^([^⟨]*({SPAN}).*) the former\b", r"\1 \2"),
    Idiom("say no|tolerance", r"\b(?:say no to|(?:zero|no)[ -]tolerance for)\b", "no"),
    Idiom(
        "fail|reject|block|ban|forbid|prohibit|disallow",
        r"^\W*(?:the )?(?:ci|build|linter|lint|reviewers?|review|we) (?:will )?"
        r"(?:fails? on|rejects?|blocks?|bans?|forbids?|prohibits?|disallows?) "
        r"(?:(?:any )?(?:pr|code|change)s? that (?:call|use|add|contain)s? )?(?=.{0,20}⟨)",
        "never use ",
    ),
    Idiom(
        "allow|permit|accept|want|tolerate",
        r"\b(?:do not|don't|never) (?:allow|permit|accept|want|tolerate) ",
        "never use ",
    ),
    Idiom("never|no", rf"^({SPAN})(?::| [—–-]) (?:never|no)$", r"never use \1"),
    Idiom(
        "before",
        r"^\W*(?:always )?(?:remove|strip|delete) (?:every |all |any )?(.{0,200}⟩.{0,30}?) before "
        r"(?:you )?(?:commit|merg|push|submit|open)[\w ]*",
        r"never use \1",
    ),
    Idiom(
        "⟩ or |⟩, or |⟩ nor ",
        rf"\b({NEVER}) (\w+(?: to)? {SPANS}),? n?or (?=\w+(?: to)? {SPANS}(?:$|;| [—–-] ))"
        r"(?!the |an? |raw |bare |plain |any |new )",
        r"\1 \2; \1 ",
    ),
    Idiom("⟩, which", rf"({SPAN}), which (?:new code|you|we) ({NEVER}) (\w+)$", r"\1; \2 \3 \1"),
    Idiom("avoid it|avoid them", r"\bavoid (it|them)\b", r"avoid using \1"),
    Idiom(" back", r"\bbring (it|them) back\b", r"use \1"),
    Idiom(
        "don't|do not|never",
        rf"^\W*(?:calling|using|importing) ({SPAN}) (?:{_REMARK})?[\w'-]+(?: —|;|, so) "
        r"(?:don't|do not|never)(?: do \w+)?$",
        r"do not use \1",
    ),
    Idiom(
        " as ⟨|mark",
        r"\b(?:type|declare|mark|annotate) (?:anything|(?:an? |any )?(?:test|value|variable)s?) "
        r"(?:as |with )?(?=⟨)",
        "use ",
    ),
    Idiom("out of", rf"\bkeep ({SOME_CODE}) out of\b", r"do not use \1 in"),
    Idiom("free of", r"\b(must|should) (?:stay|remain|be(?: kept)?) free of ", r"\1 not use "),
    Idiom(" but", r"\b(everywhere|anywhere) but\b", r"\1 except"),
)

VERDICTS = (
    Idiom(
        "no place|the table| out|welcome",
        r"(?<=[⟩)]) (?:ha(?:s|ve) no place"
        r"|(?:is|are) (?:off the table|out|not welcome)(?=$|[:;,]| [—-]))",
        _BANNED,
    ),
    Idiom(
        "never ",
        r" (?:(?:is|are) never|never gets?) "
        r"(?=(?:hand-)?edited|committed|checked in|\w+ed (?:by hand|manually))",
        " must not be ",
    ),
    Idiom(" and ", r" (?:is|are) [\w -]{1,40}? and (?=must|should|may|is not for)", " "),
    Idiom(
        " and |so it",
        rf"(?<=⟩)(?: {NOUNS})? (?:\w+s|can|will|come|make|cause|break|hide|leak) "
        rf"{_REMARK}(?:and|so it) "
        r"(?=(?:must|should|may) (?:not|never) be|(?:is|are) (?:therefore )?"
        r"(?:banned|forbidden|not allowed))",
        " ",
    ),
    Idiom(
        "circumstance",
        rf"\bunder no circumstances? (?:should|may|must) ({SOME_CODE}) be\b",
        r"\1 must not be",
    ),
    Idiom("neither", r"\bneither (.{1,200}?) nor (.{1,200}?⟩) (may|is) ", r"\1 or \2 \3 not "),
    Idiom(
        "so is|so are",
        rf"^({SPANS})( (?:is|are) [\w ]+)[;,] so (?:is|are) ({SPANS})$",
        r"\1 or \3\2",
    ),
    Idiom(
        "will |won't",
        r"(?<=[⟩)]) (?:will be (?:rejected|refused|sent back)"
        r"|(?:will not|won't) be (?:accepted|approved|merged|tolerated))"
        r"(?: (?:in|at|during) (?:code )?review)?(?=$|[;,]| [—–-])",
        _BANNED,
    ),
    Idiom(
        "is banned",
        rf"^(?:code|prs|changes) (?:containing|using|with|that \w+) (?=(?:an? )?{SPANS}{_BANNED})",
        "",
    ),
    Idiom("belong", r" (?:do not|don't|does not|doesn't|never) belongs? in ", " is banned in "),
    Idiom(" to be ", r" (?:is|are) (?:not|never) to be ", " must not be "),
    Idiom(" to be ", r" (?:is|are) to be (?=used|avoided)", " must be "),
    Idiom("n't", r"\b(should|must)n't (?=be )", r"\1 not "),
    Idiom("never used", r"(?<=⟩) (?:is|are) never used$", _BANNED),
    Idiom(" not", rf".* (?:fine|ok|allowed)[,;] (?:but )?({SPAN}) is not$", rf"\1{_BANNED}"),
    Idiom(
        "removed|deleted|stripped",
        r" (?:must|should) be (?:removed|deleted|stripped) (?:before|prior to) [\w ]+",
        _BANNED,
    ),
    Idiom(
        "review|ci|lint|build",
        r" (?:(?:will not|won't|does not|doesn't|do not|don't) (?:pass|survive|get past)"
        r"|(?:will )?fails?) (?:code review|review|ci|lint\w*|the (?:build|linter))\b",
        _BANNED,
    ),
    Idiom(
        "❌|🚫|⛔",
        rf"({SPAN})(?: \([^()]*\))? [—–-] (?:❌|🚫|⛔)(?: ?(?:no|never)\b)?",
        rf"\1{_BANNED}",
    ),
    Idiom(
        "old|legacy|obsolete|outdated|gone",
        rf"^\W*({SPAN})(?: \w+)? (?:is|are) (?:the |an? |our )?"
        r"(?:old|legacy|obsolete|outdated|gone)\b"
        r"(?: api| spelling| name| way| form| code)?(?=[;,:]| [—–-] |$)",
        rf"\1{_DEPRECATED}",
    ),
    Idiom(
        "being|going|way out|pattern|only for",
        r"(?<=⟩) (?:(?:is|are) (?:being (?:phased out|retired|removed|sunset)|going away"
        r"|on (?:its|the) way out|an anti-?pattern)"
        r"|(?:exists|remains|is kept) only for (?:old|existing|legacy|backwards?)\b[^;]*)",
        _DEPRECATED,
    ),
    Idiom(
        "ed by ⟨",
        r" (?:is|are|has been|have been) (?:superseded|replaced) by (?=⟨)",
        f"{_DEPRECATED}, use ",
    ),
)

CHOICES = (
    Idiom("uses ⟨", rf"{_PROJECT} uses (?=⟨)", "we use "),
    Idiom(
        "ing uses ⟨|s use ⟨",
        r"^(?:all )?(?!tests|files|always|this)(\w+ing(?= uses)|\w+s(?= use )) uses? (?=⟨)",
        r"for \1, use ",
    ),
    Idiom(
        "with ⟨|for ⟨|to ⟨|on ⟨",
        r"\b(?:go with|opt for|default to|standardi[sz]e on) (?=⟨)",
        "prefer ",
    ),
    Idiom("better", rf"\bit(?:'s| is) better to use ({SPAN}) than ", r"prefer \1 over "),
    Idiom(
        "prefer|favo",
        r"\b(?:is|are) (?:preferr?(?:ed|able)|favou?red) (?:to|over) (?=⟨)",
        "is preferred over ",
    ),
    Idiom("through", r"\b(?:goes|go) through (?=⟨)", ": use "),
    Idiom(
        "from ⟨|with ⟨|via ⟨|through ⟨|using ⟨",
        r"^(?!the |this |it |they )((?:[\w-]+ ){1,3})(?:comes? from|(?:is|are) (?:always )?"
        r"(?:(?!compared)\w+ed|built|made|done|read|written|sent) (?:with|via|through|using)) "
        rf"(?={SPAN},? (?:and |but )?(?:instead of|rather than|not|never) )",
        r"get \1with ",
    ),
    Idiom(
        "you would",
        rf"^where(?:ver)? you would (?:write|use|call|have (?:written|used|called)) ({SPAN}),",
        r"instead of \1,",
    ),
    Idiom("tests ", r"^tests (?:are (?:written|built) (?:with|in|using)|use) ", "in tests, use "),
)

NAMED_CONSTRUCTS = (
    _insisting_on("named exports", "default-exports"),
    _insisting_on("absolute imports", "relative-imports"),
    _insisting_on(r"strict equality(?: \([^()]*\))?", "loose-equality"),
    Idiom(
        "prefix",
        rf"\bprefix interface(?:s| names) with (?:an? )?(?:{mark('I')}|\"?I\b\"?)",
        f"use {mark('§i-prefix I')}",
    ),
    Idiom(
        "at the top",
        r"^\W*(?:all |keep |put |place )*imports (?:(?:must |should )?(?:go|be|belong|stay) )?"
        r"at the top(?: of (?:the|each|a) (?:file|module))?"
        r"(?:,? (?:never|not) in(?:side|line| )[\w ]*)?",
        f"avoid {mark('§inline-imports inline imports')}",
    ),
)
