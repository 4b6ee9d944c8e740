"""What a change reaches when each test file runs with its own copy of every module.

Such a file cannot depend on the body of a function that it never entered, whatever is cached and
whatever runs on loading. Besides `reads` for each module, the probes write these marks:

| Mark | |
| --- | --- |
| `imports NAMES PATH` | A module was loaded, and no function with one of these names ran. |
| `quotes PATH` | A module's text was used, or that of one of its functions. |
| `opens PATH` | The runner opened a file for its own purposes. |
| `opaque` | Something ran, such as native code, that may have looked at any file. |
| `checks types` | An error in a type fails the test file. |
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from posixpath import splitext

from earned.config.paths import is_named_as_test, is_prose, role_by_name
from earned.git.trees import Tree
from earned.languages import LANGUAGES
from earned.languages.effects import Edit, Everything
from earned.languages.modules import Confined, Modules
from earned.reach.folders import Folders, folders_of, marks_asking_for
from earned.reach.plain_files import sets_how_tests_run
from earned.reach.recorded_run import RecordedRun
from earned.reach.traces import SESSION


class ModuleSelector:
    """Gathers the test files, as owners, that edits can affect."""

    def __init__(self, recorded: RecordedRun, other: Tree, modules: Modules) -> None:
        self._recorded = recorded
        self._folders = Folders(recorded.tree, other)
        self._modules = modules
        self._owners: set[str] = set()
        self._loaders_of_edited: list[set[str]] = []
        self.possible_units: set[str] = set()
        """Files that may hold tests now. Only the runner knows which names it takes for tests."""

    @classmethod
    def of(cls, recorded: RecordedRun, other: Tree) -> "ModuleSelector | None":
        """None unless every runner of the command is of this kind."""
        runners, read = recorded.record.reading.runners, recorded.files_read
        for language in LANGUAGES:
            if modules := language.modules(runners, recorded.tree, other, read):
                return cls(recorded, other, modules)
        return None

    def consider(self, edit: Edit) -> bool:
        """False if these rules say nothing about the file. Raises `Everything` in doubt."""
        path = edit.path
        is_run = self._recorded.saw(f"reads {path}") or is_named_as_test(path)
        if is_run and self._modules.leaves_something_else(path):
            raise Everything(f"{path} changed what it writes to state that test files share")
        if path in self._recorded.units:
            return False
        if edit.old is None or edit.new is None:
            if folder := self._folder_of_a_new_fixture(edit):
                importing = self._modules.may_import_from(folder)
            elif sets_how_tests_run(path):
                return False
            elif self._modules.is_found_by_name(path):
                raise Everything(f"{path} was added or removed, and a tool may look for it")
            else:
                importing = self._modules.may_import(path, is_prose=is_prose(path))
            self._consider_presence(edit, importing)
        elif not self._consider_content(path):
            return False
        if checking := self._recorded.owners_of(["checks types"]):
            typed = checking & self._reading(self._modules.using_types_of(path))
            self._owners |= self._only_tests(typed, path)
        return True

    def owners_besides(self, selected: set[str]) -> set[str]:
        """Those found, and one that loads each edited module, to see that it still compiles."""
        added = set(self._owners)
        for loaders in self._loaders_of_edited:
            green = loaders & self._seconds_of_green_units.keys()
            if not green:
                added |= loaders
            elif green.isdisjoint(selected | added):
                added.add(min(sorted(green), key=self._seconds_of_green_units.__getitem__))
        return added

    def owners_running(self, path: str, line: int) -> set[str]:
        """Those that enter the function at a line, or else that load its file."""
        return self._meeting(path, self._modules.functions_at(path, line))

    @property
    def has_edited_a_module(self) -> bool:
        return bool(self._loaders_of_edited)

    @cached_property
    def _seconds_of_green_units(self) -> dict[str, float]:
        seconds: dict[str, float] = defaultdict(float)
        for test in self._recorded.tests:
            seconds[f"unit {test.unit}"] += test.seconds
        red = {f"unit {test.unit}" for test in self._recorded.tests if test.outcome.red}
        return {owner: total for owner, total in seconds.items() if owner not in red}

    def _only_tests(self, owners: set[str], what: str) -> set[str]:
        if SESSION in owners:
            raise Everything(f"{what} may be used outside any test")
        return owners

    def _charge(self, marks: Iterable[str], what: str) -> None:
        self._owners |= self._only_tests(self._recorded.owners_of(marks), what)

    def _reading(self, paths: Iterable[str]) -> set[str]:
        return self._recorded.owners_of(f"reads {path}" for path in paths)

    def _loading(self, paths: Collection[str], what: str) -> set[str]:
        # A test file that was carried over may since have come to load modules that do nothing.
        if self._recorded.record.turns:
            paths = self._modules.with_importers(paths)
        return self._only_tests(self._reading(paths), what)

    def _consider_content(self, path: str) -> bool:
        is_module = self._modules.is_module(path) and not sets_how_tests_run(path)
        if not is_module and self._recorded.was_opened(path) is False:
            self._charge([f"measures {path}"], path)
        elif self._modules.only_describes(path):
            self._charge([f"reads {path}", "opaque"], path)
        elif sets_how_tests_run(path):
            return False
        elif self._recorded.saw(f"reads {path}"):
            self._consider_used_file(path)
        elif is_module:
            self._consider_unused_module(path)
        else:
            return False
        # A folder is read as a whole when it is copied.
        self._charge([f"reads {folder}" for folder in folders_of(path)], path)
        return True

    def _consider_used_file(self, path: str) -> None:
        self._charge([f"quotes {path}", f"measures {path}"], path)
        if self._modules.is_module(path):
            self.possible_units.add(path)
        effect = self._modules.effect_of(path)
        if not effect or effect.chains:
            self._owners |= self._loading(self._modules.holding_code_of(path), path)
        if not effect:
            self._owners |= self._loading([path], path)
            return
        self._loaders_of_edited.append(self._only_tests(self._reading([path]), path))
        self._owners |= self._meeting(path, effect)
        if not effect.exports:
            return
        reached = self._reading(self._modules.naming_lost_exports(path))
        for user, own_effect in self._modules.users_of(path, effect.exports).items():
            reached |= self._meeting(user, own_effect)
            # A library that finds modules for itself may go through all that they export.
            found = [*marks_asking_for(user), *(f"lists {folder}" for folder in folders_of(user))]
            reached |= self._recorded.owners_of(found)
        self._owners |= reached & self._loading([path], path)

    def _meeting(self, path: str, effect: Confined | None) -> set[str]:
        """The test files that load a module, but for those seen to avoid the effect on it."""
        if not effect:
            return self._reading([path])
        marks = self._imports.get(path, {})
        entering = [mark for mark in marks if not effect.is_avoided_by(marks[mark].split(","))]
        unwatched = self._reading([path]) - self._recorded.owners_of(marks)
        return unwatched | self._recorded.owners_of(entering)

    @cached_property
    def _imports(self) -> dict[str, dict[str, str]]:
        """For each module, its `imports` marks with their names."""
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for mark in self._recorded.record.marks:
            if mark.startswith("imports "):
                _, names, path = mark.split(" ", 2)
                found[path][mark] = names
        return found

    def _may_be_used(self, path: str) -> bool:
        """Of a file that no test read. Linters and crawlers open every module, to no effect."""
        if self._modules.is_module(path) or is_prose(path):
            return self._recorded.saw(f"opens {path}")
        return self._recorded.was_opened(path) is not False

    def _consider_unused_module(self, path: str) -> None:
        if self._may_be_used(path) or self._modules.is_found_by_name(path):
            raise Everything(f"{path} changed, and the runner may use it")
        self._charge([f"measures {path}", "opaque"], path)
        self.possible_units.add(path)
        if self._recorded.record.turns and not self._modules.effect_of(path):
            self._owners |= self._loading([path], path)

    def _folder_of_a_new_fixture(self, edit: Edit) -> str:
        """Settings or packages in a new folder among the tests apply to no file that was there."""
        path, folders = edit.path, self._folders.passing_with(edit.path)
        is_for_tools = sets_how_tests_run(path) or self._modules.is_found_by_name(path)
        folder = folders[-1] if folders and is_for_tools and edit.old is None else ""
        is_a_fixture = role_by_name(folder) in ("tests", "grader")
        return folder if is_a_fixture and self._modules.is_set_apart(path, folder) else ""

    def _consider_presence(self, edit: Edit, importing: Collection[str]) -> None:
        path = edit.path
        if edit.new is None and not self._recorded.saw(f"reads {path}") and self._may_be_used(path):
            raise Everything(f"{path} was removed, and no test was seen to read it")
        marks = self._folders.marks_searching_for(path)
        marks += [f"reads {folder}" for folder in folders_of(path)]
        self._charge(marks if is_prose(path) else [*marks, "opaque"], path)
        self._owners |= self._loading([path, *importing], path)
        suffixes = {splitext(unit)[1] for unit in self._recorded.units}
        if self._modules.is_module(path) or splitext(path)[1] in suffixes:
            self.possible_units.add(path)
