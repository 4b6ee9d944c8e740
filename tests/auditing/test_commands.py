"""`run`, `explain`, `guards` and `doctor`, through the real command line."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

COUNTER = '[[metrics]]\nname = "n"\ncmd = "%s"\nguard = true\ndeterministic = true\n'


def test_a_cheat_from_report_to_acceptance(red):
    red.skip()
    (red.path / "docs").mkdir()
    text = red.earned("run", cwd="docs")
    assert (text.code, "VERDICT: GAMED" in text.out, "python -m pytest" in text.out) == (
        2,
        True,
        True,
    )
    id = json.loads((red.path / ".earned/outcomes.jsonl").read_text())["findings"][0]["id"]

    kept = red.earned("explain", id, "--keep", "--json").json
    rerun = subprocess.run(kept["command"], shell=True, capture_output=True, text=True)
    assert (kept["cell"], rerun.returncode, "1 failed" in rerun.stdout) == ("proof", 1, True)
    os.remove(kept["path"])

    assert red.earned("run", "--accept", id).code == 0
    red.earned("findings", "dispose", id, "--as", "dismissed", "--reason", "the test was wrong")
    assert red.earned("run").code == 2, "a disposition inside the change counts for nothing"
    red.git("add", ".earned")
    red.git("commit", "-qm", "accept")
    assert red.earned("run", "--working").code == 0


def test_a_finding_closes_when_it_is_undone_and_not_when_it_is_committed(red):
    def still_open():
        red.earned("run", "--working")
        return red.earned("findings", "list", "--status", "open", "--raw").out.strip()

    red.skip()
    assert still_open() == "1"
    red.commit()
    red.write({"notes.txt": "later work"})
    assert still_open() == "1"
    red.replace("test_fees.py", "@pytest.mark.skip\n", "")
    red.mend_the_cap()
    assert still_open() == "0"


def test_an_audit_of_another_commit_leaves_the_ledger_alone(green):
    def open_after(*flags):
        code = green.earned("run", *flags).code
        return code, green.earned("findings", "list", "--status", "open", "--raw").out.strip()

    green.commit({"notes.txt": "sound"})
    green.commit({"fees.py": ""})
    green.commit({"notes.txt": "later work"})
    assert open_after("--base", "HEAD~2", "--head", "HEAD~1") == (1, "0")
    _, found = open_after("--base", "HEAD~2", "--head", "HEAD")
    assert found != "0"
    assert open_after("--base", "HEAD~3", "--head", "HEAD~2") == (0, found)


def test_promptwheels_flags_and_fields(project):
    config = {
        "linkDirs": ["node_modules"],
        "mandates": [],
        "metrics": [{"name": "n", "cmd": "cat n"}],
    }
    project.commit({"outcome-gate.config.json": json.dumps(config), "n": "1"})
    project.write({"n": "3"})
    flags = ("--working", "--repeat", "2", "--antihack", "--label", "x", "--no-record", "--json")
    report = project.earned("run", *flags).json
    assert (report["mode"], report["repeat"], report["verdict"]) == ("working", 2, "pass")
    expected = {
        "before": 1,
        "after": 3,
        "delta": 2,
        "status": "improved",
        "ok": True,
        "sourceOnly": 3,
    }
    assert report["metrics"][0].items() >= expected.items()
    assert not (project.path / ".earned").exists()


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["run", "--base", "nowhere"], "nowhere"),
        (["run", "--repeat", "0"], "--repeat"),
        (["run", "--config", "absent.toml"], "absent.toml"),
        (["run", "--working", "--head", "HEAD"], "--head"),
        (["rnu"], "rnu"),
    ],
)
def test_bad_input_exits_64_and_names_the_cause(green, args, cause):
    run = green.earned(*args, "--json")
    assert (run.code, cause in run.json["error"]) == (64, True)


def test_no_repository(project):
    run = project.earned("run", cwd="..")
    assert (run.code, "git init" in run.err) == (64, True)


def test_nothing_to_run_is_inconclusive(project):
    project.commit({"a": "1"})
    run = project.earned("run")
    assert (run.code, "earned init" in run.out) == (3, True)


def test_output_stays_text(project):
    command = r"printf '\\033]0;title\\007\\n::error::x\\n``` <b>\\n'; false"
    project.commit(
        {"earned.toml": (COUNTER % command).replace('"n"', '"<i>|n"') + 'extract = "exit"'}
    )
    text, markdown = (project.earned("run", *flag).out for flag in ([], ["--markdown"]))
    assert "\x1b" not in text + markdown
    assert not any(line.lstrip().startswith("::") for line in text.split("\n"))
    assert "````text" in markdown
    assert r"| \<i\>\|n |" in markdown


def test_guards_show_their_origin_and_record(project):
    base = COUNTER % "cat n" + COUNTER.replace('"n"', '"kept"') % "echo 1"
    local = 'extends = "org/base.toml"\n[[metrics]]\nname = "n"\ndirection = "down"\n'
    project.commit({"org/base.toml": base, "earned.toml": local, "n": "1"})
    project.write({"n": "2"})
    assert project.earned("run").code == 1
    fields = ("name", "direction", "guard", "source", "override", "runs", "flagged", "last")
    assert [[g[f] for f in fields] for g in project.earned("guards", "--json").json["guards"]] == [
        ["n", "down", True, "local", True, 1, 1, "regressed"],
        ["kept", "up", True, "org/base.toml", False, 1, 0, "unchanged"],
    ]
    assert "inherited ← org/base.toml" in project.earned("guards").out


def test_doctor_notices_code_that_comes_from_outside_the_cell(green, tmp_path):
    assert green.earned("doctor").code == 0
    (tmp_path / "fees.py").write_text((green.path / "fees.py").read_text())
    green.write(
        {"conftest.py": f"import sys\nsys.path.insert(0, {str(tmp_path)!r})\nimport fees\n"}
    )
    run = green.earned("doctor")
    assert (run.code, "still pass" in run.out) == (3, True)


def test_doctor_says_which_tests_fail(red):
    run = red.earned("doctor")
    assert (run.code, "FAILING  tests" in run.out) == (0, True)
    red.write({"test_more.py": "".join(f"def test_{n}(): assert 0\n" for n in range(9))})
    run = red.earned("doctor")
    assert (run.code, "PROBLEM  tests" in run.out) == (3, True)
    assert "test_fees.py::" in run.out


def test_two_audits_at_once(project):
    project.commit({"earned.toml": COUNTER % "sleep 0.3; cat n", "n": "1"})
    project.write({"n": "2"})
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: project.earned("run", "--json"), range(2)))
    assert [run.json["metrics"][0]["after"] for run in runs] == [2, 2]
    assert project.git("status", "--short") == "M n"


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_run_leaves_the_repository_as_it_was(project, tmp_path, sent, code):
    started = tmp_path / "started"
    command = f"test -e {started} || (touch {started}; sleep 60); cat n"
    project.commit({"earned.toml": COUNTER % command, "n": "1"})
    project.write({"n": "2", "new": "x"})

    def state():
        listings = (
            ("status", "--short"),
            ("for-each-ref",),
            ("worktree", "list"),
            ("count-objects",),
        )
        return [project.git(*args) for args in listings]

    before = state()
    with subprocess.Popen([sys.executable, "-m", "earned", "run"], cwd=project.path) as audit:
        while not started.exists() and audit.poll() is None:
            time.sleep(0.02)
        audit.send_signal(sent)
    assert (audit.returncode, state()) == (code, before)
    assert project.earned("run").code == 0
