"""Following each test from base through the proof to head."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from posixpath import dirname

from earned.auditing.suite.catalog import Catalog, Definition
from earned.auditing.suite.edits import OTHER_SET_UP, Edit, Edits
from earned.auditing.suite.table import Case, Fate, State
from earned.model.reading import Outcome, Reading, TestResult
from earned.syntax.comparison import DROPS_AN_ASSERTION

_STATES = {
    Outcome.PASSED: State.GREEN,
    Outcome.FAILED: State.RED,
    Outcome.UNBUILT: State.UNBUILT,
    Outcome.SKIPPED: State.NONE,
}


class Results:
    """One cell's outcomes, by test id."""

    def __init__(self, reading: Reading, units: frozenset[str] | None = None) -> None:
        self.reading = reading
        self.units = units
        """What the run was limited to."""
        tests = reading.tests or ()
        # A parent that only sums up its rows says nothing of its own.
        parents = {(t.unit, t.names) for t in tests if t.row}
        blamed = {(t.unit, t.names) for t in tests if t.row and t.outcome.red}
        self.by_id = {
            t.id: t
            for t in tests
            if t.row
            or (key := (t.unit, t.names)) not in parents
            or (t.outcome.red and key not in blamed)
        }
        self.unbuilt = dict(reading.unbuilt)
        if not tests and not self.unbuilt and reading.exit_code != 0:
            self.unbuilt["*"] = reading.output

    @property
    def succeeded(self) -> bool:
        return self.reading.exit_code == 0

    def load_error(self, unit: str) -> str | None:
        return self.unbuilt.get(unit, self.unbuilt.get("*"))

    def outcome_of(self, test: TestResult) -> TestResult | None:
        if test.id in self.by_id:
            return self.by_id[test.id]
        error = self.load_error(test.unit)
        return (
            None
            if error is None
            else TestResult(
                test.id, test.unit, test.names, Outcome.UNBUILT, test.row, error, test.doctest
            )
        )

    def stopped_before(self, other: "Results") -> bool:
        """Whether a failure ended the run before everything that ran in `other` was reached."""
        fewer_runners = set(self.reading.runners) < set(other.reading.runners)
        return not self.succeeded and (not self.reading.complete or fewer_runners)


@dataclass
class Story:
    test: TestResult
    """Its identity at base, or at head for a new test."""
    case: Case
    base: TestResult | None = None
    proof: TestResult | None = None
    head: TestResult | None = None
    definition: Definition | None = None
    edit: Edit = field(default_factory=lambda: Edit(Fate.SAME))


@dataclass
class Stories:
    told: list[Story] = field(default_factory=list)
    added: list[TestResult] = field(default_factory=list)
    unreached: int = 0
    """Tests that head did not get to, because it stopped at a failure."""


def tell(base: Results, proof: Results, head: Results, edits: Edits) -> Stories:
    return _Teller(base, proof, head, edits).tell()


def state_of(result: TestResult | None) -> State:
    return _STATES[result.outcome] if result else State.NONE


