"""Functions that may have used something changed on their first call, and kept the result.

Whatever form a cache takes, it leaves one sign in the record: the first test to enter its function
also uses what lies beneath it, which hardly any other of its tests does.
"""

from collections.abc import Collection

from earned.config.paths import is_test_path
from earned.languages.effects import Place
from earned.reach.analyses import Analyses
from earned.reach.memory import HopedForMemory
from earned.reach.record import calls
from earned.reach.recorded_run import RecordedRun

_FEW_TESTS = 5


def marks_of_keepers(
    recorded: RecordedRun, analyses: Analyses, mark: str, callers: Collection[Place] | None
) -> set[str]:
    """`callers` are all that were seen to wait when the mark was made, if that is known."""
    is_yet_to_be_seen = callers is None and isinstance(recorded.memory, HopedForMemory)
    if is_yet_to_be_seen or not recorded.saw(mark):
        return set()
    return {
        calls(function)
        for function in _first_users(recorded, mark, callers)
        if not is_test_path(function.path) and _may_keep_unseen(recorded, analyses, function)
    }


def _first_users(recorded: RecordedRun, mark: str, callers: Collection[Place] | None) -> set[Place]:
    """What many tests use is met along with all sorts of functions, so only callers count there."""
    if recorded.count_with(mark) <= _FEW_TESTS:
        new = recorded.first_entered_with(mark)
        return new if callers is None else new.intersection(callers)
    seldom = [each for each in callers or () if recorded.count_with_both(mark, each) <= _FEW_TESTS]
    return recorded.first_entered_with(mark).intersection(seldom) if seldom else set()


def _may_keep_unseen(recorded: RecordedRun, analyses: Analyses, function: Place) -> bool:
    """A comparison of memory shows all but what is handed to a library, a database or a file."""
    analysis = recorded.memory and analyses.for_file(function.path)
    source = analysis and recorded.tree.read(function.path)
    return not (analysis and source) or analysis.has_effects(source, function.name)
