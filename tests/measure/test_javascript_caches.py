"""Trees take turns at one path, so a compiler's cache from one is there for the next."""

import json

from measuring import link_node_modules, store_of

from earned.config.settings import Config, Metric
from earned.measure.measurer import Measurer


def read_in_turn(project, cmd, *changes):
    """Make each change, and return a reading of the tree that it leaves."""
    store, metric = store_of(project), Metric(name="tests", cmd=cmd, extract="exit")
    readings = []
    for change in changes:
        project.write(change)
        with Measurer(store, Config()) as measurer:
            readings.append(measurer.read(store.working(), metric, cell="head"))
    return readings


def test_ts_jest_sees_a_type_or_an_enum_change_however_far_away(project):
    link_node_modules(project, "ts-jest")
    options = {"lib": ["es5"], "types": [], "skipLibCheck": True}
    checks = {
        "enum": "import { E } from './a'; expect(+E.One).toBe(1)",
        "inferred": "import { f } from './a'; const n: number = f()",
        "private": "import { Box } from './a'; const n: number = new Box()['n']",
        "global": "export const n: Count = 1",
    }
    first = {
        "package.json": "{}",
        "tsconfig.json": json.dumps({"compilerOptions": options}),
        "a.ts": "export * from './b'",
        "b.ts": "export * from './c'",
        "c.ts": "export * from './enum'; export * from './f'; export * from './box'",
        "enum.ts": "export const enum E { One = 1 }",
        "f.ts": "import { g } from './g'; export const f = () => g()",
        "g.ts": "export function g() { return 1 }",
        "box.ts": "export class Box { private n = 1 }",
        "all.d.ts": "declare const it: any, expect: any; type Count = number",
    }
    first |= {f"{name}.test.ts": f"{code}; it('x', () => {{}})" for name, code in checks.items()}
    only_private = {"box.ts": first["box.ts"].replace("1", "'1'")}
    others = {
        "enum.ts": first["enum.ts"].replace("1", "2"),
        "g.ts": first["g.ts"].replace("1", "'1'"),
        "all.d.ts": first["all.d.ts"].replace("number", "string"),
    }
    cmd = "node_modules/.bin/jest -i --preset ts-jest"
    readings = read_in_turn(project, cmd, first, only_private, others)
    assert readings[0].exit_code == 0, readings[0].output
    assert readings[1].unbuilt.keys() == {"private.test.ts"}
    assert readings[2].unbuilt.keys() == {f"{name}.test.ts" for name in checks}


def test_jest_compiles_again_when_the_projects_own_plugin_changes(project):
    link_node_modules(project, "jest")
    plugin = "module.exports = () => ({ visitor: { NumericLiteral(it) { it.node.value = 1 } } })"
    first = {
        "package.json": "{}",
        "babel.config.js": "module.exports = { plugins: ['./plugin.js'] }",
        "plugin.js": plugin,
        "a.test.js": "it('x', () => expect(String(0)).toBe('1'))",
    }
    second = {"plugin.js": plugin.replace("1", "2")}
    readings = read_in_turn(project, "node_modules/.bin/jest -i", first, second)
    assert [reading.exit_code for reading in readings] == [0, 1]
