"""A Neo4j Community server that we fetch, configure and run under a home: BPOS_HOME, unless one is given."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bpos_graph.errors import SetupError
from bpos_graph.graph.address import Address
from bpos_graph.graph.embedded import process
from bpos_graph.graph.embedded.folder import Folder


@dataclass(frozen=True)
class Status:
    state: Literal["running", "starting", "stopped"]
    folder: Path
    pid: int | None = None
    uri: str | None = None


def up(home: Path | None = None) -> Address:
    """The server's address, once it is ready. It keeps running after this process ends."""
    folder = Folder(home)
    port = _ready_port(folder) or _start(folder)
    return Address(_uri(port), "neo4j", folder.read_password(), "neo4j")


def down(home: Path | None = None) -> bool:
    """Stop the server, keeping its data, and say whether there was one to stop."""
    folder = Folder(home)
    if not folder.root.exists() and not process.find(folder):
        return False
    with _locked(folder):
        server = process.find(folder)
        folder.pid.unlink(missing_ok=True)
        if server:
            process.stop(server)
        return server is not None


def status(home: Path | None = None) -> Status:
    folder = Folder(home)
    if not (server := process.find(folder)):
        return Status("stopped", folder.root)
    if not (port := process.port(server)):
        return Status("starting", folder.root, server.pid)
    return Status("running", folder.root, server.pid, _uri(port))


def _ready_port(folder: Folder) -> int | None:
    server = process.recorded(folder)
    return process.port(server) if server else None


def _start(folder: Folder) -> int:
    from bpos_graph.graph.embedded import launch

    with _locked(folder):
        return _ready_port(folder) or launch.start(folder)


@contextmanager
def _locked(folder: Folder) -> Iterator[None]:
    from filelock import FileLock

    try:
        folder.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder.lock):
            yield
    except OSError as error:
        raise SetupError(
            f"The embedded Neo4j can't use its files: {error}. Correct that, or set BPOS_HOME to another folder."
        ) from error


def _uri(port: int) -> str:
    return f"bolt://127.0.0.1:{port}"
