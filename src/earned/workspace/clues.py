"""Lines that show what a project needs from its checkout: paths that go up, and `git ls-files`.

Searching a whole tree is slow, so the last answer is kept, and only what has changed is searched.
"""

import json
from collections.abc import Iterable
from contextlib import suppress

from earned.files import write_file
from earned.git.trees import Tree
from earned.model.errors import GitError, StoreError

LISTS_TRACKED_FILES = "ls-files"
_NEEDLES = ("../", '".."', "'..'", ".parent", "dirname(", LISTS_TRACKED_FILES)
_LONGEST_LINE = 2000

Lines = set[tuple[str, str]]
"""Each line after the path of its file. A link's target counts as its line."""


def clues_in(trees: Iterable[Tree]) -> Lines:
    first, *others = trees
    lines = _remembered(first)
    return lines.union(*(_updated(lines, first, other) for other in others))


def _remembered(tree: Tree) -> Lines:
    file = tree.store.repository.cache_dir / "clues.json"
    try:
        oid, known = json.loads(file.read_bytes())
        lines = _updated({(path, line) for path, line in known}, tree.store.tree(oid), tree)
    except (OSError, ValueError, GitError):
        oid, lines = None, _search(tree, None) | set(tree.links())
    if oid != tree.oid:
        with suppress(StoreError):
            write_file(file, json.dumps([tree.oid, sorted(lines)]).encode(), lasting=False)
    return lines


def _updated(lines: Lines, old: Tree, new: Tree) -> Lines:
    changes = old.changes_to(new)
    changed = {change.path for change in changes}
    updated = {(path, line) for path, line in lines if path not in changed}
    updated |= _search(new, [change.path for change in changes if change.new])
    if any(change.new and not change.new.is_file for change in changes):
        updated.update(new.links())
    return updated


def _search(tree: Tree, paths: list[str] | None) -> Lines:
    """Minified files are passed over."""
    found = tree.lines_with(_NEEDLES, paths)
    return {(path, line) for path, line in found if len(line) <= _LONGEST_LINE}
