"""Readings of trees: from the cache where that is safe, else from a run in a warm workspace."""

import os
import threading
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import msgspec

from earned.config.paths import is_named_as_test, role_by_name, shadows_a_tool
from earned.config.settings import Config, Metric
from earned.files import entries, remove
from earned.git.trees import Tree, TreeStore
from earned.languages.effects import Everything
from earned.measure import fingerprint
from earned.measure.cache import ReadingCache, Remembered
from earned.measure.cell import DEFAULT_TIMEOUT, Cell, empty_submodule
from earned.measure.memory import flaky_tests, why_selection_is_off
from earned.measure.partial import Taken
from earned.measure.reachable import Reachable
from earned.model.errors import EarnedError
from earned.model.finding import digest
from earned.model.reading import Problem, Reading, Selection
from earned.model.text import listed
from earned.process.command import Finished
from earned.reach.affected import Affected, affected_without_a_record
from earned.runners.base import Request
from earned.runners.environments.registry import ECOSYSTEMS
from earned.runners.registry import NAMING_THE_DECLARING_FILE
from earned.workspace.borrowed import BorrowedPath
from earned.workspace.dependencies import Dependencies
from earned.workspace.ecosystem import Request as DependencyRequest
from earned.workspace.pool import WorkspacePool
from earned.workspace.prune import prune_when_due, size_limit
from earned.workspace.workspace import CellInputs, Workspace

# A shell reports these for a command that was interrupted, killed or terminated from outside.
_KILLED_EXITS = (-2, -9, -15, 130, 137, 143)


