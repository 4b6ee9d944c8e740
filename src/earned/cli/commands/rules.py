import click

from earned.cli.output import json_option, print_json, print_text, warn


@click.command()
@click.option("--discover", is_flag=True, help="Propose rules that the code already follows.")
@click.option("--runtime", metavar="HOST", help="Add the profile of this agent host.")
@json_option
def command(discover: bool, runtime: str | None, as_json: bool) -> int:
    """List the conventions that drift-check can and cannot enforce.

    \b
    Examples:
      earned rules
      earned rules --discover >> AGENTS.md
    """
    from earned.drift.checkout import Checkout
    from earned.report.drift import proposals_text, rules_json, rules_text

    checkout = Checkout(runtime=runtime)
    book = checkout.rulebook()
    for warning in book.warnings:
        warn(warning)
    if discover:
        from earned.drift.discover import discover as find_habits

        proposals = find_habits(checkout.head, book.rules, checkout.config.drift.exclude)
        if as_json:
            print_json({"proposals": proposals})
        elif proposals:
            print_text(proposals_text(proposals))
        else:
            warn("no habit is followed often enough to propose it as a rule")
    elif as_json:
        print_json(rules_json(book))
    else:
        print_text(rules_text(book))
    return 0
