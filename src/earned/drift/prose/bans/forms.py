"""Trying every form of a ban on one sentence."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from earned.drift.prose.bans.any_order import bans_in_any_order
from earned.drift.prose.bans.ban import Ban
from earned.drift.prose.bans.negations import (
    NEGATED_NOUN,
    NEGATED_VERB,
    read_negated_noun,
    read_negated_verb,
)
from earned.drift.prose.bans.predicates import IS_BANNED, ONLY_IN, read_is_banned, read_only_in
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

_Form = tuple[re.Pattern[str], Callable[[re.Match[str]], Ban | None]]
"""The words that signal a form, and the function that reads the sentence around them."""

_FORMS: tuple[_Form, ...] = (
    (NEGATED_VERB, read_negated_verb),  # "never call X"
    (NEGATED_NOUN, read_negated_noun),  # "no X"
    (INSTEAD_OF, read_instead_of),  # "use Y instead of X"
    (REPLACE_WITH, read_replace_with),  # "replace X with Y"
    (SUPERSEDES, read_supersedes),  # "Y replaces X"
    (IS_BANNED, read_is_banned),  # "X is forbidden"
    *((form, read_only_in) for form in ONLY_IN),  # "only `a/` may call X"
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
    for signal, read in _FORMS:
        # These regexes are costly to compile, and few sentences need them.
        if read is read_only_in and "only" not in sentence.lower():
            continue
        for found in signal.finditer(sentence):
            try:
                if ban := read(found):
                    yield ban
            except NotCheckable as doubt:
                yield doubt
