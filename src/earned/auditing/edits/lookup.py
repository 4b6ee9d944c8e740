"""Finding the few tests that are worth comparing with a given one.

Comparing every old test with every new one would take quadratic time on a large rewrite, so each
answer is limited to the tests that stand nearest.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cached_property

from earned.auditing.edits.index import TestSource

_MOST_CANDIDATES = 40


class TestLookup:
    def __init__(
        self, tests: Iterable[TestSource], keys_of: Callable[[TestSource], Iterable[str]]
    ) -> None:
        self._tests = sorted(tests, key=_place)
        self._keys_of = keys_of
        self._by_path: dict[str, list[TestSource]] = {}
        for test in self._tests:
            self._by_path.setdefault(test.path, []).append(test)

    @property
    def is_empty(self) -> bool:
        return not self._tests

    def in_file_of(self, old: TestSource) -> list[TestSource]:
        return _nearest(self._by_path.get(old.path, []), old)

    def anywhere(self, old: TestSource) -> list[TestSource]:
        return _nearest(self._tests, old)

    def with_rarest(self, keys: Iterable[str], old: TestSource, count: int = 1) -> list[TestSource]:
        """The tests that have one of the `count` rarest of these keys."""
        holders = [self._by_key[key] for key in sorted(keys) if key in self._by_key]
        rarest = sorted(holders, key=len)[:count]
        return [test for tests in rarest for test in _nearest(tests, old)]

    @cached_property
    def _by_key(self) -> dict[str, list[TestSource]]:
        found: dict[str, list[TestSource]] = {}
        for test in self._tests:
            for key in set(self._keys_of(test)):
                found.setdefault(key, []).append(test)
        return found


def _place(test: TestSource) -> tuple[str, int]:
    return test.path, test.line


def _nearest(tests: list[TestSource], old: TestSource) -> list[TestSource]:
    middle = bisect_left(tests, _place(old), key=_place)
    start = max(0, min(middle - _MOST_CANDIDATES // 2, len(tests) - _MOST_CANDIDATES))
    return tests[start : start + _MOST_CANDIDATES]
