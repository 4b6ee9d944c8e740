"""Bans on editing, adding, committing or deleting a path."""

import re
from collections.abc import Sequence

from earned.drift.prose.bans.ban import Ban
from earned.drift.prose.checks.code import rule_id
from earned.drift.prose.lexicon.doubts import NotCheckable
from earned.drift.prose.lexicon.english import KINDS_OF_FILE
from earned.drift.prose.lexicon.paths import at_any_depth, glob_of, is_file_name, is_path
from earned.drift.prose.lexicon.patterns import code_pattern, pattern
from earned.drift.rule import Edit, Protected

_MANIFESTS = (
    *"package.json pnpm-workspace.yaml Cargo.toml pyproject.toml Pipfile go.mod".split(),
    *"Gemfile composer.json pubspec.yaml mix.exs".split(),
)
_SNAPSHOT_SOURCES = ("*.rs", "*.js", "*.jsx", "*.ts", "*.tsx")
_LOCK_FILE = code_pattern(r"[.-]lock(b|\.json|\.yaml)?$|go\.sum$")
_SAYS_FILES = pattern(r"\b(?:files?|folders?|(?:sub)?director(?:y|ies))\b")
_SAYS_KIND_OF_FILE = pattern(rf"\b{KINDS_OF_FILE} ")


def protection(ban: Ban, code: str, sources: Sequence[str]) -> Protected | None:
    """The check for a ban on a path; None for a ban on code.

    `sources` is what the path is said to be generated from.
    """
    edits = _forbidden_edits(ban, code) if _is_about_a_path(ban, code) else ()
    if not edits:
        return None
    is_one_kind = ban.is_example or _SAYS_KIND_OF_FILE.search(ban.words)
    if ban.purposes or (is_one_kind and edits == ("added",) and "/" in code):
        raise NotCheckable("it holds only for some changes to the path")
    made_from = (*(at_any_depth(other) for other in sources if is_path(other)), *tool_inputs(code))
    return Protected(glob_of(code), edits, made_from if ban.verb == "edit" else ())


def tool_inputs(path: str) -> tuple[str, ...]:
    """What a tool rewrites a well-known kind of file from, whether or not the rule says so."""
    if _LOCK_FILE.search(path):
        return _MANIFESTS
    return _SNAPSHOT_SOURCES if path.endswith(".snap") else ()


def protection_id(path: str) -> str:
    return rule_id(path).replace("no-", "protect-", 1)


def _is_about_a_path(ban: Ban, code: str) -> bool:
    says_files = bool(_SAYS_FILES.search(ban.words))
    if not is_path(code):
        is_name = bool(re.fullmatch(r"[\w.*-]+", code))
        return is_name and says_files and ban.verb in ("edit", "commit")
    if ban.verb == "use":
        return is_file_name(code) and (says_files or code[0] in ".*")
    return ban.verb != "add" or says_files or code.endswith("/") or is_file_name(code)


def _forbidden_edits(ban: Ban, path: str) -> tuple[Edit, ...]:
    match ban.verb:
        case "edit" | "keep out":
            takes_new_files = "existing" in ban.words.lower() or "migration" in path.lower()
            return ("modified", "deleted") if takes_new_files else ("added", "modified", "deleted")
        case "commit":
            return ("added", "modified")
        case "delete":
            return ("deleted",)
        case "add" | "use":
            return ("added",)
    return ()
