"""Find, watch and stop the server's process. What the system says of it outranks any file."""

import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from bpos_graph.graph.embedded.folder import Folder, read_number

SECONDS_TO_STOP = 60


def mark(folder: Folder) -> str:
    """The argument that tells this folder's server from every other process."""
    return f"--home-dir={folder.root}"


def recorded(folder: Folder) -> psutil.Process | None:
    """The process that the pid file names, if that is still the server."""
    pid = read_number(folder.pid)
    return _server(folder, pid) if pid else None


def find(folder: Folder) -> psutil.Process | None:
    """The server, even if whoever started it died before recording its pid."""
    return recorded(folder) or next(filter(None, (_server(folder, pid) for pid in psutil.pids())), None)


def port(server: psutil.Process) -> int | None:
    """Where it listens. Neo4j opens Bolt after its databases, so a server with a port is ready."""
    with suppress(psutil.Error):
        return next((s.laddr.port for s in server.net_connections("tcp") if s.laddr and s.status == "LISTEN"), None)
    return None


def alive(server: psutil.Process) -> bool:
    """It counts as a zombie from the end of its first thread, but holds its port and its store until the last's."""
    with suppress(psutil.NoSuchProcess):
        return server.is_running() and (server.status() != psutil.STATUS_ZOMBIE or server.num_threads() > 1)
    return False


def halt(folder: Folder) -> bool:
    """Stop the folder's server, and say whether it had one."""
    server = find(folder)
    folder.pid.unlink(missing_ok=True)
    if server:
        stop(server)
    return server is not None


def stop(server: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        server.terminate()
        if not wait(lambda: not alive(server), SECONDS_TO_STOP):
            kill(server)


def kill(server: psutil.Process) -> None:
    """This loses nothing: every commit is in the log, which the next start replays."""
    with suppress(psutil.NoSuchProcess):
        server.kill()
    wait(lambda: not alive(server), SECONDS_TO_STOP)


def wait(until: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not until():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


def _server(folder: Folder, pid: int) -> psutil.Process | None:
    with suppress(psutil.Error, ValueError, OverflowError):
        process = psutil.Process(pid)
        if mark(folder) in process.cmdline():
            return process
    return None
