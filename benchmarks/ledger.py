"""How the ledger's commands scale: the real command line on ledgers ten times apart."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FINDINGS_IN_A_REPORT = 6
COMMANDS = {
    "list": ["list"],
    "list --json": ["list", "--json"],
    "debt --json": ["debt", "--json"],
    "record": ["record", "--phase", "7", "--stdin"],
}


def ledger_rows():
    """Reviews without end: six new findings, their verdict, and three of them fixed."""
    stamp = {"v": 1, "ts": "2026-03-01T10:00:00.000Z"}
    for review in range(sys.maxsize):
        ids = [f"f_{review:08x}{n:02x}" for n in range(FINDINGS_IN_A_REPORT)]
        about = {
            "verdict_id": f"v_{review:010x}",
            "phase": f"{review % 50:02}",
            "agent": "reviewer",
        }
        about["milestone"] = "v1.0"
        for id in ids:
            finding = {"class": "defect", "severity": "medium", "where": f"src/m{review % 7}.py:12"}
            summary = f"The total of order {id} is rounded before the refund is taken off"
            yield stamp | {"kind": "finding", "id": id, **about, **finding, "summary": summary}
        counts = {"by_severity": {"medium": 6}, "by_class": {"defect": 6}, "warnings": []}
        yield stamp | {"kind": "verdict", **about, "outcome": "fail", "finding_ids": ids, **counts}
        for id in ids[:3]:
            closure = {"disposition": "fixed", "reason": "resolved: the test passes", "auto": True}
            yield stamp | {"kind": "disposition", "id": id, **closure}


def report(attempt):
    findings = [
        {"class": "defect", "severity": "high", "where": "src/m1.py", "summary": f"Case {n} fails"}
        for n in range(attempt * 20, attempt * 20 + 20)
    ]
    block = {"contract": "1.0", "agent": "reviewer", "outcome": "fail", "findings": findings}
    return f"```earned-verdict\n{json.dumps(block)}\n```\n".encode()


def measure(folder, args, stdin):
    """Wall and CPU seconds."""
    before, start = os.times(), time.perf_counter()
    command = [sys.executable, "-m", "earned", "findings", *args]
    subprocess.run(command, cwd=folder, input=stdin, stdout=subprocess.DEVNULL, check=True)
    wall, after = time.perf_counter() - start, os.times()
    return wall, sum(after[2:4]) - sum(before[2:4])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    print("| Rows | Command | Wall s | CPU s |\n| --- | --- | --- | --- |")
    for rows in options.rows:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["git", "init", "-q", folder], check=True)
            ledger = Path(folder, ".earned/findings.jsonl")
            ledger.parent.mkdir()
            with ledger.open("w") as file:
                for _, row in zip(range(rows), ledger_rows(), strict=False):
                    print(json.dumps(row, separators=(",", ":")), file=file)
            for name, args in COMMANDS.items():
                runs = [measure(folder, args, report(run)) for run in range(options.runs)]
                wall, cpu = map(statistics.median, zip(*runs, strict=True))
                print(f"| {rows:,} | `{name}` | {wall:.2f} | {cpu:.2f} |")


if __name__ == "__main__":
    main()
