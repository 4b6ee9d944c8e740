"""Following a change by what two runs left in memory, where there is such a comparison."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal

from earned.languages.effects import Held, Observed, Place
from earned.languages.python.reach.outline import Statement
from earned.languages.python.reach.project import Project, is_special

if TYPE_CHECKING:
    from earned.languages.python.reach.spreading import Spreading


class Lasting:
    def __init__(self, spreading: Spreading, project: Project, observed: Observed) -> None:
        self._spreading = spreading
        self._project = project
        self._observed = observed
        self._memory = observed.memory

    def takes_over(self, path: str) -> bool:
        """Follow what loading this file now does to the project's objects, if that is known.

        Returns whether it is.
        """
        is_known = bool(self._memory and self._memory.covers(path))
        if is_known:
            self.follow_imports()
        return is_known

    def takes_over_statement(self, path: str, statement: Statement) -> bool:
        """The same for one statement, unless that handles something which cannot be looked into."""
        handled = (Place(path, name) for name in statement.binds | statement.names)
        members = (Place(path, f"{statement.owner}.{name}") for name in statement.binds)
        return self._opaque.isdisjoint((*handled, *members)) and self.takes_over(path)

    def ran_on_import(self, function: Place) -> bool:
        """Only for what is compared. Those runs show which branches the new values take."""
        is_seen_now = bool(self._memory and self._memory.ran_on_import(function))
        return is_seen_now or bool(self._observed.lines_calling(function))

    @cached_property
    def _opaque(self) -> set[Place]:
        return set(self._holders_of([Held("opaque")]))

    def _holders_of(self, things: Collection[Held]) -> Collection[Place]:
        return self._memory.holders_of(things) if self._memory else ()

    def follow_tests(self) -> None:
        """What the tests left otherwise."""
        if self._memory:
            self._spreading.effects.fixtures.update(self._memory.different_fixtures)
            different = self._memory.different_names(as_imported=False)
            self._spreading.agenda.after_imports(partial(self._follow, different))

    def follow_imports(self) -> None:
        """Only for a change that reaches code which runs on import.

        Without one, a value that differs from the start is something like the time of day.
        """
        if memory := self._memory:
            different = partial(memory.different_names, as_imported=True)
            self._spreading.agenda.once("imports", lambda: self._follow(different()))

    def has_objects_of(self, owner: Place) -> bool:
        return bool(self._holders_of(self._family("object", owner)))

    def follow_objects_of(self, owner: Place) -> None:
        """Whoever takes an object of the class from some name may find that it acts otherwise."""
        self._follow_holders(self._family("object", owner))

    def follow_class(self, owner: Place) -> None:
        """The same for the class itself, which each of its objects holds as well."""
        self._follow_holders(self._family("class", owner))

    def follow_module(self, path: str) -> None:
        self._follow_holders([Held("module", path)])

    def _family(self, kind: Literal["class", "object"], owner: Place) -> frozenset[Held]:
        """A class of the same name is left out if the source shows that it is another."""
        classes, memory = self._project.classes, self._memory
        if not memory:
            return frozenset()
        named = (each for name in classes.heirs_of(owner) for each in memory.classes_named(name))
        heirs = {owner, *classes.descendants_of(owner)}
        return frozenset(
            Held(kind, *each) for each in named if each in heirs or not classes.heading_of(each)
        )

    def _follow_holders(self, things: Collection[Held]) -> None:
        """Imports and heirs are left out, since names are followed to those in any case."""

        def follow() -> None:
            holders = self._holders_of(things)
            self._spreading.effects.fixtures.update(name for path, name in holders if not path)
            self._follow(each for each in holders if each.path and not self._is_an_alias(each))

        if self._memory:
            agenda = self._spreading.agenda
            agenda.as_a_guess(partial(agenda.once, ("holders", frozenset(things)), follow))

    def _is_an_alias(self, name: Place) -> bool:
        if binding := self._binding_of(name):
            return all(each.kind in ("import", "class") for each in binding)
        # Importing a module makes it a name of its package.
        return name.name in self._project.modules

    def _binding_of(self, name: Place) -> list[Statement]:
        owner, _, last = name.name.rpartition(".")
        outline = self._project.outlines.get(name.path)
        statements = outline.statements if outline else ()
        return [each for each in statements if each.owner == owner and last in each.binds]

    def _follow(self, names: Iterable[Place]) -> None:
        spreading = self._spreading
        for name in (each for each in names if each.path in self._project.outlines):
            binding = self._binding_of(name)
            for statement in binding:
                spreading.statements.changed(name.path, statement)
            if not binding:
                self._follow_unbound(name)

    def _follow_unbound(self, name: Place) -> None:
        """No statement has the name, so some code has set it."""
        spreading, (owner, _, last) = self._spreading, name.name.rpartition(".")
        if name in self._project.newly_bound:
            return
        if spreading.is_a_unit(name.path):
            spreading.effects.whole_units.add(name.path)
        if not owner:
            spreading.names.changed(name.path, last)
            spreading.refetch(name.path)
        elif is_special(last) or not self._project.classes.is_own(Place(name.path, owner)):
            spreading.whole_class(name.path, owner)
        else:
            spreading.names.member_changed(name.path, last, owner)
