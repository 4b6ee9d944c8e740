"""Who may meet an object that was changed in place, under whatever name."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from earned.languages.effects import Everything, Place
from earned.languages.python.reach.outline import Function, Statement
from earned.languages.python.reach.project import Project, is_special
from earned.languages.python.reach.shared_state import MUTATORS, PROCESS

if TYPE_CHECKING:
    from earned.languages.python.reach.spreading import Spreading


class Mutations:
    def __init__(self, spreading: Spreading, project: Project) -> None:
        self._spreading = spreading
        self._project = project
        self.stored: set[tuple[Place, str]] = set()
        """Each function that was found to write to a name, with that name."""

    def stores(self, place: Place) -> None:
        """The function may be called more or less often, so all that it writes may differ."""
        if function := self._project.function(place):
            self._follow_writes(place, function, function.writes)

    def stores_results(self, place: Place, function: Function) -> None:
        """It may be given other values, and so write other ones."""
        self._follow_writes(place, function, function.results_written)

    def check_libraries(self, place: Place, function: Function) -> None:
        """Raise `Everything` if it stores its results where no comparison of memory looks."""
        for written in () if function.restores else function.results_written:
            self.check_library(place.path, written, place.name)

    def check_library(self, path: str, target: str, writer: str) -> None:
        if self.is_in_a_library(path, target):
            raise Everything(f"the change reaches {writer}, which writes shared state")

    def is_in_a_library(self, path: str, target: str) -> bool:
        return any(
            name == PROCESS
            or (self._project.takes_from_a_library(path, name) and not is_special(name))
            for name in self.holders(path, target)
        )

    def _follow_writes(self, place: Place, function: Function, writes: Iterable[str]) -> None:
        for written in () if function.restores else writes:
            self.stored.update((place, name) for name in written.split("."))
            if not self._spreading.objects.guess_at_readers(place, function, written):
                self.mutated(place.path, written, place.name)

    def mutated(self, path: str, target: str, writer: str) -> None:
        """What the file knows as `name` or `name.attribute` may be changed for all who hold it."""
        for name in self.holders(path, target):
            self._spreading.agenda.once(
                ("mutated", path, name), partial(self._follow_mutation, path, name, writer)
            )

    def holders(self, path: str, target: str) -> list[str]:
        """The attribute of an object that the file makes is only reached through that object."""
        names = target.split(".")
        # `git.add(path)` reads like a change to a container.
        if self._project.is_a_module_with(path, target, MUTATORS):
            return []
        if self._spreading.agenda.stage.is_a_guess and self._project.classes.exists(names[0]):
            return names[-1:]
        own = self._project.top_level_binding(path, names[0])
        return names[:1] if own and not any(each.modules for each in own) else names

    def _follow_mutation(self, path: str, name: str, writer: str) -> None:
        self.check_library(path, name, writer)
        if name == "globals" and self._spreading.lasting.takes_over(path):
            return
        if name == "globals":
            raise Everything(f"the change reaches {writer}, which adds names to its module")
        own = self._project.top_level_binding(path, name)
        for statement in own:
            self._rebind(path, statement, name)
            self._follow_to_its_origin(path, statement, writer)
        if own or is_special(name):
            return
        # It is an attribute of something, or is imported within a function.
        self._spreading.names.changed(path, name)
        self._spreading.names.member_changed(path, name)
        for holder, statement in self._project.statements_binding(name):
            if not statement.owner:
                self._rebind(holder, statement, name)

    def _rebind(self, path: str, binding: Statement, name: str) -> None:
        """Treat an object that was changed in place as if its name stood for another."""
        if binding.kind == "class":
            self._spreading.whole_class(path, name)
        elif binding.kind != "import":
            self._spreading.names.changed(path, name)
            self._spreading.value(name)

    def _follow_to_its_origin(self, path: str, binding: Statement, writer: str) -> None:
        """An object may have been made elsewhere, and under another name."""
        for imported in binding.modules:
            original = imported.partition(":")[2]
            for holder, statement in self._project.statements_binding(original):
                if holder != path and not statement.owner and statement.kind != "import":
                    self.mutated(holder, original, writer)
        for name in () if binding.patches else binding.alias_of:
            self.mutated(path, name, writer)
