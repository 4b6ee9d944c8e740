"""Other ways to say a ban, each put into the plain words that the grammar reads."""

import re
from collections.abc import Callable
from typing import NamedTuple

from earned.drift.prose.objects import NEVER, SPANS
from earned.drift.prose.spans import SPAN, mark, pattern

_ENDINGS = {
    "javascript": (".js", ".jsx"),
    "js": (".js", ".jsx"),
    "css": (".css",),
    "scss": (".scss",),
    "java": (".java",),
    "shell": (".sh",),
}
_SOME_CODE = r"⟨.{0,200}⟩(?: \w+)?"
_REMARK = r"(?:(?!when|if |unless|where|only)[\w'-]+,? ){1,12}?"
_PROJECT = r"\b(?:this|the|our) (?:project|repo\w*|code ?base)"
_BANNED, _DEPRECATED = " is banned", " is deprecated"


class _Idiom(NamedTuple):
    cues: str
    """A sentence that holds none of these, split at `|`, is spared compiling the regex."""
    said: str
    plain: str | Callable[[re.Match[str]], str]


def _files_of(found: re.Match[str]) -> str:
    return f"{found[1]}{' or '.join(map(mark, _ENDINGS[found[2].lower()]))} files"


def _insisting_on(choice: str, other: str) -> _Idiom:
    """Insisting on one of two ways bans the other."""
    said = (
        rf"^\W*(?:we )?(?:(?:always use|only use|use only) {choice}"
        rf"|(?:use )?{choice} (?:only|everywhere|exclusively))(?=$|;)"
    )
    return _Idiom(choice.partition(" ")[0], said, f"never use {mark(f'§{other} {other}')}")


_ORDERS = (
    _Idiom("'s ⟨", rf"{SPAN}'s (?=⟨)", ""),
    _Idiom("there ", r"\bthere (?:should|must) (?:be no|not be any|never be) ", "no "),
    _Idiom(
        " be ",
        rf"\b(?:no(?= ⟨)|nothing (?:from|in|under)) ({SPANS}(?: \w+)?) (may|should|must) "
        r"(?:ever )?be ",
        r"\1 \2 not be ",
    ),
    _Idiom("nobody", r"\bnobody (?:should|may|must|gets to|is allowed to) ", "never "),
    _Idiom(
        "nothing|no code|no file|no module|no one",
        r"\b(?:nothing|no (?:code|file|module|one)) (.{0,200}?)(?:may|should|can|must) ",
        r"code \1must not ",
    ),
    _Idiom(" be ", r"\b(not|never) be (?=(?:call|us|import|edit)ing )", r"\1 "),
    _Idiom("project|repo|code", rf"{_PROJECT} (?:does not|doesn't|never) uses? ", "do not use "),
    _Idiom(
        "you need|you want",
        r"^(?:when(?:ever)?|if) you (?:need|want)(?: to)? ([\w -]+), (?=use|call|prefer)",
        r"for \1, ",
    ),
    _Idiom(" side", r"\bon the (\w+) side\b", r"in \1"),
    _Idiom("the latter", rf"({SPAN})([^⟨]*) the latter\b", r"\1\2 \1"),
    _Idiom("the former", rf"^([^⟨]*({SPAN}).*) the former\b", r"\1 \2"),
    _Idiom("say no", r"\bsay no to\b", "no"),
    _Idiom(
        "fail|reject|block|ban|forbid|prohibit|disallow",
        r"^\W*(?:the )?(?:ci|build|linter|lint|reviewers?|review|we) (?:will )?"
        r"(?:fails? on|rejects?|blocks?|bans?|forbids?|prohibits?|disallows?) "
        r"(?:(?:any )?(?:pr|code|change)s? that (?:call|use|add|contain)s? )?(?=.{0,20}⟨)",
        "never use ",
    ),
    _Idiom(
        "allow|permit|accept|want|tolerate",
        r"\b(?:do not|don't|never) (?:allow|permit|accept|want|tolerate) ",
        "never use ",
    ),
    _Idiom("never|no", rf"^({SPAN})(?::| [—–-]) (?:never|no)$", r"never use \1"),
    _Idiom(
        "before",
        r"^\W*(?:always )?(?:remove|strip|delete) (?:every |all |any )?(.{0,200}⟩.{0,30}?) before "
        r"(?:you )?(?:commit|merg|push|submit|open)[\w ]*",
        r"never use \1",
    ),
    _Idiom(
        "⟩ or |⟩, or |⟩ nor ",
        rf"\b({NEVER}) (\w+(?: to)? {SPANS}),? n?or (?=\w+(?: to)? {SPANS}(?:$|;| [—–-] ))"
        r"(?!the |an? |raw |bare |plain |any |new )",
        r"\1 \2; \1 ",
    ),
    _Idiom("⟩, which", rf"({SPAN}), which (?:new code|you|we) ({NEVER}) (\w+)$", r"\1; \2 \3 \1"),
    _Idiom("avoid it|avoid them", r"\bavoid (it|them)\b", r"avoid using \1"),
    _Idiom(" back", r"\bbring (it|them) back\b", r"use \1"),
    _Idiom(
        "don't|do not|never",
        rf"^\W*(?:calling|using|importing) ({SPAN}) (?:{_REMARK})?[\w'-]+(?: —|;|, so) "
        r"(?:don't|do not|never)(?: do \w+)?$",
        r"do not use \1",
    ),
    _Idiom(
        " as ⟨|mark",
        r"\b(?:type|declare|mark|annotate) (?:anything|(?:an? |any )?(?:test|value|variable)s?) "
        r"(?:as |with )?(?=⟨)",
        "use ",
    ),
    _Idiom("out of", rf"\bkeep ({_SOME_CODE}) out of\b", r"do not use \1 in"),
    _Idiom("free of", r"\b(must|should) (?:stay|remain|be(?: kept)?) free of ", r"\1 not use "),
    _Idiom(" but", r"\b(everywhere|anywhere) but\b", r"\1 except"),
)

