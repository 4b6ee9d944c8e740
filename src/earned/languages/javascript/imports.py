"""JavaScript's imports: `import`, `export ... from`, `require()` and `import()`."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from posixpath import normpath, splitext
from typing import TYPE_CHECKING

from earned.languages.imports import Imported
from earned.languages.javascript import JavaScript
from earned.languages.nodes import arguments, field_text, is_string, literal, of_kinds, parts, span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MEMBERS = (
    "import_specifier",
    "export_specifier",
    "pair_pattern",
    "object_assignment_pattern",
    "shorthand_property_identifier_pattern",
)


def read_imports(root: SgNode) -> Iterator[Imported]:
    for statement in of_kinds(root, ("import_statement", "export_statement")):
        clauses = parts(statement)
        # TypeScript's `import a = require("b")` keeps its source inside the clause.
        if clauses and clauses[0].kind() == "import_require_clause":
            statement = clauses[0]
        if source := statement.field("source"):
            yield from _imported(source, [node for node in parts(statement) if node != source])
    loaders = root.find_all(
        kind="call_expression", has={"field": "function", "regex": "^(require|import)$"}
    )
    for call in loaders:
        for source in filter(is_string, arguments(call)[:1]):
            yield from _imported(source, _assigned_to(call))


def _assigned_to(call: SgNode) -> list[SgNode]:
    """The name or pattern that is declared with the call's result."""
    outer = call.parent()
    while outer and outer.kind() in ("await_expression", "member_expression", "call_expression"):
        outer = outer.parent()
    if outer is None or outer.kind() != "variable_declarator":
        return []
    return parts(outer)[:1]


def _imported(source: SgNode, clauses: list[SgNode]) -> Iterator[Imported]:
    module = literal(source) or source.text()[1:-1]
    names = [name for clause in clauses for name in _names_in(clause)]
    whole = next((name.text() for name in names if name.kind() == "identifier"), "")
    yield Imported(module, "", whole, span(source)[0] + 1)
    for member in names:
        if member.kind() in _MEMBERS:
            name = (parts(member) or [member])[0]
            alias = field_text(member, "alias") or field_text(member, "value") or name.text()
            yield Imported(module, name.text(), alias, span(name)[0])


def _names_in(clause: SgNode) -> list[SgNode]:
    if clause.kind() == "identifier" or clause.kind() in _MEMBERS:
        return [clause]
    return [name for part in parts(clause) for name in _names_in(part)]


def resolve(modules: set[str], importer: str, files: Collection[str]) -> set[str] | None:
    """The files that these modules may be. None if one may be an alias or a workspace member."""
    folders: set[str] = set()
    found: set[str] = set()
    for module in modules:
        target = JavaScript().import_target(module, importer)
        if target is None:
            folders = folders or {name for file in files for name in file.split("/")[:-1]}
            if module.startswith(("@/", "~", "#", "$")) or folders.intersection(module.split("/")):
                return None
            continue
        # TypeScript imports `a.ts` as `a.js`.
        stems = (target, splitext(target)[0], normpath(f"{target}/index"))
        candidates = {
            stem + suffix for stem in stems for suffix in ("", ".json", *JavaScript.suffixes)
        }
        matches = {candidate for candidate in candidates if candidate in files}
        if not matches:
            return None  # It is built, or a package.json says which file it is.
        found |= matches
    return found
