"""Which two snapshots are compared."""

import subprocess

import pytest
from support import Project

import earned


def changed(project, **options):
    return sorted(earned.audit(project.path, static=True, **options).changed)


def clone(project, path, *flags):
    subprocess.run(["git", "clone", "-q", *flags, project.path.as_uri(), path], check=True)
    return Project(path)


@pytest.fixture
def history(project):
    project.commit({"a": "1"})
    project.commit({"b": "1"})
    return project


def test_no_commit_and_one_commit(project):
    project.write({"a": "1"})
    assert changed(project) == ["a"]
    project.commit()
    assert changed(project) == ["a"]


def test_on_the_default_branch(history):
    assert changed(history) == ["b"]
    history.write({"untracked": "1"})
    assert changed(history) == ["untracked"]


@pytest.mark.parametrize("default", ["main", "trunk"])
def test_a_branch_is_compared_with_where_it_left_the_default(history, default):
    history.git("branch", "-M", default)
    history.git("switch", "-qc", "work")
    history.commit({"c": "1"})
    history.git("switch", "-q", default)
    history.commit({"later": "1"})
    history.git("switch", "-q", "--detach", "work")
    history.write({"d": "1"})
    assert changed(history) == ["c", "d"]
    assert changed(history, working=True) == ["d"]
    assert changed(history, head="work") == ["c"]


def test_unpushed_commits_are_the_change(history, tmp_path):
    history.git("branch", "-M", "release")
    copy = clone(history, tmp_path / "copy")
    copy.commit({"c": "1"})
    copy.commit({"d": "1"})
    assert changed(copy) == ["c", "d"]


def test_a_merge_in_progress_leaves_out_what_it_brings_in(history):
    history.git("switch", "-qc", "work")
    history.commit({"a": "mine"})
    history.git("switch", "-q", "main")
    history.commit({"a": "theirs", "upstream": "1"})
    history.git("switch", "-q", "work")
    subprocess.run(["git", "merge", "main"], cwd=history.path, capture_output=True)
    assert changed(history) == ["a"]
    assert "UU a" in history.git("status", "--short")


def test_a_linked_worktree(history, tmp_path):
    history.git("worktree", "add", "-q", "-b", "work", str(tmp_path / "linked"))
    (tmp_path / "linked" / "c").write_text("1")
    assert list(earned.audit(tmp_path / "linked", static=True).changed) == ["c"]


def test_a_shallow_clone_is_told_what_to_fetch(history, tmp_path):
    run = clone(history, tmp_path / "copy", "--depth=1").earned("run")
    assert (run.code, "git fetch" in run.err) == (64, True)


def test_an_edit_hidden_from_git_status_is_seen(history):
    history.git("update-index", "--assume-unchanged", "a")
    history.write({"a": "22"})
    assert changed(history) == ["a"]


def test_inherited_git_variables_are_ignored(history, tmp_path, monkeypatch):
    other = Project(tmp_path / "other")
    monkeypatch.setenv("GIT_DIR", str(other.path / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "index"))
    assert changed(history) == ["b"]


def test_installed_packages_that_git_does_not_ignore_are_no_part_of_the_change(history):
    history.write({".venv/pyvenv.cfg": "", "node_modules/a/index.js": "", "c": "1"})
    assert changed(history) == ["c"]
