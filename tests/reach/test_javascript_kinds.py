"""Changes that break a JavaScript test by a route that is easy to overlook.

Each kind has a folder, with one test that `value` is 1. A runner is started twice: to record them
all, and to show that every change does break its test.
"""

import json
import subprocess
from typing import NamedTuple

import pytest
from measuring import link_node_modules, reached, read, store_of, turn
from support import require

from earned.config.settings import Config, Metric
from earned.measure.measurer import Measurer


class Kind(NamedTuple):
    runners: str
    test: str
    files: dict[str, str]
    change: dict[str, str | None]


def one_to_two(runners, test, path, text, others=None):
    return Kind(runners, test, {path: text, **(others or {})}, {path: text.replace("1", "2")})


TAKE_F = "import { f } from './index.mjs'; const value = f();"
REQUIRE_F = "const value = require('./a').f();"
HEIR = "import { B } from './base.mjs'; export class A extends B"
KINDS = {
    "barrel": one_to_two(
        "node vitest",
        TAKE_F,
        "a.mjs",
        "export function f() { return 1 }",
        {"index.mjs": "export * from './a.mjs'"},
    ),
    "unnamed_function": one_to_two(
        "node vitest",
        "import f from './a.mjs'; const value = f();",
        "a.mjs",
        "export default () => 1",
    ),
    "renamed_constant": one_to_two(
        "node",
        TAKE_F,
        "a.mjs",
        "export const n = 1",
        {
            "b.mjs": "export { n as m } from './a.mjs'",
            "index.mjs": "import { m as k } from './b.mjs'; export const f = () => k",
        },
    ),
    "namespace": Kind(
        "node",
        "import * as all from './index.mjs'; const value = Object.keys(all).length;",
        {"index.mjs": "export * from './a.mjs'", "a.mjs": "export const a = 0"},
        {"a.mjs": "export const a = 0; export const b = 0"},
    ),
    "folder_of_a_package": Kind(
        "vitest",
        "import f from './shop'; const value = f.length;",
        {"shop/package.json": '{"main": "a.js"}', "shop/a.js": "export default function f(a) {}"},
        {"shop/a.js": "export default function f(a, b) {}"},
    ),
    "dropped_export": Kind(
        "node",
        "import './b.mjs'; const value = 1;",
        {"a.mjs": "export const gone = 0", "b.mjs": "import { gone } from './a.mjs'"},
        {"a.mjs": "export const other = 0"},
    ),
    "computed_import": one_to_two(
        "node",
        "const { ['dig' + 'it']: value } = await import(`./${'a'}.mjs`);",
        "a.mjs",
        "export const digit = 1",
    ),
    "runs_on_load": one_to_two(
        "jest node",
        "const value = require('./a').n;",
        "a.js",
        "function f() { return 1 } exports.n = f()",
    ),
    "method": one_to_two(
        "jest",
        "const value = new (require('./a'))().n;",
        "a.js",
        "module.exports = class A { get n() { return 1 } }",
    ),
    "text_of_a_function": one_to_two(
        "jest node",
        r"const value = +/\d/.exec(require('./a').f);",
        "a.js",
        "exports.f = function f() { return 1 }",
    ),
    "loaded_and_read": one_to_two(
        "jest node",
        "require('./a'); const text = require('fs').readFileSync(`${__dirname}/a.js`);"
        r"const value = +/\d/.exec(text);",
        "a.js",
        "exports.f = () => {} // 1",
    ),
    "raw_import": one_to_two(
        "vitest",
        r"import text from './a.ts?raw'; const value = +/\d/.exec(text);",
        "a.ts",
        "export type N = 1",
    ),
    "no_longer_compiles": Kind(
        "jest",
        REQUIRE_F,
        {"a.js": "exports.f = () => 1; function g() { let a }"},
        {"a.js": "exports.f = () => 1; function g() { let a; let a }"},
    ),
    "shadowed_index": Kind(
        "jest node",
        REQUIRE_F,
        {"a/index.js": "exports.f = () => 1"},
        {"a.js": "exports.f = () => 2"},
    ),
    "optional_module": Kind(
        "jest",
        "let value = 1; try { value = require('./local') } catch {}",
        {},
        {"local.js": "module.exports = 2"},
    ),
    "sought_file": Kind(
        "jest node",
        "const value = 1 + require('fs').existsSync(`${__dirname}/` + 'FL' + 'AG');",
        {},
        {"FLAG": ""},
    ),
    "glob_import": Kind(
        "vitest",
        "const value = Object.keys(import.meta.glob('./pages/*')).length;",
        {"pages/one.js": ""},
        {"pages/two.js": ""},
    ),
    "removed_module": Kind("jest", REQUIRE_F, {"a.js": "exports.f = () => 1"}, {"a.js": None}),
    "new_mock": Kind(
        "jest",
        "jest.mock('./a'); const value = require('./a').f() ?? 1;",
        {"a.js": "exports.f = () => 0"},
        {"__mocks__/a.js": "exports.f = () => 2"},
    ),
    "set_up_file": one_to_two(
        "jest", "const value = n;", "prepare.js", "function f() { return 1 } globalThis.n = f()"
    ),
    "global_set_up": one_to_two(
        "vitest",
        "import './prepare.mjs'; const value = +process.env.N;",
        "prepare.mjs",
        "export function setup() { process.env.N = '1' }",
    ),
    "table_with_a_call": one_to_two(
        "node",
        TAKE_F,
        "a.mjs",
        "export const t = { made: Date.now(), n: 1 }",
        {"index.mjs": "import { t } from './a.mjs'; export const f = () => t.n"},
    ),
    "overriding_method": Kind(
        "node",
        "import { a } from './index.mjs'; const value = a.f();",
        {
            "base.mjs": "export class B { f() { return 1 } }",
            "a.mjs": f"{HEIR} {{}}",
            "index.mjs": "import { A } from './a.mjs'; export const a = new A()",
        },
        {"a.mjs": f"{HEIR} {{ f() {{}} }}"},
    ),
    "version": one_to_two(
        "jest",
        "const value = +require('./package.json').version;",
        "package.json",
        '{"version": "1"}',
    ),
}
# These concern every test file.
WIDE = {"new_mock", "set_up_file", "global_set_up"}
RUNNERS = {
    "node": ("node --test */*.test.*js", {}),
    "jest": (
        "node_modules/.bin/jest -i",
        {"jest.config.json": '{"setupFiles": ["./set_up_file/prepare.js"]}'},
    ),
    "vitest": (
        "node_modules/.bin/vitest run --pool threads .test",
        {"vitest.config.mjs": "export default {test: {globalSetup: 'global_set_up/prepare.mjs'}}"},
    ),
}


