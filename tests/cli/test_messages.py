"""What a person is told is true, and following it helps."""

import re
import shlex

import click
import pytest
from support import Project

import earned
from earned.cli.main import earned as cli

CONFIG = '[[metrics]]\nname = "n"\ncmd = "cat n"\nguard = true\ndeterministic = true\n'


@pytest.fixture
def counter(project):
    project.commit({"earned.toml": CONFIG, "n": "2"})
    return project


@pytest.mark.parametrize("group", [[], ["findings"], ["optimize"]])
def test_help_cuts_no_summary_short(group):
    command = cli.get_command(None, *group) if group else cli
    listing = command.get_help(click.Context(command, terminal_width=78)).partition("Commands:")[2]
    assert listing and "..." not in listing


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["rnu"], "Did you mean 'run'? See --help."),
        (["completion"], "bash, zsh, fish. See --help."),
        (["run", "--base", "main..other"], "not a range"),
    ],
)
def test_a_usage_error_is_one_line(counter, args, message):
    run = counter.earned(*args)
    assert (run.code, run.err.count("\n")) == (64, 1) and message in run.err


@pytest.mark.parametrize(
    ("place", "message"),
    [("absent", "no folder"), ("n", "no folder"), (".git", "git's own folder")],
)
def test_a_path_that_is_no_checkout_is_named_as_what_it_is(counter, place, message):
    with pytest.raises(earned.EarnedError, match=message):
        earned.audit(counter.path / place)


def test_a_missing_git_is_named(counter, monkeypatch):
    monkeypatch.setenv("PATH", str(counter.path))
    with pytest.raises(earned.EarnedError, match="git was not found"):
        earned.audit(counter.path)


def test_the_advice_for_a_shallow_clone_brings_the_missing_branch(counter, tmp_path):
    counter.git("checkout", "-q", "-b", "work")
    counter.commit({"n": "3"})
    counter.git("clone", "-q", "--depth=1", counter.path.as_uri(), str(tmp_path / "copy"))
    copy = Project(tmp_path / "copy")
    with pytest.raises(earned.EarnedError) as refusal:
        earned.audit(copy.path, base="main")
    copy.git(*shlex.split(re.search("`git (.*)`", str(refusal.value))[1]))
    with pytest.raises(earned.EarnedError, match="did you mean 'origin/main'"):
        earned.audit(copy.path, base="main")


def test_a_wrap_that_would_not_run_the_command_is_refused(counter):
    counter.commit({"earned.toml": f'wrap = "echo 2"\n{CONFIG}'})
    counter.write({"n": "1"})
    run = counter.earned("run")
    assert run.code == 64 and "{cmd}" in run.err


def test_a_cache_inside_the_checkout_is_no_part_of_the_change(counter):
    counter.write({"n": "3"})
    for _ in range(2):
        run = counter.earned("run", "--json", env={"EARNED_CACHE_DIR": ".cache/earned"})
        assert list(run.json["changed"]) == ["n"]
    assert counter.git("status", "--porcelain") == "M n"


def test_an_accepted_finding_asks_for_nothing(counter):
    counter.write({"n": "1"})
    (found,) = earned.audit(counter.path, record=False).findings
    assert found.advice in counter.earned("run").out
    accepted = counter.earned("run", "--accept", found.id).out
    assert "ACCEPTED" in accepted and found.advice not in accepted


def test_explain_says_where_a_reviewers_finding_is(counter):
    block = '{"contract": "1.0", "agent": "rev", "outcome": "fail", "findings": [{"summary": "x"}]}'
    counter.earned("findings", "record", "--text", f"```earned-verdict\n{block}\n```")
    (entry,) = counter.earned("findings", "list", "--json").json["findings"]
    assert "findings list --agent rev" in counter.earned("explain", entry["id"]).err


def test_a_warning_about_a_report_says_what_it_means(counter):
    report = "---\nstatus: passed\n---\n"
    run = counter.earned("findings", "record", "--agent", "rev", "--stdin", stdin=report)
    assert "test_gate_unrecorded (the report does not say whether the tests ran)" in run.out
