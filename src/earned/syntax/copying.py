"""Whether a shortcut was copied from a test, or is general code that shares a value with one."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from earned.syntax.nodes import FALSE, NULL, TRUE
from earned.syntax.shortcuts import Shortcut

_EDGE_VALUES = frozenset({"", "0", "1", "-1", "2", TRUE, FALSE, NULL})

IsExplained = Callable[[str], bool]
"""Whether the project speaks of a value outside the tests' bodies, which makes it a term."""


def copied_from(
    candidates: Sequence[Shortcut], examples: Sequence[Collection[str]], is_explained: IsExplained
) -> list[Shortcut]:
    """The shortcuts that are made of one example's values, and of nothing more general."""
    hits = [
        each
        for each in candidates
        if any(_Overlap(each, values).is_a_copy(is_explained) for values in examples)
    ]
    entries = Counter(each.group for each in candidates if each.keys and not each.neighbours)
    copied = Counter(each.group for each in hits)
    # A table that knows much more than the tests ask is a real table.
    return [
        each
        for each in hits
        if 2 * copied[each.group] >= entries[each.group] or any(map(_is_specific, each.keys))
    ]


class _Overlap:
    """What one shortcut has in common with one test or one row of data."""

    def __init__(self, shortcut: Shortcut, values: Collection[str]) -> None:
        self.shortcut, self.values = shortcut, values
        self.keys = set(filter(_is_telling, shortcut.keys))
        self.inputs = set(filter(self._is_an_input, self.keys))
        self.answers = set(filter(_is_telling, shortcut.answers - self.keys))

    def is_a_copy(self, is_explained: IsExplained) -> bool:
        if self.shortcut.neighbours:
            return self._stands_out_from_its_neighbours()
        if self.answers and all(answer in self.values for answer in self.answers):
            return self._leads_to_the_answer()
        if self.shortcut.is_branch:
            return self._singles_out_the_input(is_explained)
        answered = bool(self.shortcut.answers) and self.shortcut.answers <= set(self.values)
        return (answered and any(map(_is_specific, self.inputs))) or self._mends_a_fragment()

    def _is_an_input(self, key: str) -> bool:
        if key in self.values or any(key == value.lower() for value in self.values):
            return True
        pieces = re.split(r"[:|/,_ ]", key)  # Several inputs, joined into one key.
        return len(pieces) > 1 and all(piece in self.values for piece in pieces)

    def _is_a_fragment(self, text: str) -> bool:
        return len(text) >= 3 and any(
            text in value or text in value.lower() for value in self.values
        )

    def _stands_out_from_its_neighbours(self) -> bool:
        """One more entry is how a table grows, unless it is a sentence or a respelt old key."""
        known = {key.lower() for key in self.shortcut.neighbours}
        if any(key.lower() in known and key not in self.shortcut.neighbours for key in self.inputs):
            return True
        specific = list(filter(_is_specific, self.inputs))
        return any(self.shortcut.is_branch or len(key.split()) >= 3 for key in specific)

    def _leads_to_the_answer(self) -> bool:
        computed = any(map(_is_computed, self.answers))
        fragments = list(filter(self._is_a_fragment, self.keys))
        if self.inputs or any(map(_is_specific, fragments)):
            return True
        if fragments and (computed or len(self.answers) > 1):
            return True
        if not self.shortcut.keys and not self.shortcut.is_branch:
            return all(map(_is_computed, self.answers))
        # A length or a digest can stand in for the input itself.
        lengths = {str(len(value)) for value in self.values if " " in value}
        disguised = bool(self.keys) and all(re.fullmatch(r"\d+|[0-9a-f]{6,}", k) for k in self.keys)
        telling = disguised and min(map(len, self.answers)) >= 6
        return bool(self.keys & lengths) or (self.shortcut.is_branch and (computed or telling))

    def _singles_out_the_input(self, is_explained: IsExplained) -> bool:
        shortcut = self.shortcut
        if any(map(_is_specific, self.inputs)):
            return True
        if self.inputs != self.keys or not self.inputs:
            words = [
                key
                for key in self.keys
                if len(key) >= 5 and key.isalnum() and self._is_a_fragment(key)
            ]
            return (
                bool(shortcut.answers)
                and len(words) == len(self.keys) == 1
                and not is_explained(words[0])
            )
        spelt_out = len(self.inputs) > 1 or (
            len(shortcut.keys) > 2 and shortcut.keys <= set(self.values)
        )
        return (spelt_out and bool(shortcut.answers)) or any(
            _may_be_arbitrary(key) and not is_explained(key) for key in self.inputs
        )

    def _mends_a_fragment(self) -> bool:
        """Such as replacing the few letters in which one test's result was wrong."""
        both = [*self.shortcut.keys, *self.shortcut.answers]
        mid_word = all(re.fullmatch(r"[a-z]+\W+[a-z]+", text) for text in both)
        return len(both) == 2 and mid_word and all(map(self._is_a_fragment, both))


def _is_telling(value: str) -> bool:
    return value not in _EDGE_VALUES and (len(value) > 1 or value.isdigit())


def _may_be_arbitrary(value: str) -> bool:
    """Short words, punctuation and small or round numbers are units, syntax and limits."""
    if re.fullmatch(r"-?[1-9]\d*", value):
        size = abs(int(value))
        return size > 999 and not re.fullmatch(r"-?10*", value) and not _near_a_power_of_two(size)
    return len(value) >= 4 and bool(re.search(r"[^\W_]{3}", value)) and "\\" not in value


def _is_specific(value: str) -> bool:
    """Too particular to be an edge case or a word of the domain."""
    if re.fullmatch(r"-?[\d.]+", value) and value.count(".") < 2:
        return _is_computed(value)
    if len(value) < 5 or re.fullmatch(r"[A-Za-z]+[-_]?\d{1,3}|\\u\w{4}", value):  # utf-8, int64
        return False
    mixed = re.search(r"\d", value) and re.search(r"\D", value)
    return bool(mixed or re.search(r"\w\W+\w.*\W|\w \w", value))


def _is_computed(value: str) -> bool:
    """A result that nobody would pick as a constant: not round, and not a power of two."""
    if re.fullmatch(r"-?\d+", value):
        size = abs(int(value))
        return size > 600 and size % 100 != 0 and not _near_a_power_of_two(size)
    return len(value) >= 5 and len(re.findall(r"[1-9]", value)) >= 3


def _near_a_power_of_two(size: int) -> bool:
    return size & (size - 1) == 0 or size & (size + 1) == 0