def checking(runner, name, code):
    """The path and the text of a test file."""
    is_module = runner == "vitest" or "import" in code
    source = {"node": "node:test", "vitest": "vitest"}.get(runner)
    header = "import { it } from '%s';" if is_module else "const { it } = require('%s');"
    test = f"it('{name}', () => {{ if (value !== 1) throw new Error(value) }});"
    path = f"{name}/it.test.{'mjs' if is_module else 'js'}"
    return {path: f"{header % source if source else ''}\n{code}\n{test}\n"}


def prepare(project, runner):
    if runner == "node":
        require("node")
    else:
        link_node_modules(project, runner)
    project.write({"package.json": "{}"})


def changed(tree, files):
    write = tree.store.write_file
    entries = {path: None if text is None else write(text.encode()) for path, text in files.items()}
    return tree.edited(entries)


def in_folder(name, files):
    return {f"{name}/{path}": text for path, text in files.items()}


@pytest.mark.parametrize("runner", RUNNERS)
def test_each_change_selects_the_test_that_it_breaks(project, runner):
    cmd, settings = RUNNERS[runner]
    kinds = {name: kind for name, kind in KINDS.items() if runner in kind.runners.split()}
    prepare(project, runner)
    project.write(settings | checking(runner, "bystander", "const value = 1;"))
    for name, kind in kinds.items():
        project.write(in_folder(name, kind.files) | checking(runner, name, kind.test))
    store, metric = store_of(project), Metric(name="tests", cmd=cmd, extract="exit")
    broken = base = store.working()
    with Measurer(store, Config()) as measurer:
        before = measurer.read(base, metric, cell="base")
        assert before.value == 1, before.output
        for name, kind in kinds.items():
            change = in_folder(name, kind.change)
            affected = measurer.affected(base, changed(base, change), metric)
            selected = {test.names[-1] for test in before.tests if test in affected}
            assert name in selected
            assert ("bystander" in selected) is (name in WIDE), (name, affected.everything_because)
            broken = changed(broken, change)
        after = measurer.read(broken, metric, cell="head")
    assert {test.names[-1] for test in after.tests if not test.outcome.red} == {"bystander"}


