"""One agent's turns with its model."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from bpos_graph.errors import AgentError
from bpos_graph.memory.agents import sections
from bpos_graph.memory.job import Job
from bpos_graph.memory.records import Agent, Turn
from bpos_graph.procedure import answers
from bpos_graph.runner.budget import Budget, RouteFailed
from bpos_graph.runner.cutting import cut, fit
from bpos_graph.runner.instruments import Instruments, NoInstruments
from bpos_graph.runner.models import open_model
from bpos_graph.runner.models.protocol import Call, Message, Reply, Request, Result

MOST_REJECTIONS = 3
MOST_TURNS = 100


@dataclass
class Conversation:
    job: Job
    agent: Agent
    instruments: Instruments | NoInstruments
    budget: Budget
    turns: list[Turn]
    """This agent's own so far. After a kill they are all that is left of the conversation."""
    role: str = "assistant"
    _messages: list[Message] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._model_id = self.instruments.contract.model or self.agent.model or ""
        self._model = open_model(self._model_id)
        self.room = self._model.room

    def answer(self, accept: Callable[[Any], None], news: str = "", failures: int | None = None) -> Any:
        """Take turns until `accept` takes an answer. It refuses one by raising AgentError."""
        said: str | list[Result] = news
        while True:
            self._check_progress(said)
            prompt = self._say(said)
            tools = [self.instruments.tool(name) for name in self.agent.instruments]
            request = Request(list(self._messages), tools, self.agent.schema, self.budget.seconds_for_a_turn())
            began = time.monotonic()
            reply = self._model.reply(request)
            exchange = prompt, reply, time.monotonic() - began, failures
            self._messages.append(reply)
            if reply.calls:
                self._record(*exchange, "asked")
                said = self._use(reply.calls)
                continue
            try:
                value = self._read(reply)
                accept(value)
            except AgentError as error:
                self._record(*exchange, "rejected")
                said = f"Your answer was not accepted, and nothing of it was applied. {error}\nAnswer again, in full."
            else:
                self._record(*exchange, "answered")
                return value

    def _check_progress(self, said: object) -> None:
        if [turn.outcome for turn in self.turns[-MOST_REJECTIONS:]] == ["rejected"] * MOST_REJECTIONS:
            why = str(said).partition("applied. ")[2].partition("\n")[0]
            raise RouteFailed(f"{self.agent.stage} gave {MOST_REJECTIONS} unusable answers in a row. {why}".strip())
        if len(self.turns) >= MOST_TURNS:
            raise RouteFailed(f"{self.agent.stage} took {MOST_TURNS} turns without finishing")

    def _say(self, said: str | list[Result]) -> str:
        """Add to the conversation, or begin it again if it would outgrow the model. Gives what was added, as text."""
        if self._messages:
            said = cut(said, self.room // 4) if isinstance(said, str) else said
            if sum(len(_text(message)) for message in (*self._messages, said)) <= self.room:
                self._messages.append(said)
                return _text(said)
        opening = self._opening(said if isinstance(said, str) else "")
        self._messages = [opening]
        return opening

    def _opening(self, news: str) -> str:
        """The page's `reads`, the prompt, and afresh whatever the agent has already asked for.

        Models follow instructions best when these come after the material, and stages then share a prefix to cache.
        """
        # The tests run first, since their output tells `files` what to show.
        names = sorted(self.agent.reads, key=lambda name: name != "tests")
        read = {name: self._result(Call("", name, {}), is_read=True).text for name in names}
        parts = [(name.capitalize(), read[name]) for name in self.agent.reads] + [("", self.agent.prompt)]
        asked = {json.dumps([call["name"], call["input"]]): call for turn in self.turns for call in turn.tool_calls}
        parts += [(f"You asked for {key}", self._result(Call(**call)).text) for key, call in list(asked.items())[-12:]]
        if self.turns and self.turns[-1].outcome != "asked":
            parts.append(("Your last answer", self.turns[-1].reply))
            news = news or "That answer was not accepted. Answer again, in full."
        parts.append(("Now", news))
        titles, texts = zip(*parts, strict=True)
        return sections(zip(titles, fit(texts, self.room * 2 // 3), strict=True))

    def _use(self, calls: Sequence[Call]) -> list[Result]:
        results = [self._result(call) for call in calls]
        texts = fit([result.text for result in results], self.room // 4)
        return [Result(result.call, text, result.failed) for result, text in zip(results, texts, strict=True)]

    def _result(self, call: Call, is_read: bool = False) -> Result:
        try:
            if not is_read and call.name not in self.agent.instruments:
                raise AgentError(f"You have no instrument {call.name!r}. Yours: {self.agent.instruments or 'none'}.")
            return Result(call, self.instruments.use(call.name, call.input, self.agent.prompt, self.room // 2))
        except AgentError as error:
            return Result(call, str(error), failed=True)

    def _read(self, reply: Reply) -> Any:
        if reply.stop == "refused":
            raise AgentError("The model declined to answer.")
        if reply.stop == "cut off":
            # Text that packs badly into tokens can overflow a model well before its usual room.
            self.room = self.room * 2 // 3
            raise AgentError("It was cut off for its length. Be briefer.")
        if self.agent.schema is None:
            return reply.text
        value = answers.parse(reply.text)
        answers.validate(value, self.agent.schema)
        return value

    def _record(
        self,
        prompt: str,
        reply: Reply,
        seconds: float,
        failures: int | None,
        outcome: Literal["answered", "asked", "rejected"],
    ) -> None:
        self.instruments.share()
        turn = self.job.record(
            self.agent,
            reply.text,
            role=self.role,
            model=self._model_id,
            prompt=prompt,
            reasoning=reply.reasoning,
            tool_calls=[asdict(call) for call in reply.calls] or None,
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
            cache_read_tokens=reply.cache_read_tokens,
            cache_write_tokens=reply.cache_write_tokens,
            seconds=seconds,
            outcome=outcome,
            failures=failures,
        )
        self.turns.append(turn)
        self.budget.pay(turn)
        self.instruments.watch(turn)


def _text(message: Message) -> str:
    if isinstance(message, Reply):
        return f"{message.reasoning or ''}{message.text}{message.calls or ''}"
    return message if isinstance(message, str) else sections((result.call.name, result.text) for result in message)
