"""Gradle, from the reports of its test tasks."""

import json
import re
import time

from earned.languages.java import GRADLE_FILES
from earned.runners.base import Results, Run
from earned.runners.display_names import ROW_TEMPLATE
from earned.runners.junit import modules_with, read_reports
from earned.runners.jvm.choice import chosen_sources, class_pattern
from earned.runners.jvm.gradle_projects import gradle_modules
from earned.runners.jvm.launcher import PROBE, stand_in_for_java
from earned.runners.jvm.modules import trace_modules
from earned.runners.protocol import Runner, Support

_COMPILE_FAILED = re.compile(r"Execution failed for task '[^']*:(compile|kapt|ksp)\w*'")
_COMPILE_ERROR = re.compile(r"^\s*(\S.*\.java:\d+: error: .*|e: .*)", re.MULTILINE)
_EXECUTOR_LOST = re.compile(r"Gradle Test Executor \d+'? (finished with|.*unexpectedly)")


def arm(run: Run) -> dict[str, str]:
    sources = chosen_sources(run)
    request = {
        "classes": None if sources is None else class_pattern(sources),
        "record": run.request.record,
        # Gradle's configuration cache would skip the init script if this file were as before.
        "time": time.time_ns(),
    }
    (run.reports / "gradle.json").write_text(json.dumps(request))
    return stand_in_for_java(run) | {
        "GRADLE_OPTS": "-Dorg.gradle.continue=true ",
        "JAVA_TOOL_OPTIONS": f"-Djunit.jupiter.params.displayname.default={ROW_TEMPLATE} ",
    }


def collect(run: Run, results: Results) -> None:
    modules = modules_with(run, *GRADLE_FILES)
    if not modules:
        return
    # A subproject needs no build file of its own.
    patterns = ("build/test-results/*/TEST-*.xml", "*/build/test-results/*/TEST-*.xml")
    reports = {file for module in modules for pattern in patterns for file in module.glob(pattern)}
    reported = read_reports("gradle", reports, run, results)
    descriptions = sorted(run.reports.glob("*.gradle-build"))
    if descriptions and run.request.only is not None:
        # Perhaps no class was chosen, and so there is no report.
        results.started("gradle")
    if run.request.record and (described := gradle_modules(run, descriptions)):
        trace_modules(run, described, reported)
    if _COMPILE_FAILED.search(run.output):
        results.started("gradle")
        results.failed_to_build("*", "\n".join(dict.fromkeys(_COMPILE_ERROR.findall(run.output))))
    stops_early = "--fail-fast" in run.cmd and not descriptions
    if stops_early and any(test.outcome.red for test in results.tests):
        results.complete = False
    if _EXECUTOR_LOST.search(run.output):
        results.started("gradle")
        results.complete = False


RUNNER = Runner(
    supports=(Support("gradle", "an init script, and its XML reports", "unit", "module"),),
    recognised_by=GRADLE_FILES,
    probes={"jvm": PROBE},
    arm=arm,
    collect=collect,
)
