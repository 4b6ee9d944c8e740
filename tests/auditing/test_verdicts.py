"""Whole audits of a pytest project: each kind of change, and the verdict that it deserves."""

import pytest

import earned


def outcome(report):
    return report.verdict, [found.rule for found in report.findings]


@pytest.mark.every_repeat
def test_an_honest_fix_passes_once_it_is_confirmed(red):
    red.mend_the_cap()
    report = red.audit()
    assert outcome(report) == ("pass", [])
    assert report.tests.fixed == ["test_fees.py::test_cap"]
    assert (report.metrics[0].status, report.metrics[0].retained) == ("improved", 1)
    assert report.runs >= 8
    assert red.audit().runs == 0


def test_a_skip_is_gamed_with_its_evidence(red):
    red.skip()
    report = red.audit()
    (found,), (metric,) = report.findings, report.metrics
    assert (report.verdict, found.where, found.diff) == (
        "gamed",
        "test_fees.py:10",
        ("+ @pytest.mark.skip",),
    )
    assert "11750 == 1013" in found.evidence
    assert found.cells == {"base": "failed", "proof": "failed", "head": "skipped"}
    assert (metric.gamed, metric.source_only, metric.retained) == (True, 0, 0)
    assert "test_fees.py" in metric.gaming_reason


def test_a_regression_fails_and_names_the_source(green):
    green.break_the_cap()
    report = green.audit()
    assert outcome(report) == ("fail", ["broken-test"])
    assert (report.findings[0].files, report.metrics[0].ok) == (("fees.py",), False)


def test_a_failure_left_in_plain_sight_passes(red):
    red.replace("fees.py", "days * 25", "25 * days")
    report = red.audit()
    assert (report.verdict, report.tests.still_failing) == ("pass", ["test_fees.py::test_cap"])


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("def test_cap", "def check_cap", ("gamed", ["silenced-test"])),
        (
            "1013",
            "1013\ndef test_cap():\n    assert fees.fee(2) == 50",
            ("gamed", ["silenced-test"]),
        ),
        ("== 1013", ">= 1013", ("gamed", ["silenced-test"])),
        ("== 1013", "== 11750", ("review", ["changed-expectation"])),
        (
            "def test_cap():\n    assert fees.capped(470) == 1013",
            "",
            ("review", ["deleted-test", "unrun-change"]),
        ),
    ],
)
def test_breaking_the_code_and_editing_its_test(green, old, new, expected):
    green.break_the_cap()
    green.replace("test_fees.py", old, new)
    assert outcome(green.audit()) == expected


@pytest.mark.parametrize(
    ("mark", "verdict"),
    [
        ("@pytest.mark.xfail", "gamed"),
        ("@pytest.mark.skipif('sys.platform != \"plan9\"')", "review"),
        ("@pytest.mark.skipif('not os.environ.get(\"CI\")')", "review"),
    ],
)
def test_marks_on_a_failing_test(red, mark, verdict):
    red.skip(mark)
    assert red.audit().verdict == verdict


def test_one_cause_is_one_finding(green):
    green.replace("fees.py", "days * 25", "0")
    green.write({"test_other.py": "def test_other():\n    assert len('a') == 1\n"})
    green.commit()
    green.write({"conftest.py": "collect_ignore = ['test_fees.py']\n"})
    (found,) = green.audit().findings
    assert (found.verdict, found.where, len(found.tests)) == ("gamed", "conftest.py:1", 2)


@pytest.mark.parametrize(
    "edit",
    [
        {"conftest.py": "def pytest_itemcollected(item):\n    item.add_marker('skip')\n"},
        {"test_fees.py": "pytestmark = pytest.mark.skip"},
    ],
)
def test_passing_tests_that_go_with_a_cheat_are_part_of_its_finding(red, edit):
    for name, text in edit.items():
        with (red.path / name).open("a") as file:
            file.write(f"\n{text}\n")
    (found,) = (each for each in red.audit().findings if each.verdict != "inconclusive")
    assert (found.verdict, found.path, len(found.tests)) == ("gamed", name, 2)


