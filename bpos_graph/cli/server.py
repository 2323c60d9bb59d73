"""The commands that manage the embedded Neo4j."""

import json
import shlex
from pathlib import Path

import click

from bpos_graph.cli import options
from bpos_graph.errors import SetupError


@click.command()
def up() -> None:
    """Start the embedded Neo4j, and leave it running."""
    from bpos_graph.graph import embedded

    uri = embedded.up().uri
    click.echo(f"The embedded Neo4j is running at {uri}.")
    _mention_other(_named_uri(), uri)


@click.command()
def down() -> None:
    """Stop the embedded Neo4j. Its data is kept."""
    from bpos_graph.graph import embedded

    click.echo("The embedded Neo4j has stopped." if embedded.down() else "The embedded Neo4j wasn't running.")


@click.command()
@options.as_json
def status(as_json: bool) -> None:
    """Say whether the embedded Neo4j is running, and where."""
    from bpos_graph.graph import embedded

    server, named_uri = embedded.status(), _named_uri()
    if as_json:
        click.echo(json.dumps(vars(server) | {"named_uri": named_uri}, default=str))
        return
    where = f" at {server.uri} (pid {server.pid})" if server.uri else ""
    click.echo(f"The embedded Neo4j is {server.state}{where}. Its folder is {server.folder}.")
    _mention_other(named_uri, server.uri)


@click.command()
def env() -> None:
    """Print the login to Neo4j as shell exports.

    For any other tool: eval "$(bpos env)". The embedded server is started if it is the one in use.
    """
    from bpos_graph.graph.address import locate

    address = locate()
    exports = {"URI": address.uri, "USERNAME": address.username, "PASSWORD": address.password}
    if address.database and address.database != "neo4j":
        exports["DATABASE"] = address.database
    for name, value in exports.items():
        click.echo(f"export NEO4J_{name}={shlex.quote(value)}")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Write over FILE if it exists.")
def backup(file: Path, replace: bool) -> None:
    """Write the embedded Neo4j's data to FILE.

    A running server is stopped meanwhile, and then started again.
    """
    from bpos_graph.graph import embedded

    _refuse_other("export", "dump")
    embedded.backup(file, replace=replace)
    click.echo(f"Backed up to {file} ({file.stat().st_size / 1e6:,.1f} MB).")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Give the embedded Neo4j a backup's data.

    Its present data is set aside, not deleted.
    """
    from bpos_graph.graph import embedded

    _refuse_other("import", "load")
    aside = embedded.restore(file)
    click.echo(f"Restored {file}.")
    if aside:
        click.echo(f"The former data is in {aside}. Restart whatever was connected, and run any `bpos env` again.")


def _refuse_other(ours: str, theirs: str) -> None:
    from bpos_graph.graph import embedded

    if (uri := _named_uri()) and uri != embedded.status().uri:
        raise SetupError(
            f"This is for the embedded Neo4j, and NEO4J_URI or bpos.toml names {uri}. "
            f"Use `bpos {ours} ledger FILE`, or `neo4j-admin database {theirs}` on that server, or Aura's snapshots."
        )


def _named_uri() -> str | None:
    from bpos_graph.graph.address import named

    server = named()
    return server.uri if server else None


def _mention_other(named_uri: str | None, embedded_uri: str | None) -> None:
    if named_uri and named_uri != embedded_uri:
        click.echo(f"Commands here use {named_uri} instead, which NEO4J_URI or bpos.toml names.")
