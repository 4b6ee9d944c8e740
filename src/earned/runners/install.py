"""Putting our probes where a command can reach them and its linters cannot see them."""

import filecmp
import json
import os
import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from earned.config.scripts import has_several_steps
from earned.files import remove
from earned.git.repository import cache_root
from earned.languages import LANGUAGES
from earned.model.reading import Selection, unit_of_test
from earned.runners import registry
from earned.runners.base import Run

PROBE_VARIABLE = "EARNED_PROBE"
"""Names the reports folder. The first runner to start takes it out of the environment, along with
our other additions, so that the code under test and any runner that it starts see none of them."""

MARKS_VARIABLE = "EARNED_MARKS"
"""Names the file for marked source to write to, in a run of chosen tests."""

_SHARED_TEST_FILES = tuple(name for language in LANGUAGES for name in language.shared_test_files)


def install(run: Run) -> dict[str, str]:
    """Returns the text to put in front of each environment variable."""
    remove(run.reports)
    run.reports.mkdir(parents=True)
    prefixes = _arm(run)
    only = run.request.only
    # Relative, because a sandbox may mount the cell anywhere.
    cell = os.path.relpath(run.cell, run.reports)
    if run.request.record:
        run.recording_switch.write_bytes(os.fsencode(cell))
        listing = "\n".join(run.request.callers_of).encode(errors="replace")
        run.recording_switch.with_suffix(".callers").write_bytes(listing)
        if seconds := run.request.seconds_for_notes:
            run.recording_switch.with_suffix(".notes").write_text(str(seconds))
    settings = {
        "cell": cell,
        "cmd": run.cmd,
        "has_several_steps": run.request.record and has_several_steps(run.tree, run.cmd),
        "checkout": str(run.tree.store.repository.root),
        "cache": str(cache_root()),
        "units": None if only is None else sorted(only.all_units),
        "tests": _single_tests(only or Selection()),
        "spare": sorted(run.request.spare),
        "shared": [path for path in run.tree.paths if path.endswith(_SHARED_TEST_FILES)],
        "record": run.request.record,
        "prefixes": prefixes,
    }
    (run.reports / "settings.json").write_text(json.dumps(settings))
    marks = {MARKS_VARIABLE: str(run.marks)} if only is not None else {}
    return {PROBE_VARIABLE: str(run.reports), **marks, **prefixes}


def _arm(run: Run) -> dict[str, str]:
    ignore = shutil.ignore_patterns("__pycache__")
    prefixes: dict[str, str] = {}
    for runner in registry.recognised(run):
        for name, folder in runner.probes.items():
            shutil.copytree(
                folder, run.kit / name, ignore=ignore, copy_function=_refresh, dirs_exist_ok=True
            )
        for name, text in runner.arm(run).items():
            prefixes[name] = prefixes.get(name, "") + text
    return prefixes


def _refresh(original: str, copy: str) -> None:
    """An audit's later runs mostly find the copy as its first one left it."""
    if not (os.path.exists(copy) and filecmp.cmp(original, copy)):
        shutil.copy2(original, copy)


def _single_tests(only: Selection) -> dict[str, list[str]]:
    """For each unit that is chosen in part, its ids without the unit or a repeat's number."""
    chosen: dict[str, list[str]] = {}
    for test in sorted(only.tests):
        unit = unit_of_test(test)
        if unit not in only.units:
            name = re.sub(r" #\d+$", "", test.removeprefix(f"{unit}::"))
            chosen.setdefault(unit, []).append(name)
    return chosen


def prefixed(env: Mapping[str, str], prefixes: Mapping[str, str]) -> dict[str, str]:
    """Each prefix ends in its variable's separator, which is dropped when nothing follows."""
    ours = (PROBE_VARIABLE, MARKS_VARIABLE)
    inherited = {name: value for name, value in env.items() if name not in ours}
    return inherited | {
        name: text + inherited[name] if inherited.get(name) else text.rstrip(f"{os.pathsep} ")
        for name, text in prefixes.items()
    }


def exports(cell: Path, values: Mapping[str, str], prefixes: Mapping[str, str]) -> str:
    """Shell that sets variables inside a sandbox, which need not pass on our environment."""

    def quoted(text: str) -> str:
        return '"$PWD"'.join(map(shlex.quote, text.split(str(cell))))

    lines = [f"export {shlex.quote(name)}={quoted(value)}" for name, value in values.items()]
    for name, text in prefixes.items():
        head = text.rstrip(f"{os.pathsep} ")
        rest = f'"${{{name}:+{text[len(head) :]}${name}}}"' if head != text else ""
        lines.append(f"export {name}={quoted(head)}{rest}")
    return "".join(f"{line}\n" for line in lines)
