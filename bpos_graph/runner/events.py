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
    is_resumed: bool
    is_dirty: bool
    """The working copy has changes that the job won't see."""


@dataclass(frozen=True)
class Checked:
    instrument: str
    ran: Ran


Event = Started | Agent | Turn | Checked
"""An agent is reported as its stage begins, and a turn once it is recorded."""
Watch = Callable[[Event], None]


def unwatched(event: Event) -> None:
    pass
