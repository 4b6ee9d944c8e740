"""Choosing which of the checkout's ignored files a cell gets."""

import os
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

from earned.files import entries, is_compiled_program, is_within_limits, walk
from earned.languages import is_lock_file, language_of
from earned.languages.run_output import written_by_test_runs
from earned.model.text import listed
from earned.workspace.borrowed import (
    LARGEST_COPY,
    BorrowedPath,
    CopiedData,
    CopiedFile,
    EmptyFolder,
    borrow,
    is_private,
)
from earned.workspace.ecosystem import Ecosystem, Request
from earned.workspace.ignored_kinds import (
    SCRATCH_FOLDERS,
    TOOLS_FOLDERS,
    is_scratch_file,
    may_hold_inputs,
)
from earned.workspace.new_needs import named_only_by
from earned.workspace.spellings import CheckoutPaths

NATIVE_SUFFIXES = (".so", ".pyd", ".dylib", ".dll", ".node", ".wasm")
_MOST_FILES = 20_000
_LARGEST_UNNAMED = 20 * 2**20
_GENERATED_FOLDER = re.compile(r"_*(generated|gen)_*")


class IgnoredFiles:
    """Settings, data and generated code are lent. Build output, caches and scratch files are not.

    Nor are tests and runner settings, which would shape every cell without showing in any diff.
    """

    def __init__(
        self,
        checkout: CheckoutPaths,
        request: Request,
        paths: Sequence[str],
        ecosystems: Sequence[Ecosystem],
        personal: bool,
    ) -> None:
        """Unless the audit is `personal`, only `link` and generated code are lent, less secrets."""
        self._checkout = checkout
        self._root = checkout.root
        self._request = request
        self._ecosystems = ecosystems
        self._personal = personal
        packages = {path for each in ecosystems for path in each.package_folders()}
        self._paths = _outermost(paths, packages, request.link)
        self._too_large: list[str] = []
        self._withheld: list[str] = []
        self._secret: list[str] = []
        self._named: dict[str, bool] = {}

    @cached_property
    def borrowed(self) -> list[BorrowedPath]:
        linked = [path for path in self._paths if path in self._request.link]
        offered = {path: self._offered(path) for path in self._paths if path not in linked}
        self._withheld = self._new_needs([file for files in offered.values() for file in files])
        withheld = set(self._withheld)
        borrowed = [borrow(self._checkout, path) for path in linked]
        if not self._personal:
            self._secret = [each.path for each in borrowed if each.private]
            borrowed = [each for each in borrowed if not each.private]
        for path, files in offered.items():
            borrowed += self._copies(path, [file for file in files if file not in withheld])
        return borrowed

    def notes(self) -> list[str]:
        notes = []
        if self._withheld:
            notes.append(
                f"git ignores {listed(self._withheld)}, which only this change names, so cells "
                "lack it as a fresh clone would; `git add -f` it, or name it in `link`"
            )
        if self._secret:
            notes.append(
                f"{listed(self._secret)} may hold secrets, and is never lent to a batch or under "
                "`wrap`; put what the tests need under `env`"
            )
        if self._too_large:
            notes.append(
                f"too large to lend unasked: {listed(self._too_large)}; name it in `link` if "
                "tests need it"
            )
        return notes

    def _offered(self, path: str) -> list[str]:
        """The files at or below an ignored path that a cell may have."""
        full = self._root / path
        is_folder = full.is_dir()
        folders = PurePosixPath(path).parts if is_folder else PurePosixPath(path).parent.parts
        if not all(may_hold_inputs(folder, self._is_named) for folder in folders):
            return []
        if not is_folder:
            return self._inputs_among([path]) if self._is_wanted(path) and self._fits(path) else []
        if self._checkout.holds_a_worktree(full):
            return []
        generated = self._is_generated(full.name)
        if not (generated or self._personal) or not self._fits(path):
            return []
        files = self._inputs_among(self._files_in(path))
        return files if generated else list(filter(self._is_wanted, files))

    def _inputs_among(self, files: list[str]) -> list[str]:
        """Were a run's output lent, the user's own test run would make every reading stale."""
        output = written_by_test_runs(self._root, files)
        return [file for file in files if file not in output]

    def _is_named(self, name: str) -> bool:
        """Whether the audited tree mentions a file or folder. True if that tree is not known."""
        if name not in self._named:
            change = self._request.change
            self._named[name] = change is None or change[1].naming(name)
        return self._named[name]

    def _is_generated(self, folder: str) -> bool:
        endings = tuple(ending for each in self._ecosystems for ending in each.generated_folders)
        return folder.endswith(endings) or bool(_GENERATED_FOLDER.fullmatch(folder))

    def _files_in(self, folder: str) -> list[str]:
        found = islice(walk(self._root / folder, skip=TOOLS_FOLDERS), _MOST_FILES)
        return [Path(each).relative_to(self._root).as_posix() for each in found if each.is_file()]

    def _is_wanted(self, path: str) -> bool:
        full = self._root / path
        if not full.is_file() or not os.access(full, os.R_OK) or is_scratch_file(full.name):
            return False
        if is_private(path):
            return self._personal
        if is_lock_file(path) or path.endswith(NATIVE_SUFFIXES):
            return True
        if self._request.is_check(path) or is_compiled_program(full):
            return False
        if any(each.is_build_output(path) for each in self._ecosystems):
            return False
        return self._personal or language_of(path) is not None or path.endswith(".mo")

    def _fits(self, path: str) -> bool:
        """What is large is copied only if the project names it."""
        full = self._root / path
        if path.endswith(NATIVE_SUFFIXES) or is_within_limits(full, _LARGEST_UNNAMED, _MOST_FILES):
            return True
        if not self._is_named(full.name):
            return False
        if is_within_limits(full, LARGEST_COPY, _MOST_FILES):
            return True
        self._too_large.append(path)
        return False

    def _new_needs(self, files: list[str]) -> list[str]:
        if not self._request.change:
            return []
        committable = list(filter(_is_meant_to_be_committed, files))
        base, head = self._request.change
        return named_only_by(head, base, committable)

    def _copies(self, path: str, files: list[str]) -> list[BorrowedPath]:
        private = [file for file in files if is_private(file)]
        copies: list[BorrowedPath] = [CopiedFile(self._root, file) for file in private]
        shared = set(files).difference(private)
        if shared == {path}:
            return [CopiedFile(self._root, path, looks_old=language_of(path) is None)]
        if shared:
            inside = {file.removeprefix(f"{path}/") for file in shared}
            copies.insert(0, CopiedData(self._checkout, path, wanted=inside.__contains__))
        elif not files and self._is_a_place_to_write(path):
            copies.append(EmptyFolder(path))
        return copies

    def _is_a_place_to_write(self, path: str) -> bool:
        folder = self._root / path
        return folder.is_dir() and (folder.name in SCRATCH_FOLDERS or not entries(folder))


def _is_meant_to_be_committed(path: str) -> bool:
    """Secrets, lock files and binaries are often ignored on purpose."""
    if is_lock_file(path) or path.endswith(NATIVE_SUFFIXES):
        return False
    return language_of(path) is not None or not is_private(path)


def _outermost(paths: Sequence[str], taken: Collection[str], link: Sequence[str]) -> list[str]:
    """The paths that are not below another, nor below a `taken` one. Links always count."""
    covering = {*taken, *paths}
    outermost = []
    for path in paths:
        parents = {str(parent) for parent in PurePosixPath(path).parents}
        if path not in taken and parents.isdisjoint(link if path in link else covering):
            outermost.append(path)
    return outermost
