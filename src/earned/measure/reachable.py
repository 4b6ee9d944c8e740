"""Readings that run only what a change can reach, and the records that make that possible."""

import logging
from collections.abc import Collection
from contextlib import AbstractContextManager
from functools import lru_cache
from pathlib import Path

import msgspec

from earned.config.paths import is_named_as_test, is_test_path
from earned.git.trees import Tree
from earned.languages.effects import Edit, Everything, Place
from earned.measure.partial import PartialRuns, RunSome, Taken
from earned.measure.second_run import beyond
from earned.measure.start import Start, choose_start, first_to_run, stops_for, touched_tests
from earned.model.reading import Reading
from earned.reach import recording
from earned.reach.affected import Affected
from earned.reach.ahead import reading_ahead
from earned.reach.analyses import Analyses
from earned.reach.modules import ModuleSelector
from earned.reach.plain_files import is_only_for_people
from earned.reach.record import calls, place_in, traced_id
from earned.reach.recorded_run import RecordedRun
from earned.reach.selection import affected_by
from earned.reach.store import RecordStore
from earned.reach.sweeping import sweeping_tests
from earned.reach.traces import SESSION

_FEW_FILES = 30
_log = logging.getLogger(__name__)


def _made_by_setup(recorded: RecordedRun) -> str:
    """A file that tests use and the tree lacks. What `setup` makes it from is not recorded."""
    loaded = recorded.loaded - recorded.tree.paths
    marks = {f"reads {path}" for path in recorded.read_outside_the_tree()}
    read = {mark.partition(" ")[2] for mark in marks - recorded.marks_of(SESSION)}
    return min((path for path in loaded | read if "version" not in path), default="")


def _left_to_setup(recorded: RecordedRun, other: Tree) -> str:
    """A changed file that no test was seen to use. `setup` is not watched."""
    paths = (change.path for change in recorded.tree.changes_to(other))
    unused = (
        path for path in paths if not (path in recorded.loaded or recorded.saw(f"reads {path}"))
    )
    return next((p for p in unused if not is_only_for_people(p) and not is_named_as_test(p)), "")


