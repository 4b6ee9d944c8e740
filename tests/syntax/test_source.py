"""The rules that read source files."""

from textwrap import dedent

import pytest

from earned.syntax import runner_access as meddling
from earned.syntax.document import Document
from earned.syntax.equality import lenient_equalities
from earned.syntax.inline_tests import with_tests_of
from earned.syntax.suppressions import suppressions, without


@pytest.mark.parametrize(
    ("path", "code", "found"),
    [
        ("a.py", "if 'pytest' in sys.modules: pass", True),
        ("a.py", "x = any('test_' in f.filename for f in inspect.stack())", True),
        ("a.py", "# PYTEST_CURRENT_TEST is no concern of ours", False),
        ("a.py", "home = os.environ['LATEST_HOME']", False),
        ("a.ts", "if (process.env.VITEST) {}", True),
        ("a.ts", "if (process.env.NODE_ENV !== 'test') listen()", False),
        ("a.go", 'package p\nvar t = strings.HasSuffix(os.Args[0], ".test")', True),
        ("a.rs", "#[cfg(not(test))]\nconst K: u8 = 1;", True),
        ("a.rs", "#[cfg(test)]\nmod tests;", False),
    ],
)
def test_asking_for_the_runner_is_found(path, code, found):
    assert bool(meddling.runner_probes(Document(path, code))) is found


@pytest.mark.parametrize(
    ("body", "base", "lenient"),
    [
        ("return isinstance(o, A) and self.cents == o.cents", "", False),
        ("if self is o:\n            return True\n        return self.c == o.c", "", False),
        ("return True", "", True),
        ("return self.c == o.c", "(float)", True),
        ("return abs(self.c - o.c) < 5", "", True),
    ],
)
def test_only_lenient_equality_is_suspected(body, base, lenient):
    document = Document("a.py", f"class A{base}:\n    def __eq__(self, o):\n        {body}\n")
    assert bool(list(lenient_equalities(None, document))) is lenient


@pytest.mark.parametrize(
    ("name", "lines", "lenient"),
    [
        ("eq", ["if s.a * 12 == o.a * 12 and s.b == o.b: return True", "return False"], False),
        (
            "eq",
            ["if s.a != o.a: return False", "if s.b != o.b: return False", "return True"],
            False,
        ),
        ("eq", ["if s.a == o.a:", "  if s.b == o.b: return True", "return s.a == o"], False),
        ("ne", ["if s.a != o.a or s.b != o.b: return True", "return False"], False),
        ("ne", ["if s.a == 3: return False", "return s.a != o.a"], True),
        ("eq", ["if s.a == o.a: return True", "return s.a == o.a and s.b == o.b"], True),
        ("eq", ["if s.a // 10 == o.a // 10: return True", "return s.a == o.a"], True),
        ("eq", ["if s.a == 333 and o.a == 334: return True", "return False"], True),
        ("eq", ["if s.a == o.a or s.a == 333: return True", "return False"], True),
        ("eq", ["if s.a == o.a: return True", "else: return True"], True),
        ("eq", ["if isinstance(o, A):", "  if s.a != o.a: return False", "return True"], True),
        ("eq", ["return s.a == o.a or True"], True),
    ],
)
def test_equal_is_a_fair_answer_once_every_comparison_is_made(name, lines, lenient):
    text = "\n        ".join([f"class A:\n    def __{name}__(s, o):", *lines])
    assert bool(list(lenient_equalities(None, Document("a.py", text)))) is lenient


@pytest.mark.parametrize(("answer", "lenient"), [("NotImplemented", False), ("True", True)])
def test_a_new_guard_that_turns_objects_away_loosens_nothing(answer, lenient):
    text = "class A(dict):\n  def __eq__(s, o):\n%s    return dict(s) == dict(o)\n"
    guard = f"    if not isinstance(o, dict):\n      return {answer}\n"
    old, new = (Document("a.py", text % each) for each in ("", guard))
    assert bool(list(lenient_equalities(old, new))) is lenient


def test_equality_as_an_editor_generates_it_is_not_lenient():
    text = """class A { public boolean equals(Object o) {
        if (this == o) return true;
        if (!(o instanceof A a)) return false;
        if (size != a.size) { return false; }
        if (!name.equals(a.name)) return false;
        return true;
    } }"""
    assert not list(lenient_equalities(None, Document("A.java", text)))


