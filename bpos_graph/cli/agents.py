import click


@click.command("mcp")
def mcp() -> None:
    pass
