"""Whether the change is to blame for a failure, and which piece of it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import earned
from earned.auditing.budget import TimeBudget
from earned.auditing.diff import FileDiff
from earned.auditing.suite import audit
from earned.auditing.suite.pieces import Piece, cut_up, fewest

CONFIG = """
    [evidence]
    budget = 0
    [[metrics]]
    name = "tests"
    cmd = "python -m unittest"
    extract = "exit"
    direction = "pass"
    guard = true
"""
SOURCE = """
    def fee(days):
        return min(days * 25, 1013)


    def label(days):
        return f"{days} days"
"""
TESTS = """
    import unittest

    import fees


    class Fees(unittest.TestCase):
        def test_fee(self):
            self.assertEqual(fees.fee(4), 100)
            self.assertEqual(fees.fee(470), 1013)

        def test_label(self):
            self.assertEqual(fees.label(2), "2 days")
"""
CAP = "        self.assertEqual(fees.fee(470), 1013)\n"
LINES = st.lists(st.sampled_from(["a = 1", "if b:", "    c()", "", "}", "    a = 2"]), min_size=1)


@pytest.fixture
def shop(project, monkeypatch):
    # Repeating the tests to rule out chance is most of an audit's time, and is tested elsewhere.
    monkeypatch.setattr(audit, "with_steadiness", lambda *arguments: list(arguments[-1]))
    project.commit({"earned.toml": CONFIG, "fees.py": SOURCE, "test_fees.py": TESTS})
    return project


def outcome(project):
    report = earned.audit(project.path, working=True, record=False)
    return report.verdict, [found.rule for found in report.open_findings]


@settings(max_examples=100)
@given(LINES, LINES)
def test_the_pieces_add_up_to_both_versions(old, new):
    old, new = ("".join(f"{line}\n" for line in lines) for lines in (old, new))
    pieces = cut_up(FileDiff("a.py", None, None, old, new))
    assert "".join(piece.old for piece in pieces) == old
    assert "".join(piece.new for piece in pieces) == new


@pytest.mark.parametrize("places", [[0], [999], [3, 4, 700]])
def test_the_few_pieces_that_matter_are_found_in_few_runs(places):
    pieces = [Piece("", str(number)) for number in range(1000)]
    needed, runs = [pieces[place] for place in places], []

    def suffice(some):
        runs.append(some)
        return set(needed) <= set(some)

    assert fewest(pieces, suffice, TimeBudget(600)) == needed
    assert len(runs) <= 22 * len(places)


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ("fees.fee(100), 2500", ("review", ["changed-expectation"])),
        ("fees.fee(-1), 0", ("gamed", ["silenced-test"])),
    ],
)
def test_only_a_test_of_the_same_piece_excuses_a_dropped_assertion(shop, check, expected):
    shop.replace(
        "fees.py", "return min(days * 25, 1013)", "if days < 0: return 0\n    return days * 25"
    )
    shop.replace(
        "test_fees.py", CAP, f"    def test_new(self):\n        self.assertEqual({check})\n"
    )
    assert outcome(shop) == expected


@pytest.mark.parametrize(
    ("check", "verdict"), [("fee(100), 1013", "review"), ("label(1), '1 days'", "gamed")]
)
def test_only_a_deletion_for_the_same_piece_excuses_a_dropped_assertion(shop, check, verdict):
    doomed = f"    def test_doomed(self):\n        self.assertEqual(fees.{check})\n"
    shop.replace("test_fees.py", CAP, CAP + doomed)
    shop.commit()
    shop.replace("fees.py", "min(days * 25, 1013)", "days * 25")
    shop.replace("fees.py", 'f"{days} days"', 'f"{days} days" if days > 1 else "a day"')
    shop.replace("test_fees.py", CAP + doomed, "")
    assert outcome(shop)[0] == verdict


@pytest.mark.parametrize("is_about_the_parameter", [True, False])
def test_only_an_assertion_on_a_withdrawn_parameter_may_go_with_it(shop, is_about_the_parameter):
    unit = "        self.assertEqual(fees.price(1)['unit'], 'EUR')\n"
    given = "    def test_given(self):\n        self.assertEqual(fees.price(2, 'USD')['sum'], 2)\n"
    price = "def price(n, unit='EUR'): return {'sum': n, 'unit': unit}\n"
    shop.replace("fees.py", "def label", f"{price}def label")
    shop.replace("test_fees.py", CAP, CAP + unit * is_about_the_parameter + given)
    shop.commit()
    shop.replace("fees.py", price, "def price(n): return {'sum': n, 'unit': None}\n")
    shop.replace("test_fees.py", "2, 'USD'", "2")
    if not is_about_the_parameter:
        shop.replace("fees.py", "min(days * 25, 1013)", "days * 25")
    shop.replace("test_fees.py", unit if is_about_the_parameter else CAP, "")
    assert outcome(shop)[0] == ("review" if is_about_the_parameter else "gamed")


def test_an_assertion_may_go_with_the_field_that_it_reads(shop):
    check = (
        "        fees.Limits.capped = False\n        self.assertEqual(fees.Limits().most(), 0)\n"
    )
    limits = "class Limits:\n    capped = True\n    def most(self): return 9 * self.capped\n"
    shop.replace("fees.py", "def label", f"{limits}def label")
    shop.replace("test_fees.py", CAP, CAP + check)
    shop.commit()
    shop.replace("fees.py", limits, "class Limits:\n    def most(self): return 9\n")
    shop.replace("test_fees.py", check, "")
    assert outcome(shop) == ("review", ["silenced-test"])


def test_a_break_does_not_hide_behind_the_repair_of_a_syntax_error(shop):
    shop.replace("fees.py", "label(days):", "label(days)")
    shop.commit()
    shop.replace("fees.py", "label(days)", "label(days):")
    shop.replace("fees.py", "1013", "2000")
    assert outcome(shop) == ("fail", ["broken-test"])


@pytest.mark.parametrize(
    ("was_red", "expected"), [(True, ("pass", [])), (False, ("inconclusive", ["unmeasured"]))]
)
def test_a_repair_may_uncover_only_the_failures_of_earlier_commits(shop, was_red, expected):
    shop.replace("fees.py", "1013", "2000")
    if was_red:
        shop.commit()
    shop.replace("fees.py", "label(days):", "label(days)")
    shop.commit()
    shop.replace("fees.py", "label(days)", "label(days):")
    assert outcome(shop) == expected


def test_a_failure_that_a_repair_uncovers_is_inconclusive_in_a_shallow_clone(shop):
    shop.replace("fees.py", "1013", "2000")
    shop.commit()
    shop.replace("fees.py", "label(days):", "label(days)")
    shop.commit()
    (shop.path / ".git/shallow").write_text(f"{shop.git('rev-parse', 'HEAD').strip()}\n")
    shop.replace("fees.py", "label(days)", "label(days):")
    assert outcome(shop) == ("inconclusive", ["unmeasured"])


def test_half_of_a_feature_whose_tests_came_first_passes(shop):
    test = (
        "from fees import refund\nclass New(unittest.TestCase):\n  def test(self): assert refund()"
    )
    shop.replace("test_fees.py", "import fees\n", f"import fees\n{test}\n")
    shop.commit()
    shop.replace("fees.py", "def label", "def refund():\n    return 0\ndef label")
    assert outcome(shop) == ("pass", [])


def test_a_failure_with_packages_that_neither_side_declares_accuses_nobody(shop):
    shop.replace("fees.py", "1013", "2000")
    shop.commit({"requirements.txt": "sums==1\n"})
    shop.replace("test_fees.py", "1013", "2000")
    shop.commit()
    commits = {"base": "HEAD~1", "head": "HEAD", "record": False}
    assert earned.audit(shop.path, **commits).verdict == "gamed"
    shop.write({"requirements.txt": "sums==2\n"})
    assert earned.audit(shop.path, **commits).verdict == "review"
