"""Find jobs, and read what was recorded of them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import Depends, Query

from bpos_graph.memory.explaining import Explanation
from bpos_graph.memory.records import Hit, Observation, Summary, Turn
from bpos_graph.service import wire
from bpos_graph.service.access import TheMemory, Viewer
from bpos_graph.service.api.running import Started
from bpos_graph.service.wire import After, Limit, Offset, Paged, Segment, paged, sliced

api = wire.router("jobs")

Label = Annotated[str | None, Query(description="A label, such as `repo=shop`.")]
Whom = Literal["person", "runner"]


async def _filters(
    skillset: str | None = None,
    status: Literal["running", "finished", "failed", "abandoned"] | None = None,
    verdict: str | None = None,
    repo: str | None = None,
    tag: Label = None,
    context: Label = None,
    stage: str | None = None,
    link: Annotated[list[str] | None, Query(description="Twice: the source, then the target.")] = None,
    before: datetime | None = None,
) -> dict[str, Any]:
    return locals()


Filters = Annotated[dict[str, Any], Depends(_filters)]


@dataclass(frozen=True)
class Waiting:
    jobs: int


@api.get("/jobs")
def list_jobs(
    caller: Viewer, memory: TheMemory, filters: Filters, after: After = None, limit: Limit = 50
) -> Paged[Summary]:
    """The newest first."""
    return paged(memory.jobs(after=after, limit=limit + 1, **filters), limit, lambda job: job.id)


@api.get("/search")
def search_jobs(
    caller: Viewer, memory: TheMemory, text: str, filters: Filters, after: Offset = 0, limit: Limit = 50
) -> Paged[Hit]:
    """The jobs that hold all these words, best first. The index lags a write by some milliseconds."""
    return paged(memory.search(text, offset=after, limit=limit + 1, **filters), limit, lambda _: after + limit)


@api.get("/find")
def find_job(caller: Viewer, memory: TheMemory, prefix: str) -> Started:
    """The only job whose id starts so."""
    return Started.of(memory.find(prefix))


@api.get("/awaiting")
def list_awaiting(
    caller: Viewer,
    memory: TheMemory,
    whom: Whom = "person",
    skillset: str | None = None,
    repo: str | None = None,
    after: After = None,
    limit: Limit = 50,
) -> Paged[Summary]:
    """The jobs that the gate held for a person, or that their runner has yet to finish or commit. Oldest first."""
    jobs = memory.awaiting(whom, skillset=skillset, repo=repo, after=after, limit=limit + 1)
    return paged(jobs, limit, lambda job: job.id)


@api.get("/awaiting/count")
def count_awaiting(caller: Viewer, memory: TheMemory, whom: Whom = "person", skillset: str | None = None) -> Waiting:
    """How many jobs wait."""
    return Waiting(memory.count_awaiting(whom, skillset=skillset))


@api.get("/unseen")
def sample_unseen(caller: Viewer, memory: TheMemory, skillset: str | None = None, limit: Limit = 20) -> list[Summary]:
    """A sample of the recent jobs that ended well with nobody looking."""
    return memory.unseen(skillset, limit=limit)


@api.get("/jobs/{id}")
def get_job(caller: Viewer, memory: TheMemory, id: Segment) -> Started:
    """Its contract, route and forecast."""
    return Started.of(memory.job(id))


@api.get("/jobs/{id}/summary")
def get_summary(caller: Viewer, memory: TheMemory, id: Segment) -> Summary:
    """Where it stands."""
    return memory.job(id).summary


@api.get("/jobs/{id}/turns")
def list_turns(caller: Viewer, memory: TheMemory, id: Segment, after: Offset = 0, limit: Limit = 50) -> Paged[Turn]:
    """In the order in which they were recorded."""
    return sliced(memory.job(id).turns, after, limit)


@api.get("/jobs/{id}/observations")
def list_observations(
    caller: Viewer, memory: TheMemory, id: Segment, after: Offset = 0, limit: Limit = 50
) -> Paged[Observation]:
    """Superseded and retracted ones too."""
    return sliced(memory.job(id).observations, after, limit)


@api.get("/jobs/{id}/entries")
def list_entries(
    caller: Viewer, memory: TheMemory, id: Segment, after: Offset = 0, limit: Limit = 50
) -> Paged[Observation]:
    """The observations, with what teaches nothing: holds, abandonments, commits and retractions."""
    return sliced(memory.job(id).entries, after, limit)


@api.get("/jobs/{id}/why")
def explain_route(caller: Viewer, memory: TheMemory, id: Segment) -> Explanation:
    """Its route against the runner-up, on the evidence that there was when it started."""
    return memory.why(id)
