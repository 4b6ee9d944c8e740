"""Who may notice that a name stands for something else."""

from __future__ import annotations

import re
from functools import partial
from posixpath import basename
from typing import TYPE_CHECKING

from earned.languages.effects import Place
from earned.languages.python.reach.classes import class_of
from earned.languages.python.reach.outline import Function, Outline, Statement
from earned.languages.python.reach.project import Project, folder_of, module_name

if TYPE_CHECKING:
    from earned.languages.python.reach.spreading import Spreading

_TAKE_A_NAME = ("getattr", "hasattr", "vars", "globals", "eval", "attrgetter")


class NameUses:
    def __init__(self, spreading: Spreading, project: Project) -> None:
        self._spreading = spreading
        self._agenda = spreading.agenda
        self._project = project

    def changed(self, path: str, name: str, *, imported: bool = False) -> None:
        """It may stand for something else, in this file and wherever it is taken from there."""
        follow = partial(self._follow_name, path, name, imported)
        self._agenda.once(("name", path, name, imported), follow)

    def member_changed(self, path: str, name: str, owner: str = "") -> None:
        """The same for an attribute, of the class `owner` or else of anything."""
        follow = partial(self._follow_member, path, name, owner)
        self._agenda.once(("attribute", path, name, owner), follow)

    def reordered(self, path: str) -> None:
        """Its functions stand in another order, which shows to whoever goes through them."""
        self._spreading.effects.reloaded.add(path)
        self._guess_at_reflection(path)

    def may_take_from(self, path: str, taker: str, *, is_private: bool = False) -> bool:
        """What a file imports, or a file of tests defines, is not taken without naming the file."""
        is_for_all = not (is_private or self._spreading.is_a_unit(path))
        return is_for_all or self._names_the_file(taker, path)

    def _names_the_file(self, taker: str, path: str) -> bool:
        return taker == path or self._project.outlines.mentions(taker, module_name(path))

    def _follow_name(self, path: str, name: str, imported: bool) -> None:
        project, spreading, module = self._project, self._spreading, module_name(path)
        spreading.effects.names.add(Place(path, name))
        may_take = partial(self.may_take_from, path, is_private=imported)
        for place, function in project.functions_mentioning(name):
            is_local = place.path == path and name in function.names
            is_taken = name in function.attributes - function.own_attributes and may_take(
                place.path
            )
            if self._is_only_to_be_run(place, function, name, is_used=is_local or is_taken):
                spreading.effects.suspects.add(place)
            elif is_local or (is_taken and self._names_the_file(place.path, path)):
                spreading.function(place)
            elif is_taken:
                # It may know the module under another name, or mean something else by the word.
                self._agenda.as_a_guess(partial(spreading.function_given, place, [module]))
        for other, statement in project.statements_mentioning(name):
            if may_take(other) and self._takes(other, statement, Place(path, name), imported):
                spreading.statements.changed(other, statement)
        self._follow_unnamed_uses(path, module, name)

    def _is_only_to_be_run(
        self, place: Place, function: Function, name: str, *, is_used: bool
    ) -> bool:
        """Whether the function's tests are needed, but nothing is to be followed from it."""
        # What a registry holds now does not change the other things that it was given.
        only_adds = (
            place,
            name,
        ) in self._spreading.mutations.stored and not function.returns_a_value
        return only_adds or (
            is_used and name not in function.names and is_a_mere_word(function, name)
        )

    def _takes(self, path: str, statement: Statement, changed: Place, imported: bool) -> bool:
        """Whether a statement that has the word in it may look up the name that changed."""
        name, is_local = changed.name, path == changed.path
        if self._is_idle(path, statement, name):
            return False
        if statement.kind == "import":
            (module,) = statement.modules
            is_its = not self._project.imports_it_from_elsewhere(path, statement, changed.path)
            return module.endswith(f":{name}") and is_its and not is_local
        # As in `try: from typing import Self`, it has a module of that name for itself.
        modules = (each.partition(":")[0] for each in statement.modules)
        if imported and not is_local and name in modules:
            return False
        if name in statement.quoted and not is_local and statement.kind != "def":
            # A string stands for another file's name only along with that file's own.
            return module_name(changed.path) in statement.attributes and not imported
        return is_local or name in statement.attributes

    def _follow_member(self, path: str, name: str, owner: str) -> None:
        project, spreading, classes = self._project, self._spreading, self._project.classes
        spreading.effects.names.add(Place(path, name))
        heirs = classes.heirs_of(Place(path, owner)) if owner else set()
        users = self._functions_taking(name, Place(path, owner))
        # Other code meets a class from a file of tests only when those tests hand it over.
        is_in_a_unit = spreading.is_a_unit(path)
        takers = project.files_mentioning(module_name(path)) | {path} if is_in_a_unit else set()
        if is_in_a_unit and all(map(spreading.is_a_unit, takers)):
            spreading.functions_in(set(users), takers)
            users = {place: each for place, each in users.items() if place.path in takers}
        for place, function in users.items():
            if self._is_only_to_be_run(place, function, name, is_used=True):
                spreading.effects.suspects.add(place)
            elif owner:
                spreading.function_given(place, heirs)
            else:
                spreading.function(place)
        for other, statement in project.statements_mentioning(name):
            is_beside_it = other == path and statement.owner and owner in ("", statement.owner)
            is_taken = name in statement.attributes and not statement.modules
            is_taken = is_taken and self.may_take_from(path, other)
            is_taken = is_taken and (not owner or classes.may_be_taken_from(heirs, statement, name))
            is_a_word = name in statement.quoted - statement.names and not statement.binds
            if (is_beside_it or is_taken) and not (
                is_a_word or self._is_idle(other, statement, name)
            ):
                spreading.statements.changed(other, statement)

    def _functions_taking(self, name: str, owner: Place) -> dict[Place, Function]:
        """All that have the attribute, but those that plainly take it from an unrelated class."""
        classes = self._project.classes
        found = dict(
            each for each in self._project.functions_mentioning(name) if name in each[1].attributes
        )
        if not owner.name:
            return found
        heirs, relatives = classes.heirs_of(owner), classes.relatives_of(owner)
        for place, function in list(found.items()):
            its_class = class_of(place)
            is_its_own = (
                name in function.own_attributes and its_class.name and its_class not in relatives
            )
            if is_its_own or not classes.may_be_taken_from(heirs, function, name):
                del found[place]
        return found

    def _is_idle(self, path: str, statement: Statement, name: str) -> bool:
        """Whether the statement has the word in a place where nothing looks it up."""
        if name in statement.annotated:
            owner = "" if statement.kind == "def" else statement.owner
            return not self._project.classes.may_act_on_annotations(path, owner)
        return name in statement.quoted - statement.names and "__slots__" in statement.binds

    def _follow_unnamed_uses(self, path: str, module: str, name: str) -> None:
        for other, statement in self._project.statements_mentioning(module):
            if "*" in statement.binds:
                self.changed(other, name, imported=True)
        self._guess_at_reflection(path)

    def _guess_at_reflection(self, path: str) -> None:
        reflection = partial(self._follow_reflection, path, module_name(path))
        self._agenda.guess(partial(self._agenda.once, ("reflection", path), reflection))

    def _follow_reflection(self, path: str, module: str) -> None:
        """Functions that look through the module, and so may meet any of its names."""
        for place, function in self._project.functions_mentioning(module):
            may_look = function.reflects and place.path != path and module in function.attributes
            if may_look and self._gets_the_module_itself(place, function, path):
                self._follow_looker(place)
        for other, alias in self._aliases_of(module):
            for place, function in self._project.functions_mentioning(alias):
                if place.path == other and alias in function.handled:
                    self._follow_looker(place)
            for holder, statement in self._project.statements_mentioning(alias):
                if holder == other and alias in statement.handled & statement.names:
                    self._spreading.statements.changed(other, statement)
        outline = self._project.outlines.get(path) or Outline()
        for name, function in outline.functions.items():
            if _sees_its_own_module(function):
                self._follow_looker(Place(path, name))
        for statement in filter(_sees_its_own_module, outline.statements):
            self._spreading.statements.changed(path, statement)

    def _aliases_of(self, module: str) -> set[Place]:
        """The top-level names under which files import a module or a package of this last name."""
        return {
            Place(path, name)
            for path, statement in self._project.statements_mentioning(module)
            if any(re.split("[.:]", each)[-1] == module for each in statement.modules)
            for name in statement.binds
        }

    def _gets_the_module_itself(self, place: Place, function: Function, path: str) -> bool:
        """Whether it imports the module, or reaches it as `shop.cart` and not as `user.cart`."""
        if "import_module" in function.attributes:
            return True
        module, package = module_name(path), basename(folder_of(path))
        if module not in function.handled:
            return False
        if module in function.imports or package in function.names | function.attributes:
            return True
        aliases = self._aliases_of(package) if package else ()
        return any(Place(place.path, name) in aliases for name in function.names)

    def _follow_looker(self, place: Place) -> None:
        """Plug-ins are often looked for once, and the list is kept."""
        self._spreading.function(place)
        self._spreading.caches.may_keep_uncompared(place)


def _sees_its_own_module(code: Function | Statement) -> bool:
    through_sys = "modules" in code.attributes and "__name__" in code.names
    return through_sys or not code.names.isdisjoint(("globals", "eval"))


def is_a_mere_word(function: Function, name: str) -> bool:
    """Whether it has the name only in a string, and no way of looking a string up."""
    return name in function.quoted and function.names.isdisjoint(_TAKE_A_NAME)
