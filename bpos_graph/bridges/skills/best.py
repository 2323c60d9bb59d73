"""Today's best route, and the evidence for it in words."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from bpos_graph.graph.database import Database
from bpos_graph.learning import Choice
from bpos_graph.memory.learner import days
from bpos_graph.memory.skillsets import Skillsets
from bpos_graph.procedure.skillset import END, Skillset
from bpos_graph.wording import dollars

FEW_JOBS = 10


class Best(NamedTuple):
    skillset: Skillset
    route: tuple[str, ...]
    evidence: list[str]


def best(database: Database, name: str, labels: tuple[str, ...]) -> Best:
    """The route with the highest forecast outcome less cost. No draw is made, so none is tried for the sake of it."""
    learner, _ = Skillsets(database).current(name)
    skillset, evidence, today = learner.skillset, learner.evidence, days(datetime.now(UTC))
    route = tuple(_first_route(skillset))
    rows = database.run("outcomes_by_route", skillset=name, labels=list(labels))
    if not (total := sum(row["jobs"] for row in rows)):
        untried = "No job has an outcome yet, so there is no evidence for this route. It is the first in the pages."
        return Best(skillset, route, [untried])

    def value(choice: Choice) -> float:
        return choice.outcome - (choice.cost or 0) / skillset.worth

    found = evidence.compare(route, today, labels)
    if found.runner_up and value(found.runner_up) > value(found.chosen):
        found = evidence.compare(found.runner_up.route, today, labels)
    route = found.chosen.route
    ours = [row for row in rows if tuple(skillset.renamed.get(stage, stage) for stage in row["route"]) == route]
    jobs = sum(row["jobs"] for row in ours)
    mean = f", with a mean outcome of {sum(row['outcomes'] for row in ours) / jobs:.2f}" if jobs else ""
    lines = [f"Jobs with an outcome: {total:,}, of which {jobs:,} took this route{mean}."]
    if labels:
        lines.append(f"Jobs on this route with {', '.join(labels)}: {sum(row['labelled'] for row in ours):,}.")
    lines.append(f"Its forecast outcome, from 0 to 1, is {_forecast(found.chosen, found.chosen_doubt)}.")
    if other := found.runner_up:
        lines.append(f"The runner-up is {' → '.join(other.route)}: {_forecast(other, found.runner_up_doubt or 0)}.")
        if value(found.chosen) - value(other) < found.chosen_doubt + (found.runner_up_doubt or 0):
            lines.append("The difference is within the doubt.")
    else:
        lines.append("There is no other route to compare it with.")
    if jobs < FEW_JOBS:
        lines.append("That is too few jobs to rely on.")
    edited = [stage for stage, is_edited in zip(evidence.network.stages, evidence.edited(), strict=True) if is_edited]
    lines += [f"{stage} has changed since it last ran." for stage in edited if stage in route]
    return Best(skillset, route, lines)


def _first_route(skillset: Skillset) -> Iterator[str]:
    page = skillset.start[0]
    while page != END:
        yield skillset.stages_of(skillset.pages[page])[0].name
        page = skillset.pages[page].next[0]


def _forecast(choice: Choice, doubt: float) -> str:
    cost = "an unknown cost" if choice.cost is None else f"{dollars(choice.cost)} a job"
    return f"{choice.outcome:.2f} ± {doubt:.2f}, at {cost}"
