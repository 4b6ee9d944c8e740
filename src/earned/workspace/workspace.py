"""A warm folder in which cells are measured, one after another."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import msgspec

from earned.files import deep_stamp, entries, remove, write_file
from earned.git.checkout import Checkout
from earned.git.lineage import Lineage
from earned.git.trees import Tree, TreeStore
from earned.languages import BUILD_CACHES, DEPENDENCY_FOLDERS, language_of
from earned.model.errors import EarnedError, GitError, StoreError
from earned.model.finding import digest
from earned.process.daemons import Daemons
from earned.process.sweeper import deleted_afterwards
from earned.workspace.borrowed import BorrowedPath
from earned.workspace.ecosystem import Ecosystem
from earned.workspace.location import LEVELS_ABOVE, OWNER_FILE, cell_in, site_of

_PROBES_COMPILED_CODE = "bytecode"
_LONG_AGO = 60
_SCRATCH = BUILD_CACHES | DEPENDENCY_FOLDERS | {".cache"}
"""Commands write to these without spoiling what `setup` made."""


class CellInputs(NamedTuple):
    """All that goes into a cell besides its tree."""

    borrowed: Sequence[BorrowedPath]
    untagged_key: str
    """A digest of all that goes into a reading but the tree, the command and the latest tag."""
    ecosystems: Sequence[Ecosystem]
    lineage: Lineage
    unfetched_submodules: Sequence[str] = ()
    """Those of which the checkout has no clone."""

    @property
    def environment_key(self) -> str:
        return digest(self.untagged_key, self.lineage.tag or "")


class _SetUp(msgspec.Struct):
    """What the `setup` command left."""

    environment_key: str
    tree: str
    outputs: list[str]
    condition: str


class _State(msgspec.Struct):
    cell: str
    tree: str = ""
    clock: int = 0
    """The latest time, in seconds, that any file of a tree was given."""
    borrowed: dict[str, tuple[str, str]] = {}
    """By path: the version that was placed, and its condition then."""
    set_up: _SetUp | None = None


class Workspace:
    """Only its holder may call anything but `tree` and `last_used`; see `WorkspacePool`."""

    def __init__(self, store: TreeStore, folder: Path) -> None:
        repository = self._repository = store.repository
        self.folder = folder
        self._site = site_of(folder, repository.root)
        self.cell = cell_in(self._site, repository.root)
        objects = [store.objects, repository.common_dir / "objects"]
        self._checkout = Checkout(self.cell, folder / "git", objects, repository.root)
        self._state_file = folder / "state.json"
        self._busy_file = folder / "running"
        self.daemons = Daemons(self._site)
        self.absent_submodules: list[str] = []
        self._inputs: CellInputs | None = None

    def _load(self) -> _State | None:
        try:
            state = msgspec.json.decode(self._state_file.read_bytes(), type=_State)
        except (OSError, msgspec.DecodeError):
            return None
        return state if state.cell == ascii(str(self.cell)) and self.cell.is_dir() else None

    def _save(self, state: _State) -> None:
        write_file(self._state_file, msgspec.json.encode(state), lasting=False)

    @property
    def tree(self) -> str | None:
        state = self._load()
        return state.tree if state else None

    @property
    def last_used(self) -> float:
        try:
            return self._state_file.stat().st_mtime
        except OSError:
            return 0

    @contextmanager
    def running(self, borrowed: Sequence[BorrowedPath] = ()) -> Iterator[None]:
        """Run commands inside this. What they leave running, and the private files, end with it."""
        write_file(self._busy_file, b"", lasting=False)
        private = [each for each in borrowed if each.private and self._fits(each)]
        with deleted_afterwards([each.location(self.cell) for each in private]):
            self.daemons.watch()
            try:
                yield
            finally:
                self._end_processes()

    def heal(self) -> None:
        """End what a killed holder left running."""
        if self._busy_file.exists():
            self._end_processes()

    def _end_processes(self) -> None:
        self.daemons.end()
        remove(self._busy_file)

    def prepare(self, tree: Tree, inputs: CellInputs) -> bool:
        """Leave the tree, what it borrows and build caches, and nothing from any earlier command.

        Returns whether the cell is still set up as `record_set_up` saw it with these inputs.
        """
        self._inputs = inputs
        if state := self._load():
            # Without a state file, a holder that dies half-way leaves a folder that is rebuilt.
            remove(self._state_file)
            with suppress(GitError, StoreError, OSError):
                return self._reset(state, tree, inputs)
        self._start_afresh()
        try:
            return self._reset(_State(ascii(str(self.cell))), tree, inputs)
        except GitError as error:
            if not self._repository.partial:
                raise
            raise EarnedError(
                "this is a partial clone that lacks some files of the trees to be measured; "
                "get them with `git fetch --refetch --no-filter`"
            ) from error

    def tidy(self) -> None:
        """Delete the last command's reports and logs, which may quote secrets."""
        state = self._load()
        if state and self._inputs:
            kept = {*state.borrowed, *(state.set_up.outputs if state.set_up else ())}
            with suppress(GitError, OSError):
                remove(self.folder / "kit")
                remove(self.cell / ".git")
                # What was compiled from a private file goes as if that file had changed.
                private = [each.path for each in self._inputs.borrowed if each.private]
                self._clean(kept, private, self._inputs.ecosystems)
                if any(map(language_of, private)):
                    remove(self.folder / _PROBES_COMPILED_CODE)

    def _start_afresh(self) -> None:
        for entry in entries(self.folder):
            if Path(entry) != self._busy_file:
                remove(Path(entry))
        remove(self._site)
        self._site.mkdir(parents=True, mode=0o700)
        self.folder.mkdir(parents=True, exist_ok=True)
        (self._site / OWNER_FILE).write_bytes(os.fsencode(self.folder))

    def _reset(self, state: _State, tree: Tree, inputs: CellInputs) -> bool:
        set_up = self._reusable_set_up(state, tree, inputs)
        changed = self._checkout.switch(set_up.tree if set_up else tree.oid)
        self._advance_clock(state, changed, inputs.ecosystems)
        kept = {each.path for each in inputs.borrowed if each.path in state.borrowed}
        kept.update(set_up.outputs if set_up else ())
        self._clean(kept, changed, inputs.ecosystems)
        self.absent_submodules = self._checkout.fill_submodules(tree.oid)
        fitting = [each for each in inputs.borrowed if self._fits(each)]
        if not set_up:
            self._clean_above(kept)
            state.borrowed = {e.path: self._lend(e, state) for e in fitting if not e.private}
        private = [each for each in fitting if each.private]
        for each in private:
            self._lend(each, state)
        inside = [each.path for each in fitting if not each.path.startswith("../")]
        self._checkout.publish(tree.oid, inputs.lineage, inside)
        state.tree, state.set_up = tree.oid, set_up
        self._save(state)
        return set_up is not None

    def _advance_clock(
        self, state: _State, changed: list[str], ecosystems: Sequence[Ecosystem]
    ) -> None:
        """Give rewritten files a second that they never had, so that no cache mistakes them."""
        suffixes = tuple(suffix for each in ecosystems for suffix in each.known_by_the_second)
        rewritten = [path for path in changed if path.endswith(suffixes)]
        now = int(time.time())
        if not state.tree:
            state.clock = now
            # Any `git status` reads the files that are as new as its index, as if it used them.
            self._checkout.set_time(set(changed).difference(rewritten), now - _LONG_AGO)
        elif rewritten:
            state.clock = max(now + 1, state.clock + 1)
            self._checkout.set_time(rewritten, state.clock)

    def _reusable_set_up(self, state: _State, tree: Tree, inputs: CellInputs) -> _SetUp | None:
        set_up = state.set_up
        if not set_up or (state.tree, set_up.environment_key) != (tree.oid, inputs.environment_key):
            return None
        return set_up if set_up.condition == self._condition(set_up.outputs, inputs) else None

    def _clean(self, kept: set[str], changed: list[str], ecosystems: Sequence[Ecosystem]) -> None:
        """Remove every untracked path that is neither `kept` nor a build cache."""
        untracked = self._checkout.untracked()
        for path in set(untracked) - kept - self._build_caches(untracked, changed, ecosystems):
            remove(self.cell / path)

    def _clean_above(self, kept: set[str]) -> None:
        """Remove what commands have written beside the cell."""
        places = {self.cell, *(Path(os.path.normpath(self.cell / path)) for path in kept)}
        outside = [place for place in places if not place.parent.is_relative_to(self.cell)]
        on_the_way = {folder for place in outside for folder in place.parents}
        top = self.cell.parents[LEVELS_ABOVE - 1]
        for folder in (folder for folder in on_the_way if folder.is_relative_to(top)):
            for path in set(map(Path, entries(folder))) - places - on_the_way:
                remove(path)

    def _build_caches(
        self, untracked: list[str], changed: list[str], ecosystems: Sequence[Ecosystem]
    ) -> set[str]:
        plain = [path for path in untracked if not (self.cell / path).is_symlink()]
        return {
            path for each in ecosystems for path in each.build_caches(self.cell, plain, changed)
        }

    def _fits(self, borrowed: BorrowedPath) -> bool:
        """Not below a link of the tree's, through which we would write outside the cell."""
        parents = PurePosixPath(borrowed.path).parents
        return not any((self.cell / parent).is_symlink() for parent in parents)

    def _lend(self, borrowed: BorrowedPath, state: _State) -> tuple[str, str]:
        placed = state.borrowed.get(borrowed.path)
        if placed and placed[0] == borrowed.version and placed[1] == borrowed.condition(self.cell):
            return placed
        borrowed.location(self.cell).parent.mkdir(parents=True, exist_ok=True)
        borrowed.place(self.cell)
        return borrowed.version, borrowed.condition(self.cell)

    def record_set_up(self, inputs: CellInputs) -> None:
        """Keep what is in the cell now for as long as the tree and the inputs stay the same."""
        state = self._load()
        private = [each for each in inputs.borrowed if each.private]
        # A private file is deleted after each command, along with what `setup` wrote to it.
        if state is None or any(each.was_edited(self.cell) for each in private):
            return
        untracked = self._checkout.untracked()
        not_its_own = self._build_caches(untracked, [], inputs.ecosystems)
        not_its_own.update(each.path for each in inputs.borrowed)
        outputs = [path for path in untracked if path not in not_its_own]
        condition = self._condition(outputs, inputs)
        state.set_up = _SetUp(inputs.environment_key, self._checkout.snapshot(), outputs, condition)
        self._save(state)

    def _condition(self, outputs: list[str], inputs: CellInputs) -> str:
        watched = (path for path in outputs if PurePosixPath(path).name not in _SCRATCH)
        return digest(
            *(deep_stamp(self.cell / path, _SCRATCH) for path in watched),
            *(each.condition(self.cell) for each in inputs.borrowed if not each.private),
        )

    def written_files(self, tree: Tree) -> list[str]:
        return self._checkout.written_files(tree.oid)

    def missing_lfs_files(self) -> list[str]:
        return self._checkout.missing_lfs_files()
