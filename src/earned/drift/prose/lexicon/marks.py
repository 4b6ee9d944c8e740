"""Text in which every piece of code is one opaque mark, so that the grammar can read around it.

A mark is `⟨`, the code in hex, and `⟩`, so a regex finds the start or end of code by those signs.
It stands for a code span, for code written without backticks, or for the name of a construct.
"""

import re
from functools import lru_cache

from earned.drift.prose.lexicon.code import LIBRARIES
from earned.drift.prose.lexicon.constructs import CONSTRUCT_PREFIX, CONSTRUCTS

MARK = r"⟨[0-9a-f]*⟩"

_CODE_WITHOUT_BACKTICKS = {
    "a/b.json, a/": r"(?:[\w.*@-]{1,80}/)+(?:[\w*-]*\.\w[\w.]*\w|\*\*?|(?![\w⟨`]))",
    "src/a": r"(?:src|lib|apps?|packages|crates|internal|pkg|cmd|services)(?:/[\w-]+)+",
    "*.ts": r"\*?\.(?:env|[jt]sx?)\b",
    "a.b()": r"(?:new )?\.?\w+(?:(?:\.|::)\w+)*!?\(\)",
    "ab.cd": r"(?!(?:e\.g|i\.e|\w+\.js)\b)[A-Za-z]\w+(?:(?:\.|::)(?:\w\w+|\*))+!?",
    "@a/b": r"@[\w-]+(?:/[\w-]+)*",
    "dbg!": r"(?:e?print(?:ln)?|dbg|panic|todo|unimplemented)!",
    "innerHTML, a_b": r"[a-z]{2,}(?:[A-Z][a-z]+|HTML)+\b|[a-z]+(?:_[a-z]+)+\b|(?:eval|goto)\b",
    "noqa": r"(?:# ?)?(?:type: ?ignore|noqa)\b|(?:eslint-disable|ts-ignore|ts-nocheck|nolint)\b",
    "use unwrap": r"(?:(?<=use )|(?<=call ))(?:unwrap|panic|print|println|printf)"
    r"(?=[.,;]|$| in | or )",
    "instead of requests": r"(?<=instead of )requests(?=[.,;]|$)",
    "lodash": rf"(?i:{'|'.join(map(re.escape, LIBRARIES))})\b(?!-)",
}
"""Regexes, by an example of each."""
_CONSTRUCT_NAMES = list(CONSTRUCTS)
_CONSTRUCT_PHRASE = "|".join(
    f"(?P<c{n}>{each.said})" for n, each in enumerate(CONSTRUCTS.values()) if each.said
)
_CODE = re.compile(
    rf"(?<![\w/.@-])(?i:{_CONSTRUCT_PHRASE})(?![\w-])|`(?P<span>[^`]*)`(?:e?s\b)?"
    rf"|(?<![\w/.@-])(?P<bare>{'|'.join(_CODE_WITHOUT_BACKTICKS.values())})"
)


def mark(code: str) -> str:
    return f"⟨{code.encode().hex()}⟩"


@lru_cache(maxsize=64)
def marked(text: str) -> str:
    def replace(found: re.Match[str]) -> str:
        group = found.lastgroup or ""
        if group in ("span", "bare"):
            return mark(" ".join(found[group].split()))
        return mark(f"{CONSTRUCT_PREFIX}{_CONSTRUCT_NAMES[int(group[1:])]} {found[0]}")

    return _CODE.sub(replace, re.sub("[⟨⟩§]", " ", text))


def codes_in(text: str) -> list[str]:
    return [bytes.fromhex(found[1:-1]).decode() for found in re.findall(MARK, text)]


def has_code(text: str) -> bool:
    return "⟨" in text


def without_bullet(text: str) -> str:
    """Without the emoji and signs before the first word or mark."""
    return re.sub(r"^[^\w⟨]+", "", text)


def without_asides(text: str) -> str:
    return re.sub(r" ?\([^()]*\)", "", text)


def unmarked(text: str) -> str:
    def replace(found: re.Match[str]) -> str:
        [code] = codes_in(found[0])
        return code.partition(" ")[2] if code.startswith(CONSTRUCT_PREFIX) else f"`{code}`"

    return re.sub(MARK, replace, text)
