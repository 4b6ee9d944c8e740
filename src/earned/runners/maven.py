"""Maven, from the reports of Surefire and Failsafe."""

import os
import re

from earned.runners import KEEP_GOING
from earned.runners.base import Results, Run
from earned.runners.junit import modules_with, read_reports
from earned.runners.jvm.choice import chosen_sources, class_names, class_pattern
from earned.runners.jvm.launcher import stand_in_for_java
from earned.runners.jvm.modules import trace_modules
from earned.runners.jvm.poms import Poms
from earned.runners.protocol import Runner, Support

_OPTION_FILES = (".mvn/maven.config", ".mvn/jvm.config")
_EXCLUSIONS = "maven-exclusions.txt"
# Our list would replace the project's own, or leave a module that must have tests without any.
_FORBIDS_EXCLUSIONS = re.compile(r"excludesFile|(<|-D)failIfNoTests(?![>=]false)")
# Names would replace the project's own choice, or leave out JUnit 5's nested classes.
_FORBIDS_NAMING = re.compile(r"-Dtest=|<test>|surefire\.(in|ex)cludes|suiteXmlFile|org\.junit\b")
_FOUND_BY_DEFAULT = re.compile(r"^Test|Test(s|Case)?$")
_MOST_NAMED_CLASSES = 1000
_DECIDES_ON_RED_TESTS = re.compile(r"testFailureIgnore|maven\.test\.failure\.ignore")
_NESTED_TEST_CLASS = re.compile(
    r"\bstatic\s+(final\s+)?class\s+(\w*Test|.*@\w*Test)|\n +class\s.*@Test", re.DOTALL
)
# Then the modules, or what they depend on, are not in the files that are called pom.xml.
_HAS_OTHER_POMS = re.compile(
    r"\s(-f|--file)[ =]\S*(?<!pom)\.xml|<module>[^<]*(?<!/pom)\.xml|tycho-maven-plugin"
)
_STOPPED_AT_A_TEST = re.compile(r"Failed to execute goal \S+:maven-(surefire|failsafe)-plugin:")
_COMPILE_FAILED = re.compile(r"COMPILATION ERROR|kotlin-maven-plugin.*Compilation failure")
_COMPILE_ERROR = re.compile(r"^\[ERROR\] (.*\.(?:java|kt):.*)", re.MULTILINE)


def arm(run: Run) -> dict[str, str]:
    poms = Poms(run.tree)
    settings = _settings(run, poms)
    options = "-Dsurefire.skipAfterFailureCount=0 " + _leave_out_other_classes(run, poms, settings)
    java = {}
    if KEEP_GOING in run.cmd or KEEP_GOING in run.env:
        options += "-Dmaven.test.failure.ignore=true "
    elif len(poms.folders) > 1 and not _DECIDES_ON_RED_TESTS.search(settings):
        way_to_the_cell = os.path.relpath(run.cell, run.reports)
        (run.reports / "maven-goes-on").write_bytes(os.fsencode(way_to_the_cell))
        java = stand_in_for_java(run)
    # Maven 3.9 and later then go on to the modules that do not need a failed one.
    return java | {"MAVEN_ARGS": "--fail-at-end ", "MAVEN_OPTS": options}


def _settings(run: Run, poms: Poms) -> str:
    files = (path for path in run.tree.paths if path.endswith(_OPTION_FILES))
    variables = (run.env.get(name, "") for name in ("MAVEN_OPTS", "MAVEN_ARGS"))
    return "\n".join([run.cmd, poms.text, *variables, *map(run.tree.text, files)])


def _leave_out_other_classes(run: Run, poms: Poms, settings: str) -> str:
    """Return the options that add to the project's own exclusions, where that is safe."""
    sources, file = chosen_sources(run), run.reports / _EXCLUSIONS
    # Maven's start script splits its options at spaces.
    if sources is None or re.search(r"\s", str(file)):
        return ""
    if _FORBIDS_EXCLUSIONS.search(settings):
        return ""
    # Nested classes are left out below, as by default. A project's own list may let them in.
    if poms.may_exclude_tests() and any(map(_NESTED_TEST_CLASS.search, sources.values())):
        return ""
    # Surefire drops every `!`, so "all but these" is written with a group that never backtracks.
    # From 3.6 it also tries the pattern on the names of classes, of which it must match none.
    file.write_text(f"%regex[((.*/)?{class_pattern(sources)}[.]class$)?+.+[.]class]\n")
    options = f"-Dsurefire.excludesFile={file} -Dfailsafe.excludesFile={file} "
    has_the_usual_tests = not poms.choose_tests() and not _FORBIDS_NAMING.search(settings)
    if has_the_usual_tests and poms.may_have_an_old_surefire():
        options += _name_the_classes(sources)
    return options


def _name_the_classes(sources: dict[str, str]) -> str:
    """Before 2.19, Surefire takes no exclusions from outside. Maven 3.8's default is 2.12."""
    names = list(filter(_FOUND_BY_DEFAULT.search, class_names(sources, "?")))
    # Only later versions find a class whose name ends in `Tests`.
    if len(names) > _MOST_NAMED_CLASSES or any(name.endswith("Tests") for name in names):
        return ""
    lenient = "-DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false"
    return f"-Dtest={','.join(names) or 'no-class'} {lenient} "


def collect(run: Run, results: Results) -> None:
    modules = modules_with(run, "pom.xml")
    reports = (file for module in modules for file in module.glob("target/*-reports/TEST-*.xml"))
    reported = read_reports("maven", reports, run, results)
    has_built = any((module / "target" / "maven-status").exists() for module in modules)
    if has_built and (run.reports / _EXCLUSIONS).exists():
        # Perhaps no class was chosen, and so there is no report.
        results.started("maven")
    if run.request.record and "maven" in results.runners:
        poms = Poms(run.tree)
        if poms.are_readable and not _HAS_OTHER_POMS.search(_settings(run, poms)):
            trace_modules(run, poms.modules(), reported)
    if _COMPILE_FAILED.search(run.output):
        results.started("maven")
        results.failed_to_build("*", "\n".join(dict.fromkeys(_COMPILE_ERROR.findall(run.output))))
    if "The forked VM terminated" in run.output or _left_a_module_out(run):
        results.started("maven")
        results.complete = False


def _left_a_module_out(run: Run) -> bool:
    """Return whether Maven stopped at a red test, and never began a module that has tests."""
    if not _STOPPED_AT_A_TEST.search(run.output):
        return False
    ours = {run.cell / folder for folder in Poms(run.tree).folders}
    untouched = (module for module in ours if not (module / "target").exists())
    return any((module / "src" / "test").is_dir() for module in untouched)


RUNNER = Runner(
    supports=(Support("mvn", "its XML reports", "unit", "module"),),
    recognised_by=("pom.xml",),
    arm=arm,
    collect=collect,
)
