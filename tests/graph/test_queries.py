import socket
import threading
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from bpos_graph import InputError, Memory
from bpos_graph.graph import queries


@pytest.fixture(scope="module", params=["bolt", "neo4j"])
def memory(address, request):
    """Direct, and through the routing that clusters use."""
    with Memory(replace(address, uri=request.param + address.uri.removeprefix("bolt").removeprefix("neo4j"))) as memory:
        yield memory


def test_rows_are_plain_python(memory, name, pages):
    memory.sync(pages(skillset="start: a", a=""))
    at = datetime(2026, 1, 1, tzinfo=UTC)
    job = memory.start(name, "Half \ud83d", at=at)
    job.record(job.agent(1), "Done.")
    job.observe(score=0.5)
    [row] = memory.query(
        "MATCH (job:Job {id: $id}) RETURN job, [{at: job.at}] AS nest, $cypher AS c", id=job.id, cypher=1
    )
    assert (row["job"]["objective"], row["job"]["outcome"], row["nest"], row["c"]) == (
        "Half \ud83d",
        0.5,
        [{"at": at}],
        1,
    )


def test_columns_are_known_without_rows(memory):
    rows = memory.query("UNWIND [] AS b RETURN b, 1 AS a")
    assert (rows, rows.columns) == ([], ["b", "a"])


@pytest.mark.parametrize(
    "cypher",
    [
        "CREATE (:Forbidden)",
        "MATCH (n:Forbidden) SET n.weight = 1",
        "MATCH (n:Forbidden) DETACH DELETE n",
        "CALL () { MERGE (:Forbidden) } RETURN 1",
        "RETURN 1; CREATE (:Forbidden)",
        "CYPHER 25 CREATE (:Forbidden)",
        "PROFILE CREATE (:Forbidden)",
        "DROP INDEX forbidden IF EXISTS",
        "DROP USER forbidden IF EXISTS",
        "SHOW USERS",
        "SHOW SETTINGS",
        "SHOW TRANSACTIONS",
        "TERMINATE TRANSACTIONS 'forbidden-transaction-1'",
        "CALL dbms.listConfig()",
        "CALL db.createLabel('Forbidden')",
        "LOAD CSV FROM $file AS row RETURN row",
        "RETURN COLLECT { LOAD CSV FROM $file AS row RETURN row }",
    ],
)
def test_a_query_cannot_write_or_administer(memory, tmp_path, cypher):
    (tmp_path / "rows.csv").write_text("a,b\n")
    with pytest.raises(InputError, match=r"can only read|exactly one statement|execution mode"):
        memory.query(cypher, file=(tmp_path / "rows.csv").as_uri())
    assert memory.query("MATCH (n:Forbidden) RETURN n") == []


def test_words_of_writing_in_text_and_harmless_procedures_are_allowed(memory):
    assert memory.query("RETURN 'CREATE (n) LOAD CSV' AS text // DELETE") == [{"text": "CREATE (n) LOAD CSV"}]
    assert {"label": "BposMigration"} in memory.query("CALL db.labels()")


@pytest.mark.parametrize(
    ("cypher", "parameters", "message"),
    [
        ("RETURN 1 +\n ) AS n", {}, r"Invalid input .* \(line 2, column 2\)$"),
        ("RETURN $absent", {}, "absent"),
        ("RETURN $n", {"n": object()}, "can't be sent"),
        ("RETURN date('+99999-01-01')", {}, "Python can't hold"),
        ("best_route", {}, "Did you mean 'best_routes'"),
        ("UNWIND range(1, 9) AS n RETURN range(1, 1000)", {}, "limit of 0.1 MB"),
        ("RETURN 1 / 0", {}, "by zero"),
        ("UNWIND range(0, 10) AS n RETURN n", {}, "limit of 10 rows"),
    ],
)
def test_a_wrong_query_gets_one_clear_line(memory, monkeypatch, cypher, parameters, message):
    monkeypatch.setattr(queries, "MAX_ROWS", 10)
    monkeypatch.setattr(queries, "MAX_BYTES", 100_000)
    with pytest.raises(InputError, match=message) as raised:
        memory.query(cypher, **parameters)
    assert "\n" not in str(raised.value)


def test_a_query_that_runs_on_is_stopped(memory, monkeypatch):
    monkeypatch.setattr(queries, "MAX_SECONDS", 0.2)
    with pytest.raises(InputError, match="ran past its limit"):
        memory.query("UNWIND range(1, 100000) AS a UNWIND range(1, 10000) AS b RETURN sum(a % b)")


def test_a_caller_is_let_go_even_if_the_server_does_not_stop(memory, monkeypatch):
    """The server's silence is simulated, since a real endless expression would slow the other tests."""
    over = threading.Event()
    monkeypatch.setattr(queries, "_run", lambda *_: over.wait())
    monkeypatch.setattr(queries, "MAX_SECONDS", 0.01)
    monkeypatch.setattr(queries, "GRACE_SECONDS", 0.01)
    with pytest.raises(InputError, match="ran past its limit"):
        memory.query("RETURN 1")
    over.set()


def test_a_query_cannot_fetch_a_url(memory):
    with socket.create_server(("127.0.0.1", 0)) as server:
        with pytest.raises(InputError, match="LoadCSV reaches beyond"):
            memory.query("LOAD CSV FROM $url AS row RETURN row", url=f"http://127.0.0.1:{server.getsockname()[1]}/a")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
