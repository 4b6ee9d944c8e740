"""Changes that act on a test from outside its text: to its data, and to shared set-up code."""

from earned.auditing.diff import FileDiff
from earned.auditing.split.split import Split, YardstickChange
from earned.auditing.suite.catalog import Definition
from earned.auditing.suite.edits import Edit, Edits
from earned.auditing.suite.table import Fate
from earned.syntax.meddling import runner_patches
from earned.syntax.mocking import mocks_in


def changed_data(split: Split, test: Definition) -> list[YardstickChange]:
    """The fixtures and snapshots that the test may read, and from which something was taken."""
    moved = {file.new_entry for file in split.files.values() if file.old_entry is None}

    def lost_something(file: FileDiff) -> bool:
        is_binary = not file.old
        return file.old_entry not in (None, *moved) and (is_binary or bool(file.removed))

    return [
        change
        for change in split.yardstick.values()
        if change.placement.role == "grader"
        if lost_something(change.file) and test.may_read(change.path)
    ]


def lost_its_snapshot(split: Split, test: Definition) -> bool:
    """Outside CI, a runner writes a missing snapshot and passes."""
    entry = f"{test.name} 1`]"
    files = (change.file for change in changed_data(split, test))
    return any(entry in file.old and entry not in file.new for file in files)


def rigging(edits: Edits, test: Definition) -> Edit | None:
    """What shared set-up code, which the test never names, now does to it."""
    for change in edits.split.yardstick.values():
        old, new = change.file.old_document, change.file.new_document
        if new is None:
            continue
        old_patches, old_mocks = (runner_patches(old), mocks_in(old)) if old else ([], set())
        if len(runner_patches(new)) > len(old_patches):
            return Edit(Fate.WEAKENED, "tampers with the test runner", through=change.path)
        mocked = (mocks_in(new) - old_mocks) & test.checks.subjects
        if mocked and not edits.new.definitions(change.path):
            how = f"mocks `{min(mocked)}`, the very thing that it tests"
            return Edit(Fate.WEAKENED, how, through=change.path)
    return None
