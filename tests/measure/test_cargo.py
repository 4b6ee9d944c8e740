import pytest
from measuring import outcomes, read
from support import require

CARGO = "cargo test --offline --quiet"
MANIFEST = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
LIBRARY = """
    /// ```
    /// assert_eq!(my_shop::total(), 1);
    /// ```
    /// ```
    /// my_shop::gone();
    /// ```
    pub fn total() -> u32 { 1 }

    #[cfg(test)]
    mod tests {
        #[test] fn fails() { assert_eq!(super::total(), 2); }
        #[test] #[should_panic] fn panics() { panic!() }
        #[test] #[ignore = "later"] fn ignored() {}
    }
"""


@pytest.fixture(autouse=True)
def package(project):
    require("cargo")
    project.write({"Cargo.toml": MANIFEST.format("my-shop"), "src/lib.rs": ""})


def test_each_outcome_is_told_apart_past_a_target_that_does_not_build(project):
    project.write(
        {
            "src/lib.rs": LIBRARY,
            "tests/good.rs": "#[test] fn passes() {}",
            "tests/old.rs": "#[test] fn old() { my_shop::gone(); }",
        }
    )
    reading = read(project, CARGO)
    assert outcomes(reading) == {
        "src/lib.rs::total (doctest)": "passed",
        "src/lib.rs::total (doctest) #2": "unbuilt",
        "src/lib.rs::tests::fails": "failed",
        "src/lib.rs::tests::panics": "passed",
        "src/lib.rs::tests::ignored": "skipped",
        "tests/good.rs::passes": "passed",
    }
    assert list(reading.unbuilt) == ["tests/old.rs"]
    assert "cannot find function `gone`" in reading.unbuilt["tests/old.rs"]
    assert (reading.value, reading.complete) == (0, True)

    narrowed = read(project, CARGO, units={"tests/good.rs"}, fresh=True)
    assert (outcomes(narrowed), narrowed.value) == ({"tests/good.rs::passes": "passed"}, 1)
    assert "Compiling" not in narrowed.output


def test_an_early_exit_is_incomplete_and_a_broken_library_builds_nothing(project):
    project.write({"src/lib.rs": "#[test] fn leaves() { std::process::exit(0) }"})
    reading = read(project, CARGO)
    assert (reading.value, reading.complete) == (1, False)
    project.write({"src/lib.rs": "fn broken( {"})
    assert list(read(project, CARGO).unbuilt) == ["*"]


def test_a_workspace_keeps_targets_of_one_name_apart(project):
    files = {"Cargo.toml": '[workspace]\nmembers = ["a", "b"]\nresolver = "2"', "src/lib.rs": None}
    for name, holds in (("a", "true"), ("b", "false")):
        files[f"{name}/Cargo.toml"] = MANIFEST.format(name)
        files[f"{name}/src/lib.rs"] = f"//! ```\n//! assert!({holds});\n//! ```"
        files[f"{name}/tests/api.rs"] = f"#[test] fn holds() {{ assert!({holds}) }}"
    project.write(files)
    assert outcomes(read(project, CARGO)) == {
        "a/src/lib.rs:: (doctest)": "passed",
        "a/tests/api.rs::holds": "passed",
        "b/src/lib.rs:: (doctest)": "failed",
        "b/tests/api.rs::holds": "failed",
    }


def test_nextest(project):
    require("cargo-nextest")
    project.write({"src/lib.rs": LIBRARY, "tests/api.rs": "#[test] fn passes() {}"})
    cmd = "cargo nextest run --offline --fail-fast --status-level fail --retries 1"
    reading = read(project, cmd)
    assert outcomes(reading) == {
        "src/lib.rs::tests::fails": "failed",
        "src/lib.rs::tests::panics": "passed",
        "src/lib.rs::tests::ignored": "skipped",
        "tests/api.rs::passes": "passed",
    }
    assert (reading.value, reading.complete) == (0, True)
    assert reading.tests[0].message.endswith("right: 2")
    project.write({"tests/api.rs": "fn old() { my_shop::gone(); }"})
    assert "cannot find function `gone`" in read(project, cmd).unbuilt["*"]
