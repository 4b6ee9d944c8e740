# mypy: ignore-errors
"""Leaves out the test programs of a workspace that were not chosen.

`cargo test -p` would build with other features, which takes long and can change an outcome. So the
command stays as it is, and Cargo starts each program and rustdoc through a script that may decline.
"""

import os
import re
import shlex
from pathlib import Path

from shim import ask

_RUNNER = """\
#!/bin/sh
unset {variables}
program=${{1##*/}}
case "$CARGO_MANIFEST_DIR/${{program%-*}}" in {left_out}) exit 0 ;; esac
exec "$@"
"""
_RUSTDOC = """\
#!/bin/sh
unset {variables}
case " $* " in *" --test "*) case "$CARGO_MANIFEST_DIR" in {left_out}) exit 0 ;; esac ;; esac
exec rustdoc "$@"
"""
_SETS_ITS_OWN = re.compile(
    r"^--config|\b(runner|rustdoc)\s*=|^CARGO_\w+_RUNNER$|^(CARGO_BUILD_)?RUSTDOC$"
)


def leave_out_the_rest(shim, targets, chosen, words):
    """Set variables so that only the `chosen` of the targets run, unless the project sets them."""
    host = re.search(r"^host: (\S+)", ask("cargo", *_toolchain(words), "-vV"), re.MULTILINE)
    scripts = [Path(f"{shim.log}-{name}") for name in ("runner", "rustdoc")]
    has_its_own = any(map(_SETS_ITS_OWN.search, [*words, *os.environ, *_settings_files()]))
    # Cargo splits a runner's path at spaces.
    if has_its_own or not host or " " in shim.log:
        return
    variables = [f"CARGO_TARGET_{re.sub(r'[-.]', '_', host[1]).upper()}_RUNNER", "RUSTDOC"]
    programs = {_program(target) for target in targets} - set(map(_program, chosen))
    packages = {target["folder"] for target in targets}
    packages -= {target["folder"] for target in chosen if target["doctest"]}
    for variable, script, text, left_out in zip(
        variables, scripts, (_RUNNER, _RUSTDOC), (programs, packages), strict=True
    ):
        patterns = " | ".join(map(shlex.quote, sorted(left_out))) or "none"
        script.write_text(text.format(variables=" ".join(variables), left_out=patterns))
        script.chmod(0o755)
        os.environ[variable] = str(script)


def _program(target):
    return f"{target['folder']}/{target['name']}"


def _toolchain(words):
    return [word for word in words[:1] if word.startswith("+")]


def _settings_files():
    """Yield the text of each that Cargo would read."""
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    for folder in (home, *(each / ".cargo" for each in (Path.cwd(), *Path.cwd().parents))):
        yield from (
            file.read_text(errors="replace") for file in folder.glob("config*") if file.is_file()
        )