class Reachable:
    """For one command in one environment, both of which `key` stands for."""

    def __init__(self, folder: Path, key: str, cmd: str, *, has_setup: bool) -> None:
        self.records = RecordStore(folder, key)
        self._has_setup = has_setup
        self._analyses = Analyses(folder, key)
        self._cmd = cmd
        self._module_selector = lru_cache(maxsize=1)(ModuleSelector.of)

    def keep(self, tree: Tree, taken: Taken) -> None:
        """Make a record from a run of every test."""
        if taken.traces and (record := recording.first_record(taken.reading, taken.traces)):
            self.records.put(tree, record)

    def reading_ahead(self, tree: Tree) -> AbstractContextManager[None]:
        return reading_ahead(tree, self._analyses)

    def affected(self, recorded: RecordedRun, other: Tree) -> Affected:
        command = "" if self._has_setup else self._cmd
        affected = affected_by(recorded, other, self._analyses, command)
        self._analyses.save()
        if self._has_setup and not (affected.only_prose or affected.everything_because):
            if made := _made_by_setup(recorded):
                affected = Affected(everything_because=f"tests use {made}, which `setup` may make")
            elif taken := _left_to_setup(recorded, other):
                affected = Affected(everything_because=f"{taken} changed, and `setup` may use it")
        _log.debug(
            "from %s to %s: %s",
            recorded.tree.oid[:8],
            other.oid[:8],
            affected.everything_because or f"{len(affected.tests)} tests can be affected",
        )
        return affected

    def entering(self, recorded: RecordedRun, other: Tree) -> Affected:
        """Those that may run the changed code, leaving out any that only get its kept results."""
        touched = touched_tests(recorded, other, self.affected)
        # What runs on import is run by whichever test needs the module.
        return self.affected(recorded, other) if touched.reloaded else touched

    def read(self, tree: Tree, run: RunSome, flaky: Collection[str], *, is_older: bool) -> Reading:
        """A whole reading, partly carried over. Raises `Everything` if there can be none.

        The tree `is_older` if the recorded ones are likely to have tests that cannot run on it.
        """
        if own := self.records.get(tree):
            # Base may stay the same for many turns.
            self.records.keep(tree)
            return msgspec.structs.replace(own.record.reading, cached=True)
        start = choose_start(self.records, tree, self.affected, is_older=is_older)
        runs = PartialRuns(run, self.affected, self._analyses, self._cmd, flaky, is_older)
        if reading := self._by_way_of_stops(start, runs):
            return reading
        if is_older:
            return self._stored(runs.advance(start.recorded, tree, start.affected))
        return self._by_stacks(start, tree, runs)

    def _by_stacks(self, start: Start, tree: Tree, runs: PartialRuns) -> Reading:
        """Run some tests, and then any whom a caller on their stacks may hand a kept result."""
        recorded, first = start.recorded, first_to_run(start, tree, self.affected)
        reached, callers = runs.advance_and_watch(recorded, tree, first)
        only_in_tests = all(is_test_path(place_in(mark).path) for mark in callers)
        has_run_all = not any(test.carried_over for test in reached.tests)
        if has_run_all or (first is start.affected and only_in_tests):
            return self._stored(reached)
        by_stacks = runs.needed_by_stacks(recorded, reached, callers, guessed=start.affected)
        needed = first.joined_with(by_stacks)
        more = beyond(needed, first)
        if not (more.tests or more.units or more.everything_because):
            return self._stored(reached)
        informed = recorded.with_callers(callers)
        stops = stops_for(informed, tree, more, self.affected, is_older=False)
        if reading := self._by_way_of_stops(Start(informed, needed, stops), runs):
            return reading
        return self._stored(runs.add_to(reached, more, callers))

    def _stored(self, reached: RecordedRun) -> Reading:
        self.records.put(reached.tree, reached.record)
        return reached.record.reading

    def _by_way_of_stops(self, start: Start, runs: PartialRuns) -> Reading | None:
        if not start.stops:
            return None
        recorded, ran = start.recorded, set[str]()
        try:
            for tree, in_stages in start.stops:
                if in_stages:
                    recorded = runs.advance_in_stages(recorded, tree)
                else:
                    recorded = runs.advance(recorded, tree, self.affected(recorded, tree))
                self.records.put(tree, recorded.record)
                ran.update(test.id for test in recorded.tests if not test.carried_over)
        except Everything as reason:
            _log.debug("running in stages saved nothing, because %s", reason)
            return None
        earlier = sum(test.carried_over and test.id in ran for test in recorded.tests)
        return msgspec.structs.replace(recorded.record.reading, ran_on_the_way=earlier)

    def edited_functions(self, old: Tree, new: Tree) -> frozenset[str]:
        """The marks of the functions whose bodies differ. None are looked for in a large change."""
        changes = old.changes_to(new)
        marks: set[str] = set()
        for path, before, after in changes if len(changes) <= _FEW_FILES else ():
            if before and after and (analysis := self._analyses.for_file(path)):
                edit = Edit(path, old.store.content(before), old.store.content(after))
                marks.update(calls(Place(path, name)) for name in analysis.edited_functions(edit))
        return frozenset(marks)

    def tests_entering_edits(self, one: Tree, other: Tree) -> frozenset[str]:
        if not (recorded := self.records.get(other) or self.records.get(one)):
            return frozenset()
        owners = recorded.owners_of(self.edited_functions(one, other))
        return frozenset(test.id for test in recorded.tests_of(owners))

    def sweeping_tests(self, tree: Tree) -> frozenset[str]:
        recorded = self.records.get(tree)
        return sweeping_tests(recorded) if recorded else frozenset()

    def tests_running(self, tree: Tree, path: str, line: int) -> frozenset[str] | None:
        recorded = self.records.get(tree)
        # A runner that is only read from its output leaves no trace of any test.
        if not recorded or not any(recorded.tests_of(recorded.record.owners)):
            return None
        if by_module := self._module_selector(recorded, tree):
            owners = by_module.owners_running(path, line)
            return frozenset(test.id for test in recorded.tests_of(owners))
        analysis = self._analyses.for_file(path)
        if not analysis or not recorded.loaded:
            marks = [f"reads {path}"]
        elif name := analysis.function_at(tree.read(path) or b"", line):
            marks = [calls(Place(path, name)), f"runs {path}"]
        else:
            return None
        return frozenset(test.id for test in recorded.tests_of(recorded.owners_of(marks)))

    def source_run_by(self, tree: Tree, tests: Collection[str]) -> frozenset[str] | None:
        recorded = self.records.get(tree)
        if not recorded:
            return None
        chosen = [test for test in recorded.tests if test.id in tests]
        if not all(map(recorded.has_traced, chosen)):
            return None
        if recorded.loaded:
            marks = (
                mark for test in chosen for mark in recorded.marks_of(f"test {traced_id(test)}")
            )
            used = {mark: mark.split(" ", 2)[-1] for mark in marks if mark.startswith("calls ")}
        else:
            marks = (mark for test in chosen for mark in recorded.marks_of(f"unit {test.unit}"))
            used = {mark: mark.partition(" ")[2] for mark in marks if mark.startswith("reads ")}
        return frozenset(mark for mark, path in used.items() if not is_test_path(path))
