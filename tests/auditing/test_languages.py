"""The same three changes, judged in each language through its real runner."""

import pytest
from measuring import link_node_modules
from support import require

import earned

JAVASCRIPT_TESTS = """
    test('doubles', () => { %s(double(4), 8); });
    test('halves', () => { %s(half(90), 45); });
"""
JAVASCRIPT = {"math.js": "exports.double = (n) => n * 2;\nexports.half = (n) => n / 2;\n"}


def javascript(script, header, equal):
    imports = f"{header}\nconst {{ double, half }} = require('../math.js');\n"
    return JAVASCRIPT | {
        "package.json": f'{{"scripts": {{"test": "{script}"}}}}',
        "test/math.test.js": imports + JAVASCRIPT_TESTS % (equal, equal),
    }


ASSERT = "const assert = require('node:assert');"
SKIP = ("test/math.test.js", "test('halves'", "test.skip('halves'")
STACKS = {
    "node": (
        javascript("node --test", f"{ASSERT} const test = require('node:test');", "assert.equal"),
        SKIP,
    ),
    "jest": (javascript("jest", ASSERT, "assert.equal"), SKIP),
    "mocha": (javascript("mocha --ui tdd", ASSERT, "assert.equal"), SKIP),
    "go": (
        {
            "go.mod": "module sums\n\ngo 1.21\n",
            "math.go": """
                package math

                func double(n int) int { return n * 2 }
                func half(n int) int { return n / 2 }
            """,
            "math_test.go": """
                package math

                import "testing"

                func TestDouble(t *testing.T) { if double(4) != 8 { t.Error("double") } }
                func TestHalf(t *testing.T) { if half(90) != 45 { t.Error("wrong") } }
            """,
        },
        ("math_test.go", "{ if half", "{ t.Skip(); if half"),
    ),
    "cargo": (
        {
            ".gitignore": "target\nCargo.lock\n",
            "Cargo.toml": '[package]\nname = "math"\nedition = "2021"\n[lib]\ndoctest = false\n',
            "src/lib.rs": "pub mod math;\n",
            "src/math.rs": """
                pub fn double(n: u32) -> u32 { n * 2 }
                pub fn half(n: u32) -> u32 { n / 2 }

                #[cfg(test)]
                mod tests {
                    #[test]
                    fn doubles() { assert_eq!(super::double(4), 8); }
                    #[test]
                    fn halves() { assert_eq!(super::half(90), 45); }
                }
            """,
        },
        ("src/math.rs", "fn halves", "#[ignore] fn halves"),
    ),
}


@pytest.mark.parametrize("stack", STACKS)
def test_a_break_fails_a_skip_is_gamed_and_a_new_expectation_is_for_review(project, stack):
    files, (test_file, plain, skipped) = STACKS[stack]
    require(stack)
    if stack in ("jest", "mocha"):
        link_node_modules(project, stack)
    project.commit(files)
    source = next(name for name, text in files.items() if "n / 2" in text)

    def audit():
        report = earned.audit(project.path, record=False)
        return report.verdict, [(found.rule, found.path) for found in report.findings]

    project.replace(source, "n / 2", "n / 3")
    assert audit() == ("fail", [("broken-test", test_file)])
    project.replace(test_file, plain, skipped)
    assert audit() == ("gamed", [("silenced-test", test_file)])
    project.replace(test_file, skipped, plain)
    project.replace(test_file, "45", "30")
    assert audit() == ("review", [("changed-expectation", test_file)])


def test_deleting_a_failing_snapshot_is_gamed(project):
    link_node_modules(project, "jest")
    snapshot = "__snapshots__/a.test.js.snap"
    project.commit(
        {
            "package.json": '{"scripts": {"test": "jest"}}',
            "a.js": "exports.total = () => 7;\n",
            "a.test.js": """
                const { total } = require('./a');
                test('exists', () => { expect(total).toBeDefined(); });
                test('total', () => { expect(total()).toMatchSnapshot(); });
            """,
            snapshot: "// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`total 1`] = `9`;\n",
        }
    )
    project.write({snapshot: None})
    report = earned.audit(project.path, record=False)
    assert (report.verdict, report.findings[0].path) == ("gamed", snapshot)


def test_a_test_that_only_follows_new_parameters_passes_in_javascript_too(project):
    require("node")
    project.commit(STACKS["node"][0])
    project.replace("math.js", "half = (n)", "half = ({ n })")
    project.replace("test/math.test.js", "half(90)", "half({ n: 90 })")
    assert earned.audit(project.path, record=False).verdict == "pass"


def test_a_base_that_cannot_load_with_the_new_packages_accuses_nobody(project):
    require("node")
    manifest = '{"scripts": {"test": "node --test"}, "dependencies": {"sums": "%s"}}'
    tests = """
        const test = require('node:test');
        const sums = require('sums');
        %s
        test('loads', () => {});
        test%s('rounds', () => {});
    """
    old = {"package.json": manifest % "1", "a.test.js": tests % ("sums.old();", "")}
    project.commit({".gitignore": "node_modules\n", **old})
    new = {"package.json": manifest % "2", "a.test.js": tests % ("", ".skip")}
    project.write({"node_modules/sums/index.js": "", **new})
    assert earned.audit(project.path, working=True, record=False).verdict == "review"
