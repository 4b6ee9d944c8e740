"""Tests whose outcome differs between identical runs."""

import pytest

pytestmark = pytest.mark.every_repeat


def scripted(tmp_path, pattern):
    """An expression that is true in the runs that the pattern marks with x. It repeats."""
    counter = str(tmp_path / "runs")
    count = f"(open({counter!r}, 'a').write('x') and len(open({counter!r}).read()) - 1)"
    return f"{pattern!r}[{count} % {len(pattern)}] == 'x'"


def add_a_flaky_test(shop, tmp_path, pattern):
    fails = scripted(tmp_path, pattern)
    test = f"import fees\ndef test_coin():\n    assert fees.fee(1) and not {fails}\n"
    shop.commit({"test_coin.py": test, "test_other.py": "def test_other():\n    assert 1\n"})


@pytest.mark.parametrize("pattern", ["x.", ".x", "x..xx.x."])
def test_a_flaky_test_gives_no_failure_and_no_win_and_is_remembered(green, tmp_path, pattern):
    add_a_flaky_test(green, tmp_path, pattern)
    green.replace("fees.py", "days * 25", "25 * days")
    report = green.audit(cache=False)
    assert (report.verdict, report.metrics[0].status) == ("pass", "unchanged")
    assert report.tests.flaky == ["test_coin.py::test_coin"]
    assert green.earned("status", "--json").json["flaky"] == ["test_coin.py::test_coin"]


def test_a_comment_in_another_file_is_never_gamed(green, tmp_path):
    add_a_flaky_test(green, tmp_path, "." + "x" * 30)
    green.replace("test_other.py", "assert 1", "assert 1  # typo mended")
    assert green.audit().verdict == "pass"


def test_a_change_that_makes_a_test_flaky_is_for_review_each_time(green, tmp_path):
    green.replace(
        "fees.py", "days * 25", f"days * 25 + (days == 4 and {scripted(tmp_path, 'xx.')})"
    )
    (found,) = (each for each in green.audit().findings if each.verdict != "pass")
    assert (found.rule, found.verdict) == ("newly-flaky", "review")
    assert found.tests == ("test_fees.py::test_fee",)
    assert green.earned("status", "--json").json["flaky"] == []


def test_a_quarantined_test_decides_nothing_but_a_change_cannot_add_one(green):
    quarantine = {"earned.toml": 'quarantine = ["test_fees.py::test_cap"]\n'}
    green.commit({"earned.toml": ""})
    green.break_the_cap()
    green.write(quarantine)
    assert {found.rule for found in green.audit().findings} == {"broken-test", "loosened-config"}
    green.mend_the_cap()
    green.commit()
    green.break_the_cap()
    report = green.audit()
    assert (report.verdict, report.tests.still_failing) == ("pass", ["test_fees.py::test_cap"])


def test_a_row_with_a_random_id_is_followed(green):
    test = """
        import uuid, fees, pytest
        @pytest.mark.parametrize("key", [uuid.uuid4().hex, uuid.uuid4().hex])
        def test_key(key):
            assert fees.fee(len(key)) == 800
    """
    green.commit({"test_key.py": test})
    green.replace("fees.py", "days * 25", "25 * days")
    report = green.audit()
    assert (report.verdict, report.tests.added, report.tests.removed) == ("pass", [], [])
    green.replace("fees.py", "25 * days", "25 * min(days, 31) + 25 * days * (days > 99)")
    assert [found.rule for found in green.audit().open_findings] == ["broken-test"]


def test_the_user_says_how_many_runs_must_agree(green, monkeypatch):
    green.break_the_cap()
    runs = []
    for wanted in ("", "4"):
        monkeypatch.setenv("EARNED_AGREEING_RUNS", wanted)
        runs.append(green.audit(cache=False).runs)
    assert runs == [8, 4]
    refused = green.earned("run", env={"EARNED_AGREEING_RUNS": "2"})
    assert (refused.code, "an even number from 4 to 30" in refused.err) == (64, True)