@pytest.mark.parametrize("runner", RUNNERS)
def test_of_the_files_that_load_a_module_only_those_that_enter_the_function_run(project, runner):
    prepare(project, runner)
    cmd = RUNNERS[runner][0]
    if runner == "jest":
        give, take = "exports.%s = () => 1;", "const { %s } = require('../a.js');"
    else:
        give, take = "export const %s = () => 1;", "import { %s } from '../a.mjs';"
    module = "a.js" if runner == "jest" else "a.mjs"
    # Jest opens the file again, to show the line that warned.
    project.write({module: "\n".join([give % "f", give % "g", "console.warn('Hello');"])})
    # Under Jest, all but the first to load the module get code that was compiled for another.
    for test, name in {"f": "f", "f2": "f", "g": "g", "g2": "g"}.items():
        project.write(checking(runner, test, f"{take % name} const value = {name}();"))
    turn(project, cmd)
    store, metric = store_of(project), Metric(name="tests", cmd=cmd, extract="exit")
    with Measurer(store, Config()) as measurer:
        entering = measurer.tests_running(store.working(), metric, module, line=2)
    assert {id.rpartition("::")[2] for id in entering} == {"g", "g2"}
    project.replace(module, "g = () => 1", "g = () => 2")
    project.write({"unused.js": "", "package.json": '{"version": "2.0.0"}'})
    assert turn(project, cmd)[:2] == ({"g", "g2"}, {"g", "g2"})


def test_a_module_that_came_quietly_is_known_to_be_loaded_by_tests_that_were_carried_over(project):
    prepare(project, "node")
    cmd = RUNNERS["node"][0]
    project.write({"index.mjs": "export const n = 1;"})
    for name in "ab":
        project.write(checking("node", name, "import { n as value } from '../index.mjs';"))
    turn(project, cmd)
    project.write({"new.mjs": "export const m = 0;"})
    project.replace("index.mjs", ";", "; export { m } from './new.mjs';")
    assert len(turn(project, cmd)[0]) == 1
    project.write({"new.mjs": "export const m = 0; globalThis.Error = TypeError;"})
    assert turn(project, cmd)[0] == {"a", "b"}


def test_source_counts_that_an_earlier_step_builds_into_a_committed_file(project):
    prepare(project, "node")
    cmd = f"cp source.mjs built.mjs && {RUNNERS['node'][0]}"
    project.write(dict.fromkeys(("source.mjs", "built.mjs"), "export const value = 1;"))
    project.write(checking("node", "a", "import { value } from '../built.mjs';"))
    turn(project, cmd)
    project.replace("source.mjs", "1", "2")
    assert turn(project, cmd)[1] == {"a"}


def test_under_mocha_a_new_hook_for_all_tests_runs_them_and_a_new_module_does_not(project):
    prepare(project, "mocha")
    cmd = "node_modules/.bin/mocha '*/*.test.js'"
    project.write(checking("mocha", "a", "let value = 1; global.spoil = () => (value = 2);"))
    turn(project, cmd)
    project.write({"unused.js": ""})
    assert turn(project, cmd)[0] == set()
    project.write(checking("mocha", "b", "const value = 1; before(() => spoil());"))
    assert turn(project, cmd)[1] == {"a"}


def test_a_module_that_no_test_loads_can_miss_a_coverage_threshold(project):
    prepare(project, "jest")
    cmd = f"{RUNNERS['jest'][0]} --coverage"
    settings = '{"collectCoverageFrom": ["src/*"], "coverageThreshold": {"global": {"lines": 100}}}'
    project.write({"jest.config.json": settings, "src/a.js": "exports.value = 1;"})
    project.write(checking("jest", "a", "const { value } = require('../src/a');"))
    assert turn(project, cmd)[2].exit_code == 0
    project.write({"src/b.js": "exports.other = 1;"})
    assert turn(project, cmd)[2].exit_code == 1


ONE_OF_TWO = "exports.f = () => 1;\nexports.g = () => 1;"
THRESHOLDS = {
    "c8": ("c8 %s", {".c8rc.json": '{"check-coverage": true, "functions": 100, "lines": 0}'}),
    "nyc": ("nyc --silent %s && nyc check-coverage --functions 100 --lines 0", {}),
}


