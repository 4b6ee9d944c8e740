"""Other ways to say a ban, each put into the plain words that the grammar reads."""

import re
from collections.abc import Callable

from earned.drift.prose.spans import mark, pattern

_ENDINGS = {
    "javascript": (".js", ".jsx"),
    "js": (".js", ".jsx"),
    "css": (".css",),
    "scss": (".scss",),
    "java": (".java",),
    "shell": (".sh",),
}
_CODE = r"⟨\w*⟩"
_SOME_CODE = r"⟨.{0,200}⟩(?: \w+)?"


def _files_of(found: re.Match[str]) -> str:
    return f"{found[1]}{' or '.join(map(mark, _ENDINGS[found[2].lower()]))} files"


def _always(choice: str) -> str:
    """Insisting on one of two ways bans the other."""
    return rf"^\W*(?:(?:always use|only use|use only) {choice}|(?:use )?{choice} only)$"


_IDIOMS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"\bthere (?:should|must) (?:be no|not be any|never be) ": "no ",
    r"\bnobody (?:should|may|must) ": "never ",
    r"\b(?:nothing|no (?:code|file|module|one)) (.{0,200}?)(?:may|should|can|must) ": (
        r"code \1must not "
    ),
    r"\b(?:this|the|our) (?:project|repo\w*|code ?base) (?:does not|doesn't|never) uses? ": (
        "do not use "
    ),
    r"(?<=⟩) (?:ha(?:s|ve) no place"
    r"|(?:is|are) (?:off the table|out|not welcome)(?=$|[:;,]| [—-]))": (" is banned"),
    r" (?:is|are) [\w -]{1,40}? and (?=must|should|may)": " ",
    rf"({_CODE})(?: \([^()]*\))? [—–-] (?:❌|🚫|⛔)(?: ?(?:no|never)\b)?": r"\1 is banned",
    r"(?<=⟩) (?:is|are|has been) (?:superseded|replaced) by\b": " is deprecated, use",
    _always("named exports"): f"never use {mark('§default-exports default exports')}",
    _always("absolute imports"): f"never use {mark('§relative-imports relative imports')}",
    r"\b(everywhere|anywhere) but\b": r"\1 except",
    rf"\bkeep ({_SOME_CODE}) out of\b": r"do not use \1 in",
    rf"\bleave (.{{0,30}}{_SOME_CODE}) (?:alone|untouched)": r"do not edit \1",
    rf"\btreat (.{{0,30}}{_SOME_CODE}) as (?:read-only|frozen|immutable)": r"do not edit \1",
    r"\b(?:hands off|stay out of|keep out of) (?=⟨)": "do not edit ",
    r"^(?:manual )?(?:changes|edits) to (?=⟨)": "editing ",
    r"\b(?:goes|go) through (?=⟨)": ": use ",
    rf"^where(?:ver)? you would (?:write|use|call) ({_CODE}),": r"instead of \1,",
    r"^tests (?:are written|are built) (?:with|in|using) |^tests use ": "in tests, use ",
    rf"^test files (?:end (?:in|with)|use|are named) {_CODE},? \(?not ({_CODE})\)?": (
        r"do not add \1 files"
    ),
    rf"\b(no (?:new |more )?|(?:add|create|write) (?:new |any )?)({'|'.join(_ENDINGS)}) files": (
        _files_of
    ),
    rf"\bprefix interface(?:s| names) with (?:an? )?(?:{mark('I')}|\"?I\b\"?)": (
        f"use {mark('§i-prefix I')}"
    ),
    r"^\W*(?:all |keep |put |place )*imports "
    r"(?:(?:must |should )?(?:go|be|belong|stay) )?at the top"
    r"(?: of (?:the|each|a) (?:file|module))?(?:,? (?:never|not) in(?:side|line| )[\w ]*)?": (
        f"avoid {mark('§inline-imports inline imports')}"
    ),
}


def in_plain_words(sentence: str) -> str:
    for idiom, plain in _IDIOMS.items():
        sentence = pattern(idiom).sub(plain, sentence)
    return sentence
