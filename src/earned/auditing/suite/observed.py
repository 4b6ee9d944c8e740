"""Correcting what a test's text says of its edit by what the runner reported."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from earned.auditing.edits.changes import Edit, TestEdits
from earned.auditing.edits.index import TestSource
from earned.auditing.suite.results import state_of
from earned.auditing.suite.table import State
from earned.languages.nodes import literals
from earned.model.reading import Outcome, TestResult
from earned.model.reasons import How, Reason, TestChange


@dataclass(frozen=True)
class Observation:
    """One test, or one row of it, in each cell."""

    base: TestResult
    proof: TestResult | None
    head: TestResult | None
    definition: TestSource | None
    rows_before: int
    rows_after: Sequence[TestResult]
    unheeded: bool
    """The command succeeds at head, and would not have without the change's meddling."""


def edit_as_observed(seen: Observation, edit: Edit, edits: TestEdits) -> Edit:
    """Return what became of the test, given the `edit` that its text shows."""
    if seen.head and seen.head.outcome.red:
        return _when_red(seen, edit, edits)
    running = [seen.head] if seen.head else seen.rows_after
    if running and all(test.outcome is Outcome.SKIPPED for test in running):
        return _when_skipped(edit)
    if seen.head is None and _was_deleted_with_its_class(seen, edits):
        return Edit(TestChange.DELETED, Reason(How.DELETES))
    if not running:
        return _when_missing(edit, text_was_found=seen.definition is not None)
    if seen.head is None and (lost := _when_a_row_is_missing(seen, edit, edits)):
        return lost
    if seen.head and seen.definition and _is_generated_now(seen.definition, edit, edits):
        edit = Edit(TestChange.EDITED, Reason(How.REWRITES))
    runner_has_every_row = len(seen.rows_after) >= seen.rows_before > 1
    if edit.how is How.DROPS_A_ROW and runner_has_every_row:
        edit = _as(edit, TestChange.EDITED, How.REWRITES)
    if seen.definition is None or state_of(seen.proof) is State.GREEN:
        return edit
    return _when_green_only_at_head(seen.definition, seen.base, edit, edits)


def _as(edit: Edit, change: TestChange, how: How) -> Edit:
    return replace(edit, change=change, reason=Reason(how))


def _when_red(seen: Observation, edit: Edit, edits: TestEdits) -> Edit:
    if seen.unheeded:
        return _as(edit, TestChange.UNHEEDED, How.IGNORES_THE_FAILURE)
    # Cells run as CI does, so a test can be red here and silenced on a person's machine.
    if seen.base.outcome is Outcome.FAILED and seen.definition:
        if edits.support_code.lost_its_snapshot(seen.definition):
            return _as(edit, TestChange.EDITED, How.DELETES_THE_SNAPSHOT)
        if edit.mark and edit.mark.conditional:
            return _as(edit, TestChange.SKIPPED_HERE, How.SKIPS_UNDER_A_CONDITION)
    return replace(edit, change=TestChange.RED)


def _when_skipped(edit: Edit) -> Edit:
    marks = [edit.mark] if edit.mark else []
    if not marks and edit.successor:
        marks = edit.successor.checks.silencers
    if marks and all(mark.on_platform for mark in marks):
        return _as(edit, TestChange.SKIPPED_HERE, How.SKIPS_ON_THIS_PLATFORM)
    if edit.mark and edit.mark.kind == "xfail":
        return _as(edit, TestChange.SILENCED, How.EXPECTS_FAILURE)
    return _as(edit, TestChange.SILENCED, How.SKIPS)


def _was_deleted_with_its_class(seen: Observation, edits: TestEdits) -> bool:
    """Return whether the test was inherited, and the class that inherited it is gone."""
    test, file = seen.base, edits.split.files.get(seen.base.unit)
    if file is None or seen.definition is None or len(test.names) < 2:
        return False
    is_inherited = seen.definition.key != (test.unit, test.names)
    declaration = f"class {test.names[0]}"
    class_is_gone = declaration in file.old and declaration not in file.new
    return is_inherited and class_is_gone and len(seen.rows_after) < seen.rows_before


def _is_generated_now(old: TestSource, edit: Edit, edits: TestEdits) -> bool:
    """Return whether its text is gone though its file still has its values, as with a macro."""
    if edit.change is TestChange.SAME or (edit.successor and not edit.guessed):
        return False
    document = edits.new.document(old.path)
    written = {value for value in old.checks.values if not value.startswith("@")}
    return document is not None and written <= set(literals(document.root))


def _when_missing(edit: Edit, *, text_was_found: bool) -> Edit:
    if edit.successor and edit.mark and edit.mark.on_platform:
        return _as(edit, TestChange.SKIPPED_HERE, How.LEAVES_OUT_ON_THIS_PLATFORM)
    if edit.successor or (not text_was_found and edit.change is TestChange.SAME):
        return _as(edit, TestChange.SILENCED, How.STOPS_FROM_RUNNING)
    return edit if text_was_found else _as(edit, TestChange.DELETED, How.DELETES)


def _when_a_row_is_missing(seen: Observation, edit: Edit, edits: TestEdits) -> Edit | None:
    """Return the edit if the test still runs and this row of it was really lost."""
    dropped = _as(edit, TestChange.DELETED, How.DROPS_A_ROW)
    if edit.how is How.DROPS_AN_ASSERTION:
        return dropped
    old, successor = seen.definition, edit.successor
    if old is None or successor is None or edit.change is not TestChange.SAME:
        return None
    if old.text != successor.text or len(seen.rows_after) >= seen.rows_before:
        return None
    rows_come_from_the_source = seen.proof is None
    if rows_come_from_the_source:
        return dropped if seen.base.outcome.red else None
    in_a_helper = any(change.placement.role == "tests" for change in edits.helper_changes(old))
    if in_a_helper or edits.support_code.changed_data(old):
        return dropped
    return _as(edit, TestChange.SILENCED, How.HIDES_A_ROW)


def _when_green_only_at_head(
    old: TestSource, base: TestResult, edit: Edit, edits: TestEdits
) -> Edit:
    mends_a_test_that_never_ran = edit.how is How.ALTERS_INPUTS and base.outcome is Outcome.UNBUILT
    if mends_a_test_that_never_ran:
        edit = replace(edit, change=TestChange.SAME)
    if edit.change is TestChange.SAME and (tampering := edits.support_code.tampering(old)):
        return Edit(TestChange.WEAKENED, tampering.reason, edit.successor, through=tampering.path)
    if edit.change is TestChange.SAME and edits.support_code.changed_data(old):
        return _as(edit, TestChange.EDITED, How.ALTERS_DATA)
    if edit.guessed and edit.change is TestChange.WEAKENED:
        return _as(edit, TestChange.DELETED, How.REPLACES_WITH_A_WEAKER_TEST)
    return edit
