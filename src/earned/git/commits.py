"""Questions about commits and their ancestry, and making one."""

import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from earned.git.command import DIFF_FLAGS, Git

_LOG_FORMAT = "%H %P %ct %cI %aN %aE %s %(trailers:key=Co-authored-by,valueonly)".split()


class LogEntry(NamedTuple):
    id: str
    parents: str
    seconds: str
    date: str
    name: str
    email: str
    subject: str
    co_authors: str


def merge_base(git: Git, *commits: str) -> str | None:
    return git.maybe("merge-base", *commits)


def independent(git: Git, commits: Sequence[str]) -> list[str]:
    """Those that none of the others contains."""
    return git.text("merge-base", "--independent", *commits).split() if commits else []


def count_commits(git: Git, start: str, end: str, *, merges: bool = True) -> int:
    """How many `end` has and `start` does not."""
    flags = [] if merges else ["--no-merges"]
    return int(git.maybe("rev-list", "--count", *flags, f"{start}..{end}") or 0)


def parents_of(git: Git, commit: str) -> list[str]:
    """From the commit itself, since a shallow clone hides them. Empty if there is none such."""
    header = (git.maybe("cat-file", "commit", commit) or "").partition("\n\n")[0]
    return [line.split()[1] for line in header.split("\n") if line.startswith("parent ")]


def first_parents(git: Git, commit: str, most: int) -> list[str]:
    """The commit and those before it on its branch, the newest first."""
    return git.text("rev-list", "--first-parent", f"-{most}", commit, "--").split()


def commits_since(git: Git, tips: Iterable[str], known: Iterable[str]) -> dict[str, list[str]]:
    """What `tips` contain and `known` do not, each with its parents, children first."""
    revisions = "".join(f"{line}\n" for line in [*tips, *(f"^{commit}" for commit in known)])
    options = ("--ignore-missing", "--topo-order", "--parents", "--stdin")
    lines = git.text("rev-list", *options, stdin=revisions.encode()).splitlines()
    return {commit: parents for commit, *parents in map(str.split, lines)}


def latest_without_line(git: Git, line: str) -> str | None:
    """The nearest first-parent commit whose message lacks this line."""
    lacking = ("--first-parent", "--invert-grep", "--basic-regexp", f"--grep=^{line}$")
    return git.text("rev-list", "-1", *lacking, "HEAD", "--") or None


def subject_of(git: Git, commit: str) -> str | None:
    return git.maybe("log", "-1", "--format=%s", commit)


def recent_subjects(git: Git, most: int) -> dict[str, str]:
    """By commit, the newest first, leaving out merges."""
    lines = git.fields("log", "-z", "--no-merges", f"-{most}", "--format=%H %s")
    return dict(line.split(" ", 1) for line in lines)


def subjects_since(git: Git, start: str, end: str) -> dict[str, str]:
    """By commit, those that `end` has gained, the oldest first, leaving out merges."""
    options = ("-z", "--reverse", "--no-merges", "--encoding=UTF-8", "--format=%H %s")
    return dict(line.split(" ", 1) for line in git.fields("log", *options, f"{start}..{end}", "--"))


def recent_edits(
    git: Git, end: str, most: int, touching: Sequence[str] = ()
) -> list[list[tuple[str, str]]]:
    """For each recent commit that has one parent, the status letter and path of all its files."""
    limits = ("--min-parents=1", "--max-parents=1", f"-{most}")
    listing = git.text("rev-list", *limits, end, "--", *touching)
    options = ("--stdin", "-r", "-z", "--name-status", "--no-renames")
    fields = iter(git.fields("diff-tree", *options, stdin=f"{listing}\n".encode()))
    commits: list[list[tuple[str, str]]] = []
    for field in fields:
        if len(field) == 1:
            commits[-1].append((field, next(fields)))
        else:
            commits.append([])
    return commits


def messages_since(git: Git, start: str, end: str = "HEAD") -> list[str]:
    """Those of the commits that `end` has gained, the oldest first."""
    log = git.maybe("log", "-z", "--reverse", "--format=%B", f"{start}..{end}", "--") or ""
    return [message.strip() for message in log.split("\0") if message.strip()]


def first_parent_log(git: Git, end: str, start: str | None) -> list[LogEntry]:
    """The oldest first."""
    fields = git.fields(
        "log", "-z", "--first-parent", "--reverse", "--encoding=UTF-8", "--no-follow",
        f"--format={'%x00'.join(_LOG_FORMAT)}", end, *([f"^{start}"] if start else []), "--",
    )  # fmt: skip
    width = len(_LOG_FORMAT)
    return [LogEntry(*fields[index : index + width]) for index in range(0, len(fields), width)]


def files_changed_by(git: Git, commits: Iterable[str]) -> list[str]:
    options = ("--stdin", "--root", "-r", "-z", "--name-only", "--no-commit-id", *DIFF_FLAGS)
    return git.fields("diff-tree", *options, stdin="".join(f"{c}\n" for c in commits).encode())


def seconds_of_date(git: Git, date: str) -> int:
    """As `--since` reads it, which takes nonsense for now."""
    return int(git.text("rev-parse", f"--since={date}").partition("=")[2])


def make_commit(git: Git, tree: str, parents: Iterable[str], message: str) -> str:
    """Runs no hook and moves no ref."""
    flags = (word for parent in parents for word in ("-p", parent))
    return git.text("commit-tree", "--no-gpg-sign", "-m", message, *flags, tree)


def commit_command(message_file: Path) -> str:
    """The shell line that commits what is staged, with the user's own hooks and settings."""
    return shlex.join(["git", "commit", "--quiet", "--file", str(message_file)])
