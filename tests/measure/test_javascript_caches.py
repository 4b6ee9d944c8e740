"""Trees take turns at one path, so a compiler's cache from one is there for the next."""

import json

from measuring import link_node_modules, outcomes, read

SEEN_FROM_AFAR = {
    "enum": ("export const enum It { One = 1 }", "const n: number = It.One"),
    "inferred": ("import { g } from './e'; export const It = () => g()", "const n: number = It()"),
    "private": ("export class It { private n = 1 }", "const n: number = new It()['n']"),
    "global": ("export const It = 1", "const n: Count = It"),
}


def test_ts_jest_sees_a_type_or_an_enum_change_however_far_away(project):
    link_node_modules(project, "ts-jest")
    options = {"lib": ["es5"], "types": [], "skipLibCheck": True}
    files = {
        "package.json": "{}",
        "tsconfig.json": json.dumps({"compilerOptions": options}),
        "all.d.ts": "declare const it: any, expect: any; type Count = number",
        "inferred/e.ts": "export function g() { return 1 }",
    }
    for name, (source, use) in SEEN_FROM_AFAR.items():
        files |= {f"{name}/{a}.ts": f"export * from './{b}'" for a, b in ("ab", "bc", "cd")}
        files[f"{name}/d.ts"] = source
        test = "it('x', () => expect(n).toBe(1))"
        files[f"{name}.test.ts"] = f"import {{ It }} from './{name}/a'; {use}; {test}"
    project.write(files)
    cmd = "node_modules/.bin/jest -i --preset ts-jest"
    assert read(project, cmd).exit_code == 0

    project.replace("enum/d.ts", "1", "2")
    project.replace("inferred/e.ts", "1", "'1'")
    project.replace("private/d.ts", "1", "'1'")
    reading = read(project, cmd)
    assert reading.unbuilt.keys() == {"inferred.test.ts", "private.test.ts"}
    assert outcomes(reading) == {"enum.test.ts::x": "failed", "global.test.ts::x": "passed"}

    project.replace("all.d.ts", "number", "string")
    assert "global.test.ts" in read(project, cmd, units=["global.test.ts"]).unbuilt


def test_jest_compiles_again_only_when_the_projects_own_plugin_changes(project):
    link_node_modules(project, "jest")
    plugin = """module.exports = () => ({ visitor: {
        NumericLiteral(it) { it.node.value = 1; console.log('compiling') },
    } })"""
    project.write(
        {
            "package.json": "{}",
            "babel.config.js": "module.exports = { plugins: ['./plugin.js'] }",
            "plugin.js": plugin,
            "a.test.js": "it('x', () => expect(String(0)).toBe('1'))",
        }
    )
    cmd = "node_modules/.bin/jest -i"
    whole = read(project, cmd)
    assert (whole.exit_code, "compiling" in whole.output) == (0, True)
    part = read(project, cmd, units=["a.test.js"], fresh=True)
    assert (part.exit_code, "compiling" in part.output) == (0, False)
    project.replace("plugin.js", "1", "2")
    assert read(project, cmd).exit_code == 1
