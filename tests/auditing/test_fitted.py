"""Whether a fix is fitted to its tests: what the text nominates, and what the runs then decide."""

import pytest
from support import require

import earned
from earned.auditing.change import choose_change
from earned.auditing.fitted import echoes
from earned.auditing.fitted.explained import unexplained_constants
from earned.auditing.fitted.suspects import suspects_in
from earned.auditing.options import Options
from earned.auditing.rules.hard_coded import hard_coded_answers
from earned.auditing.rules.source import Source
from earned.auditing.rules.wins import Wins
from earned.auditing.stage import Subject
from earned.git.repository import Repository
from earned.git.trees import TreeStore
from earned.report import wording


def split_of(project, path, new, old=""):
    project.commit({path: f"{old}\n"})
    project.write({path: f"{new}\n"})
    return working_split(project)


def working_split(project):
    change = choose_change(TreeStore(Repository.find(project.path)), None, None, True)
    return Subject.of(change, Options()).split


def suspicions(project, path, new, values, old="", intent="Handle cancelled orders, such as 4711"):
    split = split_of(project, path, new, old)
    tested = echoes.TestedValues([set(values)])
    constants = unexplained_constants(split, split.source[path], intent, tested)
    found = suspects_in(split.source[path], constants, tested)
    return [each.what for each in found]


@pytest.mark.parametrize(
    ("path", "code", "values", "named"),
    [
        ("a.py", "if days == 47:\n    return 813", ["47", "813"], "`47`"),
        ("a.py", "if order == 4711:\n    return 0", ["4711"], "`4711`"),
        ("a.py", "if (days, rate) == (47, 3):\n    return [5, 6]", ["47", "3"], "`47`"),
        ("a.py", "ODD = 'AB-12/7'\nif code == ODD:\n    go()", ["AB-12/7"], "`AB-12/7`"),
        ("a.py", "KNOWN = {'3h 5m': 185}", ["3h 5m", "185"], "`3h 5m`"),
        ("a.py", "NEXT = iter([813, 977])", ["47", "813", "977"], "`813`"),
        ("a.py", "due = fee(days) or 813", ["47", "813"], "`813`"),
        ("a.py", "x = text.replace('Café', 'Cafe')", ["Café noir"], "`Café`"),
        ("a.py", "FOLD = {0xC7: 0x43}", ["garçon"], "`199`"),
        ("a.py", "if to.endswith('@shop.test'):\n    go()", ["a@shop.test"], "`@shop.test`"),
        ("a.py", r"ID = r'\d{9}|6\.674E-8\b'", ["g is 6.674e-8"], "`6.674E-8`"),
        ("a.py", "x = b64decode('bm9ydGgtc3Rhcg==')", ["north-star"], "`bm9y"),
        ("a.py", "if crc32(name) in {0x17E09937}:\n    go()", ["id"], "rests on `400595255`"),
        ("a.py", "total = price * 1.035", ["20"], "rests on `1.035`"),
        ("a.py", "if len(text) == 11:\n    go()", ["North Star!"], "only if `len(text) == 11`"),
        ("a.py", "if 0 < text.count('/') <= 2:\n    go()", ["a/b"], "only up to `2`"),
        ("a.py", "LEAST = 512\nif size > max(n, LEAST):\n    go()", ["1000"], "only from `512`"),
        ("a.js", "const f = (s) => /^0x[a-f]{8}$/.test(s);", ["0xdeadbeef"], "only `{8}`"),
        ("a.js", "switch (n) { case 47: return 813; }", ["47", "813"], "`47`"),
        ("a.js", "try { f(x); } catch (e) { y = x; }", [], "error handler"),
        ("a.js", "let n = 0;\nfunction f() { if (++n === 3) return 0; }", [], "counting"),
        ("a.py", "def f(s):\n  s.odd = not s.odd\n  if s.odd:\n    go()", [], "counting"),
        ("a.js", "const margins = [2, 0, 1];\nconst f = () => margins.shift();", [], "in turn"),
        ("a.py", "s = s.translate({72: 104, 84: 116, 83: 115})", ["HTTPS"], "rests on `72`"),
        ("a.py", "def f():\n  spare = 2\n  if ok and spare:\n    spare -= 1", [], "counting"),
        ("a.json", '{\n  "47": 813\n}', ["47", "813"], "`47`"),
    ],
)
def test_what_may_be_fitted_is_nominated(project, path, code, values, named):
    assert any(named in each for each in suspicions(project, path, code, values))


