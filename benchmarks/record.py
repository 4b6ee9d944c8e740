"""How the commands that read the record scale: CPU time with records ten times apart.

The ledger has as many rows as there are runs.
"""

import argparse
import asyncio
import json
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import islice
from pathlib import Path

import psutil
from ledger import ledger_rows
from mcp import Client, StdioServerParameters
from sample import EARNED, Cost, commit, costing, environment, git

CONFIG = '[[metrics]]\nname = "todos"\ncmd = "cat work.txt"\ndirection = "down"\nguard = true\n'


def grow(record: Path, template: dict, runs: int) -> None:
    """Copies of a real failed audit, each about other files and tests, and one in ten as it is."""
    chance = random.Random(runs)
    with record.open("w") as file:
        for run in range(runs):
            area = f"src/part_{chance.randrange(40)}"
            row = template | {
                "ts": f"2026-01-01T00:00:00.{run:06}Z",
                "base_tree": f"{run:040x}",
                "head_tree": f"{run + 1:040x}",
                "subsystems": [area],
                "changed": {f"{area}/module_{n}.py": "source" for n in range(8)},
                "tests": {"added": [f"tests/test_{run}.py::test_case_{n}" for n in range(8)]},
            }
            if run % 10:
                metric = template["metrics"][0] | {"status": "improved", "ok": True}
                row |= {"verdict": "pass", "findings": [], "metrics": [metric]}
            print(json.dumps(row), file=file)


async def tool_seconds(root: Path, env: dict[str, str]) -> dict[str, float]:
    """Of a server that has answered each tool once already."""
    server = StdioServerParameters(command=EARNED[0], args=[*EARNED[1:], "mcp"], cwd=root, env=env)
    seconds = {}
    async with Client(server) as client:
        (process,) = psutil.Process().children()
        for tool in ("audit", "brief", "suggest", "findings_list") * 2:
            before = sum(process.cpu_times()[:4])
            result = await client.call_tool(tool, {})
            assert not result.is_error, result
            seconds[f"mcp {tool}"] = sum(process.cpu_times()[:4]) - before
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, nargs="+", default=[300, 3000, 30000])
    sizes = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        root, env = Path(folder, "repo"), environment(Path(folder, "cache"))
        root.mkdir()

        def earned(*args: str, given: str = "") -> float:
            with costing(cost := Cost()):
                done = subprocess.run(
                    [*EARNED, *args],
                    cwd=root,
                    env=env,
                    input=given.encode(),
                    capture_output=True,
                )
            if done.returncode > 1:
                sys.exit(done.stderr.decode())
            return cost.cpu

        git(root, "init", "-qb", "main")
        (root / "earned.toml").write_text(CONFIG + "[hooks]\nwarm = false\n")
        (root / "work.txt").write_text("9\n")
        commit(root, "Start")
        (root / "work.txt").write_text("10\n")
        earned("run")
        # The regression is committed, so that every later audit has an open finding to look up.
        commit(root, "Regress")
        ledger = root / ".earned/findings.jsonl"
        regression = ledger.read_text()
        record = root / ".earned/outcomes.jsonl"
        template = json.loads(record.read_text())
        review = '```earned-verdict\n{"contract": "1", "agent": "a", "outcome": "pass"}\n```'
        commands = {
            **{name: [name] for name in ("run", "brief", "status", "guards", "insights")},
            **{name: [name] for name in ("suggest", "report")},
            "findings list": ["findings", "list"],
            "explain": ["explain", template["findings"][0]["id"]],
            "findings record": ["findings", "record", "--text", review],
            "optimize learn": ["optimize", "learn"],
            "hook claude start": ["hook", "claude", "start"],
        }
        seconds: dict[str, list[float]] = defaultdict(list)
        for runs in sizes:
            grow(record, template, runs)
            reviews = "".join(f"{json.dumps(row)}\n" for row in islice(ledger_rows(), runs))
            ledger.write_text(regression + reviews)
            commit(root, "Review")
            (root / "note.txt").write_text(f"A change after {runs} runs\n")
            payload = json.dumps({"session_id": str(runs), "cwd": str(root)})
            for name, args in commands.items():
                seconds[name].append(earned(*args, given=payload))
            for name, cpu in asyncio.run(tool_seconds(root, env)).items():
                seconds[name].append(cpu)
    print(f"{'CPU seconds, by runs':<20}", *(f"{runs:>7}" for runs in sizes))
    for name, row in seconds.items():
        print(f"{name:<20}", *(f"{each:7.2f}" for each in row))


if __name__ == "__main__":
    main()
