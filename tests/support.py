"""Real repositories and the real command line, for every test."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest


def require(program):
    """Skip where a toolchain is missing, except in CI, which installs them all."""
    if not shutil.which(program):
        if os.environ.get("EARNED_TEST_ALL_TOOLCHAINS"):
            pytest.fail(f"{program} is not installed")
        pytest.skip(f"{program} is not installed")


class Run:
    def __init__(self, done):
        self.code, self.out, self.err = done.returncode, done.stdout, done.stderr

    @property
    def json(self):
        return json.loads(self.out)

    def __repr__(self):
        return f"exit {self.code}\n{self.out}\n{self.err}"


class Project:
    """A git repository on branch main, with no commit yet."""

    def __init__(self, path: Path):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None deletes."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = textwrap.dedent(content).lstrip("\n").encode()
            path.write_bytes(content)

    def replace(self, name, old, new):
        text = (self.path / name).read_text()
        assert old in text
        (self.path / name).write_text(text.replace(old, new))

    def commit(self, files=None, message="change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def earned(self, *args, stdin="", cwd=".", env=None):
        done = subprocess.run(
            [sys.executable, "-P", "-m", "earned", *args],
            cwd=self.path / cwd,
            env=os.environ | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
        )
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        return Run(done)
