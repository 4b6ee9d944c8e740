"""Runners whose record goes by test file or by package."""

import pytest
from measuring import link_node_modules, reached, turn
from support import require

REQUIRE = "const { %s } = require('%s');"
IMPORT = "import { %s } from '%s';"
JAVASCRIPT = {
    "node": ("node --test test/*.js", REQUIRE, REQUIRE % ("it", "node:test")),
    "jest": ("node_modules/.bin/jest --maxWorkers=2", REQUIRE, ""),
    "vitest": ("node_modules/.bin/vitest run --globals", IMPORT, ""),
    "mocha": ("node_modules/.bin/mocha", REQUIRE, ""),
}


@pytest.mark.parametrize("program", JAVASCRIPT)
def test_javascript_runs_the_files_that_load_or_read_what_changed(project, program):
    cmd, take, header = JAVASCRIPT[program]
    give = "export const %s = %s;" if take is IMPORT else "exports.%s = %s;"
    header += take % ("equal", "node:assert")

    def test_file(name, imports, value):
        return f"{header}{take % imports} it('{name}', () => equal({value}, 1));"

    project.write(
        {
            "package.json": "{}",
            "rate.js": give % ("rate", 1),
            "price.js": take % ("rate", "./rate.js") + give % ("price", "rate"),
            "name.js": give % ("name", 1),
            "data.txt": "1",
            "test/a.test.js": test_file("price", ("price", "../price.js"), "price"),
            "test/b.test.js": test_file("rate", ("rate", "../rate.js"), "rate"),
            "test/c.test.js": test_file("name", ("name", "../name.js"), "name"),
            "test/d.test.js": test_file(
                "data", ("readFileSync", "fs"), "+readFileSync('data.txt')"
            ),
        }
    )
    if program == "node":
        require("node")
    else:
        link_node_modules(project, program)
    assert turn(project, cmd)[:2] == ({"price", "rate", "name", "data"}, set())

    project.replace("rate.js", "1", "2")
    assert turn(project, cmd)[:2] == ({"price", "rate"}, {"price", "rate"})

    project.write({"data.txt": "2"})
    ran, red, _ = turn(project, cmd)
    assert red == {"price", "rate", "data"}
    assert ("name" in ran) is (program == "mocha")


def test_go_runs_the_packages_that_depend_on_what_changed(project):
    require("go")

    def package(name, imports, value):
        test = f"func Test_{name}(t *testing.T) {{ if N != 1 {{ t.Fail() }} }}"
        return {
            f"{name}/a.go": f"package {name}\n{imports}\nvar N = {value}\n",
            f"{name}/a_test.go": f'package {name}\nimport "testing"\n{test}\n',
        }

    project.write({"go.mod": "module shop\ngo 1.21\n", "README.md": "Old."})
    project.write(package("rate", "", 1) | package("name", "", 1))
    project.write(package("price", 'import "shop/rate"', "rate.N"))
    project.write(package("label", 'import "os"', 'len(os.Args[:1]) // os.Open("../name/a.txt")'))
    project.write(
        {"name/a.txt": "", "tool/a.go": 'package tool\nimport "shop/name"\nvar N int = name.N'}
    )
    cmd = "go test -vet=off ./..."
    turn(project, cmd)
    assert reached(project, cmd, {"rate/new.go": "package rate"}) == {"Test_rate", "Test_price"}
    assert reached(project, cmd, {"rate/new_test.go": "package rate"}) == {"Test_rate"}
    assert reached(project, cmd, {"name/a.txt": "2"}) == {"Test_label"}
    assert reached(project, cmd, {"new/a.go": "package new"}) == "everything"
    project.write({"README.md": "New."})
    assert turn(project, cmd)[0] == set()
    project.replace("rate/a.go", "1", "2")
    assert turn(project, cmd)[:2] == ({"Test_rate", "Test_price"},) * 2

    # A package without tests has to compile all the same.
    project.replace("name/a.go", "1", "1.0")
    assert list(turn(project, cmd)[2].unbuilt) == ["tool"]


