"""Following an edit from one module to those that import from it."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from posixpath import join

from earned.languages.javascript.imports import resolve
from earned.languages.javascript.reach import lookups
from earned.languages.javascript.reach.comparison import compare
from earned.languages.javascript.reach.outline import WHOLE_MODULE, Statement, outline
from earned.languages.modules import Confined

_STAR = re.compile(r"\*\s*(as|from)\b")


class Sources:
    """The modules of one tree, which are read and parsed as they are needed."""

    def __init__(self, files: Collection[str], text_of: Callable[[str], str]) -> None:
        self.files = files
        self.text_of = text_of
        self._outlines: dict[str, list[Statement] | None] = {}

    def outline(self, path: str) -> list[Statement] | None:
        if path not in self._outlines:
            self._outlines[path] = outline(path, self.text_of(path))
        return self._outlines[path]

    def loads_quietly(self, importer: str, module: str) -> bool:
        """Whether this import does nothing but bind names, however far it leads."""
        loads = (each for each in self.outline(importer) or () if each.only_loads)
        earlier = takewhile(lambda each: each.module != module, loads)
        # What those import in turn may not be loaded yet, if they are mocked or in a cycle.
        loaded = (self._resolved(importer, each.module) for each in earlier if each.is_needed)
        seen = {path for paths in loaded if len(paths) == 1 for path in paths}
        pending = [(importer, module)]
        while pending:
            for path in self._resolved(*pending.pop()) - seen:
                seen.add(path)
                if path.startswith("node:"):
                    continue
                statements = self.outline(path) if path in self.files else None
                if statements is None or not all(it.only_binds or it.module for it in statements):
                    return False
                pending += [(path, each.module) for each in statements if each.only_loads]
        return True

    def _resolved(self, importer: str, module: str) -> set[str]:
        """The files that it may be, or else text that stands for it and is no file's path."""
        if not module.startswith("."):
            return {module if module.startswith("node:") else f"/{module}"}
        return resolve({module}, importer, self.files) or {f"/{importer}/{module}"}


def compare_file(path: str, old: Sources, new: Sources) -> Confined | None:
    """None if the edit may matter to whatever loads the file."""
    before, after = old.outline(path), new.outline(path)
    if before is None or after is None:
        return None
    dropped, gained = _loaded_only_by(before, after), _loaded_only_by(after, before)
    for sources, modules in ((old, dropped), (new, gained)):
        if not all(sources.loads_quietly(path, module) for module in modules):
            return None
    before, after = (
        [each for each in side if not (each.only_loads and each.module in dropped | gained)]
        for side in (before, after)
    )
    return compare(before, after)


def _loaded_only_by(one: list[Statement], other: list[Statement]) -> set[str]:
    shared = {tuple(each.tokens) for each in other if each.only_loads}
    return {each.module for each in one if each.only_loads and tuple(each.tokens) not in shared}


