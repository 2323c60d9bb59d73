"""From OpenAI-style and Anthropic-style messages to turns. A turn is one reply, with all said since the one before."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from bpos_graph.errors import InputError
from bpos_graph.memory.turns import LONG_PROMPT
from bpos_graph.wording import brief

MAX_PARTS = 1000
AFTER = "[after the reply]"
LISTS = "messages", "traj", "trajectory", "conversation"
DATES = "at", "timestamp", "created_at", "created", "started_at"


@dataclass
class Reply:
    """What a model heard, as pairs of a role and text, and what it said."""

    heard: list[tuple[str, str]]
    texts: list[str] = field(default_factory=list)
    thoughts: list[str] = field(default_factory=list)
    calls: list[Any] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    after: list[tuple[str, str]] = field(default_factory=list)
    stage: str | None = None

    def turn(self) -> dict[str, Any]:
        """The arguments of `record`."""
        prompt = "\n\n".join(filter(None, [spoken(self.heard), f"{AFTER}\n{spoken(self.after)}" * bool(self.after)]))
        return self.facts | {
            "prompt": prompt or None,
            "reply": "\n\n".join(self.texts),
            "reasoning": "\n\n".join(self.thoughts) or None,
            "tool_calls": self.calls or None,
            "outcome": "asked" if self.calls else "answered",
        }


class Talk:
    """One conversation, a message at a time."""

    def __init__(self) -> None:
        self.replies: list[Reply] = []
        self.unanswered: list[tuple[str, str]] = []
        self._by_id: dict[str, Reply] = {}

    def add(self, message: Any, role: str | None = None) -> Reply | None:
        """Messages with one id are parts of one reply, whose usage is the last given."""
        if not isinstance(message, dict):
            raise InputError(f"a message should be an object with a role, not {brief(message)}.")
        kind = message.get("type")
        if kind in ("function_call", "reasoning"):
            is_open = self.replies and not self.unanswered and (kind == "function_call" or not self.replies[-1].texts)
            return _fill(self.replies[-1] if is_open else self._reply(None), {"content": [message]})
        if kind == "function_call_output":
            message = {"role": "tool", "content": message.get("output"), "tool_call_id": message.get("call_id")}
        if not isinstance(role := role or message.get("role"), str) or not role.strip():
            raise InputError(f"the message {brief(message)} has no role.")
        if (role := role.strip().lower()) not in ("assistant", "ai", "model"):
            self.unanswered += _heard(role, message)
            return None
        facts, last = _facts(message), self.replies[-1] if self.replies and not self.unanswered else None
        is_thinking = last and last.thoughts and not (last.texts or last.calls or last.facts)
        reply = _fill(last if last and is_thinking else self._reply(message.get("id")), message)
        reply.facts |= facts
        return reply

    def _reply(self, id: Any) -> Reply:
        if isinstance(id, str) and id in self._by_id:
            return self._by_id[id]
        self.replies.append(reply := Reply(self.unanswered))
        self.unanswered = []
        if isinstance(id, str) and id:
            self._by_id[id] = reply
        return reply

    def close(self) -> None:
        """What no model answered stays with the last turn, since a turn of its own would be counted as a model's."""
        if self.replies:
            self.replies[-1].after, self.unanswered = self.unanswered, []


def objective(heard: list[tuple[str, str]]) -> str | None:
    return next((text for role, text in heard if role in ("user", "human") and text.strip()), None)


def share_system_prompt(first: Reply) -> None:
    """The objective keeps the opening request, so that a long system prompt is one Text for all its runs."""
    if [role for role, _ in first.heard] == ["system", "user"] and len(first.heard[0][1]) > LONG_PROMPT:
        first.heard = first.heard[:1] if objective(first.heard) else first.heard


def spoken(heard: list[tuple[str, str]]) -> str:
    if len(heard) == 1 and heard[0][0] == "user":
        return heard[0][1]
    return "\n\n".join(f"[{role}]\n{text}" for role, text in heard)


