"""A small model that runs in this process, on mistral.rs."""

import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from functools import cache
from pathlib import Path
from typing import Any

os.environ.setdefault("RUST_LOG", "off")
# By default the engine's threads spin while they wait for each other, which is ruinous when the cores are shared.
os.environ.setdefault("CANDLE_BARRIER_POOL_SPIN_LIMIT", "200")

import mistralrs

from bpos_graph.errors import SetupError, UnavailableError
from bpos_graph.progress import say
from bpos_graph.runner.models.download import fetch
from bpos_graph.runner.models.form import Form, form_for
from bpos_graph.runner.models.protocol import Message, Reply, Request
from bpos_graph.runner.models.text import adding, filled, sendable

_MAX_REPLY = 1024
_MAX_WINDOW = 8192
"""Tokens. A CPU takes minutes to read even this many."""
_CHARACTERS_PER_TOKEN = 2.5

_loading = threading.Lock()


def load(repo: str) -> "Local":
    with _loading:
        return _load(fetch(repo), repo)


@cache
def _load(folder: Path, name: str) -> "Local":
    return Local(folder, name)


class Local:
    def __init__(self, folder: Path, name: str) -> None:
        if not (folder / "config.json").is_file():
            raise SetupError(f"{folder} has no config.json. Name a folder that holds a model in Hugging Face's layout.")
        say(f"Loading {name}")
        try:
            which: Any = mistralrs.Which.Plain(model_id=str(folder), dtype=mistralrs.ModelDType.F32)
            # On a CPU the engine never empties its cache of prompts, which grew by gigabytes with each job.
            self._runner: Any = mistralrs.Runner(which, in_situ_quant="Q8_0", prefix_cache_n=0, token_source="none")
        except ValueError as error:
            raise SetupError(
                f"{name} can't be loaded ({error}). Choose an instruct model that mistral.rs runs."
            ) from error
        self._name = name
        self._busy = threading.Lock()
        window = min(self._runner.max_sequence_length() or _MAX_WINDOW, _MAX_WINDOW)
        self._max_reply = min(_MAX_REPLY, window // 4)
        self.room = int((window - self._max_reply) * _CHARACTERS_PER_TOKEN)

    def reply(self, request: Request) -> Reply:
        """Running out of time is no outage here, so the reply comes back cut off, with what was written."""
        deadline = time.monotonic() + request.seconds
        written: list[str] = []
        reply: Future[Reply] = Future()

        def work() -> None:
            try:
                with self._busy:
                    reply.set_result(self._write(request, written, deadline))
            except Exception as error:
                reply.set_exception(error)

        # On a thread, because nothing interrupts the engine while it reads a prompt: no deadline, and no Ctrl-C.
        threading.Thread(target=work, daemon=True).start()
        try:
            return reply.result(request.seconds)
        except TimeoutError:
            return Reply("".join(written), stop="cut off")
        except ValueError as error:
            if "sequence length is greater" in str(error):
                return Reply("", stop="cut off")
            raise UnavailableError(
                f"local:{self._name} failed ({error}). Try again, or choose another model."
            ) from error

    def _write(self, request: Request, written: list[str], deadline: float) -> Reply:
        form = None if request.schema is None else form_for(sendable(request.schema))
        chunks = self._chunks(request, form)
        while time.monotonic() < deadline and (chunk := next(chunks, None)):
            choice = chunk.choices[0]
            written.append(choice.delta.content or "")
            if choice.finish_reason:
                text, done = "".join(written), choice.finish_reason == "stop"
                return Reply(
                    form.to_json(text) if form and done else text,
                    stop="done" if done else "cut off",
                    input_tokens=chunk.usage.prompt_tokens,
                    output_tokens=chunk.usage.completion_tokens,
                    native=text,
                )
        return Reply("".join(written), stop="cut off")  # Dropping the stream stops the engine.

    def _chunks(self, request: Request, form: Form | None) -> Iterator[Any]:
        if form is None:
            yield from self._send(request)
            return
        request = adding(request, form.note)
        try:
            yield from self._send(request, grammar=form.grammar, grammar_type="lark")
        except ValueError as error:
            if "Invalid grammar" not in str(error):
                raise
            yield from self._send(request, grammar="{}", grammar_type="json_schema")

    def _send(self, request: Request, **grammar: Any) -> Any:
        messages = sendable([_said(message) for message in request.messages])
        return self._runner.send_chat_completion_request(
            mistralrs.ChatCompletionRequest(
                messages, "default", max_tokens=self._max_reply, top_k=1, enable_thinking=False, stream=True, **grammar
            )
        )


def _said(message: Message) -> dict[str, str]:
    if isinstance(message, Reply):
        return {"role": "assistant", "content": filled(message.native or message.text)}
    if isinstance(message, list):
        message = "\n\n".join(f"{result.call.name} gave:\n{result.text}" for result in message)
    return {"role": "user", "content": filled(message)}
