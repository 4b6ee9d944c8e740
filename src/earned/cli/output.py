"""What every command shares for printing."""

import sys

import click
import msgspec

from earned.model.report import CONTRACT
from earned.model.text import for_terminal

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def print_json(payload: object) -> None:
    """Print a mapping or a struct as the command's one object, led by the contract version."""
    import json

    # The standard encoder escapes file names that are not valid Unicode; msgspec refuses them.
    print(json.dumps({"contract": CONTRACT, **msgspec.to_builtins(payload)}, indent=2))


def print_text(text: str) -> None:
    """Print text that may quote users' files or output."""
    print(for_terminal(text))


def warn(text: str) -> None:
    print(f"earned: {for_terminal(text)}", file=sys.stderr)
