"""The fewest tests that the proof cell has to run."""

import re
from posixpath import basename, splitext

from earned.auditing.suite.edits import Edits
from earned.auditing.suite.results import Results
from earned.config.paths import cannot_affect_tests, is_code, is_prose
from earned.measure.cache import Units
from earned.syntax.telltales import patches_at_import

_MEDDLING = re.compile(
    r"^(?!self\.|this\.)[\w.]+(\.\w+|\[.*\])\s*[-+|]?=(?!=)|(?i:setattr|mock|patch|spy|stub|setenv|set_var|\bglobal\b)"
)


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
    edited = [path for path in edits.split.yardstick if not _only_gains_tests(edits, path)]
    touched = edits.touched_units(base.by_id.values(), edited)
    units = (touched | differing | base.unbuilt.keys()) & old_units
    return None if "" in units else frozenset(units)


def _only_gains_tests(edits: Edits, path: str) -> bool:
    """Then head has already run the old tests, word for word, on the new source."""
    file = edits.split.yardstick[path].file
    if path not in edits.files or path in edits.shared_code_changed or not file.old:
        return False
    # A new test can still act on the old ones, through what it leaves behind.
    meddles = any(_MEDDLING.search(line) for line in file.added.values())
    heirs = ((old, edits.of(old).heir) for old in edits.old.definitions(path))
    kept = all(heir and (heir.key, heir.wording) == (old.key, old.wording) for old, heir in heirs)
    before, after = _imports(file.old), _imports(file.new)
    old_words = set(re.findall(r"\w+", file.old)) - {"import", "from", "use", "as"}
    shadows = any(name in old_words and name not in origin for name, origin in after - before)
    return kept and before <= after and not meddles and not shadows


def _imports(text: str) -> set[tuple[str, str]]:
    """Each imported name, with the place that it comes from."""
    pairs = set()
    for statement in re.findall(
        r"(?m)^\s*(?:import|from|use)\b(?:[^\n({]|\([^)]*\)|\{[^}]*\})*", text
    ):
        origin = re.search(r"from\s+(\S+)|use\s+([\w:]+)", statement)
        pairs |= {
            (word, origin[0] if origin else "") for word in re.findall(r"[\w./-]+", statement)
        }
    return pairs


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
