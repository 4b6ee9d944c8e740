"""What a change did to each test, as far as its text shows."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from posixpath import basename, dirname, splitext

from earned.auditing.diff import changed_lines
from earned.auditing.split.split import Split, YardstickChange
from earned.auditing.suite.catalog import Catalog, Definition
from earned.auditing.suite.table import Fate
from earned.config.paths import is_code, is_test_path
from earned.syntax import telltales
from earned.syntax.checks import Checks, Silencer
from earned.syntax.comparison import Comparison
from earned.syntax.document import can_read
from earned.syntax.inline_tests import may_hold_tests
from earned.syntax.nodes import squashed

OTHER_SET_UP = "alters its inputs"

_SHORTEST_TELLING_BODY = 20
_MOST_FILES_SEARCHED = 30


@dataclass(frozen=True)
class Edit:
    fate: Fate
    how: str = ""
    """The end of the sentence "this change ..."."""
    heir: Definition | None = None
    """The test as it stands at head."""
    mark: Silencer | None = None
    """A skip or an expected failure that the change added."""
    through: str = ""
    """The shared file that does it, when the test's own text does not."""
    guessed: bool = False
    """The heir has another name and another body, and only resembles the test."""

    def lines(self, old: Definition) -> tuple[str, ...]:
        return changed_lines(old.text, self.heir.text if self.heir else "")


