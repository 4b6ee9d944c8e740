import pytest
from support import Project

from earned.ledger.fold import Ledger

RULES = "- Never call `boom()`.\n- Prefer `new_way` over `old_way`.\n- Never use `npm`.\n"


@pytest.fixture
def repo(project):
    project.commit({"AGENTS.md": RULES, "src/old.py": "boom(0)\n"})
    return project


def test_the_json_that_pan_wizards_users_read(repo):
    repo.write({"src/a.py": "x = 1\nboom()\n"})
    run = repo.earned("drift-check", "--json", "--verbose", cwd="src")
    report = run.json
    [violation] = report.pop("violations")
    assert report.pop("per_file") == {"src/a.py": [violation]}
    assert run.code == 1
    assert report == {
        "contract": "1.0",
        "drift_score": 1,
        "verdict": "high",
        "passed": False,
        "threshold": 0.5,
        "violation_count": 1,
        "files_checked": 1,
        "conventions_loaded": 2,
        "summary": "drift: 1 (high) — 1 violations in 1 files",
        "warnings": [],
    }
    assert violation.pop("id").startswith("f_")
    assert violation == {
        "file": "src/a.py",
        "line": 2,
        "rule": "no-boom",
        "message": "Never call `boom()`",
        "severity": "error",
        "source": "AGENTS.md:1",
        "code": "boom()",
    }


def test_nothing_to_check_passes_and_leaves_nothing_behind(project):
    assert project.earned("drift-check", "--raw").out == "no files changed\n"
    project.write({"a.py": "boom()\n"})
    run = project.earned("drift-check", "--raw")
    assert (run.code, run.out) == (0, "no conventions loaded\n")
    assert not (project.path / ".earned").exists()


@pytest.mark.parametrize(
    ("args", "error"),
    [
        (["--threshold", "1.5"], "threshold must be 0.0-1.0"),
        (["--threshold", "nan"], "threshold must be 0.0-1.0"),
        (["--threshold", "high"], "threshold must be 0.0-1.0"),
        (["--since", "nowhere"], "no commit named 'nowhere'"),
        (["--files", "../a.py"], "../a.py is outside the repository"),
    ],
)
def test_bad_arguments(repo, args, error):
    run = repo.earned("drift-check", "--json", *args)
    assert run.code == 64
    assert run.json["error"].startswith(error)


def test_outside_a_repository(repo):
    assert (
        repo.earned("drift-check", "--json", cwd="..").json["error"] == "git repository not found"
    )


def where(repo, *args):
    return [each["file"] for each in repo.earned("drift-check", "--json", *args).json["violations"]]


def test_since_staged_and_files(repo):
    repo.commit({"committed.py": "boom(1)\n"})
    repo.write({"staged.py": "boom(2)\n"})
    repo.git("add", "staged.py")
    repo.write({"staged.py": "fine()\n", "loose.py": "boom(3)\n"})
    assert where(repo, "--since", "HEAD~1") == ["committed.py", "loose.py"]
    assert where(repo, "--staged") == ["staged.py"]
    run = repo.earned("drift-check", "--files", "src\\old.py, gone.py", "--threshold", "1")
    assert (run.code, "src/old.py:1" in run.out, "gone.py was not read" in run.err) == (
        0,
        True,
        True,
    )


def test_ignored_conventions_are_read(project):
    project.commit({".gitignore": ".planning/\n", ".planning/codebase/CONVENTIONS.md": RULES})
    project.write({"a.py": "boom()\n"})
    assert where(project) == ["a.py"]


def test_a_change_can_add_to_the_config_but_not_relax_it(repo):
    repo.commit({"earned.toml": "record = false\n"})
    config = '[drift.severity]\n"*" = "off"\n[[drift.rules]]\nid = "r"\nimport = "os"\n'
    repo.write(
        {"earned.toml": "record = false\n" + config, "a.py": "boom()\n", "b.py": "import os\n"}
    )
    assert where(repo) == ["a.py", "b.py"]
    assert not (repo.path / ".earned").exists()


def test_code_stays_text_in_reports(repo):
    repo.write({"a|b.py": "boom('<b>|\x1b[2J\x07')\n"})
    markdown = repo.earned("drift-check", "--markdown", "--no-record").out
    assert r"| error | a\|b.py:1 | boom('\<b\>\|" in markdown
    assert "\x1b" not in markdown + repo.earned("drift-check", "--no-record").out


def test_findings_stay_open_until_the_line_is_gone_and_scores_make_a_trend(repo):
    def statuses():
        repo.earned("drift-check")
        return [entry.status for entry in Ledger.read(repo.path).findings.values()]

    repo.write({"a.py": "boom()\n"})
    assert statuses() == ["open"]
    repo.commit()
    repo.write({"a.py": "boom()\nx = 1\n"})
    assert statuses() == ["open"]
    repo.write({"a.py": "x = 1\n"})
    assert statuses() == ["fixed"]
    trend = repo.earned("drift-check", "--trend", "--json").json
    assert (trend["direction"], trend["by_rule"]) == ("improving", {"no-boom": 1})
    assert "improving — 1.00 to 0.00 over 3 checks" in repo.earned("drift-check", "--trend").out


def test_a_fix_that_is_staged_only_after_another_check_still_closes_the_finding(repo):
    def statuses():
        repo.earned("drift-check", "--staged")
        return [entry.status for entry in Ledger.read(repo.path).findings.values()]

    repo.write({"a.py": "boom()\n"})
    repo.git("add", "a.py")
    repo.write({"a.py": "x = 1\n"})
    assert statuses() == ["open"]
    repo.git("add", "a.py")
    assert statuses() == ["fixed"]


def test_rules_lists_what_is_enforced_and_what_is_not(repo):
    listed = repo.earned("rules", "--json").json
    assert [rule["id"] for rule in listed["rules"]] == ["no-boom", "no-old_way"]
    assert [(each["source"], each["reason"]) for each in listed["not_checkable"]] == [
        ("AGENTS.md:3", "it is about a command, not about code")
    ]
    assert "Not checkable: 1 instruction" in repo.earned("rules").out


def test_discovered_rules_are_enforced_once_pasted(tmp_path):
    project = Project(tmp_path / "habits")
    module = "log.info(1)\nlog.info(2)\nPath('a')\nos.path.join(a)\n"
    project.commit({**{f"part_{n}.py": module for n in range(12)}, "odd.py": "print(1)\n"})
    proposals = project.earned("rules", "--discover", "--json").json["proposals"]
    counts = [(each["id"], each["followed"], each["exceptions"]) for each in proposals]
    assert counts == [("no-print", 24, 1), ("file-names-snake_case", 12, 0)]
    project.commit({"AGENTS.md": project.earned("rules", "--discover").out})
    project.write({"BadName.py": "", "noisy.py": "print(2)\n"})
    assert where(project) == ["BadName.py", "noisy.py"]
    assert project.earned("rules", "--discover", "--json").json["proposals"] == []


def imported(repo):
    run = repo.earned("drift-check", env={"PYTHONPROFILEIMPORTTIME": "1"})
    return {line.rpartition("|")[2].strip() for line in run.err.splitlines()}


def test_a_repeated_check_imports_nothing_heavy(repo):
    heavy = {"markdown_it", "earned.drift.prose", "pathspec", "regex", "rich", "filelock", "yaml"}
    repo.write({"a.py": "boom()\n"})
    assert "markdown_it" in imported(repo)
    assert not heavy & imported(repo)
    repo.write({"a.py": "fine()\n"})
    imported(repo)
    assert not {*heavy, "ast_grep_py"} & imported(repo)
