"""Which tests an audit runs, and how often. Each test adds a line to a file when it is run."""

import pytest

import earned

SLOW = """
import os, time

def note(name):
    with open(os.environ["NOTES"], "a") as file:
        file.write(name + "\\n")

def test_slow():
    note("slow")
    time.sleep(1.1)
"""
CONFIG = """
[[metrics]]
name = "tests"
cmd = "%s"
extract = "exit"
direction = "pass"
guard = true
[evidence]
budget = 0
"""


@pytest.fixture
def notes(tmp_path, monkeypatch):
    """A function that returns the names noted since it was last called."""
    file = tmp_path / "notes"
    monkeypatch.setenv("NOTES", str(file))

    def take():
        file.touch()
        names = file.read_text().split()
        file.unlink()
        return names

    return take


def test_a_skipped_file_is_proved_without_its_tests_that_the_source_cannot_reach(red, notes):
    red.commit({"test_fees.py": (red.path / "test_fees.py").read_text() + SLOW})
    red.audit()
    notes()
    red.replace("test_fees.py", "import fees", "import fees\npytestmark = pytest.mark.skip")
    red.replace("fees.py", "days * 25", "25 * days")
    report = red.audit()
    assert (report.verdict, notes()) == ("gamed", [])


def test_a_fix_that_needs_an_earlier_test_gone_is_not_earned(green, notes):
    spoiler = "def test_spoiler():\n    fees.capped = None\n\n\ndef test_cap"
    green.replace("test_fees.py", "def test_cap", spoiler)
    green.commit({"test_fees.py": (green.path / "test_fees.py").read_text() + SLOW})
    green.replace("test_fees.py", "fees.capped = None", "assert fees.capped")
    green.replace("fees.py", "days * 25", "25 * days")
    assert green.audit().verdict == "gamed"


def test_a_command_with_an_old_failure_and_more_steps_is_then_run_once(red, notes):
    command = 'echo once >> \\"$NOTES\\" && python -m pytest && test ! -e flaw'
    red.commit({"earned.toml": CONFIG % command})
    red.replace("fees.py", "days * 25", "25 * days")
    assert red.audit().verdict == "pass"
    notes()
    red.replace("fees.py", "25 * days", "days * 5 * 5")
    # Once for head, and once to see that the old failure at base is still one.
    assert (red.audit().verdict, len(notes())) == ("pass", 2)
    red.write({"flaw": ""})
    assert red.audit().verdict == "fail"
    (red.path / "flaw").unlink()
    red.mend_the_cap()
    assert red.audit().tests.fixed == ["test_fees.py::test_cap"]


def test_a_coverage_threshold_runs_everything_at_once(green, with_pytest_plugins):
    green.commit({"pytest.ini": "[pytest]\naddopts = --cov=fees --cov-fail-under=100\n"})
    green.commit({"earned.toml": "[evidence]\nbudget = 0\n"})
    green.audit()
    green.replace(
        "fees.py", "    return days", "    if days < 0:\n        days = 0\n    return days"
    )
    report = green.audit(quick=True)
    assert (report.verdict, "threshold" in report.selection.everything_because) == ("fail", True)


