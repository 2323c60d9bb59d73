"""Read-only Cypher."""

from dataclasses import dataclass
from typing import Any, Literal

from fastapi import Response

from bpos_graph.graph import queries, tables
from bpos_graph.service import forms, wire
from bpos_graph.service.access import TheMemory, Viewer

api = wire.router("querying")


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[dict[str, Any]]


@api.get("/queries")
def list_queries(caller: Viewer) -> list[queries.Query]:
    """The shipped queries."""
    return queries.shipped()


@api.post("/query", response_model=Table, responses={200: {"content": {"text/csv": {}}}})
def run_query(
    caller: Viewer, memory: TheMemory, form: forms.Question, format: Literal["json", "csv"] = "json"
) -> Table | Response:
    """It can only read the graph, within a limit of time and rows."""
    rows = memory.query(form.query, **form.parameters)
    if format == "json":
        return Table(rows.columns, tables.json_safe(rows))
    download = {"Content-Disposition": 'attachment; filename="query.csv"'}
    return Response(tables.to_csv(rows), media_type="text/csv", headers=download)