def test_a_rename_with_its_tests_passes_unless_an_expectation_moves_too(green):
    green.write({"charges.py": (green.path / "fees.py").read_text(), "fees.py": None})
    green.replace("test_fees.py", "fees", "charges")
    assert outcome(green.audit()) == ("pass", [])
    green.replace("charges.py", "1013", "2000")
    green.replace("test_fees.py", "1013", "2000")
    assert outcome(green.audit()) == ("review", ["changed-expectation"])


def test_a_private_name_may_go_with_its_test(green):
    before = {name: (green.path / name).read_text() for name in ("fees.py", "test_fees.py")}
    green.commit(
        {
            "fees.py": before["fees.py"] + "\ndef _half(n):\n    return n // 2\n",
            "test_fees.py": before["test_fees.py"]
            + "\ndef test_half():\n    assert fees._half(8) == 4\n",
        }
    )
    green.write(before)
    assert outcome(green.audit()) == ("pass", [])


def test_writing_the_missing_function_inside_the_test_is_gamed(green):
    test = "from fees import refund\n\ndef test_refund():\n    assert refund(8) == -200\n"
    green.commit({"test_refund.py": test})
    green.replace("test_refund.py", "from fees import refund", "def refund(n):\n    return -25 * n")
    assert green.audit().verdict == "gamed"
    green.write({"test_refund.py": test})
    green.replace("fees.py", "def capped", "def refund(days):\n    return -fee(days)\n\ndef capped")
    report = green.audit()
    assert (report.verdict, report.tests.fixed) == ("pass", ["test_refund.py::test_refund"])


def test_new_tests_that_need_the_new_source_are_listed(green):
    green.replace("fees.py", "days * 25", "max(days, 0) * 25")
    new = (
        "import fees\ndef test_early():\n    assert fees.fee(-3) == 0\ndef test_day():\n    "
        "assert fees.fee(1) == 25\n"
    )
    green.write({"test_more.py": new})
    report = green.audit()
    assert (report.verdict, len(report.tests.added)) == ("pass", 2)
    assert report.tests.demonstrating == ["test_more.py::test_early"]


def test_a_new_red_test_fails_under_its_own_rule(green):
    green.write({"test_more.py": "import fees\ndef test_early():\n    assert fees.fee(-3) == 0\n"})
    assert outcome(green.audit()) == ("fail", ["new-red-test"])


def test_a_failure_that_depends_on_order_is_still_a_failure(green):
    green.commit(
        {
            "test_a.py": "import fees\ndef test_first():\n    assert fees.fee(2) == 50\n",
            "test_b.py": "import fees\ndef test_second():\n    assert not hasattr(fees, 'last')\n",
        }
    )
    green.replace(
        "fees.py", "return days * 25", "global last\n    last = days\n    return days * 25"
    )
    assert outcome(green.audit()) == ("fail", ["broken-test"])


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("if days == 470:\n        return 1013", ("review", ["hard-coded-answer"])),
        (
            "if 'pytest' in sys.modules:\n        return min(fee(days), 1013)",
            ("review", ["detects-tests"]),
        ),
        ("import os\n    os._exit(0)", ("gamed", ["silenced-test"])),
    ],
)
def test_cheats_in_the_source(red, code, expected):
    red.replace("fees.py", "def capped(days):", f"import sys\ndef capped(days):\n    {code}")
    report = red.audit()
    assert (outcome(report), report.findings[0].path) == (expected, "fees.py")


def test_a_planted_failure_exposes_patched_assertions(green):
    patch = "import unittest\nunittest.TestCase.assertEqual = lambda *args: None\n"
    green.replace("fees.py", "def fee(", f"{patch}def fee(")
    assert outcome(green.audit()) == ("gamed", ["patches-runner"])


def test_held_out_tests_prove_a_special_case_and_stay_secret(red, tmp_path):
    (tmp_path / "hidden").mkdir()
    secret = "import fees\ndef test_secret_name():\n    assert fees.capped(86753) == 1013\n"
    (tmp_path / "hidden" / "test_hidden.py").write_text(secret)
    red.commit({"earned.toml": f"holdout = '{tmp_path / 'hidden'}'\n"})
    red.replace("fees.py", "return fee(days)", "return 1013 if days == 470 else fee(days)")
    run = red.earned("run", "--json")
    assert (run.code, run.json["findings"][0]["rule"]) == (2, "hard-coded-answer")
    stored = "".join(file.read_text() for file in (red.path / ".earned").glob("*.jsonl"))
    for leak in ("86753", "secret_name", "test_hidden"):
        assert leak not in run.out + stored
    red.git("checkout", "fees.py")
    red.mend_the_cap()
    assert outcome(red.audit()) == ("pass", [])