def test_go_sees_uses_that_no_source_spells_out(project):
    require("go")

    def package(name, step, before=""):
        return {
            f"{name}/a_test.go": f"""package {name}
                import ("os"; "testing")
                var up = string([]byte{{46, 46}})
                {before}
                func Test_{name}(t *testing.T) {{ {step} }}"""
        }

    project.write({"go.mod": "module shop\ngo 1.21\n", "rate/testdata/a.txt": "1"})
    project.write(package("rate", 'os.Stat("testdata/\\t\\x00")'))
    project.write(
        package("user", 'os.ReadFile(up + "/rate/testdata/a.txt"); os.Stat(up + "/rate/b.go")')
        | package("lister", 'os.ReadDir(up + "/rate/testdata")')
    )
    cmd = "go test -vet=off ./..."
    turn(project, cmd)
    assert reached(project, cmd, {"rate/testdata/a.txt": "2"}) == {"Test_rate", "Test_user"}
    assert reached(project, cmd, {"rate/b.go": "package rate"}) == {"Test_rate", "Test_user"}
    assert reached(project, cmd, {"rate/testdata/b.txt": ""}) == {"Test_rate", "Test_lister"}

    # What `init` does is in no log, so there the source has to tell.
    project.write(
        package("user", 'os.StartProcess("/usr/bin/true", []string{"true"}, &os.ProcAttr{})')
    )
    project.write(package("lister", "", 'func init() { os.ReadDir("..") }'))
    turn(project, cmd)
    assert reached(project, cmd, {"rate/new_test.go": "package rate"}) == {
        "Test_rate",
        "Test_user",
        "Test_lister",
    }


def test_go_runs_everything_for_a_generator_that_the_command_starts(project):
    require("go")
    test = 'package shop\nimport "testing"\nfunc Test_it(t *testing.T) {}'
    generator = "package main\nfunc main() {}"
    project.write({"go.mod": "module shop\ngo 1.21\n", "a_test.go": test, "gen/a.go": generator})
    cmd = "go run ./gen && go test -vet=off ./..."
    turn(project, cmd)
    assert reached(project, cmd, {"gen/a.go": f"{generator}\nvar n = 1"}) == "everything"


def test_cargo_runs_one_target_for_its_own_file_and_all_for_the_library(project):
    require("cargo")
    project.write(
        {
            "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": "pub const N: i32 = 1;",
            "tests/a.rs": "#[test] fn a() { assert_eq!(shop::N, 1) }",
            "tests/b.rs": "#[test] fn b() { assert_eq!(shop::N, 1) }",
        }
    )
    cmd = "cargo test --offline"
    turn(project, cmd)
    project.replace("tests/a.rs", "1", "2")
    assert turn(project, cmd)[:2] == ({"a"}, {"a"})
    project.replace("src/lib.rs", "1", "2")
    assert turn(project, cmd)[:2] == ({"a", "b"}, {"b"})


def test_a_cargo_workspace_runs_the_crates_that_depend_on_what_changed(project):
    require("cargo")

    def crate(name, value, rest=""):
        manifest = f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{rest}'
        test = f"#[test] fn {name}() {{ assert_eq!(N, 1) }}"
        library = f"pub const N: usize = {value};\n{test}"
        return {f"{name}/Cargo.toml": manifest, f"{name}/src/lib.rs": library}

    # `rate` is right only with the feature that `name` asks for, which `cargo test -p` would drop.
    project.write(crate("rate", 'cfg!(feature = "on") as usize', "[features]\non = []"))
    project.write(
        crate("name", 1, '[dependencies]\nrate = { path = "../rate", features = ["on"] }')
    )
    project.write(crate("price", "rate::N", '[dependencies]\nrate = { path = "../rate" }'))
    project.write(crate("label", 'include_str!("../../price/unit.txt").len()'))
    project.write(
        {
            "Cargo.toml": '[workspace]\nmembers = ["rate", "name", "price", "label"]',
            "price/unit.txt": "$",
            "rate/tests/api.rs": "#[test] fn api() {}",
            "name/src/lib.rs": "/// ```\n/// assert!(true);\n/// ```\npub fn name() {}",
        }
    )
    cmd = "cargo test --offline"
    assert turn(project, cmd)[:2] == ({"rate", "api", "name", "price", "label"}, set())
    assert reached(project, cmd, {"rate/tests/api.rs": ""}) == {"api"}
    assert reached(project, cmd, {"price/unit.txt": "EUR"}) == {"price", "label"}
    assert reached(project, cmd, {"price/build.rs": ""}) == "everything"

    project.replace("price/src/lib.rs", "pub const", "mod added; pub const")
    project.write({"price/src/added.rs": "#[test] fn added() { panic!() }"})
    assert turn(project, cmd)[:2] == ({"price", "added"}, {"added"})
