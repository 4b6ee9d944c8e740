"""Replays a project's last commits as turns, and times a whole audit of each beside a peer.

    python benchmarks/selection.py PROJECT 'python -m pytest' --peer 'python -m pytest --testmon'
    python benchmarks/selection.py PROJECT 'npx vitest run' --peer 'npx vitest related {files}'

Times are CPU with children, as multiples of S, one bare run of the suite. PROJECT must be a spare
clone with its packages installed, since each commit is checked out in it.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

CONFIG = """\
[[metrics]]
name = "tests"
cmd = {command}
extract = "exit"
direction = "pass"
guard = true
"""
WAYS = {
    "quick": ("--quick", ""),
    "quick, no evidence": ("--quick", "[evidence]\nbudget = 0\n"),
    "full": ("", ""),
}


def timed(work, *arguments):
    before = sum(os.times()[:4])
    result = work(*arguments)
    return sum(os.times()[:4]) - before, result


def shell(root, command):
    path = f"{root / '.venv/bin'}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "CI": "true"}
    done = subprocess.run(command, shell=True, cwd=root, env=env, capture_output=True, text=True)
    return done.stdout


def audit(root, scratch, way, command, base):
    flag, settings = WAYS[way]
    config, cache = scratch / "earned.toml", scratch / "cache"
    scratch.mkdir(exist_ok=True)
    config.write_text(CONFIG.format(command=json.dumps(command)) + settings)
    earned = shlex.join([sys.executable, "-P", "-m", "earned", "run", "--config", str(config)])
    flags = f"{flag} --base {base} --head HEAD --json --no-record"
    return json.loads(shell(root, f"EARNED_CACHE_DIR={cache} {earned} {flags}"))


class Replay:
    def __init__(self, root, scratch, options):
        self.root, self.options = root, options
        # Each way has a cache of its own, so that none gains from another's runs.
        self.folders = {way: scratch / str(number) for number, way in enumerate(options.ways)}

    def go_to(self, commit):
        """Check a commit out, and return the CPU seconds and a remark for each way and the peer."""
        root, options = self.root, self.options
        files = shlex.join(shell(root, f"git diff --name-only HEAD {commit}").splitlines())
        shell(root, f"git checkout -q {commit}")
        results = {}
        for way, folder in self.folders.items():
            seconds, report = timed(audit, root, folder, way, options.command, "HEAD~1")
            about = f"{report['verdict']}, {report['runs']} runs, {report['selection']}"
            results[way] = seconds, about
        if options.peer:
            seconds, output = timed(shell, root, options.peer.format(files=files))
            results["peer"] = seconds, output.strip().rpartition("\n")[2]
        return results


def replay(root, scratch, options):
    log = f"git rev-list --first-parent -{options.commits + 1} HEAD -- {options.touching}"
    first, *commits = shell(root, log).split()[::-1]
    shell(root, f"git checkout -q {first}")
    shell(root, options.command)
    bare, _ = timed(shell, root, options.command)
    print(f"S = {bare:.1f} s", flush=True)
    turns = Replay(root, scratch, options)
    for name, (seconds, about) in turns.go_to(first).items():
        print(f"{name}, cold: {seconds / bare:.2f} ({about})", flush=True)

    costs = defaultdict(list)
    for commit in commits:
        # Commits that were passed over are caught up with first, and not timed.
        if len(set(shell(root, f"git rev-parse HEAD {commit}~1").split())) > 1:
            turns.go_to(f"{commit}~1")
        for name, (seconds, about) in turns.go_to(commit).items():
            costs[name].append(seconds / bare)
            print(f"{commit[:8]} {name}: {seconds / bare:.2f} ({about})", flush=True)
    for name, each in costs.items():
        print(f"{name}: median {statistics.median(each):.2f}, mean {statistics.mean(each):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("command")
    parser.add_argument("--peer", help="a command that selects tests; {files} are those changed")
    parser.add_argument("--commits", type=int, default=10)
    parser.add_argument("--touching", default=".", help="take only commits that change this path")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    options = parser.parse_args()
    root = options.project.resolve()
    start = shell(root, "git rev-parse HEAD").strip()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            replay(root, Path(scratch), options)
    finally:
        shell(root, f"git checkout -q {start}")


if __name__ == "__main__":
    main()
