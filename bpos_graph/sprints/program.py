"""A goal's sprints, one after another."""

import json
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from bpos_graph.errors import BposError, ConflictError, InputError, NotFoundError
from bpos_graph.graph.values import to_properties
from bpos_graph.memory.memory import Memory
from bpos_graph.procedure.skillset import fingerprint
from bpos_graph.runner.events import unwatched
from bpos_graph.runner.git import find_commit, head, is_ancestor, repo_root, set_ref
from bpos_graph.runner.locks import BusyError, alone
from bpos_graph.settings import settings
from bpos_graph.sprints import delivery, orders
from bpos_graph.sprints.blueprint import Blueprint
from bpos_graph.sprints.board import LEFT_OUT, Board
from bpos_graph.sprints.driver import Driver, Watch
from bpos_graph.sprints.readiness import check_jobs
from bpos_graph.sprints.sprint import UNFINISHED, Options, Sprint, event
from bpos_graph.wording import suggest

PATIENCE = 1.0
"""Seconds between looks at a sprint that waits."""


def start(
    memory: Memory,
    blueprint: Blueprint | Path | str,
    *,
    repo: Path | str = ".",
    pages: Path | str | None = None,
    sprint: str | None = None,
    wait_for: Sequence[str] = ("checking",),
    watch: Watch = unwatched,
    **options: Any,
) -> list[Sprint]:
    """Work a blueprint's sprints, or go on with them. Naming a `sprint` begins it though the one before is partial."""
    blueprint = blueprint if isinstance(blueprint, Blueprint) else Blueprint.read(blueprint)
    root, names = repo_root(Path(repo)), [each.name for each in blueprint.sprints]
    if sprint is not None and sprint not in names:
        raise NotFoundError(f"The blueprint has no sprint {sprint!r}. {suggest(sprint, names)}")
    folder = Path(pages or settings(Path(repo)).pages).resolve()
    given = Options.of(options | {"pages": str(folder)}).model_dump(exclude_unset=True)
    skillsets, goal = memory.sync(folder), goal_of(root, blueprint)
    chosen = next((each.options for each in _begun(memory, goal)), Options()).model_copy(update=given)
    check_jobs(blueprint, skillsets, root, chosen.model, here=not chosen.temporal)
    with alone(root, f"goal-{goal}", "This goal"):
        _store(memory, goal, root, blueprint, given)
    return _follow(memory, [goal], sprint, wait_for, watch)


def resume(
    memory: Memory, repo: Path | str = ".", *, wait_for: Sequence[str] = ("checking",), watch: Watch = unwatched
) -> list[Sprint]:
    """Go on with every goal of this repo that has an unfinished sprint."""
    rows = memory.database.run("sprints", repo=str(repo_root(Path(repo))), goal=None)
    sprints = [row["sprint"] for row in rows if row["sprint"]["status"] != "replaced"]
    # A kill may have come between one sprint's end and the next one's beginning.
    unfinished = [
        sprint
        for before, sprint in zip([None, *sprints], sprints, strict=False)
        if sprint["status"] in UNFINISHED
        or (sprint["status"] == "pending" and before and before["status"] == "finished")
    ]
    return _follow(memory, list(dict.fromkeys(sprint["goal"] for sprint in unfinished)), None, wait_for, watch)


def pending(memory: Memory, repo: Path | str = ".") -> list[str]:
    """The ids of this repo's sprints that wait for the one before."""
    rows = memory.database.run("sprints", repo=str(repo_root(Path(repo))), goal=None)
    return [row["sprint"]["id"] for row in rows if row["sprint"]["status"] == "pending"]


def find(memory: Memory, name: str, repo: Path) -> Sprint:
    """By its id, its name or the start of its id. Among several, this repo's that weren't replaced come first."""
    known = [row["sprint"] for row in memory.database.run("sprints", repo=None, goal=None)]
    found = [each for each in known if each["id"] == name]
    if name and not found:
        fitting = [each for each in known if each["id"].startswith(name)]
        found = [each for each in fitting if each.get("repo") == str(repo) and each["status"] != "replaced"] or fitting
        found = [each for each in found if each["name"] == name] or found
    if len(found) > 1:
        raise InputError(f"Several sprints fit {name!r}: {', '.join(each['id'] for each in found[:10])}. Give an id.")
    return Sprint.read(memory, found[0]["id"] if found else name)


def is_in_a_sprint(memory: Memory, job: str) -> bool:
    """Such a job goes on with its sprint, under that budget."""
    return bool(memory.database.run("job_sprints", job=job))


def goal_of(root: Path, blueprint: Blueprint) -> str:
    return fingerprint(str(root), blueprint.goal, blueprint.planned_by)


def sprints_of(memory: Memory, goal: str) -> list[Sprint]:
    rows = memory.database.run("sprints", repo=None, goal=goal)
    return [Sprint.read(memory, row["sprint"]["id"]) for row in rows if row["sprint"]["status"] != "replaced"]


def _begun(memory: Memory, goal: str) -> list[Sprint]:
    """A goal's sprints, if any has begun. A start that was refused leaves no options, such as a push, to the next."""
    sprints = sprints_of(memory, goal)
    return sprints if any(sprint.base for sprint in sprints) else []


