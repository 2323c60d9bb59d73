"""What a runner calls, from a job's start to its commit."""

from copy import copy
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, Self

from bpos_graph.errors import InputError
from bpos_graph.memory.agents import stage_agent
from bpos_graph.memory.arguments import Scalar
from bpos_graph.memory.job import Job
from bpos_graph.memory.memory import Memory
from bpos_graph.memory.recent import Recent
from bpos_graph.memory.records import Agent, Observation, Prediction, Turn
from bpos_graph.runner.jobs import OUR_KEYS, is_ours
from bpos_graph.service import forms, wire
from bpos_graph.service.access import ForbiddenError, Runner, TheMemory, Viewer
from bpos_graph.service.tokens import Caller
from bpos_graph.service.wire import Segment

api = wire.router("running")
_recent = Recent()


@dataclass(frozen=True)
class Started:
    """What never changes about a job. `version` is its skillset's."""

    id: str
    skillset: str
    objective: str
    criteria: list[str]
    constraints: list[str]
    context: dict[str, Scalar]
    tags: dict[str, Scalar] | list[str]
    runner: dict[str, Any] | None
    route: list[str]
    prediction: Prediction
    at: datetime
    version: str

    @classmethod
    def of(cls, job: Job) -> Self:
        same = {field.name: getattr(job, field.name) for field in fields(cls) if field.name != "version"}
        return cls(**same, version=job.procedure.version)


@api.post("/jobs")
def start_job(caller: Runner, memory: TheMemory, form: forms.Start) -> Started:
    """Choose a route and forecast it."""
    # An approval runs git in such a job's repo, and `bpos resume` runs its contract's commands.
    if is_ours(form.runner):
        raise ForbiddenError(f"Only `bpos run` may give runner all of {', '.join(OUR_KEYS)}. Rename one of them.")
    return Started.of(_recent.keep(memory, memory.start(**form.given())))


@api.get("/jobs/{id}/agents/next")
def next_agent(caller: Viewer, memory: TheMemory, id: Segment) -> Agent | None:
    """The agent of the first stage without an answer, or null when there is none."""
    return next(copy(_recent.get(memory, id)).agents, None)


@api.get("/jobs/{id}/agents/{position}")
def get_agent(caller: Viewer, memory: TheMemory, id: Segment, position: int) -> Agent:
    """The agent of one step, counted from 1, whether or not it has answered."""
    return copy(_recent.get(memory, id)).agent(position)


@api.post("/jobs/{id}/graders")
def begin_judging(caller: Runner, memory: TheMemory, id: Segment) -> list[Agent]:
    """The judge's two agents. Their turns go in a step after the route's."""
    return writable(caller, _recent.get(memory, id)).graders()


@api.post("/jobs/{id}/turns")
def record_turn(caller: Runner, memory: TheMemory, id: Segment, form: forms.Record) -> Turn:
    """Keep one exchange with a model."""
    job = writable(caller, _recent.get(memory, id))
    if form.position > (judging := len(job.route) + 1):
        raise InputError(f"position should be from 1 to {judging - 1}, or {judging} for the judge.")
    is_judge = form.position == judging
    agent = job.graders()[form.grader - 1] if is_judge else stage_agent(job, form.position, {}, recalls=False)
    return job.record(agent, **form.given("position", "grader"))


@api.post("/jobs/{id}/observe")
def observe_job(caller: Runner, memory: TheMemory, id: Segment, form: forms.Observe) -> Observation:
    """Say how the job ended."""
    return _ending(caller, memory, id).observe(**form.given(), by=caller.name)


@api.post("/jobs/{id}/hold")
def hold_job(caller: Runner, memory: TheMemory, id: Segment, form: forms.Hold) -> Observation:
    """Send the job to a person without a score. This teaches nothing."""
    return _ending(caller, memory, id).hold(**form.given())


@api.post("/jobs/{id}/fail")
def fail_job(caller: Runner, memory: TheMemory, id: Segment, form: forms.Fail) -> Observation:
    """End the job early, with a 0 for the links up to the last stage reached."""
    job = _ending(caller, memory, id)
    if form.in_next_stage:
        next(job.agents, None)
    return job.fail(**form.given("in_next_stage"))


@api.post("/jobs/{id}/abandon")
def abandon_job(caller: Runner, memory: TheMemory, id: Segment, form: forms.Reason) -> Observation:
    """End the job early, and learn nothing from it."""
    job = _ending(caller, memory, id)
    if caller.role == "runner" and job.summary.verdict:
        raise ForbiddenError(f"Job {id} has a person's verdict, which abandoning it would undo. Ask an admin.")
    return job.abandon(**form.given())


@api.post("/jobs/{id}/committed")
def note_commit(caller: Runner, memory: TheMemory, id: Segment, form: forms.Commit) -> Observation:
    """Note the commit that holds the job's work."""
    return _ending(caller, memory, id).committed(**form.given())


def writable(caller: Caller, job: Job) -> Job:
    """What is recorded of a job of `bpos run` becomes edits and commits on the machine that ran it."""
    if caller.role == "runner" and is_ours(job.runner):
        raise ForbiddenError(f"Job {job.id} belongs to `bpos run`, so no other runner may write to it. Start your own.")
    return job


def _ending(caller: Caller, memory: Memory, id: str) -> Job:
    return writable(caller, _recent.pop(memory, id))