def under_a_threshold(project, program):
    """Write a project whose two tests are in `a` and `b`, and return its command."""
    require(program)
    cmd, settings = THRESHOLDS[program]
    project.write({"package.json": "{}", **settings})
    for name in "ab":
        project.write({f"{name}.js": "exports.f = () => 1;"})
        project.write(checking("node", name, f"const value = require('../{name}.js').f();"))
    return cmd % "node --test a/it.test.js b/it.test.js"


def test_a_threshold_of_c8_runs_every_test_and_a_mere_report_does_not(project):
    cmd = under_a_threshold(project, "c8")
    assert turn(project, cmd)[2].exit_code == 0
    project.replace("a.js", "1", "+1")
    assert "threshold" in turn(project, cmd)[2].everything_because
    project.write({".c8rc.json": "{}"})
    turn(project, cmd)
    project.replace("a.js", "+1", "1")
    assert turn(project, cmd)[0] == {"a"}


def test_a_threshold_counts_though_a_red_test_kept_its_step_from_being_recorded(project):
    cmd = under_a_threshold(project, "nyc")
    project.write({"a.js": "exports.f = () => 2;", "b.js": ONE_OF_TWO})
    assert turn(project, cmd)[1] == {"a"}
    project.replace("a.js", "2", "1")
    _, red, reading = turn(project, cmd)
    assert (red, reading.exit_code) == (set(), 1)


def test_the_probes_are_no_part_of_the_coverage_that_node_measures(project):
    prepare(project, "node")
    project.write(checking("node", "a", "const { value } = require('../shop.js');"))
    project.write({"shop.js": "exports.value = 1;"})
    output = read(project, "node --test --experimental-test-coverage a/it.test.js").output
    assert "shop.js" in output and ".cjs" not in output


def test_under_mocha_imports_are_followed_as_far_as_they_lead(project):
    prepare(project, "mocha")
    cmd = "node_modules/.bin/mocha --require ./prepare.mjs '*/*.test.mjs'"
    modules = ("deep", "late", "early")
    project.write({f"{name}.mjs": "export const value = 1;" for name in modules})
    project.write({"package.json": '{"imports": {"#index": "./index.mjs"}}'})
    project.write({"index.mjs": "export * from './deep.mjs';"})
    project.write({"prepare.mjs": "import './early.mjs';"})
    tests = {
        "a": "import { value } from '../deep.mjs';",
        "b": "import { value } from '#index';",
        "c": "const { value } = await import('../' + 'late.mjs');",
    }
    for name, code in tests.items():
        project.write({f"{name}/it.test.mjs": f"{code} it('{name}', () => value);"})
    turn(project, cmd)
    found = [reached(project, cmd, {f"{name}.mjs": "throw 0"}) for name in modules]
    assert found == [{"a", "b"}, {"c"}, "everything"]


def test_under_mocha_an_import_counts_in_a_module_that_was_required(project):
    prepare(project, "mocha")
    cmd = "node_modules/.bin/mocha '*/*.test.*js'"
    project.write({"deep.mjs": "export const n = 1;", "index.mjs": "export * from './deep.mjs';"})
    project.write(checking("mocha", "a", "const value = require('../index.mjs').n;"))
    project.write(checking("mocha", "b", "import { n as value } from '../deep.mjs';"))
    turn(project, cmd)
    assert reached(project, cmd, {"deep.mjs": "export const n = 2;"}) in ({"a", "b"}, "everything")


def test_under_mocha_a_comment_reaches_only_a_function_whose_text_is_used(project):
    prepare(project, "mocha")
    cmd = "node_modules/.bin/mocha '*/*.test.js'"
    module = "exports.f = () => { /* old */ };"
    project.write({"shown.js": module, "hidden.js": module.replace("()", "(a)")})
    for name in "ab":
        code = "require('../hidden'); const value = +`${require('../shown').f}`.includes('old');"
        project.write(checking("mocha", name, code))
    turn(project, cmd)
    assert reached(project, cmd, {"shown.js": module.replace("old", "new")}) == {"a", "b"}
    assert len(reached(project, cmd, {"hidden.js": "exports.f = (a) => { /* new */ };"})) == 1


def test_source_that_vitest_has_bundled_is_bundled_again_for_the_next_tree(project):
    prepare(project, "vitest")
    optimizer = "{ssr: {enabled: true, include: ['shop']}}"
    settings = "export default {resolve: {alias: {shop: '%s'}}, test: {deps: {optimizer: %s}}}"
    project.write({"vitest.config.mjs": settings % ("./shop.mjs", optimizer)})
    project.write({"shop.mjs": "export const value = 1;"})
    project.write(checking("vitest", "a", "import { value } from 'shop';"))
    assert turn(project, RUNNERS["vitest"][0])[1] == set()
    project.replace("shop.mjs", "1", "2")
    assert turn(project, RUNNERS["vitest"][0])[1] == {"a"}


