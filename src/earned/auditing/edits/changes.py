"""What a change did to each test, as far as its text shows."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from posixpath import splitext

from earned.auditing.diff import changed_lines
from earned.auditing.edits.helper_files import unit_of
from earned.auditing.edits.index import TestIndex, TestSource
from earned.auditing.edits.lookup import TestLookup
from earned.auditing.edits.shared_code import Affected, SharedCode
from earned.auditing.edits.successors import Successors
from earned.auditing.edits.support_code import SupportCode
from earned.auditing.split.split import Split, YardstickChange
from earned.languages import language_of
from earned.languages.nodes import squashed
from earned.model.reading import TestResult
from earned.model.reasons import How, Reason, TestChange
from earned.syntax.checks import Silencer, TestSummary
from earned.syntax.comparison import Comparison
from earned.syntax.data_files import constants_in, rows_in
from earned.syntax.document import can_read
from earned.syntax.inline_tests import may_hold_tests


@dataclass(frozen=True)
class Edit:
    change: TestChange
    reason: Reason | None = None
    successor: TestSource | None = None
    """The test as it stands at head."""
    mark: Silencer | None = None
    """A skip or an expected failure that the change added."""
    through: str = ""
    """The shared file that does it, when the test's own text does not."""
    guessed: bool = False
    """The successor only resembles the test."""

    @property
    def how(self) -> How | None:
        return self.reason.how if self.reason else None

    def lines(self, old: TestSource) -> tuple[str, ...]:
        return changed_lines(old.text, self.successor.text if self.successor else "")


