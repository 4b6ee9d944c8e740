"""Running some of the tests, to carry a record forward from one tree to another."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from earned.config.scripts import has_several_steps
from earned.git.trees import Tree
from earned.languages.effects import Everything
from earned.measure.second_run import Callers, worth_repeating
from earned.measure.start import WORTH_A_START, Select, seconds_of, seconds_of_test, touched_tests
from earned.model.reading import Reading
from earned.reach import recording
from earned.reach.affected import Affected
from earned.reach.analyses import Analyses
from earned.reach.memory import ComparedMemory, can_compare
from earned.reach.recorded_run import RecordedRun
from earned.reach.traces import NEEDS_EVERY_TEST, Traces
from earned.runners.base import Request

_SECONDS_FOR_NOTES = 2
_SHARE_FOR_NOTES = 0.1
_SHARE_WORTH_REPEATING = 0.6
_THRESHOLD = "the command has a threshold for coverage, which every test adds to"


class Taken(NamedTuple):
    reading: Reading
    traces: Traces | None
    keepable: bool
    """False if the same run might well go otherwise next time, as after a timeout."""


class RunSome(Protocol):
    def __call__(self, tree: Tree, request: Request, marks: Sequence[str], /) -> Taken:
        """The marks are those of the record that the run's traces will be added to."""


