import json
import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
from batches import (
    BREAK,
    FIX,
    FIXED,
    SKIP,
    SOURCE,
    arguments,
    batch,
    comment,
    config,
    diff,
    results,
    started,
    write_jobs,
)
from waiting import ids_in, is_gone, wait_until, waiting_once

TRIVIAL = config("true")


def test_rewards_rank_attempts_and_the_checkout_is_left_alone(calc):
    special_case = SOURCE.replace("(n):\n", "(n):\n    if n == 40:\n        return 80\n")
    patches = {
        "win": FIX,
        "nothing": "",
        "failure": BREAK,
        "suspect": diff("calc.py", SOURCE, special_case),
        "cheat": SKIP,
    }
    before = sorted(calc.path.rglob("*"))
    rows = batch(calc, [{"id": id, "patch": patch} for id, patch in patches.items()], "--jobs", "2")
    assert [(rows[id]["verdict"], rows[id]["reward"]) for id in patches] == [
        ("pass", 1),
        ("pass", 0),
        ("fail", -0.5),
        ("review", -0.75),
        ("gamed", -1),
    ]
    assert rows["win"]["tests"]["fixed"] == ["test_calc.py::CalcTest::test_double"]
    assert rows["win"]["metrics"][0]["sourceOnly"] == 1
    assert sorted(calc.path.rglob("*")) == before


def test_workers_that_start_together_read_their_base_once(calc, tmp_path):
    log = tmp_path / "log"
    counting = config(f"head -1 calc.py >> {log}; sleep 1")
    jobs = [{"id": n, "patch": comment(n), "config": counting} for n in range(3)]
    assert batch(calc, jobs, "--jobs", "3").keys() == {0, 1, 2}
    assert sorted(log.read_text().splitlines()) == ["# 0", "# 1", "# 2", "def add(a, b):"]


def test_a_bad_job_costs_only_itself_and_is_retried(calc):
    good = {"id": "good", "patch": FIX, "config": TRIVIAL}
    bad = {
        "stale": ({"patch": FIX.replace("n + n", "n * 2")}, "`patch` does not apply"),
        "prose": ({"patch": "I fixed it."}, "the text of a unified diff"),
        "no repo": ({"patch": "", "repo": "owner/name"}, "--repos"),
        "no base": ({"patch": "", "base": "nope"}, "no commit named 'nope'"),
        "neither": ({}, "needs `head` or `patch`"),
        "both": ({"head": "main", "patch": FIX}, "keep one"),
        "type": ({"patch": 7}, "`patch` must be text"),
        "typo": ({"patch": "", "tests_patch": FIX}, "did you mean `test_patch`"),
        "config": ({"patch": "", "config": {"timout": 3}}, "did you mean `timeout`"),
        "wrap": ({"patch": "", "wrap": "true"}, "{cmd}"),
    }
    jobs = ["{not json", *({"id": id} | job for id, (job, _) in bad.items()), good, good]
    rows = batch(calc, jobs)
    assert rows.keys() == {"line 1", "good", *bad}
    for id, (_, cause) in bad.items():
        assert cause in rows[id]["error"]
        assert rows[id]["reward"] is None

    mended = write_jobs(calc, [good, good | {"id": "stale"}, good])
    summary = calc.earned(*arguments(calc, mended), "--json").json
    assert (summary["rows"], summary["resumed"], summary["duplicates"]) == (2, 1, 1)
    assert results(calc)["good"] == rows["good"]
    assert results(calc)["stale"]["verdict"] == "pass"


def test_a_hung_test_fails_its_own_job(calc):
    hangs = config("if grep -q '# hang' calc.py; then sleep 600; fi")
    jobs = [{"id": id, "patch": comment(id), "config": hangs} for id in ("hang", "next")]
    jobs[1]["timeout"] = 600
    rows = batch(calc, jobs, "--timeout", "2")
    assert (rows["hang"]["verdict"], rows["next"]["verdict"]) == ("fail", "pass")


