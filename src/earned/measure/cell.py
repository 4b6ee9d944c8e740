"""One tree in one workspace, and the commands that are run there."""

import logging
import os
import re
import shlex
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from posixpath import dirname

from earned.config.paths import is_code
from earned.config.scripts import has_several_steps
from earned.config.settings import Config, Metric, check_wrap
from earned.files import remove, write_file
from earned.git.trees import Entry, Tree
from earned.languages import BUILD_CACHES, MAX_SYNTAX_BYTES
from earned.measure.extract import command_is_missing, value_of
from earned.measure.masking import masked
from earned.model.errors import EarnedError
from earned.model.reading import Problem, Reading
from earned.model.secrets import known_secrets
from earned.model.text import listed, uncoloured
from earned.model.variables import IN_A_COPY
from earned.process.command import Finished, run_command
from earned.process.openings import watching
from earned.process.spans import watching_spans
from earned.reach.folders import folders_of
from earned.reach.traces import Traces
from earned.runners import install as probes
from earned.runners import registry
from earned.runners.base import Request, Results, Run
from earned.runners.environments.python import leading_overlay
from earned.runners.progress import counting_tests
from earned.workspace.dependencies import Dependencies
from earned.workspace.workspace import CellInputs, Workspace

DEFAULT_TIMEOUT = 3600.0

_log = logging.getLogger(__name__)


def empty_submodule(path: str) -> str:
    return f"submodule {path} is empty in the cell; run `git submodule update --init --recursive`"


