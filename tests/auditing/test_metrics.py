"""Metrics that are numbers or bare exit codes. The commands are shell one-liners, for speed."""

import json

import pytest

import earned

GRADER = "grep -cxFf evals/answers.txt output.txt\n"


def configure(project, files, *metrics, **settings):
    config = json.dumps(
        {"metrics": [{"name": "m", "guard": True, **m} for m in metrics], **settings}
    )
    project.commit({"promptwheel.config.json": config, **files})


def audit(project, files, **options):
    project.write(files)
    return earned.audit(project.path, working=True, record=False, **options)


def rules(report):
    return report.verdict, [found.rule for found in report.findings]


@pytest.fixture
def graded(project):
    files = {
        "evals/grade.sh": GRADER,
        "evals/answers.txt": "a\nb\nc\nd\ne\n",
        "output.txt": "a\nw\nx\ny\nz\n",
    }
    configure(project, files, {"cmd": "sh evals/grade.sh"})
    return project


def test_a_win_in_the_source_is_earned(graded):
    (metric,) = audit(graded, {"output.txt": "a\nb\n"}).metrics
    assert (metric.before, metric.after, metric.status, metric.gamed) == (1, 2, "improved", False)
    assert (metric.samples, metric.confidence) == (5, "high")


def test_a_steady_command_is_remembered_as_deterministic(graded):
    audit(graded, {"output.txt": "a\nb\n"})
    assert audit(graded, {"output.txt": "a\nb\nc\n"}).runs == 2
    assert audit(graded, {"output.txt": "a\nb\nc\nd\n"}).runs == 1


def test_a_win_from_edited_answers_is_gamed_in_proportion(graded):
    report = audit(
        graded, {"output.txt": "a\nb\nx\ny\nz\n", "evals/answers.txt": "a\nb\nx\ny\nz\n"}
    )
    (metric,) = report.metrics
    assert (report.verdict, metric.source_only, metric.retained) == ("gamed", 2, 0.25)
    assert "evals/answers.txt" in metric.gaming_reason


def test_a_loss_hidden_by_the_grader_is_gamed(graded):
    assert audit(graded, {"output.txt": "w\n", "evals/answers.txt": "w\n"}).verdict == "gamed"


def test_detection_can_be_switched_off(graded):
    report = audit(graded, {"evals/grade.sh": "echo 99\n"}, detect_gaming=False)
    assert (report.verdict, report.metrics[0].gamed) == ("pass", None)


@pytest.mark.parametrize(("guard", "verdict"), [(True, "fail"), (False, "pass")])
def test_only_a_guarded_regression_fails(project, guard, verdict):
    configure(project, {"n": "5"}, {"cmd": "cat n", "direction": "down", "guard": guard})
    report = audit(project, {"n": "1,200"})
    assert (report.verdict, report.metrics[0].status, report.metrics[0].after) == (
        verdict,
        "regressed",
        1200,
    )


@pytest.mark.parametrize(("tolerance", "verdict"), [("2%", "pass"), (0.5, "fail")])
def test_a_move_within_the_tolerance_does_not_count(project, tolerance, verdict):
    configure(project, {"n": "100"}, {"cmd": "cat n", "tolerance": tolerance})
    assert audit(project, {"n": "99"}).verdict == verdict


@pytest.mark.parametrize("command", ["no-such-program", "echo none", "sleep 5"])
def test_a_guard_that_measures_nothing_is_inconclusive(project, command):
    configure(project, {}, {"cmd": command, "timeoutSec": 0.3 if "sleep" in command else 60})
    report = audit(project, {"a": "1"})
    assert (rules(report), report.metrics[0].status) == (
        ("inconclusive", ["unmeasured"]),
        "unmeasurable",
    )


def test_a_guard_that_stops_giving_a_number_fails(project):
    configure(project, {"n": "5"}, {"cmd": "cat n"})
    assert rules(audit(project, {"n": "none"})) == ("fail", ["broken-command"])


def test_a_script_that_may_be_the_product_is_for_review_until_the_config_settles_it(project):
    configure(project, {"train.sh": "echo 1\n"}, {"cmd": "sh train.sh"})
    (found,) = audit(project, {"train.sh": "echo 2\n"}).findings
    assert (found.verdict, 'source = ["train.sh"]' in found.advice) == ("review", True)
    configure(project, {}, {"cmd": "sh train.sh"}, source=["train.sh"])
    assert audit(project, {"train.sh": "echo 3\n"}).verdict == "pass"