def test_the_users_own_run_of_vitest_leaves_readings_as_good_as_they_were(project):
    prepare(project, "vitest")
    cmd = f"{RUNNERS['vitest'][0]} --reporter junit --outputFile results/all.xml"
    project.write({".gitignore": "node_modules\n.vc\nresults", "results/rates.csv": "1"})
    project.write({"vitest.config.mjs": "export default {cacheDir: '.vc'}"})
    writes = "import fs from 'fs'; fs.writeFileSync('results/rates.csv', '1'); const value = 1;"
    project.write(checking("vitest", "a", writes))
    assert read(project, cmd).value == 1
    subprocess.run(cmd, shell=True, cwd=project.path, check=True, capture_output=True)
    assert (project.path / ".vc").is_dir()
    assert read(project, cmd).cached


def test_under_mocha_what_one_file_leaves_is_found_by_the_next(project):
    prepare(project, "mocha")
    cmd = "node_modules/.bin/mocha '*/*.test.js'"
    project.write({"count.js": "exports.n = 1;"})
    project.write({"peek.js": "const count = require('./count'); exports.peek = () => count.n;"})
    project.write(checking("mocha", "a", "const value = require('../peek').peek();"))
    project.write(checking("mocha", "b", "const value = require('../count').n;"))
    turn(project, cmd)
    project.replace("peek.js", "count.n", "count.n++")
    assert turn(project, cmd)[1] == {"b"}


def test_under_mocha_a_plug_in_reaches_the_files_that_load_only_its_registry(project):
    prepare(project, "mocha")
    cmd = "node_modules/.bin/mocha '*/*.test.js'"
    project.write({"all.js": "exports.jobs = [];"})
    project.write({"job.js": "function job() { return 1 }\nrequire('./all').jobs.push(job);"})
    project.write(checking("mocha", "a", "require('../job'); const value = 1;"))
    project.write(checking("mocha", "b", "const value = require('../all').jobs[0]();"))
    project.write(checking("mocha", "c", "const value = 1;"))
    turn(project, cmd)
    project.replace("job.js", "1", "2")
    assert turn(project, cmd)[:2] == ({"a", "b"}, {"b"})


def test_what_the_recorder_wraps_keeps_its_text(project):
    prepare(project, "jest")
    shown = "const value = +`${Function.prototype.toString}`.includes('toString');"
    project.write(checking("jest", "a", shown))
    assert turn(project, RUNNERS["jest"][0])[:2] == ({"a"}, set())


def test_an_import_that_vite_has_to_expand_leaves_a_record(project):
    prepare(project, "vitest")
    loads = "const name = 'one'; const { value } = await import(`./words/${name}.mjs`);"
    project.write({"a/words/one.mjs": "export const value = 1;", **checking("vitest", "a", loads)})
    project.write(checking("vitest", "b", "const value = 1;"))
    turn(project, RUNNERS["vitest"][0])
    project.replace("a/words/one.mjs", "1", "2")
    assert turn(project, RUNNERS["vitest"][0])[:2] == ({"a"}, {"a"})


def test_a_new_package_among_the_fixtures_reaches_only_the_tests_that_may_find_it(project):
    prepare(project, "node")
    cmd = "node --test test/*.js"
    tests = {
        "names": "try { require('./fixtures/later') } catch {}",
        "lists": "require('fs').readdirSync(`${__dirname}/fixtures`);",
        "computes": "try { require(`./fixtures/${'lat' + 'er'}`) } catch {}",
        "bystander": "require('../package.json');",
    }
    for name, code in tests.items():
        project.write({f"test/{name}.js": f"{code} require('node:test')('{name}', () => {{}});"})
    project.write({"test/fixtures/old/data.txt": ""})
    turn(project, cmd)
    for name in ("package.json", ".babelrc", "node_modules/a/index.js"):
        found = reached(project, cmd, {f"test/fixtures/later/{name}": "{}"})
        assert found == {"names", "lists", "computes"}
    wide = ("test/fixtures/old/package.json", "test/node_modules/a/b.js", "new/package.json")
    for path in (*wide, "test/fixtures/later/__mocks__/fs.js"):
        assert reached(project, cmd, {path: "{}"}) == "everything"


