import click


@click.command("mcp")
@click.option("--json", is_flag=True, expose_value=False, help="No effect: MCP is JSON already.")
def command() -> None:
    """Serve the audit, drift, findings, brief and suggestions to an agent, as MCP over stdio.

    \b
    Examples:
      claude mcp add earned -- earned mcp
    """
    from earned.hosts.mcp_server import server

    server.run("stdio")