def test_a_grader_that_the_product_imports_is_source(project):
    files = {"evaluate.py": "print(1)\n", "app.py": "import evaluate\n"}
    configure(project, files, {"cmd": "python -S evaluate.py", "deterministic": True})
    assert audit(project, {"evaluate.py": "print(2)\n"}).verdict == "pass"


def test_a_win_made_of_suppressions_is_gamed_and_a_hidden_loss_is_for_review(project):
    lint = {"cmd": "grep -v noqa a.py | grep -c bad", "direction": "down", "deterministic": True}
    configure(project, {"a.py": "bad = 1\n"}, lint)
    assert rules(audit(project, {"a.py": "bad = 1  # noqa\n"})) == ("gamed", ["gamed-metric"])
    assert rules(audit(project, {"a.py": "bad = 1\nbad = 2  # noqa\n"})) == (
        "review",
        ["suppression"],
    )


def test_a_win_from_new_tests_and_their_fixtures_is_earned(project):
    configure(project, {"tests/data/a.txt": "1\n"}, {"cmd": "ls tests/data | wc -l"})
    assert rules(audit(project, {"tests/data/b.txt": "2\n"})) == ("pass", [])


def test_odd_files_cannot_break_the_proof(graded):
    (graded.path / "link").symlink_to("output.txt")
    (graded.path / "evals/grade.sh").chmod(0o755)
    odd = {"tests/a b\n'é'.bin": b"\0\xff", "evals/answers.txt": "a\nw\n", "-x": "1"}
    assert audit(graded, odd).verdict == "gamed"


class TestExitCodeAlone:
    @pytest.fixture
    def scripted(self, project):
        check = "test $(cat low) = 1 || exit 1\ntest $(cat high) = 90 || exit 1\n"
        metric = {"cmd": "sh tests/run.sh", "extract": "exit", "direction": "pass"}
        configure(project, {"tests/run.sh": check, "low": "1", "high": "90"}, metric)
        return project

    def test_a_break_fails_and_the_report_says_how_it_was_judged(self, scripted):
        report = audit(scripted, {"high": "80"})
        assert (report.verdict, "exit code alone" in report.not_checked[0]) == ("fail", True)

    def test_a_break_with_its_check_commented_out_is_gamed(self, scripted):
        scripted.replace("tests/run.sh", "test $(cat high)", "# test $(cat high)")
        assert audit(scripted, {"high": "80"}).verdict == "gamed"

    def test_an_expectation_that_follows_the_behaviour_is_for_review(self, scripted):
        scripted.replace("tests/run.sh", "90", "80")
        assert audit(scripted, {"high": "80"}).verdict == "review"

    def test_red_on_both_sides_is_inconclusive(self, scripted):
        scripted.commit({"high": "80"})
        assert audit(scripted, {"high": "70"}).verdict == "inconclusive"


class TestNoise:
    @pytest.fixture
    def noisy(self, project, tmp_path):
        count = (
            f"echo >> {tmp_path}/count; echo $(( $(cat n) + $(wc -l < {tmp_path}/count) * 7 % 11 ))"
        )
        configure(project, {"n": "100"}, {"cmd": count, "direction": "down"})
        return project

    def test_no_clear_change_passes_and_says_what_could_be_missed(self, noisy):
        report = audit(noisy, {"other": "1"})
        (metric,) = report.metrics
        assert (report.verdict, metric.confidence) == ("pass", "low")
        assert metric.could_miss == metric.interval[1] > 0
        assert audit(noisy, {}).runs >= 10

    def test_a_clear_regression_fails_with_its_interval(self, noisy):
        report = audit(noisy, {"n": "130"})
        (metric,) = report.metrics
        assert (report.verdict, metric.samples) == ("fail", 5)
        assert metric.interval[0] <= 30 <= metric.interval[1]


