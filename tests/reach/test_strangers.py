"""Tests that start a program which cannot record itself run only if it may use the project."""

import socket
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from measuring import reached, turn

from earned.process.spans import Spans

PYTEST = "python -m pytest -p no:cacheprovider"
TESTS = """
import os, socket, subprocess, sys, time, pytest, shop
HERE = os.path.dirname(__file__)
def run(line, **more): return subprocess.run(line, shell=True, check=True, **more)
def script(folder, text):
    (folder / "script").write_text(text)
    run("sh script", cwd=folder)

def test_far_git(tmp_path): subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
def test_far_shell(tmp_path):
    run("echo 1 > one && cat one", cwd=tmp_path)
    assert open(HERE + "/prices.txt").read()
    run("cat one | cat", cwd=tmp_path)
def test_near(): assert not os.system("test ! -e stop")
def test_far_look(tmp_path): run(f"test ! -e {HERE}/stop", cwd=tmp_path)
def test_git_in_the_project(): run("git status")
def test_named_file(): run("test -s shop.py")
def test_named_in_a_variable(tmp_path): run("true", cwd=tmp_path, env={"WHERE": HERE})
def test_hidden_read(tmp_path): script(tmp_path, f"grep -q 1 {HERE}/shop.py")
def test_hidden_listing(tmp_path): script(tmp_path, f"ls {HERE}")
def test_python(tmp_path): script(tmp_path, f"{sys.executable} -c pass")
def test_survivor(tmp_path): script(tmp_path, "sleep 1 >/dev/null 2>&1 &")
def test_daemon(tmp_path): script(tmp_path, "setsid sleep 1 >/dev/null 2>&1 & sleep 0.05")
def test_service():
    with socket.socket() as client: client.connect_ex(("127.0.0.1", %d))
"""
MAY_USE_ANYTHING = {
    f"test_{name}"
    for name in """git_in_the_project named_file named_in_a_variable hidden_read hidden_listing
    python survivor daemon service""".split()
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows what is opened")
def test_a_program_that_opened_nothing_of_the_project_is_no_reason_to_run(project):
    with socket.create_server(("127.0.0.1", 0)) as service:
        tests = TESTS % service.getsockname()[1]
        shop = "def price(): return 1"
        project.commit({"shop.py": shop, "prices.txt": "1", "test_shop.py": tests})
        assert not turn(project, PYTEST)[1]
        assert reached(project, PYTEST, {"prices.txt": "2"}) == {
            *MAY_USE_ANYTHING,
            "test_far_shell",
        }
        assert reached(project, PYTEST, {"stop": ""}) == {
            *MAY_USE_ANYTHING,
            "test_near",
            "test_far_look",
        }
        project.replace("shop.py", "1", "2")
        assert turn(project, PYTEST)[:2] == (MAY_USE_ANYTHING, {"test_hidden_read"})


def test_whoever_is_handed_a_programs_kept_answer_runs_with_it(project):
    shop = """
import functools, subprocess
@functools.cache
def sorts(): return subprocess.check_output(["ls", "sorts"]).split()
def is_stocked(): return not subprocess.call("test -s NOTES.md", shell=True)
"""
    tests = """
import shop
def test_first(): assert shop.sorts()
def test_second(): assert len(shop.sorts()) == 1
def test_spared(): pass
def test_size(): assert shop.is_stocked()
"""
    project.commit({"shop.py": shop, "sorts/a": "", "NOTES.md": "Some.", "test_shop.py": tests})
    turn(project, PYTEST)
    assert reached(project, PYTEST, {"sorts/b": ""}) == {"test_first", "test_second", "test_size"}
    assert "test_size" in reached(project, PYTEST, {"NOTES.md": ""})


def test_after_another_step_any_program_may_have_been_built_from_the_project(project):
    tests = "import subprocess, shop\ndef test_it(tmp_path): subprocess.run('true', cwd=tmp_path)"
    project.commit({"shop.py": "def price(): return 1", "test_shop.py": tests})
    command = f"python shop.py && {PYTEST}"
    turn(project, command)
    project.write({"notes.cfg": ""})
    assert turn(project, command)[0] == {"test_it"}


@given(st.lists(st.sampled_from(["open", "a begin", "b begin", "a far 1", "b near 2"])))
def test_a_child_is_aloof_only_if_nothing_was_opened_since_its_span_began(events):
    spans = Spans()
    for event in events:
        spans.note_opening() if event == "open" else spans.note_mark(event)
    stretches = [each.split(",") for each in ",".join(events).split("open")]
    expected = {
        child: distance
        for span, distance, child in (("a", "far", "1"), ("b", "near", "2"))
        for each in stretches
        if f"{span} begin" in each
        and f"{span} {distance} {child}" in each[each.index(f"{span} begin") :]
    }
    assert spans.aloof == expected
