"""Whether an import is of a banned module, however each of the two is spelled."""

from earned.drift.rule import Import
from earned.syntax.imports import Imported, resolved, segments

_Path = tuple[str, ...]

_GO_STANDARD = frozenset("log errors fmt io os time sync context flag http json rand sort".split())
_REVERSED_DOMAINS = (("org",), ("com",), ("io",))
_ALIASES_OF_SRC = (("@",), ("~",), ("crate",))


def is_banned(imported: Imported, check: Import, importer: str) -> bool:
    written = check.module.rstrip("*")
    banned = segments(written)
    names_folder = "/" in written and not written.startswith("@")
    if local_path := resolved(imported.module, importer):
        if written.startswith("."):
            return not imported.name and imported.module.startswith(written)
        if not names_folder and len(banned) == 1:
            return False
    module = segments(local_path or imported.module)
    if check.name:
        # A default import has no name but the one that the file gives it.
        return (*banned, check.name) in (module, (*module, imported.name or imported.alias))
    if imported.name:
        # `from os import path` imports `os.path`; the module itself has its own entry.
        return (*module, imported.name) == banned
    if not check.submodules:
        return module == banned
    if len(banned) == 1 and importer.endswith(".go"):
        # Go names a package by its last part, but `log` is the standard one and not ours.
        return module == banned or (banned[0] in module[1:] and banned[0] not in _GO_STANDARD)
    if len(banned) == 1 and module[:1] in _REVERSED_DOMAINS:
        return banned[0] in module[:3]
    if names_folder or local_path:
        return _is_in_folder(module, check.module, importer)
    return _starts_with(module, banned)


def _is_in_folder(module: _Path, folder: str, importer: str) -> bool:
    """A rule may leave out the start of the path, and an import may leave out `src`."""
    banned = segments(folder.rstrip("*"))
    if banned[:1] == ("src",):
        if module[:1] in _ALIASES_OF_SRC:
            module = ("src", *module[1:])
        if importer.endswith(".py") and _starts_with(module, banned[1:]):
            return True
    starts = range(len(module)) if len(banned) > 1 or folder.endswith("/") else [0]
    return any(_starts_with(module[start:], banned) for start in starts)


def _starts_with(module: _Path, prefix: _Path) -> bool:
    return bool(prefix) and module[: len(prefix)] == prefix
