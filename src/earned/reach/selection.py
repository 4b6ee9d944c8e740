"""From a recorded tree and its difference to another, the tests that may now end differently."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from posixpath import basename

from earned.config.paths import is_code, is_test_path
from earned.config.scripts import only_step
from earned.git.trees import FileChange, Tree
from earned.languages import MANIFESTS
from earned.languages.effects import Edit, Effects, Everything, Line, Place, Use
from earned.model.reading import TestResult
from earned.model.text import decode
from earned.reach.affected import MOST_CHANGED_FILES, Affected
from earned.reach.analyses import Analyses
from earned.reach.data_users import owners_through_data
from earned.reach.first_use import marks_of_keepers
from earned.reach.folders import Folders, marks_taking
from earned.reach.loaders import tests_loading
from earned.reach.modules import ModuleSelector
from earned.reach.plain_files import PlainFiles, is_cosmetic, is_only_for_people
from earned.reach.record import calls, line_of, traced_id
from earned.reach.recorded_run import RecordedRun
from earned.reach.shared_objects import (
    owners_sharing,
    owners_sharing_fixtures,
    tests_up_to_the_next_with,
)
from earned.reach.traces import PEEKS, SESSION, UNWATCHED
from earned.reach.uses import tests_with


def affected_by(
    recorded: RecordedRun, other: Tree, analyses: Analyses, command: str = ""
) -> Affected:
    """`command` is all that is run for the tests, or empty text if that is not known."""
    try:
        return _Selector(recorded, other, analyses, command).select()
    except Everything as reason:
        return Affected(everything_because=str(reason))


class _Selector:
    def __init__(
        self, recorded: RecordedRun, other: Tree, analyses: Analyses, command: str
    ) -> None:
        self._command = command
        self._recorded = recorded
        self._other = other
        self._analyses = analyses
        self._changes = recorded.tree.changes_to(other)
        self._folders = Folders(recorded.tree, other)
        self._plain_files = PlainFiles(recorded)
        self._used_outside_tests = recorded.marks_of(SESSION)
        self._marks: set[str] = set()
        self._owners: set[str] = set()
        self._tests: set[str] = set()
        self._units: set[str] = set()
        self._edits: list[Edit] = []
        self._reloaded: set[str] = set()
        self._functions: set[str] = set()
        self._by_module = ModuleSelector.of(recorded, other)

    def select(self) -> Affected:
        if len(self._changes) > MOST_CHANGED_FILES:
            raise Everything(f"more than {MOST_CHANGED_FILES} files changed")
        self._other.store.load(entry for change in self._changes for entry in change[1:])
        for change in self._changes:
            self._consider(change)
        self._find_owners()
        self._owners.update(f"unit {unit}" for unit in self._plain_files.whole_units)
        self._units |= self._plain_files.possible_units
        if self._by_module:
            self._owners |= self._by_module.owners_besides(self._owners)
            self._units |= self._by_module.possible_units
        fed: set[Line | Place] = {line for owner in self._owners if (line := line_of(owner))}
        if self._recorded.loaded:
            self._charge_keepers_of_files(self._recorded.functions_fed_in(self._owners))
            fed |= self._recorded.functions_fed_in(self._recorded.uncompared(self._owners))
            fed |= self._waiting_for_programs()
        if self._edits or fed or self._recorded.memory:
            self._follow_code(fed)
        self._find_owners()
        paths = [change.path for change in self._changes]
        self._tests.update(test.id for test in self._recorded.tests_of(self._owners))
        self._tests.update(test.id for test in self._unwatched_tests())
        self._units.update(owner[5:] for owner in self._owners if owner.startswith("unit "))
        has_edited_a_module = bool(self._by_module and self._by_module.has_edited_a_module)
        return Affected(
            tests=frozenset(self._tests),
            units=frozenset(self._units),
            reloaded=frozenset(self._reloaded),
            functions=frozenset(self._functions),
            may_stop_loading=has_edited_a_module or not self._reloaded <= self._recorded.units,
            only_prose=all(map(is_only_for_people, paths)),
            is_unnoticed=all(map(self._plain_files.is_unnoticed, paths)),
            known=frozenset(test.id for test in self._recorded.tests),
        )

    def _charge(self, marks: Iterable[str], what: str) -> None:
        """Choose the owners of these marks, once `_find_owners` is called."""
        marks = set(marks)
        if not marks.isdisjoint(self._used_outside_tests):
            raise Everything(f"{what} is used outside any test")
        self._marks |= marks

    def _find_owners(self) -> None:
        """A search goes through the whole record, so it is made once for all the files."""
        self._owners |= self._recorded.owners_of(self._marks) - {SESSION}
        self._marks.clear()

    def _charge_keepers_of_files(self, waiting_for_data: set[Place]) -> None:
        for path, _, _ in self._changes:
            self._charge_keepers(f"reads {path}", waiting_for_data)
            self._charge_keepers(f"runs {path}", None)

    def _waiting_for_programs(self) -> set[Place]:
        """The functions that may keep what an unwatched program now gives otherwise."""
        owners = self._recorded.owners_of(self._marks_of_the_unwatched())
        return self._recorded.functions_fed_in(self._recorded.uncompared(owners), "awaits")

    def _charge_keepers(self, mark: str, callers: Collection[Place] | None) -> None:
        self._marks |= marks_of_keepers(self._recorded, self._analyses, mark, callers)

    def _consider(self, change: FileChange) -> None:
        path, old, new = change
        if any(entry and not entry.is_file for entry in (old, new)):
            raise Everything(f"{path} is a link or a submodule")
        if old and new and old.mode != new.mode:
            raise Everything(f"the mode of {path} changed")
        edit = Edit(
            path, *(self._other.store.content(each) if each else None for each in (old, new))
        )
        if self._by_module and self._by_module.consider(edit):
            return
        if self._changes_only_other_tools(edit):
            self._charge([f"consults {path}"], path)
            self._marks.add(f"reads {path}")
            return
        self._charge([f"reads {path}"], path)
        if not (old and new):
            self._charge(self._folders.marks_searching_for(path), f"the folder of {path}")
            self._charge(marks_taking(path), path)
        if self._analyses.for_file(path) and self._recorded.loaded:
            self._consider_code(edit)
        else:
            self._charge([f"measures {path}"], path)
            self._plain_files.consider(edit)

    def _changes_only_other_tools(self, edit: Edit) -> bool:
        if not (analysis := self._analyses.for_settings(edit.path)):
            return False
        return analysis.same_test_settings(edit, only_step(self._other, self._command))

    def _consider_code(self, edit: Edit) -> None:
        path = edit.path
        # Otherwise the analysis finds the same, and sooner.
        counts_as_a_whole = self._recorded.saw(f"runs {path}") or basename(path) in MANIFESTS
        if counts_as_a_whole and is_cosmetic(edit):
            return
        self._charge([f"runs {path}"], path)
        if basename(path) in MANIFESTS:
            raise Everything(f"{path} sets how the project is built")
        # Nothing loads this file, and whatever comes to load it is judged as it does so.
        is_unused = edit.old and edit.new and path not in self._recorded.loaded
        if is_unused and path not in self._recorded.record.reading.unbuilt:
            self._units.add(path)
        else:
            self._edits.append(edit)

    def _select_unit(self, unit: str) -> None:
        self._owners.add(f"unit {unit}")

    def _follow_code(self, fed: set[Line | Place]) -> None:
        paths = [edit.path for edit in self._edits] + [each.path for each in fed]
        paths += self._recorded.loaded if self._recorded.memory else ()
        for analysis in filter(None, set(map(self._analyses.for_file, paths))):
            edits = [edit for edit in self._edits if self._analyses.for_file(edit.path) is analysis]
            own = [each for each in fed if self._analyses.for_file(each.path) is analysis]
            self._apply(analysis.follow(edits, own, self._recorded))

    def _apply(self, effects: Effects) -> None:
        recorded = self._recorded
        functions = {calls(place) for place in effects.functions}
        self._functions |= functions
        if outside := min(functions & self._used_outside_tests, default=""):
            raise Everything(
                f"the change reaches {outside.split()[1]}, which runs outside any test"
            )
        edited = {edit.path for edit in self._edits}
        reached = effects.functions.union(*effects.functions_where.values())
        reached.update(place for place in effects.names if place.path in edited)
        unwatched = {f"runs {place.path}" for place in reached}
        used = map(recorded.marks_for, effects.uses)
        self._charge(functions.union(unwatched, *used), "code that the change reaches")
        self._marks.update(map(calls, effects.suspects))
        self._marks.update(f"uses {fixture}" for fixture in effects.fixtures)
        for function in (each for each in effects.functions if not is_test_path(each.path)):
            self._charge_keepers(calls(function), recorded.callers_seen(function))
        for use, places in effects.functions_where.items():
            self._select_where(use, places)
        if any(map(line_of, recorded.owners_of(unwatched))):
            raise Everything("the change reaches a file whose functions could not be watched")
        self._select_loaders(effects)
        self._units |= effects.growing_units | effects.changed_examples
        for unit in effects.whole_units:
            self._select_unit(unit)
        self._select_by_name(effects)
        self._owners |= owners_through_data(recorded, effects)
        self._select_neighbours(recorded.owners_of(map(calls, effects.leaking)))
        for method in effects.changing_their_objects:
            self._owners |= owners_sharing(recorded, method)
        for habit in effects.habits:
            self._tests.update(tests_up_to_the_next_with(recorded, habit))
        if effects.edited_tests:
            self._owners |= owners_sharing_fixtures(recorded, effects.edited_tests)

    def _select_loaders(self, effects: Effects) -> None:
        """Whoever loaded a file first, or in a child process, shows whether it still loads."""
        recorded = self._recorded
        self._reloaded |= effects.reloaded
        self._owners |= tests_loading(recorded, effects)
        # Collecting a file can take long, and a test that uses the code loads it as well.
        loaded_anyway = set() if effects.other_imports else self._files_used(effects)
        loaders = recorded.owners_of(f"loads {path}" for path in effects.reloaded - loaded_anyway)
        self._units.update(owner[5:] for owner in loaders if owner.startswith("unit "))

    def _files_used(self, effects: Effects) -> set[str]:
        """The reloaded files whose functions or classes the chosen tests use."""
        marks: dict[str, list[str]] = defaultdict(list)
        for function in effects.functions:
            marks[function.path].append(calls(function))
        for use in effects.uses:
            marks[use.place.path] += self._recorded.marks_for(use)
        owners = {path: self._recorded.owners_of(marks[path]) for path in effects.reloaded}
        return {path for path in owners if any(each.startswith("test ") for each in owners[path])}

    def _select_where(self, use: Use, functions: set[Place]) -> None:
        """The tests that enter one of the functions, and also have the use."""
        if entering := self._recorded.owners_of(map(calls, functions)):
            self._owners |= entering & tests_with(self._recorded, use)

    def _select_neighbours(self, owners: set[str]) -> None:
        """The tests that share a file, or one of the project's wider fixtures, with these."""
        recorded = self._recorded
        marks: set[str] = set()
        for test in recorded.tests_of(owners) if owners else ():
            self._select_unit(test.unit)
            marks |= recorded.marks_of(f"test {traced_id(test)}")
        for mark in (mark for mark in marks if mark.startswith("uses ")):
            of_the_fixture = recorded.marks_of(mark.replace("uses", "fixture", 1))
            if any(each.startswith("calls ") for each in of_the_fixture):
                self._marks.add(mark)

    def _select_by_name(self, effects: Effects) -> None:
        """Tests whose own names changed, and examples that use a changed name."""
        recorded = self._recorded
        names = {place.name for place in effects.names}
        examples = {test.unit for test in recorded.tests if test.doctest}
        changed_examples = set(effects.changed_examples)
        for unit, text in recorded.tree.read_many(examples if names else ()).items():
            prompts = "\n".join(line for line in decode(text).splitlines() if _is_prompt(line))
            if any(name in prompts for name in names):
                changed_examples.add(unit)
        changed_files = {place.path for place in effects.names}
        for test in recorded.tests:
            is_rebound = test.unit in changed_files and any(
                (test.unit, name) in effects.names for name in (*test.names, ".".join(test.names))
            )
            if is_rebound or (test.doctest and test.unit in changed_examples):
                self._tests.add(test.id)

    def _marks_of_the_unwatched(self) -> list[str]:
        """Those of whatever may have used the changed files unseen."""
        recorded = self._recorded
        paths = [change.path for change in self._changes]
        if all(is_only_for_people(path) and recorded.was_opened(path) is False for path in paths):
            return []
        any_comes_or_goes = not all(old and new for _, old, new in self._changes)
        return [UNWATCHED, PEEKS] if any_comes_or_goes else [UNWATCHED]

    def _unwatched_tests(self) -> list[TestResult]:
        """Those that may have used anything: not traced, or with a child that was not."""
        recorded = self._recorded
        if not (marks := self._marks_of_the_unwatched()):
            return []
        # Code that is not in the tree was built, and from what was not seen.
        built = [f"reads {path}" for path in recorded.read_outside_the_tree() if is_code(path)]
        owners = recorded.owners_of([*marks, *built])
        # A file of type checks can fail though it names no test.
        self._owners.update(owner for owner in owners if owner.startswith("unit "))
        tests = list(recorded.tests_of(owners))
        return tests + [test for test in recorded.tests if not recorded.has_traced(test)]


def _is_prompt(line: str) -> bool:
    return line.lstrip().startswith((">>>", "..."))
