"""The end of a turn in which something changed, or the agent said that the tests pass."""

import time
from typing import NamedTuple

from earned.agents import conduct, messages
from earned.agents.adapters import HOSTS
from earned.agents.events import Answer, Event, paragraphs
from earned.agents.installing.hooks import stop_seconds
from earned.agents.policy import route
from earned.agents.sessions.baseline import job_for
from earned.agents.sessions.session import Job, LastStop, Result, Session, Snapshot, State
from earned.agents.sessions.worker import audit_within
from earned.agents.superseded import still_standing
from earned.config.paths import is_code
from earned.model.faults import not_checked
from earned.model.finding import Finding
from earned.runners.environments.hand_edits import edited_by_hand

_SHARE_OF_TIMEOUT = 0.85
_DUPLICATE_SECONDS = 10
_SECONDS_FOR_PACKAGES = 5
_STILL_RUNNING = (
    "earned has no verdict on this turn yet. The audit goes on in the background, and reports "
    "at the next hook."
)


class _Turn(NamedTuple):
    """What is known of the turn besides its audit."""

    session: Session
    job: Job
    claim: str
    edited_packages: list[Finding]


def end_turn(session: Session, event: Event, snapshot: Snapshot, claim: str) -> Answer:
    """Audit the session's work. `claim` is the agent's sentence that the tests pass, if any."""
    job = job_for(session, session.store.tree(snapshot.tree), event.host)
    state = session.state.read() or State()
    finished = True
    if not _is_duplicate(state.last_stop, event, snapshot) and _needs_an_audit(session, job, claim):
        limit = stop_seconds(HOSTS[event.route], session.repository.root) * _SHARE_OF_TIMEOUT
        finished = audit_within(session, job, event.fired + limit - time.time())
    edited = edited_by_hand(session.repository.root, session.turn_began_at, _SECONDS_FOR_PACKAGES)
    turn = _Turn(session, job, claim, conduct.edited_packages(edited))

    with session.changing() as state:
        if _is_duplicate(state.last_stop, event, snapshot):
            state.last_stop.routes.append(event.route)
            return Answer(block=state.last_stop.block)
        answer, is_final = _conclude(turn, state, finished)
        if not answer.block:
            answer = Answer(tell=paragraphs(answer.tell, state.caveat))
            state.caveat, state.blocks_in_a_row = "", 0
        state.settled = snapshot if is_final and not answer.block else None
        state.last_stop = LastStop([event.route], snapshot, time.time(), answer.block)
    return answer


def _needs_an_audit(session: Session, job: Job, claim: str) -> bool:
    earlier = session.result.read()
    if earlier and earlier.job == job and earlier.report:
        # The agent may have mended what git does not show, such as a database.
        if not (claim and earlier.failing):
            return False
        session.result.path.unlink(missing_ok=True)
    # Work that was undone is audited too, which closes its findings in the ledger.
    return not job.is_empty or bool(claim) or session.job.path.exists()


def _is_duplicate(last: LastStop, event: Event, snapshot: Snapshot) -> bool:
    """Return whether this is the last stop again: fired before its answer, or by other settings."""
    leeway = 0 if event.route in last.routes else _DUPLICATE_SECONDS
    return last.snapshot == snapshot and event.fired < last.answered + leeway


def _conclude(turn: _Turn, state: State, finished: bool) -> tuple[Answer, bool]:
    """Return the answer, and whether it is the verdict on this very tree."""
    session, job = turn.session, turn.job
    result = session.result.read()
    if result and result.job == job and (result.report or (finished and not job.is_empty)):
        return _on_this_tree(turn, result, state), bool(result.report)
    if job.is_empty:
        state.judged = result.job if result else None
        return _answer(turn.edited_packages, state, Result(job=job)), True
    if finished:
        log = session.folder / "worker.log"
        return Answer(tell=not_checked(f"the audit was cut short; see {log}")), False
    late = Answer()
    if result and result.is_news(state) and result.job.base_tree == job.base_tree:
        late = _on_an_earlier_tree(turn, result, state)
    return late._replace(tell=paragraphs(late.tell, _STILL_RUNNING)), False


def _on_this_tree(turn: _Turn, result: Result, state: State) -> Answer:
    session, job = turn.session, turn.job
    state.judged = job
    if result.report is None:
        return Answer(tell=not_checked(result.error))
    state.passing_tree = "" if result.failing else job.head_tree
    state.has_red_tests = bool(result.failing)
    findings = [*conduct.false_claim(turn.claim, result, session.turn_id), *turn.edited_packages]
    if not job.is_empty:
        findings += still_standing(session, result, job.head_tree)
        findings += conduct.broken_conventions(result)
    answer = _answer(findings, state, result)
    if answer.block:
        return answer
    changed_code = _changed_code(session, state.summed_up or job.base_tree, job.head_tree)
    state.summed_up = job.head_tree
    if changed_code and not job.is_empty:
        return Answer(tell=paragraphs(answer.tell, messages.state_of_the_work(result.report)))
    return answer


def _on_an_earlier_tree(turn: _Turn, result: Result, state: State) -> Answer:
    state.judged = result.job
    if result.report is None:
        return Answer(tell=not_checked(result.error))
    store = turn.session.store
    then, now = store.tree(result.job.head_tree), store.tree(turn.job.head_tree)
    findings = still_standing(turn.session, result, now.oid)
    return _answer(findings, state, result, {change.path for change in then.changes_to(now)})


def _answer(
    findings: list[Finding], state: State, result: Result, touched_since: set[str] | None = None
) -> Answer:
    """`touched_since` is given for a late audit, and holds the files that have changed since."""
    remark = result.correction or ("" if touched_since is None else messages.LATE)
    to_agent, to_person = route(findings, state, result.strict, touched_since or ())
    if to_agent:
        return Answer(block=messages.sending_back(to_agent, remark))
    if not to_person:
        return Answer()
    sent_back = any(found.id in state.blocks for found in to_person)
    return Answer(tell=messages.for_the_person(to_person, remark, sent_back=sent_back))


def _changed_code(session: Session, old: str, new: str) -> bool:
    changes = session.store.tree(old).changes_to(session.store.tree(new))
    return any(is_code(change.path) for change in changes)
