"""Verdicts and retractions, with what each did to the weights and the commit."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from bpos_graph.errors import BposError, ConflictError, NotFoundError
from bpos_graph.memory import arguments as check
from bpos_graph.memory.job import Job
from bpos_graph.memory.memory import Memory
from bpos_graph.memory.records import Observation, Summary
from bpos_graph.memory.result import Move, Result, moves
from bpos_graph.runner.jobs import commit, is_ours
from bpos_graph.service import forms, wire
from bpos_graph.service.access import ForbiddenError, Reviewer, TheMemory, Writer
from bpos_graph.service.api.running import writable
from bpos_graph.service.wire import Segment

api = wire.router("reviewing")


@dataclass(frozen=True)
class Review:
    """`moves` has the links that the job walked, and `note` says where its commit is or what will make it."""

    observation: Observation
    moves: list[Move]
    summary: Summary
    note: str


@api.post("/jobs/{id}/refuse")
def refuse_job(caller: Reviewer, memory: TheMemory, id: Segment, form: forms.Reason) -> Review:
    """Say that the work is bad. The outcome is 0 while this stands."""
    job = _reviewable(memory, id)
    return _review(memory, job, partial(job.refuse, caller.name, **form.given()))


@api.post("/jobs/{id}/approve")
def approve_job(caller: Reviewer, memory: TheMemory, id: Segment, form: forms.Reason) -> Review:
    """Say that the work is good. A job of `bpos run` is also committed, if the service can reach its repo."""
    job = _reviewable(memory, id)
    return _review(memory, job, partial(job.approve, caller.name, **form.given()), commits=is_ours(job.runner))


@api.post("/observations/{id}/retract")
def retract_observation(caller: Writer, memory: TheMemory, id: Segment, form: forms.Reason) -> Review:
    """Remove an entry's effect at every date. What it superseded stands again. A runner can't retract a verdict."""
    for row in memory.database.run("entry_job", id=check.name("id", id, required=True)):
        job = writable(caller, memory.job(row["job"]))
        if caller.role == "runner" and any(entry.id == id and entry.kind == "verdict" for entry in job.entries):
            raise ForbiddenError("A runner can't retract a person's verdict. Ask a reviewer.")
        return _review(memory, job, partial(job.retract, id, caller.name, **form.given()))
    raise NotFoundError(f"No observation has the id {id!r}. A job's entries list them.")


def _reviewable(memory: Memory, id: str) -> Job:
    job = memory.job(id)
    if is_ours(job.runner) and job.status == "running":
        raise ConflictError(f"Job {id} hasn't finished. Review it when it has.")
    return job


def _review(memory: Memory, job: Job, write: Callable[[], Observation], commits: bool = False) -> Review:
    before, observation, obstacle = memory.weights(job.skillset), write(), ""
    if commits:
        try:
            commit(job)
        except NotFoundError:
            obstacle = "This service can't reach its work. "
        except (BposError, OSError) as error:
            obstacle = f"This service couldn't commit it: {str(error).rstrip('.')}. "
    result = Result.of(job, moves(job, before, memory.weights(job.skillset)))
    return Review(observation, result.moves, result.summary, _note(result, obstacle))


def _note(result: Result, obstacle: str) -> str:
    job = result.summary
    if job.commit and job.verdict == "refused":
        return f"Its commit {job.commit[:12]} stays in git. Revert it if it was merged."
    if job.commit:
        return f"Its work is commit {job.commit[:12]}{f', on the branch {result.branch}' if result.branch else ''}."
    if job.verdict == "refused":
        return "Nothing is committed while a refusal stands."
    if job.awaits == "person":
        return "It is held until a person approves or refuses it."
    if job.awaits == "runner":
        verb = "finish" if job.status == "running" else "commit"
        if is_ours(result.job.runner):
            return f"{obstacle}To {verb} it, run `bpos resume {job.id}` in {job.repo}, where it ran."
        return f"It now waits for its own runner to {verb} it."
    return "Any commit is for its own runner to make." if result.diff else "It has no changes to commit."
