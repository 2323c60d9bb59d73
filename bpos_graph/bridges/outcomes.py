"""Record what became known of jobs after they ended: a result from CI, or a revert."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from bpos_graph.bridges.reports import Report, Revert, Work
from bpos_graph.errors import ConflictError, InputError
from bpos_graph.lessons.sources import REVERTER
from bpos_graph.memory import arguments as check
from bpos_graph.memory.job import Job
from bpos_graph.memory.memory import Memory
from bpos_graph.memory.records import Observation
from bpos_graph.memory.result import Move, moves
from bpos_graph.runner.jobs import is_ours

_FOR_A_PERSON = ("it edits the tests", "fewer tests", "it changes what only a person", "it breaks the policy")
"""The gate's reasons that passing tests don't answer."""


@dataclass(frozen=True)
class Change:
    """What a report did to one job. With nothing `added`, it was known already or the job has an `obstacle`."""

    job: str
    skillset: str
    added: list[Observation]
    obstacle: str | None
    outcome: float | None
    moves: list[Move]


def apply(memory: Memory, report: Report, by: str, allow: Callable[[Job], None] = lambda job: None) -> list[Change]:
    """`allow` raises a ConflictError for a job that this caller may not write to."""
    check.number("score", report.score, most=1)
    writes: list[tuple[Job, Callable[[Job], None]]] = []
    if report.job is not None or report.work:
        if report.score is None and report.tests is None and report.compiled is not False:
            raise InputError("There is no result to record. Give a score or tests, or say that it didn't compile.")
        jobs = [memory.find(report.job)] if report.job is not None else _jobs(memory, report.work or Work())
        writes += [(job, partial(_observe, report, by)) for job in jobs]
    histories: dict[str, list[Revert]] = {}
    for revert in report.reverts:
        check.past("a revert's date", revert.at)
        for job in _jobs(memory, revert.work):
            histories.setdefault(job.id, []).append(revert)
    writes += [(memory.job(id), partial(_follow, reverts)) for id, reverts in histories.items()]

    changes = []
    for job, write in writes:
        before, known, obstacle = memory.weights(job.skillset), len(job.entries), None
        try:
            allow(job)
            if is_ours(job.runner) and job.status == "running":
                raise ConflictError(f"Job {job.id} hasn't finished. Let it, or run `bpos resume {job.id}`.")
            write(job)
        except ConflictError as error:
            if report.job is not None:
                raise
            obstacle = str(error)
        added = job.entries[known:]
        moved = moves(job, before, memory.weights(job.skillset)) if added else []
        changes.append(Change(job.id, job.skillset, added, obstacle, job.outcome, moved))
    return changes


def _jobs(memory: Memory, work: Work) -> list[Job]:
    stored = [row["id"] for row in memory.database.run("jobs_of_commits", commits=work.commits)]
    jobs = []
    for id in dict.fromkeys([*work.jobs, *stored]):
        with suppress(InputError):  # A trailer may name a job of another memory, or hold anything at all.
            jobs.append(memory.job(id))
    return jobs


def _observe(report: Report, by: str, job: Job) -> None:
    """The ledger knows a repeat only of its last result, and a pipeline that is run again may repeat several."""
    if report.tests != "failed" and report.compiled is not False:
        _check_is_evidence(report, job)
    said = report.model_dump(include={"score", "tests", "compiled"}, exclude_none=True)

    def says_so(record: object) -> bool:
        return all(getattr(record, name) == value for name, value in said.items())

    if not (says_so(job.summary) and any(says_so(each) and each.by == by for each in job.observations)):
        job.observe(**said, by=by)


def _check_is_evidence(report: Report, job: Job) -> None:
    """An agent over MCP writes its own commits, so a green run may be of later work, or of tests that it weakened."""
    judged = next((entry for entry in job.entries if entry.gate), None)
    if judged is None or "mcp" not in (job.runner or {}):
        return
    if report.job is None and (judged.tests == "failed" or judged.compiled is False):
        raise ConflictError(f"Job {job.id} ended badly. Later work needs a job of its own.")
    summary = job.summary
    if report.score is None and not summary.verdict and (summary.gate_reason or "").startswith(_FOR_A_PERSON):
        raise ConflictError(f"Job {job.id} needs a person, since {summary.gate_reason}. See `bpos review`.")


def _follow(reverts: list[Revert], job: Job) -> None:
    """A revert's refusal has an id that follows from the revert, so one that was retracted is never made again."""
    entries, refusal = {entry.id: entry for entry in job.entries}, None
    for revert in reverts:
        if revert.undoes and not refusal:
            id = f"revert-{check.digest(job.id, revert.key)}"
            reason = f"Reverted by {revert.commit[:12]}"
            refusal = entries.get(id) or job.refuse(REVERTER, reason, id=id, at=revert.at)
        elif refusal and not revert.undoes:
            if not refusal.retracted:
                job.retract(refusal.id, REVERTER, f"Restored by {revert.commit[:12]}", at=revert.at)
            refusal = None