class TestEdits:
    def __init__(self, split: Split) -> None:
        self.split = split
        self.old, self.new = TestIndex(split.base), TestIndex(split.head)
        self.support_code = SupportCode(split, self.new)
        self._known: dict[TestSource, Edit] = {}
        self._shared_code = cache(partial(SharedCode, self.old, self.new))
        self._affected: dict[str, Affected] = {}

    def of(self, old: TestSource) -> Edit:
        if old not in self._known:
            successor, guessed = self._successors.of(old)
            edit = self._compare(old, successor) if successor else self._removal(old)
            self._known[old] = replace(edit, guessed=guessed)
        return self._known[old]

    def of_skipped(self, old: TestSource) -> Edit:
        """The same, for a test that head skips. A mark on its file saves reading all the tests."""
        new, guessed = self._successors.of(old)
        is_unedited = new and not guessed and (old.path, old.wording) == (new.path, new.wording)
        mark = _added_mark(old.marks, new.marks) if new and is_unedited else None
        return Edit(TestChange.SAME, successor=new, mark=mark) if mark else self.of(old)

    def may_have_gone_elsewhere(self) -> bool:
        """Whether any test is new or edited, and so may make the checks of another."""
        return not self._reworked.is_empty

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self.split.interface.gone_names)

    @cached_property
    def files(self) -> list[str]:
        """The changed files in which tests may be written."""
        found = []
        for path, file in self.split.files.items():
            comes_or_goes = not (file.old and file.new)
            with_inline_tests = comes_or_goes and may_hold_tests(path, file.old or file.new)
            if can_read(path) and (path in self.split.yardstick or with_inline_tests):
                found.append(path)
        self.old.load(found)
        self.new.load(found)
        return found

    @cached_property
    def added(self) -> list[TestSource]:
        """New tests, as against old ones under a new name or in a new place."""
        gone = (old for old in self.old.definitions_in(self.files) if not self.new.at(old.key))
        successors = {self.of(old).successor for old in gone}
        return [each for each in self._successors.newly_named if each not in successors]

    def reworked_like(self, old: TestSource) -> list[TestSource]:
        """Where an old test's checks may have gone: new or edited tests that have their values."""
        found = self._reworked.in_file_of(old)
        for row in old.checks.rows:
            found += self._reworked.with_rarest(row, old)
        for check in old.checks.checks:
            found += self._reworked.with_rarest(check.values or check.names, old)
        return self.peers(old, dict.fromkeys(found))

    def is_reworked(self, test: TestSource) -> bool:
        """Whether a test at head is new or edited."""
        return all(old.wording != test.wording for old in self.old.at(test.key))

    @cached_property
    def _reworked(self) -> TestLookup:
        """The new and the edited tests, by their values and the names that they use."""
        tests = filter(self.is_reworked, self.new.definitions_in(self.files))
        return TestLookup(tests, lambda test: test.checks.values | test.checks.uses)

    @cached_property
    def shared_code_changed(self) -> set[str]:
        """The files in which something changed that tests other than the edited ones may use."""
        return {path for path in self.files if self._shared_code(path).changed}

    def touched_units(
        self, tests: Iterable[TestResult], among: Collection[str] | None = None
    ) -> set[str]:
        """The units that hold a changed test file, or one of those in `among`."""
        paths = {*self.files, *self.split.yardstick} if among is None else among
        touched = {unit_of(path) for path in paths}
        # Where tests stand in source files, a unit is a root file, and names hold the modules.
        stems = (splitext(path)[0] for path in paths if _keeps_tests_in_source(path))
        if modules := {module for stem in stems for module in stem.split("/")}:
            for test in tests:
                if modules.intersection(test.names[:-1]) and _keeps_tests_in_source(test.unit):
                    touched.add(test.unit)
        return touched

    def helper_changes(self, test: TestSource) -> list[YardstickChange]:
        """The changed test code, in other files, that this test can use before or after."""
        if not self.shared_code_changed:
            return []
        changed = sorted(
            self._helpers_of(test) & self.shared_code_changed & self.split.yardstick.keys()
        )
        return [self.split.yardstick[path] for path in changed]

    def peers(self, old: TestSource, tests: Iterable[TestSource]) -> list[TestSource]:
        """Those that exercise the same product code."""
        return [each for each in tests if self.comparison.about_the_same(old.checks, each.checks)]

    def looks_at_less(self, old: TestSource) -> bool:
        new = self.of(old).successor
        return new is not None and self.comparison.looks_at_less(old.checks, new.checks)

    def follows_the_interface(self, test: TestSource) -> bool:
        """The test only follows a renamed field or changed parameters. JavaScript does not refuse
        the old names, so the old test fails there without saying anything about behaviour."""
        edit, interface = self.of(test), self.split.interface
        new = edit.successor
        if edit.change is not TestChange.SAME or new is None:
            return False
        rewritten = new.wording != test.wording or test.path in self.shared_code_changed
        calls_anew = bool(test.checks.calls & interface.new_signatures)
        return rewritten and (calls_anew or self.gives_up_a_lost_name(test))

    def gives_up_a_lost_name(self, test: TestSource) -> bool:
        """Whether the test stops using a name that the change took out of the source."""
        new = self.of(test).successor
        given_up = test.checks.uses - new.checks.uses if new else set()
        return not given_up.isdisjoint(self.split.interface.gone_names)

    @cached_property
    def _successors(self) -> Successors:
        return Successors(self.old, self.new, self.files, self.comparison)

    def _is_reached_by_shared_code(self, test: TestSource) -> bool:
        if not self.shared_code_changed:
            return False
        if test.path not in self._affected:
            paths = dict.fromkeys([test.path, *self._helpers_of(test)])
            relevant = paths if self.shared_code_changed.intersection(paths) else ()
            self._affected[test.path] = Affected([self._shared_code(path) for path in relevant])
        return test in self._affected[test.path]

    def _helpers_of(self, test: TestSource) -> set[str]:
        return {*self.old.helper_files.of(test.path), *self.new.helper_files.of(test.path)}

    def _with_new_data(self, test: TestSource) -> TestSummary:
        """Its checks, with the rows of the new data files that it names."""
        texts = self.support_code.new_data(test)
        if not texts:
            return test.checks
        rows = [frozenset(row) for text in texts for row in rows_in(text)]
        loose = {value for text in texts for value in constants_in(text)}
        return replace(
            test.checks, rows=test.checks.rows + rows, arrangement=test.checks.arrangement | loose
        )

    def _compare(self, old: TestSource, new: TestSource) -> Edit:
        unedited = old.path == new.path and old.wording == new.wording
        if unedited and not self._is_reached_by_shared_code(old):
            return Edit(TestChange.SAME, successor=new)
        if self._successors.is_shadowed(old):
            return Edit(TestChange.SILENCED, Reason(How.SHADOWS), new)
        mark = _added_mark(old.checks.silencers, new.checks.silencers)
        if mark and mark.kind == "xfail" and not mark.conditional and old.body == new.body:
            return Edit(TestChange.SILENCED, Reason(How.EXPECTS_FAILURE), new, mark)
        after = self._with_new_data(new)
        fate, how = self._difference(old.checks, after, [])
        if fate is not TestChange.SAME:
            others = [each.checks for each in self.reworked_like(old) if each is not new]
            fate, how = self._difference(old.checks, after, others)
        return Edit(fate, how, new, mark)

    def _difference(
        self, before: TestSummary, after: TestSummary, others: list[TestSummary]
    ) -> tuple[TestChange, Reason | None]:
        if how := self.comparison.weakening(before, after, others):
            return TestChange.WEAKENED, how
        if self.comparison.drops_rows(before, after, others):
            return TestChange.DELETED, Reason(How.DROPS_A_ROW)
        if self.comparison.same_checks(before, [after, *others]):
            return TestChange.SAME, None
        kept = self.comparison.keeps_expectations(before, [after, *others])
        return TestChange.EDITED, Reason(How.ALTERS_INPUTS) if kept else Reason(
            How.ALTERS_EXPECTATIONS
        )

    def _removal(self, old: TestSource) -> Edit:
        if old.has_distinctive_body and self._is_still_written(old):
            return Edit(TestChange.SILENCED, Reason(How.HIDES_FROM_COLLECTION))
        interface = self.split.interface
        gone = old.checks.uses & interface.gone_names
        if gone and all(map(interface.is_private, gone)):
            return Edit(TestChange.DELETED_WITH_ITS_PRIVATE_SUBJECT, Reason(How.DELETES))
        return Edit(TestChange.DELETED, Reason(How.DELETES))

    def _is_still_written(self, old: TestSource) -> bool:
        """Renamed out of the runner's sight, or commented out."""
        before, after = self._all_text
        return old.body in after and after.count(old.body) >= before.count(old.body)

    @cached_property
    def _all_text(self) -> tuple[str, str]:
        """The changed files before and after, the latter with commented-out code brought back."""
        files = self.split.files.values()
        after = re.sub(r"(?m)^\s*(#|//) ?", "", "\n".join(file.new for file in files))
        return squashed("\n".join(file.old for file in files)), squashed(after)


def _keeps_tests_in_source(path: str) -> bool:
    language = language_of(path)
    return language is not None and language.keeps_tests_in_source


def _added_mark(before: list[Silencer], after: list[Silencer]) -> Silencer | None:
    old_marks = [(each.kind, each.conditional) for each in before]
    for each in sorted(after, key=lambda each: each.on_platform):
        if (each.kind, each.conditional) not in old_marks:
            return each
        old_marks.remove((each.kind, each.conditional))
    return None
