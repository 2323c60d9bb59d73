"""Serve an agent of the user's own."""

from pathlib import Path

import click


@click.command("mcp")
def mcp() -> None:
    """Serve an agent over MCP, on stdin and stdout.

    Have the agent's client start it in the repo that the agent works on.
    """
    from bpos_graph.bridges.mcp.stdio import serve

    serve(Path.cwd())
