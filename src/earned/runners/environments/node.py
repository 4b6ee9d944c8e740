"""A `node_modules` of the cell's own, in which workspace siblings lead to the cell's source."""

import os
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

from earned.files import entries, remove, walk, write_file
from earned.git.trees import Tree
from earned.languages.run_output import written_by_test_runs
from earned.runners.environments.typescript import TYPESCRIPT, reusable_builds
from earned.workspace.borrowed import BorrowedPath, CopiedFolder
from earned.workspace.ecosystem import Ecosystem
from earned.workspace.location import LEVELS_ABOVE
from earned.workspace.spellings import CheckoutPaths

_FOLDER = "node_modules"
# What tools keep there about the checkout's source, as opposed to what was installed.
_CACHES = frozenset(
    """.cache .tmp .vite .vite-temp .vitest .vue-global-types
    .pnpm-workspace-state.json .pnpm-workspace-state-v1.json""".split()
)
_FIRST_ENTRIES = 20
_COMPILED = (".js", ".mjs", ".cjs", ".d.ts", ".d.mts", ".d.cts", ".css")
_COMPILED_FROM = (*TYPESCRIPT, ".jsx", ".coffee", ".scss", ".less")


def _caches_in(modules: Path) -> frozenset[str]:
    """The usual ones, and hidden folders in which a runner has been told to keep its own."""
    found = set(_CACHES)
    for folder in (entry for entry in entries(modules) if entry.name.startswith(".")):
        first = islice(walk(folder.path, skip=[_FOLDER]), _FIRST_ENTRIES)
        if written_by_test_runs(modules, [Path(entry).as_posix() for entry in first]):
            found.add(folder.name)
    return frozenset(found)


class NodeModules(CopiedFolder):
    def __init__(self, checkout: CheckoutPaths, path: str, original: Path) -> None:
        self._caches = _caches_in(original)
        super().__init__(checkout, path, original=original, caches=self._caches)
        self._checkout = checkout
        self.packages_of = "." if path.startswith("../") else str(PurePosixPath(path).parent)

    def place(self, cell: Path) -> None:
        super().place(cell)
        # pnpm's launchers are scripts that name the checkout in NODE_PATH.
        launchers = self.location(cell) / ".bin"
        for entry in [] if launchers.is_symlink() else entries(launchers):
            if entry.is_file(follow_symlinks=False):
                self._redirect(Path(entry), cell)

    def drop_bundles(self, cell: Path) -> None:
        """Vite's optimizer may bundle the project's source, and never looks at that again."""
        modules = self.location(cell.resolve())
        for name in self._caches:
            for record in list((modules / name).glob("**/deps*/_metadata.json")):
                # A link may lead to the user's own files.
                if record.resolve() == record:
                    remove(record.parent)

    def _redirect(self, launcher: Path, cell: Path) -> None:
        script = launcher.read_bytes()
        if script.startswith(b"#!"):
            moved = os.fsencode(self._checkout.moved_in_text(os.fsdecode(script), cell))
            if moved != script:
                write_file(launcher, moved)


class Node(Ecosystem):
    search_paths = ("NODE_PATH",)

    def package_folders(self) -> list[str]:
        found = {path for path in self.ignored if PurePosixPath(path).name == _FOLDER}
        # The pattern `node_modules/` does not match a link to a folder.
        if (self.repository.root / _FOLDER).is_dir():
            found.add(_FOLDER)
        return sorted(found)

    def borrowed_by(self, tree: Tree) -> list[BorrowedPath]:
        is_a_package = "package.json" in tree.paths
        return [each for each in self._copies if is_a_package or not each.path.startswith("../")]

    @cached_property
    def _copies(self) -> list[NodeModules]:
        """Shared by all trees, since listing one takes long."""
        root, checkout = self.repository.root, CheckoutPaths(self.repository)
        originals = {path: root / path for path in self.package_folders()}
        if not self.request.lend_packages:
            originals = {path: root / path for path in originals if path in self.request.link}
        elif _FOLDER not in originals:
            originals |= self._found_above()
        return [NodeModules(checkout, path, original) for path, original in originals.items()]

    def _found_above(self) -> dict[str, Path]:
        """Node also looks in parent folders, on which a worktree inside its checkout relies."""
        for parent in self.repository.root.parents[:LEVELS_ABOVE]:
            if (parent / _FOLDER).is_dir():
                return {f"../{_FOLDER}": parent / _FOLDER}
        return {}

    def is_build_output(self, path: str) -> bool:
        if path.endswith((".map", ".tsbuildinfo")):
            return True
        suffix = next((each for each in _COMPILED if path.endswith(each)), None)
        if suffix is None:
            return False
        stem, root = path.removesuffix(suffix), self.repository.root
        has_source = any((root / f"{stem}{each}").exists() for each in _COMPILED_FROM)
        # A compiler's output folder can have any name, such as `lib` or `esm`.
        in_ignored_folder = path not in self.ignored
        return in_ignored_folder or has_source

    def build_caches(self, cell: Path, untracked: list[str], changed: list[str]) -> set[str]:
        for modules in self._copies if changed else ():
            modules.drop_bundles(cell)
        return reusable_builds(cell, untracked, changed)
