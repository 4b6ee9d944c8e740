"""JUnit XML: what a metric's `junit` names, and the reports of Maven and Gradle."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from earned.model.errors import ConfigError
from earned.model.reading import Outcome
from earned.model.text import decode
from earned.runners.base import Results, Run
from earned.runners.class_files import ClassFiles
from earned.runners.display_names import DisplayNames
from earned.runners.jvm import SOURCE_SUFFIXES
from earned.runners.lacks import lack_in
from earned.runners.protocol import Runner, Support

NAME = "junit"

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from junitparser import TestCase

_NAME_AND_ROW = re.compile(r"([\w$]+)(?:[({].*?[)}])?(?:\[(.*)\])?")
# A name in backticks may hold spaces and parentheses, and an internal one gets a module's name.
_KOTLIN_NAME_AND_ROW = re.compile(r"([^\[]+?)(?:\$\w+)?(?:(?<! )[({][^()]*[)}])?(?:\[(.*)\])?")
_HAS_PARAMETERS = re.compile(r"\S\(")
_UNRESOLVED = re.compile(
    r"\b(NoClassDefFound|NoSuchMethod|NoSuchField|ExceptionInInitializer|Import|ModuleNotFound"
    r"|Name)Error\b|(ClassNotFound|ParameterResolution)Exception|failed on (setup|teardown)"
)
_FORBIDDEN_IN_XML = re.compile(
    rb"(\x1b|&#27;|&#x1[bB];)(\[[0-9;]*[A-Za-z])?|[\0-\x08\x0b\x0c\x0e-\x1f]"
    rb"|&#0*([0-8]|1[124-9]|2\d|3[01]);|&#x0*([0-8bBcCeEfF]|1[0-9a-fA-F]);"
)
_CLASS_FAILURES = ("", "initializationError", "classMethod", "executionError")


def collect(run: Run, results: Results) -> None:
    """The metric's own reports, for a runner that no probe reached."""
    if not run.junit or results.runners:
        return
    if Path(run.junit).is_absolute() or ".." in Path(run.junit).parts:
        raise ConfigError(f"junit: {run.junit!r} must be a path inside the repository")
    read_reports(NAME, run.cell.glob(run.junit), run, results)


def read_reports(
    runner: str, files: Iterable[Path], run: Run, results: Results
) -> dict[str, set[str]]:
    """Add the reports' tests to the results. Returns the units of each report, by its path."""
    from junitparser import TestCase

    sources = _Sources(run)
    units: dict[str, set[str]] = defaultdict(set)
    for file in sorted(files):
        path = file.relative_to(run.cell).as_posix()
        # A report that was committed is not this run's.
        if not file.is_file() or (
            path in run.tree.paths and file.stat().st_mtime_ns <= run.started_ns
        ):
            continue
        results.started(runner)
        root = parsed(file.read_bytes())
        if root is None:
            results.complete = False
            continue
        results.complete &= root.tag in ("testsuites", "testsuite")
        # Cases may stand at any depth: `node --test` puts some directly under <testsuites>.
        for element in root.iter("testcase"):
            case = TestCase.fromelem(element)  # type: ignore[no-untyped-call]
            units[path].add(_add(case, sources, path, results))
    return units


def parsed(report: bytes) -> "Element | None":
    """The root of a runner's XML, or None if it is damaged."""
    from xml.etree import ElementTree

    try:
        return ElementTree.fromstring(_well_formed(report))
    except (ElementTree.ParseError, ValueError):
        return None


def _well_formed(report: bytes) -> bytes:
    """Without colour codes and other control characters, which runners write and XML forbids."""
    if report.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return report
    return _FORBIDDEN_IN_XML.sub(b"", report).lstrip()


def modules_with(run: Run, *names: str) -> list[Path]:
    """The cell's folders that hold one of these build files."""
    if not run.has(*names):
        return []
    paths = (PurePosixPath(path) for path in run.tree.paths if path.endswith(names))
    return sorted({run.cell / path.parent for path in paths})


def _add(case: "TestCase", sources: "_Sources", report: str, results: Results) -> str:
    """Returns the test's unit."""
    shown = case.name or ""
    unit, classes = sources.locate(case.classname or "", case._elem.get("file"), report)
    name, row = sources.method_and_row(unit, classes, shown)
    outcome, message = _outcome(case, name)
    if outcome.red and (shown in _CLASS_FAILURES or shown == case.classname):
        results.failed_to_build(unit, message)
    else:
        results.add(
            unit, (*classes, name), outcome, row=row, message=message, lacks=_lacks(case, results)
        )
    return unit


