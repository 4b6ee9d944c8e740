import sys
from pathlib import Path

import click

from earned.cli.output import json_option, print_json, print_large_json, print_text

raw_option = click.option("--raw", is_flag=True, help="Print only the value that scripts go by.")
phase_option = click.option("--phase", help="A phase number, or any label.")
agent_option = click.option("--agent", help="The reviewer's name.")
milestone_option = click.option("--milestone", help="A version, such as v1.2.")


@click.group("findings")
def command() -> None:
    """Keep every finding until it is dealt with.

    \b
    Examples:
      earned findings prompt --agent reviewer     what to tell a reviewing agent
      earned findings record --file review.md     add its report
      earned findings list --status open
      earned findings dispose f_af3da7a69a --as deferred --reason "rename in 2.0"
    """


@command.command()
@click.option("--file", "path", type=click.Path(path_type=Path, readable=False), help="The report.")
@click.option("--text", help="The report itself.")
@click.option("--stdin", "from_stdin", is_flag=True, help="Read the report from standard input.")
@click.option("--phase", help="A phase number, or any label.  [default: the branch]")
@agent_option
@raw_option
@json_option
def record(
    path: Path | None,
    text: str | None,
    from_stdin: bool,
    phase: str | None,
    agent: str | None,
    raw: bool,
    as_json: bool,
) -> None:
    """Record a report that ends with a verdict block. A failing verdict still exits 0.

    \b
    Examples:
      earned findings record --file review.md
      my-reviewer | earned findings record --stdin --agent reviewer --raw
    """
    from earned.ledger.inputs import read_report
    from earned.ledger.project import Project
    from earned.ledger.record import record_file, record_report
    from earned.ledger.refusal import Refusal
    from earned.report.ledger import recorded_text

    if [path is not None, text is not None, from_stdin].count(True) != 1:
        raise Refusal("one_input", "give exactly one of --file, --text and --stdin")
    if path is not None:
        result = record_file(Project.find(), path, phase=phase, agent=agent)
    else:
        text = read_report(sys.stdin.buffer) if text is None else text
        result = record_report(Project.find(), text, phase=phase, agent=agent)
    if as_json:
        print_json(result)
    else:
        print_text((result.verdict or result.outcome) if raw else recorded_text(result))


@command.command("list")
@phase_option
@agent_option
@click.option("--status", help="open, fixed, deferred, dismissed or decision.")
@click.option("--class", "class_", help="Such as defect, risk or missing.")
@milestone_option
@raw_option
@json_option
def list_(raw: bool, as_json: bool, **filters: str | None) -> None:
    """List findings, the open and severe first. With --phase and --agent, also show churn.

    \b
    Examples:
      earned findings list --status open
      earned findings list --phase 4 --agent pan-reviewer --json
    """
    from earned.ledger.project import Project
    from earned.ledger.queries import Filter, list_findings
    from earned.report.ledger import listing_text

    listing = list_findings(Project.find().root, Filter(**filters))
    if as_json:
        print_large_json(listing)
    else:
        print_text(str(listing.counts.total) if raw else listing_text(listing))


@command.command()
@click.argument("ids", nargs=-1)
@click.option("--as", "disposition", default="", help="fixed, deferred, dismissed or decision.")
@click.option("--reason", default="", help="Why. Needed for all but `fixed`.")
@click.option("--open", "all_open", is_flag=True, help="Every open finding of --phase.")
@phase_option
@agent_option
@raw_option
@json_option
def dispose(
    ids: tuple[str, ...],
    disposition: str,
    reason: str,
    all_open: bool,
    phase: str | None,
    agent: str | None,
    raw: bool,
    as_json: bool,
) -> int:
    """Record a person's decision. Once committed, it lets an audit's finding through.

    \b
    Examples:
      earned findings dispose f_3c1d9a70be --as dismissed --reason "the old test was wrong"
      earned findings dispose --phase 4 --open --as deferred --reason "after the release"
    """
    from earned.ledger.dispose import dispose_findings
    from earned.ledger.project import Project
    from earned.report.ledger import disposed_text

    result = dispose_findings(
        Project.find(),
        disposition,
        ids=ids,
        open_in_phase=phase if all_open else None,
        agent=agent,
        reason=reason,
    )
    if as_json or raw:
        print_json(result)
    else:
        print_text(disposed_text(result))
    return int(result.refused)


@command.command()
@milestone_option
@raw_option
@json_option
def debt(milestone: str | None, raw: bool, as_json: bool) -> None:
    """Show the open and deferred findings of a milestone, by phase.

    \b
    Examples:
      earned findings debt
      earned findings debt --milestone v1.0 --raw
    """
    from earned.ledger.project import Project
    from earned.ledger.queries import debt_of
    from earned.report.ledger import debt_line, debt_text

    owed = debt_of(Project.find().root, milestone)
    if as_json:
        print_large_json(owed)
    else:
        print_text(debt_line(owed) if raw else debt_text(owed))


@command.command()
@click.argument("target", metavar="[PHASE | A..B]", required=False)
@click.option("--phase", help="A pan-wizard phase, whose plans declare files.")
@click.option("--range", "git_range", help="A..B, or A for all since A, uncommitted work included.")
@click.option(
    "--declared",
    multiple=True,
    metavar="PATHS",
    help="Files, folders or globs that were asked for, from the root. Repeat it, or use commas.",
)
@raw_option
@json_option
def scope(
    target: str | None,
    phase: str | None,
    git_range: str | None,
    declared: tuple[str, ...],
    raw: bool,
    as_json: bool,
) -> None:
    """List changed files that nobody declared. They are leads, so this always exits 0.

    \b
    Examples:
      earned findings scope 4
      earned findings scope --range main --declared src/billing/,README.md
      earned findings scope main..HEAD --declared "$(cat planned-files.txt)"
    """
    from earned.ledger.project import Project
    from earned.ledger.scope import check_scope
    from earned.report.ledger import scope_text

    if target and ".." in target:
        git_range = git_range or target
    else:
        phase = phase or target
    paths = [path for given in declared for path in given.replace(",", "\n").splitlines()]
    result = check_scope(Project.find(), phase=phase, git_range=git_range, declared=paths)
    if as_json:
        print_json(result)
    else:
        print_text(str(len(result.candidates)) if raw else scope_text(result))


@command.command()
@click.option("--agent", default="reviewer", show_default=True, help="The reviewer's name.")
@click.option("--phase", help="A phase number, or any label.  [default: the branch]")
@json_option
def prompt(agent: str, phase: str | None, as_json: bool) -> None:
    """Print a reviewer's instructions, with the findings to answer.

    \b
    Example:
      claude -p "Review this branch. $(earned findings prompt)" | earned findings record --stdin
    """
    from earned.ledger.project import Project
    from earned.ledger.prompt import review_prompt

    result = review_prompt(Project.find(), agent, phase)
    if as_json:
        print_json(result)
    else:
        print_text(result.prompt)
