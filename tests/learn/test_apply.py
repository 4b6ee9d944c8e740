import hashlib
import json
from contextlib import suppress
from datetime import datetime
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earned.learn import apply
from earned.learn.revert import revert_apply
from earned.ledger.refusal import Refusal
from earned.model.errors import StoreError

LOG = ".earned/optimization/applied.jsonl"


def append(path="AGENTS.md", content="- Run the linter.\n- Then the tests.", type="memory_append"):
    return {"type": type, "path": path, "content": content}


@pytest.fixture
def report(tmp_path):
    def report(*actions):
        text = f"```json\n[]\n```\n## Auto-Apply Actions\n\n```json\n{json.dumps(actions)}\n```\n"
        (tmp_path / "report.md").write_text("\ufeff" + text, newline="\r\n")
        return tmp_path / "report.md"

    return report


@pytest.fixture
def run(history, report):
    return lambda *actions: apply.apply_report(history.project, report(*actions))


def test_applying_twice_writes_nothing_and_a_revert_leaves_no_trace(project, report):
    project.commit({"AGENTS.md": "# Rules\n", ".planning/roadmap.md": ""})
    note = {"type": "note", "description": "Slow", "suggestion": "Cache it"}
    path = report(append(), append(), append(".planning/memory/a.md", type="memory"), note, {})
    command = ("optimize", "apply", "--report", str(path), "--json")
    assert project.earned(*command, "--dry-run").json["apply_id"] is None
    assert project.git("status", "--porcelain") == ""

    first = project.earned(*command).json
    assert (len(first["applied"]), len(first["skipped"])) == (3, 2)
    log = project.path / ".planning/optimization/applied.jsonl"
    logged = log.read_bytes()
    second = project.earned(*command).json
    assert second["skipped"][0]["reason"] == f"already applied in {first['apply_id']}"
    assert (second["applied"], log.read_bytes()) == ([], logged)

    assert project.earned("optimize", "revert", "--last", "--raw").out == "reverted\n"
    assert project.git("status", "--porcelain") == ""
    assert not (project.path / ".planning/memory").exists()
    again = project.earned("optimize", "revert", first["apply_id"], "--json")
    assert (again.code, again.json["status"]) == (0, "nothing_to_revert")


pieces = st.sampled_from([b"\n", b"\r\n", b"\r", b"text", b"\xef\xbb\xbf", b"\xe9"])


@settings(max_examples=30)
@given(st.none() | st.lists(pieces, max_size=8).map(b"".join), st.text("a\r\né", min_size=1))
def test_a_revert_restores_the_exact_bytes(project, history, run, original, content):
    path = project.path / "AGENTS.md"
    path.unlink(missing_ok=True)
    if original is not None:
        path.write_bytes(original)
    run(append(content=f"x{content}"), append())
    assert revert_apply(history.project).status == "reverted"
    assert (path.read_bytes() if path.exists() else None) == original


def test_two_applies_in_one_second_never_share_an_id(history, run, monkeypatch):
    draws = iter([b"aa", b"aa", b"bb"])
    monkeypatch.setattr(apply, "os", SimpleNamespace(urandom=lambda _: next(draws)))
    monkeypatch.setattr(apply, "datetime", SimpleNamespace(now=lambda: datetime(2020, 1, 1)))
    for content in ("first", "second"):
        run(append(content=content))
        assert revert_apply(history.project).status == "reverted"


def test_line_ends_the_mode_and_a_link_between_instruction_files_are_kept(project, run):
    path = project.path / "AGENTS.md"
    path.write_bytes(b"# Rules\r\n")
    path.chmod(0o640)
    (project.path / "CLAUDE.md").symlink_to("AGENTS.md")
    run(append("CLAUDE.md", "one\ntwo password=hunter2"))
    assert path.read_bytes() == b"# Rules\r\n\r\none\r\ntwo password=[redacted]"
    assert path.stat().st_mode & 0o777 == 0o640
    assert (project.path / "CLAUDE.md").is_symlink()


