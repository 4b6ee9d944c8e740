import click

from earned.cli.output import json_option, print_json


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@json_option
@click.pass_context
def command(context: click.Context, shell: str, as_json: bool) -> None:
    """Print a script that makes a shell complete earned's options.

    \b
    Examples:
      eval "$(earned completion bash)"    in ~/.bashrc, and likewise for zsh
      earned completion fish > ~/.config/fish/completions/earned.fish
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    kind = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    script = kind(context.find_root().command, {}, "earned", "_EARNED_COMPLETE").source()
    if as_json:
        print_json({"shell": shell, "script": script})
    else:
        print(script)
