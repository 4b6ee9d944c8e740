"""Who may be handed a result that was worked out for an earlier test."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from earned.languages.effects import Observed, Place
from earned.languages.python.reach.outline import Function
from earned.languages.python.reach.project import Project
from earned.languages.python.reach.shared_state import PROCESS

if TYPE_CHECKING:
    from earned.languages.python.reach.spreading import Spreading

# What is cached runs once, or once for each of a few keys.
_FEW_CALLERS = 3


class Caches:
    def __init__(self, spreading: Spreading, project: Project, observed: Observed) -> None:
        self._spreading = spreading
        self._project = project
        self._observed = observed

    def look_above(self, functions: set[Place]) -> None:
        """Only the first test to fill a cache runs the code beneath it, though all depend on it."""
        together = self._observed.called_along_with(functions)
        waiting = [place for place in functions if place in together]
        for place in filter(self._may_be_called_unnamed, waiting):
            for other in self._observed.called_along_with([place]):
                if (keeper := self._project.function(other)) and keeper.keeps_unnamed_results:
                    self.may_keep(other)
        seen = set(waiting)
        while waiting:
            place = waiting.pop()
            if not (function := self._project.function(place)):
                continue
            self._charge_users(place, function)
            for caller in self._project.callers_of(place):
                if caller in together and caller not in seen:
                    seen.add(caller)
                    waiting.append(caller)

    def may_keep(self, place: Place) -> None:
        """It is given something else, which it may keep for tests that do not ask again."""
        if function := self._project.function(place):
            self._spreading.once(("keeps", place), partial(self._charge_users, place, function))

    def _may_be_called_unnamed(self, place: Place) -> bool:
        """Whether it may be a factory or a constructor whose result some container keeps."""
        if place.path not in self._spreading.edited_files or place.path in self._observed.units:
            return False
        name = place.name.rpartition(".")[2]
        in_functions = (each.handled for _, each in self._project.functions_mentioning(name))
        on_import = (each.handled for _, each in self._project.statements_mentioning(name))
        is_passed_on = name == "__init__" or any(
            name in each for each in (*in_functions, *on_import)
        )
        return is_passed_on and self._observed.count_callers(place) <= _FEW_CALLERS

    def _charge_users(self, place: Place, function: Function) -> None:
        """Whoever may get what the function kept from an earlier test."""
        owner, _, own_name = place.name.rpartition(".")
        # What this stores is found from then on without any call.
        if own_name == "__getattr__" and (function.fills_in or function.changes_given):
            self._spreading.whole_class(place.path, owner)
        if function.fills_in:
            constructor = Place(place.path, f"{owner}.__init__")
            if not self._observed.always_in_the_same_test(place, constructor):
                self._spreading.function(place)
        # As in `quick = lru_cache()(slow)`, a decorator may be applied by hand.
        for path, statement in self._project.statements_mentioning(own_name):
            is_its = path == place.path or own_name in statement.attributes - statement.quoted
            if is_its and own_name in statement.wraps:
                self._spreading.statement(path, statement)
        if function.is_cached:
            for user in self._project.functions_naming(place):
                self._spreading.function(user)
            # It may also be called through a table, or under another name.
            for path, statement in self._project.statements_mentioning(own_name):
                if statement.kind == "other" or own_name not in statement.binds:
                    self._spreading.statement(path, statement)
        # What it sets in a library's module, such as `sys.stdout`, is no result of the project's.
        if PROCESS not in function.writes:
            for written in function.writes:
                for name in self._spreading.mutations.holders(place.path, written):
                    self._spreading.mutations.stored.add((place, name))
                    self._spreading.name(place.path, name)
