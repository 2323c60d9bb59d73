"""Listen on a port."""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import uvicorn

from bpos_graph.errors import SetupError
from bpos_graph.graph.address import Address
from bpos_graph.memory.memory import Memory
from bpos_graph.service import tokens
from bpos_graph.service.app import create_app
from bpos_graph.service.connection import Connection

HOST, PORT = "127.0.0.1", 8470


def serve(host: str = HOST, port: int = PORT, say: Callable[[str], None] = print, sign_in: str | None = None) -> None:
    """Serve until interrupted. `sign_in` names an admin who gets a new token and a link, first start or not."""
    with _listen(host, port) as listener:
        url = _url(listener)

        def greet(memory: Memory) -> None:
            database = memory.database
            token = (
                tokens.create(database, sign_in, "admin", replace=True) if sign_in else tokens.create_first(database)
            )
            if token:
                say(f"Sign in with this link, which is shown only once:\n\n  {tokens.link(url, token)}\n")
            else:
                say(f"For a link that signs you in: bpos token create NAME --role reviewer --link {url}")

        say(f"Serving at {url}. Stop with Ctrl-C.")
        with closing(Connection(on_open=greet)) as connection:
            _server(connection).run([listener])


@contextmanager
def serving(address: Address | None = None, port: int = 0) -> Iterator[str]:
    """Serve from a thread for the length of a `with` block, and give the URL. It makes no token."""
    with _listen(HOST, port) as listener, closing(Connection(address)) as connection:
        server = _server(connection)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        try:
            yield _url(listener)
        finally:
            server.should_exit = True
            thread.join()


def _listen(host: str, port: int) -> socket.socket:
    """Before anything else, so that the first link isn't spent on a port that is taken."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SetupError(f"Can't listen on {host}:{port} ({error.strerror}). Give another --host or --port.") from None


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": HOST, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _server(connection: Connection) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(connection),
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_keep_alive=75,  # Longer than a balancer's, and than most of a model's turns.
        timeout_graceful_shutdown=10,
    )
    return uvicorn.Server(config)
