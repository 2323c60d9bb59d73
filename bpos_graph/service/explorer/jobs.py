"""What the explorer's lists of jobs, a job's page and the review queue draw. Any token may read these."""

from typing import Any

from bpos_graph.memory import arguments as check
from bpos_graph.memory.explaining import Explanation
from bpos_graph.memory.listing import Filters
from bpos_graph.memory.records import Turn
from bpos_graph.memory.result import Result
from bpos_graph.memory.turns import read_turn
from bpos_graph.service import wire
from bpos_graph.service.access import TheMemory
from bpos_graph.service.explorer.graphs import drawing

api = wire.router("explorer")
PAGE = 50


@api.get("/explorer/jobs")
def explore_jobs(
    memory: TheMemory,
    q: str = "",
    skillset: str | None = None,
    status: str | None = None,
    verdict: str | None = None,
    tag: str | None = None,
    context: str | None = None,
    stage: str | None = None,
    source: str | None = None,
    target: str | None = None,
    after: str | None = None,
    offset: wire.Offset = 0,
    limit: wire.Limit = PAGE,
) -> dict[str, Any]:
    """`next` holds the parameters of the page after."""
    link = (source, target) if source and target else None
    filters = Filters(status=status, verdict=verdict, tag=tag, context=context, stage=stage, link=link)
    found: list[Any]
    onward: dict[str, Any]
    if q.strip():
        found = memory.search(q, skillset, offset=offset, limit=limit + 1, **filters)
        onward = {"offset": offset + limit}
    else:
        found = [{"job": job} for job in memory.jobs(skillset, after=after, limit=limit + 1, **filters)]
        onward = {"after": found[limit - 1]["job"].id} if found[limit:] else {}
    return {"skillsets": memory.skillsets(), "jobs": found[:limit], "next": onward if found[limit:] else None}


@api.get("/explorer/job")
def explore_job(memory: TheMemory, id: str) -> dict[str, Any]:
    job = memory.job(id)
    result = Result.of(job)
    bulk = {"diff": None, "test_output": None, "findings": None}
    return {name: getattr(result, name) for name in ("summary", "answer", *bulk)} | {
        "criteria": job.criteria,
        "constraints": job.constraints,
        "entries": [vars(entry) | bulk for entry in job.entries],
        "sprints": sorted({row["id"] for row in memory.database.run("job_sprints", job=job.id)}),
        "recalled": [dict(row) for row in memory.database.run("job_recalled", job=job.id)],
        "graph": drawing(memory, job.procedure),
    }


@api.get("/explorer/review")
def explore_review(memory: TheMemory, skillset: str | None = None, job: str | None = None) -> dict[str, Any]:
    """The queue, with the job that is asked for or else its first."""
    held, unseen = memory.awaiting("person", skillset=skillset, limit=PAGE), memory.unseen(skillset)
    shown = job or next((each.id for each in held + unseen), None)
    return {
        "skillsets": memory.skillsets(),
        "held": held,
        "held_count": memory.count_awaiting("person", skillset=skillset),
        "unseen": unseen,
        "job": shown and explore_job(memory, shown),
    }


@api.get("/explorer/turns")
def explore_turns(memory: TheMemory, id: str) -> list[dict[str, Any]]:
    """A line for each turn, without its long texts."""
    return [row["turn"] for row in memory.database.run("turn_lines", job=check.name("id", id, required=True))]


@api.get("/explorer/turn")
def explore_turn(memory: TheMemory, id: str) -> Turn:
    return read_turn(memory.database, check.name("id", id, required=True))


@api.get("/explorer/why")
def explore_why(memory: TheMemory, id: str) -> Explanation:
    return memory.why(id)
