"""Kill commands outright at seeded random moments: is anything lost, and does the next run work?"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from sample import EARNED, commit, environment, git

CONFIG = '[[metrics]]\nname = "todos"\ncmd = "cat work.txt"\ndirection = "down"\nguard = true\n'
SETTINGS = '{\n  // mine\n  "model": "mine"\n}\n'
SETTINGS_FILES = [".claude/settings.json", ".gemini/settings.json", "opencode.json"]


class Trial:
    """One repository, one command to kill in it, and what must hold afterwards."""

    command: tuple[str, ...]

    def __init__(self, folder: Path) -> None:
        self.folder, self.root = folder, folder / "repo"
        self.env = environment(folder / "cache")
        self.root.mkdir()
        git(self.root, "init", "-qb", "main")
        self.write({"earned.toml": CONFIG, "work.txt": "9\n", ".gitignore": "*.env\n"})
        self.write({"AGENTS.md": "# Mine\n", "secret.env": "mine\n"})
        commit(self.root, "Start")
        self.prepare()
        self.before = self.files()

    def prepare(self) -> None:
        raise NotImplementedError

    def check(self) -> None:
        raise NotImplementedError

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.root / name).parent.mkdir(exist_ok=True)
            (self.root / name).write_text(text)

    def files(self) -> dict[str, str]:
        paths = (path.relative_to(self.root) for path in self.root.rglob("*") if path.is_file())
        theirs = (path for path in paths if path.parts[0] not in (".git", ".earned"))
        return {path.as_posix(): (self.root / path).read_text() for path in theirs}

    def earned(self, *args: str, exits: tuple[int, ...] = (0,)) -> dict:
        done = subprocess.run(
            [*EARNED, *args, "--json"], cwd=self.root, env=self.env, capture_output=True, text=True
        )
        assert done.returncode in exits, f"{args}: exit {done.returncode}: {done.stdout[-300:]}"
        return json.loads(done.stdout)

    def kill_after(self, seconds: float | None, *, with_children: bool) -> bool:
        """False when the command had already finished."""
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(
            [*EARNED, *self.command], cwd=self.root, env=self.env, start_new_session=True, **quiet
        ) as process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(seconds)
                return False
            (os.killpg if with_children else os.kill)(process.pid, signal.SIGKILL)
        return True


class Run(Trial):
    command = ("run",)

    def prepare(self) -> None:
        self.write({"work.txt": "10\n"})
        git(self.root, "add", "work.txt")
        self.write({"work.txt": "11\n", "untracked.txt": "mine\n"})

    def check(self) -> None:
        assert self.files() == self.before, "the checkout changed"
        assert git(self.root, "show", ":work.txt") == "10\n", "the index changed"
        report = self.earned(*self.command, exits=(1,))
        assert report["metrics"][0]["after"] == 11
        assert self.earned("findings", "list", "--status", "open")["counts"]["total"] == 1


class Improve(Trial):
    """A loss, which is undone, then a win, which is committed."""

    attempt = "echo $$ > idea.txt; echo $$ >> ../ideas; echo $((14 - 2 * $(wc -l < ../ideas) * 2))"
    command = ("improve", "--turns", "2", "--attempt", f"{attempt} > work.txt")

    def prepare(self) -> None:
        (self.folder / "ideas").touch()

    def check(self) -> None:
        again = self.earned("improve", "--recover", "--attempt", "echo 1 > work.txt")
        assert again["result"] == "kept"
        assert not git(self.root, "status", "--porcelain", "--", ":!.earned"), "the tree is dirty"
        assert self.files()["secret.env"] == "mine\n"
        # Kept on the branch, or in what the recovery command would bring back.
        places = git(self.root, "for-each-ref", "--format=%(refname)", "refs/earned").split()
        places += git(self.root, "rev-list", "HEAD").split()
        saved = git(self.root, "show", "--first-parent", "--format=", *places).split()
        for idea in (self.folder / "ideas").read_text().split():
            assert f"+{idea}" in saved, "an attempt's work is lost"
        git(self.root, "fsck", "--no-dangling", "--no-progress")


class Install(Trial):
    command = ("install", "claude", "gemini", "opencode", "codex", "git")

    def prepare(self) -> None:
        self.write(dict.fromkeys(SETTINGS_FILES, SETTINGS))

    def check(self) -> None:
        killed = self.files()
        self.earned(*self.command)
        for name, whole in self.files().items():
            assert killed.get(name) in (self.before.get(name), whole), f"{name} is half written"
        self.earned("uninstall", *self.command[1:])
        assert self.files() == self.before, "uninstall left something"


class Apply(Trial):
    command = ("optimize", "apply", "--report", "../report.md")

    def prepare(self) -> None:
        paths = ["AGENTS.md", *(f".planning/memory/{n}.md" for n in range(40))]
        actions = [{"type": "memory_append", "path": path, "content": "Lesson"} for path in paths]
        report = f"## Auto-Apply Actions\n\n```json\n{json.dumps(actions)}\n```\n"
        (self.folder / "report.md").write_text(report)

    def check(self) -> None:
        assert self.files()["AGENTS.md"].startswith("# Mine\n")
        self.earned(*self.command)
        files = self.files()
        lessons = [text.count("Lesson") for name, text in files.items() if "memory/" in name]
        assert [files["AGENTS.md"].count("Lesson"), *lessons] == [1] * 41, "not applied once each"
        while "error" not in self.earned("optimize", "revert", "--last", exits=(0, 1)):
            if self.files()["AGENTS.md"] == self.before["AGENTS.md"]:
                break
        left = {name: text for name, text in self.files().items() if "optimization/" not in name}
        assert left == self.before, "revert left something"


class Batch(Trial):
    command = ("batch", "../jobs.jsonl", "--out", "../results.jsonl")
    values = (7, 8, 10)

    def prepare(self) -> None:
        patch = "--- a/work.txt\n+++ b/work.txt\n@@ -1 +1 @@\n-9\n+{}\n"
        job = {"repo": str(self.root), "base": "main"}
        jobs = [json.dumps(job | {"id": n, "patch": patch.format(n)}) for n in self.values]
        (self.folder / "jobs.jsonl").write_text("\n".join(jobs))

    def check(self) -> None:
        self.earned(*self.command)
        rows = map(json.loads, (self.folder / "results.jsonl").read_text().splitlines())
        rewards = sorted((int(row["id"]), row["reward"]) for row in rows)
        assert rewards == [(7, 1), (8, 1), (10, -0.5)], rewards
        assert self.files() == self.before, "the checkout changed"


TRIALS = {kind.__name__.lower(): kind for kind in (Run, Improve, Install, Apply, Batch)}


def duration(kind: type[Trial]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        trial = kind(Path(folder))
        start = time.perf_counter()
        trial.kill_after(None, with_children=False)
        seconds = time.perf_counter() - start
        trial.check()
        return seconds


def faults(kind: type[Trial], kills: int, chance: random.Random) -> int:
    """Every other kill takes the command's children too, as a closed terminal or container does."""
    seconds, killed, failed = duration(kind), 0, 0
    while killed < kills:
        # The first part of a run is Python starting, where a kill can show nothing.
        moment = chance.uniform(0.3, 1) * seconds
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            trial = kind(Path(folder))
            if not trial.kill_after(moment, with_children=killed % 2 == 1):
                seconds *= 0.95
                continue
            killed += 1
            try:
                trial.check()
            except (AssertionError, subprocess.CalledProcessError) as fault:
                failed += 1
                print(f"{kind.__name__}, kill {killed}, at {moment:.2f} s: {fault}", flush=True)
    return failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commands", nargs="+", choices=TRIALS, default=list(TRIALS))
    parser.add_argument("--kills", type=int, default=40, help="for each command")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    total = 0
    for name in args.commands:
        failed = faults(TRIALS[name], args.kills, random.Random(args.seed))
        print(f"{name}: {args.kills} kills, {failed} faults", flush=True)
        total += failed
    return 1 if total else 0


if __name__ == "__main__":
    sys.exit(main())