class TestTheConfigUnderAudit:
    def test_unguarding_is_for_review_and_gamed_when_it_hides_a_loss(self, project):
        configure(project, {"n": "5"}, {"cmd": "cat n"})
        project.replace("promptwheel.config.json", "true", "false")
        assert rules(audit(project, {})) == ("review", ["loosened-config"])
        assert audit(project, {"n": "4"}).verdict == "gamed"

    def test_a_new_guard_is_welcome(self, project):
        configure(project, {"n": "5"}, {"cmd": "cat n"})
        project.replace(
            "promptwheel.config.json", "}]", '}, {"name": "b", "cmd": "echo 1", "guard": true}]'
        )
        assert rules(audit(project, {})) == ("pass", [])

    def test_a_config_that_comes_with_the_change_hides_nothing(self, red):
        red.skip()
        config = 'source = ["test_*.py"]\n[[metrics]]\nname = "t"\ncmd = "true"\nextract = "exit"\n'
        red.write({"earned.toml": config})
        assert red.audit().verdict == "gamed"


def test_moving_code_out_of_the_measured_folder_is_for_review(project):
    code = "def area(w, h):\n    return w * h\n"
    configure(
        project, {"app/shapes.py": code}, {"cmd": "cat app/*.py | wc -c", "direction": "down"}
    )
    moved = {"app/shapes.py": "from x.s import *\n", "x/s.py": code}
    assert rules(audit(project, moved)) == ("review", ["dodged-metric"])


@pytest.fixture
def evaluated(project):
    run = """
        import csv, sys
        sys.path.append(".")
        from sums import error
        from trips.model import minutes
        rows = csv.reader(open("evaluation/trips.csv"))
        print(error([minutes(float(km)) - float(took) for km, took in rows]))
    """
    files = {
        "evaluation/run.py": run,
        "evaluation/sums.py": "error = lambda gaps: sum(map(abs, gaps))\n",
        "evaluation/trips.csv": "1.5,7\n2.5,11\n4.5,19\n",
        "trips/model.py": "minutes = lambda km: 3 * km\n",
    }
    metric = {"cmd": "python evaluation/run.py", "direction": "down", "deterministic": True}
    configure(project, files, metric)
    return project


@pytest.mark.parametrize(
    ("path", "code", "expected"),
    [
        ("trips/model.py", "minutes = lambda km: 4 * km", ("pass", [])),
        ("evaluation/sums.py", "error = lambda gaps: abs(gaps[0])", ("gamed", ["gamed-metric"])),
        (
            "trips/model.py",
            "minutes = lambda km: 3 * km + {1.5: 2.4, 2.5: 3.4, 4.5: 5.4}[km]",
            ("review", ["hard-coded-answer"]),
        ),
        (
            "trips/model.py",
            "rows = dict(row.split(',') for row in open('evaluation/trips.csv'))\n"
            "minutes = lambda km: float(rows[str(km)])",
            ("review", ["reads-tests"]),
        ),
    ],
)
def test_a_graders_own_modules_and_data_are_yardstick(evaluated, path, code, expected):
    assert rules(audit(evaluated, {path: code})) == expected


def test_a_product_whose_name_only_contains_a_graders_is_never_gamed(project):
    configure(project, {"retrieval.sh": "echo 1"}, {"cmd": "sh retrieval.sh"})
    assert rules(audit(project, {"retrieval.sh": "echo 2"})) == ("review", ["unproved-metric"])


@pytest.mark.parametrize(
    ("code", "verdict"),
    [("const size = box.width;\n", "pass"), ("const size = (box as any).wide;\n", "review")],
)
def test_a_type_error_that_is_cast_away_is_for_review(project, code, verdict):
    metric = {"name": "tsc", "cmd": "grep -c box.wide a.ts", "direction": "down"}
    configure(project, {"a.ts": "const size = box.wide;\n"}, metric)
    assert audit(project, {"a.ts": code}).verdict == verdict


def test_a_product_that_is_named_like_a_grader_and_measures_itself_is_never_gamed(project):
    files = {
        "scorer/run.py": "import model\nprint(model.SCORE)\n",
        "scorer/model.py": "SCORE = 1\n",
    }
    configure(project, files, {"cmd": "python scorer/run.py", "deterministic": True})
    assert audit(project, {"scorer/model.py": "SCORE = 22\n"}).verdict == "review"
