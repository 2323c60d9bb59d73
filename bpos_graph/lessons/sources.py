"""Find what there is to learn from, and set it out for the model that drafts."""

from collections.abc import Iterator
from dataclasses import dataclass

from bpos_graph.graph.values import from_properties
from bpos_graph.lessons.words import stances
from bpos_graph.memory import forgotten
from bpos_graph.memory.arguments import digest, labels
from bpos_graph.memory.job import Job
from bpos_graph.memory.lessons import Source
from bpos_graph.memory.memory import Memory
from bpos_graph.memory.records import build
from bpos_graph.runner.cutting import cut
from bpos_graph.runner.instruments import fenced
from bpos_graph.runner.jobs import is_ours
from bpos_graph.runner.walk import FAILED

REVERTER = "git revert"
"""Who signs a revert's refusal. Under a name of its own it outweighs a person's approval, and never replaces it."""
MOST_SHOWN = 3000


@dataclass(frozen=True)
class Material:
    """All that the model is shown of a source, but for the pages."""

    text: str
    labels: list[str]
    """Those that the model may choose from."""
    is_peoples: bool
    """Whether people wrote every word of it."""


def drawing_id(source: Source) -> str:
    return digest("draw", source.kind, source.job, source.entry)


def undrawn(memory: Memory, skillset: str | None = None, job: str | None = None) -> list[Source]:
    """Oldest first. A source has been drawn from once the job with its `drawing_id` has ended."""
    skillsets = [memory.skillset(skillset).name] if skillset else memory.skillsets()
    rows = memory.database.run("lesson_sources", skillsets=skillsets, job=job, failed=FAILED)
    found = {drawing_id(source): source for source in (build(Source, from_properties(row["source"])) for row in rows)}
    ended = {row["id"] for row in memory.database.run("lesson_drawn", ids=list(found))}
    return [source for id, source in found.items() if id not in ended]


def material(memory: Memory, job: Job, source: Source) -> Material | None:
    """None if what went wrong is unknown, or was forgotten."""
    if job.objective == forgotten.TEXT:
        return None
    contract = "\n".join([f"The job: {job.objective}", *(f"- {line}" for line in job.criteria + job.constraints)])
    contract, context = cut(contract, MOST_SHOWN), list(labels(job.context))
    if source.kind == "repair":
        return Material("\n\n".join(["A failure was repaired.", contract, *_repair(job)]), context, False)
    reason = next(entry.reason for entry in job.entries if entry.id == source.entry) or ""
    refusal = f"A job was refused: {cut(reason, MOST_SHOWN)}"
    if source.by != REVERTER and "via=import" not in job.tags and len(stances(reason)) > 1:
        # An agent, a planner or a program may have written any other job's contract and labels.
        if is_ours(job.runner) and not memory.database.run("job_sprints", job=job.id):
            return Material(f"{refusal}\n\n{contract}", context, True)
        return Material(refusal, [], True)
    work = _diff(job) or job.answer
    if not (work or stances(reason)):
        return None
    return Material("\n\n".join([refusal, contract, _shown("Its work", work or "")]), context, False)


def _repair(job: Job) -> Iterator[str]:
    outputs = [turn.prompt.partition(FAILED)[2] for turn in job.turns if turn.prompt and FAILED in turn.prompt]
    outputs += [entry.test_output for entry in job.entries if entry.tests == "failed" and entry.test_output]
    if outputs:  # A sprint's repair has CI's log in its contract instead.
        yield _shown("What failed", outputs[0])
    yield _shown("The work that passed", _diff(job) or job.answer or "")


def _diff(job: Job) -> str | None:
    return next((entry.diff for entry in reversed(job.entries) if entry.diff), None)


def _shown(title: str, text: str) -> str:
    return f"{title}:\n{fenced(cut(text, MOST_SHOWN))}"
