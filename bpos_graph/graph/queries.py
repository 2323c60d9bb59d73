"""Run a user's Cypher so that it can only read the graph."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

import neo4j
from neo4j import exceptions, graph, spatial, time, vector

from bpos_graph.errors import InputError
from bpos_graph.graph.database import Database
from bpos_graph.graph.values import from_properties
from bpos_graph.paths import SHIPPED
from bpos_graph.wording import suggest

MAX_SECONDS = 30.0
GRACE_SECONDS = 2.0
MAX_ROWS = 100_000
MAX_BYTES = 256_000_000

# A read transaction lets these through, though they reach files, URLs or the server's own affairs.
_BARRED_OPERATORS = ("LoadCSV", "Terminate", "ShowTransactions", "ShowSettings")
_HARMLESS_PROCEDURES = (
    *("db.labels(", "db.propertyKeys(", "db.relationshipTypes(", "db.schema."),
    *("db.index.fulltext.query", "db.index.vector.query"),
)


class Rows(list[dict[str, Any]]):
    """A dict for each row. The `columns` are known even when there are no rows."""

    def __init__(self, columns: Iterable[str], rows: Iterable[dict[str, Any]] = ()) -> None:
        super().__init__(rows)
        self.columns = list(columns)


@dataclass(frozen=True)
class Query:
    name: str
    description: str
    """The first line of its comment."""
    cypher: str


def shipped() -> list[Query]:
    """The queries in `cypher/analysis`, in order of name."""
    texts = {path.stem: path.read_text(encoding="utf-8") for path in (SHIPPED / "cypher/analysis").glob("*.cypher")}
    return [Query(name, text.partition("\n")[0].removeprefix("// "), text) for name, text in sorted(texts.items())]


def find(name: str) -> Query:
    queries = {query.name: query for query in shipped()}
    if name not in queries:
        raise InputError(f"No shipped query is named {name!r}. {suggest(name, queries)}")
    return queries[name]


def read(database: Database, cypher: str, parameters: dict[str, Any]) -> Rows:
    """A shipped query has no parameters, so that it runs in any tool. Those given with its name choose its rows."""
    if not cypher.strip():
        raise InputError("The query is empty. Give Cypher, or the name of a shipped query.")
    wanted: dict[str, Any] = {}
    if len(cypher.split()) <= 1 and "(" not in cypher:
        cypher, parameters, wanted = find(cypher.strip()).cypher, {}, parameters
    answers: SimpleQueue[Rows | Exception] = SimpleQueue()

    def answer() -> None:
        try:
            answers.put(_run(database, cypher, parameters, wanted))
        except Exception as error:
            answers.put(error)

    # The server looks at its clock only between rows, so one long expression would hold the caller for ever.
    Thread(target=answer, daemon=True).start()
    try:
        rows = answers.get(timeout=MAX_SECONDS + GRACE_SECONDS)
    except Empty:
        raise _too_slow() from None
    if isinstance(rows, Exception):
        raise rows
    return rows


def _too_slow() -> InputError:
    return InputError(f"The query ran past its limit of {MAX_SECONDS:g} s. Narrow it.")


def _run(database: Database, cypher: str, parameters: dict[str, Any], wanted: Mapping[str, Any]) -> Rows:
    with database.session(neo4j.READ_ACCESS) as session:
        try:
            with session.begin_transaction(timeout=MAX_SECONDS) as transaction:
                _check(transaction.run(f"EXPLAIN\n{cypher}", parameters).consume())
                rows = _gather(transaction.run(cypher, parameters), wanted)
                transaction.rollback()
                return rows
        except exceptions.Neo4jError as error:
            code = str(error.code)
            if "TimedOut" in code:
                raise _too_slow() from None
            if code.endswith(("OutOfMemoryError", "MemoryLimit", "StackOverFlowError")):
                raise InputError("The query needs more memory than the server allows it. Narrow it.") from None
            if ".Statement." not in code and ".Procedure." not in code:
                raise
            raise InputError(f"The query failed: {_cause(str(error.message))}") from None
        except exceptions.BrokenRecordError as error:
            raise InputError(f"The query gives a value that Python can't hold: {error.__cause__}.") from None
        except RecursionError:
            raise InputError("The query's plan or values are nested too deeply. Simplify it.") from None
        except (TypeError, ValueError, OverflowError) as error:
            raise error if isinstance(error, InputError) else InputError(f"The query can't be sent: {error}") from None


def _gather(result: neo4j.Result, wanted: Mapping[str, Any]) -> Rows:
    rows, size = Rows(result.keys()), 0
    try:
        if (column := next((name for name in wanted if name not in rows.columns), None)) is not None:
            raise InputError(f"This query has no column {column!r} to choose rows by. {suggest(column, rows.columns)}")
        for record in result:
            row = _plain(dict(record))
            if all(row[column] == value or str(row[column]) == str(value) for column, value in wanted.items()):
                rows.append(row)
                size += _size(row)
            if len(rows) > MAX_ROWS:
                raise InputError(
                    f"The query gives more than the limit of {MAX_ROWS:,} rows. Aggregate, or add a LIMIT."
                )
            if size > MAX_BYTES:
                raise InputError(f"The query gives more than the limit of {MAX_BYTES / 1e6:g} MB. Return less.")
    except InputError:
        result.consume()  # A rollback alone would first buffer the rest of the batch, however large.
        raise
    return rows


def _size(value: Any) -> int:
    """About how many bytes it takes in memory."""
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return sys.getsizeof(value) + sum(map(_size, parts))


def _cause(message: str) -> str:
    """On one line, and with the caller's line numbers rather than those after our EXPLAIN."""
    if place := re.search(r" ?\(line (\d+), column (\d+) \(offset", message):
        message = f"{message[: place.start()]} (line {max(int(place[1]) - 1, 1)}, column {place[2]})"
    return " ".join(message.split())


def _check(summary: neo4j.ResultSummary) -> None:
    if summary.query_type != "r" or not summary.plan:
        raise InputError("A query can only read the graph, and this one would write or administer it.")
    for operator in _operators(summary.plan):
        kind, details = operator["operatorType"], str(operator.get("args", {}).get("Details"))
        if kind.startswith(_BARRED_OPERATORS) or (
            kind.startswith("ProcedureCall") and not details.startswith(_HARMLESS_PROCEDURES)
        ):
            name = details.partition("(")[0] if kind.startswith("ProcedureCall") else kind.partition("@")[0]
            raise InputError(f"A query can only read the graph, and {name} reaches beyond it.")


def _operators(plan: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    yield plan
    for child in plan.get("children", []):
        yield from _operators(child)


def _plain(value: Any) -> Any:
    match value:
        case time.DateTime() | time.Date() | time.Time():
            return value.to_native()
        case time.Duration():
            return value.iso_format()
        case spatial.Point():
            return {"srid": value.srid, **dict(zip("xyz", value, strict=False))}
        case vector.Vector():
            return value.to_native()
        case graph.Node() | graph.Relationship():
            return _plain(from_properties(dict(value)))
        case graph.Path():
            return _plain(list(value.nodes))
        case list():
            return [_plain(item) for item in value]
        case dict():
            return {key: _plain(item) for key, item in value.items()}
    return value
