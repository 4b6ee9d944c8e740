"""Sentences in which every piece of code is one opaque mark, so that a grammar can read around it.

A mark holds its code in hex. It stands for a code span, for code written without backticks, or
for the name of a construct.
"""

import re
from functools import lru_cache
from typing import cast

from earned.drift.prose.constructs import CONSTRUCTS

SPAN = r"⟨[0-9a-f]*⟩"
CONSTRUCT_PREFIX = "§"

_LIBRARIES = """
    lodash underscore\\.js moment(?:\\.js|js)? axios jquery enzyme ramda bluebird redux mobx
    styled-components classnames chalk sinon chai mocha jest unittest pandas lombok guava logrus
    testify gorm gomock anyhow chrono lazy_static node-fetch dayjs date-fns httpx pathlib argparse
    pytz pickle mockito ioutil""".split()
_BARE_CODE = "|".join(
    (
        r"(?:[\w.*@-]{1,80}/)+(?:[\w*-]*\.\w[\w.]*\w|\*\*?|(?![\w⟨`]))",  # a/b.json, a/
        r"(?:src|lib|apps?|packages|crates|internal|pkg|cmd|services)(?:/[\w-]+)+",
        r"\*?\.(?:env|[jt]sx?)\b",
        r"(?:new )?\.?\w+(?:(?:\.|::)\w+)*!?\(\)",  # a.b()
        r"(?!(?:e\.g|i\.e|\w+\.js)\b)[A-Za-z]\w+(?:(?:\.|::)(?:\w\w+|\*))+!?",  # a.b
        r"@[\w-]+(?:/[\w-]+)*",
        r"(?:e?print(?:ln)?|dbg|panic|todo|unimplemented)!",
        r"[a-z]{2,}(?:[A-Z][a-z]+|HTML)+\b|[a-z]+(?:_[a-z]+)+\b|(?:eval|goto)\b",
        r"(?:# ?)?(?:type: ?ignore|noqa)\b|(?:eslint-disable|ts-ignore|ts-nocheck|nolint)\b",
        r"(?:(?<=use )|(?<=call ))(?:unwrap|panic|print|println|printf)(?=[.,;]|$| in | or )",
        r"(?<=instead of )requests(?=[.,;]|$)",
        rf"(?i:{'|'.join(_LIBRARIES)})\b(?!-)",
    )
)
_NAMES = list(CONSTRUCTS)
_NAMED = "|".join(
    f"(?P<c{n}>{each.said})" for n, each in enumerate(CONSTRUCTS.values()) if each.said
)
_CODE = re.compile(
    rf"(?<![\w/.@-])(?i:{_NAMED})(?![\w-])|`(?P<span>[^`]*)`(?:e?s\b)?"
    rf"|(?<![\w/.@-])(?P<bare>{_BARE_CODE})"
)
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)[.!]+(?:\s+|$)|(?<=\?)\s+"
    r"|(?<!,)(?<! the)(?<! of)(?<! use)(?<! in)(?<! or)(?<! and)\n(?=[A-Z❌✅🚫⛔•])"
)


def mark(code: str) -> str:
    return f"⟨{code.encode().hex()}⟩"


@lru_cache(maxsize=64)
def marked(text: str) -> str:
    def replace(found: re.Match[str]) -> str:
        group = found.lastgroup or ""
        if group in ("span", "bare"):
            return mark(" ".join(found[group].split()))
        return mark(f"{CONSTRUCT_PREFIX}{_NAMES[int(group[1:])]} {found[0]}")

    return _CODE.sub(replace, re.sub("[⟨⟩§]", " ", text))


def spans(text: str) -> list[str]:
    return [bytes.fromhex(found[1:-1]).decode() for found in re.findall(SPAN, text)]


def unmarked(text: str) -> str:
    def replace(found: re.Match[str]) -> str:
        [code] = spans(found[0])
        return code.partition(" ")[2] if code.startswith(CONSTRUCT_PREFIX) else f"`{code}`"

    return re.sub(SPAN, replace, text)


def sentences(text: str) -> list[tuple[int, str]]:
    """Each sentence of a marked text, after the number of lines before it."""
    found, start, line = [], 0, 0
    for end in (*_SENTENCE_END.finditer(text), None):
        stop = end.end() if end else len(text)
        if sentence := " ".join(text[start : end.start() if end else stop].split()):
            found.append((line, sentence))
        start, line = stop, line + text.count("\n", start, stop)
    return found


def one_of(words: str) -> str:
    """A regex for any of these words, in which `_` stands for a space."""
    return f"(?:{'|'.join(words.split()).replace('_', ' ')})"


class _CompiledOnUse:
    def __init__(self, regex: str) -> None:
        self.pattern = regex

    def __getattr__(self, name: str) -> object:
        method = getattr(re.compile(self.pattern, re.IGNORECASE), name)
        setattr(self, name, method)
        return method


def pattern(regex: str) -> re.Pattern[str]:
    """A regex that ignores case. Compiling the whole grammar would cost more than a check."""
    return cast("re.Pattern[str]", _CompiledOnUse(regex))


class NotCheckable(Exception):
    """An instruction that a program would have to guess at. The message says why."""
