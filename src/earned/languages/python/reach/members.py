"""Choosing how to follow a change to a member of a class: by its objects, or by its name."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from earned.languages.effects import Observed, Place
from earned.languages.python.reach.classes import class_of, short_name
from earned.languages.python.reach.outline import Statement, qualified
from earned.languages.python.reach.project import Project, is_special

if TYPE_CHECKING:
    from earned.languages.python.reach.spreading import Spreading


class Members:
    def __init__(self, spreading: Spreading, project: Project, observed: Observed) -> None:
        self._spreading = spreading
        self._observed = observed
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
        if edited and not is_a_test:
            self._follow_lookers(owner)
            self._follow_protocols(owner, name)
        if path in spreading.edited_files and not is_a_test and (edited or statement.kind != "def"):
            self._follow_libraries(owner, statement, name)
        if is_a_test or name == "__init_subclass__" or not spreading.objects.can_follow(owner):
            self._follow_by_name(owner, statement, name, edited, is_a_test)
            return
        is_plain = statement.kind == "def" and not statement.has_a_decorator
        is_plain = is_plain and name not in ("__new__", "__class_getitem__")
        spreading.objects.changed(owner, name, needs_an_object=is_plain)
        if edited or statement.kind != "def":
            spreading.objects.found_unnamed(owner)
        # Only a library can have a use for what the project never asks for.
        if edited and (self._is_probed_for(name) or not self._project.is_asked_for(name)):
            spreading.objects.changed_for_any_use(owner, needs_an_object=is_plain)

    def reordered(self, owner: Place) -> None:
        """Its methods stand in another order, which shows to whoever goes through them."""
        self._spreading.effects.reloaded.add(owner.path)
        self._follow_lookers(owner)
        relatives = self._classes.relatives_of(owner)
        methods = (method for each in relatives for _, method in self._project.methods_of(*each))
        if self._spreading.objects.can_follow(owner):
            self._spreading.objects.found_unnamed(owner)
        elif any(each.reflects for each in methods) or not self._classes.is_plain(owner):
            self._spreading.whole_class(*owner)

    def _follow_libraries(self, owner: Place, statement: Statement, name: str) -> None:
        """One may read the member from the class itself, with no object made or method entered."""
        spreading, outermost = self._spreading, Place(owner.path, owner.name.partition(".")[0])
        # As it reads the options in an inner class `Meta`.
        if outermost != owner and not self._classes.is_own(outermost):
            spreading.whole_class(*outermost)
        is_asked_for = self._project.is_asked_for(name)
        # From the type of a field, a library takes variables and hooks, but no ordinary method.
        is_ordinary = statement.kind == "def" and not (
            statement.has_a_decorator or is_special(name)
        )
        as_a_type = not (is_ordinary and is_asked_for and self._classes.is_own(owner))
        for heir in self._classes.heirs_of(owner):
            spreading.handing.by_statements(heir, to_libraries_only=True, as_a_type=as_a_type)
            if not is_asked_for:
                spreading.handing.by_functions(heir)

    def _is_probed_for(self, name: str) -> bool:
        """Whether merely having such a member may matter, to a library or to `isinstance`."""
        return bool(self._protocols_with(name)) or self._observed.is_probed_by_a_library(name)

    def _protocols_with(self, member: str) -> list[Place]:
        """Those that can be asked at run time."""
        owners = (
            Place(path, each.owner) for path, each in self._project.statements_binding(member)
        )
        return [
            owner
            for owner in owners
            if (heading := self._classes.heading_of(owner)) and "runtime_checkable" in heading.above
        ]

    def _follow_protocols(self, owner: Place, name: str) -> None:
        """`issubclass` may be given the class from anywhere, with no object of it made."""
        for protocol in (each for each in self._protocols_with(name) if each != owner):
            self._spreading.names.changed(protocol.path, short_name(protocol))

    def _follow_lookers(self, owner: Place) -> None:
        """Code that lists the class's members, and tests that may have a helper do so."""
        spreading, heirs = self._spreading, self._classes.heirs_of(owner)
        for name in heirs:
            for place, function in self._project.functions_mentioning(name):
                if function.reflects or (
                    name in function.passed and spreading.is_a_unit(place.path)
                ):
                    spreading.agenda.as_a_guess(partial(spreading.function_given, place, heirs))
            for path, each in self._project.statements_mentioning(name):
                if name in each.passed and each.kind != "class" and spreading.is_a_unit(path):
                    spreading.agenda.as_a_guess(partial(spreading.statements.changed, path, each))
                if name in each.type_arguments:
                    self._follow_generic(Place(path, qualified(each.owner, min(each.binds))))

    def _follow_generic(self, generic: Place) -> None:
        """Its methods can get at its type arguments, and look through them."""
        for relative in self._classes.relatives_of(generic):
            for place, method in self._project.methods_of(*relative):
                if method.reflects:
                    self._spreading.agenda.as_a_guess(partial(self._spreading.function, place))

    def _follow_heirs(self, owner: Place, statement: Statement, name: str) -> None:
        """They may inherit it as a test, or gain or lose an abstract method."""
        heirs = self._classes.descendants_of(owner)
        self._spreading.effects.growing_units.update(each.path for each in heirs)
        namesakes = [statement, *(each for _, each in self._project.statements_binding(name))]
        if any(each.is_abstract for each in namesakes):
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
        # Only a library can have had a use for what the project never asks for.
        is_gone = (
            edited and Place(path, qualified(owner.name, name)) not in self._project.newly_bound
        )
        is_whole |= is_gone and not name.startswith("_") and not self._project.is_asked_for(name)
        is_whole |= edited and self._is_probed_for(name)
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
        has_a_base = not heading or heading.decorated or self._observed.extends_a_library(owner)
        return (edited or not is_a_method) and (has_a_base or reflects)
