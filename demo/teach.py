"""Write simulated lessons, the jobs that try them, and a proposal. The graph really chooses and weighs the lessons."""

import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from math import prod
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from acting import Acting, Task
from simulate import STORY, gate, pick_task

import bpos_graph as bpos
from bpos_graph.lessons import proposals, proposed_files
from bpos_graph.memory import lessons
from bpos_graph.memory.records import build
from bpos_graph.paths import SHIPPED
from bpos_graph.procedure.skillset import fingerprint

TAUGHT = "lessons-simulated"
REVIEWER = "simulated-reviewer-a"
APART = timedelta(hours=2)


def teach(memory: bpos.Memory, skillset: str = TAUGHT, jobs: int = 40) -> None:
    """The proposal comes last, so a skillset that has one is whole. One that was cut short gets what it lacks."""
    if proposals.listed(memory, skillset):
        return
    stories = {fingerprint(skillset, story["text"]): story for story in STORY["lessons"]}
    total = len(stories) + jobs
    with TemporaryDirectory() as temporary:
        folder = shutil.copytree(SHIPPED / "pages" / "coding", Path(temporary, "pages", skillset))
        memory.sync(folder, at=datetime.now(UTC) - APART * (total + 1))
        stored = memory.jobs(skillset, limit=total)
        origin = stored[-1].at if stored else datetime.now(UTC) - APART * total
        for number in range(max(len(stored) - 1, 0), total):
            random = Random(number)
            id = [*stories][number] if number < len(stories) else None
            job, task = start(memory, skillset, number, random, stories.get(id or ""), origin + APART * number)
            given = {each for position in range(len(job.route)) for each in job.lessons(position + 1)}
            chance = 0.5 * prod(stories.get(each, {}).get("times", 1) for each in given)
            verdict = act(Acting(job, task, random, not id and random.random() < chance, False, job.at))
            if id:
                learn(memory, job, verdict, id, stories)
        propose(memory, folder, next(iter(stories)))


def start(
    memory: bpos.Memory, skillset: str, number: int, random: Random, story: Any, at: datetime
) -> tuple[bpos.Job, Task]:
    task = pick_task(random)
    while story and task.path != story["path"]:
        task = pick_task(random)
    terms: dict[str, Any] = {"criteria": task.criteria, "context": {"repo": task.repo}, "tags": ["simulated"]}
    return memory.start(skillset, task.objective, seed=number, id=fingerprint(skillset, number), at=at, **terms), task


def act(acting: Acting) -> bpos.Observation:
    job = acting.job
    acting.walk()
    gate(acting, doubters=0)
    id, at = f"{job.id}-verdict", acting.clock + timedelta(minutes=20)
    if acting.is_good:
        return job.approve(REVIEWER, id=id, at=at)
    return job.refuse(REVIEWER, acting.task.flaw, id=id, at=at)


def learn(memory: bpos.Memory, job: bpos.Job, refusal: bpos.Observation, id: str, stories: dict[str, Any]) -> None:
    story = stories[id]
    lessons.add(
        memory,
        job.skillset,
        source=lessons.Source("refusal", refusal.at, REVIEWER, job.id, refusal.id),
        contradicts=[[*stories][story["against"]]] if "against" in story else [],
        id=id,
        at=refusal.at,
        **{name: value for name, value in story.items() if name not in ("path", "times", "against")},
    )


def propose(memory: bpos.Memory, folder: Path, lesson: str) -> None:
    skillset, story = memory.skillset(folder.name), STORY["proposal"]
    page, job = story["page"], lessons.get(memory, lesson).sources[0].job or ""
    cited = {"lessons": [lesson], "jobs": [job]}
    fields = {"id": fingerprint(skillset.name, page), "skillset": skillset.name, "version": skillset.version}
    fields |= {"kind": "page", "page": page, "target": f"{page}_2", "reason": story["reason"]}
    draft = build(proposals.Proposal, fields | cited | {"text": f"{skillset.pages[page].text}\n\n{story['adds']}"})
    texts = proposals.files(folder, skillset, draft)
    becomes = proposed_files.checked(folder, skillset.name, texts).version
    made = replace(draft, diff=proposed_files.diff(folder.parent.parent, texts), becomes=becomes)
    proposals.add(memory, made, job)
