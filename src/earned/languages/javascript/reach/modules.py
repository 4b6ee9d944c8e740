"""The `Modules` of a JavaScript or TypeScript project."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from posixpath import basename, splitext
from typing import TYPE_CHECKING

from earned.languages.javascript import JavaScript
from earned.languages.javascript.reach import lookups, manifest
from earned.languages.javascript.reach.comparison import functions_at
from earned.languages.javascript.reach.project import Project, Sources, compare_file
from earned.languages.javascript.reach.shared_state import acts_on_others, writes_in
from earned.languages.javascript.reach.shown_types import shown_types
from earned.languages.modules import Confined
from earned.model.text import decode

if TYPE_CHECKING:
    from earned.git.trees import Tree

_SUFFIXES = tuple(JavaScript.suffixes)
_TEMPLATES = (".vue", ".svelte", ".astro", ".mdx")
# Tools find these in native code, or just once for many test files.
_FOUND_BY_NAME = re.compile(
    r"(^|/)(__mocks__/|node_modules/|\.[^/]*$|project\.json$)|(\.config|rc)\.[^/]+$"
)
_DECLARES_GLOBALLY = re.compile(r"\bdeclare\s+(global|module)\b")


class NodeModules:
    def __init__(
        self, runners: Collection[str], old: Tree, new: Tree, in_use: Collection[str]
    ) -> None:
        self._runners = runners
        self._tree = old
        self._old = Sources(old.paths, old.text)
        self._new = Sources(new.paths, new.text)
        self._in_use = in_use

    def _texts(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: decode(text) for path, text in self._tree.read_many(paths).items()}

    @cached_property
    def _project(self) -> Project:
        code = (path for path in self._in_use if path.endswith((*_SUFFIXES, *_TEMPLATES)))
        return self._project_of(code)

    @cached_property
    def _whole_project(self) -> Project:
        """With the modules that no test loads, too."""
        return self._project_of(filter(self.is_module, self._tree.paths))

    def _project_of(self, paths: Iterable[str]) -> Project:
        return Project(self._old, self._texts(paths), lambda module: self._packages.has(module))

    @cached_property
    def _packages(self) -> manifest.InstalledPackages:
        paths = self._tree.paths
        manifests = self._texts(path for path in paths if basename(path) == "package.json")
        is_settings = JavaScript().is_config_name
        settings = self._texts(path for path in paths if is_settings(basename(path)))
        return manifest.InstalledPackages(manifests.values(), settings.values())

    def is_module(self, path: str) -> bool:
        return path.endswith(_SUFFIXES)

    def is_found_by_name(self, path: str) -> bool:
        return bool(_FOUND_BY_NAME.search(path))

    def is_set_apart(self, path: str, folder: str) -> bool:
        # Jest finds mocks, and packages by their names, in any folder.
        is_sought_everywhere = "__mocks__/" in path or (
            "jest" in self._runners and basename(path) == "package.json"
        )
        return not (is_sought_everywhere or "node_modules" in folder.split("/"))

    def only_describes(self, path: str) -> bool:
        if basename(path) != "package.json":
            return False
        is_harmless = manifest.only_describes(self._old.text_of(path), self._new.text_of(path))
        # npm passes the version on in a variable.
        return is_harmless and not self._tree.naming("npm_package_version")

    def leaves_something_else(self, path: str) -> bool:
        if "mocha" not in self._runners:
            return False
        return writes_in(path, self._old.text_of(path)) != writes_in(path, self._new.text_of(path))

    def holding_code_of(self, path: str) -> Collection[str]:
        if "mocha" not in self._runners or not acts_on_others(self._old.outline(path) or ()):
            return ()
        modules = lookups.every_import(self._old.text_of(path))
        targets = {target for module in modules for target in lookups.targets_of(path, module)}
        return {each for each in self._in_use if targets.intersection(lookups.specifiers_of(each))}

    def effect_of(self, path: str) -> Confined | None:
        effect = compare_file(path, self._old, self._new)
        # A mock is imported under the name of what it stands in for.
        return None if effect and effect.exports and "__mocks__" in path.split("/") else effect

    def functions_at(self, path: str, line: int) -> Confined | None:
        return functions_at(self._old.outline(path) or [], line)

    def users_of(self, path: str, exports: Collection[str]) -> Mapping[str, Confined | None]:
        return self._project.users_of(path, exports)

    def naming_lost_exports(self, path: str) -> set[str]:
        """Node refuses an import of a name that is gone, even if nothing uses it."""
        old, new = (
            {statement.exported for statement in side.outline(path) or ()}
            for side in (self._old, self._new)
        )
        lost = old - new - {""}
        return self._project.holding(*lost, *(["import"] if "default" in lost else ()))

    def may_import(self, path: str, *, is_prose: bool) -> set[str]:
        if is_prose:
            naming = self._project.holding(splitext(path)[1] or basename(path))
            return naming & self._project.computed_importers
        # Those that answer to the same import, under whatever alias.
        own = set(lookups.specifiers_of(path))
        rivals = {other for other in self._in_use if own & set(lookups.specifiers_of(other))}
        return rivals | self._project.may_import(path)

    def may_import_from(self, folder: str) -> set[str]:
        return self._project.holding(basename(folder)) | self._project.computed_importers

    def with_importers(self, paths: Iterable[str]) -> set[str]:
        return self._project.with_importers(paths)

    def using_types_of(self, path: str) -> Collection[str]:
        if not path.endswith((*_SUFFIXES, ".json")):
            return ()
        old, new = self._old.text_of(path), self._new.text_of(path)
        if old and new and shown_types(path, old) == shown_types(path, new):
            return ()
        text = old + new
        is_script = self.is_module(path) and not re.search(r"\b(import|export|require)", text)
        if is_script or ".d." in basename(path) or _DECLARES_GLOBALLY.search(text):
            return self._in_use
        return self._whole_project.using_types_of(path)
