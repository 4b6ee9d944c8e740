"""One way of saying a thing, with the plain words that it stands for."""

import re
from collections.abc import Callable
from typing import NamedTuple

SOME_CODE = r"⟨.{0,200}⟩(?: \w+)?"
REMARK = r"(?:(?!when|if |unless|where|only)[\w'-]+,? ){1,12}?"
"""A few words that set no condition."""
THIS_PROJECT = r"\b(?:this|the|our) (?:project|repo\w*|code ?base)"


class Idiom(NamedTuple):
    example: str
    """A sentence that gives a rule only because of this idiom. The tests hold it to that."""
    cues: str
    """A sentence that holds none of these, split at `|`, is spared compiling the regex."""
    said: str
    plain: str | Callable[[re.Match[str]], str]