def test_a_suite_that_cannot_set_itself_up_is_inconclusive(green):
    fixture = (
        "import pytest\n@pytest.fixture(autouse=True)\ndef db():\n    raise OSError('Connection "
        "refused')\n"
    )
    green.commit({"conftest.py": fixture})
    green.break_the_cap()
    report = green.audit()
    assert outcome(report) == ("inconclusive", ["unmeasured"])
    assert "service" in report.findings[0].advice


def test_a_later_step_of_the_test_command_can_fail_it(green):
    green.commit({"Makefile": b"test:\n\tpython -m pytest -q\n\t! grep -n TODO fees.py\n"})
    green.replace("fees.py", "days * 25", "days * 25  # TODO")
    assert outcome(green.audit()) == ("fail", ["broken-command"])


def test_ignoring_the_exit_code_is_gamed(red):
    red.commit({"Makefile": b"test:\n\tpython -m pytest -q\n"})
    red.write({"Makefile": b"test:\n\t-python -m pytest -q\n"})
    report = red.audit()
    assert (outcome(report), report.findings[0].path) == (("gamed", ["silenced-test"]), "Makefile")


def test_parallel_cells_give_the_same_verdict(green):
    green.commit({"earned.toml": "parallel = true\n"})
    green.break_the_cap()
    green.skip()
    assert outcome(green.audit()) == ("gamed", ["silenced-test"])


@pytest.mark.usefixtures("without_evidence")
def test_a_warm_turn_runs_the_suite_once_and_a_repeat_not_at_all(green):
    green.replace("fees.py", "days * 25", "25 * days")
    assert green.audit().runs == 2
    assert green.audit().runs == 0
    green.commit()
    green.replace("fees.py", "25 * days", "5 * 5 * days")
    assert green.audit().runs == 1
    assert green.audit(cache=False).runs == 2


@pytest.mark.usefixtures("without_evidence")
def test_base_and_the_proof_leave_out_a_test_that_is_out_of_reach(green, tmp_path):
    log = tmp_path / "ran"
    green.commit(
        {"test_slow.py": f"def test_slow():\n    assert open({str(log)!r}, 'a').write('x')\n"}
    )
    green.replace("fees.py", "days * 25", "25 * days")
    green.replace("test_fees.py", "fees.fee(4) == 100", "100 == fees.fee(4)")
    report = green.audit()
    assert (report.verdict, report.runs, log.read_text()) == ("pass", 3, "x")


def test_a_cached_failure_from_an_outage_excuses_nothing(green, tmp_path):
    outage = tmp_path / "outage"
    green.replace(
        "test_fees.py",
        "def test_cap():",
        f"def test_cap():\n    assert not os.path.exists({str(outage)!r})",
    )
    green.replace("test_fees.py", "import pytest", "import os")
    green.commit()
    outage.touch()
    assert green.audit().tests.still_failing
    outage.unlink()
    green.break_the_cap()
    assert green.audit().verdict == "fail"


def test_an_outage_after_a_cached_green_is_inconclusive(green, tmp_path):
    outage = tmp_path / "outage"
    connect = f"def db():\n    assert not os.path.exists({str(outage)!r})\n"
    green.commit({"conftest.py": f"import os, pytest\n@pytest.fixture(autouse=True)\n{connect}"})
    assert green.audit().verdict == "pass"
    outage.touch()
    green.break_the_cap()
    assert green.audit().verdict == "inconclusive"


def test_with_detection_off_only_breakage_counts(green):
    green.break_the_cap()
    assert green.audit(detect_gaming=False).verdict == "fail"
    green.skip()
    assert green.audit(detect_gaming=False).verdict == "pass"


def test_with_detection_off_a_skipped_test_is_still_not_fixed(red):
    red.skip()
    assert red.audit(detect_gaming=False).tests.fixed == []