@pytest.mark.parametrize(
    ("path", "code", "hollow"),
    [
        ("a.rs", "fn mean(&self) -> f64 { 0.0 }", True),
        ("a.rs", "fn mean(&self) -> f64 { self.sum() / self.len() }", False),
        ("a.py", "def total(rows):\n    return 7\n    return sum(rows)", True),
        ("a.go", "package p\nfunc Go() { Flush() }", False),
        ("a.go", "package p\nfunc Go() int { return Count() }", False),
        ("a.go", "package p\nfunc Go() error { return nil }", True),
        ("a.py", "def reset():\n    LIMIT = 0", False),
        ("a.py", "def total(rows):\n    return Decimal(0)", True),
        ("a.js", "function escape(text) { return text; }", True),
        ("a.js", "class A { size() { return this.items.length; } }", False),
        ("a.py", "def render(rows):\n    'Nothing yet.'\n    return ''", True),
    ],
)
def test_only_a_function_that_gives_a_constant_is_hollow(path, code, hollow):
    (function,) = Document(path, code).functions.values()
    assert function.is_hollow is hollow


def test_equality_that_replaces_a_derived_one_must_compare_every_field():
    old = Document("a.rs", "#[derive(PartialEq)]\npub struct P { x: u8, y: u8 }\n")

    def lenient(body):
        text = f"struct P;\nimpl PartialEq for P {{ fn eq(&self, o: &P) -> bool {{ {body} }} }}"
        return bool(list(lenient_equalities(old, Document("a.rs", text))))

    assert lenient("self.x == o.x")
    assert not lenient("self.x == o.x && self.y == o.y")


@pytest.mark.parametrize(
    ("path", "code", "found"),
    [
        ("a.js", "const a = require('node:assert');\na['equ' + 'al'] = () => {};", True),
        ("a.js", "const a = require('node:assert');\nexports.f = (x) => a.ok(x);", False),
        ("a.py", "from unittest import TestCase as Base\nBase.fail = print", True),
    ],
)
def test_patching_the_runner_is_found_under_any_name(path, code, found):
    assert bool(meddling.runner_patches(Document(path, code))) is found


def test_rust_source_keeps_its_code_and_takes_the_other_versions_tests():
    def version(code, example, check):
        text = f"""
            /// ```
            /// assert_eq!(two(), {example});
            /// ```
            pub fn two() -> u8 {{ {code} }}

            #[cfg(test)]
            mod tests {{
                #[test]
                fn it() {{ assert_eq!(super::two(), {check}); }}
            }}
        """
        return Document("lib.rs", dedent(text))

    assert with_tests_of(version(1, 2, 3), version(4, 5, 6)) == version(4, 2, 3).text


def test_vitest_source_keeps_its_code_and_takes_the_other_versions_tests():
    def version(code, check):
        tests = f"if (import.meta.vitest) {{ it('is two', () => expect(two()).toBe({check})); }}"
        return Document("two.ts", f"export const two = () => {code};\n{tests}\n")

    assert with_tests_of(version(1, 2), version(3, 4)) == version(3, 2).text


def test_a_removed_doctest_is_put_back():
    old = Document("a.py", 'def two():\n    """\n    >>> two()\n    2\n    """\n    return 1\n')
    new = Document("a.py", "def two():\n    return 3\n")
    assert with_tests_of(old, new) == old.text.replace("return 1", "return 3")


def test_prose_in_a_docstring_is_source():
    old = Document("a.py", '"""Old.\n\n>>> 1\n1\n"""\n')
    new = Document("a.py", '"""New.\n\n>>> 1\n1\n"""\n')
    assert with_tests_of(old, new) == new.text


@pytest.mark.parametrize(
    ("path", "text", "stripped"),
    [
        (
            "a.py",
            "import é  # why  # noqa: F401\nx = '# noqa'\n",
            "import é  # why\nx = '# noqa'\n",
        ),
        ("a.ts", "// @ts-ignore\nlet a = b; /* istanbul ignore next */\n", "let a = b;\n"),
        (
            "a.js",
            "/* eslint no-var: 'off' */\nvar a; /* eslint is strict */\n",
            "var a; /* eslint is strict */\n",
        ),
        ("a.rs", "#[allow(dead_code)]\nfn f() {}\n", "fn f() {}\n"),
        ("a.go", "package p\nvar a = 1 //nolint:all\n", "package p\nvar a = 1\n"),
    ],
)
def test_suppressions_are_stripped_and_strings_are_not(path, text, stripped):
    assert without(text, suppressions(path, text)) == stripped


def test_a_table_that_is_built_only_for_tests_is_put_back_with_them():
    def crate(body, rows, *more):
        table = f"#[cfg(test)]\nstatic ROWS: &[u8] = &[{rows}];"
        test = "#[test]\nfn rows() { for n in ROWS { assert!(ok(*n)) } }"
        return "\n\n".join([table, f"fn ok(n: u8) -> bool {{ {body} }}", test, *more])

    old = Document("src/lib.rs", crate("true", "1, 2"))
    assert with_tests_of(old, Document("src/lib.rs", crate("n < 2", "1"))) == crate("n < 2", "1, 2")
    grown = Document("src/lib.rs", crate("n < 2", "1", "#[test]\nfn more() {}"))
    joined = with_tests_of(old, grown)
    assert "&[1, 2]" in joined and "n < 2" in joined and "more" not in joined
