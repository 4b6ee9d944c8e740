"""Whether any dependency changed between two snapshots, however it is declared."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache
from posixpath import dirname, join, normpath
from typing import TYPE_CHECKING, NamedTuple

from earned.languages import CODE_SUFFIXES, is_lock_file, toolchains, vendored_folder
from earned.languages.tables import MALFORMED
from earned.languages.toolchain import Toolchain
from earned.model.text import decode

if TYPE_CHECKING:
    from earned.git.trees import Tree


class DependencyChange(NamedTuple):
    path: str
    is_fetched: bool
    """The test command fetches what each tree declares, so base runs with its own dependencies.
    Otherwise both sides run with whatever is installed."""


def changed_dependencies(
    base: Tree, head: Tree, changed: Collection[str] | None = None
) -> list[DependencyChange]:
    """The files whose declared dependencies differ. `changed` saves listing the changed paths."""
    if changed is None:
        changed = [change.path for change in base.changes_to(head)]
    paths = [path for path in changed if not vendored_folder(path)]
    owners = {path: _toolchain_of(path) for path in paths}
    unclaimed = [path for path in paths if not owners[path] and not path.endswith(CODE_SUFFIXES)]
    if unclaimed:
        included = _included_files(base) | _included_files(head)
        owners |= {path: included.get(path) for path in unclaimed}

    declaring = [path for path in paths if owners[path] or is_lock_file(path)]
    before, after = base.read_many(declaring), head.read_many(declaring)
    found = []
    for path in sorted(declaring):
        toolchain = owners[path]
        old, new = before.get(path, b""), after.get(path, b"")
        if _declared(toolchain, path, old) != _declared(toolchain, path, new):
            found.append(DependencyChange(path, bool(toolchain and toolchain.fetches_dependencies)))
    return found


def _toolchain_of(path: str) -> Toolchain | None:
    name = path.rpartition("/")[2]
    for toolchain, languages in toolchains().items():
        is_its_lock = any(name in language.lock_files for language in languages)
        if is_its_lock or toolchain.declares_dependencies(path):
            return toolchain
    return None


def _declared(toolchain: Toolchain | None, path: str, content: bytes) -> object:
    if b"\0" in content:
        return content
    text = decode(content)
    try:
        declared = toolchain.declared_dependencies(path, text) if toolchain else text
    except MALFORMED:
        return text
    return declared or None


@cache
def _that_may_include(path: str) -> Toolchain | None:
    """The toolchain, if this is one of its files that may name others. Trees share most paths."""
    including = (each for each in toolchains() if each.includes_files)
    found = next((each for each in including if each.declares_dependencies(path)), None)
    return None if found and vendored_folder(path) else found


def _included_files(tree: Tree) -> dict[str, Toolchain]:
    """The files that declaring files name, and those that they name in turn."""
    pending = {path: toolchain for path in tree.paths if (toolchain := _that_may_include(path))}
    included: dict[str, Toolchain] = {}
    while pending:
        named = {}
        for path, content in tree.read_many(pending).items():
            for target in _named_by(pending[path], path, decode(content)):
                named[target] = pending[path]
        pending = {path: toolchain for path, toolchain in named.items() if path not in included}
        included |= pending
    return included


def _named_by(toolchain: Toolchain, path: str, text: str) -> list[str]:
    try:
        names = toolchain.included_files(path, text)
        targets = [normpath(join(dirname(path), name)) for name in names]
    except MALFORMED:
        return []
    return [target for target in targets if not target.startswith(("../", "/"))]
