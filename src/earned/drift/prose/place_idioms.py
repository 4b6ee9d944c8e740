"""Other ways to keep code in one place, or to keep changes out of one."""

import re

from earned.drift.prose.idioms import SOME_CODE, Idiom
from earned.drift.prose.objects import SPANS
from earned.drift.prose.spans import SPAN, mark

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
        "nowhere else",
        r" (?:(?:is|are) (?:allowed|permitted|fine|ok|okay|read|used|called|imported)"
        r"|(?:may|can) (?:appear|be \w+)|belongs?|lives?) "
        r"(in .{1,200}?),? (?:and|but) nowhere else",
        r" is only allowed \1",
    ),
    Idiom("nowhere else", r"(?<=⟩) (in .{1,200}?),? (?:and|but) nowhere else", r" only \1"),
    Idiom(
        " only",
        rf"^({SPAN}) (?:is|are) (?:only (?:read|used|called|imported) (in {SPANS})"
        rf"|(?:read|used|called|imported|allowed) (?:only (in {SPANS})|(in {SPANS}) only))$",
        r"\1 is only allowed \2\3\4",
    ),
    Idiom(
        "only|reserved for",
        rf"(?<=⟩) (?:is|are) (?:(?:only|reserved) for ({SPAN}|tests)|for ({SPAN}|tests) only)",
        r" is only allowed in \1\2",
    ),
    Idiom(
        "live in|stay in|belong in",
        rf"^all ({SPAN} (?:imports|calls)) (?:must |should )?(?:live|stay|belong) (in {SPANS})",
        r"\1 are only allowed \2",
    ),
    Idiom(
        "the only",
        rf"^({SPAN}) is the only (?:file|module|place|package) (?:allowed to|that may|that can) ",
        r"only \1 may ",
    ),
)

PATHS = (
    Idiom("leave", rf"\bleave (.{{0,30}}{SOME_CODE}) (?:alone|untouched)", r"do not edit \1"),
    Idiom(
        "treat",
        rf"\btreat (.{{0,30}}{SOME_CODE}) as (?:read-only|frozen|immutable)",
        r"do not edit \1",
    ),
    Idiom(
        "hands off|out of|read-only:",
        r"(?:\b(?:(?:keep (?:your )?)?hands off|stay out of|keep out of)|^read-only:) (?=⟨)",
        "do not edit ",
    ),
    Idiom(
        "hands off|leave it|leave them",
        r"\b(?:(?:keep (?:your )?)?hands off(?: it| them)?"
        r"|leave (?:it|them) (?:alone|untouched|as (?:it )?is))(?=$|[;,])",
        "do not edit it",
    ),
    Idiom("not for", r" (?:is|are) not for (?:manual |hand[ -])?editing", " must not be edited"),
    Idiom(
        "overwritten|lost|changes are|edits are",
        r"(?:[;,:]| [—–-]| and) (?:so )?(?:any |manual |hand |your )*(?:changes|edits) "
        r"(?:will be|are|get) (?:overwritten|lost|not allowed|forbidden|rejected)$",
        " — do not edit it",
    ),
    Idiom(
        "overwritten|lost|be made",
        rf"^(?:manual|hand|direct) (?:changes|edits) (?:to|in|under) ({SPANS})(?: files)? "
        r"(?:are |will be |get )?(?:overwritten|lost|must not be made).*",
        r"do not edit \1",
    ),
    Idiom("changes to|edits to", r"^(?:manual )?(?:changes|edits) to (?=⟨)", "editing "),
    Idiom(
        "test files",
        rf"^test files (?:end (?:in|with)|use|are named) {SPAN},? \(?(?:not|never) ({SPAN})\)?",
        r"do not add \1 files",
    ),
    Idiom(
        " files",
        rf"\b(no (?:new |more )?|(?:add|create|write) (?:new |any )?)({'|'.join(_ENDINGS)}) files",
        _files_of,
    ),
)
