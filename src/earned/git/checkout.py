"""A folder of ours that is made to hold one tree after another."""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from earned.files import remove
from earned.git.command import FIXED_AUTHOR, Git
from earned.git.index import unstage
from earned.git.lineage import Lineage, files_to_copy, files_with_head_at
from earned.git.submodules import submodules_in
from earned.model.errors import GitError
from earned.model.finding import digest

_SHA1_LENGTH = 40
# Git LFS finds content beside the borrowed objects. Its address leads nowhere, so it never fetches.
_LFS_CONFIG = """\
[filter "lfs"]
process = git-lfs filter-process
[lfs]
url = file:///dev/null
storage = lfs
skipdownloaderrors = true
"""


def _create_git_dir(path: Path, borrowed: Iterable[Path], oid: str, config: str = "") -> None:
    for folder in ("objects/info", "refs/heads", "info"):
        (path / folder).mkdir(parents=True, exist_ok=True)
    if len(oid) > _SHA1_LENGTH:
        config += "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
    # As `git init` does. On such a disk, a tracked `tests/b` in `Tests/` would look untracked.
    if (path / "OBJECTS").exists():
        config += "[core]\nignorecase = true\n"
    (path / "config").write_bytes(os.fsencode(config))
    (path / "objects/info/alternates").write_bytes(b"\n".join(map(os.fsencode, borrowed)) + b"\n")
    (path / "HEAD").write_text("ref: refs/heads/main\n")


class Checkout:
    """Our git directory stays outside the folder; commands in it get a throwaway `.git`."""

    def __init__(self, path: Path, git_dir: Path, objects: Sequence[Path], origin: Path) -> None:
        """`objects` are the folders of objects to read, the cache's own first."""
        self.path = path
        self._git_dir = git_dir
        self._objects = objects
        self._origin = origin
        self._git = Git(path).with_env(
            GIT_DIR=str(git_dir), GIT_WORK_TREE=str(path), GIT_LFS_SKIP_SMUDGE="0", **FIXED_AUTHOR
        )
        # An audit comes back to the same few trees, run after run.
        self._submodules: dict[str, list[tuple[str, str]]] = {}
        self._refs: dict[str, tuple[Lineage, dict[str, bytes]]] = {}

    def switch(self, oid: str) -> list[str]:
        """Make the tracked files those of a tree, and return the paths that had to change."""
        self.path.mkdir(parents=True, exist_ok=True)
        lfs = _LFS_CONFIG if shutil.which("git-lfs") else ""
        if not self._git_dir.exists():
            self._refs.clear()
        _create_git_dir(self._git_dir, self._objects, oid, lfs)
        changed = self._git.fields("diff-index", "-z", "--name-only", "--ignore-submodules", oid)
        if _renames_only_by_case(changed):
            remove(self._git_dir / "index")
            remove(self.path)
            self.path.mkdir()
        if changed or not (self._git_dir / "index").exists():
            self._git.run("read-tree", "--reset", "-u", "--no-recurse-submodules", oid)
        return changed

    def untracked(self) -> list[str]:
        """Ignored paths too. A folder with nothing tracked in it is one entry."""
        found = self._git.fields("ls-files", "-z", "--others", "--directory")
        return [path.removesuffix("/") for path in found]

    def written_files(self, oid: str) -> list[str]:
        """The files that may differ from a tree's, and the new ones that it does not ignore."""
        edited = self._git.fields("diff-index", "-z", "--name-only", "--ignore-submodules", oid)
        return edited + self._git.fields("ls-files", "-z", "--others", "--exclude-standard")

    def snapshot(self) -> str:
        """The tree of the tracked files as they are now."""
        self._git.run("add", "--update")
        return self._git.text("write-tree")

    def set_time(self, paths: Iterable[str], seconds: int) -> None:
        """Set the time of those tracked files that exist, without git taking that for an edit."""
        for path in paths:
            if (self.path / path).is_file() and not (self.path / path).is_symlink():
                os.utime(self.path / path, (seconds, seconds))
        self._git.run("update-index", "-q", "--ignore-submodules", "--refresh")

    def publish(self, oid: str, lineage: Lineage, ignored: Iterable[str] = ()) -> None:
        """Give the folder a new `.git` in which HEAD holds the tree."""
        public = self.path / ".git"
        remove(public)
        _create_git_dir(public, [self._git_dir / "objects"], oid, lineage.config)
        (public / "info/exclude").write_bytes(os.fsencode("".join(f"/{p}\n" for p in ignored)))
        shutil.copy2(self._git_dir / "index", public / "index")
        if lineage.untracked:
            git = self._git.with_env(GIT_INDEX_FILE=str(public / "index"))
            unstage(git, *lineage.untracked)
            oid = git.text("write-tree")
        for name, content in self._refs_for(oid, lineage).items():
            (public / name).parent.mkdir(parents=True, exist_ok=True)
            (public / name).write_bytes(content)

    def _refs_for(self, oid: str, lineage: Lineage) -> dict[str, bytes]:
        if oid not in self._refs or self._refs[oid][0] != lineage:
            self._refs[oid] = lineage, files_with_head_at(self._git, oid, lineage)
        return self._refs[oid][1]

    def fill_submodules(self, oid: str) -> list[str]:
        """Check out each from the user's clone of it, and return those that it cannot supply."""
        if oid not in self._submodules:
            self._submodules[oid] = list(submodules_in(self._git, oid))
        missing = []
        for path, commit in self._submodules[oid]:
            try:
                missing += [f"{path}/{inner}" for inner in self._fill(path, commit)]
            except GitError:
                remove(self.path / path)
                (self.path / path).mkdir(parents=True)
                missing.append(path)
        return missing

    def _fill(self, path: str, commit: str) -> list[str]:
        origin = self._origin / path
        if not (origin / ".git").exists():
            raise GitError(f"{path} is not checked out")
        (own_objects,) = Git(origin).paths("--git-path", "objects")
        git_dir = self._git_dir / "submodules" / digest(path)[:16]
        # Our own objects hold the commit of any uncommitted work.
        objects = [self._objects[0], own_objects]
        module = Checkout(self.path / path, git_dir, objects, origin)
        module.switch(commit)
        for leftover in module.untracked():
            remove(module.path / leftover)
        lineage = Lineage(commit=commit, branch=None, files=files_to_copy(own_objects.parent))
        tree = module.snapshot()
        module.publish(tree, lineage)
        return module.fill_submodules(tree)

    def missing_lfs_files(self) -> list[str]:
        """The files that are still pointers."""
        git = self._git.with_env(GIT_LITERAL_PATHSPECS="0")
        return [
            path
            for path in git.fields("ls-files", "-z", ":(attr:filter=lfs)")
            if _is_lfs_pointer(self.path / path)
        ]


def _renames_only_by_case(changed: list[str]) -> bool:
    """A file system that ignores letter case would keep such a path under its old name."""
    paths = {str(part) for path in changed for part in (path, *PurePosixPath(path).parents)}
    return len({path.casefold() for path in paths}) < len(paths)


def _is_lfs_pointer(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(64).startswith(b"version https://git-lfs")
