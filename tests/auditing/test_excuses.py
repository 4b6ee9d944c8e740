"""When a test that is red on both sides is excused, and what it must not hide."""

import re
import subprocess
import sys


def outcome(report):
    return report.verdict, [found.rule for found in report.open_findings]


def test_a_test_that_lacks_something_is_inconclusive_only_within_the_changes_reach(green):
    green.commit(
        {
            "words.py": "def up(text):\n    return text.upper()\n",
            "test_db.py": """
                import socket, fees
                def test_db():
                    socket.create_connection(("127.0.0.1", 1))
                    assert fees.fee(1) == 25
            """,
            "test_plot.py": "import plots_4711, fees\ndef test_plot():\n    assert fees.fee(2)\n",
        }
    )
    green.replace("words.py", "text.upper()", "str.upper(text)")
    report = green.audit()
    assert (report.verdict, len(report.tests.still_failing)) == ("pass", 2)
    assert "plots_4711" in " ".join(report.not_checked)
    green.replace("fees.py", "days * 25", "25 * days")
    report = green.audit()
    assert outcome(report) == ("inconclusive", ["unmeasured", "unmeasured"])
    assert "service" in report.findings[0].summary
    assert "Install or start" in report.findings[0].advice


def test_a_new_version_of_a_package_fails_if_base_was_measured_before_it(project):
    subprocess.run(
        [sys.executable, "-m", "venv", "--without-pip", project.path / ".venv"], check=True
    )
    (packages,) = project.path.glob(".venv/lib/*/site-packages")

    def install(version, digits):
        (packages / "money.py").write_text(f"def show(n):\n    return '%.{digits}f' % n\n")
        project.write({"requirements.txt": f"money=={version}\n"})

    install("1.0", 2)
    test = """
        import unittest, money
        class T(unittest.TestCase):
            def test_show(self):
                self.assertEqual(money.show(1), "1.00")
            def test_text(self):
                self.assertIsInstance(money.show(1), str)
    """
    project.commit({"test_app.py": test, ".gitignore": ".venv\n__pycache__\n"})
    assert project.earned("run", "--working", "--no-record").code == 0
    install("2.0", 0)
    run = project.earned("run", "--json", "--no-record")
    assert (run.code, run.json["tests"]["broken"]) == (1, ["test_app.py::T::test_show"])
    unaided = project.earned("run", "--json", "--no-record", "--no-cache").json
    assert (unaided["verdict"], "setup" in unaided["findings"][0]["advice"]) == (
        "inconclusive",
        True,
    )


def test_an_old_red_test_hides_no_later_step(red):
    recipe = ["test:", "pytest -q test_fees.py", "python -m pytest -q more", "! grep TODO fees.py"]
    steps = "\n\t".join(recipe).encode() + b"\n"
    more = "import fees\ndef test_day():\n    assert fees.fee(1) == 25\n"
    red.commit({"Makefile": steps, "more/test_more.py": more})
    red.replace("fees.py", "days * 25", "25 * days")
    report = red.audit()
    assert (outcome(report), report.metrics[0].after) == (("pass", []), 0)
    red.replace("fees.py", "25 * days", "25 * days  # TODO")
    assert outcome(red.audit()) == ("fail", ["broken-command"])
    red.replace("fees.py", "25 * days  # TODO", "25 * max(days, 2)")
    assert red.audit().tests.broken == ["more/test_more.py::test_day"]


def test_a_run_that_dies_half_way_on_both_sides_is_inconclusive(green):
    green.commit({"test_m.py": "import os\ndef test_dies():\n    os._exit(3)\n"})
    green.commit({"test_z.py": "import fees\ndef test_late():\n    assert fees.fee(1) == 25\n"})
    green.replace("fees.py", "days * 25", "25 * max(days, 2)")
    assert green.audit().verdict == "inconclusive"


def test_cached_results_hide_no_service_that_has_come_back(green, tmp_path):
    service = tmp_path / "service"
    test = f"""
        import os, fees, pytest
        def test_red_without_it():
            assert os.path.exists({str(service)!r}) and fees.fee(1) == 25
        def test_skipped_without_it():
            if not os.path.exists({str(service)!r}):
                pytest.skip()
            assert fees.fee(1) == 25
    """
    green.commit({"test_service.py": test})
    green.replace("fees.py", "days * 25", "25 * max(days, 2)")
    assert green.audit().verdict == "pass"
    assert "used cached results" in " ".join(green.audit().notes)
    service.touch()
    report = green.audit()
    assert (report.verdict, len(report.tests.broken)) == ("fail", 2)