def date(fields: Mapping[str, Any], names: tuple[str, ...] = DATES) -> datetime | None:
    """ISO text, in UTC unless it says otherwise, or seconds or milliseconds since 1970."""
    for name in names:
        if (value := fields.get(name)) not in (None, ""):
            try:
                if isinstance(value, str):
                    at = datetime.fromisoformat(value)
                    return at if at.tzinfo else at.replace(tzinfo=UTC)
                return datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
            except (ValueError, TypeError, OverflowError, OSError):
                raise InputError(f"{name} should be a time such as 2027-01-31T09:00Z, not {brief(value)}.") from None
    return None


def usage(fields: Mapping[str, Any]) -> dict[str, Any]:
    """OpenAI counts cached tokens among the input, and Anthropic doesn't."""
    if not isinstance(given := fields.get("usage"), dict):
        return {}
    details = given.get("prompt_tokens_details") or given.get("input_tokens_details")
    cached = details.get("cached_tokens") if isinstance(details, dict) else None
    read = given.get("prompt_tokens", given.get("input_tokens"))
    return {
        "input_tokens": read - cached if isinstance(read, int) and isinstance(cached, int) else read,
        "output_tokens": given.get("completion_tokens", given.get("output_tokens")),
        "cache_read_tokens": given.get("cache_read_input_tokens", cached),
        "cache_write_tokens": given.get("cache_creation_input_tokens"),
    }


def blocks(content: Any) -> list[dict[str, Any]]:
    items = content if isinstance(content, list) else [] if content is None else [content]
    return [item if isinstance(item, dict) else {"text": item} for item in items]


def words(content: Any) -> str:
    return content if isinstance(content, str) else "\n\n".join(map(_text, blocks(content)))


def _text(block: dict[str, Any]) -> str:
    """A block that isn't text is kept as its JSON."""
    is_text = isinstance(block.get("text"), str) and ("type" in block or len(block) == 1)
    return block["text"] if is_text else json.dumps(block, ensure_ascii=False)


def _heard(role: str, message: dict[str, Any]) -> list[tuple[str, str]]:
    content = message.get("content")
    role = " ".join(
        [role, *(str(message[key]) for key in ("name", "tool_call_id") if role != "user" and message.get(key))]
    )
    if isinstance(content, str):
        return [(role, content)]
    results = [block for block in blocks(content) if block.get("type") == "tool_result"]
    rest = [block for block in blocks(content) if block.get("type") != "tool_result"]
    return [
        (f"tool {block.get('tool_use_id')}{' error' * bool(block.get('is_error'))}", words(block.get("content")))
        for block in results
    ] + [(role, words(rest))] * bool(rest)


def _facts(message: dict[str, Any]) -> dict[str, Any]:
    facts = {"model": message.get("model"), "cost": message.get("cost"), "at": date(message), **usage(message)}
    return {name: value for name, value in facts.items() if value is not None}


def _fill(reply: Reply, message: dict[str, Any]) -> Reply:
    others = [{"thinking": message[key]} for key in ("reasoning_content", "reasoning") if message.get(key)]
    parts = [*others, *blocks(message.get("content")), *blocks(message.get("refusal"))]
    calls = blocks(message.get("tool_calls")) + blocks(message.get("function_call"))
    if len(parts) + len(calls) + len(reply.texts) + len(reply.thoughts) + len(reply.calls) > MAX_PARTS:
        raise InputError(f"a reply has more than the limit of {MAX_PARTS:,} blocks and tool calls. Split it.")
    for block in parts:
        if block.get("type") in ("tool_use", "server_tool_use", "function_call"):
            if block not in reply.calls:
                reply.calls.append(block)
        elif "thinking" in block or block.get("type") in ("reasoning", "redacted_thinking"):
            _extend(reply.thoughts, words(block.get("thinking") or block.get("summary")))
        else:
            _extend(reply.texts, _text(block))
    reply.calls += [call for call in calls if call not in reply.calls]
    reply.stage = message.get("stage", reply.stage)
    return reply


def _extend(parts: list[str], text: str) -> None:
    """A streamed message may be logged again."""
    if text and text not in parts:
        parts.append(text)