_VERDICTS = (
    _Idiom(
        "no place|the table| out|welcome",
        r"(?<=[⟩)]) (?:ha(?:s|ve) no place"
        r"|(?:is|are) (?:off the table|out|not welcome)(?=$|[:;,]| [—-]))",
        _BANNED,
    ),
    _Idiom(" and ", r" (?:is|are) [\w -]{1,40}? and (?=must|should|may|is not for)", " "),
    _Idiom(
        " and |so it",
        rf"(?<=⟩) (?:\w+s|can|will|come|make|cause|break|hide|leak) {_REMARK}(?:and|so it) "
        r"(?=(?:must|should|may) (?:not|never) be|(?:is|are) (?:banned|forbidden|not allowed))",
        " ",
    ),
    _Idiom(
        "circumstance",
        rf"\bunder no circumstances? (?:should|may|must) ({_SOME_CODE}) be\b",
        r"\1 must not be",
    ),
    _Idiom("neither", r"\bneither (.{1,200}?) nor (.{1,200}?⟩) (may|is) ", r"\1 or \2 \3 not "),
    _Idiom(
        "so is|so are",
        rf"^({SPANS})( (?:is|are) [\w ]+)[;,] so (?:is|are) ({SPANS})$",
        r"\1 or \3\2",
    ),
    _Idiom(
        "be merged|be rejected|be accepted",
        rf"^(?:code|prs|changes) (?:containing|using|with|that \w+) ({SPANS}) will "
        r"(?:not be (?:merged|accepted)|be rejected)",
        r"never use \1",
    ),
    _Idiom("belong", r" (?:do not|don't|does not|doesn't|never) belongs? in ", " is banned in "),
    _Idiom(" to be ", r" (?:is|are) (?:not|never) to be ", " must not be "),
    _Idiom(" to be ", r" (?:is|are) to be (?=used|avoided)", " must be "),
    _Idiom("n't", r"\b(should|must)n't (?=be )", r"\1 not "),
    _Idiom("never used", r"(?<=⟩) (?:is|are) never used$", _BANNED),
    _Idiom(" not", rf".* (?:fine|ok|allowed)[,;] (?:but )?({SPAN}) is not$", rf"\1{_BANNED}"),
    _Idiom(
        "removed|deleted|stripped",
        r" (?:must|should) be (?:removed|deleted|stripped) (?:before|prior to) [\w ]+",
        _BANNED,
    ),
    _Idiom(
        "review|ci|lint|build",
        r" (?:(?:will not|won't|does not|doesn't|do not|don't) (?:pass|survive|get past)"
        r"|(?:will )?fails?) (?:code review|review|ci|lint\w*|the (?:build|linter))\b",
        _BANNED,
    ),
    _Idiom(
        "❌|🚫|⛔",
        rf"({SPAN})(?: \([^()]*\))? [—–-] (?:❌|🚫|⛔)(?: ?(?:no|never)\b)?",
        rf"\1{_BANNED}",
    ),
    _Idiom(
        "old|legacy|obsolete|outdated",
        rf"^\W*({SPAN})(?: \w+)? (?:is|are) (?:the |an? |our )?(?:old|legacy|obsolete|outdated)\b"
        r"(?: api| spelling| name| way| form| code)?(?=[;,:]| [—–-] |$)",
        rf"\1{_DEPRECATED}",
    ),
    _Idiom(
        "phased|way out|pattern|only for",
        r"(?<=⟩) (?:(?:is|are) (?:being phased out|on (?:its|the) way out|an anti-?pattern)"
        r"|(?:exists|remains|is kept) only for (?:old|existing|legacy|backwards?)\b[^;]*)",
        _DEPRECATED,
    ),
    _Idiom(
        "ed by ⟨",
        r" (?:is|are|has been|have been) (?:superseded|replaced) by (?=⟨)",
        f"{_DEPRECATED}, use ",
    ),
)