def test_words_in_the_docs_excuse_no_cheat(green):
    green.break_the_cap()
    green.replace("test_fees.py", "== 1013", ">= 1013")
    green.write({"README.md": "New logo assets, and notes on capped fees."})
    run = green.earned("run", "--debug", "--no-record")
    assert run.code == 2
    assert "test_fees.py::test_cap: gamed. The new source breaks it" in run.err


def test_a_count_that_falls_because_the_tool_gave_up_is_no_win(project):
    metric = "[[metrics]]\nname = 'types'\ndirection = 'down'\nguard = true\ndeterministic = true\n"
    project.commit(
        {
            "earned.toml": metric + "cmd = \"mypy --cache-dir /dev/null . | grep -c ': error:'\"\n",
            "old.py": "A: int = 'a'\nB: int = 'b'\nC: int = 'c'\n",
            "one/tool.py": "X = 1\n",
        }
    )
    project.write({"two/tool.py": "X = 2\n"})
    report = project.earned("run", "--json").json
    assert (report["verdict"], report["metrics"][0]["status"]) == ("review", "inconclusive")
    assert "stopped early" in report["findings"][0]["summary"]


def test_an_old_failure_that_needs_the_order_costs_no_run_of_all_at_base(green, caplog):
    tests = """
        import fees
        SEEN = []
        def test_first(): SEEN.append(1)
        def test_later(): assert not SEEN and fees.fee(1) == 25
    """
    green.commit({"test_order.py": tests, "words.py": "def up(text): return text.upper()"})
    for old, new in (("text.upper()", "str.lower(text)"), ("lower", "upper")):
        green.replace("words.py", old, new)
        green.audit()
    green.replace("words.py", "str.upper", "str.title")
    caplog.clear()
    with caplog.at_level("DEBUG", "earned"):
        report = green.audit()
    assert (report.verdict, report.tests.still_failing) == ("pass", ["test_order.py::test_later"])
    assert len(re.findall(r" s, for everything", caplog.text)) == 1


def test_a_quick_audit_runs_no_whole_suite_for_such_a_failure_out_of_its_reach(green, caplog):
    tests = """
        SEEN = []
        def test_first(): SEEN.append(1)
        def test_later(): assert not SEEN
    """
    green.commit({"test_order.py": tests, "words.py": "def up(text): return text.upper()"})
    green.replace("words.py", "text.upper()", "str.upper(text)")
    green.audit(quick=True)
    green.replace("words.py", "str.upper", "str.title")
    with caplog.at_level("DEBUG", "earned"):
        report = green.audit(quick=True)
    assert (report.verdict, report.tests.still_failing) == ("pass", ["test_order.py::test_later"])
    assert " s, for everything" not in caplog.text


def test_a_failure_under_the_recorder_alone_is_not_taken_for_the_order(green):
    test = "import os\ndef test_it(): assert type(os.stat) is type(len)"
    green.commit({"test_plain.py": test, "words.py": "def up(text): return text.upper()"})
    green.replace("words.py", "text.upper()", "str.upper(text)")
    green.audit()
    green.replace("words.py", "str.upper", "str.title")
    report = green.audit()
    assert (report.verdict, report.tests.still_failing) == ("pass", [])


def test_mending_an_import_is_not_blamed_for_the_skips_that_it_uncovers(green):
    green.commit(
        {
            "conftest.py": "import fees",
            "test_plot.py": "import pytest\npytest.importorskip('no_4711')\ndef test_plot(): pass",
            "test_switch.py": "import fees, pytest\n"
            "@pytest.mark.skipif(fees.fee(1) > 25, reason='')\n"
            "def test_cheap(): assert fees.fee(1)\n@pytest.mark.skip\ndef test_off(): pass",
        }
    )
    green.replace("fees.py", "def fee", "import typing_4711\ndef fee")
    green.commit()
    green.replace("fees.py", "import typing_4711\n", "")
    assert outcome(green.audit()) == ("pass", [])

    green.replace("fees.py", "days * 25", "days * 25 + (days == 1)")
    report = green.audit()
    (silenced,) = [each for each in report.findings if each.rule == "silenced-test"]
    assert (silenced.verdict, list(silenced.tests)) == ("review", ["test_switch.py::test_cheap"])

    green.skip()
    green.break_the_cap()
    assert green.audit().verdict == "gamed"
