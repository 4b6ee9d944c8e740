"""The modules of a Maven build, from its poms.

Every profile counts as active, and every mention of an artifact as a dependency. That may run a
module too many, but never one too few.
"""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element, tostring

from earned.git.trees import Tree
from earned.runners.junit import parsed
from earned.runners.jvm.modules import Module

_PROPERTY = re.compile(r"\$\{([^}]*)\}")
_COORDINATES = re.compile(r"[\w.${}-]+:([\w.${}-]+)(:\S*)?")
_SUREFIRE = "maven-surefire-plugin"
_TEST_PLUGINS = (_SUREFIRE, "maven-failsafe-plugin")
_OLD_VERSION = re.compile(r"2\.(1[0-8]|\d)\b")
_CHOICES = ("include", "exclude", "suiteXml", "dependenciesToScan")
_OWN_FOLDER = ("basedir", "project.basedir", "pom.basedir")
_TOP_FOLDER = (
    "maven.multiModuleProjectDirectory",
    "session.executionRootDirectory",
    "session.rootDirectory",
    "session.topDirectory",
    "project.rootDirectory",
    "user.dir",
)
_PUTS_FILES_IN = {
    "main": ("sourceDirectory", "resource/directory", "sources/source", "sourceDirs/*"),
    "test": ("testSourceDirectory", "testResource/directory"),
}
_MOST_NESTED_PROPERTIES = 10
# These stand for the cell and for a module's folder while properties are filled in.
_CELL, _BUILD_OUTPUT = "/<cell>", "/<target>"


class Pom:
    def __init__(self, path: str, root: Element) -> None:
        self.folder = str(PurePosixPath(path).parent)
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]  # A tag is `{namespace}name`.
        self.root = root
        self.name = _text(root.find("artifactId"))
        self.parent = _text(root.find("parent/artifactId"))

    @cached_property
    def test_plugins(self) -> list[Element]:
        plugins = self.root.iter("plugin")
        return [each for each in plugins if _text(each.find("artifactId")) in _TEST_PLUGINS]

    @cached_property
    def artifacts(self) -> list[tuple[str, bool]]:
        """Each artifact that it uses, with whether that may be a jar of tests."""
        only_mentioned = {self.root, *self.root.findall("parent"), *self.root.iter("exclusion")}
        only_mentioned.update(self.root.findall(".//dependencyManagement//dependency"))
        found = []
        for element in self.root.iter():
            if element not in only_mentioned and (name := _text(element.find("artifactId"))):
                is_plain = _text(element.find("type")) in ("", "jar", "pom", "war")
                found.append((name, not is_plain or element.find("classifier") is not None))
            elif coordinates := _COORDINATES.fullmatch(_text(element)):
                found.append((coordinates[1], True))
        return found

    @cached_property
    def settings(self) -> str:
        """Its values, less the paths that only say where other poms are."""
        elements = (each for each in self.root.iter() if each.tag not in ("module", "relativePath"))
        return "\n".join(filter(None, map(_text, elements)))


class Poms:
    """All those of a tree, but for the samples among a module's sources."""

    def __init__(self, tree: Tree) -> None:
        paths = {path for path in tree.paths if posixpath.basename(path) == "pom.xml"}
        contents = tree.read_many(sorted(path for path in paths if not _is_a_sample(path, paths)))
        roots = {path: parsed(content) for path, content in contents.items()}
        self.are_readable = None not in roots.values()
        self._poms = [Pom(path, root) for path, root in roots.items() if root is not None]
        self.folders = [pom.folder for pom in self._poms]
        self._by_name: dict[str, list[Pom]] = {}
        for pom in self._poms:
            self._by_name.setdefault(pom.name, []).append(pom)

    @cached_property
    def text(self) -> str:
        return "\n".join(tostring(pom.root, encoding="unicode") for pom in self._poms)

    def may_exclude_tests(self) -> bool:
        """Return whether a pom, here or elsewhere, may replace Surefire's default exclusion."""
        if self._has_a_parent_elsewhere():
            return True
        plugins = (plugin for pom in self._poms for plugin in pom.test_plugins)
        return any(plugin.find(".//excludes") is not None for plugin in plugins)

    def may_have_an_old_surefire(self) -> bool:
        """Return whether the poms are all here, and none names version 2.19 or a later one."""
        versions = (
            version
            for pom in self._poms
            for plugin in pom.test_plugins
            if _text(plugin.find("artifactId")) == _SUREFIRE
            for version in _Properties(self._with_parents(pom)).filled_in(
                _text(plugin.find("version"))
            )
        )
        is_old = all(map(_OLD_VERSION.match, filter(None, versions)))
        return is_old and not self._has_a_parent_elsewhere()

    def _has_a_parent_elsewhere(self) -> bool:
        return any(pom.parent and pom.parent not in self._by_name for pom in self._poms)

    def choose_tests(self) -> bool:
        """Return whether any has its own word on which classes hold tests."""
        plugins = (plugin for pom in self._poms for plugin in pom.test_plugins)
        return any(each.tag.startswith(_CHOICES) for plugin in plugins for each in plugin.iter())

    def modules(self) -> list[Module]:
        return [self._module(pom) for pom in self._poms]

    def _with_parents(self, pom: Pom) -> list[Pom]:
        chain = [pom]
        for each in chain:
            chain += [
                parent for parent in self._by_name.get(each.parent, ()) if parent not in chain
            ]
        return chain

    def _folders_of(self, artifact: str) -> set[str]:
        """A property that no pom sets may have any value, and so may one in a module's name."""
        found = {pom.folder for pom in self._by_name.get(artifact, ())}
        for name in self._by_name if "${" in artifact else self._names_with_properties:
            patterns = [_PROPERTY.sub("*", each) for each in (name, artifact)]
            if fnmatchcase(*patterns) or fnmatchcase(*reversed(patterns)):
                found.update(pom.folder for pom in self._by_name[name])
        return found

    @cached_property
    def _names_with_properties(self) -> list[str]:
        return [name for name in self._by_name if "${" in name]

    def _module(self, pom: Pom) -> Module:
        chain = self._with_parents(pom)
        module = Module(pom.folder, settings="\n".join(each.settings for each in chain))
        properties = _Properties(chain)
        for artifact, has_tests in (artifact for each in chain for artifact in each.artifacts):
            needs = module.needs_tests_of if has_tests else module.needs
            for name in properties.filled_in(artifact):
                needs.update(self._folders_of(name))
        for each in chain:
            _add_folders(module, each, properties)
            for plugin in each.test_plugins:
                for value in map(_text, plugin.iter()):
                    module.given_paths.update(properties.paths_in(value))
        return module