_CHOICES = (
    _Idiom("uses ⟨", rf"{_PROJECT} uses (?=⟨)", "we use "),
    _Idiom(
        "ing uses ⟨|s use ⟨",
        r"^(?:all )?(?!tests|files|always|this)(\w+ing(?= uses)|\w+s(?= use )) uses? (?=⟨)",
        r"for \1, use ",
    ),
    _Idiom(
        "with ⟨|for ⟨|to ⟨|on ⟨",
        r"\b(?:go with|opt for|default to|standardi[sz]e on) (?=⟨)",
        "prefer ",
    ),
    _Idiom("better", rf"\bit(?:'s| is) better to use ({SPAN}) than ", r"prefer \1 over "),
    _Idiom("prefer", r"\b(?:is|are) preferr?(?:ed|able) to (?=⟨)", "is preferred over "),
    _Idiom("through", r"\b(?:goes|go) through (?=⟨)", ": use "),
    _Idiom(
        "from ⟨|with ⟨|via ⟨|through ⟨|using ⟨",
        r"^(?!the |this |it |they )((?:[\w-]+ ){1,3})(?:comes? from|(?:is|are) (?:always )?"
        r"(?:(?!compared)\w+ed|built|made|done|read|written|sent) (?:with|via|through|using)) "
        rf"(?={SPAN},? (?:and |but )?(?:instead of|rather than|not|never) )",
        r"get \1with ",
    ),
    _Idiom(
        "you would",
        rf"^where(?:ver)? you would (?:write|use|call|have (?:written|used|called)) ({SPAN}),",
        r"instead of \1,",
    ),
    _Idiom("tests ", r"^tests (?:are (?:written|built) (?:with|in|using)|use) ", "in tests, use "),
)

_CONFINEMENTS = (
    _Idiom(
        "nowhere else",
        r" (?:(?:is|are) (?:allowed|permitted|fine|ok|okay|read|used|called|imported)"
        r"|(?:may|can) (?:appear|be \w+)|belongs?|lives?) "
        r"(in .{1,200}?),? (?:and|but) nowhere else",
        r" is only allowed \1",
    ),
    _Idiom("nowhere else", r"(?<=⟩) (in .{1,200}?),? (?:and|but) nowhere else", r" only \1"),
    _Idiom(
        " only",
        rf"^({SPAN}) (?:is|are) (?:only (?:read|used|called|imported) (in {SPANS})"
        rf"|(?:read|used|called|imported|allowed) (?:only (in {SPANS})|(in {SPANS}) only))$",
        r"\1 is only allowed \2\3\4",
    ),
    _Idiom(
        "live in|stay in|belong in",
        rf"^all ({SPAN} (?:imports|calls)) (?:must |should )?(?:live|stay|belong) (in {SPANS})",
        r"\1 are only allowed \2",
    ),
    _Idiom(
        "the only",
        rf"^({SPAN}) is the only (?:file|module|place|package) (?:allowed to|that may|that can) ",
        r"only \1 may ",
    ),
)

