"""Stand-ins that lead PATH, for runners that can be reached only through their arguments."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from earned.runners.base import Run

_SHARED_MODULES = ("stand_in/probe/shim.py", "trace_files.py", "ways_out.py")
# Takes itself off PATH, and steps aside for other subcommands and in a sandbox without our Python.
_SCRIPT = """\
#!/bin/sh
here=${{0%/*}}
with_us=$PATH
PATH=${{PATH%%"$here":*}}${{PATH#*"$here":}}
watch() {{
  [ -n "$EARNED_PROBE" ] && [ -x {python} ] && exec {python} -ESs "$here/../{program}.py" "$@"
}}
is_value=
for word in "$@" ""; do
  case $is_value$word in
    yes*) is_value= ;;
    -C | -Z | --color | --config | --cwd) is_value=yes ;;
    +* | -*) ;;
    {subcommands}) watch "$@"; break ;;
    *) break ;;
  esac
done
{hand_over} "$@"
"""


def stand_in(
    run: Run, program: str, subcommands: Sequence[str], *, starts_scripts: bool = False
) -> dict[str, str]:
    """`subcommands` are the shell's patterns for those that run tests.

    If the program `starts_scripts`, the stand-in stays on PATH for its other subcommands.
    """
    if os.name == "nt" or not shutil.which(program, path=run.env.get("PATH")):
        return {}
    script = run.kit / "shims" / f"{program}-bin" / program
    script.parent.mkdir(exist_ok=True)
    for module in _SHARED_MODULES:
        shutil.copy(Path(__file__).parents[1] / module, run.kit / "shims")
    python, patterns = shlex.quote(sys.executable), " | ".join(subcommands)
    staying = f'real=$(command -v {program}) && PATH=$with_us exec "$real"'
    hand_over = staying if starts_scripts else f"exec {program}"
    script.write_text(
        _SCRIPT.format(program=program, python=python, subcommands=patterns, hand_over=hand_over)
    )
    script.chmod(0o755)
    return {"PATH": f"{script.parent}{os.pathsep}"}


def lines_of(log: Path) -> Iterator[str]:
    with log.open(encoding="utf-8", errors="replace") as file:
        yield from file
