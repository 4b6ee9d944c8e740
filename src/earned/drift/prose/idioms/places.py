"""Other ways to keep code in one place, or to keep changes out of one."""

import re

from earned.drift.prose.idioms.idiom import SOME_CODE, Idiom
from earned.drift.prose.lexicon.english import MARKS
from earned.drift.prose.lexicon.marks import MARK, mark

_PLACE = f"{MARK}|tests|scripts"
_ENDINGS = {
    "javascript": (".js", ".jsx"),
    "js": (".js", ".jsx"),
    "css": (".css",),
    "scss": (".scss",),
    "java": (".java",),
    "shell": (".sh",),
}


def _files_of(found: re.Match[str]) -> str:
    return f"{found[1]}{' or '.join(map(mark, _ENDINGS[found[2].lower()]))} files"


CONFINEMENTS = (
    Idiom(
        "`a.b()` belongs in `src/` and nowhere else",
        "nowhere else",
        r" (?:(?:is|are) (?:allowed|permitted|fine|ok|okay|read|used|called|imported)"
        r"|(?:may|can) (?:appear|be \w+)|belongs?|lives?) "
        r"(in .{1,200}?),? (?:and|but) nowhere else",
        r" is only allowed \1",
    ),
    Idiom(
        "`a.b()` is only called in `src/`",
        " only",
        rf"^({MARK}) (?:is|are) (?:only (?:read|used|called|imported) (in {MARKS})"
        rf"|(?:read|used|called|imported|allowed) (?:only (in {MARKS})|(in {MARKS}) only))$",
        r"\1 is only allowed \2\3\4",
    ),
    Idiom(
        "`a.b()` is reserved for tests",
        "only|reserved for",
        rf"(?<=⟩) (?:is|are) (?:(?:only|reserved) for ({_PLACE})|for ({_PLACE}) only)",
        r" is only allowed in \1\2",
    ),
    Idiom(
        "All `a.b` imports must live in `src/`",
        "live in|stay in|belong in",
        rf"^all ({MARK} (?:imports|calls)) (?:must |should )?(?:live|stay|belong) (in {MARKS})",
        r"\1 are only allowed \2",
    ),
    Idiom(
        "`src/a.py` is the only file allowed to call `a.b()`",
        "the only",
        rf"^({MARK}) is the only (?:file|module|place|package) (?:allowed to|that may|that can) ",
        r"only \1 may ",
    ),
    Idiom(
        "`a.b()` is restricted to `src/`",
        "restricted to|confined to|limited to|only in",
        r" (?:(?:is|are) (?:restricted|confined|limited) to|belongs? only in) (?=⟨|tests)",
        " is only allowed in ",
    ),
    Idiom(
        "Confine `a.b()` to `src/`",
        "restrict|confine",
        rf"^(?:restrict|confine) ({SOME_CODE}) to (?=⟨|tests)",
        r"only use \1 in ",
    ),
    Idiom(
        "Only `src/` calls `a.b()`",
        "only ⟨",
        rf"^(only {MARKS}) (import|use|call|read)s ",
        r"\1 may \2 ",
    ),
)

PROTECTIONS = (
    Idiom(
        "Leave `gen/` alone",
        "leave",
        rf"\bleave (.{{0,30}}{SOME_CODE}) (?:alone|untouched)",
        r"do not edit \1",
    ),
    Idiom(
        "Treat `gen/` as read-only",
        "treat",
        rf"\btreat (.{{0,30}}{SOME_CODE}) as (?:read-only|frozen|immutable)",
        r"do not edit \1",
    ),
    Idiom(
        "Stay out of `gen/`",
        "hands off|out of|read-only:",
        r"(?:\b(?:(?:keep (?:your )?)?hands off|stay out of|keep out of)|^read-only:) (?=⟨)",
        "do not edit ",
    ),
    Idiom(
        "`gen/` is generated; leave it alone",
        "hands off|leave it|leave them",
        r"\b(?:(?:keep (?:your )?)?hands off(?: it| them)?"
        r"|leave (?:it|them) (?:alone|untouched|as (?:it )?is))(?=$|[;,])",
        "do not edit it",
    ),
    Idiom(
        "`gen/` is not for editing",
        "not for",
        r" (?:is|are) not for (?:manual |hand[ -])?editing",
        " must not be edited",
    ),
    Idiom(
        "`gen/` is generated; changes will be overwritten",
        "overwritten|lost|changes are|edits are",
        r"(?:[;,:]| [—–-]| and) (?:so )?(?:any |manual |hand |your )*(?:changes|edits) "
        r"(?:will be|are|get) (?:overwritten|lost|not allowed|forbidden|rejected)$",
        " — do not edit it",
    ),
    Idiom(
        "Manual edits to `gen/` will be lost",
        "overwritten|lost|be made",
        rf"^(?:manual|hand|direct) (?:changes|edits) (?:to|in|under) ({MARKS})(?: files)? "
        r"(?:are |will be |get )?(?:overwritten|lost|must not be made).*",
        r"do not edit \1",
    ),
    Idiom(
        "Test files end in `.spec.ts`, not `.test.ts`",
        "test files",
        rf"^test files (?:end (?:in|with)|use|are named) {MARK},? \(?(?:not|never) ({MARK})\)?",
        r"do not add \1 files",
    ),
    Idiom(
        "No new JavaScript files",
        " files",
        rf"\b(no (?:new |more )?|(?:add|create|write) (?:new |any )?)({'|'.join(_ENDINGS)}) files",
        _files_of,
    ),
    Idiom(
        "Never edit existing migrations",
        "migration",
        r"\b(edit|modify|change|alter|rewrite) (?:an? |any )?(?:existing|old|past|committed"
        r"|merged) (?:database )?migration(?: file)?s?(?=$|[;,:]| [—–-] )",
        rf"\1 {mark('migrations/')}",
    ),
    Idiom(
        "`gen/`: generated, read-only",
        "read-only",
        rf"^({MARK})(?::| [—–-]| \() ?(?:generated|vendored), read-only\)?$",
        r"do not edit \1",
    ),
)
