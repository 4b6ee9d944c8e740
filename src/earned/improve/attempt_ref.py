"""Keeping an attempt in the user's repository, where it outlives our cache."""

import time
from collections.abc import Iterable

from earned.git.commits import make_commit, parents_of
from earned.git.objects import copy_tree
from earned.git.refs import delete_ref, set_ref
from earned.git.trees import STATE_PATHS, Tree, TreeStore

ATTEMPTS = "refs/earned/attempts"
OUR_IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "earned"), ("EMAIL", "earned@localhost"))
}


def new_name() -> str:
    """Sorts by time."""
    now = time.time()
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime(now))}-{int(now % 1 * 1e6):06}"


class AttemptRef:
    """One attempt's ref: a commit on the start, with the attempt's own commits as more parents."""

    def __init__(self, store: TreeStore, start: str, name: str) -> None:
        self._store = store
        self._git = store.repository.git
        self._start = start
        self.ref = f"{ATTEMPTS}/{name}"

    @property
    def commit(self) -> str | None:
        return self._store.repository.commit(self.ref)

    @property
    def history(self) -> list[str]:
        """The parents other than the start."""
        return parents_of(self._git, self.ref)[1:]

    @property
    def recovery(self) -> str:
        return f"git cherry-pick {'-m 1 ' if self.history else ''}{self.ref}"

    def put(self, tree: Tree, commits: Iterable[str] = ()) -> None:
        """Lay the tree's changes over those that are here, which a half-done undo no longer has.

        A file's earlier version stays reachable.
        """
        earlier = self.commit
        if earlier:
            edits = self._store.of(self._start).changes_to(tree)
            tree = self._store.of(earlier).edited({each.path: each.new for each in edits})
        changes = self._store.of(earlier or self._start).changes_to(tree)
        history = self.history
        new = [commit for commit in commits if commit not in history]
        if not changes and not new:
            return
        if earlier and any(change.old for change in changes):
            history = [earlier]
        parents = dict.fromkeys([self._start, *history, *new])
        git = self._git.with_env(**OUR_IDENTITY)
        commit = make_commit(git, self.export(tree), parents, "An attempt of earned improve")
        set_ref(self._git, self.ref, commit)

    def export(self, tree: Tree) -> str:
        """Copy a tree into the repository, with our records as the start has them committed.

        An attempt therefore cannot commit a ledger row that lets its next finding through.
        """
        records = self._store.tree(self._start).entries(STATE_PATHS)
        oid = tree.edited(records).oid
        copy_tree(self._store.git, self._git, oid, self._start)
        return oid

    def clear(self) -> None:
        delete_ref(self._git, self.ref)
