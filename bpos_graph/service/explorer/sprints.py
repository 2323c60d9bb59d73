"""What the explorer's page of a sprint draws."""

from typing import Any

from bpos_graph.service import wire
from bpos_graph.service.access import TheMemory
from bpos_graph.sprints import reports

api = wire.router("explorer")


@api.get("/explorer/sprint")
def explore_sprint(memory: TheMemory, id: str) -> dict[str, Any]:
    """It is asked for again and again, so its events go without their contracts and outputs."""
    report = reports.read(memory, id)
    events = [vars(event) | {"details": None} for event in report.events]
    return vars(report) | {"events": events, "goal": reports.goal(memory, report.goal)}
