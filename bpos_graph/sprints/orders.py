"""Turn a planned job into an attempt at it, and send one back that doesn't fit with the others."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from bpos_graph.memory.arguments import labels
from bpos_graph.memory.result import Result
from bpos_graph.procedure.skillset import fingerprint
from bpos_graph.runner import jobs
from bpos_graph.runner.contract import Contract
from bpos_graph.runner.cutting import cut
from bpos_graph.runner.events import Watch
from bpos_graph.runner.instruments import fenced
from bpos_graph.sprints.board import Board, Card
from bpos_graph.sprints.sprint import Event, Sprint, event
from bpos_graph.sprints.stacking import stack

MOST_QUOTED = 6000


@dataclass(frozen=True)
class Order:
    """One attempt: a contract, on a base, under an id that makes running it twice harmless."""

    job: str
    base: str
    contract: Contract

    @classmethod
    def of(cls, noted: Event) -> Self:
        return cls(noted.job or "", noted.commit or "", Contract.of(noted.details["contract"]))


Worker = Callable[[Sprint, Order, Watch], object]
"""Takes an order as far as it will go. The watch raises to stop it."""


def here(sprint: Sprint, order: Order, watch: Watch) -> Result:
    return jobs.work(
        sprint.memory, order.job, order.contract, sprint.repo, order.base, sprint.repo / sprint.options.pages, watch
    )


def place(sprint: Sprint, board: Board, card: Card) -> None:
    """Raises Conflict if the jobs that it needs don't fit together."""
    tip = sprint.tip or ""
    tips = stack(sprint.repo, tip, (each for each in board.those("approved") if each.name in card.needs))
    base, contract = [tip, *tips.values()][-1], _contract(sprint, card).model_dump()
    returns = len(sprint.log("return", name=card.name))
    # The sprint's id is left out, so that an edited blueprint keeps the jobs that the edit doesn't touch.
    id = f"{card.name}-{fingerprint(sprint.goal, contract, base, returns)[:8]}"
    sprint.note(event("job", name=card.name, job=id, commit=base, ticket=card.planned.ticket, contract=contract))


def _contract(sprint: Sprint, card: Card) -> Contract:
    planned, options = card.planned, sprint.options
    terms: dict[str, Any] = {
        "review": planned.review or options.review,
        "model": options.model,
        "tags": [*labels(planned.tags), f"sprint={sprint.plan.name}"],
    }
    contract = jobs.settled(planned.contract(), terms, sprint.repo)
    if card.last is None:
        return contract
    returned = card.last.details
    tests = [command for command in dict.fromkeys([contract.test, returned.get("test")]) if command]
    parts = [
        f"An earlier attempt was sent back, since {card.last.reason}. Its edits are not in the files, and the other"
        " jobs' are. Make the change again, and keep their work working.",
        returned.get("output") and f"The failure:\n{fenced(returned['output'])}",
        f"The earlier attempt:\n{fenced(cut(Result.of(sprint.memory.job(card.last.job or '')).diff, MOST_QUOTED))}",
        returned.get("advice") and f"A person adds: {returned['advice']}",
    ]
    test = " && ".join(f"({command})" for command in tests) if len(tests) > 1 else next(iter(tests), None)
    return contract.model_copy(
        update={"test": test, "constraints": [*contract.constraints, "\n".join(filter(None, parts))]}
    )


def send_back(sprint: Sprint, card: Card, reason: str, after: list[str], **failure: str) -> None:
    """To the job the first time, and after that to a person. Neither is the route's doing, so nothing is learned."""
    job = sprint.memory.job(card.job.id if card.job else "")
    said: dict[str, Any] = {"name": card.name, "job": job.id, "reason": reason, "after": after, **failure}
    if not sprint.log("return", name=card.name):
        return sprint.note(event("return", **said))
    advice = "Refuse it to leave it out, or approve it with a reason that says how to try again"
    if job.status == "finished":
        job.hold(f"{reason}, even after a second attempt. {advice}", test_output=failure.get("output"))
    return sprint.note(event("stuck", **said, entries=len(job.entries)))


def hear_back(sprint: Sprint, card: Card) -> bool:
    """Give a stuck job another attempt if a person has approved it since."""
    if (stuck := card.last) is None:
        return False
    said = dict(stuck.details)
    for entry in sprint.memory.job(stuck.job or "").entries[said.pop("entries") :]:
        if entry.kind == "verdict" and entry.standing and entry.value:
            sprint.note(
                event("return", name=card.name, job=stuck.job, reason=stuck.reason, advice=entry.reason, **said)
            )
            return True
    return False
