"""Maven and Gradle, whose record goes by module. `jvm.SHOP` says how the modules are tied."""

import shutil
import subprocess
from pathlib import Path

import pytest
from jvm import (
    MAVEN,
    NAME_FILE,
    QUICK_START,
    checking,
    gradle_shop,
    maven_shop,
    pom,
    require_java,
    source,
)
from measuring import reached, read, store_of, turn

from earned.model.reading import Selection
from earned.reach.plain_files import sets_how_tests_run
from earned.reach.traces import Traces
from earned.runners import KEEP_GOING, maven
from earned.runners.base import Request, Run
from earned.runners.jvm.choice import chosen_sources
from earned.runners.jvm.modules import trace_modules
from earned.runners.jvm.poms import Poms
from earned.runners.trace_files import unpacked

EVERYTHING = "everything"
USERS_OF_RATE = {"rate", "price", "cart", "audit"}
REACH = [
    (source("rate", "Rate", "public static final int N = 2;"), USERS_OF_RATE),
    ({"rate/src/main/resources/tax.txt": "2"}, USERS_OF_RATE),
    ({"rate/src/main/resources/tax.txt": None}, USERS_OF_RATE),
    (source("rate", "Samples", "", "test"), {"rate", "audit"}),
    (source("price", "Added", ""), {"price", "cart"}),
    ({"price/src/main/java/shop/Price.java": None}, {"price", "cart"}),
    (checking("price", "2", "added"), {"price"}),
    ({NAME_FILE: "2"}, {"name", "label"}),
    (source("demo", "Demo", ""), set()),
    ({"README.md": "New.", "rate/README.md": "New."}, set()),
    ({"rate/notes.csv": "1"}, EVERYTHING),
    (checking("new-module", "1", "added"), EVERYTHING),
    ({"rate/pom.xml": "", "rate/build.gradle": ""}, EVERYTHING),
]


def check_selection(project, cmd):
    """Returns the last reading, which has red tests."""
    project.commit()
    assert turn(project, cmd)[:2] == (USERS_OF_RATE | {"name", "label"}, set())
    for files, expected in REACH:
        assert reached(project, cmd, files) == expected, files

    # `cart` holds a copy of the constant, by way of `price`. `demo` gets its first tests.
    project.replace("rate/src/main/java/shop/Rate.java", "1", "0")
    project.write(checking("demo", "2", "first") | checking("demo", "2", "second"))
    ran, red, reading = turn(project, cmd)
    assert ran == USERS_OF_RATE | {"first", "second"}, reading.everything_because
    assert red == {"rate", "cart", "first", "second"}
    return reading


def test_maven(project, monkeypatch):
    require_java("mvn")
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", QUICK_START)
    project.write(maven_shop())
    assert check_selection(project, MAVEN).exit_code == 1

    # The project's own word on red tests stands, so Maven stops at the first module.
    stopped = read(project, f"{MAVEN} -Dmaven.test.failure.ignore=false")
    assert (stopped.exit_code, stopped.complete) == (1, False)


def test_gradle(project, monkeypatch, tmp_path):
    require_java("gradle")
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", QUICK_START)
    monkeypatch.setenv("JAVA_HOME", str(Path(shutil.which("java")).resolve().parents[1]))
    project.write(gradle_shop())
    gradle = ["gradle", "--offline", f"--gradle-user-home={tmp_path / 'gradle'}"]
    try:
        cmd = f"export {KEEP_GOING}=1; {' '.join(gradle)} --build-cache test"
        assert check_selection(project, cmd).exit_code == 0
    finally:
        subprocess.run([*gradle, "--stop"], capture_output=True)


def run_in(project, tmp_path, files, units=None):
    project.write(files)
    request = Request(units and Selection(frozenset(units)))
    run = Run(store_of(project).working(), project.path, tmp_path, {}, None, "mvn test", request)
    run.reports.mkdir()
    return run


def plugin(name, settings, version=""):
    configured = f"<artifactId>{name}</artifactId><configuration>{settings}</configuration>"
    configured += f"<version>{version}</version>"
    return f"<build><plugins><plugin>{configured}</plugin></plugins></build>"


