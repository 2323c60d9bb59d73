import click


@click.command()
def serve() -> None:
    """Serve."""


@click.group()
def token() -> None:
    """Tokens."""
