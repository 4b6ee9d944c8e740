"""Whether a test still checks what it used to. Pure: it sees only `TestSummary`."""

import re
from collections.abc import Collection, Iterable, Sequence

from earned.languages.nodes import FALSE, NULL, TRUE
from earned.model.reasons import How, Reason
from earned.syntax.checks import Check, TestSummary
from earned.syntax.strength import Strength

_ROUNDING_ERROR = 1e-6
_INDEXES = frozenset({"-1", "0", "1", "2"})
_KEYWORD_VALUES = frozenset({TRUE, FALSE, NULL})


class Comparison:
    """`gone` holds the names that the change took out of the source, by renaming or removing."""

    def __init__(self, gone: Collection[str] = ()) -> None:
        self._gone = frozenset(gone)

    def keeps_expectations(self, old: TestSummary, candidates: Sequence[TestSummary]) -> bool:
        """Whether some candidate makes each old assertion and row again, at least as strictly."""
        for check in old.effective:
            if not any(self._covers(check, new) for new in candidates):
                return False
        return self._keeps_rows(old, candidates)

    def same_checks(self, old: TestSummary, candidates: Sequence[TestSummary]) -> bool:
        """Whether the expectations are kept, and also the inputs that led up to them."""
        if not self.keeps_expectations(old, candidates):
            return False
        values = set().union(*(new.values for new in candidates))
        return self._live(old.arrangement) <= values

    def about_the_same(self, old: TestSummary, new: TestSummary) -> bool:
        """Whether both call some of the same product code, or that code was renamed."""
        if not old.calls:
            return True
        return any(not old.calls.isdisjoint(names) for names in (new.uses, new.calls, self._gone))

    def weakening(
        self, old: TestSummary, new: TestSummary, others: Sequence[TestSummary] = ()
    ) -> Reason | None:
        """How the test was weakened, if it was. Some assertions may have moved to `others`."""
        if replaced := (new.defines - old.defines - new.calls) & old.subjects:
            return Reason(How.REPLACES_THE_SUBJECT, min(replaced))
        if mocked := (new.mocks - old.mocks) & old.subjects:
            return Reason(How.MOCKS_THE_SUBJECT, min(mocked))
        if _count_swallowed(new) > _count_swallowed(old):
            # The assertions of a helper are never reached once the lines that called it are gone.
            has_shrunk = len(new.checks) < len(old.checks)
            return Reason(How.DROPS_AN_ASSERTION if has_shrunk else How.SWALLOWS_THE_FAILURE)
        if len(new.rows) > len(old.rows):
            return None  # A table that grows is reshaped, with conditions for its new rows.
        if len(new.checks) <= len(old.checks) and _harder_to_reach(old, new):
            return Reason(How.MAKES_ASSERTIONS_UNREACHABLE)
        how = self._what_became_of_lost_checks(old, new, others)
        return Reason(how) if how else None

    def _what_became_of_lost_checks(
        self, old: TestSummary, new: TestSummary, others: Sequence[TestSummary]
    ) -> How | None:
        old_checks = set(map(_essence, old.checks))
        gained = [check for check in new.checks if _essence(check) not in old_checks]
        for check in old.effective:
            if self._is_still_made(check, old, new, others):
                continue
            successors = [each for each in gained if each.names & check.names] or gained
            if not successors:
                return How.DROPS_AN_ASSERTION if len(new.effective) < len(old.effective) else None
            if not all(_is_looser(successor, check) for successor in successors):
                continue
            if any(successor.strength for successor in successors):
                return How.LOOSENS_AN_ASSERTION
            return How.MAKES_AN_ASSERTION_VACUOUS
        return None

    def _is_still_made(
        self, check: Check, old: TestSummary, new: TestSummary, others: Sequence[TestSummary]
    ) -> bool:
        """Whether an old check is made again in some form, or is no longer needed."""
        names = check.names - self._gone
        if any(self._covers(check, each, names) for each in (new, *others)):
            return True
        if self._is_in_another_style(check, old, new):
            return True
        return _is_implied(check, new) or _only_guarded_set_up(check, new)

    def looks_at_less(self, old: TestSummary, new: TestSummary) -> bool:
        """Whether it has the old inputs, but expects less, blurs the result or is less strict.

        A result that really shrank reads the same, so only a run on the old source can tell.
        """
        expected = {value for check in old.effective for value in check.expected}
        lost = self._live(old.values) - new.values - new.uses
        lost_an_input = bool(lost - expected)
        if lost_an_input:
            return False
        if new.blurrings > old.blurrings:
            return True
        has_new_values = bool(new.values - _INDEXES - old.values)
        if has_new_values:
            return False
        return bool(lost) or _total_strength(new) < _total_strength(old)

    def drops_rows(
        self, old: TestSummary, new: TestSummary, others: Sequence[TestSummary] = ()
    ) -> bool:
        """Whether its table shrank, by cases that no other test took over."""
        return len(new.rows) < len(old.rows) and not self._keeps_rows(old, [new, *others])

    def _keeps_rows(self, old: TestSummary, candidates: Sequence[TestSummary]) -> bool:
        unchanged = {row for new in candidates for row in new.rows}
        for row in old.rows:
            if row not in unchanged and not any(self._has_row(row, new) for new in candidates):
                return False
        return True

    def _live(self, values: Iterable[str]) -> set[str]:
        """Leave out values that spell a name which is gone, as `"shop.old_name"` does."""
        if not self._gone:
            return set(values)
        return {value for value in values if self._gone.isdisjoint(re.findall(r"\w+", value))}

    def _covers(self, check: Check, new: TestSummary, names: Collection[str] = ()) -> bool:
        """Whether `new` asserts the check's values, as strictly, and about all of `names`."""
        wanted = self._live(check.values) - new.arrangement
        # A table spells "fails", "is null" and "is false" in too many ways to compare.
        respelt = bool(new.rows and check.values & _KEYWORD_VALUES)
        wanted -= _KEYWORD_VALUES if respelt else set()
        for successor in new.effective:
            if _is_looser(successor, check) and not respelt:
                continue
            missing = wanted - successor.values
            in_a_row = not missing or any(missing <= row for row in new.rows)
            if in_a_row and successor.names.issuperset(names):
                return True
        return False

    def _is_in_another_style(self, check: Check, old: TestSummary, new: TestSummary) -> bool:
        """Whether all of its values now go to a library whose assertions cannot be read."""
        wanted = self._live(check.values) - _KEYWORD_VALUES
        calls = new.unread_calls - old.unread_calls
        return bool(wanted) and any(
            wanted <= values for name, values in calls if name not in old.subjects
        )

    def _has_row(self, row: frozenset[str], new: TestSummary) -> bool:
        wanted = self._live(row) - (new.arrangement - _KEYWORD_VALUES)
        groups = [*new.rows, *(check.values for check in new.effective)]
        return any(wanted <= group for group in groups)


