"""Run the job that plans a goal, and save its blueprint."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bpos_graph.errors import ConflictError, InputError, NotFoundError
from bpos_graph.memory.job import Job
from bpos_graph.memory.memory import Memory
from bpos_graph.memory.result import Result
from bpos_graph.procedure.document import read_text
from bpos_graph.procedure.skillset import fingerprint
from bpos_graph.runner import jobs
from bpos_graph.runner.events import Watch, unwatched
from bpos_graph.runner.readiness import plans, works
from bpos_graph.settings import settings
from bpos_graph.sprints.answers import as_yaml, blueprint_of
from bpos_graph.sprints.blueprint import MOST_TEXT


def plan(
    memory: Memory,
    goal: str,
    *,
    repo: Path | str = ".",
    pages: Path | str | None = None,
    skillset: str = "planning",
    constraints: Sequence[str] = (),
    watch: Watch = unwatched,
    **terms: Any,
) -> Result:
    """Run a planning job. If it is accepted, `blueprint_of(result.job)` is its blueprint. `terms` are a contract's."""
    if not goal.strip() or len(goal) > MOST_TEXT:
        raise InputError(f"The goal should be text of up to {MOST_TEXT:,} characters. Name a file for more detail.")
    folder = Path(pages or settings(Path(repo)).pages)
    skillsets = memory.sync(folder)
    if skillset not in [each.name for each in skillsets if plans(each)]:
        raise NotFoundError(
            f"{folder} has no skillset {skillset!r} with a page whose output is `blueprint`. "
            "`bpos init` adds `planning`, and leaves your other pages as they are."
        )
    if not (offered := [f"`{each.name}` ({each.description or 'undescribed'})" for each in skillsets if works(each)]):
        raise NotFoundError(f"{folder} has no skillset for the planned jobs. `bpos init` adds the shipped ones.")
    limits = [constraints] if isinstance(constraints, str) else list(constraints)
    limits.append(f"Each job's skillset is one of: {'; '.join(offered)}")
    return jobs.run(memory, goal, repo=repo, pages=folder, watch=watch, skillset=skillset, constraints=limits, **terms)


def claim(file: Path, force: bool) -> dict[str, str]:
    """Find out now whether a blueprint can go there. As a job's tags, the result tells whoever resumes it."""
    if file.is_dir() or not os.access(file if file.exists() else file.parent, os.W_OK):
        raise InputError(f"{file} can't be written. Name a file, in a folder that exists, with --output.")
    if file.exists() and not force:
        raise ConflictError(f"{file} is already there. Name another with --output, or replace it with --force.")
    return {"blueprint": str(file.resolve())} | ({"replaces": fingerprint(read_text(file))} if file.exists() else {})


def save(job: Job, claimed: dict[str, Any]) -> Path:
    """It replaces only the very text that it was told to."""
    file, text = Path(claimed["blueprint"]), as_yaml(blueprint_of(job))
    advice = f"Nothing is lost: `bpos plan --job {job.id} --output FILE` writes the blueprint."
    if file.exists() and (there := read_text(file)) != text and fingerprint(there) != claimed.get("replaces"):
        raise ConflictError(f"{file} has changed since planning began, so it was left as it is. {advice}")
    try:
        file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{file} can't be written ({error.strerror}). {advice}") from None
    return file
