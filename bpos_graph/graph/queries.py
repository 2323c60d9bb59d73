"""Run a user's Cypher so that it can only read the graph."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import neo4j
from neo4j import exceptions, graph, time

from bpos_graph.errors import InputError
from bpos_graph.graph.database import Database
from bpos_graph.graph.values import from_properties
from bpos_graph.paths import SHIPPED
from bpos_graph.wording import suggest

MAX_SECONDS = 30.0
MAX_ROWS = 100_000

# A read transaction lets these through, though they reach files, URLs or the server's own affairs.
_BARRED_OPERATORS = ("LoadCSV", "Terminate", "ShowTransactions", "ShowSettings")
_HARMLESS_PROCEDURES = (
    *("db.labels(", "db.propertyKeys(", "db.relationshipTypes(", "db.schema."),
    *("db.index.fulltext.query", "db.index.vector.query"),
)


def shipped() -> dict[str, str]:
    """The queries in `cypher/analysis`, by name."""
    paths = sorted((SHIPPED / "cypher" / "analysis").glob("*.cypher"))
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}


def read(database: Database, cypher: str, parameters: dict[str, Any]) -> list[dict[str, Any]]:
    if len(cypher.split()) <= 1 and "(" not in cypher:
        queries = shipped()
        if cypher not in queries:
            raise InputError(f"No shipped query is named {cypher!r}. {suggest(cypher, queries)}")
        cypher = queries[cypher]
    with database.session(neo4j.READ_ACCESS) as session:
        try:
            with session.begin_transaction(timeout=MAX_SECONDS) as transaction:
                _check(transaction.run(f"EXPLAIN\n{cypher}", parameters).consume())
                rows = [_plain(dict(record)) for record in islice(transaction.run(cypher, parameters), MAX_ROWS + 1)]
                transaction.rollback()
        except exceptions.ClientError as error:
            if "TimedOut" in str(error.code):
                raise InputError(f"The query ran past its limit of {MAX_SECONDS:g} s. Narrow it.") from None
            if not str(error.code).startswith(("Neo.ClientError.Statement", "Neo.ClientError.Procedure")):
                raise
            raise InputError(f"The query failed: {_cause(str(error.message))}") from None
        except exceptions.BrokenRecordError as error:
            raise InputError(f"The query gives a value that Python can't hold: {error.__cause__}.") from None
        except (TypeError, ValueError, OverflowError) as error:
            raise error if isinstance(error, InputError) else InputError(f"The query can't be sent: {error}") from None
    if len(rows) > MAX_ROWS:
        raise InputError(f"The query gives more than the limit of {MAX_ROWS:,} rows. Aggregate, or add a LIMIT.")
    return rows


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
        case graph.Node() | graph.Relationship():
            return _plain(from_properties(dict(value)))
        case graph.Path():
            return _plain(list(value.nodes))
        case list():
            return [_plain(item) for item in value]
        case dict():
            return {key: _plain(item) for key, item in value.items()}
    return value
