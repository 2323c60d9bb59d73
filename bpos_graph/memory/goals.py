"""Goals, their sprints and their logs as plain records, out and in."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from bpos_graph.errors import InputError
from bpos_graph.graph.database import Database, DuplicateError
from bpos_graph.graph.values import from_properties, to_properties
from bpos_graph.memory import arguments as check
from bpos_graph.memory.bulk import Report
from bpos_graph.memory.packing import Fields
from bpos_graph.policy.credentials import Masker

_STATUSES = "pending", "running", "checking", "waiting", "stopped", "finished", "partial", "replaced"
_WHERE_IT_RUNS = "model", "pages", "deliver", "remote", "temporal"


def dump(database: Database) -> Iterator[Fields]:
    after = ""
    while rows := database.run("dump_goals", after=after):
        [(goal, sprints)] = rows
        after = goal["id"]
        logged = [from_properties(sprint) | {"events": [*map(from_properties, log)]} for sprint, log in sprints]
        yield {"kind": "goal", **from_properties(goal), "sprints": logged}


def checked(record: Mapping[str, Any], mask: Masker, resumable: bool) -> Fields:
    """`bpos resume` finds goals by their repo, so one that may not run here has none."""
    id = check.name("id", record["id"], required=True)
    repo = mask(check.text("repo", record.get("repo") or record["imported_from"], required=True))
    goal = {
        "id": id,
        "text": mask(check.text("text", record["text"], required=True)),
        "repo" if resumable and record.get("repo") else "imported_from": repo,
        "planned_by": check.name("planned_by", record.get("planned_by")),
        "at": _date(record["at"]),
    }
    if not record["sprints"]:
        raise InputError("it has no sprints.")
    shared = {"goal": id, "repo": repo}
    return {
        "goal": to_properties(goal),
        "sprints": [_sprint(each, shared, mask, resumable) for each in record["sprints"]],
    }


def store(database: Database, whole: Fields, report: Report) -> None:
    """A goal that is already here is kept as it is, since a process may be working it."""
    try:
        database.run("load_goal", **whole)
    except DuplicateError:
        id = whole["goal"]["id"]
        theirs = {
            (each["sprint"]["id"], id, each["sprint"]["status"], len(each["events"])) for each in whole["sprints"]
        }
        if theirs != {*map(tuple, database.run("sprint_standings", ids=[each[0] for each in theirs]))}:
            report(f"Goal {id} differs from the stored one, in its sprints. What is stored was kept.")


def _sprint(said: Mapping[str, Any], shared: Fields, mask: Masker, resumable: bool) -> Fields:
    texts = ["reason", "base", "commit", "branch", *_WHERE_IT_RUNS * resumable]
    sprint = {name: mask(check.text(name, said.get(name))) for name in texts} | {
        "id": check.name("a sprint's id", said["id"], required=True),
        "name": check.name("a sprint's name", said["name"], required=True),
        "position": check.count("position", said["position"]),
        "status": check.choice("status", said["status"] or "", *_STATUSES),
        "review": check.choice("review", said["review"] or False, True, False),
        "budget": check.number("budget", said.get("budget")) or None,
        "parallel": check.count("parallel", said.get("parallel"), most=256) or None,
        "plan": _object("plan", said["plan"], mask),
        "updated_at": _date(said["updated_at"]),
    }
    events = [_event(each, position, mask) for position, each in enumerate(said["events"], 1)]
    # Only the clone in which a sprint began goes on with its log, so no log may hide that it has begun.
    first = next((event for event in events if event["kind"] != "pull"), None)
    if first and not (first["kind"] == "begin" and first.get("commit")):
        raise InputError(f"the log of its sprint {sprint['id']} has no beginning.")
    return {"sprint": to_properties(sprint | shared), "events": events}


def _event(said: Mapping[str, Any], position: int, mask: Masker) -> Fields:
    texts = "name", "job", "commit", "ticket", "branch", "url", "reason"
    return to_properties(
        {name: mask(check.text(name, said.get(name))) for name in texts}
        | {"kind": check.name("an event's kind", said["kind"], required=True), "at": _date(said["at"])}
        | {"position": position, "details": _object("details", said["details"], mask) if "details" in said else None}
    )


def _object(name: str, written: str, mask: Masker) -> str:
    if not isinstance(value := json.loads(written), dict):
        raise InputError(f"{name} should be a JSON object.")
    return json.dumps(mask(value))


def _date(written: Any) -> str:
    return str(check.past("at", written or "")).replace(" ", "T")