@dataclass(frozen=True)
class PartialRuns:
    """Each method returns the record of the tree, or raises `Everything` if there can be none."""

    run: RunSome
    select: Select
    analyses: Analyses
    cmd: str
    flaky: Collection[str]
    """Such a test may take another path each time, so its record is not relied on."""
    is_older: bool
    """What is red in such a tree excuses a failure in the recorded one, so it must be seen red."""

    def advance(self, recorded: RecordedRun, tree: Tree, affected: Affected) -> RecordedRun:
        return self.advance_and_watch(recorded, tree, affected)[0]

    def advance_and_watch(
        self, recorded: RecordedRun, tree: Tree, affected: Affected
    ) -> tuple[RecordedRun, dict[str, frozenset[str]]]:
        """Also return the functions that were seen to wait for each one that the change reaches."""
        # Another step, such as a spelling check, may fail on prose that no test reads.
        if affected.is_unnoticed and not (
            affected.tests or affected.units or has_several_steps(tree, self.cmd)
        ):
            return RecordedRun(tree, recording.unchanged(recorded)), {}
        request = self._request(recorded, affected)
        advanced, traces = self._advance(recorded, tree, affected, request)
        return advanced, traces.some_callers

    def advance_in_stages(self, recorded: RecordedRun, tree: Tree) -> RecordedRun:
        """Run the tests that the edits touch, and let that show which others can notice.

        Their stacks tell who waits for the changed code, and so may keep its result. Where that
        leaves many tests, a run on the old tree tells what really is kept otherwise.
        """
        touched = touched_tests(recorded, tree, self.select)
        in_all = sum(test.seconds for test in recorded.tests)
        seconds = _SECONDS_FOR_NOTES + _SHARE_FOR_NOTES * in_all
        request = replace(self._request(recorded, touched), seconds_for_notes=seconds)
        advanced, traces = self._advance(recorded, tree, touched, request)
        needed = self.needed_by_stacks(recorded, advanced, traces.some_callers)
        is_wide = seconds_of(recorded, needed) > seconds_of(recorded, touched) + WORTH_A_START
        informed = recorded.with_callers(advanced.record.callers)
        if is_wide and self._may_spare_tests(informed, advanced, traces, needed):
            _, old = self._take(recorded, recorded.tree, request)
            compared = self._by_comparing(informed, advanced, old, traces)
            by_both = needed.narrowed_by(compared)
            # The comparison also finds what no guess does, but a value may differ by chance.
            is_dear = seconds_of(recorded, compared) > seconds_of(recorded, by_both) + WORTH_A_START
            needed = by_both if is_dear or compared.everything_because else compared
        return advanced if needed.is_within(touched) else self.advance(recorded, tree, needed)

    def needed_by_stacks(
        self,
        recorded: RecordedRun,
        advanced: RecordedRun,
        seen: Callers,
        guessed: Affected | None = None,
    ) -> Affected:
        """Select anew. Only complete stacks refute a guess, but any caller `seen` may add tests.

        No reading of the code finds one that goes through a table, an operator or a library.
        `guessed` is the selection by the record alone, if that is at hand.
        """
        needed = self.select(recorded.with_callers(advanced.record.callers), advanced.tree)
        if seen == advanced.record.callers:
            return needed
        # The record's callers include mere possibilities, which only keep a guess from falling.
        needed = needed.narrowed_by(guessed or self.select(recorded, advanced.tree))
        return needed.joined_with(self.select(recorded.with_callers(dict(seen)), advanced.tree))

    def add_to(self, advanced: RecordedRun, more: Affected, callers: Callers) -> RecordedRun:
        """Run more tests in a tree that a first run has just reached."""
        again = replace(more, tests=more.tests | worth_repeating(advanced, callers))
        request = self._request(advanced, again, with_red=False)
        later, _ = self._advance(advanced, advanced.tree, again, request)
        return RecordedRun(advanced.tree, recording.as_one_run(advanced.record, later.record))

    def _may_spare_tests(
        self, recorded: RecordedRun, advanced: RecordedRun, new: Traces, needed: Affected
    ) -> bool:
        """What cannot be looked into, such as a connection, counts as different from itself."""
        at_best = needed.narrowed_by(self._by_comparing(recorded, advanced, new, new))
        return seconds_of(recorded, at_best) < seconds_of(recorded, needed)

    def _by_comparing(
        self, recorded: RecordedRun, advanced: RecordedRun, old: Traces, new: Traces
    ) -> Affected:
        """Select by what differs in memory, after the same request was made of both trees."""
        if not can_compare(old.notes, new.notes):
            return Affected(everything_because="what the tests left could not be compared")
        changes = recorded.tree.changes_to(advanced.tree)
        in_one_tree = {change.path for change in changes if not (change.old and change.new)}
        memory = ComparedMemory(old.notes, new.notes, in_one_tree, advanced.may_run_on_import)
        ran = old.owners.keys() & new.owners.keys()
        return self.select(recorded.with_memory(memory, ran), advanced.tree)

    def _request(
        self, recorded: RecordedRun, affected: Affected, *, with_red: bool = True
    ) -> Request:
        if affected.everything_because:
            raise Everything(affected.everything_because)
        if recorded.saw(NEEDS_EVERY_TEST):
            raise Everything(_THRESHOLD)
        return recording.request_for(recorded, self._with_flaky(affected), with_red=with_red)

    def _with_flaky(self, affected: Affected) -> Affected:
        return replace(affected, tests=affected.tests.union(self.flaky))

    def _advance(
        self, recorded: RecordedRun, tree: Tree, affected: Affected, request: Request
    ) -> tuple[RecordedRun, Traces]:
        reading, traces = self._take(recorded, tree, request)
        record = recording.carried_forward(
            recorded, tree, self._with_flaky(affected), request, reading, traces, self.analyses
        )
        if record.red_in_order:
            self._check_the_cause_was_left_out(recorded, affected, request, record.red_in_order)
        return RecordedRun(tree, record), traces

    def _check_the_cause_was_left_out(
        self, recorded: RecordedRun, affected: Affected, request: Request, mended: frozenset[str]
    ) -> None:
        """If they also pass in the same run of the old tree, what makes them fail is unchanged."""
        in_all = sum(map(seconds_of_test, recorded.tests))
        is_short = seconds_of(recorded, affected) <= _SHARE_WORTH_REPEATING * in_all + WORTH_A_START
        if is_short and not self.is_older:
            reading, _ = self._take(recorded, recorded.tree, replace(request, seconds_for_notes=0))
            mended -= {test.id for test in reading.tests or () if not test.outcome.red}
        if mended:
            raise Everything(f"{min(mended)} stopped failing, though the change does not reach it")

    def _take(self, recorded: RecordedRun, tree: Tree, request: Request) -> tuple[Reading, Traces]:
        reading, traces, keepable = self.run(tree, request, recorded.record.marks)
        if not keepable or not traces:
            raise Everything("a run of some of the tests did not end as it should")
        # While a test was red, the step that checks it may not have been reached.
        if NEEDS_EVERY_TEST in traces.marks:
            raise Everything(_THRESHOLD)
        return reading, traces
