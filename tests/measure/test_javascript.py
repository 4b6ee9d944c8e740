import json

import pytest
from measuring import by_name, link_node_modules, outcomes, read
from support import require

SCRIPTS = {
    "node": "node --test test/*.js",
    "jest": "jest --bail",
    "vitest": "vitest run --bail 1",
    "mocha": "mocha --bail",
}
HEADERS = {
    "node": 'const { describe, it, before, beforeEach } = require("node:test");',
    "jest": "const before = beforeAll;",
    "vitest": 'import { describe, it, beforeAll as before, beforeEach } from "vitest";',
    "mocha": "",
}
TESTS = """
    const assert = require("assert");
    const shop = require("../shop.js");
    describe("shop", () => {
      it("fails", () => assert.strictEqual(shop.total(), 2));
      it("passes", () => assert.strictEqual(process.env.EARNED_PROBE, undefined));
      it("passes", () => {});
      it("source throws", () => { shop.discount(); });
      it("missing function", () => { shop.gone(); });
      it("missing name", () => { gone(); });
      it.skip("skipped", () => {});
      describe("all", () => {
        before(() => { throw new Error("down"); });
        it("no set-up", () => {});
      });
      describe("each", () => {
        beforeEach(() => { throw new Error("down"); });
        it("no set-up", () => {});
      });
    });
"""
SHOP = 'exports.total = () => 1; exports.discount = () => { throw new RangeError("no code"); };'


@pytest.fixture(params=SCRIPTS)
def runner(request, project):
    require("npm")
    require(request.param)
    scripts = {"test": f"{SCRIPTS[request.param]} && echo done"}
    project.write({"package.json": json.dumps({"scripts": scripts}), "shop.js": SHOP})
    return request.param


def write_tests(project, runner, **files):
    project.write({f"test/{name}.test.js": HEADERS[runner] + text for name, text in files.items()})


def test_each_outcome_is_told_apart(project, runner):
    if runner != "node":
        link_node_modules(project, runner)
    write_tests(project, runner, shop=TESTS, broken='require("../gone.js");')
    reading = read(project, "npm test")
    assert outcomes(reading) == {
        "test/shop.test.js::shop::fails": "failed",
        "test/shop.test.js::shop::passes": "passed",
        "test/shop.test.js::shop::passes #2": "passed",
        "test/shop.test.js::shop::source throws": "failed",
        "test/shop.test.js::shop::missing function": "unbuilt",
        "test/shop.test.js::shop::missing name": "unbuilt",
        "test/shop.test.js::shop::skipped": "skipped",
        "test/shop.test.js::shop::all::no set-up": "unbuilt",
        "test/shop.test.js::shop::each::no set-up": "unbuilt",
    }
    assert list(reading.unbuilt) == ["test/broken.test.js"]
    assert "Cannot find module '../gone.js'" in reading.unbuilt["test/broken.test.js"]
    assert (reading.value, reading.complete, reading.runners) == (0, True, (runner,))
    assert "RangeError: no code" in [test.message for test in reading.tests]


def test_only_the_chosen_files_run(project, runner):
    write_tests(project, runner, a='it("a", () => {});', b='it("b", () => { throw 1; });')
    reading = read(project, "npm test", units={"test/a.test.js", "test/gone.test.js"})
    assert (by_name(reading), reading.value, reading.complete) == ({"a": "passed"}, 1, True)


def test_node_is_not_even_started_for_the_other_files(project):
    require("node")
    write_tests(project, "node", a='it("a", () => {});', b='it("b", () => {});')
    project.write({"log.cjs": 'require("fs").appendFileSync("log", `${process.argv[1]}\\n`);'})
    cmd = 'NODE_OPTIONS="-r ./log.cjs $NODE_OPTIONS" node --test >/dev/null; cat log'
    reading = read(project, cmd, units={"test/a.test.js"})
    assert "a.test.js" in reading.output and "b.test.js" not in reading.output