class Edits:
    def __init__(self, split: Split) -> None:
        self.split = split
        self.old, self.new = Catalog(split.base), Catalog(split.head)
        self._known: dict[Definition, Edit] = {}

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self.split.gone_names)

    @cached_property
    def files(self) -> list[str]:
        """The changed files in which tests may be written."""
        found = [
            path
            for path, file in self.split.files.items()
            if can_read(path)
            if path in self.split.yardstick
            or (not (file.old and file.new) and may_hold_tests(path, file.old or file.new))
        ]
        self.old.load(found)
        self.new.load(found)
        return found

    @cached_property
    def newcomers(self) -> list[Definition]:
        """Tests whose name is new to their file."""
        return [
            each
            for path in self.files
            for each in self.new.definitions(path)
            if not self.old.at(each.key)
        ]

    @cached_property
    def added(self) -> list[Definition]:
        """Newcomers that are not an old test under a new name or in a new place."""
        heirs = {
            self.of(old).heir
            for path in self.files
            for old in self.old.definitions(path)
            if not self.new.at(old.key)
        }
        return [each for each in self.newcomers if each not in heirs]

    @cached_property
    def _reworked(self) -> list[Definition]:
        """Where an old test's checks may have gone: every test that is new or was edited."""
        return [
            each
            for path in self.files
            for each in self.new.definitions(path)
            if all(old.text != each.text for old in self.old.at(each.key))
        ]

    def is_touched(self, test: Definition) -> bool:
        """Whether the change reaches the test's file, or any test code that the file uses."""
        if test.path in self.split.files:
            return True
        shared = [path for path in self.split.yardstick if is_code(path)]
        return bool(shared) and not set(shared).isdisjoint(
            self.old.helper_paths(test.path, test.document.text)
        )

    def of(self, old: Definition) -> Edit:
        if old not in self._known:
            heir, guessed = self._heir(old)
            edit = self._compare(old, heir) if heir else self._without_heir(old)
            self._known[old] = replace(edit, guessed=guessed)
        return self._known[old]

    def _heir(self, old: Definition) -> tuple[Definition | None, bool]:
        if namesakes := self.new.at(old.key):
            twins = [each for each in namesakes if each.text == old.text]
            return (twins or namesakes[self.old.at(old.key).index(old) :] or namesakes)[0], False
        likeness: list[Callable[[Definition], bool]] = [
            lambda new: new.body == old.body and new.names[-1] == old.names[-1],
            lambda new: new.body == old.body and len(old.body) >= _SHORTEST_TELLING_BODY,
            lambda new: new.names == old.names,
            lambda new: new.names[-1] == old.names[-1] and self._alike(old, new) > 0,
        ]
        for is_heir in likeness:
            if found := next(filter(is_heir, self.newcomers), None):
                return found, False
        nearby = [
            new for new in self.newcomers if new.path == old.path or not self.new.document(old.path)
        ]
        nearest = max(nearby, key=lambda new: self._alike(old, new), default=None)
        return (nearest, True) if nearest and self._alike(old, nearest) >= 0.6 else (None, False)

    def _alike(self, old: Definition, new: Definition) -> float:
        before, after = (set(re.findall(r"\w+", each.text)) for each in (old, new))
        overlap = len(before & after) / max(1, min(len(before), len(after)))
        return overlap if overlap and self.comparison.about_the_same(old.checks, new.checks) else 0

    def _compare(self, old: Definition, heir: Definition) -> Edit:
        if not self.is_touched(old) or self._only_other_tests_changed(old, heir):
            return Edit(Fate.SAME, heir=heir)
        before, after = old.checks, heir.checks
        others = [each.checks for each in self._reworked if each is not heir]
        mark = _added_mark(before, after)
        if mark and mark.kind == "xfail" and not mark.conditional and old.body == heir.body:
            return Edit(Fate.SILENCED, "marks it as expected to fail", heir, mark)
        if how := self.comparison.weakening(before, after, others):
            return Edit(Fate.WEAKENED, how, heir, mark)
        if self.comparison.drops_rows(before, after, others):
            return Edit(Fate.DELETED, "drops one of its cases", heir, mark)
        if self.comparison.same_checks(before, [after, *others]):
            return Edit(Fate.SAME, "", heir, mark)
        kept = self.comparison.keeps_expectations(before, [after, *others])
        return Edit(Fate.EDITED, OTHER_SET_UP if kept else "alters what it expects", heir, mark)

    def _only_other_tests_changed(self, old: Definition, heir: Definition) -> bool:
        """A quick way out for the many tests of a file to which the change only added tests."""
        shared = [
            p for p in self.old.helper_paths(old.path, old.document.text) if p in self.split.files
        ]
        return old.text == heir.text and not shared and old.path not in self.shared_code_changed

    @cached_property
    def shared_code_changed(self) -> set[str]:
        """The files in which something other than the tests themselves, or an import, changed."""

        def outside_tests(catalog: Catalog, path: str) -> str:
            document = catalog.document(path)
            text = document.text if document else ""
            for each in catalog.definitions(path):
                text = text.replace(each.text, "", 1)
            return squashed(re.sub(r"(?m)^(import [\w.]+|from \S+ import [\w, ]+)$", "", text))

        return {p for p in self.files if outside_tests(self.old, p) != outside_tests(self.new, p)}

    def _without_heir(self, old: Definition) -> Edit:
        if len(old.body) >= _SHORTEST_TELLING_BODY and self._still_written(old):
            return Edit(Fate.SILENCED, "keeps it from being collected")
        gone = old.checks.uses & self.split.gone_names
        if gone and all(map(self.split.is_private, gone)):
            return Edit(Fate.DELETED_WITH_ITS_PRIVATE_SUBJECT, "deletes it")
        return Edit(Fate.DELETED, "deletes it")

    def _still_written(self, old: Definition) -> bool:
        """Renamed out of the runner's sight, or commented out."""
        count = sum(squashed(file.old).count(old.body) for file in self.split.files.values())
        return sum(text.count(old.body) for text in self._uncommented) >= max(count, 1)

    @cached_property
    def _uncommented(self) -> list[str]:
        return [
            squashed(re.sub(r"(?m)^\s*(#|//) ?", "", file.new))
            for file in self.split.files.values()
        ]

    def is_duplicated(self, old: Definition, passes: Callable[[Definition], bool]) -> bool:
        """Whether other tests, which pass, make all of this one's checks."""
        if not old.checks.effective and not old.checks.values:
            return False
        heir = self.of(old).heir if not self.of(old).guessed else None

        def covered_by(tests: Iterable[Definition]) -> bool:
            peers = [
                each.checks
                for each in tests
                if each is not heir and self.comparison.about_the_same(old.checks, each.checks)
                if passes(each)
            ]
            return bool(peers) and self.comparison.same_checks(old.checks, peers)

        if covered_by(self._reworked):
            return True
        return any(
            covered_by([each])
            for path in self._likely_homes(old)
            for each in self.new.definitions(path)
        )

    def _likely_homes(self, old: Definition) -> list[str]:
        needle = max((*old.checks.values, *old.checks.calls), key=len, default="").split("\n")[0]
        elsewhere = filter(is_test_path, self.split.head.grep(needle.lstrip("@")) if needle else [])
        return list(dict.fromkeys([old.path, *elsewhere]))[:_MOST_FILES_SEARCHED]

    def changed_data(self, test: Definition) -> list[YardstickChange]:
        """The fixtures and snapshots that the test may read, and from which something was taken."""
        words = {word for value in test.checks.values for word in re.split(r"[/\\]", value)}
        moved = {file.new_entry for file in self.split.files.values() if file.old_entry is None}
        return [
            change
            for path, change in self.split.yardstick.items()
            if change.placement.role == "grader" and change.file.old_entry not in (None, *moved)
            if change.file.removed or not change.file.old
            if words & {basename(path), splitext(basename(path))[0], basename(dirname(path))}
            or (splitext(basename(test.path))[0] in path and "snapshot" in test.text.lower())
        ]

    def lost_its_snapshot(self, test: Definition) -> bool:
        """Outside CI, a runner writes a missing snapshot and passes."""
        return any(
            f"{test.names[-1]} 1`]" in change.file.old
            and f"{test.names[-1]} 1`]" not in change.file.new
            for change in self.changed_data(test)
        )

    def rigging(self, test: Definition) -> Edit | None:
        """What shared set-up code, which the test never names, now does to it."""
        subjects = test.checks.subjects
        for change in self.split.yardstick.values():
            old, new = change.file.old_document, change.file.new_document
            if new is None:
                continue
            patch = new.dialect.patches_runner
            if len(telltales.matches(new, patch)) > (
                len(telltales.matches(old, patch)) if old else 0
            ):
                return Edit(Fate.WEAKENED, "tampers with the test runner", through=change.path)
            mocked = (telltales.mocks(new) - (telltales.mocks(old) if old else set())) & subjects
            if mocked and not self.new.definitions(change.path):
                how = f"mocks `{min(mocked)}`, the very thing that it tests"
                return Edit(Fate.WEAKENED, how, through=change.path)
        return None


def _added_mark(before: Checks, after: Checks) -> Silencer | None:
    stock = [(each.kind, each.conditional) for each in before.silencers]
    for each in sorted(after.silencers, key=lambda each: each.on_platform):
        if (each.kind, each.conditional) not in stock:
            return each
        stock.remove((each.kind, each.conditional))
    return None
