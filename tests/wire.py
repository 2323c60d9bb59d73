"""A scripted model on loopback, which speaks Anthropic's and OpenAI's wire formats to the real SDKs.

The formats are written from the SDKs' types, not recorded from a paid API.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

_ids = count(1)


@dataclass
class Ask:
    """A call for a tool. In OpenAI's format, an `input` that is a string is sent as the raw arguments."""

    name: str
    input: object = field(default_factory=dict)
    id: str = field(default_factory=lambda: f"call_{next(_ids)}")


@dataclass
class Status:
    """An HTTP error. It asks for a retry after a millisecond, so that no test waits."""

    code: int
    message: str = "Scripted error"
    retry_after: float = 0.001


@dataclass
class Turn:
    """A turn in full. `stop` and `usage` are in the provider's own words; `usage=None` leaves it out."""

    text: str = ""
    asks: list = field(default_factory=list)
    reasoning: str | None = None
    stop: str | None = None
    usage: dict | None = field(default_factory=dict)


@dataclass
class Raw:
    """A body that is sent as it is, with status 200."""

    body: str
    content_type: str = "application/json"


class ScriptedModel:
    """Answers each request with `script(body)`, which may block. A turn reads 100 tokens and writes 20.

    The script returns a str, a dict (sent as JSON text), an `Ask` or a list of them, a `Turn`, a `Status` or a `Raw`.
    What it raises is raised again on leaving the `with` block.
    """

    def __init__(self, script):
        self.script = script
        self.requests = []
        self.errors = []

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "scripted", "OPENAI_BASE_URL": f"{url}/v1"}
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        if self.errors:
            raise self.errors[0]


def said(body, index=0):
    """The text of a request's message, in either format, tool results included. The first is the agent's prompt."""
    content = body["messages"][index]["content"]
    if isinstance(content, list):
        return "\n".join(block.get("text") or block.get("content", "") for block in content)
    return content


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        model.requests.append(body)
        try:
            answer = model.script(body)
        except Exception as error:
            model.errors.append(error)
            answer = Status(400, f"The script raised {error!r}")

        if isinstance(answer, Status):
            error = {"type": "error", "error": {"type": "api_error", "message": answer.message}}
            self._send(answer.code, Raw(json.dumps(error)), retry_after=answer.retry_after)
        elif isinstance(answer, Raw):
            self._send(200, answer)
        else:
            wire = _openai if self.path.endswith("/chat/completions") else _anthropic
            self._send(
                200, Raw(json.dumps({"id": f"turn_{next(_ids)}", "model": body["model"], **wire(_turn(answer))}))
            )

    def _send(self, code, raw, retry_after=None):
        with suppress(ConnectionError):  # The client may have been killed, or have given up, while the script blocked.
            self.send_response(code)
            self.send_header("content-type", raw.content_type)
            self.send_header("content-length", len(raw.body.encode()))
            if retry_after is not None:
                self.send_header("retry-after", retry_after)
            self.end_headers()
            self.wfile.write(raw.body.encode())

    def log_message(self, *_):
        pass


def _turn(answer):
    match answer:
        case Turn():
            return answer
        case str():
            return Turn(answer)
        case dict():
            return Turn(json.dumps(answer))
        case Ask():
            return Turn(asks=[answer])
    return Turn(asks=list(answer))


def _anthropic(turn):
    content = [{"type": "thinking", "thinking": turn.reasoning, "signature": "signed"}] if turn.reasoning else []
    content += [{"type": "text", "text": turn.text}] if turn.text else []
    content += [{"type": "tool_use", "id": ask.id, "name": ask.name, "input": ask.input} for ask in turn.asks]
    return {
        "type": "message",
        "role": "assistant",
        "content": content,
        "stop_reason": turn.stop or ("tool_use" if turn.asks else "end_turn"),
        "stop_sequence": None,
        "usage": None if turn.usage is None else {"input_tokens": 100, "output_tokens": 20, **turn.usage},
    }


def _openai(turn):
    message = {"role": "assistant", "content": turn.text or None}
    if turn.reasoning:
        message["reasoning_content"] = turn.reasoning
    for ask in turn.asks:
        arguments = ask.input if isinstance(ask.input, str) else json.dumps(ask.input)
        call = {"id": ask.id, "type": "function", "function": {"name": ask.name, "arguments": arguments}}
        message.setdefault("tool_calls", []).append(call)
    stop = turn.stop or ("tool_calls" if turn.asks else "stop")
    return {
        "object": "chat.completion",
        "created": 0,
        "choices": [{"index": 0, "message": message, "finish_reason": stop}],
        "usage": None if turn.usage is None else {"prompt_tokens": 100, "completion_tokens": 20, **turn.usage},
    }