class Project:
    """The modules that the tests of one tree loaded, by path and text."""

    def __init__(
        self, sources: Sources, texts: Mapping[str, str], is_installed: Callable[[str], bool]
    ) -> None:
        """`is_installed` says whether a bare specifier surely leads out of the project."""
        self._sources = sources
        self._texts = texts
        self._is_installed = is_installed

    @cached_property
    def computed_importers(self) -> set[str]:
        texts = self._texts.items()
        return {path for path, text in texts if lookups.has_computed_import(path, text)}

    def holding(self, *words: str) -> set[str]:
        return {path for path, text in self._texts.items() if any(word in text for word in words)}

    def may_import(self, path: str) -> set[str]:
        """Those with an import that may lead elsewhere once this file comes or goes."""
        holding = self.holding(*lookups.words_in_imports_of(path))
        naming = {other for other in holding if lookups.may_import(other, self._texts[other], path)}
        return naming | self.computed_importers

    @cached_property
    def _importers(self) -> dict[str, set[str]]:
        texts = self._texts.items()
        return _by_specifier({path: lookups.static_imports(text) for path, text in texts})

    @cached_property
    def _every_import(self) -> dict[str, list[str]]:
        return {path: lookups.every_import(text) for path, text in self._texts.items()}

    @cached_property
    def _importers_of_any_kind(self) -> dict[str, set[str]]:
        return _by_specifier(self._every_import)

    @cached_property
    def _may_import_anything(self) -> set[str]:
        imports = self._every_import.items()
        return {path for path, modules in imports if any(self._is_vague(path, m) for m in modules)}

    def with_importers(self, paths: Iterable[str]) -> set[str]:
        """These, and all that load them by a chain of relative imports."""
        return _leading_to(paths, self._importers)

    def using_types_of(self, path: str) -> set[str]:
        """It, and all that may come to it by a chain of imports of any kind."""
        return _leading_to([path, *self._may_import_anything], self._importers_of_any_kind)

    def users_of(self, path: str, exports: Collection[str]) -> dict[str, Confined | None]:
        """What changes in each module, when these exports stand for something else.

        None means anything. The answer holds the modules that only pass the exports on, too.
        """
        offered = {path: set(exports)}
        users: dict[str, Confined | None] = {path: Confined()}
        is_growing = True
        while is_growing:
            is_growing = False
            names = set().union(*offered.values())
            for other in self._candidates(offered, names):
                users[other] = effect = self._effect_on(other, offered, names)
                if effect and not effect.exports <= offered.get(other, set()):
                    offered.setdefault(other, set()).update(effect.exports)
                    is_growing = True
        return users

    def _is_vague(self, importer: str, module: str) -> bool:
        """Whether an import may lead to any of the project's files."""
        if not (targets := lookups.targets_of(importer, module)):
            return not self._is_installed(module)
        # A package says for itself which of its files its folder stands for.
        return any(join(target, "package.json") in self._sources.files for target in targets)

    def _leads_to(self, importer: str, module: str, paths: Iterable[str]) -> list[str]:
        if self._is_vague(importer, module):
            return list(paths)
        targets = lookups.targets_of(importer, module)
        return [path for path in paths if not targets.isdisjoint(lookups.specifiers_of(path))]

    def _refers_to(self, importer: str, modules: Iterable[str], paths: Collection[str]) -> bool:
        return any(self._leads_to(importer, module, paths) for module in modules)

    def _takes_whole(self, importer: str, paths: Collection[str]) -> bool:
        """Whether it gets one of the modules as an object, in some way other than `import *`."""
        modules = lookups.other_imports(self._texts[importer])
        return importer in self.computed_importers or self._refers_to(importer, modules, paths)

    def _candidates(self, offered: Collection[str], names: set[str]) -> list[str]:
        """The modules that are worth parsing."""
        word = re.compile(rf"(?<![\w$])({'|'.join(map(re.escape, names - {'default'}))})(?![\w$])")
        naming = self.holding(*names - {"default"})
        found = []
        for path, text in self._texts.items():
            is_nameless = "default" in names or _STAR.search(text)
            if (
                (path in naming and word.search(text))
                or (is_nameless and self._refers_to(path, lookups.static_imports(text), offered))
                or self._takes_whole(path, offered)
            ):
                found.append(path)
        return found

    def _effect_on(
        self, path: str, offered: Mapping[str, set[str]], names: set[str]
    ) -> Confined | None:
        statements = self._sources.outline(path)
        if statements is None or self._takes_whole(path, offered):
            return None
        # A plugin may import a name for whoever uses it.
        rebound = names - {each.name for each in statements}
        passed_on = set()
        for each in (statement for statement in statements if statement.taken):
            sources = self._leads_to(path, each.module, offered)
            changed = set().union(*(offered[source] for source in sources))
            # A runner's settings can lead any import elsewhere, so the name alone is enough.
            is_named = each.taken in changed or each.taken in names - {"default"}
            if each.exported == WHOLE_MODULE:
                passed_on |= changed - {"default"}
            elif is_named or (changed and each.taken == WHOLE_MODULE):
                rebound.add(each.name)
                passed_on.add(each.exported)
        effect = compare(statements, statements, rebound)
        return effect and replace(effect, exports=effect.exports | (passed_on - {""}))


def _by_specifier(imports: Mapping[str, list[str]]) -> dict[str, set[str]]:
    """From each file's imports, the files whose relative imports lead to each specifier."""
    importers = defaultdict(set)
    for path, modules in imports.items():
        for module in modules:
            for specifier in lookups.targets_of(path, module):
                importers[specifier].add(path)
    return importers


def _leading_to(paths: Iterable[str], importers: Mapping[str, set[str]]) -> set[str]:
    found = set(paths)
    pending = list(found)
    while pending:
        for specifier in lookups.specifiers_of(pending.pop()):
            new = importers.get(specifier, set()) - found
            found |= new
            pending += new
    return found
