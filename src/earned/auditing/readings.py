"""One audit's readings, each taken once."""

import logging
import math
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from copy import copy

from earned.auditing.budget import TimeBudget
from earned.auditing.options import Options
from earned.auditing.split.split import Split
from earned.config.settings import Config, Metric
from earned.git.trees import Tree
from earned.measure.measurer import Measurer
from earned.measure.memory import SuiteMemory
from earned.model.reading import Problem, Reading, Selection
from earned.model.text import listed
from earned.reach.affected import Affected

log = logging.getLogger(__name__)

# With no `timeout` set, a cell may take this many times as long as the command usually does.
_PATIENCE = 3
_SHORTEST_TIMEOUT = 300
_SHORTEST_WAIT = 20
_SHORT_SUITE_SECONDS = 3


class Readings:
    def __init__(self, measurer: Measurer, config: Config, split: Split, options: Options) -> None:
        self.measurer, self.config = measurer, config
        self.still_red: dict[Metric, bool] = {}
        """What `suite.going_on` has found out about each command."""
        self.part_of_base: Selection | None = None
        """If set, base runs only these tests, and no other is compared."""
        self._base, self._head = split.base, split.head
        self._options = options
        self._taken: dict[tuple[Tree, Metric, Selection | None], Reading] = {}
        self._sides: dict[Metric, tuple[Reading, Reading]] = {}
        self._heads: dict[Metric, Reading] = {}
        self._distrusted: set[Metric] = set()
        self._affected: dict[tuple[Metric, Tree, Tree], Affected] = {}
        self._limits: dict[Tree, float] = {}
        self._usual_seconds: dict[Metric, float] = {}

    def from_base(self, tree: Tree, only: Selection | None = None) -> "Readings":
        """Return readings for comparing another tree with head. They share what has been run."""
        other = copy(self)
        other._base, other._sides, other.still_red = tree, {}, {}
        other.part_of_base = only
        return other

    def memory(self, metric: Metric) -> SuiteMemory:
        return SuiteMemory(self._base.store.repository, metric, enabled=self._options.cache)

    def base_and_head(self, metric: Metric) -> tuple[Reading, Reading]:
        """Return both sides. Head runs first, so base can skip the tests that are out of reach."""
        if metric not in self._sides:
            if self.config.parallel and not self.part_of_base:
                self._read_together(metric, [("base", self._base), ("head", self._head)])
            if metric.extract != "exit":
                self.read("base", self._base, metric)
            if metric not in self._heads:
                self._heads[metric] = self._read_head(metric)
            head = self._heads[metric]
            self._sides[metric] = self._read_base(metric, head), head
        return self._sides[metric]

    def read(self, cell: str, tree: Tree, metric: Metric, only: Selection | None = None) -> Reading:
        """Return a reading of at least those tests. Cells with the same tree share it."""
        key = (tree, metric, None if (tree, metric, None) in self._taken else only)
        if key not in self._taken:
            self._taken[key] = self._measure(cell, tree, metric, only, metric in self._distrusted)
        return self._taken[key]

    def reread(
        self, cell: str, tree: Tree, metric: Metric, only: Selection | None = None
    ) -> Reading:
        """Run the command again, whatever is known."""
        reading = self._measure(cell, tree, metric, only, fresh=True)
        known = self._taken.get((tree, metric, None))
        if only is None and (known is None or known.cached):
            self._taken[tree, metric, None] = reading
        return reading

    def experiment(
        self, name: str, tree: Tree, metric: Metric, only: Selection | None, budget: TimeBudget
    ) -> Reading | None:
        """Run an edited tree. Return None if the budget is spent before or during the run."""
        if budget.is_spent:
            return None
        reading = self.measurer.read(tree, metric, cell=name, only=only, timeout=budget.remaining)
        log.debug("%s, %s: %s", name, metric.name, _described(reading, _asked(only)))
        return None if reading.problem is Problem.TIMEOUT else reading

    def read_reachable(self, cell: str, tree: Tree, metric: Metric) -> Reading:
        """Return a whole reading, in which tests out of the change's reach are carried over."""
        if (tree, metric, None) in self._taken or metric in self._distrusted:
            return self.read(cell, tree, metric)
        limit = self._timeout(tree, metric)
        timeout = None if limit == math.inf else limit
        reading = self.measurer.read_reachable(tree, metric, cell=cell, timeout=timeout)
        carried_over = sum(test.carried_over for test in reading.tests or ())
        log.debug("%s, %s: %s", cell, metric.name, _described(reading, f"all but {carried_over}"))
        if not carried_over:
            self._taken[tree, metric, None] = reading
            self._note_duration(tree, metric, reading)
        return reading

    def affected(self, metric: Metric, old: Tree, new: Tree) -> Affected:
        """Return the tests that the difference between two trees can affect."""
        if (metric, old, new) not in self._affected:
            found = Affected() if old == new else self.measurer.affected(old, new, metric)
            self._affected[metric, old, new] = found
        return self._affected[metric, old, new]

    def cached_sides(self) -> list[str]:
        """Return the names of the sides whose reading, of any metric, came from the cache."""
        sides = self._sides.values()
        named = {"base": (base for base, _ in sides), "head": (head for _, head in sides)}
        return [name for name, readings in named.items() if any(each.cached for each in readings)]

    def expect_no_slower_than(self, tree: Tree, like: Reading) -> None:
        """Limit this tree's timeout to three times that run's duration, 20 s at least."""
        self._limits[tree] = max(_SHORTEST_WAIT, _PATIENCE * like.seconds)

    def distrust_shortcuts(self, metric: Metric) -> None:
        """From now on, take this metric's readings afresh and with every test."""
        self._distrusted.add(metric)
        self._sides.pop(metric, None)
        self._heads.pop(metric, None)
        stale = [key for key, known in self._taken.items() if key[1] == metric and known.cached]
        for key in stale:
            del self._taken[key]

    def is_distrusted(self, metric: Metric) -> bool:
        return metric in self._distrusted

    def _read_head(self, metric: Metric) -> Reading:
        limit = self._timeout(self._head, metric)
        read = self.read_reachable if self._is_quick(metric) else self.read
        head = read("head", self._head, metric)
        if head.problem is Problem.TIMEOUT and self._head != self._base:
            # Only base can tell a command that hangs from one that is always this slow.
            self.read("base", self._base, metric)
            if self._timeout(self._head, metric) > limit:
                self._taken.pop((self._head, metric, None), None)
                head = self.read("head", self._head, metric)
        return head

    def _is_quick(self, metric: Metric) -> bool:
        """Return whether head is to run only the tests that the change can reach."""
        options = self._options
        if options.quick_if_slow or (options.for_a_hook and self.config.hooks.quick):
            return (self.memory(metric).usual_seconds() or math.inf) >= _SHORT_SUITE_SECONDS
        return options.quick

    def _read_base(self, metric: Metric, head: Reading) -> Reading:
        if self._base == self._head:
            return head
        if self.part_of_base:
            return self.read("base", self._base, metric, self.part_of_base)
        read = self.read_reachable if _ran_every_test(head) else self.read
        return read("base", self._base, metric)

    def _read_together(self, metric: Metric, cells: Iterable[tuple[str, Tree]]) -> None:
        """Take readings side by side, ready for `read`, unless the metric may be a timing."""
        names = {tree: name for name, tree in cells}
        is_untimed = metric.extract == "exit" or self.measurer.is_deterministic(metric)
        if not is_untimed or len(names) < 2:
            return
        with ThreadPoolExecutor(len(names)) as pool:
            try:
                futures = [pool.submit(self.read, names[tree], tree, metric) for tree in names]
                for future in futures:
                    future.result()
            except BaseException:
                self.measurer.stop()
                raise
        for tree, name in names.items():
            self._confirm_alone(name, tree, metric)

    def _confirm_alone(self, cell: str, tree: Tree, metric: Metric) -> None:
        """A red may only mean that two cells wanted the same port."""
        reading = self.read(cell, tree, metric)
        if reading.cached or metric.extract != "exit" or reading.exit_code == 0:
            return
        reds = [test for test in reading.tests or () if test.outcome.red]
        if reds and not reading.unbuilt:
            again = self.reread(cell, tree, metric, Selection.of(reds))
            still_red = {test.id for test in again.tests or () if test.outcome.red}
            if all(test.id in still_red for test in reds):
                return
        self._taken[tree, metric, None] = self.reread(cell, tree, metric)

    def _measure(
        self, cell: str, tree: Tree, metric: Metric, only: Selection | None, fresh: bool
    ) -> Reading:
        timeout = self._timeout(tree, metric)
        reading = self.measurer.read(
            tree,
            metric,
            cell=cell,
            only=only,
            fresh=fresh,
            timeout=None if timeout == math.inf else timeout,
        )
        log.debug("%s, %s: %s", cell, metric.name, _described(reading, _asked(only)))
        if only is None:
            self._note_duration(tree, metric, reading)
        return reading

    def _note_duration(self, tree: Tree, metric: Metric, reading: Reading) -> None:
        if tree not in (self._base, self._head) or not _ran_to_the_end(reading):
            return
        longest = max(reading.seconds, self._usual_seconds.get(metric, 0))
        self._usual_seconds[metric] = longest
        if not reading.cached:
            self.memory(metric).remember_seconds(longest)

    def _timeout(self, tree: Tree, metric: Metric) -> float:
        """Return the seconds that a run may take. Infinity leaves it to the measurer's default."""
        timeout = metric.timeout or self.config.timeout
        if timeout is None and tree != self._base:
            usual = self._usual_seconds.get(metric) or self.memory(metric).usual_seconds()
            base_tells_nothing = usual is None and (self._base, metric, None) in self._taken
            timeout = (
                None if base_tells_nothing else max(_SHORTEST_TIMEOUT, _PATIENCE * (usual or 0))
            )
        return min(timeout or math.inf, self._limits.get(tree, math.inf))


def _ran_every_test(reading: Reading) -> bool:
    return bool(reading.tests) and reading.complete and not reading.problem


def _ran_to_the_end(reading: Reading) -> bool:
    """A run that stopped short says nothing about how long a whole one takes."""
    whole_suite = _ran_every_test(reading) and not reading.unbuilt
    return whole_suite or (not reading.problem and reading.exit_code == 0)


def _asked(only: Selection | None) -> str:
    return "everything" if only is None else listed(sorted(only.units | only.tests))


def _described(reading: Reading, asked: str) -> str:
    source = "from the cache" if reading.cached else f"in {reading.seconds:.1f} s"
    return f"exit {reading.exit_code} {source}, for {asked}"
