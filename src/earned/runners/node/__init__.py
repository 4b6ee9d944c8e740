"""Getting the probes for Node's test runners into every Node that is started."""

import json
import os
import re
import shutil
from functools import cache
from pathlib import Path

from earned.process.capture import capture
from earned.runners.base import Results, Run
from earned.runners.protocol import Runner, Support

# As Jest, Vitest, c8, nyc and node:test word it.
_UNMET_THRESHOLD = re.compile(
    r"^(Jest: .*[cC]overage .*(not met|does not meet)|ERROR: (Coverage for|Uncovered) "
    r"|\S* ?Error: .* coverage does not meet threshold).*",
    re.MULTILINE,
)
# In a folder of any other name, `node --test` would count the probes in the project's coverage.
_PROBES = "node_modules"
_OLDEST_WITH_REPORTERS = (18, 19)
_DESTINATION = "--test-reporter-destination"


@cache
def _version(node: str, cell: Path) -> tuple[int, ...]:
    return tuple(map(int, re.findall(rb"\d+", capture([node, "--version"], cell).stdout)))


def arm(run: Run) -> dict[str, str]:
    probes = run.kit / _PROBES
    options = f"--require {_quoted(probes / 'preload.cjs')} "
    node = shutil.which("node", path=run.env.get("PATH"))
    if not node or _version(node, run.cell) >= _OLDEST_WITH_REPORTERS:
        reporter = probes / "node_test.cjs"
        # A reporter is imported, and a drive's letter would be taken for a URL's scheme.
        options += f"--test-reporter={reporter.as_uri() if os.name == 'nt' else _quoted(reporter)} "
        options += f"{_DESTINATION}=stdout " * (2 if wants_another_try(run) else 1)
    return {"NODE_OPTIONS": options}


def wants_another_try(run: Run) -> bool:
    """A command that names one reporter may leave out its destination, until we add a second."""
    return f"must match the number of specified '{_DESTINATION}'" in run.output


def _quoted(path: Path) -> str:
    return json.dumps(str(path), ensure_ascii=False)


def collect(run: Run, results: Results) -> None:
    """The tests come as events. A coverage threshold is checked later, and only printed."""
    if results.runners and (unmet := _UNMET_THRESHOLD.search(run.output)):
        results.failed_otherwise(unmet[0])


RUNNER = Runner(
    supports=(
        Support("node --test", "a reporter in `NODE_OPTIONS`", "unit", "test file and function"),
        Support("jest", "a preload in `NODE_OPTIONS`", "unit", "test file and function"),
        Support("vitest", "a preload in `NODE_OPTIONS`", "unit", "test file and function"),
        Support("mocha", "a preload in `NODE_OPTIONS`", "test", "test file"),
        Support("ava", "a preload in `NODE_OPTIONS`", "unit"),
        Support("playwright test", "a preload in `NODE_OPTIONS`", "unit"),
    ),
    recognised_by=("package.json", ".js", ".mjs", ".cjs", ".ts", ".mts"),
    probes={_PROBES: Path(__file__).with_name("probe")},
    arm=arm,
    collect=collect,
    wants_another_try=wants_another_try,
)
