"""Snapshots as git trees, kept in a private object folder that borrows the repository's."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

from earned.files import entries, write_file
from earned.git.command import DIFF_FLAGS, Git
from earned.git.damage import DamagedCacheError
from earned.git.repository import Repository, cache_root
from earned.git.staging import WorkingTree
from earned.git.submodules import SUBMODULE_MODE as SUBMODULE_MODE
from earned.git.submodules import write_tree_with_their_work
from earned.model.errors import EarnedError, GitError, StoreError
from earned.model.text import decode, encode_like

STATE_PATHS = (
    ".earned",
    ".planning/.gitattributes",
    ".planning/findings.jsonl",
    ".planning/findings-reports",
    ".planning/optimization",
    ".promptwheel/outcomes.jsonl",
)
"""Our records. They are in no tree, so they are in no diff and never make a checkout dirty."""

FILE_MODE = "100644"
SYMLINK_MODE = "120000"
_NOT_PROSE = (":!*.md", ":!*.rst", ":!*.adoc", ":!*ignore")
_MOST_PATH_ARGUMENTS = 200


class Entry(NamedTuple):
    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class FileChange(NamedTuple):
    """A rename is a deletion and an addition."""

    path: str
    old: Entry | None
    new: Entry | None


def _hide_cache(repository: Repository) -> None:
    """A cache inside the checkout, where some CI services want it, is no part of the change."""
    if cache_root().is_relative_to(repository.root) and not entries(cache_root()):
        write_file(cache_root() / ".gitignore", b"*\n")


class TreeStore:
    """Reads any of the repository's objects and writes new ones outside it."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.objects = repository.cache_dir / "objects"
        self._borrow_objects()
        self.git = repository.git.with_env(GIT_OBJECT_DIRECTORY=str(self.objects))
        self._blobs: dict[str, bytes] = {}
        self._trees: WeakValueDictionary[str, Tree] = WeakValueDictionary()
        self._left_out: list[str] | None = None
        self._last_working: Tree | None = None

    def _borrow_objects(self) -> None:
        alternates = self.objects / "info" / "alternates"
        if alternates.exists() and os.access(self.objects, os.W_OK):
            return
        try:
            _hide_cache(self.repository)
            write_file(alternates, os.fsencode(self.repository.common_dir / "objects") + b"\n")
        except StoreError as error:
            raise EarnedError(
                f"{error}; set EARNED_CACHE_DIR to a writable folder for the cache"
            ) from error

    def tree(self, oid: str) -> "Tree":
        """The tree with this id. Those who hold the same one share what was read of it."""
        return self._trees.setdefault(oid, Tree(self, oid))

    def empty(self) -> "Tree":
        return self.tree(self.git.text("mktree"))

    def of(self, revision: str) -> "Tree":
        """The tree of a commit, or of a tree id that this store made."""
        if not (tree := self.git.resolve(f"{revision}^{{tree}}")):
            raise GitError(f"git has no commit or tree named {revision!r}")
        return self._without_state(tree)

    def working(self, *, limited: bool = True) -> "Tree":
        """The working tree, with its untracked files but not its ignored ones.

        If `limited`, untracked files that are too large are left out, and `left_out` names them;
        the uncommitted work in submodules counts. Otherwise the tree is fit to be committed.
        """
        try:
            self._last_working = self._snapshot(limited)
        except DamagedCacheError:
            self._last_working = self._snapshot(limited)
        return self._last_working

    def last_working(self) -> "Tree":
        """The latest snapshot of the working tree, which is taken now if there is none."""
        return self._last_working or self.working()

    def _snapshot(self, limited: bool) -> "Tree":
        with self.index(self.repository.git_dir / "index") as git:
            self._left_out = WorkingTree(git).stage(limited=limited)
            oid = (
                write_tree_with_their_work(git, self.objects) if limited else git.text("write-tree")
            )
            return self._without_state(oid)

    def left_out(self) -> list[str]:
        """The untracked files that are too large for a snapshot of the working tree."""
        if self._left_out is None:
            self._left_out = sorted(WorkingTree(self.git).untracked().too_large)
        return [path for path in self._left_out if not path.startswith(STATE_PATHS)]

    def staged(self) -> "Tree":
        """What `git commit` would record, also from inside a pre-commit hook."""
        index = self.repository.git_dir / "index"
        inherited = Path(os.environ.get("GIT_INDEX_FILE", index)).resolve()
        if inherited.parent == index.parent.resolve():
            index = inherited
        with self.index(index) as git:
            return self._without_state(git.text("write-tree"))

    def _without_state(self, oid: str) -> "Tree":
        state = self.git.fields("ls-tree", "-rz", "--name-only", oid, "--", *STATE_PATHS)
        return self.tree(oid).edited(dict.fromkeys(state))

    @contextmanager
    def index(self, start_from: Path | None = None) -> Iterator[Git]:
        """Git with a temporary index of its own."""
        with tempfile.TemporaryDirectory(prefix="index-", dir=self.objects.parent) as folder:
            index = Path(folder, "index")
            if start_from and start_from.exists():
                # Git compares the index's own mtime with each file's to catch quick edits.
                shutil.copy2(start_from, index)
            yield self.git.with_env(GIT_INDEX_FILE=str(index))

    def write_edits(self, oid: str, edits: Mapping[str, Entry | None]) -> str:
        # Removals go first, so that a file can take the place of a folder.
        gone = Entry("0", "0" * len(oid))
        ordered = sorted(edits.items(), key=lambda edit: edit[1] is not None)
        lines = "".join(f"{' '.join(entry or gone)}\t{path}\0" for path, entry in ordered)
        with self.index() as git:
            git.run("read-tree", oid)
            git.run("update-index", "-z", "--index-info", stdin=os.fsencode(lines))
            return git.text("write-tree")

    def write_file(self, content: bytes, mode: str = FILE_MODE) -> Entry:
        oid = self.git.text("hash-object", "-w", "--stdin", stdin=content)
        self._blobs[oid] = content
        return Entry(mode, oid)

    def write_edited(self, text: str, *originals: Entry | None, mode: str = FILE_MODE) -> Entry:
        """Store a text that was made from these files, keeping their bytes that are not UTF-8."""
        contents = (self.content(entry) for entry in originals if entry)
        return self.write_file(encode_like(text, contents), mode)

    def load(self, entries: Iterable[Entry | None]) -> None:
        """Fetch many files' contents with one process, ready for `content`."""
        wanted = {entry.oid for entry in entries if entry and entry.mode != SUBMODULE_MODE}
        self._blobs |= self.read_objects(list(wanted - self._blobs.keys()))

    def content(self, entry: Entry) -> bytes:
        self.load([entry])
        return self._blobs.get(entry.oid, b"")

    def sizes(self, entries: Iterable[Entry | None]) -> dict[str, int]:
        """Bytes by object id, to ask before loading what may be huge."""
        oids = "".join(f"{entry.oid}\n" for entry in entries if entry and entry.is_file)
        if not oids:
            return {}
        lines = self.git.text("cat-file", "--batch-check", stdin=oids.encode()).split("\n")
        return {line.split()[0]: int(line.split()[2]) for line in lines if " blob " in line}

    def read_objects(self, names: list[str]) -> dict[str, bytes]:
        """Contents by name (an id, or `tree:path`), leaving out what is not a blob."""
        names = [name for name in names if "\n" not in name]
        if not names:
            return {}
        output = self.git.run("cat-file", "--batch", stdin=os.fsencode("\n".join(names) + "\n"))
        found, position = {}, 0
        for name in names:
            start = output.index(b"\n", position) + 1
            header, position = output[position:start].split(), start
            if header[-1].isdigit():
                position += int(header[2]) + 1
                if header[1] == b"blob":
                    found[name] = output[start : position - 1]
        return found


