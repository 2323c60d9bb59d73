"""Serve the explorer on the demo's own data in `.demo`, with simulated jobs to look at. It runs no model."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import click
from simulate import SKILLSET, simulate
from teach import TAUGHT, teach

import bpos_graph as bpos
from bpos_graph.graph import embedded
from bpos_graph.service import server

HOME = Path(__file__).resolve().parent.parent / ".demo"


def explore(port: int) -> None:
    # The service connects as the library does. Named like this, the demo's database comes before any of the user's.
    address = embedded.up(HOME)
    os.environ.update(
        BPOS_HOME=str(HOME),
        NEO4J_URI=address.uri,
        NEO4J_USERNAME=address.username,
        NEO4J_PASSWORD=address.password,
        NEO4J_DATABASE=address.database or "neo4j",
    )
    print(f"The jobs of the skillset {SKILLSET} are SIMULATED: no model ran them, and no person reviewed them.")
    print(f"So are the jobs, lessons and proposal of {TAUGHT}.")
    print("Writing any that are missing…", flush=True)
    with bpos.Memory(address) as memory:
        simulate(memory)
        teach(memory)
    server.serve(port=port, say=click.echo, sign_in="demo")


@click.command(help=__doc__)
@click.option("--port", default=0, type=click.IntRange(0, 65535), help="By default, a free one.")
def main(port: int) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    was_stopped = embedded.status(HOME).state == "stopped"
    try:
        with suppress(KeyboardInterrupt):
            explore(port)
    except bpos.BposError as error:
        sys.exit(str(error))
    finally:
        if was_stopped:
            embedded.down(HOME)


if __name__ == "__main__":
    main()