_PATHS = (
    _Idiom("leave", rf"\bleave (.{{0,30}}{_SOME_CODE}) (?:alone|untouched)", r"do not edit \1"),
    _Idiom(
        "treat",
        rf"\btreat (.{{0,30}}{_SOME_CODE}) as (?:read-only|frozen|immutable)",
        r"do not edit \1",
    ),
    _Idiom(
        "hands off|out of|read-only:",
        r"(?:\b(?:(?:keep (?:your )?)?hands off|stay out of|keep out of)|^read-only:) (?=⟨)",
        "do not edit ",
    ),
    _Idiom(
        "hands off|leave it|leave them",
        r"\b(?:(?:keep (?:your )?)?hands off(?: it| them)?"
        r"|leave (?:it|them) (?:alone|untouched|as (?:it )?is))(?=$|[;,])",
        "do not edit it",
    ),
    _Idiom("not for", r" (?:is|are) not for (?:manual |hand[ -])?editing", " must not be edited"),
    _Idiom(
        "overwritten|lost|changes are|edits are",
        r"(?:[;,:]| [—–-]| and) (?:so )?(?:any |manual |hand |your )*(?:changes|edits) "
        r"(?:will be|are|get) (?:overwritten|lost|not allowed|forbidden|rejected)$",
        " — do not edit it",
    ),
    _Idiom(
        "overwritten|lost|be made",
        rf"^(?:manual|hand|direct) (?:changes|edits) (?:to|in|under) ({SPANS})(?: files)? "
        r"(?:are |will be |get )?(?:overwritten|lost|must not be made).*",
        r"do not edit \1",
    ),
    _Idiom("changes to|edits to", r"^(?:manual )?(?:changes|edits) to (?=⟨)", "editing "),
    _Idiom(
        "test files",
        rf"^test files (?:end (?:in|with)|use|are named) {SPAN},? \(?(?:not|never) ({SPAN})\)?",
        r"do not add \1 files",
    ),
    _Idiom(
        " files",
        rf"\b(no (?:new |more )?|(?:add|create|write) (?:new |any )?)({'|'.join(_ENDINGS)}) files",
        _files_of,
    ),
)

_NAMED_CONSTRUCTS = (
    _insisting_on("named exports", "default-exports"),
    _insisting_on("absolute imports", "relative-imports"),
    _insisting_on(r"strict equality(?: \([^()]*\))?", "loose-equality"),
    _Idiom(
        "prefix",
        rf"\bprefix interface(?:s| names) with (?:an? )?(?:{mark('I')}|\"?I\b\"?)",
        f"use {mark('§i-prefix I')}",
    ),
    _Idiom(
        "at the top",
        r"^\W*(?:all |keep |put |place )*imports (?:(?:must |should )?(?:go|be|belong|stay) )?"
        r"at the top(?: of (?:the|each|a) (?:file|module))?"
        r"(?:,? (?:never|not) in(?:side|line| )[\w ]*)?",
        f"avoid {mark('§inline-imports inline imports')}",
    ),
)
_IDIOMS = (*_ORDERS, *_VERDICTS, *_CHOICES, *_CONFINEMENTS, *_PATHS, *_NAMED_CONSTRUCTS)


def in_plain_words(sentence: str) -> str:
    lowered = sentence.lower()
    for cues, said, plain in _IDIOMS:
        if any(cue in lowered for cue in cues.split("|")):
            sentence = pattern(said).sub(plain, sentence)
            lowered = sentence.lower()
    return sentence
