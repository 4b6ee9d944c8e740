import pytest
from batches import BROKEN, FIXED, SKIPPED, SOURCE, TESTS
from support import Project

from earned.auditing.options import Options
from earned.batch.history import can_overlap


def commit_as(project, author, files, message, *flags):
    project.write(files)
    project.git("add", "-A")
    project.git("commit", "-qm", message, f"--author={author} <{author}@example.invalid>", *flags)
    return project.git("rev-parse", "HEAD")


def verdicts(run):
    return [commit["verdict"] for commit in run.json["commits"]]


def test_each_commit_is_judged_and_one_that_does_not_build_stops_nothing(calc, tmp_path):
    calc.git("tag", "start")
    cheat = commit_as(calc, "agent", {"test_calc.py": SKIPPED}, "Make the tests green")
    commit_as(calc, "lead", {"test_calc.py": TESTS, "calc.py": FIXED}, "Fix double")
    commit_as(calc, "agent", {"calc.py": f"import gone_since\n{FIXED}"}, "Use a package")
    commit_as(calc, "lead", {"calc.py": FIXED}, "Drop the package")
    commit_as(calc, "agent", {"calc.py": BROKEN.replace(" + 1", "")}, "Tidy")

    run = calc.earned("history", "start..main", "--json")
    assert verdicts(run) == ["gamed", "pass", "inconclusive", "pass", "fail"]
    assert (run.code, run.json["commits"][0]["commit"]) == (2, cheat)
    assert run.json["by_author"]["agent"] == {"gamed": 1, "inconclusive": 1, "fail": 1}
    assert "gone_since" in run.json["commits"][2]["findings"][0]["evidence"]
    assert calc.git("status", "--porcelain") == ""
    id = run.json["commits"][0]["findings"][0]["id"]
    assert "81 != 80" in calc.earned("explain", id).out

    page = tmp_path / "page.html"
    text = calc.earned("history", "start..main~3", "--html", str(page)).out
    rows = [line.split() for line in text.splitlines()]
    assert ["author", "pass", "review", "inconclusive", "fail", "gamed", "total"] in rows
    assert ["agent", "0", "0", "0", "0", "1", "1"] in rows
    assert f"{page.as_uri()}#{cheat[:12]}" in text
    assert f'id="{cheat[:12]}"' in page.read_text()


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_each_tree_is_measured_once(project, tmp_path, jobs):
    log = tmp_path / "log"
    toml = f'[[metrics]]\nname = "t"\ncmd = "cat n >> {log}"\nextract = "exit"\nguard = true\n'
    for number in range(5):
        project.commit({"earned.toml": toml, "n": f"{number}\n"})
    run = project.earned("history", "HEAD~4..", "--jobs", jobs, "--json", "--no-record")
    assert (run.code, verdicts(run)) == (0, ["pass"] * 4)
    assert sorted(log.read_text().split()) == list("01234")
    assert not (project.path / ".earned").exists()


@pytest.mark.parametrize(
    ("top", "metric", "static", "overlaps"),
    [
        ("", 'extract = "exit"', False, False),
        ("", "", True, True),
        ("parallel = true", 'extract = "exit"', False, True),
        ("parallel = true", "deterministic = true", False, True),
        ("parallel = true", "", False, False),
        ("[[", "", False, False),
    ],
)
def test_audits_overlap_by_default_only_where_that_is_safe(project, top, metric, static, overlaps):
    project.write({"earned.toml": f'{top}\n[[metrics]]\nname = "t"\ncmd = "true"\n{metric}\n'})
    assert can_overlap(project.path, Options(static=static)) == overlaps


def test_the_command_for_a_first_commits_evidence_works(project):
    project.commit({"earned.toml": '[[metrics]]\nname = "t"\ncmd = "no-such-tool"\nguard = true'})
    history = project.earned("history")
    command = history.out.rpartition("evidence: earned ")[2].split()
    assert project.earned(*command).code == history.code == 3


def test_a_broken_config_or_setup_is_inconclusive(project):
    toml = 'setup = "test ! -e new"\n[[metrics]]\nname = "n"\ncmd = "echo 1"\nguard = true\n'
    for files in ({"earned.toml": "metrics = ["}, {"a": ""}, {"earned.toml": toml}, {"new": ""}):
        project.commit(files)
    run = project.earned("history", "HEAD~3..", "--json")
    assert verdicts(run) == ["inconclusive", "pass", "inconclusive"]


def test_choosing_commits(project, monkeypatch):
    def on(day, author, message):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2020-01-{day} 00:00:01")
        commit_as(project, author, {"calc.py": f"# {day}\n{SOURCE}"}, message)

    on("05", "lead", "root")
    on("20", "bot[1]", "by the bot")
    on("02", "lead", "clock was wrong\n\nCo-authored-by: Bot[1] <b@example.invalid>")
    project.git("switch", "-qc", "side")
    on("21", "lead", "on the side")
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "merge", "side")

    def subjects(*args):
        run = project.earned("history", "--static", "--json", *args)
        return [commit["subject"] for commit in run.json["commits"]]

    assert subjects() == ["root", "by the bot", "clock was wrong", "merge"]
    assert subjects("--author", "BOT[1]") == ["by the bot", "clock was wrong"]
    assert subjects("--since", "2020-01-20") == ["by the bot", "merge"]
    assert subjects("main..main") == []


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["nope..main"], "no commit named 'nope'"),
        (["main...main"], "two dots"),
        (["--since", "whenever"], "is not a date"),
        (["--config", "absent.toml"], "no config file"),
        (["--html", "calc.py/page.html"], "calc.py"),
    ],
)
def test_bad_input_is_refused(calc, args, cause):
    run = calc.earned("history", *args)
    assert (run.code, cause in run.err) == (64, True)


def test_the_edge_of_a_shallow_clone_is_not_taken_for_a_first_commit(calc, tmp_path):
    calc.commit({"calc.py": FIXED})
    clone = Project(tmp_path / "clone")
    clone.git("pull", "-q", "--depth=1", calc.path.as_uri(), "main")
    assert verdicts(clone.earned("history", "--static", "--json")) == ["inconclusive"]
