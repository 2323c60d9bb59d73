"""Lessons and proposals. Any token reads them, and a reviewer decides."""

from dataclasses import dataclass
from typing import Literal

from bpos_graph.lessons import gate, proposals
from bpos_graph.lessons.proposals import Proposal
from bpos_graph.memory import lessons
from bpos_graph.memory.lessons import Lesson
from bpos_graph.service import forms, wire
from bpos_graph.service.access import Reviewer, TheMemory
from bpos_graph.service.wire import Limit, Offset, Paged, Segment

api = wire.router("lessons")


@dataclass(frozen=True)
class Decided:
    """`note` says what it means for the pages."""

    proposal: Proposal
    note: str


@api.get("/lessons")
def list_lessons(
    memory: TheMemory,
    skillset: str | None = None,
    status: Literal["kept", "held", "promoted", "superseded", "rejected"] | None = None,
    page: str | None = None,
    after: Offset = 0,
    limit: Limit = 50,
) -> Paged[Lesson]:
    """The oldest first. A page's include those about all pages. The held ones wait for a person."""
    return wire.sliced(lessons.listed(memory, skillset, status, page), after, limit)


@api.get("/lessons/{id}")
def get_lesson(memory: TheMemory, id: Segment) -> Lesson:
    """With its sources, and the ids of those that it contradicts or supersedes."""
    return lessons.get(memory, id)


@api.post("/lessons/{id}/approve")
def approve_lesson(caller: Reviewer, memory: TheMemory, id: Segment, form: forms.Approval) -> Lesson:
    """Put it in use, superseding those that it contradicts. It comes back held if another contradiction is found."""
    return gate.approve_unasked(memory, id, caller.name, **form.given())


@api.post("/lessons/{id}/reject")
def reject_lesson(caller: Reviewer, memory: TheMemory, id: Segment, form: forms.Decision) -> Lesson:
    """Keep it out of every prompt from now on."""
    return lessons.reject(memory, id, caller.name, **form.given())


@api.get("/proposals")
def list_proposals(
    memory: TheMemory,
    skillset: str | None = None,
    status: Literal["open", "accepted", "rejected"] | None = None,
    after: Offset = 0,
    limit: Limit = 50,
) -> Paged[Proposal]:
    """The newest first."""
    return wire.sliced(proposals.listed(memory, skillset, status), after, limit)


@api.get("/proposals/{id}")
def get_proposal(memory: TheMemory, id: Segment) -> Proposal:
    """With its diff, and the ids of the lessons and jobs that it cites."""
    return proposals.get(memory, id)


@api.post("/proposals/{id}/accept")
def accept_proposal(caller: Reviewer, memory: TheMemory, id: Segment, form: forms.Form) -> Decided:
    """Record that it is accepted, within the stability budget. The service writes no files."""
    proposal = proposals.accept(memory, id, caller.name)
    return Decided(proposal, "It is in the pages." if proposal.written_at else proposals.UNWRITTEN)


@api.post("/proposals/{id}/reject")
def reject_proposal(caller: Reviewer, memory: TheMemory, id: Segment, form: forms.Form) -> Decided:
    """An accepted one can be rejected until its files are written."""
    return Decided(proposals.reject(memory, id, caller.name), "The pages stay as they are.")
