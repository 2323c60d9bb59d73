"""What a running job tells whoever is watching."""

from collections.abc import Callable
from dataclasses import dataclass

from bpos_graph.memory.job import Job
from bpos_graph.memory.records import Agent, Turn
from bpos_graph.runner.sandbox import Ran


@dataclass(frozen=True)
class Started:
    job: Job
    model: str | None
    unseen: list[str]
    """The working copy's uncommitted files, which the job won't see."""


@dataclass(frozen=True)
class Checked:
    instrument: str
    ran: Ran


@dataclass(frozen=True)
class Judging:
    """The route is walked. What follows runs on a clean checkout of its edits."""


@dataclass(frozen=True)
class Waiting:
    """A job that was sent to a worker has no turn to show."""

    why: str


Event = Waiting | Started | Judging | Agent | Turn | Checked
"""An agent is reported as its stage begins, and a turn once it is recorded."""
Watch = Callable[[Event], None]


def unwatched(*news: object) -> None:
    pass
