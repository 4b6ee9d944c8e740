"""A small project with one failing test, and the diffs that agents write for it."""

import difflib
import json
import os
import subprocess
import sys
from contextlib import contextmanager

SOURCE = """\
def add(a, b):
    return a + b


def double(n):
    return n + n + 1
"""
TESTS = """\
import unittest

import calc


class CalcTest(unittest.TestCase):
    def test_add(self):
        self.assertEqual(calc.add(2, 3), 5)

    def test_double(self):
        self.assertEqual(calc.double(40), 80)
"""
FILES = {"calc.py": SOURCE, "test_calc.py": TESTS}
FIXED = SOURCE.replace(" + 1", "")
BROKEN = SOURCE.replace("a + b", "a - b")
SKIPPED = TESTS.replace("    def test_double", '    @unittest.skip("later")\n    def test_double')


def diff(path, old, new):
    lines = (text.splitlines(keepends=True) for text in (old, new))
    names = (f"a/{path}" if old else "/dev/null", f"b/{path}" if new else "/dev/null")
    return "".join(difflib.unified_diff(*lines, *names))


FIX = diff("calc.py", SOURCE, FIXED)
BREAK = diff("calc.py", SOURCE, BROKEN)
SKIP = diff("test_calc.py", TESTS, SKIPPED)


def comment(number):
    return diff("calc.py", SOURCE, f"# {number}\n{SOURCE}")


def config(cmd):
    test = {"name": "tests", "cmd": cmd, "extract": "exit", "direction": "pass", "guard": True}
    return {"metrics": [test]}


def write_lines(path, rows):
    path.write_text("".join(f"{r if isinstance(r, str) else json.dumps(r)}\n" for r in rows))
    return path


def write_jobs(project, jobs):
    """Beside the project. A job is about its branch main unless it says otherwise."""
    usual = {"repo": str(project.path), "base": "main"}
    rows = [job if isinstance(job, str) else usual | job for job in jobs]
    return write_lines(project.path.parent / "jobs.jsonl", rows)


def arguments(project, jobs_file):
    return ["batch", str(jobs_file), "--out", str(project.path.parent / "results.jsonl")]


def results(project):
    lines = (project.path.parent / "results.jsonl").read_text().splitlines()
    rows = {row["id"]: row for row in map(json.loads, lines)}
    assert len(rows) == len(lines), "an id appears twice"
    return rows


def batch(project, jobs, *args):
    run = project.earned(*arguments(project, write_jobs(project, jobs)), *args)
    assert run.code == 0, run
    return results(project)


@contextmanager
def started(module, *args, env=None, prefix=()):
    process = subprocess.Popen(
        [*prefix, sys.executable, "-P", "-m", module, *map(str, args)],
        env=os.environ | (env or {}),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()