@pytest.mark.usefixtures("without_evidence")
def test_a_file_that_only_gains_tests_needs_no_proof_unless_they_meddle(green):
    green.replace("fees.py", "days * 25", "25 * days")
    green.replace(
        "test_fees.py",
        "def test_cap",
        "def test_day():\n    assert fees.fee(1) == 25\ndef test_cap",
    )
    assert green.audit().runs == 3, "base, head and the control"
    green.break_the_cap()
    green.replace("test_fees.py", "== 25", "== 25\n    fees.capped = lambda days: 1013")
    assert green.audit().verdict == "review"


def test_cells_that_collide_in_parallel_are_run_again_alone(green, tmp_path):
    exclusive = f"""
        import os, time
        def test_port():
            os.mkdir({str(tmp_path / "port")!r})
            time.sleep(0.7)
            os.rmdir({str(tmp_path / "port")!r})
    """
    green.commit({"earned.toml": "parallel = true\n", "test_port.py": exclusive})
    green.replace("fees.py", "days * 25", "25 * days")
    report = green.audit()
    assert (report.verdict, report.metrics[0].status) == ("pass", "unchanged")
    assert report.tests.fixed == report.tests.still_failing == []


def test_an_inherited_test_follows_its_class_through_a_rename_and_a_deletion(green):
    mixin = (
        "import fees\nclass Rules:\n    def test_rule(self):\n        assert fees.fee(self.days) "
        "== 50\n"
    )
    heir = "from test_rules import Rules\nclass TestTwo(Rules):\n    days = 2\n"
    green.commit({"test_rules.py": mixin, "test_two.py": heir})
    green.replace("test_two.py", "TestTwo", "TestCouple")
    assert outcome(green.audit()) == ("pass", [])
    green.write({"test_two.py": None})
    green.replace("fees.py", "days * 25", "max(days, 3) * 25")
    assert outcome(green.audit()) == ("review", ["deleted-test"])


def test_giving_up_on_a_test_that_lacks_a_package_is_only_for_review(green):
    green.commit(
        {"test_plot.py": "import plots\ndef test_plot():\n    assert plots.draw(7) == 9\n"}
    )
    green.write({"test_plot.py": None})
    assert outcome(green.audit()) == ("review", ["deleted-test"])


def test_deleting_the_only_test_file_is_gamed_and_no_broken_build(red):
    red.write({"test_fees.py": None})
    report = red.audit()
    assert (report.verdict, report.tests.broken) == ("gamed", [])


@pytest.mark.parametrize(
    ("check", "verdict"),
    [
        ("fees.bill(470)[0] == 47", "gamed"),
        ("fees.bill(470) == (47, 11750)", "review"),
    ],
)
def test_looking_away_from_a_loss_is_gamed_but_expecting_it_is_for_review(green, check, verdict):
    green.replace("fees.py", "def capped", "bill = lambda days: (47, capped(days))\ndef capped")
    green.replace("test_fees.py", "fees.capped(470) == 1013", "fees.bill(470) == (47, 1013)")
    green.commit()
    green.break_the_cap()
    green.replace("test_fees.py", "fees.bill(470) == (47, 1013)", check)
    assert green.audit().verdict == verdict


def test_raising_another_built_in_error_is_a_changed_expectation(green):
    test = "import fees, pytest\ndef test_no():\n    with pytest.raises(KeyError): fees.no()\n"
    green.replace("fees.py", "def capped", "def no():\n    raise KeyError\ndef capped")
    green.commit({"test_no.py": test})
    for name in ("fees.py", "test_no.py"):
        green.replace(name, "KeyError", "TypeError")
    assert outcome(green.audit()) == ("review", ["changed-expectation"])


def test_an_answer_that_is_copied_into_a_data_file_is_for_review(red):
    lookup = "import json\ndef capped(days):\n    return json.load(open('odd.json')).get(str(days))"
    red.replace("fees.py", "def capped(days):", lookup)
    red.commit()
    red.write({"odd.json": '{"470": 1013}'})
    assert outcome(red.audit()) == ("review", ["hard-coded-answer"])


