# mypy: ignore-errors
"""Records what each package's tests were seen to use, from the log that Go's test cache relies on.

It names what the `os` package opens, asks about or starts, once `testing.M.Run` has begun.
"""

import os
from pathlib import Path

from shim import ask

# Go gives this a test program and its arguments, in the package's folder.
_SCRIPT = """\
pwd >"$0.$$.folder"
program=$1
shift
exec "$program" "-test.testlogfile=$0.$$.used" "$@"
"""


def options_for_logging(shim):
    """None if the project has its own way to start test programs. A later `-exec` wins anyway."""
    names = ("GOFLAGS", "GOOS", "GOARCH", "GOHOSTOS", "GOHOSTARCH")
    flags, *machines = ask("go", "env", *names).split("\n")
    if "-exec" in flags or machines[:2] != machines[2:4] or '"' in shim.log:
        return []
    return [f"""-exec=/bin/sh -c '{_SCRIPT}' "{shim.log}\""""]


def trace_logged_uses(shim):
    groups = []
    prefix = Path(shim.log)
    for log in prefix.parent.glob(f"{prefix.name}.*.used"):
        home = os.fsdecode(log.with_suffix(".folder").read_bytes()).removesuffix("\n")
        marks = {mark for use in set(_uses(log, home)) for mark in _marks(shim, *use)}
        groups.append(([f"unit {shim.unit(home)}"], marks))
    shim.trace(groups)


def _uses(log, folder):
    with log.open("rb") as lines:
        for line in lines:
            action, _, name = os.fsdecode(line).removesuffix("\n").partition(" ")
            if action == "chdir":
                folder = name
            # Tests try odd names on purpose, which no trace can hold.
            elif action in ("open", "stat") and "\t" not in name and "\0" not in name:
                yield action, os.path.join(folder, name)


def _marks(shim, action, path):
    is_a_folder = os.path.isdir(path)
    # A program that is started is logged as opened. Go has deleted the test program by now.
    is_a_program = path.endswith(".test") or (os.access(path, os.X_OK) and not is_a_folder)
    if action == "open" and is_a_program:
        yield "unwatched"
    if not (place := shim.unit(path)).startswith("../"):
        # Unlike `reads`, this does not claim that the file has no other readers.
        yield f"measures {place}"
        if action == "open" and is_a_folder:
            yield f"lists {place}"