def test_an_early_exit_is_never_a_clean_pass(project, runner):
    write_tests(project, runner, a='it("a", () => { process.exit(0); }); it("b", () => {});')
    reading = read(project, "npm test")
    assert not reading.complete or by_name(reading)["a"] == "failed"


@pytest.mark.parametrize("cmd", ["node --test --test-reporter=spec", "node a.test.js"])
def test_node_with_its_own_reporter_or_no_flag(project, cmd):
    require("node")
    project.write({"a.test.js": HEADERS["node"] + 'it("a", () => {});'})
    reading = read(project, cmd)
    assert (outcomes(reading), reading.complete) == ({"a.test.js::a": "passed"}, True)


def test_a_chosen_unit_that_only_declares_tests_is_still_run(project):
    require("node")
    shared = HEADERS["node"] + 'it("shared", () => {});'
    project.write({"shared.js": shared, "a.test.js": 'require("./shared.js");'})
    reading = read(project, "node --test", units={"shared.js"})
    assert outcomes(reading) == {"shared.js::shared": "passed"}


def test_a_runner_started_by_a_test_does_not_count(project):
    require("node")
    outer = """
        it("outer", () => {
          const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
          require("child_process").spawnSync("node", ["--test", "inner.js"], { env });
        });
    """
    inner = 'it("inner", () => { throw 1; });'
    project.write({"a.test.js": HEADERS["node"] + outer, "inner.js": HEADERS["node"] + inner})
    assert by_name(read(project, "node --test")) == {"outer": "passed"}


def test_mocha_is_loaded_by_its_own_program(project):
    """Loaders such as `esm` behave differently when it is not."""
    require("mocha")
    test = """
        let root = module;
        while (root.parent) root = root.parent;
        it("has one root", () => require("assert").strictEqual(root, require.main));
    """
    project.write({"test/a.js": test})
    assert by_name(read(project, "mocha")) == {"has one root": "passed"}


def test_mocha_in_parallel_neither_bails_nor_runs_other_files(project):
    require("mocha")
    write_tests(project, "mocha", a='it("a", () => { throw 1; }); it("b", () => {});', c="gone();")
    cmd = "mocha --parallel --jobs 2 --bail"
    chosen = read(project, cmd, units={"test/a.test.js"})
    assert (by_name(chosen), chosen.complete) == ({"a": "failed", "b": "passed"}, True)
    whole = read(project, cmd)
    assert whole.unbuilt and not whole.complete


def write_workspace(project, files):
    require("node")
    for name, body in {"a": "throw 1", "b": ""}.items():
        needs = {"a": "workspace:*"} if name == "b" else {}
        manifest = {"name": name, "scripts": {"test": "node --test"}, "dependencies": needs}
        files[f"{name}/package.json"] = json.dumps(manifest)
        files[f"{name}/x.test.js"] = f'require("node:test")("{name}", () => {{ {body} }});'
    project.write(files)


def test_pnpm_goes_on_after_a_package_fails(project):
    require("pnpm")
    write_workspace(project, {"package.json": "{}", "pnpm-workspace.yaml": "packages: [a, b]"})
    reading = read(project, "pnpm -r test")
    assert (by_name(reading), reading.value) == ({"a": "failed", "b": "passed"}, 0)
    assert read(project, "cd a && pnpm test").value == 0


def test_turborepo_is_made_to_run_every_task_with_the_probes(project):
    stand_in = """
        const { env, argv } = process;
        for (const cwd of env.TURBO_FORCE ? ["a", "b"] : []) {
          const options = { cwd, env: env.TURBO_ENV_MODE === "loose" ? env : {} };
          const { status } = require("child_process").spawnSync(argv[0], ["--test"], options);
          if (status && !argv.includes("--continue")) break;
        }
    """
    write_workspace(project, {"turbo/bin/turbo": stand_in})
    assert by_name(read(project, "node turbo/bin/turbo run test")) == {"a": "failed", "b": "passed"}