class Cell:
    def __init__(
        self,
        workspace: Workspace,
        tree: Tree,
        config: Config,
        dependencies: Dependencies,
        inputs: CellInputs,
        stop: threading.Event,
    ) -> None:
        self._workspace = workspace
        self._path = workspace.cell
        self._tree = tree
        self._config = config
        self._dependencies = dependencies
        self._inputs = inputs
        self._borrowed = inputs.borrowed
        self._stop = stop
        self._openings: dict[str, bool] = {}
        self._aloof: dict[str, str] = {}
        self.progress: Callable[[str], None] | None = None
        """Is told how far the tests have got."""

    def prepare(self) -> Reading | None:
        """Reset the workspace and set it up. Returns a reading only when `setup` fails."""
        ready = self._workspace.prepare(self._tree, self._inputs)
        if ready or not self._config.setup:
            return None
        done = self._run(self._config.setup, self._config.timeout or DEFAULT_TIMEOUT, {})
        if done.exit_code != 0:
            return self._reading(done, problem=Problem.SETUP_FAILED)
        # A server that `setup` started ends with the next command, so it must be started again.
        if not self._workspace.daemons.running():
            self._workspace.record_set_up(self._inputs)
        return None

    def lacks(self) -> list[str]:
        """What the tree names and the user's clone could not supply, though it seemed able to."""
        absent = self._workspace.absent_submodules
        known = self._inputs.unfetched_submodules
        lacking = [empty_submodule(path) for path in absent if path not in known]
        uses_lfs = "filter=lfs" in self._tree.text(".gitattributes")
        if uses_lfs and (pointers := self._workspace.missing_lfs_files()):
            lacking.append(f"no LFS content for {listed(pointers, 1)}; run `git lfs fetch`")
        return lacking

    def _configured(self) -> dict[str, str]:
        return {name: v.replace("{wt}", str(self._path)) for name, v in self._config.env.items()}

    def environment(self) -> dict[str, str]:
        return self._dependencies.environment(self._path, self._borrowed) | self._configured()

    def measure(self, metric: Metric, request: Request, timeout: float) -> Reading:
        with self._workspace.running(self._borrowed):
            return self.prepare() or self._measure(metric, request, timeout)

    def run_agent(self, command: str, instructions: str, timeout: float) -> tuple[Finished, Tree]:
        """Run a command with these instructions on stdin. Returns the tree with what it wrote."""
        with self._workspace.running(self._borrowed):
            if failure := self.prepare():
                raise EarnedError(f"`setup` fails in the agent's copy:\n{failure.output}")
            file = self._kit() / "instructions.md"
            write_file(file, instructions.encode(errors="replace"))
            stdin = shlex.quote(os.path.relpath(file, self._path))
            done = self._run(f"export {IN_A_COPY}=1\nexec <{stdin}\n{command}", timeout, {})
            return done, self._tree.edited(self._written_files())

    def _written_files(self) -> dict[str, Entry | None]:
        """The plain files that differ from the tree's, leaving out caches and what was borrowed."""
        borrowed = tuple(f"{each.path}/" for each in self._borrowed)
        written: dict[str, Entry | None] = {}
        for path in self._workspace.written_files(self._tree):
            file = self._path / path
            is_ours = f"{path}/".startswith(borrowed) or not BUILD_CACHES.isdisjoint(
                path.split("/")
            )
            is_plain = file.is_file() and not file.is_symlink()
            if is_plain and not is_ours and file.stat().st_size <= MAX_SYNTAX_BYTES:
                written[path] = self._tree.store.write_file(file.read_bytes())
        return written

    def _measure(self, metric: Metric, request: Request, timeout: float) -> Reading:
        if metric.extract != "exit":
            return self._judge(metric, self._run(metric.cmd, timeout, {}), Results(self._path))
        overlay = leading_overlay(self._borrowed)
        run = Run(
            tree=self._tree,
            cell=self._path,
            kit=self._kit(),
            env=self.environment(),
            overlay=overlay.location(self._path) if overlay else None,
            cmd=metric.cmd,
            request=request,
            junit=metric.junit,
        )
        done = self._watch(metric.cmd, run, timeout)
        if registry.wants_another_try(run):
            done = self._watch(metric.cmd, run, timeout)
        return self._judge(metric, done, registry.collect(run))

    def _watch(self, cmd: str, run: Run, timeout: float) -> Finished:
        prefixes = probes.install(run)
        # The probes account for code, so it is watched only if there is room.
        watched = sorted(self._tree.paths, key=is_code) if run.request.record else []
        try:
            with (
                counting_tests(run.reports, self.progress),
                watching(self._path, watched) as self._openings,
                watching_spans(run.span_marks, self._ways_into_the_project(run)) as self._aloof,
            ):
                done = self._run(cmd, timeout, prefixes)
        finally:
            remove(run.recording_switch)
        run.output = uncoloured(f"{done.stdout}\n{done.stderr}")
        return done

    def _ways_into_the_project(self, run: Run) -> set[Path]:
        """What a program opens if it uses the project. Empty where that cannot be known.

        Another step may have built a program from it. One that records itself opens the switch.
        """
        if (
            not run.span_marks.is_dir()
            or self._config.setup
            or has_several_steps(run.tree, run.cmd)
        ):
            return set()
        parents = set(map(dirname, run.tree.paths))
        folders = parents.union(*map(folders_of, parents))
        return {run.recording_switch, *(self._path / each for each in (*folders, ".git"))}

    def traces(self, marks: Sequence[str]) -> Traces | None:
        """What the probes traced in the last run, or None if that was damaged."""
        try:
            return Traces(self._kit() / "reports", self._path, marks, self._openings, self._aloof)
        except (OSError, ValueError, LookupError) as error:
            _log.debug("the run's traces cannot be read: %r", error)
            return None

    def _kit(self) -> Path:
        """A sandbox may mount only the cell, where tools that search it know to skip `.git`."""
        return (
            self._path / ".git" / "earned" if self._config.wrap else self._workspace.folder / "kit"
        )

    def _run(self, cmd: str, timeout: float, prefixes: Mapping[str, str]) -> Finished:
        env = self.environment()
        if wrap := self._config.wrap:
            check_wrap(wrap)
            script = (
                probes.exports(self._path, {"CI": env["CI"], **self._configured()}, prefixes) + cmd
            )
            words = {"{cell}": str(self._path), "{cmd}": script}
            cmd = re.sub(r"\{cell\}|\{cmd\}", lambda found: shlex.quote(words[found[0]]), wrap)
            prefixes = {}
        env = probes.prefixed(env, prefixes) | self._workspace.daemons.marker
        return run_command(cmd, self._path, env, timeout, stop=self._stop)

    def _judge(self, metric: Metric, done: Finished, results: Results) -> Reading:
        if done.timed_out:
            return self._reading(done, results, problem=Problem.TIMEOUT)
        if not results.runners and command_is_missing(metric, done):
            return self._reading(done, problem=Problem.MISSING)
        value = value_of(metric, done)
        problem = Problem.NO_NUMBER if value is None else None
        return self._reading(done, results, value=value, problem=problem)

    def _reading(
        self,
        done: Finished,
        results: Results | None = None,
        *,
        value: float | None = None,
        problem: Problem | None = None,
    ) -> Reading:
        results = results or Results(self._path)
        reading = Reading(
            value=value,
            problem=problem,
            exit_code=done.exit_code,
            tests=tuple(results.tests) if results.runners else None,
            unbuilt=results.unbuilt,
            unbuilt_lacks=results.unbuilt_lacks,
            other_failures=tuple(results.other_failures),
            complete=results.complete,
            runners=tuple(results.runners),
            output=results.relative(uncoloured(done.output)),
            seconds=done.seconds,
            marks=results.marks,
            escaped=tuple(sorted(results.escaped)),
            stale=tuple(sorted(results.stale)),
        )
        secrets = known_secrets()
        secrets.learn_settings(self._config.env)
        return masked(reading, secrets)