def test_nothing_else_can_be_written(project, run, tmp_path):
    project.write({"src/app.py": "", ".planning/roadmap.md": ""})
    (project.path / ".planning/out").symlink_to(tmp_path)
    (project.path / ".planning/loop").symlink_to("loop")
    (project.path / "GEMINI.md").symlink_to("src/app.py")
    paths = """src/app.py ../AGENTS.md .git/hooks/pre-commit .git/AGENTS.md .planning/../README.md
        .planning/out/x.md .planning/loop GEMINI.md .planning/findings.jsonl .earned/.gitignore
        .planning/config.json .claude/settings.json .planning .""".split()
    result = run(*map(append, [*paths, str(tmp_path / "AGENTS.md"), "", "a\0b"]))
    assert (result.applied, len(result.skipped)) == ([], len(paths) + 3)


@pytest.mark.parametrize("edit", [lambda b: b + b"more", lambda b: b.replace(b"\n", b"\r\n")])
def test_a_file_that_changed_since_is_refused_and_left_alone(project, run, edit):
    project.write({"AGENTS.md": "# Rules\n"})
    run(append(), append("CLAUDE.md"))
    path = project.path / "AGENTS.md"
    path.write_bytes(edited := edit(path.read_bytes()))
    for status in ("partial", "refused"):
        reverted = project.earned("optimize", "revert", "--last", "--json")
        assert (reverted.code, reverted.json["status"]) == (1, status)
    assert path.read_bytes() == edited


def test_applies_to_one_file_are_undone_newest_first(project, history, run):
    first, second = run(append(content="one")), run(append(content="two"))
    assert second.apply_id in revert_apply(history.project, first.apply_id).refused[0].reason
    assert [revert_apply(history.project).status for _ in range(2)] == ["reverted"] * 2
    with pytest.raises(Refusal, match="nothing_applied"):
        revert_apply(history.project)
    assert run(append(content="one")).applied


def test_nothing_is_written_when_the_log_cannot_be(project, run):
    (project.path / LOG).parent.mkdir(parents=True)
    (project.path / LOG).symlink_to("absent/log")
    with pytest.raises(StoreError):
        run(append())
    assert not (project.path / "AGENTS.md").exists()


@pytest.mark.parametrize("fault", [KeyboardInterrupt, StoreError])
def test_an_apply_that_stops_half_way_can_be_finished(project, run, monkeypatch, fault):
    write = apply.write_file

    def write_only_the_first(path, content, **options):
        if path.name == "CLAUDE.md":
            raise fault("stopped")
        write(path, content, **options)

    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        patch.setattr(apply, "write_file", write_only_the_first)
        assert len(run(append(), append("CLAUDE.md")).applied) == 1
    finished = run(append(), append("CLAUDE.md"))
    assert [done.result for done in finished.applied] == ["created CLAUDE.md"]


def test_an_apply_logged_by_pan_wizard_is_reverted(project, history):
    step = {
        "i": 0,
        "type": "memory_append",
        "path": "notes.md",
        "kind": "appended",
        "text": "\nnew",
    }
    step["sha256_after"] = hashlib.sha256(b"old\n\nnew").hexdigest()
    rows = [{"apply_id": "apl_old"}, {"kind": "apply", "apply_id": "apl_new", "actions": [step]}]
    log = "".join(json.dumps(row) + "\n" for row in rows)
    project.write({".planning/optimization/applied.jsonl": log, "notes.md": b"old\r\n\r\nnew"})

    assert revert_apply(history.project).status == "reverted"
    assert (project.path / "notes.md").read_bytes() == b"old\r\n"
    for id, code in (("apl_old", "not_revertible"), ("apl_none", "unknown_apply")):
        with pytest.raises(Refusal, match=code):
            revert_apply(history.project, id)


@pytest.mark.parametrize("made", [".planning/memory/a.md", ".planning/optimization/a.md"])
def test_an_apply_that_creates_the_planning_folder_is_remembered(project, report, made):
    command = ("optimize", "apply", "--report", str(report(append(), append(made))), "--json")
    assert [len(project.earned(*command).json["applied"]) for _ in range(2)] == [2, 0]
    assert project.earned("optimize", "revert", "--last").code == 0
    assert not (project.path / "AGENTS.md").exists() and not (project.path / made).exists()
