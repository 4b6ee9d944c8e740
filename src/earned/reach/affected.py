"""The tests that a difference can affect, and what can be said of that without a record."""

from dataclasses import dataclass, field, replace
from posixpath import basename

from earned.config.paths import role_by_name
from earned.git.trees import FileChange, Tree
from earned.model.reading import TestResult
from earned.model.text import decode
from earned.reach.plain_files import code_naming, is_only_for_people
from earned.syntax.same_code import same_code

MOST_CHANGED_FILES = 300


@dataclass(frozen=True)
class Affected:
    """The tests that a difference can affect. Ask with `test in affected`."""

    tests: frozenset[str] = frozenset()
    everything_because: str = ""
    units: frozenset[str] = frozenset()
    """Those that may hold tests which the recorded tree does not have."""
    reloaded: frozenset[str] = frozenset()
    """The files that do something else as they are loaded."""
    functions: frozenset[str] = frozenset()
    """The marks of those that may behave differently, as far as that is no guess."""
    may_stop_loading: bool = False
    """Whether code that runs on loading changed, so that any unit may fail to load."""
    only_prose: bool = False
    is_unnoticed: bool = False
    """Whether nothing in the command, be it a test or not, is known to use what changed."""
    known: frozenset[str] | None = field(default=None, repr=False)
    """The ids in the recorded tree. Any other test counts as affected."""

    def __contains__(self, test: TestResult) -> bool:
        is_unknown = self.known is not None and test.id not in self.known
        return bool(self.everything_because) or test.id in self.tests or is_unknown

    def is_within(self, other: "Affected") -> bool:
        is_part = self.tests <= other.tests and self.units <= other.units
        return is_part and not self.everything_because

    def joined_with(self, other: "Affected") -> "Affected":
        """For two answers about one difference, neither of which need be complete."""
        if other.everything_because:
            return other
        tests, units = self.tests | other.tests, self.units | other.units
        return replace(self, tests=tests, units=units, reloaded=self.reloaded | other.reloaded)

    def narrowed_by(self, other: "Affected") -> "Affected":
        """For two answers about one difference, each of which would do."""
        if self.everything_because or other.everything_because:
            return other if self.everything_because else self
        tests, units = self.tests & other.tests, self.units & other.units
        return replace(self, tests=tests, units=units, reloaded=self.reloaded & other.reloaded)


def affected_without_a_record(old: Tree, new: Tree) -> Affected:
    changes = old.changes_to(new)
    if len(changes) <= MOST_CHANGED_FILES and all(_is_cosmetic(old, each) for each in changes):
        prose = [basename(change.path) for change in changes if is_only_for_people(change.path)]
        if not code_naming(old, prose):
            return Affected()
    return Affected(everything_because="there is no record yet of what each test runs")


def _is_cosmetic(tree: Tree, change: FileChange) -> bool:
    old, new = (decode(tree.store.content(each)) if each else "" for each in change[1:])
    if is_only_for_people(change.path):
        return role_by_name(change.path) is None and ">>>" not in old + new
    if not change.old or not change.new or change.old.mode != change.new.mode:
        return False
    return same_code(change.path, old, new)
