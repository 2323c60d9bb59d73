"""Goals and sprints as plain data, for the command's JSON, the service and the explorer."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from neo4j import Record
from networkx import NetworkXException

from bpos_graph.errors import BposError, ConflictError, InputError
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
    states: dict[str, int] | None
    """How many of its jobs are in each state, where that was asked for."""


@dataclass(frozen=True)
class Goal:
    id: str
    text: str
    repo: str
    at: datetime
    planned_by: str | None
    imported: bool
    """It came from a ledger's file, and can't be resumed."""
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
    return _goals(memory.database.run("sprints", repo=None, goal=None))


def goal(memory: Memory, id: str) -> Goal:
    return _goals(memory.database.run("sprints", repo=None, goal=id))[0]


def progress(memory: Memory, offset: int, limit: int) -> list[Goal]:
    """Some of the goals, with their sprints' `states`."""
    found = _goals(memory.database.run("goal_page", offset=offset, limit=limit))
    return [replace(each, sprints=[_counted(memory, line) for line in each.sprints]) for each in found]


def read(memory: Memory, id: str) -> SprintReport:
    """A ledger's file may have brought a plan or a log that this release can't follow."""
    try:
        return as_data(Sprint.read(memory, id))
    except BposError:
        raise
    except (ValueError, LookupError, TypeError, NetworkXException) as error:
        raise ConflictError(f"Sprint {id} has a plan or a log that can't be read. Upgrade bpos-graph.") from error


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


def _goals(rows: Iterable[Record]) -> list[Goal]:
    found: dict[str, Goal] = {}
    for node, sprint in rows:
        own = from_properties(node)
        place = {"repo": own.get("repo") or f"imported from {own['imported_from']}", "imported": "repo" not in own}
        known = found.setdefault(own["id"], build(Goal, own | place | {"sprints": []}))
        known.sprints.append(build(SprintLine, from_properties(sprint)))
    return list(found.values())


def _counted(memory: Memory, line: SprintLine) -> SprintLine:
    """One that can't be read, or has just been edited away, mustn't hide the others."""
    with suppress(InputError):
        return replace(line, states=dict(Counter(job.state for job in read(memory, line.id).jobs)))
    return replace(line, states={})
