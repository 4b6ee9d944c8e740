"""Which test at head an old test has become, though it was renamed, moved or rewritten."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from earned.auditing.edits.index import TestIndex, TestSource
from earned.auditing.edits.lookup import TestLookup
from earned.auditing.edits.values import is_telling
from earned.syntax.comparison import Comparison

_LEAST_LIKENESS = 0.6
_RAREST_WORDS = 3


class Match(NamedTuple):
    successor: TestSource | None
    guessed: bool = False
    """It has another name and another body, and only resembles the old test."""


class Successors:
    def __init__(
        self, old: TestIndex, new: TestIndex, files: Sequence[str], comparison: Comparison
    ) -> None:
        self._old, self._new, self._comparison = old, new, comparison
        self._files = files
        self.newly_named = [
            test for path in files for test in new.definitions(path) if not old.at(test.key)
        ]
        """The tests in `files` whose name is new to their file."""
        self._lookup = TestLookup(self.newly_named, lambda test: test.words)
        self._by_body: dict[str, list[TestSource]] = {}
        self._by_name: dict[str, list[TestSource]] = {}
        for test in self.newly_named:
            self._by_body.setdefault(test.body, []).append(test)
            self._by_name.setdefault(test.name, []).append(test)

    def of(self, old: TestSource) -> Match:
        found = self._in_place(old) or self._moved_or_renamed(old)
        return Match(found) if found else self._most_alike(old)

    def is_shadowed(self, old: TestSource) -> bool:
        """Whether a later test of the same name now takes this one's place."""
        if not old.document.dialect.later_test_hides_namesake:
            return False
        if self._old.at(old.key)[-1] is not old:
            return False
        *earlier, last = self._new.at(old.key) or [old]
        return last.wording != old.wording and any(e.wording == old.wording for e in earlier)

    def _in_place(self, old: TestSource) -> TestSource | None:
        namesakes = self._new.at(old.key)
        if self.is_shadowed(old):
            return namesakes[-1]
        unedited = (each for each in namesakes if each.text == old.text)
        at_its_position = namesakes[self._old.at(old.key).index(old) :]
        return next(chain(unedited, at_its_position, namesakes), None)

    def _moved_or_renamed(self, old: TestSource) -> TestSource | None:
        same_body, same_name = self._by_body.get(old.body, []), self._by_name.get(old.name, [])
        likeliest_first = chain(
            (new for new in same_body if new in same_name),
            same_body if old.has_distinctive_body else (),
            (new for new in same_name if new.names == old.names and self._share_code(old, new)),
            (new for new in same_name if self._likeness(old, new)),
        )
        return next(likeliest_first, None)

    def _most_alike(self, old: TestSource) -> Match:
        lookup = self._lookup
        sharing_words = lookup.with_rarest(old.words, old, _RAREST_WORDS)
        if self._new.document(old.path):
            nearby = lookup.in_file_of(old) + [new for new in sharing_words if new.path == old.path]
        else:
            nearby = lookup.anywhere(old) + sharing_words
        free = (new for new in dict.fromkeys(nearby) if new not in self._only_moved)
        nearest = max(free, key=lambda new: self._likeness(old, new), default=None)
        if nearest and self._likeness(old, nearest) >= _LEAST_LIKENESS:
            return Match(nearest, guessed=True)
        return Match(None)

    @cached_property
    def _only_moved(self) -> set[TestSource]:
        """The newly named tests that keep an old one's name and body, so follow no other."""
        old = {(test.name, test.body) for test in self._old.definitions_in(self._files)}
        return {test for test in self.newly_named if (test.name, test.body) in old}

    def _share_code(self, old: TestSource, new: TestSource) -> bool:
        return self._comparison.about_the_same(old.checks, new.checks)

    def _likeness(self, old: TestSource, new: TestSource) -> float:
        """The share of words in common, between tests of the same code."""
        if old.words.isdisjoint(new.words) or not self._share_code(old, new):
            return 0
        # A new title counts for nothing against a test that keeps one of its values.
        keeps_a_value = any(map(is_telling, old.checks.values & new.checks.values))
        of_bodies = _overlap(old.words_of_body, new.words_of_body) if keeps_a_value else 0
        return max(_overlap(old.words, new.words), of_bodies)


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / max(1, min(len(one), len(other)))
