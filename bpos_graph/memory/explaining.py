"""Say why a job took its route, and what made a link as thick as it is."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise

from bpos_graph.errors import NotFoundError
from bpos_graph.graph.database import Database
from bpos_graph.learning import Choice, Evidence
from bpos_graph.memory.arguments import labels
from bpos_graph.memory.job import Job
from bpos_graph.memory.learner import Changed, Learner, days
from bpos_graph.memory.ledger import Ledger, observation
from bpos_graph.memory.records import Observation
from bpos_graph.memory.routes import allowed_links, names_of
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
    return Explanation(job.id, chosen, runner_up, " ".join(_sentences(job, chosen, runner_up, learner.evidence)))


def _forecast(choice: Choice, doubt: float) -> Forecast:
    return Forecast(list(choice.route), choice.outcome, doubt, choice.cost)


def _sentences(job: Job, ours: Forecast, other: Forecast | None, evidence: Evidence) -> Iterator[str]:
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
        edited = [name for name, is_edited in zip(evidence.network.stages, evidence.edited(), strict=True) if is_edited]
        yield from _against(job, ours, other, [name for name in edited if name in ours.route])
        yield from _at_the_fork(job, ours, other, evidence)


def _against(job: Job, ours: Forecast, other: Forecast, edited: list[str]) -> Iterator[str]:
    worth = job.procedure.worth
    gain, saving = ours.outcome - other.outcome, ((other.cost or 0) - (ours.cost or 0)) / worth
    outcomes = f"Its forecast was {ours.outcome:.2f} and the runner-up's {other.outcome:.2f}"
    costs = f", at {dollars(ours.cost)} and {dollars(other.cost)}, with a good outcome worth {dollars(worth)}"
    yield f"{outcomes}{costs if abs(saving) >= 0.005 else ''}."
    if abs(gain + saving) < 0.005:
        yield "There was nothing to choose between them."
    elif gain + saving > 0:
        yield "It won by being cheaper." if saving > gain else "It won by being expected to end better."
    elif job.given["route"]:
        yield "The runner-up looked better."
    elif edited:
        yield f"The runner-up looked better, but {' and '.join(edited)} had changed and had yet to be tried."
    elif -(gain + saving) < 2 * (ours.doubt + other.doubt):
        yield "The runner-up looked better, but within the doubt, so this job went to find out."
    else:
        yield "The runner-up looked better, but a few jobs are sent elsewhere in case things have changed."


def _at_the_fork(job: Job, ours: Forecast, other: Forecast, evidence: Evidence) -> Iterator[str]:
    walks = [list(pairwise([START, *forecast.route, END])) for forecast in (ours, other)]
    links = next(pair for pair in zip(*walks, strict=False) if pair[0] != pair[1])
    places, at, context = [job.procedure.links.index(link) for link in links], days(job.at), labels(job.context)
    weights = evidence.weights(at)[places]
    yield (
        f"They part at {links[0][0]}, where the link to {links[0][1]} weighed {weights[0]:.2f}"
        f" and the link to {links[1][1]} {weights[1]:.2f}."
    )
    for label in context:
        there = evidence.weights(at, (label,))[places]
        if there[0] != there[1] and abs(there - weights).max() > 0.1:
            yield f"On jobs with {label} they weighed {there[0]:.2f} and {there[1]:.2f}."
    for (_, target), refused in zip(links, evidence.overruled()[places], strict=True):
        if refused:
            yield f"Reviewers had refused {refused} of the well-scored jobs that went on to {target}."


def influences(database: Database, ledger: Ledger, live: Learner, link: tuple[str, str], limit: int) -> list[Influence]:
    """Each effect is the weight today, less what it would be without that job."""
    skillset, now = live.skillset, days(datetime.now(UTC))
    if link not in skillset.links:
        advice = suggest(" → ".join(link), map(" → ".join, skillset.links))
        raise NotFoundError(f"{skillset.name} has no link {link[0]} → {link[1]}. {advice}")
    learner = Learner(database, skillset).restore(live.revision).advance(live.revision, saving=False)
    evidence, index = learner.evidence, skillset.links.index(link)
    weight = float(evidence.weights(now)[index])
    names = [names_of(skillset, name) for name in link]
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
