"""Claude Code transcripts: a session becomes one job, less the turns of jobs that it did over MCP."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from bpos_graph.bridges.messages import LISTS, Reply, Talk, blocks, date, words
from bpos_graph.errors import NotFoundError
from bpos_graph.memory.arguments import labels
from bpos_graph.memory.drafts import Draft
from bpos_graph.memory.memory import Memory

TOOLS = "start_job", "next_stage", "report_turn", "report_result"


def is_line(value: Any) -> bool:
    """Whether a value is a transcript's line, of a known type or not."""
    return isinstance(value, dict) and "type" in value and not value.keys() & {"role", "call_id", *LISTS}


@dataclass
class Placed:
    """A reply, and the step of the job over MCP that it belongs to, if any."""

    key: str
    reply: Reply
    job: str | None
    step: int


class Session:
    """A request that leads to a job over MCP belongs to that job, up to the first request after its result."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.talks: dict[str, Talk] = defaultdict(Talk, {"": Talk()})
        self.joined: dict[str, Draft] = {}
        self.began: datetime | None = None
        self._main: list[Placed] = []
        self._side: list[Placed] = []
        self._seen: set[Any] = set()
        self._calls: dict[str, str] = {}
        self._job: str | None = None
        self._step, self._request, self._has_ended = 1, 0, False

    def add(self, line: dict[str, Any]) -> None:
        if (uuid := line.get("uuid")) and (key := json.dumps([uuid, line.get("message")])) in self._seen:
            return
        chain = str(line.get("agentId") or "side") if line.get("isSidechain") else ""
        talk, at, attached = self.talks[chain], date(line), line.get("attachment")
        self.began = self.began or at
        if line["type"] == "assistant":
            self._assistant(line, talk, chain, at)
        elif line["type"] == "user":
            role = "summary" if line.get("isCompactSummary") else "meta" if line.get("isMeta") else "user"
            talk.add(line.get("message"), role)
            if talk.unanswered and talk.unanswered[-1][1].startswith("<local-command-std"):
                # Claude Code ran this command itself, as it does /clear, so it is no request.
                role = "meta"
                talk.unanswered[-2:] = [
                    (role if text.startswith(("<command-", "<local-command-")) else speaker, text)
                    for speaker, text in talk.unanswered[-2:]
                ]
            results = [block for block in blocks(line["message"].get("content")) if block.get("type") == "tool_result"]
            for result in results:
                self._follow(result)
            if role == "user" and not results and not chain:
                self._request = len(self._main)
                self._job = None if self._has_ended else self._job
        elif isinstance(attached, dict) and attached.get("type") == "queued_command":
            talk.add({"content": attached.get("prompt")}, "user")
        elif line["type"] == "system" and line.get("content"):
            talk.add({"content": line["content"]}, "system")
        if uuid:
            self._seen.add(key)

    def _assistant(self, line: dict[str, Any], talk: Talk, chain: str, at: datetime | None) -> None:
        message, before = line.get("message"), len(talk.replies)
        # Claude Code words its own errors as replies.
        is_notice = isinstance(message, dict) and message.get("model") == "<synthetic>"
        if not (reply := talk.add(message, "notice" if is_notice else "assistant")):
            return
        reply.facts.setdefault("at", at)
        self._calls |= {str(call.get("id")): str(call.get("name")).rpartition("__")[2] for call in reply.calls}
        if len(talk.replies) > before:
            key = line["message"].get("id") or line.get("uuid") or f"{chain}{before}"
            (self._side if chain else self._main).append(Placed(str(key), reply, self._job, self._step))

    def _follow(self, result: dict[str, Any]) -> None:
        tool = self._calls.get(str(result.get("tool_use_id")))
        if tool not in TOOLS or result.get("is_error"):
            return
        with suppress(ValueError, TypeError, LookupError, NotFoundError):
            said = json.loads(words(result.get("content")))
            draft = self.joined.get(said["job"]) or self._memory.join(said["job"])
            if "via=mcp" not in labels(draft.tags):
                return
            if self._job != draft.id:
                self._step = 1
                # With an earlier job in the same request, only the call that turned to this one moves.
                for placed in self._main[self._request :] if self._job is None else self._main[-1:]:
                    placed.job, placed.step = draft.id, 1
            self.joined[draft.id], self._job, self._has_ended = draft, draft.id, tool == "report_result"
            if said.get("position") in range(1, len(draft.route) + 1):
                self._step = int(said["position"])

    def placed(self) -> Iterator[Placed]:
        """In order of time. A sidechain's reply goes where the main conversation then was."""
        for talk in self.talks.values():
            talk.close()
        side = sorted(self._side, key=_time, reverse=True)
        for placed, following in zip(self._main, [*self._main[1:], None], strict=False):
            yield placed
            while side and (following is None or _time(side[-1]) < _time(following)):
                yield replace(side.pop(), job=placed.job, step=placed.step)
        yield from reversed(side)


def _time(placed: Placed) -> float:
    at = placed.reply.facts.get("at")
    return float(at.timestamp()) if at else 0.0
