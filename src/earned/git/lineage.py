"""What git knows in a cell: the checkout's history, refs and remotes, around the cell's tree."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from earned.git.command import Git
from earned.git.repository import Repository

_COPIED_SETTINGS = r"^(remote\..*\.(url|fetch)|branch\..*\.(remote|merge)|user\.(name|email))$"
_CREDENTIALS = re.compile(r"(?<=://)[^/@]*:[^/@]*@|(?<=http://)[^/@]*@|(?<=https://)[^/@]*@")


@dataclass(frozen=True, kw_only=True)
class Lineage:
    commit: str | None = None
    """The checkout's HEAD. Without it, a cell has one commit and no history."""
    branch: str | None = "main"
    tag: str | None = None
    """The latest, which a cell without history carries too."""
    refs: str = ""
    """As in git's `packed-refs` file."""
    config: str = ""
    untracked: tuple[str, ...] = ()
    """Files of the cell's tree that git there does not track."""
    files: dict[str, bytes] = field(default_factory=dict)
    """More files of the git directory, by name."""


def lineage_of(repository: Repository, *, with_history: bool) -> Lineage:
    commit = repository.commit("HEAD") if with_history else None
    if commit is None:
        return Lineage(tag=repository.latest_tag)
    refs = repository.git.text(
        "for-each-ref",
        "--format=%(objectname) %(refname)",
        "refs/heads",
        "refs/tags",
        "refs/remotes",
    )
    return Lineage(
        commit=commit,
        branch=repository.branch(),
        tag=repository.latest_tag,
        refs=f"{refs}\n" if refs else "",
        config=_config_of(repository),
        files=files_to_copy(repository.common_dir),
    )


def files_to_copy(git_dir: Path) -> dict[str, bytes]:
    """Where a shallow history ends, and the default branch of `origin`."""
    names = ("shallow", "refs/remotes/origin/HEAD")
    return {name: (git_dir / name).read_bytes() for name in names if (git_dir / name).is_file()}


def _config_of(repository: Repository) -> str:
    """The remotes without their passwords, and with an address for pushes that leads nowhere."""
    settings = repository.git.maybe("config", "--local", "-z", "--get-regexp", _COPIED_SETTINGS)
    lines = []
    for setting in (settings or "").split("\0")[:-1]:
        key, _, value = setting.partition("\n")
        section, _, rest = key.partition(".")
        subsection, _, name = rest.rpartition(".")
        lines.append(f"[{section} {_quoted(subsection)}]" if subsection else f"[{section}]")
        lines.append(f"{name} = {_quoted(_CREDENTIALS.sub('', value))}")
        if name == "url":
            lines.append(f"pushurl = {os.devnull}")
    return "".join(f"{line}\n" for line in lines)


def _quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'


def files_with_head_at(git: Git, tree: str, lineage: Lineage) -> dict[str, bytes]:
    """The files, by name, that make `tree` the content of HEAD in a new git directory.

    `git` writes the objects that they name.
    """
    files = {"packed-refs": os.fsencode(lineage.refs), **lineage.files}
    if commit := lineage.commit:
        files |= _replacing_tree(git, commit, tree)
    else:
        commit = git.text("commit-tree", "--no-gpg-sign", "-m", "cell", tree)
    if lineage.branch:
        files["HEAD"] = os.fsencode(f"ref: refs/heads/{lineage.branch}\n")
        files[f"refs/heads/{lineage.branch}"] = f"{commit}\n".encode()
    else:
        files["HEAD"] = f"{commit}\n".encode()
    if lineage.tag and not lineage.commit:
        header = f"object {commit}\ntype commit\ntag {lineage.tag}\ntagger earned <> 0 +0000\n\n"
        files[f"refs/tags/{lineage.tag}"] = git.run("mktag", stdin=os.fsencode(header))
    return files


def _replacing_tree(git: Git, commit: str, tree: str) -> dict[str, bytes]:
    """As `git replace` does, so that `log` and `describe` say the same in every cell."""
    first_line, _, rest = git.run("cat-file", "commit", commit).partition(b"\n")
    wanted = f"tree {tree}".encode()
    if first_line == wanted:
        return {}
    arguments = ("hash-object", "-t", "commit", "-w", "--literally", "--stdin")
    return {f"refs/replace/{commit}": git.run(*arguments, stdin=wanted + b"\n" + rest)}