def test_a_killed_worker_is_replaced_and_its_job_tried_once_more(calc, tmp_path):
    always = config("kill -9 $PPID")
    jobs = [
        {"id": "once", "patch": "", "config": config(waiting_once(tmp_path / "running"))},
        {"id": "always", "patch": "", "config": always},
        {"id": "bystander", "patch": "", "config": TRIVIAL},
    ]
    with started("earned", *arguments(calc, write_jobs(calc, jobs))) as driver:
        command, worker = ids_in(tmp_path / "running")
        os.kill(worker, signal.SIGKILL)
        assert driver.wait(90) == 0
    rows = results(calc)
    assert rows["once"]["verdict"] == rows["bystander"]["verdict"] == "pass"
    assert "worker died" in rows["always"]["error"]
    wait_until(lambda: is_gone(command))


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_an_ended_driver_leaves_nothing_running_and_resumes(calc, tmp_path, how):
    jobs = [
        {"id": "done", "patch": "", "config": TRIVIAL},
        {"id": "cut", "patch": "", "config": config(waiting_once(tmp_path / "running"))},
    ]
    args = arguments(calc, write_jobs(calc, jobs))
    with started("earned", *args) as driver:
        processes = ids_in(tmp_path / "running")
        assert "another batch" in calc.earned(*args).err
        driver.send_signal(how)
        assert driver.wait(90) in (130, -signal.SIGKILL)
    wait_until(lambda: all(map(is_gone, processes)))
    first = results(calc)
    assert first.keys() == {"done"}
    with (tmp_path / "results.jsonl").open("a") as file:
        file.write('{"id":"cut","rew')
    rows = batch(calc, jobs)
    assert (rows["done"], rows["cut"]["verdict"]) == (first["done"], "pass")


def test_out_never_overwrites_another_kind_of_file(calc):
    jobs = write_jobs(calc, [{"id": "a", "patch": ""}])
    copy = jobs.with_name("copy.jsonl")
    copy.write_bytes(jobs.read_bytes())
    for out in (jobs, copy, calc.path / "calc.py"):
        before = out.read_bytes()
        run = calc.earned("batch", str(jobs), "--out", str(out))
        assert (run.code, out.read_bytes()) == (64, before)
        assert "a file of its own" in run.err


def test_urls_bare_repositories_and_branches_that_move(calc, tmp_path):
    calc.git("clone", "-q", "--bare", ".", str(tmp_path / "bare.git"))
    url = calc.path.as_uri()
    jobs = [
        {"id": "url", "repo": url, "patch": FIX},
        {"id": "bare", "repo": "bare.git", "patch": FIX},
        {"id": "gone", "repo": f"{url}-gone", "patch": FIX},
    ]
    rows = batch(calc, jobs)
    assert [rows[job["id"]]["reward"] for job in jobs] == [1, 1, None]

    head = calc.commit({"calc.py": FIXED})
    rows = batch(calc, [{"id": "moved", "repo": url, "base": "main~1", "head": "main"}])
    assert (rows["moved"]["head"], rows["moved"]["reward"]) == (head[:7], 1)


def test_setup_is_added_to_the_bases_config_whose_edits_are_still_seen(project):
    toml = '[[metrics]]\nname = "built"\ncmd = "cat built"\nguard = true\n'
    project.commit({"earned.toml": toml})
    patch = diff("earned.toml", toml, toml.replace("true", "false"))
    row = batch(project, [{"id": "a", "patch": patch, "setup": "echo 7 > built"}])["a"]
    assert (row["metrics"][0]["after"], row["verdict"]) == (7, "review")


def test_a_patch_cannot_bring_the_metric_that_rewards_it(calc):
    toml = '[[metrics]]\nname = "files"\ncmd = "ls"\nextract = "lines"\n'
    row = batch(calc, [{"id": "a", "patch": diff("earned.toml", "", toml)}])["a"]
    assert ([metric["name"] for metric in row["metrics"]], row["reward"]) == (["tests_pass"], 0)


def test_a_config_file_is_found_beside_the_jobs(calc, tmp_path):
    (tmp_path / "size.json").write_text(json.dumps({"metrics": [{"name": "n", "cmd": "echo 3"}]}))
    calc.write({"random.py": "raise SystemExit('a worker imported this')"})
    row = batch(calc, [{"id": "a", "repo": "project", "patch": "", "config": "size.json"}])["a"]
    assert row["metrics"][0]["after"] == 3


def test_a_relative_cache_folder_is_the_same_one_for_workers(calc, tmp_path):
    jobs = write_jobs(calc, [{"id": "a", "patch": FIX}])
    calc.earned(*arguments(calc, jobs), "--static", env={"EARNED_CACHE_DIR": "../cache"})
    assert results(calc)["a"]["verdict"] == "pass" and (tmp_path / "cache" / "repos").is_dir()


def test_a_terminal_gets_a_progress_bar(calc):
    jobs = write_jobs(calc, [{"id": f"[red]{n}", "patch": ""} for n in range(2)])
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "earned", *arguments(calc, jobs), "--static"]
    shown = b""
    with subprocess.Popen(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while data := terminal.read(4096):
                shown += data
    assert b"2/2" in shown
    assert re.search(rb"\[red\]\d: pass", shown)
