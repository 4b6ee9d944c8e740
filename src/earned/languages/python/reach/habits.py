"""An edited test that does to a library what several other tests do to it already.

Those have shown that the suite bears it, and the next of them sets the same state again. So only
the test's own file can meet something new, and the tests from there up to that next one.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from earned.config.paths import is_shared_by_tests, is_test_path
from earned.languages.effects import Habit, Observed, Place
from earned.languages.python.reach.caches import FEW_CALLERS
from earned.languages.python.reach.classes import short_name
from earned.languages.python.reach.project import Project

if TYPE_CHECKING:
    from earned.languages.python.reach.spreading import Spreading


class Habits:
    """Each method returns whether it has followed all that the action leaves in a library."""

    def __init__(self, project: Project, observed: Observed, spreading: Spreading) -> None:
        self._project = project
        self._observed = observed
        self._effects = spreading.effects

    def take_over_a_call(self, test: Place, callee: Place) -> bool:
        return self._is_a_test(test) and self._take_over(test, short_name(callee), {callee})

    def take_over_an_action(self, test: Place, action: str) -> bool:
        """Such as `db.commit`, on a library's object that a fixture sets up for many tests."""
        name = action.partition(".")[0]
        if not (self._is_a_test(test) and self._project.is_made_by_a_library(test.path, name)):
            return False
        acting = {
            place: function.effects | function.writes
            for place, function in self._project.functions_mentioning(name)
            if is_test_path(place.path) or is_shared_by_tests(place.path)
        }
        is_tended = any(
            self._observed.count_callers(place) > FEW_CALLERS and not self._is_a_test(place)
            for place, actions in acting.items()
            if any(each.partition(".")[0] == name for each in actions)
        )
        doing = {place for place, actions in acting.items() if action in actions}
        return is_tended and self._take_over(test, name, doing)

    def _is_a_test(self, place: Place) -> bool:
        return place.path in self._observed.units and short_name(place).startswith("test")

    def _take_over(self, test: Place, name: str, doing: Collection[Place]) -> bool:
        if sum(map(self._observed.count_callers, doing)) <= FEW_CALLERS:
            return False
        self._effects.whole_units.add(test.path)
        later = self._project.functions_after(test)
        if not any(name in each.names | each.attributes for each in later):
            self._effects.habits.add(Habit(test.path, frozenset(doing)))
        return True