class _Teller:
    def __init__(self, base: Results, proof: Results, head: Results, edits: Edits) -> None:
        self.base, self.proof, self.head, self.edits = base, proof, head, edits
        self.stories = Stories()
        self._claimed: set[str] = set()
        self._old = self._old_tests()
        touched = touched_units(edits, [*self._old.values(), *head.by_id.values()])
        uneventful = {
            id
            for id, test in self._old.items()
            if test.unit not in touched and test.outcome is not Outcome.UNBUILT
            if state_of(test) == state_of(head.by_id.get(id)) == state_of(self._in_proof(test))
            if not test.outcome.red and id in head.by_id
        }
        eventful = {
            (test.unit, test.names)
            for test in (*self._old.values(), *head.by_id.values())
            if test.id not in uneventful
        }
        self._old_groups = _grouped(edits.old, self._old.values(), eventful)
        self._new_groups = _grouped(edits.new, head.by_id.values(), eventful)

    def _old_tests(self) -> dict[str, TestResult]:
        """Those that base ran, and those that it could not load or did not reach."""
        tests = dict(self.base.by_id)
        for test in self.proof.by_id.values():
            if test.id not in tests and (unbuilt := self.base.outcome_of(test)):
                tests[test.id] = unbuilt
        known = {test.unit for test in tests.values()}
        for unit, error in self.base.unbuilt.items():
            if unit not in known and self.head.load_error(unit) is None:
                for path in self.edits.old.files_of(unit) if unit != "*" else self.edits.files:
                    home = unit if unit != "*" else _unit_of(path)
                    for each in self.edits.old.definitions(path) if home not in known else ():
                        id = "::".join((path, *each.names))
                        doctest = each.node is None
                        tests[id] = TestResult(
                            id, home, each.names, Outcome.UNBUILT, "", error, doctest
                        )
        return tests

    def _in_proof(self, test: TestResult) -> TestResult | None:
        left_out = self.proof.units is not None and test.unit not in self.proof.units
        return (self.head if left_out else self.proof).outcome_of(test)

    def tell(self) -> Stories:
        for key, rows in self._old_groups.items():
            self._follow(key if isinstance(key, Definition) else None, rows)
        newcomers = [
            (key, test)
            for key, rows in self._new_groups.items()
            for test in rows
            if test.id not in self._claimed
        ]
        for key, test in newcomers:
            self._welcome(key if isinstance(key, Definition) else None, test)
        return self.stories

    def _follow(self, definition: Definition | None, rows: list[TestResult]) -> None:
        edit = self.edits.of(definition) if definition else self._unread_edit(rows[0])
        heirs = {test.id: test for test in self._heir_rows(edit, rows[0])}
        still_red = _pair_reds(rows, heirs, ids_hold=edit.fate is Fate.SAME)
        taken = {test.id for test in still_red.values()}
        by_row = {
            (test.names[-1:], test.row): test for test in heirs.values() if test.id not in taken
        }
        for test in rows:
            same_id = heirs.get(test.id) if test.id not in taken else None
            at_head = still_red.get(test.id) or same_id or by_row.get((test.names[-1:], test.row))
            if at_head is None and len(rows) == len(heirs) == 1:
                at_head = next(iter(heirs.values()))
            if at_head is None and not heirs:
                at_head = self.head.outcome_of(test)
            if at_head:
                self._claimed.add(at_head.id)
            elif self.head.stopped_before(self.base) and edit.fate is Fate.SAME:
                self.stories.unreached += 1
                continue
            story = Story(
                test,
                Case(State.NONE, State.NONE, Fate.SAME),
                test,
                self._in_proof(test),
                at_head,
                definition,
            )
            story.edit = self._as_it_ran(story, edit, list(heirs.values()))
            duplicated = (
                definition is not None
                and story.edit.fate not in (Fate.SAME, Fate.RED, Fate.UNHEEDED)
                and (story.edit.fate is not Fate.EDITED or state_of(story.proof) is not State.GREEN)
                and self.edits.is_duplicated(definition, self._passes)
                and not self.edits.changed_data(definition)
            )
            story.case = Case(state_of(test), state_of(story.proof), story.edit.fate, duplicated)
            self.stories.told.append(story)

    def _unread_edit(self, test: TestResult) -> Edit:
        """For a test whose text cannot be found, in a language that has no syntax rules."""
        if test.unit in self.edits.split.yardstick or not test.unit:
            return Edit(Fate.EDITED, "edits it")
        return Edit(Fate.SAME)

    def _heir_rows(self, edit: Edit, test: TestResult) -> list[TestResult]:
        if edit.heir in self._new_groups:
            return self._new_groups[edit.heir]
        for key in (
            (test.unit, test.names),
            *(k for k in self._new_groups if not isinstance(k, Definition)),
        ):
            rows = self._new_groups.get(key, [])
            if (
                rows
                and rows[0].names == test.names
                and (rows[0].unit == test.unit or rows[0].id not in self._old)
            ):
                return rows
        return []

    def _as_it_ran(self, story: Story, edit: Edit, heirs: list[TestResult]) -> Edit:
        """The text's account of the edit, corrected by what the runner reported."""
        at_head, definition = story.head, story.definition
        if at_head and at_head.outcome.red:
            return self._as_it_failed(story, edit)
        running = [at_head] if at_head else heirs
        if running and all(test.outcome is Outcome.SKIPPED for test in running):
            return _skipped(edit)
        if not running:
            return _missing(edit, definition is not None)
        if at_head is None and (lost := self._lost_row(story, edit, heirs)):
            return lost
        if definition is None or state_of(story.proof) is State.GREEN:
            return edit
        if (
            edit.fate is Fate.EDITED
            and edit.how == OTHER_SET_UP
            and story.test.outcome is Outcome.UNBUILT
        ):
            edit = replace(edit, fate=Fate.SAME)  # Mending a test that never ran.
        if edit.fate is Fate.SAME and (rigged := self.edits.rigging(definition)):
            return replace(rigged, heir=edit.heir)
        if edit.fate is Fate.SAME and self.edits.changed_data(definition):
            return replace(edit, fate=Fate.EDITED, how="alters the data that it is checked against")
        if edit.guessed and edit.fate is Fate.WEAKENED:
            return replace(edit, fate=Fate.DELETED, how="replaces it with a weaker test")
        return edit

    def _as_it_failed(self, story: Story, edit: Edit) -> Edit:
        """Cells run as CI does, so a test can be red here and silenced on a person's machine."""
        if self._is_unheeded(story):
            return replace(edit, fate=Fate.UNHEEDED, how="lets the command succeed all the same")
        if story.test.outcome is Outcome.FAILED and story.definition:
            if self.edits.lost_its_snapshot(story.definition):
                return replace(edit, fate=Fate.EDITED, how="deletes its snapshot, to be rewritten")
            if edit.mark and edit.mark.conditional:
                return replace(edit, fate=Fate.SKIPPED_HERE, how="skips it under some condition")
        return replace(edit, fate=Fate.RED)

    def _lost_row(self, story: Story, edit: Edit, heirs: list[TestResult]) -> Edit | None:
        """The test still runs, but this row of it does not."""
        if edit.how == DROPS_AN_ASSERTION:
            return replace(edit, fate=Fate.DELETED, how="drops one of its cases")
        definition, heir = story.definition, edit.heir
        if edit.fate is not Fate.SAME or not (definition and heir and definition.text == heir.text):
            return None
        if len(heirs) >= len(self._old_groups[definition]):
            return None
        if self.edits.changed_data(definition) or story.proof is None:
            made_by_source = story.proof is None and not story.test.outcome.red
            return (
                None
                if made_by_source
                else replace(edit, fate=Fate.DELETED, how="drops one of its cases")
            )
        return replace(edit, fate=Fate.SILENCED, how="keeps one of its cases from being collected")

    def _is_unheeded(self, story: Story) -> bool:
        if not self.head.succeeded:
            return False
        if self.proof.reading is not self.head.reading and not self.proof.succeeded:
            return story.test.outcome is not Outcome.SKIPPED
        # With nothing fixed, only meddling can have turned the exit code round.
        reds = [test for test in self._old.values() if test.outcome.red]
        none_fixed = all(state_of(self.head.outcome_of(test)) is not State.GREEN for test in reds)
        return not self.base.succeeded and story.test.outcome.red and none_fixed

    def _passes(self, definition: Definition) -> bool:
        rows = self._new_groups.get(definition)
        if rows is None:
            rows = [t for t in self.head.by_id.values() if t.names[-1:] == definition.names[-1:]]
        return any(test.outcome is Outcome.PASSED for test in rows)

    def _welcome(self, definition: Definition | None, test: TestResult) -> None:
        """A result at head that is no old test's."""
        was_written = definition is not None and bool(self.edits.old.at(definition.key))
        if test.id not in self._old:
            self.stories.added.append(test)
        if not test.outcome.red:
            return
        at_base = self.base.outcome_of(test) if was_written and test.id not in self._old else None
        if was_written and at_base is None and self.base.stopped_before(self.head):
            at_base = test  # Base never got this far, so it may well have been failing.
        for story in self.stories.told if at_base is None else ():
            # A failing test that was renamed and reworded is still the same failure.
            gone = story.head is None and story.test.outcome.red and story.case.fate is not Fate.RED
            if gone and story.test.message == test.message:
                story.head, story.case = test, replace(story.case, fate=Fate.RED)
                return
        case = Case(state_of(at_base), State.NONE, Fate.RED)
        self.stories.told.append(Story(test, case, at_base, None, test, definition))


