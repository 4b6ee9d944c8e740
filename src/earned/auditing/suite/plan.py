"""The fewest tests that the proof cell has to run."""

from posixpath import basename, splitext

from earned.auditing.suite.edits import Edits
from earned.auditing.suite.results import Results
from earned.config.paths import cannot_affect_tests, is_code, is_prose
from earned.measure.cache import Units
from earned.syntax.telltales import patches_at_import


def proof_units(edits: Edits, base: Results, head: Results) -> Units:
    """None for all of them: something changed that can reach tests in other files."""
    if "*" in base.unbuilt or any(_reaches_others(edits, path) for path in edits.split.yardstick):
        return None
    old_units = {test.unit for test in base.by_id.values()} | base.unbuilt.keys()
    differing = {
        test.unit
        for id, test in base.by_id.items()
        if id not in head.by_id or head.by_id[id].outcome is not test.outcome
    }
    units = (edits.touched_units(base.by_id.values()) | differing | base.unbuilt.keys()) & old_units
    return None if "" in units else frozenset(units)


def _reaches_others(edits: Edits, path: str) -> bool:
    change = edits.split.yardstick[path]
    file = change.file
    if cannot_affect_tests(path) or (is_prose(path) and change.placement.role != "grader"):
        return False
    if change.placement.role != "tests" or path not in edits.files:
        # A new fixture is read only by tests that changed in order to read it.
        return change.placement.role == "config" or is_code(path) or file.old_entry is not None
    if path.endswith("_test.go") or change.mixed:
        return False
    if not edits.old.definitions(path) and not edits.new.definitions(path):
        return bool(file.old.strip() or file.new.strip())
    before, after = (
        patches_at_import(d) if d else [] for d in (file.old_document, file.new_document)
    )
    if before != after:
        return True
    if path not in edits.shared_code_changed or not file.old:
        return False
    users = edits.split.base.grep(splitext(basename(path))[0])
    return any(is_code(user) and user != path and not user.endswith(".rs") for user in users)
