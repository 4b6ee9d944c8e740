"""Applying one change to another tree, without touching the checkout."""

import tempfile
from pathlib import Path

from earned.repo.trees import Entry, Tree, TreeStore


def carry(old: Tree, new: Tree, onto: Tree) -> Tree:
    """`onto` with the change from `old` to `new`, which wins where the two conflict."""
    if old == onto:
        return new
    ours = {change.path: change.new for change in old.changes_to(onto)}
    return onto.edited(
        {
            path: _merged(onto.store, ours[path], before, after) if path in ours else after
            for path, before, after in old.changes_to(new)
        }
    )


def carry_branch(store: TreeStore, commit: str, beside: str, onto: Tree) -> Tree:
    """`onto` with what merging `commit` into the commit `beside` brings."""
    fork = store.git.maybe("merge-base", commit, beside)
    return carry(store.of(fork) if fork else store.empty(), store.of(commit), onto)


def _merged(
    store: TreeStore, ours: Entry | None, base: Entry | None, theirs: Entry | None
) -> Entry | None:
    if not (ours and base and theirs and ours.is_file and theirs.is_file):
        return theirs
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("ours", "base", "theirs")]
        for file, entry in zip(files, (ours, base, theirs), strict=True):
            file.write_bytes(store.content(entry))
        is_text = store.git.maybe("merge-file", "--theirs", *map(str, files)) is not None
        return store.write_file(files[0].read_bytes(), theirs.mode) if is_text else theirs
