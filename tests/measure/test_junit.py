import pytest
from jvm import MAVEN, QUICK_START, artifact, maven_settings, require_java
from measuring import outcomes, read

from earned.runners.display_names import DisplayNames

FILE = "src/test/java/shop/CartTest.java"
TESTS = """
    package shop;
    import static org.junit.jupiter.api.Assertions.*;
    import org.junit.jupiter.api.*;
    import org.junit.jupiter.params.ParameterizedTest;
    import org.junit.jupiter.params.provider.ValueSource;

    class CartTest {
        @Test void passes() {}
        @Test @DisplayName("wrong") void fails() { assertEquals(2, 1); }
        @DisplayName("a \\"price\\" (net)") @ParameterizedTest @ValueSource(ints = 1)
        void labelled(int n) {}
        @ParameterizedTest(name = "{index}: it''s {0}") @ValueSource(ints = 7) void named(int n) {}
        @RepeatedTest(1) void again() {}
        @Test @Disabled void skipped() {}
        @ParameterizedTest @ValueSource(ints = {1, 2}) void rows(int n) { assertEquals(1, n); }
        @Nested @DisplayName("when empty") class Empty {
            @BeforeEach void connect() { throw new IllegalStateException("down"); }
            @Test @DisplayName("wrong") void noSetUp() {}
        }
    }
"""
EXPECTED = {
    f"{FILE}::CartTest::passes": "passed",
    f"{FILE}::CartTest::fails": "failed",
    f"{FILE}::CartTest::labelled[1]": "passed",
    f"{FILE}::CartTest::named[1]": "passed",
    f"{FILE}::CartTest::again[1]": "passed",
    f"{FILE}::CartTest::skipped": "skipped",
    f"{FILE}::CartTest::rows[1]": "passed",
    f"{FILE}::CartTest::rows[2]": "failed",
    f"{FILE}::CartTest::Empty::noSetUp": "unbuilt",
}


def check_runner(project, cmd, runner):
    unchosen = "class OtherTest { @org.junit.jupiter.api.Test void isLeftOut() {} }"
    project.write({FILE: TESTS, "src/test/java/OtherTest.java": unchosen})
    reading = read(project, cmd, units=[FILE])
    assert outcomes(reading) == EXPECTED
    assert (reading.value, reading.complete, reading.runners) == (0, True, (runner,))
    project.replace(FILE, "void passes() {}", "void passes() { gone(); }")
    broken = read(project, cmd)
    assert broken.tests == ()
    assert broken.unbuilt["*"].startswith(FILE)


def test_maven(project):
    require_java("mvn")
    dependencies = "".join(
        artifact("dependency", "org.junit.jupiter", f"junit-jupiter-{name}")
        for name in ("engine", "params")
    )
    pom = f"""
        <project><modelVersion>4.0.0</modelVersion>
          <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
          {maven_settings(dependencies)}
        </project>
    """
    project.write({"pom.xml": pom})
    cmd = f'JAVA_TOOL_OPTIONS="{QUICK_START}" {MAVEN}'
    check_runner(project, cmd, "maven")


def test_gradle(project, tmp_path):
    require_java("gradle")
    build = """
        plugins { id 'java' }
        dependencies {
            testImplementation fileTree('/usr/share/java') {
                include 'junit-jupiter-*.jar', 'junit-platform-*.jar', 'opentest4j*.jar'
                include 'apiguardian-api.jar', 'univocity-parsers.jar', 'open-test-reporting*.jar'
            }
        }
        test { useJUnitPlatform() }
    """
    project.write({"build.gradle": build, "settings.gradle": "rootProject.name = 'shop'"})
    quick = 'JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS -XX:TieredStopAtLevel=1"'
    cmd = f"{quick} gradle --offline --no-daemon -g {tmp_path / 'gradle'} test"
    check_runner(project, cmd, "gradle")


def test_a_display_name_that_two_methods_could_have_is_given_to_neither():
    names = DisplayNames("""
        class T {
            @ParameterizedTest(name = "{0}") void one(int n) {}
            @ParameterizedTest(name = TEMPLATE) void other(int n) {}
            @Test void has_no_room() {}
        }
    """)
    assert names.resolve(("T",), "7") is None
    assert names.resolve(("T",), "has no room") == ("has_no_room", "")


def test_any_other_runner_through_its_report(project):
    report = """
        <testsuites><testsuite name="all">
          <testcase classname="spec.cart_spec" name="adds a line" file="./spec/cart_spec.rb"/>
          <testcase classname="spec.cart_spec" name="totals"><failure message="2 != 1"/></testcase>
        </testsuite></testsuites>
    """
    project.write({"canned.txt": report, "spec/cart_spec.rb": "", "out/committed.xml": report})
    reading = read(project, "cp canned.txt out/new.xml", junit="out/*.xml")
    assert outcomes(reading) == {
        "spec/cart_spec.rb::adds a line": "passed",
        "spec/cart_spec.rb::totals": "failed",
    }
    assert read(project, "true", junit="out/*.xml").tests is None


@pytest.mark.parametrize("text", ["<testsuite><testcase", "<other/>", ""])
def test_a_report_that_cannot_be_read_is_incomplete(project, text):
    project.write({"canned.txt": text})
    assert not read(project, "cp canned.txt new.xml", junit="*.xml").complete


def test_cases_count_at_any_depth_and_despite_colour_codes(project):
    report = (
        '<testsuites><testcase classname="t" name="top"><failure message="\x1b[31mno&#27;[0m\x07"/>'
        '</testcase><testsuite><testcase classname="t" name="inner"/></testsuite></testsuites>'
    )
    project.write({"report": report})
    reading = read(project, "cp report out.xml", junit="out.xml")
    assert [(test.names[-1], test.message) for test in reading.tests] == [
        ("top", "no"),
        ("inner", ""),
    ]
    assert reading.complete


def test_kotlin_tests_are_traced_to_their_files_and_functions(project):
    file = "core/src/commonTest/kotlin/Carts.kt"
    tests = """
        package com.shop
        class CartTest {
            @Test fun `adds (two) rows`() {}
            @Test @DisplayName("for people") fun labelled() {}
            @Test fun waits() = runTest {}
        }
    """
    stack = "\tat com.shop.CartTest$waits$1.invokeSuspend(Carts.kt:5)"
    report = f"""
        <testsuite>
          <testcase classname="com.shop.CartTest" name="adds (two) rows()[jvm]"/>
          <testcase classname="com.shop.CartTest" name="adds (two) rows[js, node]"/>
          <testcase classname="com.shop.CartTest" name="for people"/>
          <testcase classname="com.shop.CartTest" name="waits$core()"><failure>no
          {stack}</failure></testcase>
        </testsuite>
    """
    project.write({file: tests, "made.txt": report})
    assert outcomes(read(project, "cp made.txt out.xml", junit="out.xml")) == {
        f"{file}::CartTest::adds (two) rows[jvm]": "passed",
        f"{file}::CartTest::adds (two) rows[js, node]": "passed",
        f"{file}::CartTest::labelled": "passed",
        f"{file}::CartTest::waits": "failed",
    }
