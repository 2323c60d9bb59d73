"""A Neo4j Community server that we fetch, configure and run under a home: BPOS_HOME, unless one is given."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bpos_graph.errors import InputError, SetupError
from bpos_graph.graph.address import Address
from bpos_graph.graph.embedded import process
from bpos_graph.graph.embedded.folder import Folder, uri


@dataclass(frozen=True)
class Status:
    state: Literal["running", "starting", "stopped"]
    folder: Path
    pid: int | None = None
    uri: str | None = None


def up(home: Path | None = None) -> Address:
    """The server's address, once it is ready. It keeps running after this process ends."""
    folder = Folder(home)
    return folder.address(_ready_port(folder) or _start(folder))


def down(home: Path | None = None) -> bool:
    """Stop the server, keeping its data, and say whether there was one to stop."""
    folder = Folder(home)
    if not folder.root.exists() and not process.find(folder):
        return False
    with _locked(folder):
        return process.halt(folder)


def backup(file: Path, home: Path | None = None, *, replace: bool = False) -> None:
    """Write the database to a file. A running server is stopped meanwhile."""
    from bpos_graph.graph.embedded import dumps

    folder = Folder(home)
    if not folder.data.exists() or folder.unfinished.exists():
        raise SetupError(f"There is no database in {folder.root} to back up. Check BPOS_HOME.")
    if file.is_dir() or not (file.parent.is_dir() and os.access(file.parent, os.W_OK)):
        raise InputError(f"{file} can't be written. Name a file in a folder that you can write to.")
    with _locked(folder):
        if file.exists() and not replace:
            raise InputError(f"{file} already exists. Name another file, or pass --replace.")
        dumps.dump(folder, file.resolve())


def restore(file: Path, home: Path | None = None) -> Path | None:
    """Make a backup the database, and give the folder in which the former one was set aside, if there was one."""
    from bpos_graph.graph.embedded import dumps

    with _locked(folder := Folder(home)):
        return dumps.load(folder, file.resolve())


def status(home: Path | None = None) -> Status:
    folder = Folder(home)
    if not (server := process.find(folder)):
        return Status("stopped", folder.root)
    if not (port := process.port(server)):
        return Status("starting", folder.root, server.pid)
    return Status("running", folder.root, server.pid, uri(port))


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
