"""Write five weeks of simulated jobs. The graph really chooses their routes; story.yaml decides how they end.

Run as a script, it fills the database that `bpos.connect()` finds. explore.py fills the demo's own.
"""

import json
import shutil
import sys
from datetime import UTC, datetime, timedelta
from math import prod
from pathlib import Path
from random import Random
from string import Template
from tempfile import TemporaryDirectory

import yaml
from acting import Acting, Task
from rich.progress import track

import bpos_graph as bpos
from bpos_graph.paths import SHIPPED
from bpos_graph.procedure.skillset import fingerprint
from bpos_graph.runner.gate import observe, reason_to_hold

SKILLSET = "coding-simulated"
STORY = yaml.safe_load(Path(__file__).with_name("story.yaml").read_text())
SPAN = timedelta(weeks=5)
UNREVIEWED = 0.08
"""The share of the jobs, at the end, that no reviewer has got to."""


def simulate(memory: bpos.Memory, skillset: str = SKILLSET, jobs: int = 300, seed: int = 10) -> None:
    """Each job follows from the seed and its number, and each write has an id, so a rerun only adds what is missing."""
    seconds = sorted(Random(seed).sample(range(int(SPAN.total_seconds())), jobs))
    offsets = [timedelta(seconds=each) for each in seconds]
    stored = memory.jobs(skillset, tag="simulated", limit=jobs) if skillset in memory.skillsets() else []
    if len(stored) == jobs and stored[0].status != "running":
        return
    latest = max(len(stored) - 1, 0)
    origin = stored[0].at - offsets[latest] if stored else datetime.now(UTC) - SPAN - timedelta(hours=2)
    edited_at = round(jobs * STORY["edit"]["after"])
    for number in track(range(latest, jobs), "Simulating", transient=True, disable=not sys.stdout.isatty()):
        random, at = Random(f"{seed} {number}"), origin + offsets[number]
        if number in (0, edited_at):
            sync(memory, skillset, number == edited_at, at)
        task = pick_task(random)
        job = memory.start(
            skillset,
            task.objective,
            criteria=task.criteria,
            constraints=["Add no dependency"],
            context={"repo": task.repo},
            tags=["simulated"],
            seed=random.getrandbits(32),
            id=fingerprint(skillset, number),
            at=at,
        )
        is_good = random.random() < chance(job.route, task.repo, number >= edited_at)
        is_hidden = not is_good and random.random() < (0.9 if STORY["fools_the_judge"]["stage"] in job.route else 0.1)
        is_caught = not (is_good or is_hidden) and random.random() < 0.7
        acting = Acting(job, task, random, is_good, is_caught, at)
        if not is_good and random.random() < 0.05:
            job.fail(acting.stumble(), id=f"{job.id}-failure", at=acting.clock)
            continue
        acting.walk()
        is_held = gate(acting, doubters=2 if is_caught else int(random.random() < 0.04 if is_good else not is_hidden))
        if number == jobs * 2 // 3:
            refuse_by_mistake(job, acting.clock)
        if number < jobs * (1 - UNREVIEWED) and (is_held or is_hidden or random.random() < 0.45):
            review(acting, is_held)


def sync(memory: bpos.Memory, skillset: str, is_edited: bool, at: datetime) -> None:
    with TemporaryDirectory() as temporary:
        folder = shutil.copytree(SHIPPED / "pages" / "coding", Path(temporary, skillset))
        head, page = folder / "skillset.md", folder / f"{STORY['edit']['page']}.md"
        head.write_text(head.read_text().replace("description: ", "description: Simulated jobs, run by no model. ", 1))
        if is_edited:
            page.write_text(f"{page.read_text()}\n{STORY['edit']['text']}\n")
        memory.sync(folder, at=at)


def pick_task(random: Random) -> Task:
    fields = dict(random.choice(STORY["tasks"]))
    subject = random.choice(fields.pop("each"))
    return Task(**json.loads(Template(json.dumps(fields)).substitute(it=subject)))


def chance(route: list[str], repo: str, is_edited: bool) -> float:
    world, edit, fool = STORY["repos"][repo], STORY["edit"], STORY["fools_the_judge"]
    names = {*route, *(stage.partition("@")[0] for stage in route)}
    factors = [*world["times"].items(), (fool["stage"], fool["times"])]
    factors += [(edit["page"], edit["times"][repo])] * is_edited
    return float(min(world["chance"] * prod(factor for name, factor in factors if name in names), 0.97))


def gate(acting: Acting, doubters: int) -> bool:
    """Observe the job as the runner's gate would, and say whether it is held for a person."""
    job, judgement = acting.job, acting.judge(doubters)
    reason = reason_to_hold(judgement)
    commit = None if reason else fingerprint(job.id)
    observe(job, judgement, reason, commit=commit, id=f"{job.id}-score", at=acting.clock)
    return reason is not None


def review(acting: Acting, is_held: bool) -> None:
    job, random, harsh = acting.job, acting.random, STORY["harsh"]
    [by] = random.choices(list(STORY["reviewers"]), STORY["reviewers"].values())
    id, at = f"{job.id}-verdict", acting.clock + timedelta(minutes=random.randint(15, 90))
    if not acting.is_good:
        job.refuse(by, acting.task.flaw, id=id, at=at)
    elif by == harsh["reviewer"] and random.random() < harsh["refuses"]:
        job.refuse(by, random.choice(harsh["reasons"]), id=id, at=at)
    else:
        job.approve(by, id=id, at=at)
        if is_held:
            job.committed(fingerprint(job.id), f"bpos/{job.id}", id=f"{job.id}-commit", at=at)


def refuse_by_mistake(job: bpos.Job, at: datetime) -> None:
    by, later = "simulated-reviewer-b", timedelta(minutes=5)
    refusal = job.refuse(by, "It breaks the export", id=f"{job.id}-mistake", at=at + later)
    job.retract(refusal.id, by, "That was another job", id=f"{job.id}-retraction", at=at + 2 * later)


if __name__ == "__main__":
    try:
        with bpos.connect() as connected:
            simulate(connected)
    except bpos.BposError as error:
        sys.exit(str(error))
    print(f"The skillset {SKILLSET} holds five weeks of simulated jobs.")
