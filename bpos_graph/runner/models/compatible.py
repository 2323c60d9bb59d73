"""Any endpoint that speaks OpenAI's chat completions, through OpenAI's SDK."""

import json
import os
import time
from contextlib import suppress
from typing import Any
from uuid import uuid4

import openai
from openai.types.chat import ChatCompletion

from bpos_graph.errors import SetupError, UnavailableError
from bpos_graph.runner.models import hosted
from bpos_graph.runner.models.protocol import Call, Message, Reply, Request
from bpos_graph.runner.models.schemas import enforceable, optional_fields
from bpos_graph.runner.models.text import filled, sendable, stating_schema

_REASONING = ("reasoning_content", "reasoning", "reasoning_details")


class Compatible:
    room = 80_000
    """No endpoint says. This suits a window of 32,000 tokens."""

    def __init__(self, name: str) -> None:
        self._name = name
        key, url = os.environ.get("OPENAI_API_KEY"), os.environ.get("OPENAI_BASE_URL")
        if not (key or url):
            raise SetupError(
                f"openai:{name} needs a key. Set OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own, "
                + hosted.KEYLESS
            )
        if url and not url.startswith(("http://", "https://")):
            raise SetupError("OPENAI_BASE_URL must start with http:// or https://, as in http://localhost:8080/v1")
        # The SDK insists on a key, though a server of one's own doesn't.
        self._client = openai.OpenAI(api_key=key or "none", base_url=url or "https://api.openai.com/v1", max_retries=0)

    def reply(self, request: Request) -> Reply:
        deadline = time.monotonic() + request.seconds
        # Many servers enforce a schema without showing it to the model, so it is always stated too.
        said = [each for message in stating_schema(request).messages for each in _said(message)]
        body: dict[str, Any] = {"model": self._name, "messages": said}
        if request.tools:
            body["tools"] = [
                {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.schema}}
                for t in request.tools
            ]
        # Only without tools: where a server enforces the schema by grammar, the model could no longer ask for one.
        elif request.schema and (schema := enforceable(request.schema)):
            answer = {"name": "answer", "schema": schema, "strict": not optional_fields(schema)}
            with suppress(hosted.RejectedError):  # Not every endpoint has `response_format`.
                return self._send(body | {"response_format": {"type": "json_schema", "json_schema": answer}}, deadline)
        return self._send(body, deadline)

    def _send(self, body: dict[str, Any], deadline: float) -> Reply:
        def send(seconds: float) -> Reply:
            return self._heard(self._client.chat.completions.create(**sendable(body), timeout=seconds))

        return hosted.call(send, deadline, sdk=openai, model=f"openai:{self._name}", key="OPENAI_API_KEY")

    def _heard(self, completion: ChatCompletion) -> Reply:
        if not isinstance(completion, ChatCompletion):
            raise SetupError(f"What {self._client.base_url.host} sent is not a completion. Check OPENAI_BASE_URL.")
        if not completion.choices or str(completion.choices[0].finish_reason) == "error":
            # How a gateway reports an outage behind it, having already sent its 200.
            reason = getattr(completion, "error", "no reason given")
            raise UnavailableError(f"openai:{self._name} sent no reply ({reason}). Try again later.")
        message, finish = completion.choices[0].message, completion.choices[0].finish_reason
        refused, cut_off = message.refusal or finish == "content_filter", finish == "length"
        thought = {key: value for key in _REASONING if (value := getattr(message, key, None))}
        read = getattr(completion.usage, "prompt_tokens", None)
        details = getattr(completion.usage, "prompt_tokens_details", None)
        cache_read, cache_write = getattr(details, "cached_tokens", None), getattr(details, "cache_write_tokens", None)
        return Reply(
            text=message.content or message.refusal or "",
            reasoning=thought.get("reasoning_content") or thought.get("reasoning"),
            calls=[] if refused or cut_off else [_call(call) for call in message.tool_calls or ()],
            stop="refused" if refused else "cut off" if cut_off else "done",
            input_tokens=None if read is None else max(0, read - (cache_read or 0) - (cache_write or 0)),
            output_tokens=getattr(completion.usage, "completion_tokens", None),
            cache_read_tokens=cache_read,
            cache_write_tokens=cache_write,
            native=thought,
        )


def _call(call: Any) -> Call:
    arguments: Any = call.function.arguments or {}
    with suppress(TypeError, ValueError):
        arguments = json.loads(arguments)
    return Call(call.id or uuid4().hex, call.function.name, arguments)


def _said(message: Message) -> list[dict[str, Any]]:
    if isinstance(message, str):
        return [{"role": "user", "content": filled(message)}]
    if isinstance(message, list):
        return [{"role": "tool", "tool_call_id": result.call.id, "content": filled(result.text)} for result in message]
    turn = {"role": "assistant", **(message.native or {})}
    if not message.calls:
        return [turn | {"content": filled(message.text)}]
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": _arguments(call)}}
        for call in message.calls
    ]
    return [turn | {"content": message.text or None, "tool_calls": calls}]


def _arguments(call: Call) -> str:
    # Servers parse the history's arguments, so malformed ones would get every later request refused.
    return json.dumps(sendable(call.input) if isinstance(call.input, dict) else {})
