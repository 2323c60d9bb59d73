"""Remove a job's text, or old turns' text, wherever it went. Every count, cost and relationship stays."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from neo4j import Record

from bpos_graph.errors import ConflictError
from bpos_graph.graph.database import Database, OutgrownError
from bpos_graph.graph.values import from_properties, to_properties
from bpos_graph.memory import forgotten
from bpos_graph.memory.contracts import shown
from bpos_graph.memory.goal_copies import GoalCopies

BATCH = 200
_ENDED = "finished", "partial", "replaced", "pending"


@dataclass(frozen=True)
class Forgotten:
    """What was removed, or in a dry run would be."""

    jobs: list[str]
    """Those named."""
    quoting: list[str]
    """Other jobs that were given the text, and lose all of theirs."""
    turns: int
    prompts: int
    """Of other turns, which recalled one of the lessons and keep their replies."""
    lessons: list[str]
    proposals: list[str]
    sprints: list[str]
    shared: int
    """Long prompts that stay, since a turn that isn't forgotten heard the very same."""
    running: list[str]
    """Jobs whose old turns stay until they have ended."""

    @property
    def is_empty(self) -> bool:
        return not any([self.jobs, self.quoting, self.turns, self.prompts, self.lessons, self.proposals, self.sprints])


def forget(
    database: Database, named: list[str], before: datetime | None, skillset: str | None, dry_run: bool
) -> Forgotten:
    old, running = _old(database, before, skillset) if before else (set(), [])
    sources = {*named, *old}
    lessons = {row["id"]: row["has_text"] for row in _each(database, "forget_find_lessons", sources)}
    quoting = {row["id"] for row in _each(database, "forget_find_lesson_readers", lessons)}
    whole, sprints, planners = _spread(database, {*named, *quoting}, old)
    jobs = list(_each(database, "forget_find_jobs", whole))
    _check_ended(jobs, sprints)
    proposals = {row["id"] for row in _each(database, "forget_find_proposals", {*sources, *whole, *lessons})}

    turns = _turns(database, whole | planners, None) | _turns(database, old, before)
    recalled = _each(database, "forget_find_prompts", lessons)
    prompts = {row["id"]: row for row in recalled if row["id"] not in turns}
    heard = Counter(tuple(row["heard"]) for row in [*turns.values(), *prompts.values()] if row["heard"])
    jobs = [row for row in jobs if row["has_text"]]
    found = Forgotten(
        jobs=sorted({row["job"]["id"] for row in jobs} & {*named}),
        quoting=sorted({row["job"]["id"] for row in jobs} - {*named}),
        turns=len(turns),
        prompts=len(prompts),
        lessons=sorted(id for id, has_text in lessons.items() if has_text),
        proposals=sorted(proposals),
        sprints=[sprint["id"] for sprint in sprints],
        shared=sum(ours < hearers for (_, hearers), ours in heard.items()),
        running=running,
    )
    if dry_run:
        return found

    # Copies go before the text by which they were found, so a run that was killed finds the rest again.
    marks = {"text": forgotten.TEXT, "digest": forgotten.DIGEST}
    _write(database, "forget_lessons", found.lessons, **marks)
    _write(database, "forget_proposals", found.proposals, **marks)
    _write(database, "forget_turns", prompts, whole=False, **marks)
    _write(database, "forget_jobs", [_emptied(row["job"]) for row in jobs], **marks)
    _write(database, "forget_turns", [id for id, row in turns.items() if row["job"] in whole], whole=True, **marks)
    _write(database, "forget_sprints", sprints)
    _write(database, "forget_turns", [id for id, row in turns.items() if row["job"] not in whole], whole=True, **marks)
    database.run("forget_await")
    return found


def _old(database: Database, before: datetime, skillset: str | None) -> tuple[set[str], list[str]]:
    """The jobs with turns from before a date: those that have ended, and the others."""
    after, found = "", []
    while True:
        page = {"after": after, "limit": BATCH, "before": before.isoformat(), "skillset": skillset}
        [(after, jobs)] = database.run("forget_find_old", **page)
        found += jobs
        if after is None:
            return {id for id, status in found if status != "running"}, [id for id, at in found if at == "running"]


def _spread(database: Database, jobs: set[str], old: set[str]) -> tuple[set[str], list[dict[str, Any]], set[str]]:
    """The jobs to forget whole, their sprints as they are to be stored, and the jobs that planned those."""
    while True:
        goals = {row["id"]: row for row in _each(database, "forget_find_goals", jobs | old)}
        copies = {id: GoalCopies(goal["sprints"], jobs, old) for id, goal in goals.items()}
        reached = {row["id"] for row in _each(database, "forget_find_readers", jobs | old)}
        reached = reached.union(*(each.jobs for each in copies.values()))
        if reached <= jobs:
            sprints = [
                sprint | {"may_run": goals[id]["may_run"]} for id, each in copies.items() for sprint in each.sprints()
            ]
            return jobs, sprints, {planner for id in goals if copies[id].names for planner in goals[id]["planners"]}
        jobs = jobs | reached


def _check_ended(jobs: list[Record], sprints: list[dict[str, Any]]) -> None:
    """Their runners hold the text, and would write it again."""
    for row in jobs:
        if row["job"]["status"] == "running":
            raise ConflictError(
                f"Job {(id := row['job']['id'])} holds the text and is still running, so nothing was forgotten. "
                f"Let it end, or run `bpos abandon {id}`."
            )
    for sprint in sprints:
        if sprint["may_run"] and sprint["status"] not in _ENDED:
            raise ConflictError(
                f"Sprint {sprint['id']} holds the text and hasn't ended, so nothing was forgotten. "
                "Finish it with `bpos resume`, or take the job out of its blueprint and start that again."
            )


def _turns(database: Database, jobs: set[str], before: datetime | None) -> dict[str, Record]:
    return {row["id"]: row for row in _each(database, "forget_find_turns", jobs, before=before and before.isoformat())}


def _emptied(job: dict[str, Any]) -> dict[str, Any]:
    given = forgotten.given(json.loads(from_properties(job)["given"]))
    return {"exact": None} | to_properties({"id": job["id"], **shown(given)})


def _each(database: Database, statement: str, items: Iterable[Any], **parameters: Any) -> Iterator[Record]:
    """A statement's rows, from one transaction for each batch."""
    listed = list(items)
    for start in range(0, len(listed), BATCH):
        yield from _by_halves(database, statement, listed[start : start + BATCH], parameters)


def _by_halves(database: Database, statement: str, items: list[Any], parameters: dict[str, Any]) -> list[Any]:
    """A transaction holds all the text that it removes, and how much that is can't be told beforehand."""
    try:
        return database.run(statement, items=items, **parameters)
    except OutgrownError:
        if not (half := len(items) // 2):
            raise
    return [row for some in (items[:half], items[half:]) for row in _by_halves(database, statement, some, parameters)]


def _write(database: Database, statement: str, items: Iterable[Any], **parameters: Any) -> None:
    list(_each(database, statement, items, **parameters))
