"""What a change did to each test, as far as its text shows."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from posixpath import basename, dirname, splitext

from earned.auditing.diff import changed_lines
from earned.auditing.split.split import Split, YardstickChange
from earned.auditing.suite.catalog import Catalog, Definition, unit_of
from earned.auditing.suite.shared_code import shared_code_differs
from earned.auditing.suite.table import Fate
from earned.config.paths import is_test_path
from earned.model.reading import TestResult
from earned.syntax import telltales
from earned.syntax.checks import Checks, Silencer
from earned.syntax.comparison import Comparison
from earned.syntax.document import can_read
from earned.syntax.inline_tests import may_hold_tests
from earned.syntax.nodes import squashed

DROPS_A_ROW = "drops one of its cases"
OTHER_SET_UP = "alters its inputs"

_SHORTEST_TELLING_BODY = 20
_MOST_SEARCHES = 20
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
        self._duplicated: dict[Definition, bool] = {}
        self._searches = 0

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
            if all(old.wording != each.wording for old in self.old.at(each.key))
        ]

    def touched_units(
        self, tests: Iterable[TestResult], among: Collection[str] | None = None
    ) -> set[str]:
        """The units that hold a changed test file, or one of those in `among`."""
        paths = {*self.files, *self.split.yardstick} if among is None else among
        touched = {unit_of(path) for path in paths}
        # A Cargo target is named after its root file, and its modules are in the tests' names.
        parts = (part for path in paths if path.endswith(".rs") for part in path.split("/"))
        if modules := {part.removesuffix(".rs") for part in parts}:
            touched |= {
                t.unit
                for t in tests
                if t.unit.endswith(".rs") and modules.intersection(t.names[:-1])
            }
        return touched

    def helper_changes(self, test: Definition) -> list[YardstickChange]:
        """The changed test code, in other files, that this test can use before or after."""
        if not self.shared_code_changed:
            return []
        helpers = {*self.old.helper_paths(test.path), *self.new.helper_paths(test.path)}
        changed = sorted(helpers & self.shared_code_changed & self.split.yardstick.keys())
        return [self.split.yardstick[path] for path in changed]

    def of(self, old: Definition) -> Edit:
        if old not in self._known:
            heir, guessed = self._heir(old)
            edit = self._compare(old, heir) if heir else self._without_heir(old)
            self._known[old] = replace(edit, guessed=guessed)
        return self._known[old]

    def _heir(self, old: Definition) -> tuple[Definition | None, bool]:
        if namesakes := self.new.at(old.key):
            if self._is_shadowed(old):
                return namesakes[-1], False
            twins = [each for each in namesakes if each.text == old.text]
            return (twins or namesakes[self.old.at(old.key).index(old) :] or namesakes)[0], False
        same_body = self._newcomers_by["body"].get(old.body, [])
        same_name = self._newcomers_by["name"].get(old.names[-1], [])
        likeliest_first = chain(
            (new for new in same_body if new in same_name),
            same_body if len(old.body) >= _SHORTEST_TELLING_BODY else (),
            (new for new in same_name if new.names == old.names),
            (new for new in same_name if self._alike(old, new)),
        )
        if found := next(likeliest_first, None):
            return found, False
        nearby = [
            new for new in self.newcomers if new.path == old.path or not self.new.document(old.path)
        ]
        nearest = max(nearby, key=lambda new: self._alike(old, new), default=None)
        return (nearest, True) if nearest and self._alike(old, nearest) >= 0.6 else (None, False)

    def _is_shadowed(self, old: Definition) -> bool:
        """In Python, a later function of the same name takes the earlier one's place."""
        before, after = self.old.at(old.key), self.new.at(old.key)
        kept = any(each.wording == old.wording for each in after[:-1])
        return (
            old.path.endswith(".py")
            and kept
            and before[-1] is old
            and after[-1].wording != old.wording
        )

    def _alike(self, old: Definition, new: Definition) -> float:
        before, after = (set(re.findall(r"\w+", each.text)) for each in (old, new))
        overlap = len(before & after) / max(1, min(len(before), len(after)))
        return overlap if overlap and self.comparison.about_the_same(old.checks, new.checks) else 0

    @cached_property
    def _newcomers_by(self) -> dict[str, dict[str, list[Definition]]]:
        index: dict[str, dict[str, list[Definition]]] = {"body": {}, "name": {}}
        for each in self.newcomers:
            index["body"].setdefault(each.body, []).append(each)
            index["name"].setdefault(each.names[-1], []).append(each)
        return index

    def _compare(self, old: Definition, heir: Definition) -> Edit:
        unmoved = old.path == heir.path and old.wording == heir.wording
        if unmoved and old.path not in self.shared_code_changed and not self.helper_changes(old):
            return Edit(Fate.SAME, heir=heir)
        mark = _added_mark(old.checks, heir.checks)
        if self._is_shadowed(old):
            return Edit(Fate.SILENCED, "hides it behind another test of the same name", heir)
        if mark and mark.kind == "xfail" and not mark.conditional and old.body == heir.body:
            return Edit(Fate.SILENCED, "marks it as expected to fail", heir, mark)
        fate, how = self._difference(old.checks, heir.checks, [])
        if fate is not Fate.SAME:
            others = [each.checks for each in self._peers(old, self._reworked) if each is not heir]
            fate, how = self._difference(old.checks, heir.checks, others)
        return Edit(fate, how, heir, mark)

    def _difference(self, before: Checks, after: Checks, others: list[Checks]) -> tuple[Fate, str]:
        if how := self.comparison.weakening(before, after, others):
            return Fate.WEAKENED, how
        if self.comparison.drops_rows(before, after, others):
            return Fate.DELETED, DROPS_A_ROW
        if self.comparison.same_checks(before, [after, *others]):
            return Fate.SAME, ""
        kept = self.comparison.keeps_expectations(before, [after, *others])
        return Fate.EDITED, OTHER_SET_UP if kept else "alters what it expects"

    def _peers(self, old: Definition, tests: Iterable[Definition]) -> list[Definition]:
        return [each for each in tests if self.comparison.about_the_same(old.checks, each.checks)]

    @cached_property
    def shared_code_changed(self) -> set[str]:
        """The files in which something changed that tests other than the edited ones may use."""
        return {path for path in self.files if shared_code_differs(self.old, self.new, path)}

    def _without_heir(self, old: Definition) -> Edit:
        if len(old.body) >= _SHORTEST_TELLING_BODY and self._still_written(old):
            return Edit(Fate.SILENCED, "keeps it from being collected")
        gone = old.checks.uses & self.split.gone_names
        if gone and all(map(self.split.is_private, gone)):
            return Edit(Fate.DELETED_WITH_ITS_PRIVATE_SUBJECT, "deletes it")
        return Edit(Fate.DELETED, "deletes it")

    def _still_written(self, old: Definition) -> bool:
        """Renamed out of the runner's sight, or commented out."""
        before, after = self._all_text
        return after.count(old.body) >= max(before.count(old.body), 1)

    @cached_property
    def _all_text(self) -> tuple[str, str]:
        """The changed files before and after, the latter with commented-out code brought back."""
        files = self.split.files.values()
        after = re.sub(r"(?m)^\s*(#|//) ?", "", "\n".join(file.new for file in files))
        return squashed("\n".join(file.old for file in files)), squashed(after)

    def is_duplicated(self, old: Definition, passes: Callable[[Definition], bool]) -> bool:
        """Whether other tests, which pass, make all of this one's checks."""
        if not old.checks.effective and not old.checks.values:
            return False
        heir = None if self.of(old).guessed else self.of(old).heir

        def covered_by(tests: Iterable[Definition]) -> bool:
            peers = [
                each.checks for each in self._peers(old, tests) if each is not heir and passes(each)
            ]
            return bool(peers) and self.comparison.same_checks(old.checks, peers)

        if old not in self._duplicated:
            self._duplicated[old] = covered_by(self._reworked) or any(
                covered_by([each]) for each in self._likely_twins(old)
            )
        return self._duplicated[old]

    def _likely_twins(self, old: Definition) -> Iterator[Definition]:
        """Tests that hold the most telling of this one's values."""
        needle = (
            max(old.checks.values or old.checks.calls, key=len, default="")
            .lstrip("@")
            .split("\n")[0]
        )
        self._searches += 1
        searching = needle and self._searches <= _MOST_SEARCHES
        elsewhere = filter(is_test_path, self.split.head.grep(needle) if searching else [])
        for path in list(dict.fromkeys([old.path, *elsewhere]))[:_MOST_FILES_SEARCHED]:
            yield from (
                each for each in self.new.definitions(path) if needle in each.text or not each.node
            )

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

    def follows_the_interface(self, test: Definition) -> bool:
        """The test only follows a renamed field or changed parameters. JavaScript does not refuse
        the old names, so the old test fails there without saying anything about behaviour."""
        edit, split = self.of(test), self.split
        if edit.fate is not Fate.SAME or edit.heir is None:
            return False
        rewritten = edit.heir.wording != test.wording or test.path in self.shared_code_changed
        renamed = (test.checks.uses - edit.heir.checks.uses) & split.gone_names
        return rewritten and bool(renamed or test.checks.calls & split.new_signatures)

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
            if len(telltales.runner_patches(new)) > len(
                telltales.runner_patches(old) if old else []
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
