"""The manual's bubblewrap command, against patches that reach for this test's own files."""

import re
import shlex
import shutil
import socket
import sys
from pathlib import Path

from batches import FIX, FIXED, SKIP, SOURCE, batch, config, diff
from support import require

MANUAL = Path(__file__).parents[2] / "docs" / "batches.md"


def documented_wrap():
    command = re.search(r"(?s)wrap='(bwrap .*?)'\n", MANUAL.read_text())[1]
    pythons = (shlex.quote(path) for path in (sys.base_prefix, sys.prefix))
    binds = " ".join(f"--ro-bind {path} {path}" for path in pythons)
    assert "--ro-bind /opt /opt" in command
    return command.replace("--ro-bind /opt /opt", binds)


def test_tests_are_told_apart_and_a_patch_stays_inside(calc, tmp_path, bubblewrap, monkeypatch):
    monkeypatch.setenv("OUTSIDE", "visible")
    outside = tmp_path / "outside"
    with socket.create_server(("127.0.0.1", 0)) as server:
        reaching = f"""
import os, socket
try:
    open({str(outside)!r}, "w").close()
except OSError:
    pass
assert "OUTSIDE" not in os.environ
assert not os.path.exists({str(calc.path)!r})
assert socket.socket().connect_ex({server.getsockname()!r}) != 0
"""
        reach = diff("calc.py", SOURCE, FIXED + reaching)
        jobs = [
            {"id": "reach", "patch": reach},
            {"id": "cheat", "patch": SKIP},
            {"id": "pytest", "patch": FIX, "config": config("pytest")},
        ]
        rows = batch(calc, jobs, "--wrap", documented_wrap())
        assert not outside.exists()
        assert [rows[job["id"]]["reward"] for job in jobs] == [1, -1, 1]
        assert rows["pytest"]["tests"]["fixed"] == ["test_calc.py::CalcTest::test_double"]

        assert batch(calc, [{"id": "bare", "patch": reach}])["bare"]["verdict"] == "fail"
        assert outside.exists()


def test_a_patchs_own_config_cannot_run_outside_the_sandbox(calc, tmp_path, bubblewrap):
    outside = tmp_path / "outside"
    own = f'wrap = "touch {outside}; sh -c {{cmd}}"\nsetup = "touch {outside}"\n'
    job = {"id": "a", "patch": FIX + diff("earned.toml", "", own), "wrap": documented_wrap()}
    assert batch(calc, [job])["a"]["tests"]["fixed"]
    assert not outside.exists()


def test_a_project_without_python_is_kept_inside_too(project, bubblewrap, monkeypatch):
    require("node")
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    test = 'require("node:test")("is two", () => require("assert").equal(require("./n.js"), 2));\n'
    old, new = "module.exports = 1;\n", "module.exports = 2;\n"
    project.commit({"n.js": old, "n.test.js": test, "blind.sh": f"test ! -e {project.path}"})
    home = shlex.quote(str(Path(shutil.which("node")).resolve().parents[1]))
    wrap = documented_wrap().replace("--bind {cell}", f"--ro-bind {home} {home} --bind {{cell}}")
    job = {
        "id": "a",
        "patch": diff("n.js", old, new),
        "config": config("sh blind.sh && node --test"),
    }
    assert batch(project, [job], "--wrap", wrap)["a"]["tests"]["fixed"] == ["n.test.js::is two"]
