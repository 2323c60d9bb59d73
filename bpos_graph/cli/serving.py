"""The commands that run the service, and say who may use it."""

from contextlib import suppress
from typing import Any

import click

import bpos_graph as bpos
from bpos_graph.cli import options


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8470, show_default=True, type=click.IntRange(0, 65535), help="0 takes a free one.")
def serve(host: str, port: int) -> None:
    """Serve the explorer and the HTTP API."""
    from bpos_graph.service import server

    with suppress(KeyboardInterrupt):
        server.serve(host, port, click.echo)


@click.group()
def token() -> None:
    """Make, list and revoke the service's tokens."""


@token.command()
@click.argument("name")
@click.option("--role", required=True, type=click.Choice(["viewer", "reviewer", "runner", "admin"]))
@click.option("--link", "url", metavar="URL", help="Print a link that signs in to the service at this URL.")
@click.option("--replace", is_flag=True, help="Revoke the token that NAME has.")
def create(name: str, role: Any, url: str | None, replace: bool) -> None:
    """Print a new token, which can't be shown again. NAME signs its verdicts."""
    from bpos_graph.service import tokens

    with bpos.connect() as memory:
        secret = tokens.create(memory.database, name, role, replace)
    click.echo(tokens.link(url, secret) if url else secret)


@token.command("list")
@options.as_json
def list_tokens(as_json: bool) -> None:
    """List who has a token."""
    from bpos_graph.cli.terminal import console, print_json, table, text, when
    from bpos_graph.service import tokens

    with bpos.connect() as memory:
        found = tokens.listed(memory.database)
    if as_json:
        return print_json(found)
    grid = table("Name", "Role", "Created", "Revoked")
    for each in found:
        revoked = when(each.revoked_at) if each.revoked_at else ""
        grid.add_row(text(each.name), each.role, when(each.created_at), revoked)
    return console().print(grid if found else "There are no tokens. Make one with `bpos token create`.")


@token.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Stop NAME's token working, at once and on every service."""
    from bpos_graph.cli.terminal import harmless
    from bpos_graph.service import tokens

    with bpos.connect() as memory:
        tokens.revoke(memory.database, name)
    click.echo(harmless(f"Revoked the token of {name}."))
