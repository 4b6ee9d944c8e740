"""A virtual environment of the cell's own, laid over the project's.

It sees the project's packages, its editable installs lead to the cell instead of the checkout, and
whatever a command installs or removes stays in it.
"""

import json
import os
import re
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlparse

from earned.model.errors import EarnedError
from earned.model.finding import digest
from earned.process.capture import capture
from earned.repo.files import entries, stamp
from earned.repo.interpreter import SCRIPTS, Interpreter
from earned.repo.repository import Repository

OUTSIDE_THE_CELL = "../../python"
HOOK_FILE = "_earned_hook.pth"
"""A start-up file that others may keep in an overlay without it counting as altered."""

_LAUNCHER = re.compile(rb"#!(?:/bin/sh\n'''exec' .*python.*\n' '''|\S*/python[\d.]*( .*)?)\r?\n")
_LONGEST_LAUNCHER = 2048


def site_packages(environment: Path) -> list[Path]:
    return [*environment.glob("lib/*/site-packages"), *environment.glob("Lib/site-packages")]


class Overlay:
    def __init__(self, repository: Repository, path: str, interpreter: Interpreter) -> None:
        self.path = path
        self._root = repository.root
        self._interpreter = interpreter
        # A linked worktree often shares an environment that was installed from the main one.
        self._checkouts = [self._root]
        if repository.common_dir.name == ".git":
            self._checkouts.append(repository.common_dir.parent)

    @cached_property
    def version(self) -> str:
        return self._interpreter.installed(self._root)

    def folder(self, cell: Path) -> Path:
        return Path(os.path.normpath(cell / self.path))

    def condition(self, cell: Path) -> str:
        folder = self.folder(cell)
        listed = (entries(part) for part in (folder / SCRIPTS, *site_packages(folder)))
        ours = ("__pycache__", HOOK_FILE)
        return digest(
            *(stamp(entry) for part in listed for entry in part if entry.name not in ours)
        )

    def place(self, cell: Path) -> None:
        folder, python = self.folder(cell), self._interpreter.executable
        done = capture([python, "-Im", "venv", "--without-pip", str(folder)], cell)
        if done.returncode:
            reason = os.fsdecode(done.stderr or done.stdout).strip()
            raise EarnedError(f"{python} cannot make a virtual environment: {reason}")
        site = site_packages(folder)[0]
        for file in self._interpreter.path_files():
            if file.name != HOOK_FILE:
                text = self._redirected(os.fsdecode(file.read_bytes()), cell)
                (site / file.name).write_bytes(os.fsencode(text))
        # Sorted first, as other `.pth` files import from these; unique, as overlays can be stacked.
        paths = [*self._installed_copies(cell), *self._interpreter.sites]
        listing = site / f"00-earned-{digest(str(folder))[:8]}.pth"
        listing.write_bytes(os.fsencode("".join(f"{path}\n" for path in paths)))
        self._copy_scripts(folder / SCRIPTS)

    def _redirected(self, text: str, cell: Path) -> str:
        """Paths into the checkout become paths into the cell, unless they are to packages."""
        roots = "|".join(re.escape(str(root)) for root in self._checkouts)
        source = rf"""(?:{roots})(?![^/'"\r\n])(?![^'"\n]*site-packages)"""
        return re.sub(source, lambda _: str(cell), text)

    def _installed_copies(self, cell: Path) -> Iterator[Path]:
        """The cell's source for each package that `pip install .` copied out of the checkout."""
        for site in self._interpreter.sites:
            for record in Path(site).glob("*.dist-info/direct_url.json"):
                origin = json.loads(record.read_bytes())
                project = Path(unquote(urlparse(origin["url"]).path))
                copied = "dir_info" in origin and not origin["dir_info"].get("editable")
                if copied and project.is_relative_to(self._root):
                    source = project / "src" if (project / "src").is_dir() else project
                    yield cell / source.relative_to(self._root)

    def _copy_scripts(self, scripts: Path) -> None:
        interpreter = self._interpreter
        packages = {entry.name for site in interpreter.sites for entry in entries(site)}
        for folder in interpreter.scripts:
            for entry in entries(folder):
                copy = scripts / entry.name
                if os.path.lexists(copy) or not entry.is_file() or not os.access(entry, os.R_OK):
                    continue
                with open(entry, "rb") as file:
                    launcher = _LAUNCHER.match(file.read(_LONGEST_LAUNCHER))
                if launcher and self._runs_here(launcher[0]):
                    body = Path(entry).read_bytes()[launcher.end() :]
                    copy.write_bytes(_launcher(scripts / "python") + body)
                    shutil.copymode(entry, copy)
                elif interpreter.virtual or entry.name in packages:
                    copy.symlink_to(entry.path)

    def _runs_here(self, launcher: bytes) -> bool:
        """A shared folder such as `~/.local/bin` also holds other interpreters' scripts."""
        home = os.path.dirname(self._interpreter.executable)
        return self._interpreter.virtual or os.fsencode(home + os.sep) in launcher


def _launcher(python: Path) -> bytes:
    """A first line cannot hold a long path or one with spaces; this is both shell and Python."""
    if re.fullmatch(r"\S{1,120}", str(python)):
        return os.fsencode(f"#!{python}\n")
    return os.fsencode(f"#!/bin/sh\n'''exec' \"{python}\" \"$0\" \"$@\"\n' '''\n")
