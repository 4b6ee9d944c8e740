"""What every command shares for printing."""

import os
import re
import sys
from pathlib import Path

import click
import msgspec

from earned.model.report import CONTRACT
from earned.model.text import for_terminal

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
OUTPUT_FILE = click.Path(dir_okay=False, writable=True, readable=False, path_type=Path)

# A CI runner obeys `::error::` at the start of a line, however indented, and `##[error]` anywhere.
_LOG_COMMAND = re.compile(r"(?m)^[^\S\n]*:(?=:)|##(?=(?:vso)?\[)")


def print_json(payload: object) -> None:
    """Print a mapping or a struct as the command's one object, led by the contract version."""
    import json

    # The standard encoder escapes file names that are not valid Unicode; msgspec refuses them.
    text = json.dumps({"contract": CONTRACT, **msgspec.to_builtins(payload)}, indent=2)
    _print_encoded(text.encode())


def print_large_json(payload: msgspec.Struct) -> None:
    """On one line and by msgspec, many times faster than `print_json` for a long ledger."""
    fields = {"contract": CONTRACT, **msgspec.structs.asdict(payload)}
    present = {name: value for name, value in fields.items() if value is not msgspec.UNSET}
    _print_encoded(msgspec.json.encode(present))


def _print_encoded(data: bytes) -> None:
    """`##` is spelt with an escape where it would start a command to a CI runner."""
    for command in (b"[", b"vso["):
        data = data.replace(b"##" + command, rb"#\u0023" + command)
    sys.stdout.flush()
    sys.stdout.buffer.writelines([data, b"\n"])


def print_text(text: str) -> None:
    """Print text that may quote users' files or output."""
    print_rendered(for_terminal(text))


def print_rendered(text: str, *, err: bool = False) -> None:
    """Print text whose only control characters are our own colours."""
    print(_LOG_COMMAND.sub(r"\g<0> ", text), file=sys.stderr if err else sys.stdout)


def warn(text: str) -> None:
    print_rendered(f"earned: {for_terminal(text)}", err=True)


def require_writable(path: Path | None) -> None:
    """Ask before the audits, so that a path that cannot be used costs none. Leaves no file."""
    if path and not os.path.lexists(path):
        write_page(path, "")
        path.unlink()


def write_page(path: Path, text: str) -> None:
    """In place, since the user may name a link or a device such as /dev/stdout."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", errors="backslashreplace")