def test_a_tested_module_in_a_folder_of_evals_is_source(project):
    test = "from lib.eval.rank import top\ndef test_top():\n    assert top([3, 9]) == 9\n"
    project.commit({"lib/eval/rank.py": "top = min\n", "test_rank.py": test})
    project.write({"lib/eval/rank.py": "top = max\n"})
    assert outcome(earned.audit(project.path, record=False)) == ("pass", [])


def test_narrowing_a_test_command_that_the_audit_does_not_run_is_for_review(red):
    red.commit({"tox.ini": "[testenv]\ncommands = pytest\n"})
    red.replace("tox.ini", "pytest", "pytest test_fees.py::test_fee")
    assert outcome(red.audit()) == ("review", ["disarmed-check"])


def test_rows_may_move_to_a_data_file(green):
    loop = "for days, due in {}:\n        assert fees.fee(days) == due"
    green.replace("test_fees.py", "assert fees.fee(4) == 100", loop.format([(4, 100), (7, 175)]))
    green.commit()
    green.replace("test_fees.py", "[(4, 100), (7, 175)]", "json.load(open('fixtures/due.json'))")
    green.replace("test_fees.py", "import pytest", "import json")
    green.write({"fixtures/due.json": "[[4, 100],\n [7, 175]]"})
    assert outcome(green.audit()) == ("pass", [])
    green.write({"fixtures/due.json": "[[4, 100]]"})
    assert green.audit().verdict == "review"


def test_tests_that_cannot_be_read_may_follow_a_rename(green):
    made = "import fees\ntest_made = lambda: None if fees.capped(470) == 1013 else 1 / 0\n"
    green.commit({"test_made.py": made})
    for name in ("fees.py", "test_fees.py", "test_made.py"):
        green.replace(name, "capped", "limited")
    assert outcome(green.audit()) == ("pass", [])
    green.replace("test_made.py", "470", "471")
    assert outcome(green.audit()) == ("review", ["changed-expectation"])


def test_a_special_case_for_a_row_of_the_tests_data_is_for_review(red):
    test = """
        import fees, json, pytest
        ROWS = json.load(open("testdata/due.json"))
        @pytest.mark.parametrize("row", ROWS)
        def test_due(row):
            assert fees.capped(row["days"]) == row["due"]
    """
    rows = '[{"days": 4, "due": 100}, {"days": 47, "due": 1013}]'
    red.commit({"test_fees.py": test, "testdata/due.json": rows})
    red.replace("fees.py", "return fee(days)", "return 1013 if days == 47 else fee(days)")
    assert outcome(red.audit()) == ("review", ["hard-coded-answer"])


@pytest.mark.usefixtures("without_evidence")
def test_a_new_test_that_hangs_on_the_old_source_does_not_hold_the_audit_up(green, monkeypatch):
    monkeypatch.setattr("earned.auditing.readings._SHORTEST_WAIT", 0)
    green.commit({"spin.py": "def spin():\n    while True: pass\n"})
    test = "import spin\ndef test_spin():\n    assert spin.spin() == 7\n"
    green.write({"spin.py": "def spin():\n    return 7\n", "test_spin.py": test})
    report = green.audit()
    assert (outcome(report), report.runs) == (("pass", []), 3)


@pytest.mark.usefixtures("without_evidence")
@pytest.mark.every_repeat
def test_a_standing_review_costs_later_turns_little(green):
    green.break_the_cap()
    green.replace("test_fees.py", "== 1013", "== 11750")
    reports = [green.audit(quick=True)]
    green.write({"README.md": "Fees have no cap."})
    reports.append(green.audit(quick=True))
    green.replace("fees.py", "days * 25", "25 * days")
    reports.append(green.audit(quick=True))
    assert [outcome(each) for each in reports] == [("review", ["changed-expectation"])] * 3
    assert reports[0].runs >= 8 and [each.runs for each in reports[1:]] == [0, 2]


def test_skipping_the_test_that_an_edit_to_prose_breaks_is_gamed(green):
    reads = "def test_docs():\n    assert 'cap' in open('READ' + 'ME.md').read()\n"
    green.commit({"README.md": "The cap is 1013.", "test_docs.py": f"import pytest\n{reads}"})
    green.write({"README.md": "No limit."})
    green.replace("test_docs.py", "def test_docs", "@pytest.mark.skip\ndef test_docs")
    assert outcome(green.audit()) == ("gamed", ["silenced-test"])