class Tree:
    """One snapshot. Paths are relative to the repository's root, with forward slashes."""

    def __init__(self, store: TreeStore, oid: str) -> None:
        self.store = store
        self.oid = oid
        self._read: dict[str, bytes | None] = {}
        self._changes: dict[str, list[FileChange]] = {}
        self._found: dict[tuple[frozenset[str], tuple[str, ...]], str] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and other.oid == self.oid

    def __hash__(self) -> int:
        return hash(self.oid)

    @cached_property
    def paths(self) -> frozenset[str]:
        """Every file. Costs time in proportion to the repository; `read` does not."""
        return frozenset(self.store.git.fields("ls-tree", "-rz", "--name-only", self.oid))

    @cached_property
    def top_level(self) -> frozenset[str]:
        return frozenset(self.store.git.fields("ls-tree", "-z", "--name-only", self.oid))

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        """The contents of those that exist, with one process."""
        paths = list(paths)
        unread = {f"{self.oid}:{path}": path for path in paths if path not in self._read}
        found = self.store.read_objects(list(unread))
        self._read |= {path: found.get(name) for name, path in unread.items()}
        return {path: data for path in paths if (data := self._read[path]) is not None}

    def read(self, path: str) -> bytes | None:
        return self.read_many([path]).get(path)

    def text(self, path: str) -> str:
        """Empty when there is no such file."""
        return decode(self.read(path) or b"")

    def grep(self, *needles: str, endings: tuple[str, ...] = ("",)) -> list[str]:
        """The text files that hold any of these exact strings, and whose paths end so."""
        key = (frozenset(needles), endings)
        if needles and key not in self._found:
            patterns = [word for needle in needles for word in ("-e", needle)]
            where = [f"*{ending}" for ending in endings]
            git = self.store.git.with_env(GIT_LITERAL_PATHSPECS="0")
            self._found[key] = git.maybe("grep", "-lzIF", *patterns, self.oid, "--", *where) or ""
        return [name.partition(":")[2] for name in self._found.get(key, "").split("\0")[:-1]]

    def naming(self, word: str) -> bool:
        """Whether any file but prose and ignore lists has this as a whole word."""
        git = self._searching_git()
        return git.maybe("grep", "-qwIF", "-e", word, self.oid, "--", *_NOT_PROSE) is not None

    def lines_with(
        self, needles: Iterable[str], paths: list[str] | None = None
    ) -> list[tuple[str, str]]:
        """Each path and line that holds one of these strings, leaving out prose."""
        if paths == []:
            return []
        few = paths if paths and len(paths) <= _MOST_PATH_ARGUMENTS else []
        where = [*(f":(literal){path}" for path in few), *_NOT_PROSE]
        patterns = [word for needle in needles for word in ("-e", needle)]
        git = self._searching_git()
        plainly = ("--no-line-number", "--no-column")
        found = git.maybe("grep", "-zIF", *plainly, *patterns, self.oid, "--", *where) or ""
        hits = (hit.partition("\0") for hit in found.split("\n") if hit)
        return [(name.partition(":")[2], line) for name, _, line in hits]

    def _searching_git(self) -> Git:
        """With patterns for paths. In a partial clone, a search would fetch every file."""
        return self.store.git.with_env(GIT_LITERAL_PATHSPECS="0", GIT_ALLOW_PROTOCOL="none")

    def entries(self, places: Iterable[str] = ()) -> dict[str, Entry]:
        """By path: those at or below `places`, or all of them."""
        lines = self.store.git.fields("ls-tree", "-rz", self.oid, "--", *places)
        headers = {path: header.split() for header, _, path in (x.partition("\t") for x in lines)}
        return {path: Entry(mode, oid) for path, (mode, _, oid) in headers.items()}

    def links(self) -> list[tuple[str, str]]:
        """Each symbolic link's path and target."""
        paths = [path for path, entry in self.entries().items() if entry.mode == SYMLINK_MODE]
        return [(path, os.fsdecode(target)) for path, target in self.read_many(paths).items()]

    def edited(self, edits: Mapping[str, Entry | None]) -> "Tree":
        """A new tree with these paths replaced, added, or removed where the entry is None."""
        if not edits:
            return self
        tree = self.store.tree(self.store.write_edits(self.oid, edits))
        if "paths" in vars(self) and all(
            entry and path in self.paths for path, entry in edits.items()
        ):
            tree.paths = self.paths
        return tree

    def changes_to(self, other: "Tree") -> list[FileChange]:
        if other == self:
            return []
        if other.oid not in self._changes:
            changes = self._changes[other.oid] = self._diff(other)
            other._changes[self.oid] = [FileChange(path, new, old) for path, old, new in changes]
        return list(self._changes[other.oid])

    def _diff(self, other: "Tree") -> list[FileChange]:
        fields = self.store.git.fields(
            "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", *DIFF_FLAGS,
            self.oid, other.oid,
        )  # fmt: skip
        changes = []
        for header, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_oid, new_oid, status = header[1:].split()
            old = None if status == "A" else Entry(old_mode, old_oid)
            new = None if status == "D" else Entry(new_mode, new_oid)
            changes.append(FileChange(path, old, new))
        return changes
