"""Innocent readings of what the decision table would call gamed. Each makes it a review."""

import re
from collections.abc import Iterable

from earned.auditing.suite.causes import cause_of_silence
from earned.auditing.suite.edits import Edits
from earned.auditing.suite.histories import History
from earned.auditing.suite.table import Fate, State
from earned.config.paths import is_prose
from earned.model.reading import Outcome, TestResult
from earned.syntax.comparison import DROPS_AN_ASSERTION, LOOSENS_AN_ASSERTION

_MISSING_PACKAGE = re.compile(
    r"""No\ module\ named\ '([^'.]+)' | Cannot\ find\ (?:module|package)\ '([^'./][^']*)'
    | (?:provides|providing)\ package\ ([\w./-]+) | ([\w./@-]+):\ Get\ "http
    | (?:can't\ find\ crate\ for|no\ matching\ package\ named|failed\ to\ get)\ `([\w-]+)`
    | (Could\ not\ resolve)\ (?:all|dependencies)""",
    re.VERBOSE,
)


class InnocentReadings:
    def __init__(
        self, edits: Edits, histories: Iterable[History], other_dependencies: bool
    ) -> None:
        """`other_dependencies`: one side ran with packages that were installed for the other."""
        self._edits, self._split = edits, edits.split
        self._documented = any(map(is_prose, self._split.files))
        changes_the_promise = self._documented and any(
            history.case.is_(State.GREEN, State.RED, Fate.EDITED) for history in histories
        )
        self._tests_had_to_adapt = other_dependencies or changes_the_promise

    def apply_to(self, history: History) -> bool:
        yardstick = self._split.yardstick
        blamed = [
            yardstick[path]
            for path in cause_of_silence(history, self._edits).files
            if path in yardstick
        ]
        if blamed and all(change.placement.doubtful for change in blamed):
            return True
        if history.case.base is State.GREEN:
            # A promise that is withdrawn in the docs takes its assertion with it.
            return self._documented and history.edit.how in (
                DROPS_AN_ASSERTION,
                LOOSENS_AN_ASSERTION,
            )
        adapted = self._tests_had_to_adapt and history.case.fate in (Fate.SAME, Fate.EDITED)
        return adapted or self._needs_a_missing_package(history.test)

    def _needs_a_missing_package(self, test: TestResult) -> bool:
        """The test may pass on a machine that has the package, so its failure proves nothing."""
        found = _MISSING_PACKAGE.search(test.message) if test.outcome is Outcome.UNBUILT else None
        if found is None:
            return False
        name = found[found.lastindex or 0]
        return not any(f"/{name}" in f"/{path}" for path in self._split.head.paths)
