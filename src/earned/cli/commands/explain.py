from pathlib import Path

import click

from earned.cli.auditing import paint
from earned.cli.output import json_option, print_json, print_rendered, print_text
from earned.cli.progress import live_progress
from earned.model.errors import EarnedError
from earned.model.rules import RULES, Rule
from earned.model.text import shown_tests


@click.command("explain")
@click.argument("id")
@click.option("--keep", is_flag=True, help="Leave the cell on disk, with the command to run in it.")
@click.option("--config", type=click.Path(path_type=Path), help="The config that the audit used.")
@json_option
def command(id: str, keep: bool, config: Path | None, as_json: bool) -> None:
    """Show a finding's evidence, or what a rule means.

    \b
    Examples:
      earned explain f_3c1d9a70be
      earned explain silenced-test
      earned explain f_3c1d9a70be --keep   see the old test fail on the new source yourself
    """
    if id in RULES:
        _explain_a_rule(RULES[id], as_json)
        return
    from earned.auditing.explain import keep_cell, look_up
    from earned.auditing.options import Options
    from earned.git.repository import Repository
    from earned.git.trees import TreeStore
    from earned.ledger.fold import Ledger
    from earned.report.text import render_finding

    repository = Repository.find()
    if (entry := Ledger.read(repository.root).findings.get(id)) and entry.fact is None:
        raise EarnedError(
            f"{id} comes from a report by {entry.agent}, not from an audit; "
            f"`earned findings list --agent {entry.agent}` shows it"
        )
    store = TreeStore(repository)
    with live_progress() as progress:
        options = Options(config=config, progress=progress)
        found, report = look_up(store, id, options)
        kept = keep_cell(store, found, report, options) if keep else None
    if as_json:
        where = {"cell": kept.cell, "path": str(kept.path), "command": kept.command} if kept else {}
        print_json({"finding": found, "base": report.base, "head": report.head, **where})
        return
    print_rendered(render_finding(found, paint, whole=True))
    facts = {
        "rule": found.rule,
        "change": f"{report.base} → {report.head}",
        "cells": ", ".join(f"{cell} {outcome}" for cell, outcome in found.cells.items()),
        "tests": ", ".join(shown_tests(found.tests)),
        "files": ", ".join(found.files),
    }
    print_text("\n" + "\n".join(f"  {name:<7} {value}" for name, value in facts.items() if value))
    if kept:
        print_text(
            f"\nThe {kept.cell} cell is in {kept.path}; delete it when you are done. To reproduce:"
        )
        print_text(f"  {kept.command}")


def _explain_a_rule(rule: Rule, as_json: bool) -> None:
    from earned.report.text import render_rule

    if as_json:
        fields = ("id", "verdicts", "meaning", "example", "advice", "sends_back")
        print_json({"rule": {name: getattr(rule, name) for name in fields}})
    else:
        print_text(render_rule(rule))
