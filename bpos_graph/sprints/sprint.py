"""A sprint as the graph holds it: its plan, its options, and a log from which all else follows."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field

from bpos_graph.errors import NotFoundError
from bpos_graph.graph.values import from_properties, storable, to_properties
from bpos_graph.memory import arguments as check
from bpos_graph.memory.memory import Memory
from bpos_graph.memory.records import Summary, build
from bpos_graph.procedure.document import Form
from bpos_graph.sprints.blueprint import PlannedJob, PlannedSprint

Status = Literal["pending", "running", "checking", "waiting", "stopped", "finished", "partial", "replaced"]
UNFINISHED = ("running", "checking", "waiting", "stopped")


class Options(Form):
    """How a sprint is run. They are stored, so that `bpos resume` goes on in the same way."""

    review: bool = False
    budget: float | None = Field(default=None, gt=0)
    parallel: int = Field(default=4, gt=0, le=256)
    model: str | None = None
    pages: str = "pages"
    deliver: Literal["branch", "push", "pull_request"] = "branch"
    remote: str = "origin"
    temporal: str | None = None
    """The address of the Temporal server whose workers run the jobs."""


@dataclass(frozen=True)
class Event:
    """One thing that a sprint did. `name` is a planned job's, and `job` the id of one attempt at it."""

    kind: str
    at: datetime
    name: str | None = None
    job: str | None = None
    commit: str | None = None
    ticket: str | None = None
    branch: str | None = None
    url: str | None = None
    reason: str | None = None
    details: dict[str, Any] = field(default_factory=dict)


@dataclass
class Sprint:
    """Only the process that holds its goal's lock writes to it."""

    memory: Memory = field(repr=False)
    id: str
    goal: str
    repo: Path
    plan: PlannedSprint
    options: Options
    status: Status
    reason: str | None
    events: list[Event]

    @classmethod
    def read(cls, memory: Memory, id: str) -> Self:
        for node, events in memory.database.run("sprint", id=check.name("id", id, required=True)):
            own = from_properties(node)
            plan = PlannedSprint.model_validate(json.loads(own["plan"]))
            options = Options.model_validate({name: own[name] for name in Options.model_fields if name in own})
            log = [_event(from_properties(event)) for event in events]
            return cls(memory, id, own["goal"], Path(own["repo"]), plan, options, own["status"], own.get("reason"), log)
        raise NotFoundError(f"No sprint has the id {id!r}. `bpos sprint list` shows them.")

    @property
    def branch(self) -> str:
        return f"bpos/{self.id}"

    @property
    def base(self) -> str | None:
        return next((event.commit for event in self.log("begin")), None)

    @property
    def tip(self) -> str | None:
        """Its base, with all that has reached its branch."""
        return next((event.commit for event in reversed(self.log("begin", "commit")) if event.commit), None)

    @property
    def planned(self) -> list[PlannedJob]:
        """Those of the plan in order, and then any repairs."""
        return [*self.plan.in_order(), *(PlannedJob(**event.details["planned"]) for event in self.log("repair"))]

    @property
    def budget(self) -> float:
        return self.options.budget or self.plan.budget or sum(job.budget for job in self.plan.jobs)

    def log(self, *kinds: str, name: str | None = None) -> list[Event]:
        return [event for event in self.events if event.kind in kinds and name in (None, event.name)]

    def jobs(self) -> dict[str, Summary]:
        """Every attempt that has started, by its id."""
        rows = self.memory.database.run("jobs_by_id", ids=[event.job for event in self.log("job")])
        return {row["job"]["id"]: build(Summary, from_properties(row["job"])) for row in rows}

    def spent(self) -> float:
        return sum(job.cost or 0 for job in self.jobs().values())

    def note(self, *events: Event) -> None:
        """Add to the log, all or none."""
        stored = [
            self.memory.mask(vars(event)) | {"position": position}
            for position, event in enumerate(events, len(self.events) + 1)
        ]
        stored = [each | {"details": json.dumps(each["details"]) if each["details"] else None} for each in stored]
        self.memory.database.run("sprint_note", id=self.id, events=[to_properties(each) for each in stored])
        self.events += map(_event, stored)

    def save(self, status: Status, reason: str | None = None) -> None:
        """Say where it stands, and link the jobs that have started."""
        self.status, self.reason = status, self.memory.mask(reason)
        shown = {"status": status, "reason": storable(self.reason), "base": self.base, "commit": self.tip}
        jobs = [[event.job, event.name] for event in self.log("job")]
        self.memory.database.run("sprint_save", id=self.id, shown=shown, jobs=jobs)


def event(kind: str, **fields: Any) -> Event:
    """What has no field of its own goes in its details."""
    own = {name: fields.pop(name) for name in list(fields) if name in Event.__annotations__}
    return Event(kind, datetime.now(UTC), **own, details=fields)


def _event(stored: Mapping[str, Any]) -> Event:
    return build(Event, {**stored, "details": json.loads(stored.get("details") or "{}")})
