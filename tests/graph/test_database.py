import select
import socket
import socketserver
import threading
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from bpos_graph import Memory, SetupError, UnavailableError
from bpos_graph.graph import database
from tests.memory.fork import FORK, close_to, shown, weights

HAS_COMMITTED = b"bookmark"


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        proxy, is_cutting, held = self.server, False, b""
        with socket.create_connection(proxy.target) as server, suppress(ConnectionError):
            for end in (server, self.request):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := (source := select.select([self.request, server], [], [])[0][0]).recv(1 << 16):
                if source is self.request:
                    proxy.sent += data
                    if proxy.cut and proxy.cut in data:
                        proxy.cut, is_cutting = None, True
                    server.sendall(data)
                elif not is_cutting:
                    self.request.sendall(data)
                elif HAS_COMMITTED in (held := held + data):
                    proxy.cuts += 1
                    return


@pytest.fixture
def proxy(address):
    """Passes Bolt on to the tests' server. Set `cut`, and the statement that holds it commits but gets no reply."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        target = urlsplit(address.uri)
        proxy.target, proxy.daemon_threads = (target.hostname, target.port or 7687), True
        proxy.cut, proxy.cuts, proxy.sent = None, 0, b""
        proxy.address = replace(address, uri=f"bolt://127.0.0.1:{proxy.server_address[1]}")
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        yield proxy
        proxy.shutdown()


def opening(statement):
    return database.statement(statement).encode()[:60]


@pytest.mark.parametrize("statement", ["sync", "start", "record", "append"])
def test_a_write_whose_reply_is_lost_is_stored_once(memory, proxy, name, pages, statement):
    proxy.cut = opening(statement)
    with Memory(proxy.address) as cut_off:
        cut_off.sync(pages(**FORK))
        job = cut_off.start(name, "Go")
        turns = [job.record(agent, "Done.", cost=1) for agent in job.agents]
        score = job.observe(score=1)
        snapshot, at = shown(memory, name)
        assert snapshot == close_to(weights(cut_off, name, at))
    [summary] = memory.jobs(name)
    assert proxy.cuts == 1
    assert (summary.route, summary.cost, summary.outcome) == (job.route, len(job.route), 1)
    assert (memory.job(job.id).turns, memory.job(job.id).entries) == (turns, [score])
    assert snapshot == close_to(weights(memory, name, at))


def test_each_call_takes_one_statement_unless_another_has_observed(memory, proxy, name, pages):
    def sent():
        data, proxy.sent = proxy.sent, b""
        names = [path.stem for path in sorted((database.SHIPPED / "cypher" / "store").iterdir())]
        return [name for name in names for _ in range(data.count(database.statement(name).encode()))]

    with Memory(proxy.address) as ours:
        ours.sync(pages(**FORK))
        sent()
        job = ours.start(name, "Go", route=["plan", "write"])
        assert sent() == ["start"]
        for agent in job.agents:
            job.record(agent, "Done.")
        assert sent() == ["progress", "record", "record"]
        job.observe(score=1)
        assert sent() == ["append"]
        memory.start(name, "Go").observe(score=0)
        job.refuse(by="ana")
        assert sent() == ["append", "changes", "entries", "progress", "weigh"]
        snapshot, at = shown(memory, name)
        assert snapshot == close_to(weights(memory, name, at)) == weights(ours, name, at)


def test_a_server_that_is_not_there_is_named(address, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.05)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for scheme in ("bolt", "neo4j"):
            uri = f"{scheme}://127.0.0.1:{silent.getsockname()[1]}"
            with pytest.raises(UnavailableError, match=rf"\ANeo4j at {uri} can't be reached .*`bpos up`.*\Z"):
                Memory(replace(address, uri=uri))


def test_a_wrong_login_or_database_says_what_to_check(address):
    # Not the tests' own user, whom wrong passwords would lock out.
    with pytest.raises(SetupError, match="NEO4J_PASSWORD"):
        Memory(replace(address, username="nobody"))
    with pytest.raises(SetupError, match="no database 'absent'"):
        Memory(replace(address, database="absent"))
