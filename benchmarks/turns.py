"""The cost of a loop turn, as a multiple of S: one bare run of the same suite, in the same run.

Run it with the Python that has earned and pytest installed, and with node and cargo on PATH:
`python benchmarks/turns.py [--baseline COMMAND] [python] [node] [rust]`.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from plain import plain_audit, prove_win
from sample import commit, environment, git

FILES, TURNS = 20, 10
EARNED = f"{sys.executable} -m earned run --working"
FAILURES = {"name": "failures", "direction": "down", "guard": True, "deterministic": True}
BASELINE_HELP = """a command to compare with in place of the plain scheme. It runs in the
repository, with {base}, {head} and {test} filled in, and must exit with 0. For the "Ten wins"
column it finds the metric in promptwheel.config.json"""


@dataclass
class Stack:
    """`FILES` modules, each with a test that takes 0.2 s. The first `TURNS` start with a bug."""

    command: str
    fixed: dict[str, str]
    source: tuple[str, str]
    test: tuple[str, str]
    more: str
    """One more test, to append to a test file."""


STACKS = {
    "python": Stack(
        "python -m pytest -q",
        {"pytest.ini": "[pytest]\npythonpath = .\n", ".gitignore": "__pycache__\n"},
        ("part@.py", "def scale(n):\n    return n * FACTOR\n"),
        (
            "tests/test_part@.py",
            "import time\nfrom part@ import scale\n\n"
            "def test_scale():\n    time.sleep(0.2)\n    assert scale(4) == 12\n",
        ),
        "\ndef test_more@():\n    assert scale(@) == 3 * @\n",
    ),
    "node": Stack(
        "npm test --silent",
        {"package.json": '{"scripts": {"test": "node --test"}}'},
        ("part@.js", "exports.scale = (n) => n * FACTOR;\n"),
        (
            "test/part@.test.js",
            "const test = require('node:test'), assert = require('node:assert');\n"
            "const { scale } = require('../part@.js');\n"
            "test('scale', async () => {\n"
            "  await new Promise((done) => setTimeout(done, 200));\n"
            "  assert.equal(scale(4), 12);\n});\n",
        ),
        "test('more @', () => assert.equal(scale(@), 3 * @));\n",
    ),
    "rust": Stack(
        "cargo test --no-fail-fast",
        {
            "Cargo.toml": '[package]\nname = "parts"\nedition = "2021"\n',
            "src/lib.rs": "".join(f"pub mod part{n};\n" for n in range(FILES)),
            ".gitignore": "target\nCargo.lock\n",
        },
        ("src/part@.rs", "pub fn scale(n: u32) -> u32 { n * FACTOR }\n"),
        (
            "tests/part@.rs",
            "use parts::part@::scale;\n#[test]\nfn scales() {\n"
            "    std::thread::sleep(std::time::Duration::from_millis(200));\n"
            "    assert_eq!(scale(4), 12);\n}\n",
        ),
        "#[test]\nfn more@() { assert_eq!(scale(@), 3 * @); }\n",
    ),
}


class Checkout:
    def __init__(self, root: Path, stack: Stack) -> None:
        self.root, self.stack, self.edits = root, stack, 0
        for name, text in stack.fixed.items():
            self.write(name, text)
        for n in range(FILES):
            self.set_factor(n, "2" if n < TURNS else "3")
            self.write(*(part.replace("@", str(n)) for part in stack.test))
        git(root, "init", "-qb", "main")
        commit(root, "Start")

    def write(self, name: str, text: str, mode: str = "w") -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        with (self.root / name).open(mode) as file:
            file.write(text)

    def set_factor(self, n: int, factor: str) -> None:
        name, text = self.stack.source
        self.write(name.replace("@", str(n)), text.replace("FACTOR", factor))

    def edit(self, with_test: bool = False) -> None:
        self.edits += 1
        self.set_factor(0, f"(3 + {self.edits} - {self.edits})")
        if with_test:
            more = self.stack.more.replace("@", str(self.edits))
            self.write(self.stack.test[0].replace("@", "0"), more, "a")

    def timed(self, command: str) -> float:
        start = time.perf_counter()
        subprocess.run(command, shell=True, cwd=self.root, check=True, capture_output=True)
        return time.perf_counter() - start


def plain_turn(checkout: Checkout) -> tuple[float, float]:
    """The plain scheme's seconds if it sees the win, and if it sees only an exit code."""
    turn = (checkout.root, "HEAD~1", "HEAD", checkout.stack.command)
    start = time.perf_counter()
    saw_a_win = plain_audit(*turn)
    by_exit_code = time.perf_counter() - start
    if not saw_a_win:
        prove_win(*turn)
    return time.perf_counter() - start, by_exit_code


