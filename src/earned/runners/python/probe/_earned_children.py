# mypy: ignore-errors
"""Tells the tracer which processes a test starts, and whether it talks to any other.

Tests may patch anything, so whatever is needed later is bound now.
"""

import os
import sys
from os import getpid

from _earned_programs import (
    missing_for_a_fork,
    missing_for_a_spawn,
    start_of_a_fork,
    start_of_a_spawn,
)
from _earned_strangers import Strangers

_SHELLS = ("sh", "bash", "dash", "zsh")

_symlink, _readlink, _kill = os.symlink, os.readlink, os.kill
_waitid = getattr(os, "waitid", None)


def _no_paths(_):
    return []


def _is_running(pid):
    try:
        if _waitid:
            return _waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None
        _kill(pid, 0)
    except OSError:
        return False
    return True


class Children:
    def __init__(self, tracer, switch):
        self._tracer, self._switch = tracer, switch
        self.strangers = Strangers(switch + ".spans", tracer.inside, tracer.mark_scope)
        self._living = {}
        """The process id of each, by its mark."""
        self._forks = self._commands = 0
        self._has_bound = self._any_started = False

    def on_command(self, arguments):
        self._commands += 1
        name = f"{getpid()}-command-{self._commands}"
        self.strangers.started(name, self.strangers.before_a_start(arguments, None, None))
        self._mark_start(name)

    def on_bind(self, _):
        self._has_bound = True

    def on_connect(self, arguments):
        address = arguments[1]
        is_local = not isinstance(address, tuple) or address[0] in ("127.0.0.1", "localhost", "::1")
        # A program that opened nothing may have had a service started, as `docker` does.
        is_of_a_child = self._living or (self._any_started and not self.strangers.any_ended)
        if not (is_local and (self._has_bound or is_of_a_child)):
            self._tracer.mark_scope("unwatched")

    def watch(self):
        """Audit events do not give a child's process id, and `multiprocessing` raises none."""
        if os.name != "posix":
            return
        import _posixsubprocess

        def watched(spawn, start_of, missing_before=_no_paths, missing_after=_no_paths):
            def spawn_and_note(*args, **kwargs):
                # Asked first, since the program may delete itself.
                missing = missing_before(args)
                start = start_of(args)
                place = start and self.strangers.before_a_start(*start)
                try:
                    pid = spawn(*args, **kwargs)
                except OSError:
                    self._note_missing_program(missing_after(args))
                    raise
                if missing:
                    self._note_missing_program(missing)
                    return pid
                self._note_child(str(pid), pid)
                self.strangers.started(str(pid), place)
                # A shell may run other programs before it becomes the one that reports.
                if not start or start[0][0].rpartition("/")[2] in _SHELLS:
                    self._tracer.mark_scope(f"starts {pid}-shell")
                    self.strangers.started(f"{pid}-shell", place)
                return pid

            return spawn_and_note

        _posixsubprocess.fork_exec = watched(
            _posixsubprocess.fork_exec, start_of_a_fork, missing_before=missing_for_a_fork
        )
        if hasattr(sys.modules.get("subprocess"), "_fork_exec"):
            sys.modules["subprocess"]._fork_exec = _posixsubprocess.fork_exec
        for name in ("posix_spawn", "posix_spawnp"):
            if hasattr(os, name):
                spawn = getattr(os, name)
                setattr(
                    os,
                    name,
                    watched(spawn, start_of_a_spawn, missing_after=missing_for_a_spawn),
                )
        os.register_at_fork(before=self._before_fork, after_in_child=self._in_forked_child)

    def _note_missing_program(self, paths):
        try:
            for path in filter(None, map(self._tracer.inside, paths)):
                self._tracer.mark_input("seeks " + path)
        except Exception:
            paths = []
        if not paths:
            self._tracer.mark_scope("unwatched")

    def _note_child(self, name, pid):
        self._any_started = True
        self._living["starts " + name] = pid
        self._mark_start(name)

    def _mark_start(self, name):
        """Also note the functions that wait, since one may keep the answer. No test does."""
        self._tracer.mark_scope("starts " + name)
        for function in self._tracer.functions_beneath():
            if not function.split(" ")[1].rpartition(".")[2].startswith("test"):
                self._tracer.mark_scope(function.replace("calls", "awaits", 1))

    def _before_fork(self):
        self._forks += 1
        self._fork_name = f"{getpid()}-{self._forks}"
        self._note_child(self._fork_name, None)

    def _in_forked_child(self):
        self._living = {}
        self.strangers.stop_watching()
        try:  # noqa: SIM105
            _symlink(str(getpid()), self._pid_link(self._fork_name))
        except OSError:
            pass
        self._tracer.begin_as_a_fork(self._fork_name)

    def marks_of_the_living(self):
        """A child that lives on, as in a pool of workers, may serve later tests too."""
        for mark, pid in list(self._living.items()):
            try:
                pid = pid or int(_readlink(self._pid_link(mark.partition(" ")[2])))
            except OSError:
                continue
            if not _is_running(pid):
                del self._living[mark]
        return set(self._living)

    def _pid_link(self, name):
        """Where a forked child leaves its process id, which its parent's hooks are not told."""
        return self._switch + "-" + name