def _follow(memory: Memory, goals: list[str], named: str | None, wait_for: Sequence[str], watch: Watch) -> list[Sprint]:
    """Goals take turns, so one that waits for CI or a person holds up no other. An error waits for the others too."""
    found, errors = dict[str, list[Sprint]](), dict[str, BposError]()
    while goals:
        for goal in goals:
            try:
                if goal not in found:
                    last = sprints_of(memory, goal)[-1]
                    memory.sync(last.repo / last.options.pages)
                found[goal] = _advance(memory, goal, named, watch)
            except BposError as error:
                # Somebody else may take a turn at a goal that we are waiting on.
                if not (isinstance(error, BusyError) and goal in found):
                    errors[goal] = error
        goals = [goal for goal in goals if goal not in errors and any(each.status in wait_for for each in found[goal])]
        if goals:
            time.sleep(PATIENCE)
    for first in errors.values():
        raise first if len(errors) == 1 else BposError("\n".join(dict.fromkeys(map(str, errors.values()))))
    return [sprint for sprints in found.values() for sprint in sprints]


def _advance(memory: Memory, goal: str, named: str | None, watch: Watch) -> list[Sprint]:
    first = sprints_of(memory, goal)[0]
    with alone(first.repo, f"goal-{goal}", f"The goal of sprint {first.id}"):
        sprints = sprints_of(memory, goal)
        latest = max((index for index, sprint in enumerate(sprints) if sprint.base), default=0)
        for before, sprint, following in [*zip([None, *sprints], sprints, [*sprints[1:], None], strict=False)][latest:]:
            _begin(sprint, before)
            credit = partial(_credit_planner, memory, goal, sprints)
            if sprint.status == "finished":
                credit()
                watch(sprint, Board.of(sprint), {})
            else:
                Driver(sprint, _worker(sprint), watch, credit).drive()
            is_named = following is not None and named == following.plan.name
            if not (sprint.status == "finished" or (sprint.status == "partial" and is_named)):
                break
        return sprints


def _worker(sprint: Sprint) -> orders.Worker:
    if not sprint.options.temporal:
        return orders.here
    from bpos_graph.sprints.temporal import elsewhere

    return elsewhere


def _begin(sprint: Sprint, before: Sprint | None) -> None:
    """Its ref keeps its base, and shows that this is the clone that holds its work."""
    ref = f"refs/bpos/sprints/{sprint.id}"
    if sprint.base is None:
        base = head(sprint.repo)
        if before and before.tip and not is_ancestor(sprint.repo, before.tip, base):
            base = before.tip
        base = delivery.pull(sprint, before, base)
        set_ref(sprint.repo, ref, base)
        sprint.note(event("begin", commit=base))
    elif not find_commit(sprint.repo, ref):
        raise NotFoundError(f"Sprint {sprint.id} began in another clone than {sprint.repo}. Go on with it there.")


def _credit_planner(memory: Memory, goal: str, sprints: list[Sprint]) -> None:
    """The planning job's score is the mean outcome of the jobs of the sprints so far."""
    [(planner,)] = memory.database.run("goal", id=goal)
    boards = [Board.of(sprint) for sprint in sprints if sprint.base]
    outcomes = [
        0.0 if card.state in LEFT_OUT else card.job.outcome if card.job else None
        for board in boards
        for card in board.cards.values()
    ]
    if planner and (known := [outcome for outcome in outcomes if outcome is not None]):
        job, score = memory.job(planner), round(fmean(known), 12)
        if [each.value for each in job.observations if each.by == "its sprints"][-1:] != [score]:
            job.observe(score, by="its sprints")


def _store(memory: Memory, goal: str, repo: Path, blueprint: Blueprint, options: dict[str, Any]) -> None:
    """A sprint's id is a hash of its plan and those before it, so starting a blueprint again goes on with it."""
    known, rows, chain = {sprint.id: sprint for sprint in _begun(memory, goal)}, [], goal
    is_reviewed = any(each.options.review and not each.plan.review for each in known.values())
    for position, planned in enumerate(blueprint.sprints, 1):
        plan = memory.mask(planned.model_dump(exclude_unset=True))
        chain = fingerprint(chain, plan | {"budget": None})
        former = known.get(id := f"{planned.name}-{chain[:8]}")
        kept = former.options if former else Options(review=planned.review or is_reviewed)
        chosen = kept.model_dump() | options | {"review": kept.review or options.get("review", False)}
        if former and former.base and chosen["review"] != kept.review:
            if former.status in UNFINISHED:
                raise ConflictError(f"Sprint {id} began without review. Set `review: true` in its blueprint instead.")
            chosen["review"] = False
        own = {"id": id, "name": planned.name, "position": position, "plan": json.dumps(plan), "branch": f"bpos/{id}"}
        # An option that is None has to clear the stored one.
        rows.append(dict.fromkeys(chosen) | to_properties(own | chosen | {"goal": goal, "repo": str(repo)}))
    fields = {"id": goal, "text": memory.mask(blueprint.goal), "repo": str(repo), "planned_by": blueprint.planned_by}
    memory.database.run("goal_store", goal=to_properties(fields), sprints=rows)
