"""What cells borrow from the user's checkout, and the environment in which they use it."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from earned.files import entries
from earned.git.index import untracked_files, untracked_paths
from earned.git.lineage import Lineage, lineage_of
from earned.git.repository import Repository
from earned.git.submodules import submodules_in
from earned.git.trees import STATE_PATHS, Tree
from earned.languages import LANGUAGES
from earned.languages.dependencies import changed_dependencies
from earned.model.errors import ConfigError
from earned.model.finding import digest
from earned.model.secrets import known_secrets
from earned.model.text import listed
from earned.process.capture import clean_environment
from earned.workspace.borrowed import BorrowedPath, EmptyFolder
from earned.workspace.clues import LISTS_TRACKED_FILES, Lines, clues_in
from earned.workspace.ecosystem import Ecosystem, Request
from earned.workspace.ignored import NATIVE_SUFFIXES, IgnoredFiles
from earned.workspace.neighbours import Neighbours
from earned.workspace.spellings import CheckoutPaths
from earned.workspace.workspace import CellInputs

_NATIVE_SOURCES = tuple(suffix for each in LANGUAGES if each.is_native for suffix in each.suffixes)
_NEVER_MOVED = ("HOME", "OLDPWD", "TMPDIR", "VIRTUAL_ENV", "EARNED_CACHE_DIR")
_MOST_NAMED = 8


class Dependencies:
    def __init__(
        self, repository: Repository, request: Request, ecosystems: Iterable[type[Ecosystem]]
    ) -> None:
        self._repository = repository
        self._root = repository.root
        self._request = request.with_links([_inside_the_repository(path) for path in request.link])
        self._kinds = ecosystems
        self._known_neighbours: dict[tuple[Tree, ...], list[BorrowedPath]] = {}
        self._known_clues: dict[tuple[Tree, ...], Lines] = {}
        self._personal = repository.personal and not request.sandboxed

    @cached_property
    def _checkout(self) -> CheckoutPaths:
        return CheckoutPaths(self._repository)

    @cached_property
    def _ignored(self) -> list[str]:
        present = {path for path in self._request.link if (self._root / path).exists()}
        found = present.union(self._repository.ignored_paths())
        return sorted(path for path in found if not path.startswith(STATE_PATHS))

    @cached_property
    def ecosystems(self) -> list[Ecosystem]:
        return [kind(self._repository, self._request, self._ignored) for kind in self._kinds]

    @cached_property
    def _files(self) -> IgnoredFiles:
        return IgnoredFiles(
            self._checkout, self._request, self._ignored, self.ecosystems, self._personal
        )

    @cached_property
    def _neighbours(self) -> Neighbours:
        relative = [value for name, value in os.environ.items() if name.endswith("PATH")]
        return Neighbours(self._checkout, "\n".join([self._request.commands, *relative]))

    def _clues(self, tree: Tree) -> Lines:
        """Those of the whole change, if it is known, so that all its cells are alike."""
        trees = self._request.change or (tree,)
        if trees not in self._known_clues:
            self._known_clues[trees] = clues_in(trees)
        return self._known_clues[trees]

    def _beside(self, tree: Tree) -> list[BorrowedPath]:
        if self._request.sandboxed:
            return []
        trees = self._request.change or (tree,)
        if trees not in self._known_neighbours:
            self._known_neighbours[trees] = self._neighbours.borrowed_by(self._clues(tree))
        found = self._known_neighbours[trees]
        return [each for each in found if self._personal or not each.private]

    def _still_untracked(self, tree: Tree) -> tuple[str, ...]:
        """The tree's files that the user has not added, if the project asks git for such lists."""
        if not self._personal:
            return ()
        lines = [self._request.commands, *(line for _, line in self._clues(tree))]
        if not any(LISTS_TRACKED_FILES in line for line in lines):
            return ()
        return tuple(sorted(tree.paths.intersection(self._untracked)))

    @cached_property
    def _untracked(self) -> frozenset[str]:
        return frozenset(untracked_files(self._repository.git))

    @cached_property
    def _empty_folders(self) -> list[BorrowedPath]:
        """Git cannot hold these, and tests may expect them."""
        paths = untracked_paths(self._repository.git) if self._personal else ()
        folders = sorted(path for path in paths if (self._root / path).is_dir())
        return [EmptyFolder(path) for path in folders if not entries(self._root / path)]

    @cached_property
    def lineage(self) -> Lineage:
        """What git knows in a cell. A stranger's patch must not find its solution in the log."""
        return lineage_of(self._repository, with_history=self._personal)

    def inputs(self, tree: Tree, environment_digest: str) -> CellInputs:
        """What goes into a cell of this tree. From now on, its private files' values are masked."""
        borrowed = self._borrowed_by(tree)
        for each in borrowed:
            if text := each.private_text():
                known_secrets().learn_file(text)
        versions = (f"{each.path} {each.version}" for each in borrowed)
        lineage = replace(self.lineage, untracked=self._still_untracked(tree))
        unfetched = self._unfetched_submodules(tree)
        key = digest(environment_digest, *lineage.untracked, *versions, *unfetched)
        return CellInputs(borrowed, key, self.ecosystems, lineage, unfetched)

    def _unfetched_submodules(self, tree: Tree) -> list[str]:
        if ".gitmodules" not in tree.paths:
            return []
        paths = (path for path, _ in submodules_in(tree.store.git, tree.oid))
        return [path for path in paths if not (self._root / path / ".git").exists()]

    def _borrowed_by(self, tree: Tree) -> list[BorrowedPath]:
        """What a cell of this tree borrows. Its own files always win."""
        offered = [*self._files.borrowed, *self._empty_folders, *self._beside(tree)]
        for ecosystem in self.ecosystems:
            offered += ecosystem.borrowed_by(tree)
        folders = tuple(f"{each.path}/" for each in offered)
        tracked = [path for path in tree.paths if path.startswith(folders)]
        borrowed = {}
        for each in offered:
            holds_tracked_files = any(path.startswith(f"{each.path}/") for path in tracked)
            if each.path not in tree.paths and not holds_tracked_files:
                borrowed[each.path] = each
        return list(borrowed.values())

    def environment(self, cell: Path, borrowed: Sequence[BorrowedPath]) -> dict[str, str]:
        env = clean_environment()
        search_paths = {"PATH"}
        for ecosystem in self.ecosystems:
            search_paths.update(ecosystem.search_paths)
            for name in ecosystem.shared_output:
                env.pop(name, None)
        for name in env.keys() - _NEVER_MOVED:
            parts = env[name].split(os.pathsep)
            env[name] = os.pathsep.join(self._moved(p, cell, name in search_paths) for p in parts)
        env |= {"PWD": str(cell), "CI": env.get("CI") or "true"}
        for ecosystem in self.ecosystems:
            env |= ecosystem.variables(cell, borrowed, env)
        return env

    def _moved(self, value: str, cell: Path, searched: bool) -> str:
        """A path into the checkout leads to the same place in the cell, if it has one."""
        # The extra slashes are those of an address such as `sqlite:////home/shop/dev.db`.
        slashes = "/" * max(len(value) - len(value.lstrip("/")) - 1, 0)
        inside = self._checkout.inside(value.removeprefix(slashes))
        if inside is None:
            return value
        if not (cell / inside).exists():
            ignored = any(inside.is_relative_to(path) for path in self._ignored)
            if ignored or not (searched or (self._root / inside).exists()):
                return value
        return f"{slashes}{cell / inside}{'/' if value.endswith('/') else ''}"

    def notes(self, borrowed: Sequence[BorrowedPath]) -> list[str]:
        missing = [path for path in self._request.link if path not in self._ignored]
        notes = [f"link: the checkout has no {path}" for path in missing]
        if named := [each.path for each in borrowed if each.worth_naming]:
            notes.append(f"borrowed from the checkout: {listed(named, _MOST_NAMED)}")
        notes += [*self._files.notes(), *self._neighbours.notes()]
        return notes + [warning for each in borrowed for warning in each.warnings()]

    def other_declarations(self, tree: Tree, borrowed: Sequence[BorrowedPath]) -> list[str]:
        """The tree's files that declare other dependencies than the packages that it borrows."""
        if not any(each.packages_of for each in borrowed):
            return []
        changes = changed_dependencies(tree, tree.store.last_working())
        return [change.path for change in changes if not change.is_fetched]

    def stale_binaries(self, tree: Tree, borrowed: Sequence[BorrowedPath]) -> list[str]:
        """The borrowed binaries, when the tree's native source is not what they were built from."""
        binaries = [each.path for each in borrowed if each.path.endswith(NATIVE_SUFFIXES)]
        if not binaries:
            return []
        changes = tree.changes_to(tree.store.last_working())
        return binaries if any(c.path.endswith(_NATIVE_SOURCES) for c in changes) else []


def _inside_the_repository(path: str) -> str:
    clean = PurePosixPath(os.path.normpath(path).replace(os.sep, "/"))
    if clean.is_absolute() or not clean.parts or clean.parts[0] in ("..", ".git"):
        raise ConfigError(f"link: {path!r} must be a path inside the repository")
    return str(clean)
