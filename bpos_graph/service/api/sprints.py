"""Goals and sprints, to read. Only the process that works a sprint writes to it."""

from dataclasses import replace

from bpos_graph.service import wire
from bpos_graph.service.access import TheMemory
from bpos_graph.service.wire import Limit, Offset, Paged, Segment
from bpos_graph.sprints import reports
from bpos_graph.sprints.reports import Goal, SprintReport
from bpos_graph.sprints.sprint import Event

api = wire.router("sprints")
LATEST = 100


@api.get("/goals")
def list_goals(memory: TheMemory, after: Offset = 0, limit: Limit = 20) -> Paged[Goal]:
    """The newest first, each with its sprints and how many of their jobs are in each state."""
    return wire.paged(reports.progress(memory, after, limit + 1), limit, lambda _: after + limit)


@api.get("/sprints/{id}")
def get_sprint(memory: TheMemory, id: Segment) -> SprintReport:
    """Its jobs, its spend and its latest 100 events. `status` is as last stored, so `running` may be a killed one's."""
    report = reports.read(memory, id)
    return replace(report, events=report.events[-LATEST:])


@api.get("/sprints/{id}/events")
def list_events(memory: TheMemory, id: Segment, after: Offset = 0, limit: Limit = LATEST) -> Paged[Event]:
    """Its whole log, the oldest first."""
    return wire.sliced(reports.read(memory, id).events, after, limit)
