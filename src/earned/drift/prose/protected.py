"""Rules that protect paths from being edited, added, committed or deleted."""

import re
from collections.abc import Iterator, Sequence

from earned.drift.prose.objects import KINDS_OF_FILE, Ban
from earned.drift.prose.paths import at_any_depth, glob_of, is_file_name, is_path
from earned.drift.prose.spans import NotCheckable, pattern
from earned.drift.rule import (
    Edit,
    Protected,
)

_MANIFESTS = (
    *"package.json pnpm-workspace.yaml Cargo.toml pyproject.toml Pipfile go.mod".split(),
    *"Gemfile composer.json pubspec.yaml mix.exs".split(),
)
_LOCK_FILE = re.compile(r"[.-]lock(b|\.json|\.yaml)?$|go\.sum$")
_MARKED_IN_TREE = pattern(
    r"(?:do not|don't|never) (?:hand-|manually )?(?:edit|modify|touch)"
    r"(?: by hand| manually| directly)?\W*$"
)


def protection(ban: Ban, code: str, sources: Sequence[str]) -> Protected | None:
    """The check for a ban on changing, adding or committing a path; None for a ban on code.

    `sources` is what the path is said to be generated from.
    """
    words = ban.words.lower()
    says_files = bool(re.search(r"\b(?:files?|folders?|(?:sub)?director(?:y|ies))\b", words))
    if not is_path(code):
        if not (says_files and ban.verb in ("edit", "commit") and re.fullmatch(r"[\w.*-]+", code)):
            return None
    elif ban.verb == "use" and not (is_file_name(code) and (says_files or code[0] in ".*")):
        return None
    edits: tuple[Edit, ...]
    if ban.verb in ("edit", "keep out"):
        appended = "existing" in words or "migration" in code.lower()
        edits = ("modified", "deleted") if appended else ("added", "modified", "deleted")
    elif ban.verb == "commit":
        edits = ("added", "modified")
    elif ban.verb == "delete":
        edits = ("deleted",)
    elif ban.verb in ("add", "use") and (says_files or code.endswith("/") or is_file_name(code)):
        edits = ("added",)
    else:
        return None
    is_one_kind = ban.is_example or re.search(rf"\b{KINDS_OF_FILE} ", words)
    if ban.purposes or (is_one_kind and edits == ("added",) and "/" in code):
        raise NotCheckable("it holds only for some changes to the path")
    made_from = [at_any_depth(other) for other in sources if is_path(other)]
    if _LOCK_FILE.search(code):
        made_from += _MANIFESTS
    return Protected(glob_of(code), edits, tuple(made_from) if ban.verb == "edit" else ())


def marked_in_tree(listing: str) -> Iterator[tuple[int, str, str]]:
    """The line, path and text of each entry of a folder listing that says "do not edit"."""
    parents: list[tuple[int, str]] = []
    rows = [re.match(r"([\s│├└─|`+\\-]*)([\w.@*/-]+)(.*)", row) for row in listing.split("\n")]
    tops = [row for row in rows if row and not row[1]]
    for number, row in enumerate(rows):
        if not row:
            continue
        parents = [parent for parent in parents if parent[0] < len(row[1])]
        # A listing's only top line is the project's own folder, whatever it is called.
        is_root = len(tops) == 1 and row is rows[0] and len(rows) > 2
        path = "".join(name for _, name in parents) + row[2]
        if (
            is_path(path)
            and re.match(r"\s+(?:#|//|\(|<-|←|—|-)", row[3])
            and _MARKED_IN_TREE.search(row[3])
        ):
            yield number, ("**/" if len(tops) == 1 else "") + path, f"{row[2]} {row[3].strip()}"
        parents.append((len(row[1]), "" if is_root else row[2].rstrip("/") + "/"))