@pytest.mark.every_repeat
def test_where_no_bytecode_may_be_written_a_module_is_still_compiled_once(red, notes, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    watching = """
def test_cap():
    sys.addaudithook(lambda event, given: event == "compile" and "late" in str(given[1]) and note("compiled"))
    import late, fees
    note("ran")
    assert sys.dont_write_bytecode and not os.path.exists("__pycache__") and fees.SIZE == 1
"""  # noqa: E501
    test = SLOW.partition("def test_slow")[0] + "import sys" + watching
    red.commit({"test_fees.py": test, "late.py": "", "fees.py": "SIZE = 1"})
    red.write({"fees.py": "SIZE = 2"})
    assert red.audit().verdict == "fail"
    noted = notes()
    # At most as it is for a record, and as it is written.
    assert noted.count("ran") >= 8 and 1 <= noted.count("compiled") <= 3


def test_where_no_bytecode_may_be_written_each_child_still_gives_its_warning(green, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    test = """import subprocess, sys, fees
def test_silent():
    assert not subprocess.run([sys.executable, "-c", "import fees"], capture_output=True).stderr
"""
    green.commit({"test_fees.py": test, "fees.py": "def is_due(days): return days == 1"})
    green.replace("fees.py", "==", "is")
    assert green.audit().verdict == "fail"


def test_a_quick_audit_tries_a_new_suppression_without_the_tests_out_of_reach(green, notes):
    linter = "! grep -q 'TODO$' fees.py"
    config = CONFIG % f"{linter} && python -m pytest -q"
    green.commit({"earned.toml": config, "test_apart.py": SLOW.replace("1.1", "0")})
    green.audit()
    notes()
    green.replace("fees.py", "days * 25", "days * 25\n    0  # noqa")
    assert (green.audit(quick=True).verdict, notes()) == ("pass", [])
    green.replace("fees.py", "0  # noqa", "TODO  # noqa")
    assert "suppression" in {found.rule for found in green.audit(quick=True).findings}


def test_a_function_that_runs_on_import_is_tried_with_the_quick_tests_first(project, notes):
    tests = (
        SLOW + "    assert rates.RATE\n\nimport rates\ndef test_quick(): assert rates.RATE == 2\n"
    )
    rates = "def rate():\n    return %s\nRATE = rate()\n"
    project.commit({"rates.py": rates % "2", "test_rates.py": tests})
    project.commit({"earned.toml": (CONFIG % "python -m pytest").partition("[evidence]")[0]})
    project.write({"rates.py": rates % "1 + 1"})
    report = earned.audit(project.path)
    assert ([each.held for each in report.evidence], notes()) == ([True], ["slow", "slow"])


@pytest.mark.parametrize(
    ("first", "last", "verdict", "whole_runs"),
    [
        ("fees.fee(2) == 50", "fees.fee(3) == 75", "pass", 1),
        ("fees.fee(2) == 51", "fees.fee(2) == 50", "review", 2),
        # It fails only for want of the test before it.
        ("'test_apart' in sys.modules", "fees.fee(3) == 75", "pass", 2),
    ],
)
def test_a_test_that_a_branch_rewords_runs_as_it_first_was_with_its_file_alone(
    green, without_evidence, notes, first, last, verdict, whole_runs
):
    green.commit({"test_apart.py": SLOW.replace("1.1", "0")})
    new = "import fees, sys\ndef test_new(): assert "
    # With other settings, no result can be carried over from head.
    green.commit({"test_new.py": new + first, "pytest.ini": "[pytest]\naddopts = -q"})
    green.commit({"test_new.py": new + last, "pytest.ini": None})
    report = green.audit(working=False, base="HEAD~2", head="HEAD")
    assert (report.verdict, min(len(notes()), 2)) == (verdict, whole_runs)


def test_a_slow_test_is_not_run_again_once_a_quick_one_confirms_the_break(green, notes):
    slow = SLOW.replace("1.1", "0.6") + "    import fees\n    assert fees.capped(470) == 1013\n"
    green.commit({"test_apart.py": slow})
    green.audit()
    notes()
    green.break_the_cap()
    report = green.audit(quick=True)
    broken = {test for found in report.findings for test in found.tests}
    assert broken == {"test_apart.py::test_slow", "test_fees.py::test_cap"}
    assert (report.verdict, notes()) == ("fail", ["slow"])


@pytest.mark.parametrize("whole_runs_again", [False, True])
def test_a_break_that_needs_an_earlier_test_is_repeated_with_its_neighbours_if_they_will_do(
    green, without_evidence, notes, whole_runs_again
):
    # The spoiler is in reach of the change. In the second case, it needs one that is not.
    spoiler = "import fees\ndef test_spoiler(): assert fees.fee(7)\n"
    first = "import sys\ndef test_first(): sys.is_ready = True\n"
    victim = "import sys\ndef test_victim(): assert not getattr(sys, 'is_spoiled', False)\n"
    condition = "hasattr(sys, 'is_ready')" if whole_runs_again else "True"
    green.write({"test_a.py": first, "test_b.py": spoiler, "test_c.py": SLOW.replace("1.1", "0.1")})
    green.commit({"test_d.py": victim})
    green.replace(
        "fees.py", "    return days", f"    sys.is_spoiled = {condition}\n    return days"
    )
    green.replace("fees.py", "def fee", "import sys\ndef fee")
    report = green.audit()
    (found,) = report.open_findings
    assert (found.rule, found.tests) == ("broken-test", ("test_d.py::test_victim",))
    assert (len(notes()) > 2) == whole_runs_again


def test_a_test_that_uses_the_whole_project_is_the_last_to_be_run_again(green, notes):
    plugins = "".join(f"def plugin_{n}(): pass\n" for n in range(200))
    sweep = SLOW.replace("1.1", "0") + "    import fees, plugins\n"
    sweep += "    for n in range(200): getattr(plugins, f'plugin_{n}')()\n"
    sweep += "    assert fees.capped(470) == 1013\n"
    green.commit({"plugins.py": plugins, "test_all.py": sweep})
    green.audit()
    notes()
    green.replace("fees.py", "min(fee(days), 1013)", "min(1013, fee(days))")
    report = green.audit()
    assert ([each.held for each in report.evidence], notes()) == ([True], ["slow"])
    green.replace("fees.py", "1013", "1014")
    assert (green.audit().verdict, notes()) == ("fail", ["slow"])