class Measurer:
    """Use as a context manager: workspaces are locked when first needed, until the exit."""

    def __init__(
        self,
        store: TreeStore,
        config: Config,
        *,
        use_cache: bool = True,
        progress: Callable[[str], None] | None = None,
        change: tuple[Tree, Tree] | None = None,
    ) -> None:
        """With the `change`, as base and head, cells lack the ignored files that only it names."""
        self.runs = 0
        """How many times a metric's command was really run."""
        self.notes: list[str] = []
        self.not_checked: list[str] = []
        self.mismatched: set[Tree] = set()
        """The trees that were measured with packages or binaries made for other source."""
        self._store = store
        self._change = change
        self._config = config
        self._progress = progress
        self._size_limit = size_limit()
        home = store.repository.cache_dir
        # Without the cache, records still serve the rest of this audit.
        self._scratch = None if use_cache else TemporaryDirectory(prefix="index-", dir=home)
        self._readings_folder = Path(self._scratch.name) if self._scratch else home / "readings"
        self._cache = ReadingCache(self._readings_folder) if use_cache else None
        self._deterministic = Remembered(home / "deterministic" if use_cache else None)
        self._pool = WorkspacePool(store)
        self._dependencies = Dependencies(store.repository, _request(config, change), ECOSYSTEMS)
        self._inputs: dict[Tree, CellInputs] = {}
        self._reachables: dict[tuple[str, int], Reachable] = {}
        self._guard = threading.RLock()
        self._turn: AbstractContextManager[object] = (
            nullcontext() if config.parallel else threading.Lock()
        )
        self._stop = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        self.stop()
        self._pool.release()
        if self._scratch:
            self._scratch.cleanup()
        if self.runs and not error_type:
            prune_when_due(self._size_limit)

    def stop(self) -> None:
        """End the commands that other threads are running; their `read` is interrupted."""
        self._stop.set()

    def read(
        self,
        tree: Tree,
        metric: Metric,
        *,
        cell: str,
        only: Selection | None = None,
        fresh: bool = False,
        timeout: float | None = None,
    ) -> Reading:
        """Measure a tree, which progress calls `cell`.

        At least the tests in `only` are run, and perhaps more. A `fresh` reading never comes from
        the cache, but it does update it.
        """
        key = self._key(tree, metric)
        repeatable = metric.extract == "exit" or self.is_deterministic(metric)
        cache = self._cache if repeatable else None
        reusable = None if fresh else cache
        with reusable.taking(key, only, self._stop) if reusable else nullcontext():
            if reusable and (known := reusable.get(key, only)):
                return msgspec.structs.replace(known, cached=True)
            # Samples alternate between trees, and each switch would mean another build.
            run = partial(self._run, tree, metric, cell, timeout, fresh and not repeatable)
            reachable = None if only is not None else self._reachable(tree, metric)
            # A run that is repeated to confirm a result is not watched, in case that matters.
            record = bool(reachable and not (fresh and reachable.records.has(tree)))
            edited = frozenset[str]()
            if reachable and record and self._change and tree == self._change[1]:
                edited = reachable.edited_functions(*self._change)
            with reachable.reading_ahead(tree) if reachable and record else nullcontext():
                taken = run(Request(only, record=record, callers_of=edited))
            if _misses_a_unit(taken.reading, tree, only):
                taken, only = run(Request()), None
            if reachable and taken.keepable:
                reachable.keep(tree, taken)
            if not cache or not taken.keepable:
                return taken.reading
            return cache.put(key, only, taken.reading)

    def read_reachable(
        self, tree: Tree, metric: Metric, *, cell: str, timeout: float | None = None
    ) -> Reading:
        """A whole reading, running only what the change since the nearest record can reach.

        The other results are `carried_over`. If all had to run, `everything_because` says why.
        """
        if not (reachable := self._reachable(tree, metric)):
            return self.read(tree, metric, cell=cell, timeout=timeout)
        if self._cache and (known := self._cache.get(self._key(tree, metric), None)):
            return msgspec.structs.replace(known, cached=True)

        def run(one: Tree, request: Request, marks: Sequence[str]) -> Taken:
            name = cell if one == tree else f"on the way to {cell}"
            return self._run(one, metric, name, timeout, False, request, marks)

        try:
            if reason := why_selection_is_off(self._store.repository):
                raise Everything(f"selection is off for this project, because {reason}")
            flaky = flaky_tests(self._store.repository)
            is_base = self._change is not None and tree == self._change[0]
            return reachable.read(tree, run, flaky, is_older=is_base)
        except Everything as reason:
            reading = self.read(tree, metric, cell=cell, timeout=timeout)
            return msgspec.structs.replace(reading, everything_because=str(reason))

    def affected(self, old: Tree, new: Tree, metric: Metric, *, entering: bool = False) -> Affected:
        """The tests that the difference can affect, by the record of either tree. Runs nothing.

        With `entering`, only those are wanted that may run the changed code themselves.
        """
        if reason := why_selection_is_off(self._store.repository):
            return Affected(everything_because=f"selection is off, because {reason}")
        if self._command_key(old, metric) != self._command_key(new, metric):
            return Affected(everything_because="the two trees are run with different dependencies")
        if reachable := self._reachable(new, metric):
            for one, other in ((new, old), (old, new)):
                if recorded := reachable.records.get(one):
                    select = reachable.entering if entering else reachable.affected
                    return select(recorded, other)
        return affected_without_a_record(old, new)

    def tests_running(
        self, tree: Tree, metric: Metric, path: str, line: int
    ) -> frozenset[str] | None:
        """The ids of the tests that enter the function at a line, or else that load its file.

        None when the tree has no record, or the line is in no function.
        """
        reachable = self._reachable(tree, metric)
        return reachable.tests_running(tree, path, line) if reachable else None

    def tests_entering_edits(self, one: Tree, other: Tree, metric: Metric) -> frozenset[str]:
        """The ids of the tests that were seen to enter a function whose body differs."""
        reachable = self._reachable(other, metric)
        return reachable.tests_entering_edits(one, other) if reachable else frozenset()

    def sweeping_tests(self, tree: Tree, metric: Metric) -> frozenset[str]:
        """The ids of those that use so much that they may be far slower without the others."""
        reachable = self._reachable(tree, metric)
        return reachable.sweeping_tests(tree) if reachable else frozenset()

    def source_run_by(
        self, tree: Tree, metric: Metric, tests: Collection[str]
    ) -> frozenset[str] | None:
        """The functions, or else the files, of the source that these tests use. None if unknown."""
        reachable = self._reachable(tree, metric)
        return reachable.source_run_by(tree, tests) if reachable else None

    def run_agent(
        self, tree: Tree, command: str, instructions: str, timeout: float
    ) -> tuple[Finished, Tree]:
        """Run an agent in a disposable copy of a tree. Returns the tree with what it wrote, too."""
        with self._turn, self._pool.use(tree, apart=False) as workspace:
            if self._progress:
                self._progress(f"agent: {command}")
            return self._cell(workspace, tree).run_agent(command, instructions, timeout)

    def _reachable(self, tree: Tree, metric: Metric) -> Reachable | None:
        if metric.extract != "exit":
            return None
        # A release changes no test's path, unless `setup` builds the version in.
        has_setup = bool(self._config.setup)
        key = self._command_key(tree, metric, tagged=has_setup)
        # Threads get one each, since it holds what it has read.
        name = (key, threading.get_ident())
        if name not in self._reachables:
            folder = self._readings_folder
            self._reachables[name] = Reachable(folder, key, metric.cmd, has_setup=has_setup)
        return self._reachables[name]

    def _run(
        self,
        tree: Tree,
        metric: Metric,
        cell: str,
        timeout: float | None,
        apart: bool,
        request: Request,
        marks: Sequence[str] = (),
    ) -> Taken:
        timeout = timeout or metric.timeout or self._config.timeout or DEFAULT_TIMEOUT
        title = f"{cell}: {metric.name}"
        with self._turn, self._pool.use(tree, apart=apart or bool(self._config.setup)) as workspace:
            place = self._cell(workspace, tree)
            if show := self._progress:
                show(title)
                place.progress = lambda tests: show(f"{title}, {tests}")
            reading = place.measure(metric, request, timeout)
            traces = place.traces(marks) if request.record and not reading.problem else None
            lacks = place.lacks()
        self._remark(self.not_checked, lacks)
        if reading.problem is not Problem.SETUP_FAILED:
            with self._guard:
                self.runs += 1
        # What the cell lacked may have been fetched by next time.
        keepable = not (lacks or reading.problem or reading.exit_code in _KILLED_EXITS)
        return Taken(reading, traces, keepable)

    def _cell(self, workspace: Workspace, tree: Tree) -> Cell:
        return Cell(
            workspace, tree, self._config, self._dependencies, self._inputs_of(tree), self._stop
        )

    def keep(self, tree: Tree, destination: Path) -> dict[str, str]:
        """Make `destination` a link to a ready cell; returns the variables that a run there needs.

        The cell itself is in the cache, with its environment, and stays until that is pruned.
        """
        if destination.is_symlink() or destination.is_file() or entries(destination):
            raise EarnedError(f"{destination} is in the way; remove it or choose another folder")
        folder = (
            self._store.repository.cache_dir / "kept" / digest(str(destination.absolute()))[:16]
        )
        workspace = Workspace(self._store, folder)
        inputs = self._inputs_of(tree)
        # The cell outlives us, so it gets no private file.
        inputs = inputs._replace(borrowed=[each for each in inputs.borrowed if not each.private])
        cell = Cell(workspace, tree, self._config, self._dependencies, inputs, self._stop)
        if failure := cell.prepare():
            self._remark(self.not_checked, [f"setup failed in {destination}:\n{failure.output}"])
        remove(destination)
        destination.parent.mkdir(parents=True, exist_ok=True)
        destination.symlink_to(workspace.cell, target_is_directory=True)
        changed = cell.environment().items() - os.environ.items()
        return {name: value for name, value in sorted(changed) if name != "PWD"}

    def _key(self, tree: Tree, metric: Metric) -> str:
        return digest(tree.oid, self._command_key(tree, metric))

    def _command_key(self, tree: Tree, metric: Metric, *, tagged: bool = True) -> str:
        """Stands for all that goes into a reading besides the tree itself."""
        inputs = self._inputs_of(tree)
        environment_key = inputs.environment_key if tagged else inputs.untagged_key
        return digest(environment_key, _identity(metric), fingerprint.named_by(metric.cmd))

    def is_deterministic(self, metric: Metric) -> bool:
        return metric.deterministic or _identity(metric) in self._deterministic

    def remember_deterministic(self, metric: Metric) -> None:
        self._deterministic.add(_identity(metric))

    def forget_deterministic(self, metric: Metric) -> None:
        self._deterministic.discard(_identity(metric))

    @cached_property
    def _environment_digest(self) -> str:
        return fingerprint.environment_digest(self._config)

    def _inputs_of(self, tree: Tree) -> CellInputs:
        with self._guard:
            if tree not in self._inputs:
                self._inputs[tree] = self._dependencies.inputs(tree, self._environment_digest)
                borrowed = list(self._inputs[tree].borrowed)
                self._remark(self.notes, self._dependencies.notes(borrowed))
                unfetched = self._inputs[tree].unfetched_submodules
                self._remark(self.not_checked, map(empty_submodule, unfetched))
                if not self._config.setup:
                    self._check_fit(tree, borrowed)
            return self._inputs[tree]

    def _check_fit(self, tree: Tree, borrowed: list[BorrowedPath]) -> None:
        mismatches = [
            f"{path} was built from other source than a cell's; set `setup` to rebuild it"
            for path in self._dependencies.stale_binaries(tree, borrowed)
        ]
        if manifests := self._dependencies.other_declarations(tree, borrowed):
            mismatches.append(
                f"one side declares other dependencies in {listed(manifests)}, but it used the "
                "checkout's packages; set `setup` to install each side's own"
            )
        if mismatches:
            self.mismatched.add(tree)
            self._remark(self.not_checked, mismatches)

    def _remark(self, remarks: list[str], new: Iterable[str]) -> None:
        with self._guard:
            remarks.extend(remark for remark in new if remark not in remarks)


def _request(config: Config, change: tuple[Tree, Tree] | None) -> DependencyRequest:
    commands = [config.setup or "", *(each.cmd for each in config.metrics), *config.env.values()]
    return DependencyRequest(
        link=config.link,
        lend_packages=config.link_node_modules,
        commands="\n".join(commands),
        sandboxed=bool(config.wrap),
        change=change,
        is_check=_is_check,
    )


def _is_check(path: str) -> bool:
    return is_named_as_test(path) or role_by_name(path) == "config" or shadows_a_tool(path)


def _identity(metric: Metric) -> str:
    return digest(metric.cmd, repr(metric.extract), metric.junit or "")


def _misses_a_unit(reading: Reading, tree: Tree, only: Selection | None) -> bool:
    """Some runners name the file that declares a test, which may not be the one that they run."""
    may_miss = not NAMING_THE_DECLARING_FILE.isdisjoint(reading.runners)
    if not only or not may_miss or not reading.complete or "*" in reading.unbuilt:
        return False
    reported = {test.unit for test in reading.tests or ()} | reading.unbuilt.keys()
    return not tree.paths.isdisjoint(only.all_units - reported)
