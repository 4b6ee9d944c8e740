"""What follows when a statement of a module or a class may bind other values."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from earned.languages.effects import Everything, Observed, Place
from earned.languages.python.reach.outline import Function, Statement, qualified
from earned.languages.python.reach.project import Project, is_special, module_name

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

    def given(self, path: str, names: Iterable[str], where: str) -> None:
        """The objects of these names are handed to a call that may change them."""
        for name in names:
            if self._project.may_hold_state(path, name):
                self._spreading.mutations.mutated(path, name, where)

    def side_effects_of(self, called: Iterable[tuple[Place, Function]]) -> None:
        """These may be given other values on import."""
        for place, function in called:
            if self._project.acts_on_a_library(place.path, function.effects):
                raise Everything(f"the change reaches {place.name}, which sets up a library")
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
            self._spreading.effects.reloaded.add(path)
            self._follow_what_runners_find(path, statement, edited)
        for name in statement.functions:
            self._spreading.function(Place(path, name))
        for name in statement.binds:
            self._follow_binding(path, statement, name, edited)
        # A class that is only called is not changed by that.
        given = {name for name in statement.given if not self._is_only_called(statement, name)}
        if self._spreading.agenda.stage.is_a_guess:
            self.given(path, given & {each.partition(".")[0] for each in statement.touches}, where)
            return
        touched = statement.touches - self._project.own_containers(path, statement)
        if self._spreading.is_a_unit(path) and path not in self._spreading.edited_files and touched:
            # What a file of tests has always done to a library, it does for its own tests.
            self._spreading.effects.whole_units.add(path)
            touched = frozenset(
                each
                for each in touched
                if self._project.may_hold_state(path, each.partition(".")[0])
            )
        for name in touched:
            # A function that is called is not changed by it, and its writes are followed below.
            if name not in statement.given or not self._project.is_a_plain_function(name):
                self._spreading.mutations.mutated(path, name, where)
            if statement.owner:
                self._spreading.whole_class(path, statement.owner)
        if touched or not statement.touches:
            self.given(path, given, where)
        # What a file of tests works out on import is for its own tests.
        is_for_others = runs_otherwise and not self._spreading.is_a_unit(path)
        if is_for_others or statement.given or statement.decorated or not statement.binds:
            self._spreading.agenda.guess(partial(self._follow_side_effects, path, statement))

    def _is_only_called(self, statement: Statement, name: str) -> bool:
        return name in statement.calls and self._project.classes.exists(name)

    def _follow_binding(self, path: str, statement: Statement, name: str, edited: bool) -> None:
        if statement.kind == "class":
            self._spreading.whole_class(path, qualified(statement.owner, name))
        elif statement.owner:
            self._follow_member(path, statement, name, edited)
        else:
            self._spreading.names.changed(path, name, imported=statement.kind == "import")
        if statement.kind == "class" or not statement.owner:
            self._spreading.refetch(path)
        if statement.kind == "other":
            self._spreading.effects.values.add(name)
        if path in self._spreading.edited_files and statement.kind != "import":
            outermost = statement.owner.partition(".")[0] or name
            self._spreading.effects.dotted.add((module_name(path), outermost))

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
        for place, function in called:
            self._spreading.mutations.stores_results(place, function)
        edited = [each for each in called if each[0] in self._spreading.edited_functions]
        # With another value, it may take a branch that no run has seen.
        named = statement.given | {call.rpartition(".")[2] for call in statement.calls}
        self.side_effects_of([*edited, *project.functions_beneath(named)])

    def _follow_member(self, path: str, statement: Statement, name: str, edited: bool) -> None:
        classes, owner = self._project.classes, Place(path, statement.owner)
        heading = classes.heading_of(owner)
        if edited:
            # Subclasses may inherit it as a test.
            self._spreading.effects.growing_units |= {
                each.path for each in classes.descendants_of(owner)
            }
        is_test = statement.kind == "def" and name.startswith("test")
        # A base class or a decorator may find members by itself, as visitors and dataclasses do.
        is_found_unnamed = not heading or heading.decorated or self._reflects(*owner)
        may_be_found = is_found_unnamed and (edited or statement.kind != "def") and not is_test
        is_typed = statement.kind != "def" and bool(statement.annotated)
        is_a_field = is_typed and classes.may_act_on_annotations(*owner)
        if edited and self._is_abstract(statement, name):
            # The classes that extend it may now have objects, or no longer can.
            self._spreading.names.member_changed(path, "__subclasses__")
            self._spreading.whole_class(*owner)
        if (
            not is_test
            and name != "__init_subclass__"
            and self._spreading.members.can_follow(owner)
        ):
            self._spreading.members.changed(owner, name)
            if edited or statement.kind != "def":
                self._spreading.members.found_unnamed(owner)
            return
        if self._spreading.may_run_otherwise(path):
            self._spreading.follow_libraries(path)
        if edited and heading and not is_special(name):
            # It may hide an inherited method.
            for hidden in self._project.functions_named(name):
                if hidden.name.rpartition(".")[0] in heading.names | heading.attributes:
                    self._spreading.function(hidden)
        if is_test and self._spreading.is_a_unit(path):
            # Other classes have tests of the same name, and whoever calls this one entered it.
            self._spreading.effects.names.add(Place(path, qualified(owner.name, name)))
            return
        is_whole = may_be_found or is_a_field
        if is_special(name) or is_whole:
            self._spreading.whole_class(*owner)
            self._spreading.refetch(path)
        if is_special(name) or is_whole or "." in owner.name:
            self._spreading.members.follow_watchers(Place(path, owner.name.partition(".")[0]))
        # Far from the edit, it is enough that whoever gets at a member got at its class first.
        if not is_special(name) and (path in self._spreading.edited_files or not is_whole):
            self._spreading.names.member_changed(path, name, owner.name)

    def _is_abstract(self, statement: Statement, name: str) -> bool:
        namesakes = (each for _, each in self._project.statements_binding(name))
        return any(
            "abstractmethod" in each.names | each.attributes for each in (statement, *namesakes)
        )

    def _reflects(self, path: str, owner: str) -> bool:
        return any(function.reflects for _, function in self._project.methods_of(path, owner))
