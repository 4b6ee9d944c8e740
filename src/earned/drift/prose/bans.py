"""Trying every form of a ban on one sentence."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from earned.drift.prose.choices import (
    REPLACED,
    SUCCEEDS,
    SWAPPED,
    read_replaced,
    read_succeeds,
    read_swapped,
)
from earned.drift.prose.negations import (
    NEGATED_NOUN,
    NEGATED_VERB,
    read_negated_noun,
    read_negated_verb,
)
from earned.drift.prose.objects import (
    Ban,
)
from earned.drift.prose.plain import plain_bans
from earned.drift.prose.rewording import in_plain_words
from earned.drift.prose.spans import NotCheckable, pattern
from earned.drift.prose.verdicts import ONLY, PASSIVE, read_only, read_passive

_MAX_SENTENCE = 2000
_MAY_NAME_CODE = pattern("⟨|package|library|import|exports|files")


def find_bans(sentence: str) -> Iterator[Ban | NotCheckable]:
    """Each ban in a marked sentence, or why it cannot be enforced."""
    if len(sentence) > _MAX_SENTENCE:
        yield NotCheckable("the sentence is too long to read")
        return
    if sentence.endswith("?") or not _MAY_NAME_CODE.search(sentence):
        return
    sentence = in_plain_words(sentence)
    readers: tuple[tuple[re.Pattern[str], Callable[[re.Match[str]], Ban | None]], ...] = (
        (NEGATED_VERB, read_negated_verb),
        (NEGATED_NOUN, read_negated_noun),
        (REPLACED, read_replaced),
        (SWAPPED, read_swapped),
        (SUCCEEDS, read_succeeds),
        (PASSIVE, read_passive),
        *((form, read_only) for form in (ONLY if "only" in sentence.lower() else ())),
    )
    is_read = False
    for trigger, read in readers:
        for found in trigger.finditer(sentence):
            try:
                if ban := read(found):
                    is_read = True
                    yield ban
            except NotCheckable as doubt:
                yield doubt
    if not is_read:
        with suppress(NotCheckable):
            yield from plain_bans(sentence)