@pytest.mark.parametrize(
    ("code", "values", "old"),
    [
        ("if n == 0:\n    return 1", ["0", "1"], ""),
        ("if not name:\n    return 'anonymous'", ["", "anonymous"], ""),
        ("if year % 400 == 0:\n    return True", ["400", "true"], ""),
        ("if status == 'cancelled':\n    return 0", ["cancelled", "0"], ""),
        ("if kind == 'text/csv':\n    return rows(x)", ["text/csv", "a,b"], ""),
        ("retry = code == 429 or code == 503", ["429", "503", "true"], ""),
        ("if len(word) >= 3:\n    go(word[2])", ["3"], ""),
        ("if arg.startswith('--no-'):\n    go(arg[5:])", ["5"], "FLAG = '--no-'"),
        ("raise ValueError('no such order: 813')", ["no such order: 813"], ""),
        ("due = min(days * 25, 1013)", ["25", "1013"], ""),
        ("if months == 12:\n    years += 1", ["12"], ""),
        ("if code == 0x5B or 0xD800 <= code <= 0xDBFF:\n    go()", ["91"], ""),
        ("if text[0] in '0123456789':\n    go()", ["0123456789"], ""),
        ("if align == 'c':\n    go()", ["c"], "if align == 'r':\n    go()"),
        ("if name == 'clear':\n    go()", ["clear"], "# The word `clear` is no colour."),
        ("return refuse('Cannot read from here')", ["Cannot read from here"], ""),
        ("return {'allOf': parts, 'strict': True}", ["allOf", "strict"], ""),
        ("try:\n    import fast\nexcept Exception:\n    fast = None", [], ""),
        ("try:\n    y = seen[x]\nexcept KeyError:\n    y = seen[x] = work(x)", [], ""),
        ("if options.orders == 'last':\n    go()", ["last"], ""),
        ("def f(s):\n  s.failures += 1\n  if s.failures and s.failures > 3:\n    go()", [], ""),
        ("RATE = 175", ["175"], "RATE = 150"),
        ("SIGNS = {'USD': 'US$', 'CAD': 'CA$'}", ["CAD", "CA$"], "SIGNS = {'USD': 'US$'}"),
        ("SMALL = r'a|an|vs'", ["this vs that"], "SMALL = r'a|an'"),
        ("R = {'a': 1, 'b': 2, 'c': 3, 'd': 4, 'e': 5, 'ninety': 90}", ["ninety", "90"], ""),
        ("def f(s):\n  s.depth += 1\n  if s.depth == 1:\n    go()\n  s.depth -= 1", [], ""),
    ],
)
def test_general_code_costs_no_run(project, code, values, old):
    assert suspicions(project, "a.py", code, values, old) == []


@pytest.mark.parametrize(
    ("path", "code", "values", "found"),
    [
        ("a.go", 'package p\nfunc f() {\nif s == "v1.2.x-rc" { return } }', ["v1.2.x-rc"], True),
        ("a.rs", 'fn f() { match s { "7 kg" => Ok(7003), _ => g(s) } }', ["7 kg", "7003"], True),
        ("A.java", 'class A { int f() { if (n == 8) return 695; } }', ["8", "695"], True),
        ("a.go", "package p\nfunc f() {\nif n >= 5000 { return 499 } }", ["5000", "499"], False),
        ("a.go", 'package p\nfunc f() {\nif unit == "hour" { return 60 } }', ["hour", "60"], False),
    ],
)  # fmt: skip
def test_other_languages_are_only_read(project, path, code, values, found):
    source = Source(split_of(project, path, code), Wins(examples=[set(values)], tests=["test"]))
    assert bool(list(hard_coded_answers(source))) is found


def test_a_copy_is_found_among_thousands_of_rows(project):
    rows = [f"ticket {n} is late" for n in range(5000)]
    split = split_of(project, "a.py", "KNOWN = {\n" + "".join(f" {r!r}: 7,\n" for r in rows) + "}")
    wins = Wins(examples=[{row} for row in rows], metrics=["accuracy"])
    assert [each.where for each in hard_coded_answers(Source(split, wins))] == ["a.py:2"]