class _Properties:
    """One module's properties, with every value that its poms and their profiles give them."""

    def __init__(self, chain: list[Pom]) -> None:
        self._folder = posixpath.join(_CELL, chain[0].folder)
        self._values: dict[str, list[str]] = {name: [self._folder] for name in _OWN_FOLDER}
        self._values |= {name: [_CELL] for name in _TOP_FOLDER}
        self._values["project.parent.basedir"] = [f"{_CELL}/{pom.folder}" for pom in chain[1:2]]
        self._values["project.build.directory"] = [_BUILD_OUTPUT]
        self._values["project.artifactId"] = [chain[0].name]
        for pom in chain:
            for element in pom.root.findall(".//properties/*"):
                self._values.setdefault(element.tag, []).append(_text(element))

    def filled_in(self, value: str, depth: int = _MOST_NESTED_PROPERTIES) -> Iterator[str]:
        """Yield the text with each value that its properties have. Unknown ones stay."""
        known = (each for each in _PROPERTY.finditer(value) if self._values.get(each[1]))
        if not depth or not (first := next(known, None)):
            yield value
            return
        for each in set(self._values[first[1]]):
            yield from self.filled_in(value.replace(first[0], each), depth - 1)

    def in_the_tree(self, path: str) -> str | None:
        whole = PurePosixPath(posixpath.normpath(posixpath.join(self._folder, path)))
        return str(whole.relative_to(_CELL)) if whole.is_relative_to(_CELL) else None

    def paths_in(self, value: str) -> set[str]:
        """Return the paths in a value such as `-Droot=${basedir}/..`."""
        words = (word for text in self.filled_in(value) for word in re.split(r"[\s=,:\"']", text))
        paths = (self.in_the_tree(word) for word in words if word.startswith((_CELL, "..")))
        return set(filter(None, paths))


def _add_folders(module: Module, pom: Pom, properties: _Properties) -> None:
    for kind, folders in (("main", module.main_folders), ("test", module.test_folders)):
        elements = (
            each for place in _PUTS_FILES_IN[kind] for each in pom.root.findall(f".//{place}")
        )
        values = [value for element in elements for value in properties.filled_in(_text(element))]
        for folder in filter(None, map(properties.in_the_tree, values)):
            if "${" in folder:
                module.may_use_anything |= "${project.build." not in folder
            elif not PurePosixPath(module.folder).is_relative_to(folder):
                folders.add(folder)
            elif not _takes_only_notices(pom):
                module.may_use_anything = True


def _takes_only_notices(pom: Pom) -> bool:
    """Many poms make their whole folder a resource, only to put a licence in the jar."""
    for resource in (*pom.root.iter("resource"), *pom.root.iter("testResource")):
        names = [_text(each) for each in resource.iter("include")]
        if names and all(name.partition(".")[0].rstrip("*").isupper() for name in names):
            return True
    return False


def _is_a_sample(path: str, poms: set[str]) -> bool:
    sources = re.finditer(r"\bsrc/(main|test|it)/", path)
    return any(f"{path[: found.start()]}pom.xml" in poms for found in sources)


def _text(element: Element | None) -> str:
    return (element.text or "").strip() if element is not None else ""
