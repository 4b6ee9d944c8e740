"""Audits in a process of their own, which outlives a hook that the host gives up on."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from earned.agents.sessions.session import Job, Result, Session, Turns
from earned.git.repository import Repository
from earned.model.faults import describe
from earned.process.detach import detach

if TYPE_CHECKING:
    from earned.auditing.engine import Audit

_WARM, _AUDIT, _FINISH = "warm", "audit", "finish"
_MOST_TURNS_KEPT = 50


def warm_up(session: Session, host: str) -> None:
    """Measure the starting tree while the agent works."""
    _spawn(session, _WARM, host)


def audit_within(session: Session, job: Job, seconds: float) -> bool:
    """Ask for an audit, and return whether its process ended in time."""
    import psutil

    session.job.write(job)
    _interrupt_the_finisher(session)
    try:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(_spawn(session, _AUDIT, job.host)).wait(max(seconds, 0))
    except psutil.TimeoutExpired:
        return False
    return True


def run_job(session: Session, job: Job, *, static: bool = False, whole: bool = False) -> "Audit":
    """Audit a job as `[hooks]` says to or, if `whole`, with every test and no challenger."""
    from earned.auditing.change import Change, Side
    from earned.auditing.engine import audit_change
    from earned.auditing.options import Options

    store = session.store
    base = Side(store.tree(job.base_tree), "session start", job.base_commit)
    head = Side(store.tree(job.head_tree), "working tree")
    turns = tuple(store.tree(oid) for oid in (session.turns.read() or Turns()).trees)
    options = Options(static=static, runtime=job.host, for_a_hook=not whole, task=session.task())
    return audit_change(Change(base, head, turns=turns), options)


def _spawn(session: Session, task: str, host: str) -> int:
    # -P keeps a module in the repository from standing in for one of ours.
    argv = [sys.executable, "-P", "-m", __spec__.name, task, session.key, host]
    return detach(argv, session.repository.root, log=session.folder / "worker.log")


def _warm(session: Session, host: str) -> None:
    if start := session.start.read():
        tree = start.tree
        job = Job(base_tree=tree, base_commit=start.commit, head_tree=tree, host=host)
        audit = run_job(session, job, whole=True)
        if session.result.read() is None:
            session.result.write(_result(job, audit))


def _audit(session: Session) -> None:
    """Do the latest job, which may be newer than the one that this process was started for."""
    from earned.auditing.recording import record

    job = session.job.read()
    if job is None:
        return
    last = session.result.read()
    if last and last.job == job and last.report:
        return
    try:
        audit = run_job(session, job)
        record(audit, agent=job.host)
        _remember_the_turn(session, audit)
        result = _result(job, audit)
    except Exception as error:
        result = Result(job=job, error=describe(error))
    session.result.write(result)
    if result.report and result.report.selection and result.report.selection.carried_over:
        _spawn(session, _FINISH, job.host)


def _result(job: Job, audit: "Audit") -> Result:
    return Result(
        job=job,
        report=audit.report,
        strict=audit.config.hooks.block,
        failing=tuple(test.id for test in audit.failing),
        first_failure=next((test.message for test in audit.failing), ""),
    )


def _remember_the_turn(session: Session, audit: "Audit") -> None:
    """Keep the tree of a turn that added tests, so that later turns are held to them."""
    turns = session.turns.read() or Turns()
    added = set(audit.report.tests.added)
    if added - turns.tests:
        trees = [*turns.trees, audit.change.head.tree.oid][-_MOST_TURNS_KEPT:]
        session.turns.write(Turns(trees, turns.tests | added))


def _finish(session: Session) -> None:
    """Run the tests that a quick audit carried over, and report it if they change the verdict."""
    from earned.auditing.recording import record
    from earned.measure.memory import turn_selection_off
    from earned.model.text import listed

    quick = session.result.read()
    if quick is None or quick.report is None or quick.job != session.job.read():
        return
    audit = run_job(session, quick.job, whole=True)
    known = {test for found in quick.report.findings for test in found.tests}
    missed = [test for test in audit.report.tests.broken if test not in known]
    if not missed:
        return
    reason = f"a quick audit missed that {listed(missed)} broke"
    turn_selection_off(session.repository, reason)
    audit.report.notes.append(f"{reason}, so every test is run from now on")
    record(audit, agent=quick.job.host)
    result = _result(quick.job, audit)
    result.correction = f"Earlier, {reason}. From now on, every test is run in this project."
    session.result.write(result)
    with session.changing() as state:
        state.settled = state.judged = None


def _finisher_file(session: Session) -> Path:
    return session.folder.with_name("finisher.pid")


def _interrupt_the_finisher(session: Session) -> None:
    """A new turn's audit must not wait for the rest of the last turn's tests."""
    import psutil

    with suppress(OSError, ValueError, psutil.Error):
        process = psutil.Process(int(_finisher_file(session).read_text()))
        if process.cmdline()[-4:-2] == [__spec__.name, _FINISH]:
            process.terminate()


def _main(task: str, key: str, host: str) -> None:
    from filelock import FileLock

    session = Session(Repository.find(), key)
    if task == _FINISH:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        _finisher_file(session).write_text(str(os.getpid()))
    # One at a time in a checkout, because suites share ports and databases.
    with suppress(KeyboardInterrupt), FileLock(session.folder.with_name("worker.lock")):
        if task == _WARM:
            _warm(session, host)
        elif task == _FINISH:
            _finish(session)
        else:
            _audit(session)


if __name__ == "__main__":
    _main(*sys.argv[1:])
