"""Store turns, and read them back."""

import hashlib
import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from bpos_graph.errors import ConflictError, NotFoundError
from bpos_graph.graph.database import Database, DuplicateError
from bpos_graph.graph.values import from_properties, storable, to_properties
from bpos_graph.memory import arguments as check
from bpos_graph.memory import forgotten
from bpos_graph.memory.prices import price
from bpos_graph.memory.records import Agent, Turn, build
from bpos_graph.policy.credentials import Masker

LONG_PROMPT = 2000
"""Above this many characters a prompt is stored once, as a Text, however many turns share it."""
MAX_TOOL_TEXT = 1_000_000
WORDS = "prompt", "reply", "reasoning", "tool_calls"
TOKENS = "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"
_NO_TEXT = None, "", forgotten.TEXT
_ESCAPED_SPACE = re.compile(r"\\[nrt]")


def checked_turn(mask: Masker, job: str, step: int, model: str | None, said: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `record`, checked, masked and priced. `model` is the stage's."""
    get = said.get
    when, tokens = check.past("at", get("at")), {name: check.count(name, get(name)) for name in TOKENS}
    turn: dict[str, Any] = tokens | {
        "role": mask(check.name("role", get("role", "assistant"), required=True)),
        "model": mask(check.name("model", get("model"))) or model,
        "prompt": mask(check.text("prompt", get("prompt"))),
        "reply": mask(check.text("reply", get("reply"))) or "",
        "reasoning": mask(check.text("reasoning", get("reasoning"))),
        "tool_calls": mask(check.as_json("tool_calls", get("tool_calls"))),
        "outcome": check.choice("outcome", get("outcome", "answered") or "", "answered", "asked", "rejected"),
        "failures": check.count("failures", get("failures")),
        "seconds": check.number("seconds", get("seconds")),
        "cost": check.number("cost", get("cost")),
    }
    check.together("The turn", *map(turn.get, WORDS))
    turn["digest"] = check.digest(job, step, turn, when)
    turn |= {"id": check.name("id", get("id")) or check.new_id(), "at": when or datetime.now(UTC)}
    if counts := [count for count in tokens.values() if count is not None]:
        turn["total_tokens"] = sum(counts)
    if turn["cost"] is None:
        turn["cost"] = price(turn["model"], turn["at"], *tokens.values())
    return turn


def turn_nodes(fields: dict[str, Any]) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The properties of the Turn, less its date, and of the Text that it heard, if any."""
    stored: dict[str, Any] = fields | {"at": None, "kept": _kept(fields)}
    texts = []
    if fields["tool_calls"] is not None:
        calls = stored["tool_calls"] = json.dumps(fields["tool_calls"], ensure_ascii=False)
        # In JSON a line's first word is joined to the n of its line break, where no search would find it.
        spaced, breaks = _ESCAPED_SPACE.subn(" ", calls[:MAX_TOOL_TEXT])
        stored["tool_text"] = storable(spaced) if breaks else None
    if len(fields["prompt"] or "") > LONG_PROMPT:
        prompt = stored.pop("prompt")
        key = hashlib.sha256(prompt.encode(errors="surrogatepass")).hexdigest()[:32]
        texts.append(to_properties({"hash": key, "text": prompt}))
    return to_properties(stored), texts


def _kept(fields: Mapping[str, Any]) -> int:
    """Which texts it has, so that counting them needn't read them."""
    prompt, reply, reasoning = (fields[name] not in _NO_TEXT for name in ("prompt", "reply", "reasoning"))
    return prompt + 2 * (reply or fields["tool_calls"] not in (None, [])) + 4 * reasoning


def store_turn(
    database: Database, agent: Agent, fields: dict[str, Any], after: int | None
) -> tuple[Turn, float | None]:
    """The turn, and what the job had spent with it. For one that was already stored, the second is None."""
    (turn, texts), at = turn_nodes(fields), fields["at"].isoformat()
    try:
        rows = database.run("record", job=agent.job, step=agent.position, turn=turn, texts=texts, at=at, after=after)
    except DuplicateError:
        rows = []
    for position, spent in rows:
        return _build(fields | {"position": position, "step": agent.position, "stage": agent.stage}), spent
    for row in database.run("turn", id=fields["id"]):
        if row["turn"]["digest"] != fields["digest"]:
            raise ConflictError(f"The id {fields['id']!r} belongs to a turn with other arguments. Use a new id.")
        return _turn(*row), None
    raise ConflictError(
        f"Job {agent.job} has failed or been abandoned or forgotten, and takes no more turns. Start a new one."
    )


def read_turns(database: Database, job: str) -> list[Turn]:
    return [_turn(*row) for row in database.run("turns", job=job)]


def read_turn(database: Database, id: str) -> Turn:
    for row in database.run("turn", id=id):
        return _turn(*row)
    raise NotFoundError(f"No turn has the id {id!r}. A job's page lists its turns.")


def _turn(turn: Mapping[str, Any], text: Mapping[str, Any] | None, step: int, stage: str) -> Turn:
    return _build(turn_fields(turn, text) | {"step": step, "stage": stage})


def turn_fields(turn: Mapping[str, Any], text: Mapping[str, Any] | None) -> dict[str, Any]:
    fields = from_properties(turn)
    for derived in "kept", "tool_text":
        fields.pop(derived, None)
    if text:
        fields["prompt"] = from_properties(text)["text"]
    if "tool_calls" in fields:
        fields["tool_calls"] = json.loads(fields["tool_calls"])
    return fields


def _build(fields: dict[str, Any]) -> Turn:
    if fields.get("tool_calls") is None:
        fields["tool_calls"] = []
    return build(Turn, fields)
