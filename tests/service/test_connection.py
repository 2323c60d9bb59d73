import socket
import threading
import time
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from bpos_graph.service import connection
from bpos_graph.service.server import serving
from tests.service.calls import error, get
from tests.serving import client


class Proxy:
    """Stands between a service and Neo4j. It can hang up on everyone, or go silent."""

    def __init__(self, address):
        self.listener, self.target = socket.create_server(("127.0.0.1", 0)), urlsplit(address.uri)
        self.address = replace(address, uri=f"bolt://127.0.0.1:{self.listener.getsockname()[1]}")
        self.is_cut, self.flowing, self.sockets = False, threading.Event(), []
        self.flowing.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.is_cut = True
        while self.sockets:
            with self.sockets.pop() as each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while near := self.listener.accept()[0]:
                if self.is_cut:
                    near.close()
                    continue
                far = socket.create_connection((self.target.hostname, self.target.port))
                self.sockets += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._pass, args=ends, daemon=True).start()

    def _pass(self, source, sink):
        with suppress(OSError):
            while (data := source.recv(65536)) and self.flowing.wait():
                sink.sendall(data)


@pytest.fixture
def proxy(address):
    proxy = Proxy(address)
    with proxy.listener:
        yield proxy
    proxy.cut()


def assert_unreachable(caller):
    for answer in (caller.get("/ready"), caller.get("/jobs")):
        assert error(answer) == (503, "UnavailableError") and answer.headers["retry-after"]
        assert "127.0.0.1" not in answer.text
    assert get(caller, "/health") == {"status": "ok"}


def test_an_outage_at_the_start_or_later_is_a_503_and_the_service_recovers(proxy, service, monkeypatch):
    proxy.cut()
    with serving(proxy.address) as url, client(url, service.tokens["viewer"]) as caller:
        assert_unreachable(caller)
        proxy.is_cut = False
        assert any(caller.get("/ready").is_success or time.sleep(0.05) for _ in range(400))

        proxy.cut()
        assert_unreachable(caller)
        proxy.is_cut = False
        assert get(caller, "/me")["role"] == "viewer"

        proxy.cut()
        proxy.is_cut = False
        assert get(caller, "/me")["role"] == "viewer"

        with monkeypatch.context() as patch:
            patch.setattr(connection, "PATIENCE", 0.1)
            proxy.flowing.clear()
            assert_unreachable(caller)
        proxy.flowing.set()
        assert get(caller, "/me")["role"] == "viewer"
