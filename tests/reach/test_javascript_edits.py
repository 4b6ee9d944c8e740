"""What an edit to one JavaScript or TypeScript file is confined to. No runner is started."""

import pytest

from earned.languages.javascript.reach import lookups
from earned.languages.javascript.reach.manifest import InstalledPackages, only_describes
from earned.languages.javascript.reach.project import Sources, compare_file
from earned.languages.javascript.reach.shown_types import shown_types

NOISY = "import { a } from './noisy'"
BEHIND = "export { b } from './behind'"
LIBRARY = {
    "quiet.ts": "export const a = [1];",
    "noisy.ts": "export const a = start();",
    "behind.ts": f"{NOISY}; export const b = () => a;",
}
ANY_LOADER = None

# The file, the text to replace, its replacement, and the functions and exports that change.
EDITS = [
    ("function f(a: A): B { return a as C }", "A): B", "X): Y", ""),
    ("function f(a) { return a.b }", "a.b", "(a as A).b", ""),
    ("function f(a) { return a?.b.c }", "a?.b", "(a?.b as B)", "f"),
    ("export default () => 1", "1", "2", "default"),
    ("export default () => 1", "()", "(a)", "+default"),
    ("interface I { a: 1 }\nexport type T = 1\nrun()", "1", "2", ""),
    ("import type { A } from './noisy'\nrun()", "import type { A } from './noisy'", "", ""),
    ("export type * from './a'\nrun() // old", "old", "new", ""),
    ("function f() { return 1 }\nrun(f)", "1", "2", "f"),
    ("function f(a = 1) {}\nrun(f)", "1", "2", "f"),
    ("function f() { const g = () => 1 }", "1", "2", "f.g"),
    ("exports.f = function () { return 1 }", "1", "2", "f"),
    ("class A { constructor() { 1 } get b() { 1 } }", "1", "2", "A get_b"),
    ("function f() { return `a ${1}` }", "a ", "a  ", "f"),
    ("const n = 1\nfunction f() { return { n } }\nfunction g() {}", "1", "2", "f"),
    ("const n = 1\nexport class A { b = n }\nfunction f() { new A() }", "1", "2", "f +A"),
    ("const n = 1\nexport { n as m }", "1", "2", "+m"),
    ("export function f() { return fetch }", "export", "const fetch = 1\nexport", "f"),
    ("export function f(a) {}", "(a)", "(a, b)", "+f"),
    ("export default function f() {}", "function", "async function", "+default"),
    ("run()", "run()", "export { a as b } from './quiet'\nrun()", "+b"),
    ("run()", "run()", "export { a } from './noisy'\nrun()", ANY_LOADER),
    ("run()", "run()", "import 'package'\nrun()", ANY_LOADER),
    ("import { a } from './noisy'\nfunction f(x: a) { 1 }", "{ 1 }", "{ a }", ANY_LOADER),
    ("const n = 1\nrun(n)", "1", "2", ANY_LOADER),
    ("function f(a) {}\nrun(f)", "(a)", "(a, b)", ANY_LOADER),
    ("const n = 1\nrun()", "const n = 1\nrun()", "run()\nconst n = 1", ANY_LOADER),
    ("class A { static b = start(1) }", "1", "2", ANY_LOADER),
    ("export enum E { a = 1 }\nfunction f() { E.a }", "1", "2", "f +E"),
    ("enum E { a = start(1) }", "1", "2", ANY_LOADER),
    ("export const t = { a: start(), b: 1 }", "1", "2", "+t"),
    ("export const t = { a: start(1), b: 0 }", "1", "2", ANY_LOADER),
    ("export const t = [a(), b()]", "a(), b()", "b(), a()", ANY_LOADER),
    ("export const t = 1 || start()", "1", "0", ANY_LOADER),
    ("export const t = { a: start(() => 1) }", "1", "2", "?"),
    ("const t = { a: start(), b: 1 }\nconst u = run(t)", "1", "2", ANY_LOADER),
    ("export default { a: start(), f() { return 1 } }", "1", "2", "f"),
    ("export default Object.freeze({ a: start(), b: 1 })", "1", "2", "+default"),
    ("const a = {}\nrun()", "run()", "const b = Object.freeze(a)\nrun()", ANY_LOADER),
    ("const a = 1\nexport const b = { a, c: `${a}` }", "1", "2", "+b"),
    ("const a = 1\nconst b = []", "[]", "[a, Symbol('b'), new RegExp('c')]", ""),
    ("const b = []\nconst a = 1", "[]", "[a]", ANY_LOADER),
    ("const b = []", "[]", "[window]", ANY_LOADER),
    ("import { a } from './quiet'\nconst b = [() => a]", "() => a", "a", ANY_LOADER),
    ("import { Map } from './quiet'\nconst b = new Map([1])", "1", "2", ANY_LOADER),
    ("export class A extends B { f() {} }", "f() {}", "f() {} g() {}", "+A"),
    ("export class A extends B<T> implements I {}", "B<", "C<", ANY_LOADER),
    ("export class A extends B { static b = 1 }", "1", "2", ANY_LOADER),
    ("export class A { static b = 1; [Symbol.iterator]() {} }", "1", "2", "+A"),
    ("class A { static b = this.f(); c = 1 }", "1", "2", ANY_LOADER),
    ("class A { static { run(this) } c = 1 }", "1", "2", ANY_LOADER),
    ("class A { [start(1)]() {} }", "1", "2", ANY_LOADER),
    ("run()", "run()", "export class A extends Error {}\nrun()", "+A"),
    ("let B\nrun()", "run()", "run()\nclass A extends B {}", ANY_LOADER),
    ("run()", "run()", "import { join } from 'node:path'\nrun()", ""),
    (f"{NOISY}\nrun(a)", NOISY, f"{NOISY}\n{BEHIND}", "+b"),
    (f"{NOISY}\nrun(a)", NOISY, f"{BEHIND}\n{NOISY}", ANY_LOADER),
    (f"{NOISY}\nlet c: a", NOISY, f"{NOISY}\n{BEHIND}", ANY_LOADER),
    ("import { b } from './behind'\nrun(b)", "run", "import './noisy'\nrun", ANY_LOADER),
    ("@inject class A { constructor(b: B) {} }", ": B", ": C", ANY_LOADER),
    ("function f() { vi.mock('./a') }", "./a", "./b", ANY_LOADER),
    ("/** @jsx h */\nrun()", "@jsx h", "@jsx m", ANY_LOADER),
    ("function f() { return 1 }", "1", "(", ANY_LOADER),
]


