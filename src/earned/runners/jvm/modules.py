"""The record of a build of several modules: each test uses its module and those that it needs."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from earned.config.paths import is_prose
from earned.git.trees import Tree
from earned.model.text import decode
from earned.runners.base import Run
from earned.runners.jvm import SOURCE_SUFFIXES
from earned.runners.trace_files import write_trace
from earned.runners.ways_out import may_leave_its_folder, may_start_a_program

_DOCUMENTATION = ("site", "doc", "docs")
_NAMED_FOLDER = re.compile(
    r"""\.\./([\w.-]+)|([\w.-]+)(?:/|["'],\s*["'])(?:src|target|build)\b"""
    r"""|([\w.-]+)["']\)\.(?:file|projectDir|layout)"""
)
_NAMED_PROSE = re.compile(r"""["'/*]([\w.-]*\.(?:md|rst|adoc|txt)|[A-Z]{4,})["']""")


@dataclass
class Module:
    """What a build tool says of one module. Folders are paths in the tree, whose root is `.`."""

    folder: str
    main_folders: set[str] = field(default_factory=set)
    """Sources and resources that the build declares. Those below `src` count in any case."""
    test_folders: set[str] = field(default_factory=set)
    needs: set[str] = field(default_factory=set)
    """The folders of the modules that it depends on."""
    needs_tests_of: set[str] = field(default_factory=set)
    """Those of them whose test classes it uses too."""
    given_paths: set[str] = field(default_factory=set)
    """Where its tests are run, and the paths that are handed to them."""
    settings: str = ""
    """The text of the build files that apply to it."""
    may_use_anything: bool = False


def trace_modules(run: Run, modules: Iterable[Module], reported: Mapping[str, set[str]]) -> None:
    """Write the traces that `earned.reach.traces` reads. `reported` has each report's units."""
    build = _Build(run.tree, modules)
    units = {folder: build.possible_units(folder) for folder in build.modules}
    # A module may run test classes that it has from another.
    for report, named in reported.items():
        if home := build.module_holding(report):
            units[home] |= named
    groups = [(["build"], build.marks_of_all())]
    for folder, paths in units.items():
        if paths:
            groups.append(([f"unit {path}" for path in paths], build.marks_of_tests(folder)))
    write_trace(run.reports, groups)


@dataclass
class _Part:
    """A module's main or test folders, and what their code reaches for."""

    marks: set[str]
    named_modules: set[str]


class _Build:
    def __init__(self, tree: Tree, modules: Iterable[Module]) -> None:
        self._tree = tree
        self.modules = {module.folder: module for module in modules}
        self._files_below: dict[str, list[str]] = defaultdict(list)
        for path in tree.paths:
            for parent in PurePosixPath(path).parents:
                self._files_below[str(parent)].append(path)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for folder in self.modules:
            for name in PurePosixPath(folder).parts:
                self._by_name[name].add(folder)
        tree.read_many(path for path in tree.paths if path.endswith(SOURCE_SUFFIXES))
        self._main = {folder: self._part(self._main_folders(folder)) for folder in self.modules}
        self._tests = {folder: self._part(self._test_folders(folder)) for folder in self.modules}
        self._named_by_settings = {
            folder: self._modules_named(module.settings) for folder, module in self.modules.items()
        }

    def module_holding(self, path: str) -> str | None:
        places = map(str, (PurePosixPath(path), *PurePosixPath(path).parents))
        return next((place for place in places if place in self.modules), None)

    def possible_units(self, folder: str) -> set[str]:
        """Return the files that hold tests, or may come to. Names do not tell."""
        folders = self._test_folders(folder) | (self._main_folders(folder) - {_in(folder, "main")})
        files = {path for path in self._files_in(folders) if path.endswith(SOURCE_SUFFIXES)}
        return files.difference(self._files_in([_in(folder, "main")]))

    def marks_of_all(self) -> set[str]:
        parts = (*self._main.values(), *self._tests.values())
        return set().union(*(part.marks for part in parts)) - {"unwatched"}

    def marks_of_tests(self, folder: str) -> set[str]:
        needed, with_tests = self._needed_by(folder)
        parts = [self._main[each] for each in needed] + [self._tests[each] for each in with_tests]
        marks: set[str] = set().union(*(part.marks for part in parts))
        if any(self.modules[each].may_use_anything for each in needed):
            marks.add("unwatched")
        return marks

    def _needed_by(self, folder: str) -> tuple[set[str], set[str]]:
        """Return the modules that its tests use, and those whose test folders they use too."""
        needed: set[str] = set()
        with_tests: set[str] = set()
        waiting = [(each, True) for each in {folder, *self._within_reach(self.modules[folder])}]
        while waiting:
            each, is_whole = waiting.pop()
            if each not in needed:
                needed.add(each)
                waiting += self._direct_needs(each)
            if is_whole and each not in with_tests:
                with_tests.add(each)
                waiting += [(named, True) for named in self._tests[each].named_modules]
        return needed, with_tests

    def _direct_needs(self, folder: str) -> Iterator[tuple[str, bool]]:
        """Yield modules, each with whether its test folders count."""
        module = self.modules[folder]
        named = self._main[folder].named_modules | self._named_by_settings[folder]
        yield from ((each, False) for each in module.needs)
        yield from ((each, True) for each in (module.needs_tests_of | named) - {folder})

    def _within_reach(self, module: Module) -> Iterator[str]:
        """Yield the modules that its tests can open without naming a way there."""
        for path in {module.folder, *module.given_paths}:
            yield from (each for each in self.modules if PurePosixPath(each).is_relative_to(path))
            yield self.module_holding(path) or module.folder

    def _test_folders(self, folder: str) -> set[str]:
        return {_in(folder, "test"), *self.modules[folder].test_folders}

    def _main_folders(self, folder: str) -> set[str]:
        """Return all that its dependents may use. A plug-in can add any folder below `src`."""
        source = PurePosixPath(folder, "src")
        below = (PurePosixPath(path).relative_to(source) for path in self._files_in([str(source)]))
        names = {path.parts[0] for path in below if len(path.parts) > 1}
        usual = {_in(folder, name) for name in {"main", *names} - {"test", *_DOCUMENTATION}}
        return usual | self.modules[folder].main_folders

    def _files_in(self, folders: Iterable[str]) -> set[str]:
        return {path for folder in folders for path in self._files_below.get(folder, ())}

    def _part(self, folders: Collection[str]) -> _Part:
        files = self._files_in(folders)
        part = _Part({f"takes {folder}/**" for folder in folders}, set())
        sources = self._tree.read_many(path for path in files if path.endswith(SOURCE_SUFFIXES))
        for text in map(decode, sources.values()):
            files.update(self._prose_named(text))
            if len(self.modules) > 1:
                part.named_modules |= self._modules_named(text)
                if may_start_a_program(text) or may_leave_its_folder(text):
                    part.marks.add("unwatched")
        part.marks.update(f"reads {path}" for path in files)
        return part

    def _modules_named(self, text: str) -> set[str]:
        """Return the modules to which a text spells a path, such as `../core` or `core/src`."""
        names = {"".join(groups) for groups in _NAMED_FOLDER.findall(text)}
        return {folder for name in names for folder in self._by_name.get(name, ())}

    def _prose_named(self, text: str) -> Iterator[str]:
        """Yield the prose that code names in a string, in full or by its ending."""
        for name in set(_NAMED_PROSE.findall(text)):
            yield from self._prose.get(name, ())

    @cached_property
    def _prose(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in map(PurePosixPath, self._tree.paths):
            if is_prose(str(path)) or path.stem.isupper():
                by_name[path.name].append(str(path))
                by_name[path.suffix].append(str(path))
        return by_name


def _in(module: str, source_set: str) -> str:
    return str(PurePosixPath(module, "src", source_set))
