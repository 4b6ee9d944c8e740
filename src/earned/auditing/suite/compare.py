"""Following each test from base through the proof to head."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from earned.auditing.edits.changes import Edit, TestEdits
from earned.auditing.edits.duplicates import Duplicates
from earned.auditing.edits.helper_files import unit_of
from earned.auditing.edits.index import TestIndex, TestSource
from earned.auditing.suite.observed import Observation, edit_as_observed
from earned.auditing.suite.results import ALL_UNITS, CellResults, MeasuredCell, state_of
from earned.auditing.suite.rows import pair_rows
from earned.auditing.suite.table import Case, State, decide
from earned.measure.steadiness import Steadiness, Tally
from earned.model.reading import Outcome, TestResult
from earned.model.reasons import How, Reason, TestChange
from earned.model.verdict import Verdict

Name = tuple[str, tuple[str, ...]]
"""A unit and the names in it: one test function, with all its rows."""
Groups = dict[TestSource | Name, list[TestResult]]

_NOT_RUN = (TestChange.SILENCED, TestChange.SKIPPED_HERE)


@dataclass(eq=False)
class TestComparison:
    """How one test, or one row of it, fared in each cell."""

    test: TestResult
    """Its identity at base, or at head for a new test."""
    case: Case
    base: TestResult | None = None
    proof: TestResult | None = None
    head: TestResult | None = None
    definition: TestSource | None = None
    edit: Edit = field(default_factory=lambda: Edit(TestChange.SAME))
    failures_in_runs: Tally = field(default_factory=Tally)
    """In the cell where it failed, if it was run again there."""
    superseded_by: Sequence[TestResult] = ()
    """The tests that are added, edited or deleted for the part of the change that breaks it."""

    @property
    def name(self) -> str:
        return self.test.name

    @property
    def place(self) -> str:
        """Where it is written now, or else where it was."""
        written = self.edit.successor or self.definition
        return f"{written.path}:{written.line}" if written else self.test.unit

    @property
    def is_a_fix(self) -> bool:
        """Whether it was red, and the source turned it green."""
        case = self.case
        if not case.base.is_red or case.change.is_red or case.change in _NOT_RUN:
            return False
        is_gone = self.head is None and case.change not in (TestChange.SAME, TestChange.EDITED)
        if (is_gone and not case.duplicated) or case.quarantined:
            return False
        return case.steadiness is Steadiness.STEADY and decide(case) is Verdict.PASS

    def confirm_weakened(self) -> None:
        """Note that the edited test passes on the old source too, so it is blind to the change."""
        if self.case.change is not TestChange.WEAKENED:
            loosened = Reason(How.LOOSENS_AN_ASSERTION)
            self.edit = replace(self.edit, change=TestChange.WEAKENED, reason=loosened)
        self.case = replace(self.case, change=TestChange.WEAKENED, passes_in_control=True)


@dataclass
class Comparisons:
    judged: list[TestComparison] = field(default_factory=list)
    """Leaves out the tests that pass everywhere, in files that the change left alone."""
    added: list[TestResult] = field(default_factory=list)
    unreached: int = 0
    """Tests that head did not get to, because it stopped at a failure."""


def compare_tests(
    base: CellResults, proof: MeasuredCell, head: CellResults, edits: TestEdits
) -> Comparisons:
    """Match each old test with what it became, and list the tests that are new."""
    return _Matcher(base, proof, head, edits).run()


class _Matcher:
    def __init__(
        self, base: CellResults, proof: MeasuredCell, head: CellResults, edits: TestEdits
    ) -> None:
        self._base, self._proof, self._head, self._edits = base, proof, head, edits
        self._found = Comparisons()
        self._duplicates = Duplicates(edits, self._passes_at_head)
        self._matched_at_head: set[str] = set()
        self._old = self._old_tests()
        worth_comparing = self._worth_comparing()
        self._old_groups = _grouped(edits.old, self._old.values(), worth_comparing)
        self._new_groups = _grouped(edits.new, head.by_id.values(), worth_comparing)

    def run(self) -> Comparisons:
        for key, rows in self._old_groups.items():
            self._follow(key if isinstance(key, TestSource) else None, rows)
        for key, rows in self._new_groups.items():
            for test in rows:
                if test.id not in self._matched_at_head:
                    self._add_new(key if isinstance(key, TestSource) else None, test)
        self._add_units_that_never_load()
        return self._found

    def _old_tests(self) -> dict[str, TestResult]:
        """Return those that base ran, and those that it could not load or did not reach."""
        tests = dict(self._base.by_id)
        proof = self._proof.results
        base_stopped_early = self._base.stopped_before(self._head) and proof is not self._head
        for test in proof.by_id.values():
            if test.id in self._base.by_id:
                continue
            if unbuilt := self._base.outcome_of(test):
                tests[test.id] = unbuilt
            elif base_stopped_early and test.outcome.red:
                tests[test.id] = test
        known_units = {test.unit for test in tests.values()}
        for unit, error in self._base.unbuilt.items():
            if self._head.load_error(unit) is None:
                written = self._written_in(unit, error)
                tests |= {test.id: test for test in written if test.unit not in known_units}
        return tests

    def _written_in(self, unit: str, error: str) -> Iterable[TestResult]:
        """Yield the tests in the text of a unit that no runner could load."""
        index = self._edits.old
        for path in self._edits.files if unit == ALL_UNITS else index.files_of(unit):
            for each in index.definitions(path):
                yield TestResult(
                    id="::".join((path, *each.names)),
                    unit=unit_of(path),
                    names=each.names,
                    outcome=Outcome.UNBUILT,
                    message=error,
                    doctest=each.node is None,
                    lacks=self._base.reading.unbuilt_lacks.get(unit, ""),
                )

    def _add_units_that_never_load(self) -> None:
        """Each stands for all of its tests, since no run has named them."""
        for unit in sorted(self._base.unbuilt.keys() & self._head.unbuilt.keys()):
            whole = TestResult(id=unit, unit=unit, names=(), outcome=Outcome.UNBUILT)
            before, after = self._base.outcome_of(whole), self._head.outcome_of(whole)
            case = Case(State.UNBUILT, State.UNBUILT, TestChange.RED)
            self._found.judged.append(TestComparison(before or whole, case, before, None, after))

    def _worth_comparing(self) -> set[Name]:
        """Return all but the tests that fare alike everywhere, in files that were left alone."""
        every = [*self._old.values(), *self._head.by_id.values()]
        touched = self._edits.touched_units(every)
        quiet = {id for id, test in self._old.items() if self._is_uneventful(test, touched)}
        return {(test.unit, test.names) for test in every if test.id not in quiet}

    def _is_uneventful(self, test: TestResult, touched_units: set[str]) -> bool:
        now = self._head.by_id.get(test.id)
        if now is None or test.unit in touched_units or test.outcome.red:
            return False
        return now.outcome is test.outcome and state_of(self._in_proof(test)) is state_of(test)

    def _in_proof(self, test: TestResult) -> TestResult | None:
        """Head speaks for the tests that the proof had no need to run."""
        was_asked_for = test.unit in self._base.unbuilt or not self._proof.left_out(test)
        return (self._proof.results if was_asked_for else self._head).outcome_of(test)

    def _follow(self, definition: TestSource | None, rows: list[TestResult]) -> None:
        """Compare every row of one old test."""
        written = self._as_written(definition, rows)
        successors = self._successor_rows(written, rows[0])
        paired = pair_rows(rows, successors, ids_hold=written.change is TestChange.SAME)
        is_no_longer_written = definition is not None and written.successor is None
        for test in rows:
            now = paired.get(test.id) or self._head.by_id.get(test.id)
            if now is None and not is_no_longer_written:
                now = self._head.outcome_of(test)
            if now:
                self._matched_at_head.add(now.id)
            elif self._head.stopped_before(self._base) and written.change is TestChange.SAME:
                self._found.unreached += 1
                continue
            proof = self._in_proof(test)
            if proof is None and now and self._proof.results is self._head:
                proof = now  # The row's id differs from run to run.
            unheeded = self._is_unheeded(test)
            seen = Observation(test, proof, now, definition, len(rows), successors, unheeded)
            edit = edit_as_observed(seen, written, self._edits)
            case = self._with_excuses(
                definition, Case(state_of(test), state_of(proof), edit.change)
            )
            self._found.judged.append(
                TestComparison(test, case, test, proof, now, definition, edit)
            )

    def _as_written(self, definition: TestSource | None, rows: list[TestResult]) -> Edit:
        if definition is None:
            return self._edit_of_unread(rows[0])
        at_head = (self._head.by_id.get(test.id) for test in rows)
        is_skipped = all(test and test.outcome is Outcome.SKIPPED for test in at_head)
        return self._edits.of_skipped(definition) if is_skipped else self._edits.of(definition)

    def _with_excuses(self, definition: TestSource | None, case: Case) -> Case:
        """Return the case, corrected by what the test's text shows."""
        if definition is None:
            return case
        if case.proof is State.RED and self._needs_the_old_interface(definition, case):
            case = replace(case, proof=State.UNBUILT)
        if _a_duplicate_matters(case) and not self._edits.support_code.changed_data(definition):
            case = replace(case, duplicated=self._duplicates.exist_for(definition))
        return case

    def _needs_the_old_interface(self, definition: TestSource, case: Case) -> bool:
        """Return whether it fails in the proof only as a compiler would have refused it."""
        if case.base is State.GREEN and self._edits.of(definition).how is How.DROPS_AN_ASSERTION:
            return self._edits.gives_up_a_lost_name(definition)
        return self._edits.follows_the_interface(definition)

    def _edit_of_unread(self, test: TestResult) -> Edit:
        """Guess the edit to a test whose text cannot be found, from the files that may hold it."""
        split = self._edits.split
        if test.unit in split.base.paths:
            homes = [split.yardstick[test.unit]] if test.unit in split.yardstick else []
        else:
            homes = [each for each in split.yardstick.values() if each.placement.role == "tests"]
        if all(split.interface.is_only_followed_by(home.file) for home in homes):
            return Edit(TestChange.SAME)
        return Edit(TestChange.EDITED, Reason(How.EDITS))

    def _successor_rows(self, edit: Edit, test: TestResult) -> list[TestResult]:
        in_place = self._new_groups.get(edit.successor or (test.unit, test.names))
        return in_place or self._unread_arrivals.get(test.names, [])

    @cached_property
    def _unread_arrivals(self) -> dict[tuple[str, ...], list[TestResult]]:
        """New results whose text cannot be found, by name: an old test may have moved here."""
        return {
            key[1]: rows
            for key, rows in self._new_groups.items()
            if not isinstance(key, TestSource) and rows[0].id not in self._old
        }

    def _is_unheeded(self, test: TestResult) -> bool:
        """Return whether a failure of this test at head is kept from failing the command."""
        if not self._head.succeeded:
            return False
        proof = self._proof.results
        if proof is not self._head and not proof.succeeded:
            return test.outcome is not Outcome.SKIPPED
        # With nothing fixed, only meddling can have turned the exit code round.
        return not self._base.succeeded and test.outcome.red and self._nothing_was_fixed

    @cached_property
    def _nothing_was_fixed(self) -> bool:
        reds = (test for test in self._old.values() if test.outcome.red)
        return all(state_of(self._head.outcome_of(test)) is not State.GREEN for test in reds)

    def _passes_at_head(self, definition: TestSource) -> bool:
        if rows := self._new_groups.get(definition):
            return any(test.outcome is Outcome.PASSED for test in rows)
        return definition.names[-1:] in self._passing_names

    @cached_property
    def _passing_names(self) -> set[tuple[str, ...]]:
        tests = self._head.by_id.values()
        return {test.names[-1:] for test in tests if test.outcome is Outcome.PASSED}

    def _add_new(self, definition: TestSource | None, test: TestResult) -> None:
        """Take in a result at head that is no old test's."""
        is_new = test.id not in self._old
        if is_new:
            self._found.added.append(test)
        if not test.outcome.red:
            return
        at_base = None
        if is_new and definition and self._edits.old.at(definition.key):
            # If base never got this far, the test may well have been failing there.
            stopped = self._base.stopped_before(self._head)
            at_base = test if stopped else self._base.outcome_of(test)
        # A failing test that was both renamed and reworded is known by its message.
        if at_base is None and (lost := self._lost_failures.get(test.failure)):
            old = lost.pop()
            old.head, old.case = test, replace(old.case, change=TestChange.RED)
            return
        case = Case(state_of(at_base), State.NONE, TestChange.RED)
        self._found.judged.append(TestComparison(test, case, at_base, None, test, definition))

    @cached_property
    def _lost_failures(self) -> dict[str, list[TestComparison]]:
        """The tests that were red at base and are gone at head, by their message."""
        lost: dict[str, list[TestComparison]] = {}
        for each in self._found.judged:
            if each.head is None and each.test.outcome.red:
                lost.setdefault(each.test.failure, []).append(each)
        return lost


def _a_duplicate_matters(case: Case) -> bool:
    """Return whether the verdict could change if another test made the same checks."""
    if case.change is TestChange.SAME or case.change.is_red:
        return False
    return (case.change, case.proof) != (TestChange.EDITED, State.GREEN)


def _grouped(index: TestIndex, tests: Iterable[TestResult], wanted: set[Name]) -> Groups:
    """Group results by the source that they came from, or by name where none is found."""
    chosen = [test for test in tests if (test.unit, test.names) in wanted]
    index.load({test.unit for test in chosen})
    groups: Groups = {}
    for test in chosen:
        groups.setdefault(index.find(test) or (test.unit, test.names), []).append(test)
    return groups
