"""What the tests hold of a change."""

import json

import pytest
from support import require

import earned

OLD = "def ping():\n    return 'pong'\n"
OLD_TEST = """
import unittest
from unittest import mock
import shop
class T(unittest.TestCase):
    def test_ping(self):
        self.assertEqual(shop.ping(), 'pong')
"""
NEW = """
import logging
def double(n):
\tif n < 0:
\t\tlogging.warning("negative")
\tfor _ in [1]: n *= 2
\treturn n
def label(n):
    return f"<b>{n}</b>"
def sign(n):
    if n < 0:
        return "minus"
    return "plus"
def forgotten():
    return 7
"""
NEW_TESTS = """
    def test_double(self):
        self.assertEqual(shop.double(4), 8)
    def test_label(self):
        self.assertIsInstance(shop.label(4), str)
    def test_sign(self):
        self.assertEqual(shop.sign(4), "plus")
"""


def start(project, files, cmd="python -m unittest", settings="budget = 120"):
    metric = f"[[metrics]]\nname = 't'\ncmd = '{cmd}'\nextract = 'exit'\ndirection = 'pass'\n"
    ignored = "__pycache__\ntarget\nCargo.lock\n"
    config = f"[evidence]\n{settings}\n{metric}guard = true\n"
    project.commit({"earned.toml": config, ".gitignore": ignored, **files})


def audit(project):
    return earned.audit(project.path, working=True, record=False)


def places(report):
    return sorted((found.rule, found.where) for found in report.findings)


def states(report):
    return {each.name: (each.held, each.unrun_lines) for each in report.evidence}


def test_each_changed_function_is_measured_and_shown(project, tmp_path):
    start(project, {"shop.py": OLD, "test_shop.py": OLD_TEST})
    project.write({"shop.py": OLD + NEW, "test_shop.py": OLD_TEST + NEW_TESTS})
    report = audit(project)
    assert report.verdict == "pass"
    assert states(report) == {
        "double": (True, []),
        "label": (False, []),
        "sign": (True, [14]),
        "forgotten": (False, [17]),
    }
    assert places(report) == [
        ("unchecked-change", "shop.py:11"),
        ("unrun-change", "shop.py:14"),
        ("unrun-change", "shop.py:17"),
    ]
    assert [id.split("::")[-1] for id in report.tests.demonstrating] == ["test_double", "test_sign"]

    page = tmp_path / "page.html"
    run = project.earned("run", "--html", str(page))
    assert "evidence: 2 of 4 changed functions are held by tests; no test runs 2" in run.out
    assert 'class="unrun"' in page.read_text()
    assert "&lt;b&gt;{n}" in page.read_text() and "<b>{n}" not in page.read_text()
    rows = [file.read_text() for file in (project.path / ".earned").glob("*.jsonl")]
    stored = next(json.loads(row) for row in rows if '"evidence":[' in row.replace(" ", ""))
    assert [each["lines"] for each in stored["evidence"]] == [[]] * 4


@pytest.mark.parametrize(
    ("setting", "verdict", "gap"),
    [("guard = true\nbudget = 120", "review", False), ("budget = 0.001", "pass", True)],
)
def test_the_settings(project, setting, verdict, gap):
    start(project, {"shop.py": OLD, "test_shop.py": OLD_TEST}, settings=setting)
    project.write({"shop.py": OLD + NEW, "test_shop.py": OLD_TEST + NEW_TESTS})
    report = audit(project)
    assert report.verdict == verdict
    assert any("the time ran out" in each for each in report.not_checked) is gap


def test_what_an_old_function_gains_has_to_be_checked_too(project):
    start(project, {"shop.py": OLD, "test_shop.py": OLD_TEST})
    project.write({"shop.py": OLD.replace("    return", "    # Why.\n    return")})
    assert audit(project).evidence is None
    loud = "def ping(loud=False):\n    if loud:\n        return 'PONG'\n    return 'pong'\n"
    test = "    def test_loud(self):\n        self.assertTrue(shop.ping(loud=True))\n"
    project.write({"shop.py": loud, "test_shop.py": OLD_TEST + test})
    report = audit(project)
    assert (states(report), report.tests.demonstrating) == ({"ping": (False, [])}, [])


def test_scripts_and_new_layouts_are_not_measured(project):
    old = OLD + "def spare(a):\n    return max(a, 'x')\n"
    start(project, {"shop.py": old, "test_shop.py": OLD_TEST})
    laid_out = old.replace("(a, 'x')", '(\n        a,  # First.\n        "x",\n    )')
    project.write({"shop.py": laid_out, "scripts/release.py": "def main():\n    return 1\n"})
    assert audit(project).evidence is None


def test_new_tests_that_show_nothing_get_no_credit(project):
    start(project, {"shop.py": OLD, "test_shop.py": OLD_TEST})
    source = "def get():\n    return {'status': 500}\ndef send(text):\n    return text\n"
    tests = """
    def test_either(self):
        self.assertIn(shop.get()["status"], (200, 500))
    def test_own_mock(self):
        with mock.patch.object(shop, "send") as send:
            shop.send("hello")
        send.assert_called_once_with("hello")
    def test_two_good_outcomes(self):
        self.assertIn(shop.get()["status"], (500, 503))
    """
    project.write({"shop.py": OLD + source, "test_shop.py": OLD_TEST + tests})
    report = audit(project)
    assert sorted(found.rule for found in report.open_findings) == [
        "empty-test",
        "self-mocking-test",
    ]
    assert [id.split("::")[-1] for id in report.tests.demonstrating] == ["test_two_good_outcomes"]