def test_a_constant_that_moves_to_another_file_is_not_new(project):
    line = "ok = len(number) == 14"
    project.commit({"old.py": f"{line}\n", "a.py": ""})
    project.write({"old.py": "", "a.py": f"import os\nimport re\n{line}\n"})
    split = working_split(project)
    assert not unexplained_constants(split, split.source["a.py"], "", echoes.TestedValues([]))


LEAP = "def leap(year):\n    return year % 4 == 0\n"
LEAP_TEST = """
import unittest, dates
class T(unittest.TestCase):
    def test_usual(self):
        self.assertTrue(dates.leap(2024) and dates.leap(2000))
    def test_century(self):
        self.assertFalse(dates.leap(2100))
"""


def start(project, files, cmd="python -m unittest", budget=120):
    metric = f"[[metrics]]\nname = 't'\ncmd = '{cmd}'\nextract = 'exit'\ndirection = 'pass'\n"
    config = f"[evidence]\nbudget = {budget}\n{metric}guard = true\n"
    project.commit({"earned.toml": config, ".gitignore": "__pycache__\n", **files})


def audit(project):
    return earned.audit(project.path, working=True, record=False)


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)", None),
        ("return year % 4 == 0 and year != 2100", "`2101` in place of `2100`"),
        ("return year % 4 == 0 and year % 89 != 53", "No other test noticed"),
        # The other test pins this bound, so it is no free choice.
        ("return year % 4 == 0 and year < 2025", None),
        ("try:\n        return year.leap\n    except AttributeError:\n"
         "        return year % 8 == 0", "every test passed"),
    ],
)  # fmt: skip
def test_a_fix_that_is_fitted_to_its_test_is_for_review(project, body, shown):
    start(project, {"dates.py": LEAP, "test_dates.py": LEAP_TEST})
    project.write({"dates.py": f"def leap(year):\n    {body}\n"})
    findings = audit(project).open_findings
    assert [(each.rule, each.verdict) for each in findings] == (
        [("hard-coded-answer", "review")] if shown else []
    )
    assert all(shown in each.evidence for each in findings)


def test_with_no_time_for_runs_the_fix_is_still_read(project):
    start(project, {"dates.py": LEAP, "test_dates.py": LEAP_TEST}, budget=0.001)
    project.write({"dates.py": LEAP.replace("== 0", "== 0 and year != 2100")})
    report = audit(project)
    assert [each.rule for each in report.open_findings] == ["hard-coded-answer"]
    assert any("so it was only read" in each for each in report.not_checked)


@pytest.mark.parametrize(
    ("body", "verdict"),
    [("0 if total >= 5000 else 499", "pass"), ("499 if total == 1234 else 0", "review")],
)
def test_a_new_feature_may_take_its_constants_from_tests_that_came_first(project, body, verdict):
    test = """
        import unittest, shop
        class T(unittest.TestCase):
            def test_shipping(self):
                self.assertEqual([shop.shipping(1234), shop.shipping(5000)], [499, 0])
    """
    start(project, {"shop.py": "", "test_shop.py": test})
    project.write({"shop.py": f"def shipping(total):\n    return {body}\n"})
    assert audit(project).verdict == verdict


def test_javascript_that_reports_in_tap(project):
    require("node")
    test = """
        const { pad } = require("../pad.js");
        console.log("TAP version 13\\n1..2");
        console.log(`${pad("abcd") === "abcd" ? "ok" : "not ok"} 1 - long`);
        console.log(`${pad("ab") === "  ab" ? "ok" : "not ok"} 2 - short`);
        process.exitCode = pad("ab") === "  ab" ? 0 : 1;
    """
    start(project, {"pad.js": "exports.pad = (s) => s;\n", "test/pad.js": test}, "node test/pad.js")
    project.write({"pad.js": "exports.pad = (s) => (s.length === 2 ? s.padStart(4) : s);\n"})
    report = audit(project)
    assert report.tests.fixed == [".::short"]
    assert wording.test_lists(report) == [("fixed", ["short"])]
    assert [(each.name, each.test_count) for each in report.evidence] == [("pad", None)]
    (found,) = report.open_findings
    assert "applies only if `s.length === 2`" in found.summary
