"""Where each of a sprint's jobs stands. It follows from the log and the jobs, so a kill loses none of it."""

from dataclasses import dataclass
from typing import Literal, Self

from bpos_graph.memory.records import Summary
from bpos_graph.sprints.blueprint import PlannedJob
from bpos_graph.sprints.sprint import Event, Sprint

State = Literal["blocked", "ready", "running", "held", "stuck", "approved", "landed", "refused", "failed", "skipped"]
GOOD = ("approved", "landed")
LEFT_OUT = ("refused", "failed", "skipped")


@dataclass(frozen=True)
class Card:
    planned: PlannedJob
    needs: list[str]
    """Every job whose work it starts from, however indirectly, in order."""
    state: State
    reason: str | None
    job: Summary | None
    """Its latest attempt."""
    last: Event | None

    @property
    def name(self) -> str:
        return self.planned.name


@dataclass(frozen=True)
class Board:
    cards: dict[str, Card]
    spent: float
    """On all attempts, as far as it is known."""
    attempts: int

    @classmethod
    def of(cls, sprint: Sprint) -> Self:
        jobs, cards = sprint.jobs(), dict[str, Card]()
        for planned in sprint.planned:
            log = sprint.log("job", "return", "stuck", "commit", name=planned.name)
            direct = {*planned.after, *(name for event in log for name in event.details.get("after", []))}
            needed = direct.union(*(cards[name].needs for name in direct if name in cards))
            needs, last = [card for name, card in cards.items() if name in needed], log[-1] if log else None
            job = jobs.get(last.job or "") if last and last.kind != "return" else None
            cards[planned.name] = Card(planned, [card.name for card in needs], *_state(last, job, needs), job, last)
        return cls(cards, sum(job.cost or 0 for job in jobs.values()), len(jobs))

    def those(self, *states: str) -> list[Card]:
        return [card for card in self.cards.values() if card.state in states]


def _state(last: Event | None, job: Summary | None, needs: list[Card]) -> tuple[State, str | None]:
    """The first that applies wins."""
    if last and last.kind == "commit":
        return "landed", "a person refused it after it landed" if job and job.verdict == "refused" else None
    if job and job.verdict == "refused":
        return "refused", "a person refused it"
    if job and job.status == "abandoned":
        return "failed", "it was abandoned"
    if lost := next((card for card in needs if card.state in LEFT_OUT), None):
        return "skipped", f"it needs {lost.name}"
    if job is None and (awaited := [card.name for card in needs if card.state not in GOOD]):
        return "blocked", f"it waits for {', '.join(awaited)}"
    if last is None or last.kind == "return":
        return "ready", last.reason if last else None
    if last.kind == "stuck":
        return "stuck", last.reason
    if job is None or job.status == "running" or job.awaits == "runner":
        return "running", None
    if job.awaits == "person":
        return "held", job.gate_reason
    if job.verdict == "approved" or job.gate == "commit":
        return "approved", None
    return "failed", job.reason
