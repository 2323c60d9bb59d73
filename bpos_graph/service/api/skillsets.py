"""Skillsets: their pages, and the weights of their links."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from fastapi import Depends, Query

from bpos_graph.errors import InputError
from bpos_graph.memory.explaining import Influence
from bpos_graph.memory.history import Edit
from bpos_graph.memory.records import Link
from bpos_graph.memory.stages import StageReport
from bpos_graph.procedure.skillset import Skillset
from bpos_graph.service import forms, uploads, wire
from bpos_graph.service.access import Runner, TheMemory, Viewer
from bpos_graph.service.wire import Limit, Offset, Paged, Segment, sliced
from bpos_graph.wording import brief

api = wire.router("skillsets")


async def _context(
    context: Annotated[list[str] | None, Query(description="A label, such as `repo=shop`; repeatable.")] = None,
) -> dict[str, str]:
    for label in context or []:
        if "=" not in label:
            raise InputError(f"context should be KEY=VALUE, not {brief(label)}.")
    return dict(label.split("=", 1) for label in context or [])


Context = Annotated[dict[str, str], Depends(_context)]


@dataclass(frozen=True)
class History:
    """A row for each date, and a column for each link. `jobs` and `refusals` count those since the date before."""

    dates: list[datetime]
    links: list[tuple[str, str]]
    weights: list[list[float]]
    jobs: list[list[float]]
    refusals: list[list[float]]
    edits: list[Edit]


@dataclass(frozen=True)
class Label:
    label: str
    jobs: int


@api.post("/skillsets")
def sync_pages(caller: Runner, memory: TheMemory, form: forms.Sync) -> list[Skillset]:
    """Check the pages of one or more whole skillsets, and store all of them or none."""
    with uploads.folder_of(form.pages) as folder:
        return memory.sync(folder, pin=False, **form.given("pages"))


@api.get("/skillsets")
def list_skillsets(caller: Viewer, memory: TheMemory, after: Offset = 0, limit: Limit = 1000) -> Paged[str]:
    """Their names."""
    return sliced(memory.skillsets(), after, limit)


@api.get("/skillsets/{name}")
def get_skillset(caller: Viewer, memory: TheMemory, name: Segment, version: str | None = None) -> Skillset:
    """By default the latest version."""
    return memory.skillset(name, version)


@api.get("/skillsets/{name}/weights")
def get_weights(
    caller: Viewer, memory: TheMemory, name: Segment, context: Context, at: datetime | None = None
) -> list[Link]:
    """Today's links, on the evidence up to `at`."""
    return memory.weights(name, at=at, context=context)


@api.get("/skillsets/{name}/history")
def get_history(
    caller: Viewer,
    memory: TheMemory,
    name: Segment,
    context: Context,
    since: datetime | None = None,
    until: datetime | None = None,
    points: Annotated[int, Query(ge=2, le=1000)] = 120,
    half_life: Annotated[float | None, Query(gt=0, description="Days, in place of the skillset's own.")] = None,
    without: Annotated[str | None, Query(description="A reviewer whose verdicts are left out.")] = None,
) -> History:
    """Today's links' weights at even intervals."""
    past = memory.history(
        name, since=since, until=until, points=points, context=context, half_life=half_life, without=without
    )
    return History(
        past.dates, past.links, past.weights.tolist(), past.jobs.tolist(), past.refusals.tolist(), past.edits
    )


@api.get("/skillsets/{name}/contexts")
def list_contexts(
    caller: Viewer, memory: TheMemory, name: Segment, after: Offset = 0, limit: Limit = 50
) -> Paged[Label]:
    """How many jobs with an outcome carry each label, the commonest first."""
    return sliced([Label(*each) for each in memory.contexts(name).items()], after, limit)


@api.get("/skillsets/{name}/stages/{stage}")
def get_stage(caller: Viewer, memory: TheMemory, name: Segment, stage: Segment) -> StageReport:
    """A stage's page and its versions, with the cost and results of the newest jobs through it."""
    return memory.stage(name, stage)


@api.get("/skillsets/{name}/influences")
def list_influences(
    caller: Viewer, memory: TheMemory, name: Segment, source: str, target: str, limit: Limit = 10
) -> list[Influence]:
    """The observations that move a link's weight most today."""
    return memory.influences(name, source, target, limit=limit)
