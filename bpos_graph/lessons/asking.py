"""Run a page-driven job that only answers: it has no worktree, no instruments and no judge."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from bpos_graph.errors import ConflictError, NotFoundError, SetupError
from bpos_graph.memory import lessons
from bpos_graph.memory.job import Job
from bpos_graph.memory.memory import Memory
from bpos_graph.paths import SHIPPED
from bpos_graph.procedure.answers import parse
from bpos_graph.procedure.skillset import END, Skillset
from bpos_graph.runner.budget import Budget, RouteFailed
from bpos_graph.runner.contract import Contract
from bpos_graph.runner.conversation import Conversation
from bpos_graph.runner.instruments import NoInstruments
from bpos_graph.runner.models import full_id, open_model
from bpos_graph.settings import settings

DOLLARS, MINUTES = 1, 10


@dataclass
class Asker:
    """Asks the pages of one skillset: the team's own if `pages` has it, else the shipped one."""

    memory: Memory
    skillset: str = "lessons"
    model: str | None = None
    """Runs every stage in place of the pages' models. By default that of `bpos.toml`, if it names one."""
    pages: Path | str | None = None

    @cached_property
    def procedure(self) -> Skillset:
        own = Path(self.pages or settings().pages) / self.skillset
        return self.memory.sync(own if own.is_dir() else SHIPPED / "pages" / self.skillset)[0]

    def page(self, name: str, output: str) -> str:
        """Check that a team's own pages still ask this question."""
        pages = self.procedure.pages
        ends = [pages[each] for each in _reached(self.procedure, name) if END in pages[each].next]
        if not ends or any(page.output != output for page in ends):
            raise SetupError(f"{self.skillset} needs a page {name!r} whose routes end with `output: {output}`. Add it.")
        return name

    def start(
        self,
        objective: str,
        *,
        id: str | None = None,
        jobs: Sequence[str] = (),
        shown: Sequence[str] = (),
        **terms: Any,
    ) -> Job:
        """The job with this id, or a new one. `jobs` and `shown` are the jobs and lessons that its objective quotes."""
        try:
            job = self.memory.job(id or "-")
        except NotFoundError:
            for stage in self.procedure.stages.values():  # A missing key is found before there is a job.
                open_model(self._model(stage.model))
            try:
                job = self.memory.start(self.skillset, objective, version=self.procedure.version, id=id, **terms)
            except ConflictError:  # Another process has just started it.
                job = self.memory.job(id or "-")
        lessons.quoted(self.memory, job.id, jobs, shown)
        return job

    def answer(
        self,
        job: Job,
        schemas: Mapping[str, dict[str, Any]] | None = None,
        accept: Callable[[Any], None] = lambda answer: None,
    ) -> Any:
        """The last stage's answer, or None if the job failed. No recorded turn is paid for again.

        `schemas` narrows the shipped ones, by name. `accept` refuses the last stage's answer by raising AgentError.
        The caller ends the job with `finish`, once it has stored what follows from the answer.
        """
        earlier = job.turns
        budget = Budget(DOLLARS, MINUTES, earlier)
        try:
            for agent in job.agents:
                schema = (schemas or {}).get(job.procedure.pages[agent.page].output or "", agent.schema)
                bare = replace(agent, schema=schema, reads=[], instruments=[])
                nothing = NoInstruments(Contract.of({"objective": "Answer", "model": self._model(agent.model)}))
                turns = [turn for turn in earlier if turn.step == agent.position]
                is_last = agent.position == len(job.route)
                Conversation(job, bare, nothing, budget, turns).answer(accept if is_last else lambda answer: None)
        except RouteFailed as failure:
            with suppress(ConflictError):
                job.fail(str(failure))
        answered = [turn for turn in job.turns if turn.outcome == "answered"]
        if not answered or job.status in ("failed", "abandoned"):
            return None
        # Should two processes both have answered, both go on with the first answer.
        turn = max(answered, key=lambda turn: turn.step)
        return parse(turn.reply) if job.procedure.stages[turn.stage].page.schema else turn.reply

    def _model(self, own: str | None) -> str:
        if not (model := self.model or settings().model or own):
            raise SetupError(f"{self.skillset} names no models. Pass --model, or add `models` to its skillset.md.")
        return full_id(model)


def _reached(skillset: Skillset, name: str) -> list[str]:
    page = skillset.pages.get(name)
    return [name, *(each for following in page.next for each in _reached(skillset, following))] if page else []


def finish(job: Job, reason: str = "it only answers") -> None:
    if job.status == "running":
        job.defer(reason)
