"""What a stage has cost, and how the jobs through it have ended, by the version of its page."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import fmean

from neo4j import Record

from bpos_graph.errors import NotFoundError
from bpos_graph.graph.database import Database
from bpos_graph.memory.routes import names_of
from bpos_graph.procedure.skillset import Page, Skillset
from bpos_graph.wording import suggest

MOST_JOBS = 1000


@dataclass(frozen=True)
class Results:
    """Means for one job, each over the jobs for which it is known. All but the outcome are the stage's own."""

    jobs: int
    outcome: float | None
    cost: float | None
    seconds: float | None
    turns: float | None
    refused: int


@dataclass(frozen=True)
class PageVersion:
    version: str
    synced_at: datetime
    text: str
    source: str | None
    is_current: bool
    results: Results


@dataclass(frozen=True)
class StageReport:
    name: str
    model: str | None
    page: Page
    results: Results
    versions: list[PageVersion]
    """Newest first."""


def report(database: Database, skillset: Skillset, name: str) -> StageReport:
    if name not in skillset.stages:
        raise NotFoundError(f"{skillset.name} has no stage {name!r}. {suggest(name, skillset.stages)}")
    stage = skillset.stages[name]
    steps = database.run("stage_steps", skillset=skillset.name, names=names_of(skillset, name), limit=MOST_JOBS)
    pages = database.run("page_versions", skillset=skillset.name, names=[stage.page.name, *stage.page.was])
    versions = [
        PageVersion(
            *(version, at.to_native(), text, source, version == stage.page.version),
            _results([step for step in steps if step["version"] == version]),
        )
        for _, version, at, text, source in reversed(pages)
    ]
    return StageReport(name, stage.model, stage.page, _results(steps), versions)


def _results(steps: Sequence[Record]) -> Results:
    def mean(name: str) -> float | None:
        known = [step[name] for step in steps if step[name] is not None]
        return fmean(known) if known else None

    refused = sum(step["verdict"] == "refused" for step in steps)
    return Results(len(steps), mean("outcome"), mean("cost"), mean("seconds"), mean("turns"), refused)
