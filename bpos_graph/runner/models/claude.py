"""Claude, through Anthropic's SDK."""

import re
import time
from typing import Any

import anthropic

from bpos_graph.errors import SetupError
from bpos_graph.runner.models import hosted
from bpos_graph.runner.models.protocol import Call, Message, Reply, Request
from bpos_graph.runner.models.schemas import enforceable
from bpos_graph.runner.models.text import filled, sendable, stating_schema

_MAX_TOKENS = 32_000
_CUT_OFF = {"max_tokens", "model_context_window_exceeded", "pause_turn"}
_BEFORE_ADAPTIVE_THINKING = re.compile(r"claude-(3|\w+-4-([0-5]\b|\d{8}))")


class Claude:
    room = 400_000

    def __init__(self, name: str) -> None:
        self._name = name
        try:
            self._client = client = anthropic.Anthropic(max_retries=0)
        except anthropic.AnthropicError as error:
            raise SetupError(f"{name} can't be used with these credentials: {error}") from error
        if not (client.api_key or client.auth_token or client.credentials):
            raise SetupError(f"{name} needs a key. Set ANTHROPIC_API_KEY, {hosted.KEYLESS}")

    def reply(self, request: Request) -> Reply:
        deadline = time.monotonic() + request.seconds
        body = sendable(self._body(request))

        def send(seconds: float) -> Reply:
            return self._heard(self._client.messages.create(**body, timeout=seconds))

        return hosted.call(send, deadline, sdk=anthropic, model=self._name, key="ANTHROPIC_API_KEY")

    def _body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self._name, "max_tokens": _MAX_TOKENS, "cache_control": {"type": "ephemeral"}}
        if not _BEFORE_ADAPTIVE_THINKING.match(self._name):
            # Without `display`, current models send back their thinking blocks empty.
            body["thinking"] = {"type": "adaptive", "display": "summarized"}
        if request.tools:
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
                for tool in request.tools
            ]
        enforced = enforceable(request.schema) if request.schema else None
        if enforced:
            body["output_config"] = {"format": {"type": "json_schema", "schema": enforced}}
        if enforced != request.schema:
            request = stating_schema(request)
        return body | {"messages": [_said(message) for message in request.messages]}

    def _heard(self, message: anthropic.types.Message) -> Reply:
        if not isinstance(getattr(message, "content", None), list):
            raise SetupError(f"What {self._client.base_url.host} sent is not a message. Check ANTHROPIC_BASE_URL.")
        blocks, stop = message.content, message.stop_reason
        calls = [Call(block.id, block.name, block.input) for block in blocks if block.type == "tool_use"]
        if stop not in ("tool_use", "end_turn"):
            # Its calls may be half written, and one that went back without a result would be refused.
            blocks, calls = [block for block in blocks if block.type != "tool_use"], []
        return Reply(
            text="".join(block.text for block in blocks if block.type == "text"),
            reasoning="\n\n".join(b.thinking for b in blocks if b.type == "thinking" and b.thinking) or None,
            calls=calls,
            stop="refused" if stop == "refusal" else "cut off" if stop in _CUT_OFF else "done",
            input_tokens=getattr(message.usage, "input_tokens", None),
            output_tokens=getattr(message.usage, "output_tokens", None),
            cache_read_tokens=getattr(message.usage, "cache_read_input_tokens", None),
            cache_write_tokens=getattr(message.usage, "cache_creation_input_tokens", None),
            native=[block.to_dict() for block in blocks if block.type != "text" or block.text.strip()],
        )


def _said(message: Message) -> dict[str, Any]:
    if isinstance(message, str):
        return {"role": "user", "content": filled(message)}
    if isinstance(message, Reply):
        return {"role": "assistant", "content": _blocks(message)}
    results = [
        {
            "type": "tool_result",
            "tool_use_id": result.call.id,
            "content": filled(result.text),
            "is_error": result.failed,
        }
        for result in message
    ]
    return {"role": "user", "content": results}


def _blocks(reply: Reply) -> list[dict[str, Any]]:
    """A reply as it came or, where it was read back from the record, rebuilt without its thinking."""
    blocks: list[dict[str, Any]] = reply.native or [
        *([{"type": "text", "text": reply.text}] if reply.text.strip() else []),
        *({"type": "tool_use", "id": call.id, "name": call.name, "input": call.input} for call in reply.calls),
    ]
    if not any(block["type"] in ("text", "tool_use") for block in blocks):
        return [*blocks, {"type": "text", "text": filled("")}]
    return blocks
