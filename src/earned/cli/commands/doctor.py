from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING

import click

from earned.cli.output import json_option, print_json, print_text
from earned.cli.progress import live_progress
from earned.model.text import one_line
from earned.model.verdict import Verdict

if TYPE_CHECKING:
    from earned.auditing.doctor import Check


@click.command("doctor")
@click.option("--config", type=click.Path(path_type=Path), help="Check this config instead.")
@json_option
def command(config: Path | None, as_json: bool) -> int:
    """Check the set-up.

    Says what was detected, whether it runs in a cell, and when each hook fired. Exits with 3, as an
    inconclusive audit does, when something is wrong, or more tests fail than pass.

    \b
    Examples:
      earned doctor
    """
    from earned.agents.health import hook_checks
    from earned.auditing.doctor import examine
    from earned.git.repository import Repository

    repository = Repository.find()
    with live_progress() as progress:
        checks = [*examine(repository, config, progress), *hook_checks(repository)]
    healthy = all(check.ok for check in checks)
    if as_json:
        print_json({"ok": healthy, "checks": checks})
    else:
        print_text("\n".join(map(_describe, checks)))
    return 0 if healthy else Verdict.INCONCLUSIVE.exit_code


def _describe(check: "Check") -> str:
    state = "PROBLEM" if not check.ok else "FAILING" if check.failing else "ok"
    heading = f"{state:<7}  {one_line(f'{check.name}: {check.detail}')}"
    details = filter(None, [indent(check.output, "| "), check.advice])
    return "\n".join([heading, *(indent(text, " " * 9) for text in details)])
