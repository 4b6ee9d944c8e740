"""Choosing how to follow a change to a member of a class: by its objects, or by its name."""

from __future__ import annotations

from typing import TYPE_CHECKING

from earned.languages.effects import Place
from earned.languages.python.reach.classes import class_of, short_name
from earned.languages.python.reach.outline import Statement, qualified
from earned.languages.python.reach.project import Project, is_special

if TYPE_CHECKING:
    from earned.languages.python.reach.spreading import Spreading


class Members:
    def __init__(self, spreading: Spreading, project: Project) -> None:
        self._spreading = spreading
        self._project = project
        self._classes = project.classes

    def changed(self, path: str, statement: Statement, name: str, *, edited: bool) -> None:
        """The statement binds the name in its class. It is `edited` if it was added or removed."""
        spreading, owner = self._spreading, Place(path, statement.owner)
        if spreading.may_run_otherwise(path):
            spreading.follow_libraries(path)
        if edited:
            self._follow_heirs(owner, statement, name)
        is_a_test = statement.kind == "def" and name.startswith("test")
        if is_a_test or name == "__init_subclass__" or not spreading.objects.can_follow(owner):
            self._follow_by_name(owner, statement, name, edited, is_a_test)
            return
        spreading.objects.changed(owner, name)
        if edited or statement.kind != "def":
            spreading.objects.found_unnamed(owner)
        # Only a library can have a use for what the project never asks for.
        if edited and not self._project.is_asked_for(name):
            spreading.objects.changed_for_any_use(owner)

    def _follow_heirs(self, owner: Place, statement: Statement, name: str) -> None:
        """They may inherit it as a test, or gain or lose an abstract method."""
        heirs = self._classes.descendants_of(owner)
        self._spreading.effects.growing_units.update(each.path for each in heirs)
        namesakes = [statement, *(each for _, each in self._project.statements_binding(name))]
        if any("abstractmethod" in each.names | each.attributes for each in namesakes):
            self._spreading.names.member_changed(owner.path, "__subclasses__")
            self._spreading.whole_class(*owner)

    def _follow_by_name(
        self, owner: Place, statement: Statement, name: str, edited: bool, is_a_test: bool
    ) -> None:
        spreading, path = self._spreading, owner.path
        if edited and not is_special(name):
            self._follow_hidden_methods(owner, name)
        if is_a_test and spreading.is_a_unit(path):
            # Other classes have tests of the same name, and whoever calls this one entered it.
            spreading.effects.names.add(Place(path, qualified(owner.name, name)))
            return
        is_whole = not is_a_test and self._may_be_found_unnamed(owner, statement, edited)
        if is_special(name) or is_whole:
            spreading.whole_class(*owner)
            spreading.refetch(path)
        if is_special(name) or is_whole or "." in owner.name:
            spreading.objects.follow_watchers(Place(path, owner.name.partition(".")[0]))
        # Far from the edit, it is enough that whoever gets at a member got at its class first.
        if not is_special(name) and (path in spreading.edited_files or not is_whole):
            spreading.names.member_changed(path, name, owner.name)

    def _follow_hidden_methods(self, owner: Place, name: str) -> None:
        ancestors = self._classes.with_ancestors(owner)
        hidden = {
            each for each in self._project.functions_named(name) if class_of(each) in ancestors
        }
        heirs = {owner, *self._classes.descendants_of(owner)}
        homes = {heir.path for heir in heirs}
        users = {
            path for heir in heirs for path in self._project.files_mentioning(short_name(heir))
        }
        # A base's `setUp` serves every file of tests, and is hidden only in these.
        if all(map(self._spreading.is_a_unit, homes | users)):
            self._spreading.functions_in(hidden, homes | users)
        else:
            for method in hidden:
                self._spreading.function(method)

    def _may_be_found_unnamed(self, owner: Place, statement: Statement, edited: bool) -> bool:
        """A base or a decorator may find members by itself, as visitors and dataclasses do."""
        is_a_method = statement.kind == "def"
        if statement.annotated and not is_a_method and self._classes.may_act_on_annotations(*owner):
            return True
        heading = self._classes.heading_of(owner)
        reflects = any(method.reflects for _, method in self._project.methods_of(*owner))
        return (edited or not is_a_method) and (not heading or heading.decorated or reflects)
