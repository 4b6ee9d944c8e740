"""The tree that a session's work is measured against."""

from earned.agents.sessions.own_commits import Arrivals, reflog
from earned.agents.sessions.session import Job, Session, Snapshot, Start, State
from earned.git import refs
from earned.git.commits import commits_since
from earned.git.merging import carry, tree_of
from earned.git.objects import has_object, write_pack_of_tree
from earned.git.trees import Tree, TreeStore

_START_UNKNOWN = (
    "earned has no record of how this session started, so it compares with HEAD. What was "
    "committed earlier is not audited, and all uncommitted work counts as the agent's."
)
_OLD_WORKTREE = (
    "The agent moved to the worktree {}. Whatever was uncommitted there counts as its work."
)


def remember_start(session: Session, state: State, *, on_time: bool) -> Start:
    """The session's start. A hook that finds none and is not `on_time` has only HEAD to go by."""
    start = session.start.read()
    if start and has_object(session.store.git, start.tree):
        return start
    return start_anew(session, state, on_time=on_time and start is None)


def start_anew(session: Session, state: State, *, on_time: bool) -> Start:
    store, repository = session.store, session.repository
    commit = repository.commit("HEAD")
    tree = store.working() if on_time else tree_of(store, commit)
    tips = refs.tips(repository.git, refs.TAGS, refs.REMOTES, refs.BRANCHES)
    start = Start(
        tree=tree.oid,
        commit=commit,
        tips={refs.short_name(ref): tip for ref, tip in tips.items()},
        last_move=next(iter(reflog(repository, "HEAD", 1)), ""),
    )
    _keep(session, start)
    session.start.write(start)
    session.turns.path.unlink(missing_ok=True)
    state.summed_up = ""
    state.settled = Snapshot(tree.oid, commit) if on_time else None
    state.caveat = "" if on_time else _START_UNKNOWN
    return start


def start_in_a_worktree(session: Session, home: Session) -> None:
    """Start from the worktree's last commit that was there when the session began at home."""
    repository, at_home = session.repository, home.start.read()
    head = repository.commit("HEAD")
    if at_home is None or head is None:
        return
    known = {*at_home.tips.values(), *filter(None, [at_home.commit])}
    new = commits_since(repository.git, [head], known)
    commit: str | None = head
    while commit in new:
        commit = next(iter(new[commit]), None)
    tree = tree_of(session.store, commit)
    with session.changing() as state:
        session.start.write(Start(tree=tree.oid, commit=commit, tips=at_home.tips, last_move=""))
        if repository.branch() in at_home.tips:
            state.caveat = _OLD_WORKTREE.format(repository.root)


def job_for(session: Session, working: Tree, host: str) -> Job:
    """The audit of all that the session has done."""
    with session.changing() as state:
        start = remember_start(session, state, on_time=False)
    base, commit = baseline(session.store, start, working)
    return Job(base_tree=base.oid, base_commit=commit, head_tree=working.oid, host=host)


def baseline(store: TreeStore, start: Start, working: Tree) -> tuple[Tree, str | None]:
    """The starting tree, moved by pulls and switches, and the commit whose ledger counts."""
    repository, first = store.repository, store.tree(start.tree)
    heads = list(filter(None, map(repository.commit, ("HEAD", "MERGE_HEAD"))))
    if heads in ([], [start.commit]):
        return first, start.commit
    arrived, commit = Arrivals(store, start).without_own_commits(heads)
    committed = tree_of(store, start.commit)
    if arrived == committed:
        return first, commit
    # The person's uncommitted work comes along, unless it was stashed or left behind on a branch.
    differing = {change.path for change in arrived.changes_to(working)}
    present = {path: new for path, _, new in committed.changes_to(first) if path in differing}
    return carry(committed, committed.edited(present), arrived), commit


def _keep(session: Session, start: Start) -> None:
    """Pack what only the starting tree holds. The cache's pruner removes loose objects alone."""
    session.pack.parent.mkdir(exist_ok=True)
    write_pack_of_tree(session.store.git, start.tree, start.commit, session.pack)
