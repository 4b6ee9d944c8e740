"""Other ways to say "X is banned" and "X is deprecated"."""

from earned.drift.prose.idioms.idiom import REMARK, SOME_CODE, Idiom
from earned.drift.prose.lexicon.english import MARKS, NOUNS
from earned.drift.prose.lexicon.marks import MARK

_BANNED, _DEPRECATED = " is banned", " is deprecated"

PREDICATES = (
    Idiom(
        "`a.b()` has no place here",
        "no place|the table| out|welcome",
        r"(?<=[⟩)]) (?:ha(?:s|ve) no place"
        r"|(?:is|are) (?:off the table|out|not welcome)(?=$|[:;,]| [—-]))",
        _BANNED,
    ),
    Idiom(
        "Secrets (`.env`) never get committed",
        "never ",
        r" (?:(?:is|are) never|never gets?) "
        r"(?=(?:hand-)?edited|committed|checked in|\w+ed (?:by hand|manually))",
        " must not be ",
    ),
    Idiom(
        "Files in `gen/` are generated and must not be edited",
        "and must|and should|and may|and is not",
        r" (?:is|are) [\w -]{1,40}? and (?=must|should|may|is not for)",
        " ",
    ),
    Idiom(
        "`a.b()` hides errors and is therefore banned",
        "not be|never be|banned|forbidden|not allowed",
        rf"(?<=⟩)(?: {NOUNS})? (?:\w+s|can|will|come|make|cause|break|hide|leak) "
        rf"{REMARK}(?:and|so it) "
        r"(?=(?:must|should|may) (?:not|never) be|(?:is|are) (?:therefore )?"
        r"(?:banned|forbidden|not allowed))",
        " ",
    ),
    Idiom(
        "Under no circumstances should `a.b()` be used",
        "circumstance",
        rf"\bunder no circumstances? (?:should|may|must) ({SOME_CODE}) be\b",
        r"\1 must not be",
    ),
    Idiom(
        "Neither `a.b()` nor `c.d()` may be used",
        "neither",
        r"\bneither (.{1,200}?) nor (.{1,200}?⟩) (may|is) ",
        r"\1 or \2 \3 not ",
    ),
    Idiom(
        "`a.b()` is banned; so is `c.d()`",
        "so is|so are",
        rf"^({MARKS})( (?:is|are) [\w ]+)[;,] so (?:is|are) ({MARKS})$",
        r"\1 or \3\2",
    ),
    Idiom(
        "`a.b()` will be rejected in review",
        "will |won't",
        r"(?<=[⟩)]) (?:will be (?:rejected|refused|sent back)"
        r"|(?:will not|won't) be (?:accepted|approved|merged|tolerated))"
        r"(?: (?:in|at|during) (?:code )?review)?(?=$|[;,]| [—–-])",
        _BANNED,
    ),
    Idiom(
        "Code containing `a.b()` is banned",
        "is banned",
        rf"^(?:code|prs|changes) (?:containing|using|with|that \w+) (?=(?:an? )?{MARKS}{_BANNED})",
        "",
    ),
    Idiom(
        "`a.b()` does not belong in `src/`",
        "belong",
        r" (?:do not|don't|does not|doesn't|never) belongs? in ",
        " is banned in ",
    ),
    Idiom(
        "`a.b()` is not to be used in `src/`",
        " to be ",
        r" (?:is|are) (?:not|never) to be ",
        " must not be ",
    ),
    Idiom(
        "`a.b()` is to be used instead of `c.d()`",
        " to be ",
        r" (?:is|are) to be (?=used|avoided)",
        " must be ",
    ),
    Idiom("`a.b()` shouldn't be used in `src/`", "n't", r"\b(should|must)n't (?=be )", r"\1 not "),
    Idiom(
        "`c.d()` is fine, but `a.b()` is not",
        " not",
        rf".* (?:fine|ok|allowed)[,;] (?:but )?({MARK}) is not$",
        rf"\1{_BANNED}",
    ),
    Idiom(
        "`a.b()` must be removed before merging",
        "removed|deleted|stripped",
        r" (?:must|should) be (?:removed|deleted|stripped) (?:before|prior to) [\w ]+",
        _BANNED,
    ),
    Idiom(
        "`a.b()` will not pass review",
        "review|ci|lint|build",
        r" (?:(?:will not|won't|does not|doesn't|do not|don't) (?:pass|survive|get past)"
        r"|(?:will )?fails?) (?:code review|review|ci|lint\w*|the (?:build|linter))\b",
        _BANNED,
    ),
    Idiom(
        "`a.b()` — ❌",
        "❌|🚫|⛔",
        rf"({MARK})(?: \([^()]*\))? [—–-] (?:❌|🚫|⛔)(?: ?(?:no|never)\b)?",
        rf"\1{_BANNED}",
    ),
    Idiom(
        "`a.b()` is the old way",
        "old|legacy|obsolete|outdated|gone",
        rf"^\W*({MARK})(?: \w+)? (?:is|are) (?:the |an? |our )?"
        r"(?:old|legacy|obsolete|outdated|gone)\b"
        r"(?: api| spelling| name| way| form| code)?(?=[;,:]| [—–-] |$)",
        rf"\1{_DEPRECATED}",
    ),
    Idiom(
        "`a.b()` is being phased out",
        "being|going|way out|pattern|only for",
        r"(?<=⟩) (?:(?:is|are) (?:being (?:phased out|retired|removed|sunset)|going away"
        r"|on (?:its|the) way out|an anti-?pattern)"
        r"|(?:exists|remains|is kept) only for (?:old|existing|legacy|backwards?)\b[^;]*)",
        _DEPRECATED,
    ),
    Idiom(
        "`a.b()` has been replaced by `c.d()`",
        "ed by ⟨",
        r" (?:is|are|has been|have been) (?:superseded|replaced) by (?=⟨)",
        f"{_DEPRECATED}, use ",
    ),
    Idiom(
        "`a.b()` should not make it into `src/`",
        "make it|slip|land in",
        r" (must|should) (?:not|never) (?:make it|slip|land) in(?:to)? ",
        r" \1 not appear in ",
    ),
    Idiom(
        "`a.b()` is unsafe and banned",
        "banned|forbidden|prohibited|not allowed",
        r"(?<=⟩) (?:is|are) [\w-]+ and (?:therefore )?(?:banned|forbidden|prohibited"
        r"|not allowed)\b",
        _BANNED,
    ),
    Idiom(
        "`a.b()` should be replaced with `c.d()`",
        "be replaced",
        r" (?:must|should) be replaced (?:by|with) (?=⟨)",
        f"{_DEPRECATED}, use ",
    ),
)