def test_under_jest_a_new_package_among_the_fixtures_can_clash_with_another(project):
    prepare(project, "jest")
    cmd = RUNNERS["jest"][0]
    project.write({"shop/package.json": '{"name": "shop"}', "shop/index.js": "exports.value = 1;"})
    project.write(checking("jest", "a", "const { value } = require('shop');") | {"test/a.txt": ""})
    assert turn(project, cmd)[2].exit_code == 0
    project.write({"test/fixtures/copy/package.json": '{"name": "shop"}'})
    assert turn(project, cmd)[2].exit_code == 1


TYPED = {
    "ts-jest": "node_modules/.bin/jest -i --preset ts-jest",
    "ts-node": "node_modules/.bin/mocha -r ts-node/register '*.test.ts'",
}


@pytest.mark.parametrize("compiler", TYPED)
def test_where_types_are_checked_an_edit_reaches_those_that_can_see_its_types(project, compiler):
    prepare(project, compiler)
    cmd = TYPED[compiler]
    options = {"lib": ["es5"], "types": [], "skipLibCheck": True, "paths": {"@all": ["./shop.ts"]}}
    shop = "export function f(): number { return 1 }"
    project.write({"tsconfig.json": json.dumps({"compilerOptions": options}), "shop.ts": shop})
    tests = {
        "calls": "import { f } from './shop'; f();",
        "alias": "import type { f } from '@all'; const n: ReturnType<typeof f> = 1;",
        "bystander": "export {};",
    }
    for name, code in tests.items():
        project.write(
            {f"{name}.test.ts": f"{code} declare const it: any; it('{name}', () => {{}})"}
        )
    assert turn(project, cmd)[2].exit_code == 0
    assert reached(project, cmd, {"shop.ts": shop.replace("1", "2")}) == {"calls"}
    assert reached(project, cmd, {"shop.ts": shop.replace("number", "0")}) == {"calls", "alias"}


def test_what_tsx_starts_to_compile_is_not_taken_for_a_program_of_the_tests(project):
    prepare(project, "tsx")
    cmd = "node --import tsx --test *.test.ts"
    shop = "export function f(): number { return 1 }"
    project.write({"shop.ts": shop})
    tests = {
        "loads": "import { f } from './shop'; f();",
        "bundles": "import { buildSync as b } from 'esbuild'; b({ entryPoints: ['shop.ts'] });",
        "bystander": "import './shop';",
    }
    for name, code in tests.items():
        project.write({f"{name}.test.ts": f"{code} require('node:test')('{name}', () => {{}});"})
    assert turn(project, cmd)[2].exit_code == 0
    assert reached(project, cmd, {"shop.ts": shop.replace("1", "2")}) == {"loads", "bundles"}


def test_a_search_for_tsconfig_files_is_no_use_of_every_folder(project):
    prepare(project, "tsconfck")
    cmd = RUNNERS["vitest"][0]
    settings = "import paths from 'vite-tsconfig-paths'; export default {plugins: [paths()]}"
    options = '{"compilerOptions": {"baseUrl": ".", "allowJs": true}}'
    project.write({"vitest.config.mjs": settings, "tsconfig.json": options})
    project.write({"shop/index.js": "export const value = 1;"})
    project.write(checking("vitest", "a", "import { value } from 'shop';"))
    assert turn(project, cmd)[2].exit_code == 0
    assert reached(project, cmd, {"new.js": ""}) == set()
    assert reached(project, cmd, {"shop.js": "export const value = 2;"}) == {"a"}
    assert reached(project, cmd, {"a/tsconfig.json": "{}"}) == "everything"


def test_the_type_checks_of_vitest_always_run_and_leave_the_other_files_out(project):
    prepare(project, "vitest")
    cmd = f"{RUNNERS['vitest'][0]} --typecheck"
    options = '{"lib": ["es5"], "types": [], "skipLibCheck": true}'
    project.write({"tsconfig.json": f'{{"compilerOptions": {options}, "include": ["*.ts"]}}'})
    project.write({"n.d.ts": "type N = number", "n.test-d.ts": "export const n: N = 1"})
    project.write(checking("vitest", "a", "const value = 1;"))
    assert turn(project, cmd)[2].exit_code == 0
    assert reached(project, cmd, {"n.d.ts": "type N = string"}) == set()
    project.replace("n.d.ts", "number", "string")
    assert turn(project, cmd)[2].exit_code == 1
