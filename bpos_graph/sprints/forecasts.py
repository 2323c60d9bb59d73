"""What a blueprint should cost, and its chance of success, from what its skillsets' jobs have shown."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import prod
from pathlib import Path

import networkx as nx

from bpos_graph.memory.forecasting import Forecast
from bpos_graph.memory.memory import Memory
from bpos_graph.procedure.skillset import fingerprint
from bpos_graph.sprints.blueprint import Blueprint, PlannedJob, PlannedSprint


@dataclass(frozen=True)
class Outlook:
    """Of a goal, a sprint or a job. A figure is None if any that it follows from is unknown."""

    name: str
    chance: float | None
    """That all of it succeeds, with all that it waits for in its sprint."""
    cost: float | None
    """If every job runs once."""
    expected_cost: float | None
    """Less what isn't run because something before it failed."""
    budget: float
    parts: list["Outlook"]
    own: Forecast | None = None
    """A job's, once it has started."""


def outlook(memory: Memory, blueprint: Blueprint, repo: Path) -> Outlook:
    """A job's forecast outcome stands for its chance, and jobs are taken to fail independently."""
    known: dict[str, Forecast] = {}

    def forecast(job: PlannedJob) -> Forecast:
        terms = job.model_dump(include={"skillset", "require", "avoid", "route"})
        terms["context"] = {"repo": repo.name, **job.context}
        if (key := fingerprint(terms)) not in known:
            known[key] = memory.forecast(**terms)
        return known[key]

    sprints = [_sprint(sprint, forecast) for sprint in blueprint.sprints]
    chances = [sprint.chance for sprint in sprints]
    expected = _sum(_product([*chances[:index], sprint.expected_cost]) for index, sprint in enumerate(sprints))
    cost, budget = _sum(sprint.cost for sprint in sprints), sum(sprint.budget for sprint in sprints)
    return Outlook(blueprint.goal, _product(chances), cost, expected, budget, sprints)


def _sprint(sprint: PlannedSprint, forecast: Callable[[PlannedJob], Forecast]) -> Outlook:
    graph, forecasts, jobs = sprint.graph(), {job.name: forecast(job) for job in sprint.jobs}, []
    for job in sprint.in_order():
        own = forecasts[job.name]
        starts = _product(forecasts[name].outcome for name in sorted(nx.ancestors(graph, job.name)))
        chance, expected = _product([starts, own.outcome]), _product([starts, own.cost])
        jobs.append(Outlook(job.name, chance, own.cost, expected, job.budget, [], own))
    costs = _sum(job.cost for job in jobs), _sum(job.expected_cost for job in jobs)
    budget = sprint.budget or sum(job.budget for job in jobs)
    return Outlook(sprint.name, _product(own.outcome for own in forecasts.values()), *costs, budget, jobs)


def _sum(figures: Iterable[float | None]) -> float | None:
    return _if_known(sum, list(figures))


def _product(figures: Iterable[float | None]) -> float | None:
    return _if_known(prod, list(figures))


def _if_known(combine: Callable[[list[float]], float], figures: list[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return combine(known) if len(known) == len(figures) else None
