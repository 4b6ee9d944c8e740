"""Who may notice that a name stands for something else."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import partial
from typing import TYPE_CHECKING

from earned.languages.effects import Observed, Place, Use
from earned.languages.python.reach.outline import Function, Outline, Statement
from earned.languages.python.reach.project import Project, module_name

if TYPE_CHECKING:
    from earned.languages.python.reach.spreading import Spreading

_TAKE_A_NAME = ("getattr", "hasattr", "vars", "globals", "eval", "attrgetter")


class NameUses:
    def __init__(self, spreading: Spreading, project: Project, observed: Observed) -> None:
        self._spreading = spreading
        self._project = project
        self._observed = observed

    def changed(
        self, path: str, name: str, *, imported: bool = False, member: bool = False
    ) -> None:
        """It may stand for something else, in this file and wherever it is taken from there."""
        key = ("name", path, name, imported, member)
        self._spreading.agenda.once(key, partial(self._follow_name, path, name, imported, member))

    def mentioning(self, place: Place, function: Function, name: str) -> None:
        """The function has the name after a dot, or in a string, which is mostly just a word."""
        if name in function.quoted and function.names.isdisjoint(_TAKE_A_NAME):
            self._spreading.effects.functions.add(place)
        else:
            self._spreading.function(place)

    def _follow_name(self, path: str, name: str, imported: bool, member: bool) -> None:
        project = self._project
        self._spreading.effects.names.add(Place(path, name))
        module = module_name(path)
        # What a file imports is seldom taken from it, and never without naming the file.
        # The same goes for what a test file defines.
        is_private = imported or self._spreading.is_a_unit(path)
        takers = project.files_mentioning(module) | {path} if is_private else project.outlines
        if member and is_private:
            self._follow_member_of_a_test(name, takers)
        for place, function in project.functions_mentioning(name):
            is_local = place.path == path and not member
            if (place, name) in self._spreading.mutations.stored and not function.returns_a_value:
                # What a registry holds now does not change the other things that it was given.
                self._spreading.effects.functions.add(place)
            elif is_local and name in function.names:
                self._spreading.function(place)
            elif is_local or (name in function.attributes and place.path in takers):
                self.mentioning(place, function, name)
        for other, statement in project.statements_mentioning(name):
            is_local = other == path and (not member or bool(statement.owner))
            is_taken = name in statement.attributes and other in takers
            # A string stands for another file's name only along with that file's own.
            if name in statement.quoted and other != path and not member:
                is_named = module in statement.attributes and not imported
                is_taken &= is_named or statement.kind == "def"
            if statement.kind == "import":
                is_local, is_taken = False, is_taken and not member and other != path
                is_taken = is_taken and not project.imports_it_from_elsewhere(
                    other, statement, path
                )
            if (is_local or is_taken) and not self._is_idle(other, statement, name, member):
                self._spreading.statements.changed(other, statement)
        if not member:
            self._follow_unnamed_uses(path, module, name)

    def _follow_member_of_a_test(self, name: str, takers: Collection[str]) -> None:
        """Other code meets a class from a file of tests only when those tests hand it over."""
        mentioning = self._project.functions_mentioning(name)
        users = {place for place, function in mentioning if name in function.attributes}
        for path in takers:
            if self._spreading.is_a_unit(path):
                self._spreading.functions_where(users, Use("is in", Place(path, module_name(path))))
            else:
                for place in users:
                    self._spreading.function(place)

    def _is_idle(self, path: str, statement: Statement, name: str, member: bool) -> bool:
        """Whether the statement has the word in a place where nothing looks it up."""
        if name in statement.annotated:
            owner = "" if statement.kind == "def" else statement.owner
            return not self._project.classes.may_act_on_annotations(path, owner)
        is_only_quoted = name in statement.quoted and name not in statement.names
        is_about_slots = "__slots__" in statement.binds
        return is_only_quoted and (is_about_slots or (member and not statement.binds))

    def _follow_unnamed_uses(self, path: str, module: str, name: str) -> None:
        for other, statement in self._project.statements_mentioning(module):
            if "*" in statement.binds:
                self.changed(other, name, imported=True)
        reflection = partial(self._follow_reflection, path, module)
        self._spreading.agenda.guess(
            partial(self._spreading.agenda.once, ("reflection", path), reflection)
        )

    def _follow_reflection(self, path: str, module: str) -> None:
        """Functions that look through the module, and so may meet any of its names."""
        aliases = set()
        for other, statement in self._project.statements_mentioning(module):
            if any(re.split("[.:]", each)[-1] == module for each in statement.modules):
                aliases |= {(other, name) for name in statement.binds}
        # A function that imports the module itself, or reaches it as `shop.cart`.
        for place, function in self._project.functions_mentioning(module):
            is_whole = module in function.handled or "import_module" in function.attributes
            if (
                function.reflects
                and is_whole
                and place.path != path
                and module in function.attributes
            ):
                self._spreading.function(place)
        for other, alias in aliases:
            for place, function in self._project.functions_mentioning(alias):
                if place.path == other and alias in function.handled:
                    self._spreading.function(place)
            for holder, statement in self._project.statements_mentioning(alias):
                if holder == other and alias in statement.handled & statement.names:
                    self._spreading.statements.changed(other, statement)
        outline = self._project.outlines.get(path) or Outline()
        for name, function in outline.functions.items():
            if _sees_its_own_module(function):
                self._spreading.function(Place(path, name))
        for statement in filter(_sees_its_own_module, outline.statements):
            self._spreading.statements.changed(path, statement)


def _sees_its_own_module(code: Function | Statement) -> bool:
    through_sys = "modules" in code.attributes and "__name__" in code.names
    return through_sys or not code.names.isdisjoint(("globals", "eval"))
