"""Other ways to say "never use X"."""

from earned.drift.prose.idioms.idiom import REMARK, SOME_CODE, THIS_PROJECT, Idiom
from earned.drift.prose.lexicon.english import MARKS, NEVER
from earned.drift.prose.lexicon.marks import MARK

ORDERS = (
    Idiom("Never use `fs`'s `readFileSync`", "'s ⟨", rf"{MARK}'s (?=⟨)", ""),
    Idiom(
        "There should be no `a.b()` in `src/`",
        "there ",
        r"\bthere (?:should|must) (?:be no|not be any|never be) ",
        "no ",
    ),
    Idiom(
        "In `src/`, nothing from `a.b` should be imported",
        " be ",
        rf"\b(?:no(?= ⟨)|nothing (?:from|in|under)) ({MARKS}(?: \w+)?) (may|should|must) "
        r"(?:ever )?be ",
        r"\1 \2 not be ",
    ),
    Idiom(
        "Nothing in `src/` imports `a.b`",
        "nothing |no code |no module ",
        rf"\b(?:nothing|no code|no module) ((?:in|under|outside)(?: of)? {MARKS}) "
        r"(import|use|call|read)s ",
        r"code \1 must not \2 ",
    ),
    Idiom(
        "There is no reason to use `a.b()`",
        "reason to",
        r"\bthere(?: is|'s) (?:never a|no)(?: good)? reason to ",
        "try not to ",
    ),
    Idiom(
        "Nobody should call `a.b()`",
        "nobody",
        r"\bnobody (?:should|may|must|gets to|is allowed to) ",
        "never ",
    ),
    Idiom(
        "Nothing in `src/` may call `a.b()`",
        "nothing|no code|no file|no module|no one",
        r"\b(?:nothing|no (?:code|file|module|one)) (.{0,200}?)(?:may|should|can|must) ",
        r"code \1must not ",
    ),
    Idiom(
        "You should not be calling `a.b()` in tests",
        " be ",
        r"\b(not|never) be (?=(?:call|us|import|edit)ing )",
        r"\1 ",
    ),
    Idiom(
        "When you need the time, use `c.d()` instead of `a.b()`",
        "you need|you want",
        r"^(?:when(?:ever)?|if) you (?:need|want)(?: to)? ([\w -]+), (?=use|call|prefer)",
        r"for \1, ",
    ),
    Idiom("On the server side, never call `a.b()`", " side", r"\bon the (\w+) side\b", r"in \1"),
    Idiom(
        "Use `c.d()` or `a.b()`; never use the latter",
        "the latter",
        rf"({MARK})([^⟨]*) the latter\b",
        r"\1\2 \1",
    ),
    Idiom(
        "`a.b()` leaks and `c.d()` does not; never use the former",
        "the former",
        rf"^([^⟨]*({MARK}).*) the former\b",
        r"\1 \2",
    ),
    Idiom(
        "Zero tolerance for `a.b()`",
        "say no|tolerance",
        r"\b(?:say no to|(?:zero|no)[ -]tolerance for)\b",
        "no",
    ),
    Idiom(
        "CI fails on `a.b()`",
        "fail|reject|block|ban|forbid|prohibit|disallow",
        r"^\W*(?:the |our |this )?"
        r"(?:ci|build|linter|lint|reviewers?|review|we|style guide|project|repo\w*) (?:will )?"
        r"(?:fails? on|rejects?|blocks?|bans?|forbids?|prohibits?|disallows?) "
        r"(?:(?:any )?(?:pr|code|change)s? that (?:call|use|add|contain)s? )?(?=.{0,20}⟨)",
        "never use ",
    ),
    Idiom(
        "We do not tolerate `a.b()` in `src/`",
        "allow|permit|accept|want|tolerate",
        r"\b(?:do not|don't|never) (?:allow|permit|accept|want|tolerate) ",
        "never use ",
    ),
    Idiom("`a.b()`: never", "never|no", rf"^({MARK})(?::| [—–-]) (?:never|no)$", r"never use \1"),
    Idiom(
        "Remove every `a.b()` before committing",
        "before",
        r"^\W*(?:always )?(?:remove|strip|delete) (?:every |all |any )?(.{0,200}⟩.{0,30}?) before "
        r"(?:you )?(?:commit|merg|push|submit|open)[\w ]*",
        r"never use \1",
    ),
    Idiom(
        "Never edit `gen/` or call `a.b()`",
        "⟩ or |⟩, or |⟩ nor ",
        rf"\b({NEVER}) (\w+(?: to)? {MARKS}),? n?or (?=\w+(?: to)? {MARKS}(?:$|;| [—–-] ))"
        r"(?!the |an? |raw |bare |plain |any |new )",
        r"\1 \2; \1 ",
    ),
    Idiom(
        "`src/` has `a.b()`, which new code must not call",
        "⟩, which",
        rf"({MARK}), which (?:new code|you|we) ({NEVER}) (\w+)$",
        r"\1; \2 \3 \1",
    ),
    Idiom(
        "`a.b()` is slow; avoid it",
        "avoid it|avoid them",
        r"\bavoid (it|them)\b",
        r"avoid using \1",
    ),
    Idiom(
        "`a.b()` was removed; do not bring it back", " back", r"\bbring (it|them) back\b", r"use \1"
    ),
    Idiom(
        "Calling `a.b()` breaks the tests, so don't",
        "don't|do not|never",
        rf"^\W*(?:calling|using|importing) ({MARK}) (?:{REMARK})?[\w'-]+(?: —|;|, so) "
        r"(?:don't|do not|never)(?: do \w+)?$",
        r"do not use \1",
    ),
    Idiom(
        "Never mark a test with `@Ignore`",
        " as ⟨|mark",
        r"\b(?:type|declare|mark|annotate) (?:anything|(?:an? |any )?(?:test|value|variable)s?) "
        r"(?:as |with )?(?=⟨)",
        "use ",
    ),
    Idiom(
        "Keep `a.b()` out of `src/`",
        "out of",
        rf"\bkeep ({SOME_CODE}) out of\b",
        r"do not use \1 in",
    ),
    Idiom(
        "`src/` must stay free of `a.b()`",
        "free of",
        r"\b(must|should) (?:stay|remain|be(?: kept)?) free of ",
        r"\1 not use ",
    ),
    Idiom(
        "`a.b()` — just don't",
        "don't",
        rf"^({MARKS})(?::| [—–-]) (?:just |please )?don't$",
        r"do not use \1",
    ),
    Idiom("The team avoids `a.b()`", "avoids", rf"(?:{THIS_PROJECT}|\bthe team) avoids ", "avoid "),
    Idiom(
        "Don't forget to remove `a.b()` calls",
        "forget to",
        rf"\b(?:don't|do not) forget to remove (?:all |any )?(?={MARKS}(?: calls| statements)?$)",
        "do not leave ",
    ),
    Idiom(
        "`src/` has no dependency on `a.b` and must stay that way",
        "that way",
        rf"^(.+?) (?:has no dependency|does not depend|doesn't depend) on ({MARKS})(?:,? and|;|,"
        r"| —)[\w ]* that way$",
        r"\1 must not import \2",
    ),
    Idiom(
        "Outside `src/`, no module calls `a.b()`",
        "no module|no other|no code",
        r", no (?:other )?(?:module|code|file) (import|use|call|read)s ",
        r", do not \1 ",
    ),
)
