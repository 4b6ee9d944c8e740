"""The modules of a Gradle build, as the init script has described them."""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

import msgspec

from earned.languages.java import GRADLE_FILES
from earned.model.text import decode
from earned.runners.base import Run
from earned.runners.jvm.modules import Module


class _TestTask(msgspec.Struct):
    tasks: list[tuple[str, str]]
    """The project's folder and the name of each task that it needs, however indirectly."""
    given: list[str]
    """Its working folder, and the properties, options and variables that the build sets."""


class _Project(msgspec.Struct, rename="camel"):
    folder: str
    output: str
    script: str
    source_sets: dict[str, list[str]]
    tests: list[_TestTask]


def gradle_modules(run: Run, descriptions: Iterable[Path]) -> list[Module]:
    """A command may start Gradle several times, and then each describes its own tasks."""
    modules: dict[str, Module] = {}
    for file in descriptions:
        try:
            projects = msgspec.json.decode(file.read_bytes(), type=list[_Project])
        except msgspec.DecodeError:
            return []
        for project in projects:
            if not (folder := _in_the_tree(run, project.folder)):
                return []
            _describe(modules.setdefault(folder, Module(folder)), project, run)
    # Plug-ins of the project's own, and scripts that others apply, may configure any module.
    scripts = (path for path in run.tree.paths if path.endswith((".gradle", ".gradle.kts")))
    shared = [path for path in scripts if PurePosixPath(path).name not in GRADLE_FILES]
    shared_text = "\n".join(map(decode, run.tree.read_many(shared).values()))
    for module in modules.values():
        module.settings += f"\n{shared_text}"
        # What is left are included builds, and any change to those runs everything.
        module.needs &= modules.keys()
        module.needs_tests_of &= modules.keys()
    return list(modules.values())


def _describe(module: Module, project: _Project, run: Run) -> None:
    above = PurePosixPath(module.folder).parents
    scripts = [str(folder / name) for folder in above for name in GRADLE_FILES if "build" in name]
    scripts.append(_in_the_tree(run, project.script) or "")
    module.settings = "\n".join(map(run.tree.text, filter(None, scripts)))
    for name, paths in project.source_sets.items():
        written = (path for path in paths if not Path(path).is_relative_to(project.output))
        for folder in filter(None, (_in_the_tree(run, path) for path in written)):
            if PurePosixPath(module.folder).is_relative_to(folder):
                module.may_use_anything = True
            else:
                (module.test_folders if name == "test" else module.main_folders).add(folder)
    for task in project.tests:
        for path, name in task.tasks:
            uses_tests = re.search(r"(^test|Test)(?!Fixtures)", name)
            needs = module.needs_tests_of if uses_tests else module.needs
            needs.add(_in_the_tree(run, path) or module.folder)
        words = (word for value in task.given for word in re.split(r"[=,:]", value))
        paths = [
            os.path.join(project.folder, word) for word in words if word.startswith(("/", ".."))
        ]
        module.given_paths.update(filter(None, (_in_the_tree(run, path) for path in paths)))


def _in_the_tree(run: Run, path: str) -> str | None:
    real, cell = Path(os.path.realpath(path)), os.path.realpath(run.cell)
    return real.relative_to(cell).as_posix() if real.is_relative_to(cell) else None
