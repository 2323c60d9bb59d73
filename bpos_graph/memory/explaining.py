"""Say why a job took its route, and what made a link as thick as it is."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise

from bpos_graph.errors import NotFoundError
from bpos_graph.graph.database import Database
from bpos_graph.learning import Choice
from bpos_graph.memory.arguments import labels
from bpos_graph.memory.job import Job
from bpos_graph.memory.learner import Changed, Learner, days
from bpos_graph.memory.ledger import Ledger, observation
from bpos_graph.memory.records import Observation
from bpos_graph.memory.routes import allowed_links
from bpos_graph.memory.standing import Standing
from bpos_graph.procedure.skillset import END, START
from bpos_graph.wording import dollars, suggest

MOST_JOBS_READ = 2000


@dataclass(frozen=True)
class Forecast:
    route: list[str]
    outcome: float
    doubt: float
    """The standard deviation of the forecast outcome."""
    cost: float | None


@dataclass(frozen=True)
class Explanation:
    """A job's route beside the best other one, on the evidence that there was when it started."""

    job: str
    chosen: Forecast
    runner_up: Forecast | None
    text: str


@dataclass(frozen=True)
class Influence:
    """How much higher a link's weight is for one job, and the observation that decided that job's outcome."""

    effect: float
    outcome: float
    objective: str
    observation: Observation


def explain_route(database: Database, job: Job) -> Explanation:
    learner = Learner(database, job.procedure).restore(job.revision).advance(job.revision, saving=False)
    allowed = allowed_links(job.procedure, job.given["require"], job.given["avoid"])
    ours, our_doubt, other, other_doubt = learner.evidence.compare(
        job.route, days(job.at), labels(job.context), allowed
    )
    chosen, runner_up = _forecast(ours, our_doubt), _forecast(other, other_doubt or 0) if other else None
    weights = dict(zip(job.procedure.links, learner.evidence.weights(days(job.at)).tolist(), strict=True))
    return Explanation(job.id, chosen, runner_up, " ".join(_sentences(job, chosen, runner_up, weights)))


def _forecast(choice: Choice, doubt: float) -> Forecast:
    return Forecast(list(choice.route), choice.outcome, doubt, choice.cost)


def _sentences(
    job: Job, ours: Forecast, other: Forecast | None, weights: dict[tuple[str, str], float]
) -> Iterator[str]:
    if job.given["route"]:
        yield "Its caller gave the route, so nothing was chosen."
    for verb, names in (("required", job.given["require"]), ("ruled out", job.given["avoid"])):
        if names:
            yield f"Its caller {verb} {', '.join(names)}."
    if other is None:
        yield "There was no other route."
    elif not job.revision:
        yield "No job had ended yet, so every route was as good a guess as any other."
    else:
        yield from _against(ours, other, job.procedure.worth, was_chosen=not job.given["route"])
        links = [list(pairwise([START, *forecast.route, END])) for forecast in (ours, other)]
        fork, other_fork = next(pair for pair in zip(*links, strict=False) if pair[0] != pair[1])
        yield (
            f"They part at {fork[0]}, where the link to {fork[1]} weighed {weights[fork]:.2f}"
            f" and the link to {other_fork[1]} {weights[other_fork]:.2f}."
        )


def _against(ours: Forecast, other: Forecast, worth: float, was_chosen: bool) -> Iterator[str]:
    gain, saving = ours.outcome - other.outcome, (other.cost or 0) - (ours.cost or 0)
    lead, outcomes = gain + saving / worth, f"{ours.outcome:.2f} against {other.outcome:.2f}"
    costs = f"{dollars(ours.cost)} against {dollars(other.cost)}"
    if abs(lead) < 0.005:
        yield f"There was nothing to choose between it and the runner-up ({outcomes})."
    elif lead > 0 and gain > 0:
        yield f"It was expected to end better than the runner-up ({outcomes})."
    elif lead > 0:
        yield f"It was cheaper ({costs}), which made up for its forecast ({outcomes}) at a worth of {dollars(worth)}."
    else:
        yield f"Another route looked better ({outcomes}{f', and {costs}' if saving < 0 else ''})."
        if was_chosen and -lead < 2 * (ours.doubt + other.doubt):
            yield "That gap was within the doubt, so this job went to find out."
        elif was_chosen:
            yield "This job was one of the few that are sent elsewhere, in case things have changed."


def influences(database: Database, ledger: Ledger, live: Learner, link: tuple[str, str], limit: int) -> list[Influence]:
    """Each effect is the weight today, less what it would be without that job."""
    skillset, now = live.skillset, days(datetime.now(UTC))
    if link not in skillset.links:
        advice = suggest(" → ".join(link), map(" → ".join, skillset.links))
        raise NotFoundError(f"{skillset.name} has no link {link[0]} → {link[1]}. {advice}")
    learner = Learner(database, skillset).restore(live.revision).advance(live.revision, saving=False)
    evidence, index = learner.evidence, skillset.links.index(link)
    weight = float(evidence.weights(now)[index])
    names = [[name, *(former for former, today in skillset.renamed.items() if today == name)] for name in link]
    rows = database.run("walked", skillset=skillset.name, names=names, until=learner.revision, limit=MOST_JOBS_READ)
    objectives = {row["id"]: row["objective"] for row in rows}
    trails = learner.renamed(Changed(*row[:4]).trail() for row in rows)
    trails = [trail for trail in trails if link in pairwise(trail.stages)]
    trails.sort(key=lambda trail: -abs(trail.outcome - weight) * 2 ** (min(trail.at - now, 0) / skillset.half_life))
    found = []
    for trail in trails[:limit]:
        evidence.remove([trail])
        effect = weight - float(evidence.weights(now)[index])
        evidence.add([trail])
        if deciding := Standing.of(ledger.entries(trail.job)).deciding:
            found.append(Influence(effect, trail.outcome, objectives[trail.job], observation(trail.job, deciding)))
    return sorted(found, key=lambda influence: -abs(influence.effect))
