"""Maven, from the reports of Surefire and Failsafe."""

import re

from earned.runners import KEEP_GOING
from earned.runners.base import Results, Run
from earned.runners.junit import modules_with, read_reports
from earned.runners.jvm.choice import chosen_sources, class_pattern
from earned.runners.jvm.modules import trace_modules
from earned.runners.jvm.poms import Poms
from earned.runners.protocol import Runner, Support

_EXCLUSIONS = "maven-exclusions.txt"
# Our list would replace the project's own, or leave a module that must have tests without any.
_FORBIDS_EXCLUSIONS = re.compile(r"excludesFile|(<|-D)failIfNoTests(?![>=]false)")
_NESTED_TEST_CLASS = re.compile(
    r"\bstatic\s+(final\s+)?class\s+(\w*Test|.*@\w*Test)|\n +class\s.*@Test", re.DOTALL
)
# Then the modules, or what they depend on, are not in the files that are called pom.xml.
_HAS_OTHER_POMS = re.compile(
    r"\s(-f|--file)[ =]\S*(?<!pom)\.xml|<module>[^<]*(?<!/pom)\.xml|tycho-maven-plugin"
)
_COMPILE_FAILED = re.compile(r"COMPILATION ERROR|kotlin-maven-plugin.*Compilation failure")
_COMPILE_ERROR = re.compile(r"^\[ERROR\] (.*\.(?:java|kt):.*)", re.MULTILINE)


def arm(run: Run) -> dict[str, str]:
    options = "-Dsurefire.skipAfterFailureCount=0 "
    if KEEP_GOING in run.cmd or KEEP_GOING in run.env:
        options += "-Dmaven.test.failure.ignore=true "
    options += _leave_out_other_classes(run)
    # Maven 3.9 and later then go on to the modules that do not need a failed one.
    return {"MAVEN_ARGS": "--fail-at-end ", "MAVEN_OPTS": options}


def _settings(run: Run, poms: Poms) -> str:
    files = (path for path in run.tree.paths if path.endswith(".mvn/maven.config"))
    return "\n".join([run.cmd, poms.text, *map(run.tree.text, files)])


def _leave_out_other_classes(run: Run) -> str:
    """Return the options that add to the project's own exclusions, where that is safe."""
    sources, file = chosen_sources(run), run.reports / _EXCLUSIONS
    # Maven's start script splits its options at spaces.
    if sources is None or re.search(r"\s", str(file)):
        return ""
    poms = Poms(run.tree)
    if _FORBIDS_EXCLUSIONS.search(_settings(run, poms)):
        return ""
    # Nested classes are left out below, as by default. A project's own list may let them in.
    if poms.may_exclude_tests() and any(map(_NESTED_TEST_CLASS.search, sources.values())):
        return ""
    # Surefire drops every `!`, so "all but these" is written with a group that never backtracks.
    file.write_text(f"%regex[((.*/)?{class_pattern(sources)}[.]class$)?+.+]\n")
    return f"-Dsurefire.excludesFile={file} -Dfailsafe.excludesFile={file} "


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
    if "The forked VM terminated" in run.output:
        results.started("maven")
        results.complete = False


RUNNER = Runner(
    supports=(Support("mvn", "its XML reports", "unit", "module"),),
    recognised_by=("pom.xml",),
    arm=arm,
    collect=collect,
)