def effect_of(old, new):
    sides = ({**LIBRARY, "a.ts": text} for text in (old, new))
    return compare_file("a.ts", *(Sources(files, files.get) for files in sides))


@pytest.mark.parametrize(("source", "old", "new", "expected"), EDITS)
def test_an_edit_is_confined_to_functions_and_exports(source, old, new, expected):
    assert old in source
    effect = effect_of(source, source.replace(old, new))
    if expected is ANY_LOADER:
        assert effect is None
    else:
        found = {".".join(name or "?" for name in chain) for chain in effect.chains}
        found |= {f"+{name}" for name in effect.exports}
        assert found == set(expected.split())


def test_a_function_is_avoided_only_if_all_of_its_name_were_seen_idle():
    source = "run({ f() { return 1 } }, { f() {} }, () => 0)"
    effect = effect_of(source, source.replace("1", "2"))
    assert effect.is_avoided_by(["f", "f"])
    assert not effect.is_avoided_by(["f", "_f"])
    assert not effect_of(source, source.replace("0", "2")).is_avoided_by(["f", "f", ""])


@pytest.mark.parametrize(
    ("text", "path", "expected"),
    [
        ("import './b.js'", "src/b.ts", True),
        ("require('..')", "index.js", True),
        ("import '@/lib/b'", "src/lib/b/index.ts", True),
        ("import 'lodash'", "src/lodash.ts", True),
        ("import './b'", "other/b.ts", False),
        ("const kind = 'b'", "src/b.ts", False),
    ],
)
def test_which_imports_a_new_file_could_answer(text, path, expected):
    assert any(word in text for word in lookups.words_in_imports_of(path))
    assert lookups.may_import("src/a.ts", text, path) is expected


