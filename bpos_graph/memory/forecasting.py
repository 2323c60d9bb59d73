"""What to expect of a job that hasn't started, and so has no route yet."""

from dataclasses import dataclass
from datetime import UTC, datetime
from statistics import fmean
from typing import Any

import numpy as np

from bpos_graph.memory.arguments import labels
from bpos_graph.memory.learner import days
from bpos_graph.memory.routes import allowed_links, given_route
from bpos_graph.memory.skillsets import Skillsets

DRAWS = 32


@dataclass(frozen=True)
class Forecast:
    """The outcome is None until some job has one, and the cost until some job's is known."""

    outcome: float | None
    cost: float | None
    jobs: int
    """How many of the skillset's jobs have an outcome."""


def forecast(skillsets: Skillsets, name: str, given: dict[str, Any]) -> Forecast:
    """The mean over routes drawn as `start` draws them."""
    learner, head = skillsets.current(name)
    at, context, evidence = days(datetime.now(UTC)), labels(given["context"]), learner.evidence
    with learner.lock:
        if given["route"]:
            choices = [evidence.forecast(given_route(learner.skillset, given["route"]), at, context)]
        else:
            allowed, rng = allowed_links(learner.skillset, given["require"], given["avoid"]), np.random.default_rng(0)
            choices = [evidence.choose(at, context, rng, allowed) for _ in range(DRAWS)]
    if not (jobs := round(skillsets.flows(name).up_to(head.revision).rows["jobs"].sum())):
        return Forecast(None, None, 0)
    costs = [choice.cost for choice in choices if choice.cost is not None]
    return Forecast(fmean(choice.outcome for choice in choices), fmean(costs) if costs else None, jobs)
