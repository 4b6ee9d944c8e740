"""Trying every form of a ban on one sentence."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from earned.drift.prose.bans.any_order import bans_in_any_order
from earned.drift.prose.bans.ban import Ban
from earned.drift.prose.bans.negations import (
    NEGATED_NOUN,
    NEGATED_VERB,
    read_negated_noun,
    read_negated_verb,
)
from earned.drift.prose.bans.predicates import (
    IS_BANNED,
    MUST_NOT_BE,
    ONLY_IN,
    read_is_banned,
    read_must_not_be,
    read_only_in,
)
from earned.drift.prose.bans.replacements import (
    INSTEAD_OF,
    REPLACE_WITH,
    SUPERSEDES,
    read_instead_of,
    read_replace_with,
    read_supersedes,
)
from earned.drift.prose.idioms.rewording import in_plain_words
from earned.drift.prose.lexicon.doubts import NotCheckable
from earned.drift.prose.lexicon.patterns import pattern

_MAX_SENTENCE = 2000
_MAY_NAME_CODE = pattern("⟨|package|library|import|exports|files|equality|migration")


class _Form(NamedTuple):
    signal: re.Pattern[str]
    read: Callable[[re.Match[str]], Ban | None]
    """Reads the sentence around the signal."""
    cue: str = ""
    """A sentence without this text is spared compiling the signal."""


_FORMS = (
    _Form(NEGATED_VERB, read_negated_verb),  # "never call X"
    _Form(NEGATED_NOUN, read_negated_noun),  # "no X"
    _Form(INSTEAD_OF, read_instead_of),  # "use Y instead of X"
    _Form(REPLACE_WITH, read_replace_with),  # "replace X with Y"
    _Form(SUPERSEDES, read_supersedes),  # "Y replaces X"
    _Form(IS_BANNED, read_is_banned),  # "X is forbidden"
    _Form(MUST_NOT_BE, read_must_not_be, cue=" be "),  # "X must not be called"
    *(_Form(signal, read_only_in, cue="only") for signal in ONLY_IN),  # "only `a/` may call X"
)


def find_bans(sentence: str) -> Iterator[Ban | NotCheckable]:
    """Each ban in a marked sentence, or why it cannot be enforced."""
    if len(sentence) > _MAX_SENTENCE:
        yield NotCheckable("the sentence is too long to read")
        return
    if sentence.endswith("?") or not _MAY_NAME_CODE.search(sentence):
        return
    sentence = in_plain_words(sentence)
    found = list(_by_form(sentence))
    yield from found
    if not any(isinstance(each, Ban) for each in found):
        with suppress(NotCheckable):
            yield from bans_in_any_order(sentence)


def _by_form(sentence: str) -> Iterator[Ban | NotCheckable]:
    lowered = sentence.lower()
    for signal, read, cue in _FORMS:
        for found in signal.finditer(sentence) if cue in lowered else ():
            try:
                if ban := read(found):
                    yield ban
            except NotCheckable as doubt:
                yield doubt
