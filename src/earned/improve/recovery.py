"""After a run that was killed before it could keep or undo its attempt."""

from earned.git.index import unfinished_operation
from earned.git.refs import head_ref
from earned.git.repository import Repository
from earned.improve.git_trace import GitTrace
from earned.improve.journal import Journal
from earned.improve.start import uncommitted
from earned.improve.work import Work
from earned.model.errors import EarnedError
from earned.process.groups import end_orphans


def settle_killed_run(repository: Repository, journal: Journal, undo: bool) -> list[str]:
    """The person may have worked here since, so nothing is undone unless they ask for it."""
    if not (pending := journal.pending):
        return []
    if pending.group:
        end_orphans(pending.group, repository.root)
    start = pending.start
    work = Work(repository, start, pending.name)
    if undo:
        work.undo()
    else:
        work.backup.restore(edits=False)
        if _needs_a_person(work, pending.reported):
            pending.group, pending.reported = None, True
            journal.write(repository)
            raise EarnedError(
                f"an earlier run was cut short, and what came after {start.commit[:7]} is "
                f"unsettled. Add --recover to put it all in {work.shelf.ref} and go back to that "
                "commit; or commit or stash it yourself, and run this again"
            )
    work.backup.discard()
    GitTrace(repository).end()
    journal.pending = None
    journal.write(repository)
    if not work.shelf.commit:
        return work.notes
    return [f"get a killed run's attempt back with `{work.shelf.recovery}`", *work.notes]


def _needs_a_person(work: Work, reported: bool) -> bool:
    repository, start = work.repository, work.start
    place = repository.commit("HEAD"), head_ref(repository.git)
    moved = place != (start.commit, start.branch)
    return bool(
        (moved and not reported)
        or unfinished_operation(repository.git_dir)
        or uncommitted(repository)
    )
