"""The command that runs other machines' jobs."""

from pathlib import Path

import click

import bpos_graph as bpos


@click.command()
@click.option("--temporal", metavar="HOST:PORT", default="localhost:7233", show_default=True, help="The server.")
@click.option("--remote", metavar="NAME", default="origin", show_default=True, help="The remote that work travels by.")
@click.option("--parallel", type=click.IntRange(1, 256), default=4, show_default=True, help="How many jobs at once.")
def worker(temporal: str, remote: str, parallel: int) -> None:
    """Run sprints' jobs in this clone, through Temporal.

    It takes those that `bpos sprint start --temporal` sends from any clone of the same remote, and needs the same
    database: set NEO4J_URI.
    """
    from bpos_graph.cli.terminal import harmless
    from bpos_graph.runner.git import repo_root
    from bpos_graph.sprints.temporal import serve

    repo = repo_root(Path.cwd())
    with bpos.connect() as memory:
        serve(memory, repo, temporal, remote, parallel, lambda line: click.echo(harmless(line)))