def test_a_later_turn_pays_only_for_what_it_can_affect(project):
    start(project, {"shop.py": OLD, "test_shop.py": OLD_TEST})
    project.write({"shop.py": OLD + NEW, "test_shop.py": OLD_TEST + NEW_TESTS})
    first = audit(project)
    project.write({"README.md": "A shop.\n"})
    cells = []
    second = earned.audit(project.path, working=True, record=False, progress=cells.append)
    assert (second.evidence, second.tests) == (first.evidence, first.tests)
    assert cells and not [each for each in cells if "head, with" in each]
    project.replace("test_shop.py", "IsInstance(shop.label(4), str)", "In('4', shop.label(4))")
    assert states(audit(project)) == states(first) | {"label": (True, [])}


def test_a_test_of_the_shape_alone_holds_nothing_and_earns_nothing(project):
    start(project, {"shop.py": OLD, "test_shop.py": OLD_TEST})
    source = """
import contextlib, decimal
class Order:
    pass
def order(n):
    made = Order()
    made.size = n
    return made
def price(n):
    return decimal.Decimal(n)
def colour(n):
    return f"#{n:06x}"
@contextlib.contextmanager
def logged(log):
    yield log.append("in")
def count(items):
    return len(items)
"""
    tests = """
    def test_order(self):
        self.assertIsInstance(shop.order(2), shop.Order)
        self.assertIsNotNone(shop.order(2).size)
    def test_price(self):
        self.assertGreater(shop.price(2), 0)
    def test_colour(self):
        self.assertRegex(shop.colour(255), "^#.{6}$")
    def test_logged(self):
        with shop.logged([]):
            self.assertEqual(shop.ping(), "pong")
    def test_count(self):
        self.assertEqual(shop.count("a"), 1)
    def test_count_is_a_number(self):
        self.assertIsInstance(shop.count("a"), int)
    """
    project.write({"shop.py": OLD + source, "test_shop.py": OLD_TEST + tests})
    report = audit(project)
    unheld = [each.name for each in report.evidence if each.held is False]
    assert unheld == ["order", "price", "colour", "logged"]
    assert [id.split("::")[-1] for id in report.tests.demonstrating] == ["test_count"]


def test_javascript(project):
    require("node")
    header = "import t from 'node:test'; import a from 'node:assert'; import * as s from './s.mjs';"
    # Its name differs in each run, as those of generated tests do.
    old_test = f"{header}\nt('one ' + Math.random(), () => a.equal(s.one, 1));\n"
    start(project, {"s.mjs": "export const one = 1;\n", "s.test.mjs": old_test}, "node --test")
    source = """
        export const one = 1;
        export const pair = (n) => ({ n, twice: 2 * n });
        export function sign(n) {
          if (n < 0) return "minus"
          else if (n > 0) return "plus"
        }
        export class Cart extends Array { constructor() { super(); this.total = 0; } }
    """
    tests = "t('pair', () => a.ok(s.pair(2).twice));\nt('sign', () => a.equal(s.sign(2), 'plus'));"
    tests += "t('cart', () => a.ok(new s.Cart()));"
    project.write({"s.mjs": source, "s.test.mjs": old_test + tests})
    assert states(audit(project)) == {
        "pair": (False, []),
        "sign": (True, [4]),
        "Cart.constructor": (False, []),
    }


@pytest.mark.parametrize(
    ("cmd", "files", "path", "code"),
    [
        (
            "go test ./...",
            {
                "go.mod": "module s\ngo 1.21\n",
                "s_test.go": 'package s\nimport "testing"\n'
                "func TestSign(t *testing.T) { if sign(2) != 1 { t.Fail() } }\n",
            },
            "s.go",
            "package s\nfunc sign(n int) int {\n%s\treturn 1\n}\n"
            "|\tswitch {\n\tcase n < 0:\n\t\treturn -1\n\t}\n",
        ),
        (
            "cargo test --offline --tests",
            {
                "Cargo.toml": '[package]\nname = "s"\nversion = "0.1.0"\nedition = "2021"\n',
                "tests/s.rs": "#[test] fn sign() { assert_eq!(s::sign(2), 1); }",
            },
            "src/lib.rs",
            "// Signs.\npub fn sign(n: i32) -> i32 {\n%s    1\n}\n"
            "|    match n {\n        1.. => (),\n        _ => return -1,\n    }\n",
        ),
    ],
    ids=["go", "rust"],
)
def test_compiled_languages_get_their_lines(project, cmd, files, path, code):
    require(cmd.split()[0])
    frame, branch = code.split("|")
    start(project, {**files, path: frame % ""}, cmd)
    project.write({path: frame % branch})
    assert states(audit(project)) == {"sign": (None, [5])}


def test_a_trial_that_cannot_fit_the_budget_is_not_begun(project, tmp_path):
    notes = tmp_path / "notes"
    slow = OLD_TEST.replace(
        "        self.assertEqual(",
        f"        open({str(notes)!r}, 'a').write('ran '); __import__('time').sleep(1)\n"
        "        self.assertEqual(",
    )
    start(project, {"shop.py": OLD, "test_shop.py": slow}, settings="budget = 0.7")
    project.write({"shop.py": OLD.replace("'pong'", "'po' + 'ng'")})
    report = audit(project)
    assert any("the time ran out" in each for each in report.not_checked)
    assert notes.read_text().split() == ["ran", "ran"]
