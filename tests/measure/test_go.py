import pytest
from measuring import outcomes, read, store_of
from support import require

from earned.config.detection import detect_metrics

TESTS = """
    package shop
    import "testing"
    func TestRows(t *testing.T) {
        t.Run("a b", func(t *testing.T) { t.Errorf("got 1, want 2") })
        t.Run("c", func(t *testing.T) {})
    }
    func TestSkipped(t *testing.T) { t.Skip("later") }
"""
PASSING = 'package tax\nimport "testing"\nfunc TestTax(t *testing.T) {}\n'


@pytest.fixture(autouse=True)
def module(project):
    require("go")
    project.write({"go.mod": "module example.test/shop\ngo 1.21\n", "tax/tax_test.go": PASSING})


def test_each_outcome_is_told_apart(project):
    broken = 'package old\nimport "testing"\nfunc TestOld(t *testing.T) { gone() }\n'
    project.write({"shop_test.go": TESTS, "old/old_test.go": broken, "doc/doc.go": "package doc"})
    reading = read(project, "go test -failfast $(go list ./...)")
    assert outcomes(reading) == {
        ".::TestRows": "failed",
        ".::TestRows[a_b]": "failed",
        ".::TestRows[c]": "passed",
        ".::TestSkipped": "skipped",
        "tax::TestTax": "passed",
    }
    assert reading.unbuilt == {"old": "old/old_test.go:3:30: undefined: gone"}
    assert (reading.value, reading.complete) == (0, True)
    assert reading.tests[0].message == "shop_test.go:4: got 1, want 2"
    assert "--- FAIL: TestRows" in reading.output and '"Action"' not in reading.output

    narrowed = read(project, "go test ./...", units={"tax", "gone"})
    assert (outcomes(narrowed), narrowed.value) == ({"tax::TestTax": "passed"}, 1)


def test_coverage_of_a_package_without_tests_is_complete(project):
    project.write({"a/a.go": "package a\nfunc F() {}", "b/b.go": "package b\nfunc F() { F() }"})
    reading = read(project, "go test -cover ./...")
    assert (outcomes(reading), reading.complete) == ({"tax::TestTax": "passed"}, True)


@pytest.mark.parametrize(
    "body",
    ["func TestMain(*testing.M) { os.Exit(0) }", "func TestA(*testing.T) { panic(os.Args) }"],
)
def test_an_early_exit_is_incomplete(project, body):
    project.write({"tax/a_test.go": f'package tax\nimport ("os"; "testing")\n{body}\n'})
    reading = read(project, "go test ./...")
    assert not reading.complete
    assert "tax::TestTax" not in outcomes(reading)


def test_every_module_of_a_workspace_is_detected_and_one_can_be_chosen(project):
    tagged = "//go:build slow\n" + PASSING
    project.write({"go.work": "go 1.21\nuse (\n.\n./other\n)\n", "other/slow/a_test.go": tagged})
    project.write({"other/go.mod": "module example.test/other\n", "other/a_test.go": PASSING})
    [metric] = detect_metrics(store_of(project).working())
    assert sorted(outcomes(read(project, metric.cmd))) == ["other::TestTax", "tax::TestTax"]
    chosen = read(project, "go -C other test -tags slow ./...", units={"other", "other/slow"})
    assert sorted(outcomes(chosen)) == ["other/slow::TestTax", "other::TestTax"]
