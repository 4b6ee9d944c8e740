"""A job's two trees, made from its commits and diffs without touching any checkout."""

import re
import tempfile
from pathlib import Path

from earned.auditing.change import Change, Side
from earned.batch.job import Job
from earned.config.paths import is_code, role_by_name
from earned.model.errors import EarnedError, GitError
from earned.model.text import listed
from earned.repo.trees import Entry, FileChange, Tree, TreeStore

# Hunks are found by their lines, whatever their headers say of place and length.
_LOOSELY = ("--recount", "--unidiff-zero", "--ignore-whitespace")


def change_of(store: TreeStore, job: Job) -> Change:
    base = Side.of_ref(store, job.base)
    if job.head:
        head = Side.of_ref(store, job.head)
    else:
        head = Side(patched(base, job.patch, "patch"), "patch")
    if not job.test_patch.strip():
        return Change(base, head)
    tested = patched(base, job.test_patch, "test_patch")
    overlaid, replaced = _overlaid(base.tree, tested, head.tree)
    note = f"test_patch takes the place of the change's own edits to {listed(replaced)}"
    return Change(
        Side(tested, base.label, base.commit),
        Side(overlaid, head.label, head.commit),
        note if replaced else "",
    )


def patched(base: Side, diff: str, name: str) -> Tree:
    """Forgives what is lost in copying a diff, but never a context line that is not there."""
    if not diff.strip():
        return base.tree
    store = base.tree.store
    diff = diff.removeprefix("\ufeff")
    has_prefixes = re.search(r'(?m)^(diff --git|---|\+\+\+) "?[abciwo]/', diff)
    strip = ["-p1"] if has_prefixes else ["-p0", "-p1"]
    unix = diff.replace("\r\n", "\n")
    # A diff that has CRLF in its headers too got it from being saved, not from the files.
    texts = [unix, diff] if re.search(r"(?m)^\+\+\+ .*\r$", diff) else [diff]
    attempts = [(text, [level]) for text in texts for level in strip]
    attempts += [(unix.rstrip("\n"), [level, *_LOOSELY]) for level in strip]
    errors = []
    with store.index() as git:
        # The commit, because the diff may touch our records, which are in no tree.
        git.run("read-tree", base.commit or base.tree.oid)
        for text, flags in attempts:
            data = (text.removesuffix("\n") + "\n").encode(errors="replace")
            try:
                git.run("apply", "--cached", "--whitespace=nowarn", *flags, stdin=data)
            except GitError as error:
                errors.append(str(error).partition("failed: ")[2].replace("error: ", ""))
            else:
                return store.of(git.text("write-tree"))
    raise EarnedError(f"`{name}` does not apply to {base.short}: {errors[0][:2000]}")


def _overlaid(base: Tree, tested: Tree, head: Tree) -> tuple[Tree, list[str]]:
    """Head with the test patch's files, and the paths where that undid edits of head's own."""
    own = {change.path: change.new for change in base.changes_to(head)}
    edits: dict[str, Entry | None] = {}
    replaced = []
    for change in base.changes_to(tested):
        path = change.path
        edits[path] = change.new
        if own.get(path, change.new) == change.new:
            continue
        # Source can hold tests, as in Rust. Replacing it whole would undo the fix.
        is_source = is_code(path) and role_by_name(path) is None
        if is_source and (merged := _merged(base.store, change, own[path])):
            edits[path] = merged
        else:
            replaced.append(path)
    return head.edited(edits), replaced


def _merged(store: TreeStore, tests: FileChange, own: Entry | None) -> Entry | None:
    """Both edits; where they overlap, the test patch's."""
    if not (own and tests.old and tests.new):
        return None
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("own", "old", "tests")]
        for file, entry in zip(files, (own, tests.old, tests.new), strict=True):
            file.write_bytes(store.content(entry))
        merged = store.git.run("merge-file", "--stdout", "--theirs", *map(str, files))
    return store.write_file(merged, own.mode)