LABEL_TEST = "label/src/test/java/shop/LabelTest.java"
RATE = "rate/src/main/java/shop/Rate.java"
RATE_IDS = "<groupId>shop</groupId><artifactId>rate</artifactId>"
SUREFIRE = "maven-surefire-plugin"
USES_RATE = {
    "a processor": plugin("maven-compiler-plugin", f"<path>{RATE_IDS}</path>"),
    "coordinates": plugin("other", "<artifact>shop:rate:1</artifact>"),
    "an unknown name": "<dependency><artifactId>${set-by-the-command}</artifactId></dependency>",
    "a generator's input": plugin("other", "<spec>${basedir}/../rate/src/main/api.yaml</spec>"),
    "a working folder": plugin(SUREFIRE, "<workingDirectory>..</workingDirectory>"),
    "a given path": "<properties><top>${maven.multiModuleProjectDirectory}</top></properties>"
    + plugin(SUREFIRE, "<argLine>-Xmx1g -Dtop=${top}</argLine>"),
    "a program": 'new ProcessBuilder("./check.sh").start();',
    "a path in parts": 'Path.of("..", module);',
    "a parent folder": 'Path.of("").toAbsolutePath().getParent();',
}
DOES_NOT = {
    "a managed version": "<dependencyManagement><dependencies>"
    f"<dependency>{RATE_IDS}</dependency></dependencies></dependencyManagement>",
    "an exclusion": f"<exclusions><exclusion>{RATE_IDS}</exclusion></exclusions>",
    "a comparison": 'name.equals("..");',
}


@pytest.mark.parametrize("kind", USES_RATE | DOES_NOT)
def test_other_ways_of_using_a_module(project, tmp_path, kind):
    text = (USES_RATE | DOES_NOT)[kind]
    label = {"label/pom.xml": pom("label", text)} if text.startswith("<") else {LABEL_TEST: text}
    files = {"rate/pom.xml": pom("rate"), "label/pom.xml": pom("label"), RATE: "", LABEL_TEST: ""}
    run = run_in(project, tmp_path, files | label)
    trace_modules(run, Poms(run.tree).modules(), {})
    traces = Traces(run.reports, run.cell, (), {}, {})
    marks = {traces.marks[number] for number in unpacked(traces.owners[f"unit {LABEL_TEST}"])}
    assert bool(marks & {f"reads {RATE}", "unwatched"}) is (kind in USES_RATE)


@pytest.mark.parametrize("path", ["rate/rate.gradle", "gradle/testing.gradle.kts"])
def test_a_gradle_script_of_any_name_sets_how_tests_run(path):
    assert sets_how_tests_run(path)


def test_a_module_with_a_suite_runs_whole(project, tmp_path):
    suite = source("rate", "All", "@RunWith(Suite.class) class Inner {}", "test")
    rate, name = checking("rate", "1"), checking("name", "1")
    run = run_in(project, tmp_path, suite | rate | name, rate)
    assert chosen_sources(run).keys() == (suite | rate).keys()


@pytest.mark.parametrize(
    ("settings", "test", "unit"),
    [
        ("<failIfNoTests>true</failIfNoTests>", "", LABEL_TEST),
        ("<excludesFile>slow.txt</excludesFile>", "", LABEL_TEST),
        ("<excludes/>", "class LabelTest { static class InnerTest {} }", LABEL_TEST),
        ("", "", "shop.GeneratedTest"),
    ],
)
def test_maven_runs_everything_where_choosing_could_change_an_outcome(
    project, tmp_path, settings, test, unit
):
    files = {"pom.xml": pom("shop", plugin(SUREFIRE, settings), parent=""), LABEL_TEST: test}
    assert "excludesFile" not in maven.arm(run_in(project, tmp_path, files, [unit]))["MAVEN_OPTS"]


@pytest.mark.parametrize(
    ("rest", "test", "named"),
    [
        ("", "class Helper {} class TestMore {}", ["-Dtest=LabelTest,TestMore"]),
        (plugin(SUREFIRE, "", "2.18.1"), "", ["-Dtest=LabelTest"]),
        ("<properties><v>2.19</v></properties>" + plugin(SUREFIRE, "", "${v}"), "", []),
        (plugin(SUREFIRE, "<includes/>"), "", []),
        ("<dependency><groupId>org.junit.jupiter</groupId></dependency>", "", []),
        ("", "class MoreTests {}", []),
    ],
)
def test_an_old_surefire_is_given_the_classes_by_name(project, tmp_path, rest, test, named):
    files = {"pom.xml": pom("shop", rest, parent=""), LABEL_TEST: test}
    options = maven.arm(run_in(project, tmp_path, files, [LABEL_TEST]))["MAVEN_OPTS"].split()
    assert [option for option in options if option.startswith("-Dtest=")] == named
