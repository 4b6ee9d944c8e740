"""Which classes hold the tests that a run was asked for.

Both build tools are told to leave out all other classes. To name these instead would override
the project's own choice, and could start a test that it never runs.
"""

import re
from pathlib import PurePosixPath

from earned.config.paths import is_code
from earned.model.text import decode
from earned.runners.base import Run
from earned.runners.jvm import SOURCE_SUFFIXES

_DECLARATION = re.compile(r"\b(?:class|object|interface|record|enum)\s+(\w+|`[^`\n]+`)")
# Signs of a class that runs other classes' tests, or needs them to have run.
_TIES_CLASSES_TOGETHER = (
    "@Suite",
    "Suite.class",
    "Suite::class",
    "SuiteClasses",
    "TestSuite",
    "dependsOnGroups",
    "@Factory",
)


def chosen_sources(run: Run) -> dict[str, str] | None:
    """Return the text of each source file whose tests must run, or None if all must."""
    only = run.request.only
    if only is None:
        return None
    paths = {unit for unit in only.all_units if unit.endswith(SOURCE_SUFFIXES)}
    # Such as a generated class, or a Cucumber feature: nothing tells which file runs it.
    if not all(is_code(unit) and unit in run.tree.paths for unit in only.all_units - paths):
        return None
    paths |= _tied_to(run, paths)
    return {path: decode(content) for path, content in run.tree.read_many(paths).items()}


def _tied_to(run: Run, paths: set[str]) -> set[str]:
    """Return the test sources of those of the paths' modules that have a suite."""
    suites = (path for path in run.tree.grep(*_TIES_CLASSES_TOGETHER) if _may_hold_tests(path))
    modules = set(map(_module_of, suites)) & set(map(_module_of, paths))
    return {
        path for path in run.tree.paths if _may_hold_tests(path) and _module_of(path) in modules
    }


def _may_hold_tests(path: str) -> bool:
    return path.endswith(SOURCE_SUFFIXES) and "/src/main/" not in f"/{path}"


def _module_of(path: str) -> str:
    folder, has_src, _ = f"/{path}".partition("/src/")
    return folder if has_src else ""


def class_names(sources: dict[str, str], wildcard: str) -> list[str]:
    """Return the names of the classes in these files, with a wildcard for each odd character."""
    names = {PurePosixPath(path).stem for path in sources}
    names.update(
        name.strip("`") for text in sources.values() for name in _DECLARATION.findall(text)
    )
    # Surefire gives commas and `#` a meaning, and reads its files in the platform's encoding.
    return sorted({re.sub(r"\W", wildcard, name, flags=re.ASCII) for name in names})


def class_pattern(sources: dict[str, str]) -> str:
    """Return a regex for the names of the classes in these files, without their packages."""
    return f"({'|'.join(class_names(sources, '.'))})"
