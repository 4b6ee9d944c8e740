"""What follows when a statement of a module or a class may bind other values."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from earned.languages.effects import Everything, Observed, Place
from earned.languages.python.reach.outline import Function, Statement, qualified
from earned.languages.python.reach.project import Project, module_name

if TYPE_CHECKING:
    from earned.languages.python.reach.spreading import Spreading

# In a test file, runners act on these without any test naming them.
_ACTS_ON_ITS_FILE = re.compile(r"pytest|set_?up|tear_?down|load_tests$|__test__$", re.IGNORECASE)


class Statements:
    def __init__(self, spreading: Spreading, project: Project, observed: Observed) -> None:
        self._spreading = spreading
        self._project = project
        self._observed = observed

    def changed(self, path: str, statement: Statement, *, edited: bool = False) -> None:
        """It may bind other values. It is `edited` if it was added or removed."""
        key = ("statement", path, statement.digest, statement.first_line, edited)
        self._spreading.agenda.once(key, partial(self._follow_statement, path, statement, edited))

    def given_otherwise(self, path: str, statement: Statement) -> None:
        """It may run otherwise. What comes of that is taken from a comparison, if there is one."""
        if self._spreading.lasting.takes_over_statement(path, statement):
            key = ("compared", path, statement.digest, statement.first_line)
            self._spreading.agenda.once(key, partial(self._follow_compared, path, statement))
        else:
            self.changed(path, statement)

    def _follow_compared(self, path: str, statement: Statement) -> None:
        self._note_reloading(path, statement)
        if path in self._observed.units:
            self._spreading.effects.growing_units.add(path)
        # No comparison looks into what a package keeps for itself.
        for name in statement.binds if statement.kind == "class" else ():
            self._spreading.objects.follow_registries(Place(path, qualified(statement.owner, name)))
        if not self._spreading.agenda.stage.is_a_guess:
            self._follow_effects(path, statement)

    def _note_reloading(self, path: str, statement: Statement) -> None:
        self._spreading.effects.reloaded.add(path)
        # As in `try: import fast`, which each process may end in its own way.
        may_import = statement.kind == "other" and statement.modules
        if may_import or not statement.inert or self._project.classes.may_register(path, statement):
            self._spreading.effects.acting_on_load.add(path)

    def given(self, path: str, names: Iterable[str], where: str) -> None:
        """The objects of these names are handed to a call that may change them."""
        for name in names:
            if self._project.may_hold_state(path, name):
                self._spreading.mutations.mutated(path, name, where)

    def side_effects_of(self, called: Iterable[tuple[Place, Function]], is_compared: bool) -> None:
        """These may be given other values on import."""
        for place, function in called:
            if is_compared and not self._spreading.lasting.ran_on_import(place):
                continue
            if self._project.acts_on_a_library(place.path, function.effects):
                raise Everything(f"the change reaches {place.name}, which sets up a library")
            if is_compared:
                self._spreading.mutations.check_libraries(place, function)
                continue
            self._spreading.mutations.stores_results(place, function)
            receivers = (each.partition(".")[0] for each in function.effects)
            is_an_object = partial(self._project.is_an_object, place.path)
            self.given(place.path, filter(is_an_object, receivers), place.name)

    def _follow_statement(self, path: str, statement: Statement, edited: bool) -> None:
        """One that cannot run otherwise may still hold an object that a test changes."""
        where = f"{path}:{statement.first_line}"
        runs_otherwise = self._spreading.may_run_otherwise(path)
        if runs_otherwise:
            if "*" in statement.binds and (statement.kind == "import" or edited):
                raise Everything(f"the change reaches {where}, which runs on import")
            self._note_reloading(path, statement)
            self._follow_what_runners_find(path, statement, edited)
        for name in statement.functions:
            self._spreading.function(Place(path, name))
        for name in statement.binds:
            self._follow_binding(path, statement, name, edited)
        if self._spreading.agenda.stage.is_a_guess:
            # Such as the registry in `registry.add(changed)`.
            receivers = {each.partition(".")[0] for each in statement.touches}
            self.given(path, statement.given & receivers, where)
        else:
            self._follow_effects(path, statement)

    def _follow_effects(self, path: str, statement: Statement) -> None:
        """What it does besides binding its names."""
        where = f"{path}:{statement.first_line}"
        if self._calls_a_library_for_nothing(path, statement):
            raise Everything(f"the change reaches {where}, which sets up a library")
        self._follow_what_it_touches(path, statement, where)
        # What a file of tests works out on import is for its own tests.
        is_for_others = self._spreading.may_run_otherwise(path)
        is_for_others &= not self._spreading.is_a_unit(path)
        if is_for_others or statement.given or statement.decorated or not statement.binds:
            self._spreading.agenda.guess(partial(self._follow_side_effects, path, statement))

    def _calls_a_library_for_nothing(self, path: str, statement: Statement) -> bool:
        """As in `previous = csv.field_size_limit(LIMIT)`, where no code reads `previous`."""
        project = self._project
        if statement.kind != "other" or statement.owner or self._spreading.is_a_unit(path):
            return False
        if not (statement.binds and project.acts_on_a_library(path, statement.calls)):
            return False
        return not any(map(project.is_read, statement.binds))

    def _follow_what_it_touches(self, path: str, statement: Statement, where: str) -> None:
        project, spreading = self._project, self._spreading
        touched = statement.touches - project.own_containers(path, statement)
        if touched and spreading.is_a_unit(path) and path not in spreading.edited_files:
            # What a file of tests has always done to a library, it does for its own tests.
            spreading.effects.whole_units.add(path)
            touched = frozenset(n for n in touched if project.may_hold_state(path, n.split(".")[0]))
        if self._is_compared(path, statement):
            for name in touched:
                spreading.mutations.check_library(path, name, where)
            return
        for name in touched:
            # A function is not changed by being called. What it writes is a side effect.
            if name not in statement.given or not project.is_a_plain_function(name):
                spreading.mutations.mutated(path, name, where)
        if touched and statement.owner:
            spreading.whole_class(path, statement.owner)
        if touched or not statement.touches:
            called_classes = set(filter(project.classes.exists, statement.given & statement.calls))
            self.given(path, statement.given - called_classes, where)

    def _is_compared(self, path: str, statement: Statement) -> bool:
        is_on_import = not self._spreading.agenda.stage.is_after_imports
        # A `class` statement calls nothing itself, but its metaclass runs.
        may_act = is_on_import and (not statement.inert or statement.kind == "class")
        return may_act and self._spreading.lasting.takes_over_statement(path, statement)

    def _follow_binding(self, path: str, statement: Statement, name: str, edited: bool) -> None:
        outermost = statement.owner.partition(".")[0]
        # To get at such a class's member, code has to get at the class, and that is followed.
        if Place(path, outermost) in self._spreading.unmatched_classes:
            return
        if statement.kind == "class":
            self._spreading.whole_class(path, qualified(statement.owner, name))
        elif statement.owner:
            self._spreading.members.changed(path, statement, name, edited=edited)
        else:
            self._spreading.names.changed(path, name, imported=statement.kind == "import")
        if statement.kind == "class" or not statement.owner:
            self._spreading.refetch(path)
        if statement.kind == "other":
            self._spreading.value(name)
        if path in self._spreading.edited_files and statement.kind != "import":
            self._spreading.effects.dotted.add((module_name(path), outermost or name))

    def _follow_what_runners_find(self, path: str, statement: Statement, edited: bool) -> None:
        is_unit = path in self._observed.units
        if is_unit:
            self._spreading.effects.growing_units.add(path)
        is_hook = any(map(_ACTS_ON_ITS_FILE.match, statement.binds)) and statement.kind != "import"
        # A new fixture may take the place of one that tests get without naming it.
        may_override = edited and is_unit and "fixture" in statement.names | statement.attributes
        if is_hook or may_override or "autouse" in statement.attributes:
            if statement.owner:
                self._spreading.whole_class(path, statement.owner)
            elif is_unit:
                self._spreading.effects.whole_units.add(path)

    def _follow_side_effects(self, path: str, statement: Statement) -> None:
        """What the statement calls may store the changed value somewhere else."""
        project = self._project
        lines = range(statement.first_line, statement.last_line + 1)
        seen = self._observed.functions_called_by(path, lines)
        called = [(place, function) for place in seen if (function := project.function(place))]
        is_compared = self._is_compared(path, statement)
        mutations = self._spreading.mutations
        for place, function in called:
            (mutations.check_libraries if is_compared else mutations.stores_results)(
                place, function
            )
        # A `class` statement does not name the hooks that it calls.
        hooks = (".__init_subclass__",) if statement.kind == "class" else ()
        edited = self._spreading.edited_functions
        direct = [
            (place, function)
            for place, function in called
            if place in edited or place.name in statement.names or place.name.endswith(hooks)
        ]
        # With another value, it may take a branch that no run has seen.
        named = statement.given | statement.called_names
        if not self._is_run_as_a_program(path):
            self.side_effects_of([*direct, *project.functions_beneath(named)], is_compared)

    def _is_run_as_a_program(self, path: str) -> bool:
        """A test that imports `__main__` sets up no more than one that calls the same code."""
        is_late = path not in self._observed.loaded_before_the_tests
        is_edited = path in self._spreading.edited_files
        return module_name(path) == "__main__" and is_late and not is_edited
