"""Per-test outcomes from whichever test runners a command turns out to start."""

from earned.measure.runners import events, python
from earned.measure.runners.base import Results, Run

_ARMERS = (python.arm,)
_COLLECTORS = (events.collect,)


def arm(run: Run) -> dict[str, str]:
    """Get ready to watch a run. Returns text to put in front of environment variables."""
    prefixes: dict[str, str] = {}
    for armer in _ARMERS:
        for name, text in armer(run).items():
            prefixes[name] = prefixes.get(name, "") + text
    return prefixes


def collect(run: Run) -> Results:
    results = Results(run.cell)
    for collector in _COLLECTORS:
        collector(run, results)
    return results
