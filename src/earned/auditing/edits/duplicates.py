"""Whether other tests make all of a test's checks, so that nothing is lost without it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from earned.auditing.edits.changes import TestEdits
from earned.auditing.edits.index import TestSource
from earned.config.paths import is_test_path
from earned.languages import language_of

# Each search reads the whole tree, so a mass deletion is looked up in its own files only.
_MOST_SEARCHES = 20
_MOST_FILES_SEARCHED = 30
_MOST_TWINS = 200


class Duplicates:
    def __init__(self, edits: TestEdits, counts: Callable[[TestSource], bool]) -> None:
        """`counts` says whether a test at head can stand in for another, as by passing."""
        self._edits, self._counts = edits, counts
        self._known: dict[TestSource, bool] = {}
        self._searches = 0
        self._has_one_that_counts: dict[str, bool] = {}

    def exist_for(self, old: TestSource) -> bool:
        if not self._may_find_any(old.path):
            return False
        if not old.checks.effective and not old.checks.values:
            return False
        if old not in self._known:
            self._known[old] = self._cover(old, self._edits.reworked_like(old)) or any(
                self._cover(old, [twin]) for twin in self._likely_twins(old)
            )
        return self._known[old]

    def _may_find_any(self, path: str) -> bool:
        """False once the searches are used up, if a whole file was silenced and nothing written."""
        if self._searches < _MOST_SEARCHES or self._edits.may_have_gone_elsewhere():
            return True
        if path not in self._has_one_that_counts:
            tests = self._edits.new.definitions(path)
            self._has_one_that_counts[path] = any(map(self._counts, tests))
        return self._has_one_that_counts[path]

    def _cover(self, old: TestSource, tests: Iterable[TestSource]) -> bool:
        edit = self._edits.of(old)
        itself = None if edit.guessed else edit.successor
        counting = (each for each in tests if each is not itself and self._counts(each))
        others = [each.checks for each in self._edits.peers(old, counting)]
        return bool(others) and self._edits.comparison.same_checks(old.checks, others)

    def _likely_twins(self, old: TestSource) -> Iterator[TestSource]:
        """Tests that hold the longest of this one's values."""
        longest = max(sorted(old.checks.values or old.checks.calls), key=len, default="")
        needle = longest.lstrip("@").partition("\n")[0]
        paths = [old.path]
        if needle and self._searches < _MOST_SEARCHES:
            self._searches += 1
            language = language_of(old.path)
            endings = tuple(language.suffixes) if language else ("",)
            paths += filter(is_test_path, self._edits.split.head.grep(needle, endings=endings))
        tests = self._edits.new.definitions_in(list(dict.fromkeys(paths))[:_MOST_FILES_SEARCHED])
        return islice((each for each in tests if needle in each.text or not each.node), _MOST_TWINS)
