"""Store turns, and read them back."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from bpos_graph.errors import ConflictError, NotFoundError
from bpos_graph.graph.database import Database, DuplicateError
from bpos_graph.graph.values import from_properties, to_properties
from bpos_graph.memory.records import Agent, Turn, build

LONG_PROMPT = 2000
"""Above this many characters a prompt is stored once, as a Text, however many turns share it."""


def store_turn(database: Database, agent: Agent, fields: dict[str, Any]) -> tuple[Turn, float | None]:
    """The turn, and what the job had spent with it. For one that was already stored, the second is None."""
    stored: dict[str, Any] = fields | {"at": None}
    texts, at = [], fields["at"].isoformat()
    if fields["tool_calls"] is not None:
        stored["tool_calls"] = json.dumps(fields["tool_calls"], ensure_ascii=False)
    if len(fields["prompt"] or "") > LONG_PROMPT:
        prompt = stored.pop("prompt")
        key = hashlib.sha256(prompt.encode(errors="surrogatepass")).hexdigest()[:32]
        texts.append(to_properties({"hash": key, "text": prompt}))
    try:
        rows = database.run(
            "record", job=agent.job, step=agent.position, turn=to_properties(stored), texts=texts, at=at
        )
    except DuplicateError:
        rows = []
    for position, spent in rows:
        return _build(fields | {"position": position, "step": agent.position, "stage": agent.stage}), spent
    for row in database.run("turn", id=fields["id"]):
        if row["turn"]["digest"] != fields["digest"]:
            raise ConflictError(f"The id {fields['id']!r} belongs to a turn with other arguments. Use a new id.")
        return _turn(*row), None
    raise ConflictError(f"Job {agent.job} has failed or been abandoned, and takes no more turns. Start a new one.")


def read_turns(database: Database, job: str) -> list[Turn]:
    return [_turn(*row) for row in database.run("turns", job=job)]


def read_turn(database: Database, id: str) -> Turn:
    for row in database.run("turn", id=id):
        return _turn(*row)
    raise NotFoundError(f"No turn has the id {id!r}. A job's page lists its turns.")


def _turn(turn: Mapping[str, Any], text: Mapping[str, Any] | None, step: int, stage: str) -> Turn:
    fields: dict[str, Any] = from_properties(turn) | {"step": step, "stage": stage}
    if text:
        fields["prompt"] = from_properties(text)["text"]
    if "tool_calls" in fields:
        fields["tool_calls"] = json.loads(fields["tool_calls"])
    return _build(fields)


def _build(fields: dict[str, Any]) -> Turn:
    if fields.get("tool_calls") is None:
        fields["tool_calls"] = []
    return build(Turn, fields)