def baseline_turn(checkout: Checkout, baseline: str, config: Path) -> tuple[float, float]:
    """An outside command's seconds with the config that counts failures, and with none."""
    command = baseline.format(base="HEAD~1", head="HEAD", test=shlex.quote(checkout.stack.command))
    link = checkout.root / config.name
    link.symlink_to(config)
    counted = checkout.timed(command)
    link.unlink()
    return counted, checkout.timed(command)


def loop(checkout: Checkout, baseline: str | None) -> tuple[float, float]:
    """How many times faster ten turns are, from a cold cache, if each fixes one failing test.

    First with the failures counted by a metric, so that both sides see a win each turn; then with
    no config, where the other side sees only an exit code and skips its third run.
    """
    config = checkout.root.with_name("promptwheel.config.json")
    count = f"{checkout.stack.command} 2>&1 | grep -cE 'FAILED|^not ok'"
    config.write_text(json.dumps({"metrics": [{**FAILURES, "cmd": count}]}))
    seconds = []
    for n in range(TURNS):
        checkout.set_factor(n, "3")
        ours = checkout.timed(f"{EARNED} --config {config}"), checkout.timed(EARNED)
        commit(checkout.root, "Fix a test")
        theirs = baseline_turn(checkout, baseline, config) if baseline else plain_turn(checkout)
        seconds.append((*ours, *theirs))
    counted, detected, their_counted, their_detected = map(sum, zip(*seconds, strict=True))
    return their_counted / counted, their_detected / detected


def turn(checkout: Checkout, with_test: bool) -> tuple[float, float]:
    """A warm turn and its repeat, each over a bare run of the suite after the same edit."""
    ratios = []
    for _ in range(3):
        checkout.edit(with_test)
        bare = checkout.timed(checkout.stack.command)
        ratios.append((checkout.timed(EARNED) / bare, checkout.timed(EARNED) / bare))
        commit(checkout.root, "Edit")
    first, again = zip(*ratios, strict=True)
    return statistics.median(first), statistics.median(again)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stacks", nargs="*", default=list(STACKS), help=", ".join(STACKS))
    parser.add_argument("--baseline", metavar="COMMAND", help=BASELINE_HELP)
    arguments = parser.parse_args()
    print("| Stack | S | Source changed | And a test added | Again | Ten wins | With no config |")
    print("| --- " * 7 + "|")
    for name in arguments.stacks:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(environment(Path(scratch, "cache")))
            checkout = Checkout(Path(scratch, "project"), STACKS[name])
            counted, detected = loop(checkout, arguments.baseline)
            checkout.timed(checkout.stack.command)
            source, again = turn(checkout, with_test=False)
            both, _ = turn(checkout, with_test=True)
            checkout.edit()
            bare = checkout.timed(checkout.stack.command)
            print(
                f"| {name} | {bare:.1f} s | {source:.2f} S | {both:.2f} S | {again:.2f} S "
                f"| {counted:.1f}x | {detected:.1f}x |"
            )


if __name__ == "__main__":
    main()
