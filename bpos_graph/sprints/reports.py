"""Goals and sprints as plain data, for the command's JSON, the service and the explorer."""

from dataclasses import dataclass
from datetime import datetime

from bpos_graph.graph.values import from_properties
from bpos_graph.memory.memory import Memory
from bpos_graph.memory.records import Summary, build
from bpos_graph.sprints.board import Board, State
from bpos_graph.sprints.sprint import Event, Sprint, Status


@dataclass(frozen=True)
class SprintLine:
    id: str
    name: str
    status: Status
    reason: str | None
    review: bool
    updated_at: datetime


@dataclass(frozen=True)
class Goal:
    id: str
    text: str
    repo: str
    at: datetime
    planned_by: str | None
    sprints: list[SprintLine]


@dataclass(frozen=True)
class JobLine:
    """`job` is the latest attempt at it."""

    name: str
    objective: str
    ticket: str | None
    after: list[str]
    state: State
    reason: str | None
    job: Summary | None


@dataclass(frozen=True)
class SprintReport:
    id: str
    goal: str
    name: str
    status: Status
    reason: str | None
    review: bool
    budget: float
    spent: float
    branch: str
    base: str | None
    commit: str | None
    jobs: list[JobLine]
    events: list[Event]


def goals(memory: Memory) -> list[Goal]:
    """The newest first."""
    found: dict[str, Goal] = {}
    for goal, sprint in memory.database.run("sprints", repo=None, goal=None):
        known = found.setdefault(goal["id"], build(Goal, from_properties(goal) | {"sprints": []}))
        known.sprints.append(build(SprintLine, from_properties(sprint)))
    return list(found.values())


def as_data(sprint: Sprint) -> SprintReport:
    board = Board.of(sprint)
    jobs = [
        JobLine(
            name, card.planned.objective, card.planned.ticket, card.planned.after, card.state, card.reason, card.job
        )
        for name, card in board.cards.items()
    ]
    named = sprint.id, sprint.goal, sprint.plan.name, sprint.status, sprint.reason, sprint.options.review
    return SprintReport(*named, sprint.budget, board.spent, sprint.branch, sprint.base, sprint.tip, jobs, sprint.events)
