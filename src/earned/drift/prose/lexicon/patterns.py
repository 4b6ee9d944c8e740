"""Building the regexes of the grammar."""

import re
from typing import cast


def one_of(words: str) -> str:
    """A regex for any of these words, in which `_` stands for a space."""
    return f"(?:{'|'.join(words.split()).replace('_', ' ')})"


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class _CompiledOnUse:
    def __init__(self, regex: str, flags: int) -> None:
        self.pattern = regex
        self.flags = flags

    def __getattr__(self, name: str) -> object:
        method = getattr(re.compile(self.pattern, self.flags), name)
        setattr(self, name, method)
        return method


def pattern(regex: str) -> re.Pattern[str]:
    """A regex for prose, which ignores case. Compiling them all would cost more than a check."""
    return cast("re.Pattern[str]", _CompiledOnUse(regex, re.IGNORECASE))


def code_pattern(regex: str) -> re.Pattern[str]:
    """As `pattern`, for code, in which case matters."""
    return cast("re.Pattern[str]", _CompiledOnUse(regex, 0))


def around(found: re.Match[str]) -> tuple[str, str]:
    """The text before and after a match."""
    return found.string[: found.start()], found.string[found.end() :]