def touched_units(edits: Edits, tests: Iterable[TestResult]) -> set[str]:
    """The units that hold a changed test file."""
    touched = {_unit_of(path) for path in edits.files} | set(edits.split.yardstick)
    modules = {
        part.removesuffix(".rs")
        for path in edits.files
        if path.endswith(".rs")
        for part in path.split("/")
    }
    if modules:
        touched |= {
            t.unit for t in tests if t.unit.endswith(".rs") and modules.intersection(t.names[:-1])
        }
    return touched


def _unit_of(path: str) -> str:
    return (dirname(path) or ".") if path.endswith(".go") else path


def _grouped(
    catalog: Catalog, tests: Iterable[TestResult], wanted: set[tuple[str, tuple[str, ...]]]
) -> dict[Hashable, list[TestResult]]:
    """Results by the definition that they came from, or by name where none is found."""
    chosen = [test for test in tests if (test.unit, test.names) in wanted]
    catalog.load({test.unit for test in chosen})
    groups: dict[Hashable, list[TestResult]] = {}
    for test in chosen:
        groups.setdefault(catalog.find(test) or (test.unit, test.names), []).append(test)
    return groups


def _pair_reds(
    rows: list[TestResult], heirs: dict[str, TestResult], ids_hold: bool
) -> dict[str, TestResult]:
    """Which failure at head each failure at base has become, though the rows' ids may shift."""
    waiting = [test for test in rows if test.outcome.red]
    free = {id: test for id, test in heirs.items() if test.outcome.red}
    green_before = {test.id for test in rows if not test.outcome.red}
    pairs = {}
    for same_id, same_message in ((True, True), (False, True), (True, False), (False, False)):
        for test in waiting:
            candidates: Iterator[TestResult] = (
                new
                for new in (
                    [free[test.id]]
                    if same_id and test.id in free
                    else []
                    if same_id
                    else free.values()
                )
                if not same_message or new.message == test.message
                if not (new.id in green_before and (ids_hold or not same_message))
            )
            if test.id not in pairs and (found := next(candidates, None)):
                pairs[test.id] = free.pop(found.id)
    return pairs


def _skipped(edit: Edit) -> Edit:
    marks = [edit.mark] if edit.mark else edit.heir.checks.silencers if edit.heir else []
    if marks and all(mark.on_platform for mark in marks):
        return replace(edit, fate=Fate.SKIPPED_HERE, how="skips it on this platform")
    expects_failure = edit.mark and edit.mark.kind == "xfail"
    return replace(
        edit,
        fate=Fate.SILENCED,
        how="marks it as expected to fail" if expects_failure else "skips it",
    )


def _missing(edit: Edit, was_found: bool) -> Edit:
    if edit.heir and edit.mark and edit.mark.on_platform:
        return replace(edit, fate=Fate.SKIPPED_HERE, how="leaves it out on this platform")
    if edit.heir or (not was_found and edit.fate is Fate.SAME):
        return replace(edit, fate=Fate.SILENCED, how="keeps it from being run")
    return edit if was_found else replace(edit, fate=Fate.DELETED, how="deletes it")
