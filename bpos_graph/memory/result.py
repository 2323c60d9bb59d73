"""How a job ended, gathered for a person to read."""

from dataclasses import dataclass
from typing import Any, Self

from bpos_graph.memory.job import Job
from bpos_graph.memory.records import Link, Summary
from bpos_graph.procedure.skillset import END, START


@dataclass(frozen=True)
class Move:
    """A link's weight before something was observed, and after."""

    source: str
    target: str
    before: float
    after: float


@dataclass(frozen=True)
class Result:
    job: Job
    summary: Summary
    diff: str
    test_output: str | None
    findings: Any
    branch: str | None
    """Where its commit is, if it has one."""
    moves: list[Move]
    answer: str | None
    """The work of a job that changed no file."""

    @property
    def is_accepted(self) -> bool:
        """Whether it committed, or the gate let its answer through."""
        return bool(self.summary.commit) or (self.summary.gate == "commit" and not self.diff)

    @classmethod
    def of(cls, job: Job, moves: list[Move] | None = None) -> Self:
        entries = [entry for entry in reversed(job.entries) if not entry.retracted]

        def latest(name: str) -> Any:
            return next((getattr(entry, name) for entry in entries if getattr(entry, name)), None)

        reviewed = latest("diff") or "", latest("test_output"), latest("findings") or []
        return cls(job, job.summary, *reviewed, latest("branch"), moves or [], None if reviewed[0] else job.answer)


def moves(job: Job, before: list[Link], after: list[Link]) -> list[Move]:
    """For the links that a job walked."""
    walked = set(zip([START, *job.route], [*job.route, END], strict=True))
    was = {(link.source, link.target): link.weight for link in before}
    links = [link for link in after if (link.source, link.target) in walked & was.keys()]
    return [Move(link.source, link.target, was[link.source, link.target], link.weight) for link in links]
