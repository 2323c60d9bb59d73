"""Turn a planned job into an attempt at it, and send one back that doesn't fit with the others."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from posixpath import normpath
from typing import Any, Self

from bpos_graph.memory.arguments import labels
from bpos_graph.memory.result import Result
from bpos_graph.procedure.skillset import fingerprint
from bpos_graph.runner import jobs
from bpos_graph.runner.contract import Contract
from bpos_graph.runner.cutting import cut
from bpos_graph.runner.events import Watch
from bpos_graph.runner.git import find_commit
from bpos_graph.runner.instruments import fenced
from bpos_graph.sprints.board import Board, Card
from bpos_graph.sprints.sprint import Event, Sprint, event
from bpos_graph.sprints.stacking import changed, stack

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


Worker = Callable[[Sprint, Order, Watch], None]
"""Takes an order as far as it will go. The watch raises to stop it."""


def here(sprint: Sprint, order: Order, watch: Watch) -> None:
    jobs.work(
        sprint.memory, order.job, order.contract, sprint.repo, order.base, sprint.repo / sprint.options.pages, watch
    )


def place(sprint: Sprint, board: Board, card: Card) -> None:
    """Order a job that hasn't started, on today's options. Raises Conflict if those it needs don't fit together."""
    tip = sprint.tip or ""
    tips = stack(sprint.repo, tip, (each for each in board.those("approved") if each.name in card.needs))
    base, contract = [tip, *tips.values()][-1], _contract(sprint, board, card).model_dump()
    returns = len(sprint.log("return", name=card.name))
    # The sprint's id is left out, so that an edited blueprint keeps the jobs that the edit doesn't touch.
    ids = (f"{card.name}-{fingerprint(sprint.goal, contract, base, number)[:8]}" for number in count(returns))
    id = next(id for id in ids if not _is_foreign(sprint, id))
    if card.last is None or card.last.job != id:
        sprint.note(event("job", name=card.name, job=id, commit=base, ticket=card.planned.ticket, contract=contract))


def _is_foreign(sprint: Sprint, id: str) -> bool:
    """Whether the repo has a commit under this id from another database, which would be taken for the job's own."""
    is_committed = find_commit(sprint.repo, f"refs/bpos/commits/{id}")
    return bool(is_committed) and not sprint.memory.database.run("jobs_by_id", ids=[id])


def _contract(sprint: Sprint, board: Board, card: Card) -> Contract:
    planned, options = card.planned, sprint.options
    terms: dict[str, Any] = {
        "review": planned.review or options.review,
        "model": options.model,
        "tags": [*labels(planned.tags), f"sprint={sprint.plan.name}"],
        "constraints": [*planned.constraints, *_answers(sprint, board, card)],
    }
    contract = jobs.settled(planned.contract(), terms, sprint.repo)
    returns = sprint.log("return", name=card.name)
    return _again(sprint, contract, returns[-1]) if returns else contract


def _answers(sprint: Sprint, board: Board, card: Card) -> list[str]:
    """A job that changes no file hands on its answer instead."""
    awaited = {name: board.cards[name].job for name in card.needs if name in card.planned.after}
    answers = {name: sprint.memory.job(job.id).answer for name, job in awaited.items() if job and not job.commit}
    return [
        f"The job {name} answered:\n{fenced(cut(answer, MOST_QUOTED))}" for name, answer in answers.items() if answer
    ]


def _again(sprint: Sprint, contract: Contract, returned: Event) -> Contract:
    said, earlier = returned.details, Result.of(sprint.memory.job(returned.job or ""))
    parts = [
        f"An earlier attempt was sent back, since {returned.reason}. Its edits are not in the files, and the other"
        " jobs' are. Make the change again, and keep their work working.",
        said.get("output") and f"The failure:\n{fenced(said['output'])}",
        f"The earlier attempt:\n{fenced(cut(earlier.diff, MOST_QUOTED))}",
        said.get("advice") and f"A person adds: {said['advice']}",
    ]
    test, failing = contract.test, said.get("test")
    if failing and failing != test and not _names_work_of(sprint, failing, earlier.summary.commit or ""):
        test = f"({test}) && ({failing})" if test else failing
    constraints = [*contract.constraints, "\n".join(filter(None, parts))]
    return contract.model_copy(update={"test": test, "constraints": constraints})


def _names_work_of(sprint: Sprint, command: str, commit: str) -> bool:
    """As the job's own test, such a command couldn't start, or would seem tampered with. Landing still runs it."""
    ends = sprint.repo, f"{commit}^", commit
    paths = changed(*ends) | changed(*ends, "-t", "--diff-filter=A")
    names = paths | {path.rpartition("/")[2] for path in paths}
    return any(normpath(word) in names for word in re.findall(r"[\w./-]+", command))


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


def hear_back(sprint: Sprint, card: Card) -> None:
    """Give a stuck job another attempt if a person has approved it since."""
    if (stuck := card.last) is None:
        return
    said = dict(stuck.details)
    for entry in sprint.memory.job(stuck.job or "").entries[said.pop("entries") :]:
        if entry.kind == "verdict" and entry.standing and entry.value:
            sprint.note(
                event("return", name=card.name, job=stuck.job, reason=stuck.reason, advice=entry.reason, **said)
            )
            return
