"""A virtual environment of the cell's own, laid over the project's.

It sees a copy of the project's packages, its editable installs lead to the cell instead of the
checkout, and whatever a command installs or removes stays in it.
"""

import json
import os
import re
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import urlparse

from earned.files import entries, remove, stamp
from earned.git.repository import Repository
from earned.model.errors import EarnedError
from earned.model.finding import digest
from earned.process.capture import capture
from earned.runners.environments.conda import CondaPackages, conda_prefix_of
from earned.runners.environments.interpreter import SCRIPTS, Interpreter
from earned.workspace.borrowed import LARGEST_COPY, BorrowedPath, CopiedFolder, too_large
from earned.workspace.location import ASIDE
from earned.workspace.spellings import CheckoutPaths

OUTSIDE_THE_CELL = f"{ASIDE}python"
HOOK_FILE = "_earned_hook.pth"
"""A start-up file that others may keep in an overlay without it counting as altered."""

_LAUNCHER = re.compile(rb"#!(?:/bin/sh\n'''exec' .*python.*\n' '''|\S*/python[\d.]*( .*)?)\r?\n")
_LONGEST_LAUNCHER = 2048


def site_packages(environment: Path) -> list[Path]:
    return [*environment.glob("lib/*/site-packages"), *environment.glob("Lib/site-packages")]


class Overlay(BorrowedPath):
    def __init__(
        self, repository: Repository, path: str, interpreter: Interpreter, in_place: bool = False
    ) -> None:
        """With `in_place`, the interpreter's packages are read where they are, and not copied."""
        self.path = path
        self.packages_of = "." if path == OUTSIDE_THE_CELL else str(PurePosixPath(path).parent)
        self._repository = repository
        self._root = repository.root
        self._checkout = CheckoutPaths(repository)
        self._interpreter = interpreter
        self._in_place = in_place

    def in_place(self) -> "Overlay":
        return Overlay(self._repository, self.path, self._interpreter, in_place=True)

    @cached_property
    def version(self) -> str:
        return digest(self._interpreter.installed(self._root), *self.copies)

    @cached_property
    def _own_sites(self) -> dict[str, CopiedFolder]:
        """The folders of packages that a command could write to."""
        if self._in_place:
            return {}
        spared = os.environ.get("EARNED_SHARED_PACKAGES", "").split(os.pathsep)
        return {
            site: self._copy_of(site)
            for site in self._interpreter.sites
            if os.access(site, os.W_OK)
            and not any(Path(site).is_relative_to(folder) for folder in spared if folder)
        }

    def _copy_of(self, site: str) -> CopiedFolder:
        """Kept outside the cell, where linters do not find it. `lib` and `lib64` share one."""
        name = digest(os.path.realpath(site))[:8]
        if prefix := conda_prefix_of(Path(site)):
            return CondaPackages(self._checkout, f"{ASIDE}packages/{name}", prefix, Path(site))
        return CopiedFolder(
            self._checkout, f"{ASIDE}packages/{name}/site-packages", original=Path(site)
        )

    @cached_property
    def copies(self) -> dict[str, CopiedFolder]:
        """By the folder of packages that each stands for. They are lent along with the overlay."""
        sites = self._own_sites.items()
        return {s: copy for s, copy in sites if copy.size <= LARGEST_COPY}

    def warnings(self) -> list[str]:
        return [too_large(site) for site in self._own_sites if site not in self.copies]

    def condition(self, cell: Path) -> str:
        folder = self.location(cell)
        listed = (entries(part) for part in (folder / SCRIPTS, *site_packages(folder)))
        ours = ("__pycache__", HOOK_FILE)
        return digest(
            *(stamp(entry) for part in listed for entry in part if entry.name not in ours)
        )

    def place(self, cell: Path) -> None:
        folder, python = self.location(cell), self._interpreter.executable
        remove(folder)
        done = capture([python, "-Im", "venv", "--without-pip", str(folder)], cell)
        if done.returncode:
            reason = os.fsdecode(done.stderr or done.stdout).strip()
            raise EarnedError(f"{python} cannot make a virtual environment: {reason}")
        site = site_packages(folder)[0]
        for file in self._interpreter.path_files():
            if file.name != HOOK_FILE:
                (site / file.name).write_bytes(os.fsencode(self._redirected(file, cell)))
        originals = self._interpreter.sites
        sites = list(dict.fromkeys(self._site_for(cell, original) for original in originals))
        lines = [*self._installed_copies(cell), *sites]
        if any(Path(original, "coverage").is_dir() for original in originals):
            lines += map(as_install_scheme, sites)
        # Sorted first, as other `.pth` files import from these; unique, as overlays can be stacked.
        listing = site / f"00-earned-{digest(str(folder))[:8]}.pth"
        listing.write_bytes(os.fsencode("".join(f"{line}\n" for line in lines)))
        self._copy_scripts(folder / SCRIPTS)

    def _site_for(self, cell: Path, site: str) -> str:
        return str(self.copies[site].location(cell)) if site in self.copies else site

    def _redirected(self, file: Path, cell: Path) -> str:
        """A path file's text, with paths into the checkout or its packages moved to the cell's."""
        text = os.fsdecode(file.read_bytes())
        if file.suffix == ".pth":
            text = "".join(f"{_anchored(line, file.parent)}\n" for line in text.splitlines())
        for site in self.copies:
            text = text.replace(site, self._site_for(cell, site))
        # A cache inside the checkout holds the copies, which must not be moved a second time.
        return self._checkout.moved_in_text(text, cell, unless="site-packages")

    def _installed_copies(self, cell: Path) -> Iterator[Path]:
        """The cell's source for each package that `pip install .` copied out of the checkout."""
        for project in self._folders_installed_from():
            if (inside := self._checkout.inside(project)) is not None:
                yield cell / inside / "src" if (project / "src").is_dir() else cell / inside

    def _folders_installed_from(self) -> Iterator[Path]:
        for site in self._interpreter.sites:
            for record in Path(site).glob("*.dist-info/direct_url.json"):
                origin = json.loads(record.read_bytes())
                if "dir_info" in origin and not origin["dir_info"].get("editable"):
                    # Slow to import, and seldom needed.
                    from urllib.request import url2pathname

                    yield Path(url2pathname(urlparse(origin["url"]).path))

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


def as_install_scheme(site: str) -> str:
    """A `.pth` line without which coverage.py measures the packages there as the project's code."""
    usual = "nt" if os.name == "nt" else "posix_prefix"
    name = f"{os.name}_borrowed{digest(site)[:8]}"
    folder = site.replace("{", "{{").replace("}", "}}")
    return (
        "import sysconfig; schemes = sysconfig._INSTALL_SCHEMES; "
        f"schemes[{name!a}] = dict(schemes[{usual!a}], purelib={folder!a}, platlib={folder!a})"
    )


def _anchored(line: str, site: Path) -> str:
    """A `.pth` file's line, with a path made absolute, since it is relative to the file."""
    is_path = line.strip() and not line.startswith(("#", "import ", "import\t"))
    return os.path.normpath(site / line.rstrip()) if is_path else line


def _launcher(python: Path) -> bytes:
    """A first line cannot hold a long path or one with spaces; this is both shell and Python."""
    if re.fullmatch(r"\S{1,120}", str(python)):
        return os.fsencode(f"#!{python}\n")
    return os.fsencode(f"#!/bin/sh\n'''exec' \"{python}\" \"$0\" \"$@\"\n' '''\n")