def test_a_message_that_names_its_source_is_no_import():
    assert lookups.static_imports("import a from 'a'; fail(`read from '${file}'`)") == ["a"]


def test_an_import_is_computed_only_in_code():
    assert lookups.has_computed_import("a.js", "require('./' + name)")
    assert not lookups.has_computed_import("a.js", "require('./b') // import (of sorts)")
    assert not lookups.has_computed_import("a.js", "['require(name)'].map(lint)")
    assert lookups.has_computed_import("a.js", "names.map((name) => require(name)).join()")


def test_a_require_of_ones_own_making_is_computed_unless_it_is_the_usual_one():
    usual = "const require = createRequire(import.meta.url); require('./b')"
    assert not lookups.has_computed_import("a.js", usual)
    for old, new in (("require", "load"), ("import.meta.url", "root"), ("'./b'", "name")):
        assert lookups.has_computed_import("a.js", usual.replace(old, new))


# The file, the text to replace, its replacement, and whether another file's types may change.
TYPED_EDITS = [
    ("export function f(): N { return 1 }", "1", "2", False),
    ("export function f() { return 1 }", "1", "'1'", True),
    ("export function f(a = 1): N {}", "1", "'1'", True),
    ("export const f = (): N => 1; // 1", "1", "2", False),
    ("export const f = () => (): N => 1", "N", "M", True),
    ("export class A { b; constructor() { this.b = 1 } }", "1", "'1'", True),
    ("export class A { f(): N { return 1 } }", "1", "2", False),
    ("const n = 1\nexport function f(): N { return n }", "1", "'1'", False),
    ("const n = 1\nconst m = { n }\nexport type M = typeof m", "1", "'1'", True),
    ("import { a } from './a'\nexport function f(): N { a }", "./a", "./b", False),
    ("import { A } from './a'\nexport function f(): A {}", "./a", "./b", True),
    ("import { a } from 'a'\nexport {}", "'a'", "'b'", True),
    ("import './a'\nexport {}", "./a", "./b", True),
    ("export function f(): void {}\nf.b = 1", "1", "'1'", True),
    ("declare global { const n: 1 }\nexport {}", "1", "2", True),
    ('/// <reference lib="dom" />\nexport {}', "dom", "es5", True),
    ("const n = 1", "1", "'1'", True),
]


@pytest.mark.parametrize(("source", "old", "new", "expected"), TYPED_EDITS)
def test_which_edits_can_change_the_types_of_other_files(source, old, new, expected):
    before, after = (shown_types("a.ts", text) for text in (source, source.replace(old, new)))
    assert (before != after) is expected


def test_a_manifest_is_compared_by_what_tools_act_on():
    assert only_describes('{"version": "1"}', '{"version": "2", "license": "MIT"}')
    assert not only_describes('{"exports": {"a": 1, "b": 2}}', '{"exports": {"b": 2, "a": 1}}')
    assert not only_describes("{}", "[")


def test_a_package_that_may_be_the_project_itself_is_not_taken_as_installed():
    manifests = ['{"dependencies": {"a": "^1", "b": "^1", "c": "1"}}', '{"name": "b"}']
    packages = InstalledPackages(manifests, ["alias: { 'c': './src' }"])
    assert [name for name in ("a/x", "b", "c", "d") if packages.has(name)] == ["a/x"]
