"""Who hands a function or a class to other code, which may look into it."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from earned.languages.effects import Place
from earned.languages.python.reach.outline import Statement
from earned.languages.python.reach.project import Project

if TYPE_CHECKING:
    from earned.languages.python.reach.spreading import Spreading


class Handing:
    def __init__(self, spreading: Spreading, project: Project) -> None:
        self._spreading = spreading
        self._project = project

    def by_functions(self, name: str) -> None:
        """It is a guess, since it is not known what they hand it to."""
        for alias in self._aliases(name):
            for place, function in self._project.functions_mentioning(alias):
                if alias in function.passed | function.quoted:
                    self._spreading.agenda.as_a_guess(partial(self._spreading.function, place))

    def by_statements(self, name: str, *, to_libraries_only: bool, as_a_type: bool = True) -> None:
        """Without `as_a_type`, it does not count that an annotation has the name."""
        for alias in self._aliases(name):
            for path, statement in self._project.statements_mentioning(alias):
                is_left_out = alias in statement.annotated and not as_a_type
                if is_left_out or not _hands_on(statement, alias):
                    continue
                if not to_libraries_only or self._may_reach_a_library(path, statement):
                    self._spreading.statements.changed(path, statement)

    def _aliases(self, name: str) -> set[str]:
        """The name, and those under which it is imported or kept."""
        aliases = {name}
        for _, statement in self._project.statements_mentioning(name):
            aliases |= statement.binds if name in statement.originals else set()
        return aliases

    def _may_reach_a_library(self, path: str, statement: Statement) -> bool:
        """False where a statement only lists things, or calls the project's own code."""
        project = self._project
        if statement.owner and not project.classes.is_own(Place(path, statement.owner)):
            return True
        called = (call.partition(".")[0] for call in statement.calls)
        return not all(map(project.is_a_plain_function, called))


def _hands_on(statement: Statement, name: str) -> bool:
    is_given = name in statement.passed | statement.quoted and name not in statement.binds
    return is_given and (statement.kind == "other" or not statement.inert)