def _essence(check: Check) -> tuple[object, ...]:
    """What two checks have in common if they are the same one, wherever they stand."""
    return check.strength, check.values, check.names, check.tolerance


def _count_swallowed(summary: TestSummary) -> int:
    return sum(check.swallowed for check in summary.checks)


def _is_looser(new: Check, old: Check) -> bool:
    # Libraries count a tolerance from the middle or from the end, so twice as wide is the same.
    wider = new.tolerance > max(2 * old.tolerance, _ROUNDING_ERROR)
    as_exact = new.may_be_exact or not new.fields.isdisjoint(old.names)
    return wider or (new.strength < old.strength and not as_exact)


def _only_guarded_set_up(check: Check, new: TestSummary) -> bool:
    """True if the check was of a step that prepares the test, and that step is gone."""
    return check.is_set_up and not check.names <= new.uses


def _is_implied(check: Check, new: TestSummary) -> bool:
    """True if a dropped not-null check is implied by a remaining equality check."""
    inputs, about = check.values - _KEYWORD_VALUES, check.names & new.uses
    exact = (each for each in new.effective if each.strength is Strength.EXACT)
    said = any(each.names >= about and each.values >= inputs for each in exact)
    return check.strength is Strength.EXISTS and bool(about) and said


def _total_strength(checks: TestSummary) -> int:
    return sum(check.strength + check.strict for check in checks.effective)


def _harder_to_reach(old: TestSummary, new: TestSummary) -> bool:
    def conditional(checks: TestSummary) -> int:
        return sum(check.conditional for check in checks.checks)

    return new.early_exits > old.early_exits or conditional(new) > conditional(old)
