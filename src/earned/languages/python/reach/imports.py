"""Imports that a change adds or drops, and whether their effects can be followed."""

import re
import sys
from collections.abc import Iterator
from itertools import chain

from earned.languages.effects import Edit, Everything, Observed
from earned.languages.python.reach.mentions import words_in
from earned.languages.python.reach.outline import Statement
from earned.languages.python.reach.project import Project, module_name
from earned.languages.python.reach.spreading import Spreading


class Imports:
    def __init__(
        self, edits: list[Edit], project: Project, observed: Observed, spreading: Spreading
    ) -> None:
        self._edits = edits
        self._project = project
        self._observed = observed
        self._spreading = spreading
        self._unloaded: set[str] = set()
        self._added_modules = {module_name(edit.path) for edit in edits if edit.old is None}
        self._own_modules = project.modules
        in_tree = {module_name(path) for path in observed.files if path.endswith(".py")}
        loaded = {name.rpartition(".")[2] for name in observed.modules}
        self._unloaded_modules = in_tree - self._own_modules - loaded

    def check_edited(self, path: str, statement: Statement, old: list[Statement]) -> None:
        """A module that no test loaded before may do anything as it is loaded."""
        if not statement.modules:
            return
        self._spreading.effects.other_imports |= not self._spreading.is_a_unit(path)
        if statement in old:
            return
        for module in statement.modules:
            if self._spreading.is_a_unit(path) and self._is_part_of_a_loaded_library(module):
                self._spreading.effects.whole_units.add(path)
            elif not self._is_harmless_to_import(module):
                where, name = f"{path}:{statement.first_line}", module.replace(":", ".").strip(".")
                raise Everything(f"{where} imports {name}, which the tests did not load before")

    def note_other_modules(self, path: str, old: list[Statement], new: list[Statement]) -> None:
        """One that is loaded, or no longer is, may act in a process that has few others."""
        before, after = (set(chain(*map(self._modules_loaded_by, side))) for side in (old, new))
        if not sys.stdlib_module_names.issuperset(before ^ after):
            self._spreading.effects.acting_on_load.add(path)

    def _modules_loaded_by(self, statement: Statement) -> Iterator[str]:
        for imported in statement.modules:
            module, _, name = imported.partition(":")
            is_a_module = name in self._own_modules or f"{module}.{name}" in self._observed.modules
            yield "." * statement.level + (imported if is_a_module else module)

    def check_importers(self, path: str, removed: set[str]) -> None:
        """A file that still imports a removed name fails to load, and so do all that import it."""
        project, edited = self._project, {edit.path for edit in self._edits}
        for name in removed:
            for other, statement in project.outlines.statements_importing(module_name(path), name):
                sources = project.sources_of(other, statement)
                if other not in edited and (path in sources or not sources):
                    raise Everything(f"{other} imports {name}, which {path} no longer defines")

    def check_dropped(self, path: str, old: list[Statement], new: list[Statement]) -> None:
        """A module that is no longer loaded no longer registers, patches or extends anything."""
        self._check_dropped(path, old, new, for_tests=self._spreading.is_a_unit(path))

    def _check_dropped(
        self, path: str, old: list[Statement], new: list[Statement], for_tests: bool
    ) -> None:
        kept = {(each.level, one) for each in new for one in each.modules}
        for statement in old:
            dropped = [one for one in statement.modules if (statement.level, one) not in kept]
            for file in chain(*self._project.files_imported(path, statement)) if dropped else ():
                if not self._is_file_still_imported(file, path, new):
                    self._unload(file, for_tests)
            for imported in dropped:
                if not statement.level and self._project.is_a_library(imported):
                    self._check_dropped_library(imported, path, new)

    def _check_dropped_library(self, imported: str, path: str, new: list[Statement]) -> None:
        module, _, name = imported.partition(":")
        dropped = name if f"{module}.{name}" in self._observed.modules else module.split(".")[-1]
        if dropped == module and module in sys.stdlib_module_names:
            return
        imports = (one for _, each in self._importers(dropped, path, new) for one in each.modules)
        if not any(dropped in re.split("[.:]", each) for each in imports):
            raise Everything(f"{path} no longer imports {dropped}, and nothing else does")

    def _is_file_still_imported(self, file: str, path: str, new: list[Statement]) -> bool:
        # A package is loaded before any file in it.
        if file.endswith("/__init__.py") and path.startswith(file.removesuffix("__init__.py")):
            return True
        importers = self._importers(module_name(file), path, new)
        return any([file] in self._project.files_imported(*each) for each in importers)

    def _importers(
        self, module: str, path: str, new: list[Statement]
    ) -> Iterator[tuple[str, Statement]]:
        """The statements that may still import a module of this last name before any test runs."""
        yield from ((path, statement) for statement in new)
        edited = {edit.path: edit.new or b"" for edit in self._edits}
        for other, statement in self._project.statements_mentioning(module):
            is_kept = other not in edited or module in words_in(edited[other])
            is_kept &= other not in self._unloaded
            if other != path and is_kept and other in self._observed.loaded_before_the_tests:
                yield other, statement

    def _unload(self, path: str, for_tests: bool) -> None:
        """Treat each statement of the project's file as if it had been removed."""
        if path in self._unloaded or path not in self._project.outlines:
            return
        self._unloaded.add(path)
        module, statements = module_name(path), self._project.outlines[path].statements
        for place, function in self._project.functions_mentioning(module):
            if module in function.attributes:
                self._spreading.function(place)
        self._check_dropped(path, statements, [], for_tests)
        for statement in statements:
            # No other test is taken to rely on what an assignment did for a file of tests.
            is_for_effect = statement.touches or statement.given or statement.has_a_decorator
            may_matter = not statement.inert and (is_for_effect or not for_tests)
            if may_matter or self._project.classes.may_register(path, statement):
                raise Everything(f"{path} is no longer imported, and it runs code on import")
            if statement.kind == "class" and statement.decorated:
                self._spreading.names.member_changed(path, "__subclasses__")

    def _is_part_of_a_loaded_library(self, imported: str) -> bool:
        module = imported.partition(":")[0]
        is_new = self._project.is_a_library(imported) and module not in self._observed.modules
        return is_new and module.partition(".")[0] in self._observed.modules

    def _is_harmless_to_import(self, imported: str) -> bool:
        """A file that the change adds is judged statement by statement."""
        module, _, name = imported.partition(":")
        if module.partition(".")[0] in sys.stdlib_module_names:
            return True
        last = module.rpartition(".")[2]
        if last in self._unloaded_modules or name in self._unloaded_modules:
            return False
        is_own = last in self._own_modules or last in self._added_modules
        return is_own or not module or module in self._observed.modules