def _lacks(case: "TestCase", results: Results) -> str:
    errors = (f"{result.type}: {result.message}\n{result.text}" for result in case.result)
    return lack_in(results.relative("\n".join(errors)))


def _outcome(case: "TestCase", method: str) -> tuple[Outcome, str]:
    from junitparser import Skipped

    outcome, message = Outcome.PASSED, ""
    for result in case.result:
        trace = result.text or ""
        message = result.message or trace
        if not isinstance(result, Skipped):
            first_line = message.partition("\n")[0]
            unresolved = _UNRESOLVED.search(f"{result.type} {first_line}")
            unbuilt = unresolved or _raised_in_set_up(case.classname or "", method, trace)
            return Outcome.UNBUILT if unbuilt else Outcome.FAILED, message
        outcome = Outcome.SKIPPED
    return outcome, message


def _raised_in_set_up(classname: str, method: str, trace: str) -> bool:
    """Whether a JVM stack goes through the test's class without going through the test."""
    own_class = re.escape(classname.partition("$")[0])
    called = re.findall(rf"^\s+at (?:\S*/)?{own_class}((?:\$[\w$]+)?\.[\w$<>]+)\(", trace, re.M)
    # Kotlin compiles the body of a suspending test into a class that is named after it.
    in_test = any(method in re.split(r"[$.]", name) for name in called)
    return method.isidentifier() and bool(called) and not in_test


class _Sources:
    """From a class name, in whatever form a runner gives it, to its file in the tree."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._kotlin_files = ClassFiles(run.tree, ".kt")
        self._display_names: dict[str, DisplayNames] = {}

    def method_and_row(self, unit: str, classes: tuple[str, ...], shown: str) -> tuple[str, str]:
        parts = (_KOTLIN_NAME_AND_ROW if unit.endswith(".kt") else _NAME_AND_ROW).fullmatch(shown)
        as_written = (parts[1], parts[2] or "") if parts else (shown, "")
        if not unit.endswith((".java", ".kt")):
            return as_written
        if unit not in self._display_names:
            file = self._run.cell / unit
            source = decode(file.read_bytes()) if file.is_file() else ""
            self._display_names[unit] = DisplayNames(source, is_kotlin=unit.endswith(".kt"))
        names = self._display_names[unit]
        # A name such as `total()` is a method's, even if it is inherited from another file.
        if names.declares(classes, as_written[0]) or (parts and _HAS_PARAMETERS.search(shown)):
            return as_written
        return names.resolve(classes, shown) or as_written

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in sorted(self._run.tree.paths):
            index[path.rpartition("/")[2].partition(".")[0]].append(path)
        return index

    def locate(self, classname: str, file: str | None, report: str) -> tuple[str, tuple[str, ...]]:
        """The unit, and the classes within it."""
        paths = self._run.tree.paths
        if classname in paths:
            return classname, ()
        parts = re.split(r"[.$]", classname)
        if file and (file := file.removeprefix(f"{self._run.cell}/").removeprefix("./")) in paths:
            return file, tuple(part for part in parts if part[:1].isupper())
        for end in range(len(parts), 0, -1):
            ending = "/" + "/".join(parts[:end])
            named = self._by_stem.get(parts[end - 1], [])
            if found := [path for path in named if _as_folders(path).endswith(ending)]:
                # Modules may have classes of the same name; a report lies inside its own module.
                path = max(found, key=lambda path: report.startswith(path.partition("src/")[0]))
                return path, tuple(parts[end - path.endswith(SOURCE_SUFFIXES) :])
        package, _, nested = classname.rpartition(".")
        if kotlin := self._kotlin_files.find(package, nested.partition("$")[0], "", report):
            return kotlin, tuple(nested.split("$"))
        # A namespace need not follow the folders, but a test class usually names its file.
        namesakes = self._by_stem.get(parts[-1], [])
        if len(namesakes) == 1 and parts[-1].endswith(("Test", "Tests")):
            return namesakes[0], (parts[-1],)
        return classname or "*", (parts[-1],) if classname else ()


def _as_folders(path: str) -> str:
    """Without its suffix. .NET names a folder after a whole namespace, as in `Shop.Tests/`."""
    return "/" + path.rpartition(".")[0].replace(".", "/")


RUNNER = Runner(
    supports=(Support("any other", "the metric's `junit`", "everything", keeps_going=False),),
    recognised_by=("",),
    collect=collect,
)
