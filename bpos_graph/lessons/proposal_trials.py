"""Say when a page has clearly lost to an alternative, or an alternative to its page."""

from collections.abc import Iterator
from datetime import UTC, datetime
from math import hypot
from typing import NamedTuple

import numpy as np

from bpos_graph.graph.database import Database
from bpos_graph.learning import Evidence
from bpos_graph.memory import stages
from bpos_graph.memory.learner import Learner, days
from bpos_graph.memory.routes import allowed_links
from bpos_graph.procedure.skillset import Page, Skillset
from bpos_graph.wording import dollars

LEAST_JOBS = 5
DOUBTS = 2
"""A clear gap is this many of its own standard deviations."""


class Standing(NamedTuple):
    """The forecast of the best route through a page."""

    page: Page
    jobs: int
    outcome: float
    doubt: float
    cost: float | None
    value: float

    def __str__(self) -> str:
        cost = f" at {dollars(self.cost)}" if self.cost else ""
        return f"{self.outcome:.2f} ± {self.doubt:.2f}{cost} over {self.jobs} jobs"


def trials(database: Database, skillset: Skillset, revision: int) -> Iterator[tuple[bool, str]]:
    """For each pair, whether it is decided, and how it stands. Nothing is written."""
    if not (roles := sorted({page.like for page in skillset.pages.values() if page.like})):
        return
    evidence = Learner(database, skillset).restore(revision).advance(revision, saving=False).evidence
    for role in roles:
        rivals = [_standing(database, skillset, evidence, p) for p in skillset.pages.values() if p.role == role]
        best, *others = sorted(rivals, key=lambda each: (each.jobs < LEAST_JOBS, -each.value))
        for other in others:
            ours, theirs, gap = other.page.name, best.page.name, best.value - other.value
            if other.jobs < LEAST_JOBS:
                yield False, f"it is too soon to compare {theirs} and {ours}: each needs {LEAST_JOBS} jobs."
            elif gap <= DOUBTS * hypot(best.doubt, other.doubt):
                yield False, f"{theirs} ({best}) and {ours} ({other}) are still within the doubt."
            else:
                yield True, f"{ours} ({other}) has lost to {theirs} ({best}). {_advice(other.page, best.page)}"


def _standing(database: Database, skillset: Skillset, evidence: Evidence, page: Page) -> Standing:
    at, alternatives = days(datetime.now(UTC)), [p.name for p in skillset.pages.values() if p.like == page.name]
    allowed = allowed_links(skillset, [page.name], alternatives)
    drawn = evidence.choose(at, (), np.random.default_rng(0), allowed)
    one, doubt, other, other_doubt = evidence.compare(drawn.route, at, (), allowed)
    jobs = sum(stages.report(database, skillset, stage.name).results.jobs for stage in skillset.stages_of(page))
    standings = [
        Standing(page, jobs, route.outcome, spread or 0, route.cost, route.outcome - (route.cost or 0) / skillset.worth)
        for route, spread in ((one, doubt), (other, other_doubt))
        if route
    ]
    return max(standings, key=lambda each: each.value)


def _advice(loser: Page, winner: Page) -> str:
    if loser.like:
        return f"Delete {loser.name}.md, take it out of each `start` and `next`, and run `bpos sync`."
    return (
        f"Move {winner.name}.md over {loser.name}.md, change its `like` line to `was: {winner.name}`, "
        f"take {winner.name} out of each `start` and `next`, and run `bpos sync`."
    )
