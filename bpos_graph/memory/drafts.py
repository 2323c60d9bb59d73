"""Jobs that have already run, put together in this process for a bulk write."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from bpos_graph.errors import InputError
from bpos_graph.learning import Choice
from bpos_graph.memory import arguments as check
from bpos_graph.memory.contracts import shown
from bpos_graph.memory.job import Job, Store
from bpos_graph.memory.learner import Learner, days
from bpos_graph.memory.ledger import observation
from bpos_graph.memory.packing import Whole, spent, steps_of
from bpos_graph.memory.progress import Progress
from bpos_graph.memory.records import Observation
from bpos_graph.memory.routes import given_route
from bpos_graph.memory.skillsets import Skillsets
from bpos_graph.memory.turns import checked_turn
from bpos_graph.procedure.skillset import Skillset

LOGGED = "log-"
"""How the id of a drafted turn starts, which tells it from one that its job reported."""


class Drafting:
    """Gives a draft its version and forecast from what this process knows, with no round trip."""

    def __init__(self, skillsets: Skillsets) -> None:
        self._skillsets = skillsets
        self._forecast = lru_cache(maxsize=4096)(_forecast)

    def fields(
        self, contract: dict[str, Any], given: dict[str, Any], version: str | None
    ) -> tuple[Skillset, dict[str, Any]]:
        known, name, at = self._skillsets, contract["skillset"], contract["at"] or datetime.now(UTC)
        version = version or known.own.get(name) or known.seen.get(name)
        learner = known.learner(name, version) if version else known.current(name)[0]
        job: dict[str, Any] = contract | shown(given)
        job |= {"at": at, "version": learner.skillset.version, "status": "finished"}
        with learner.lock:
            revision = learner.revision
            choice = self._forecast(learner, revision, tuple(given["route"]), tuple(job["context"]), int(days(at)))
        forecast = {"predicted_outcome": choice.outcome, "predicted_cost": choice.cost}
        return learner.skillset, job | forecast | {"revision": revision, "route": list(choice.route)}


def _forecast(learner: Learner, revision: int, route: tuple[str, ...], context: tuple[str, ...], day: int) -> Choice:
    """`revision` is for the cache."""
    return learner.evidence.forecast(tuple(given_route(learner.skillset, route)), day, context)


class Draft(Job):
    """It takes turns, then a job's own `observe`, `fail`, `refuse` and the rest, and stores nothing yet."""

    def __init__(self, store: Store, procedure: Skillset, fields: dict[str, Any], joins: bool = False) -> None:
        super().__init__(store, procedure, fields)
        self._whole = Whole(fields, steps_of(procedure, self.route), [], [], joins=joins, may_grow=True)
        self._prefix = LOGGED + check.digest(self.id)

    def add(self, step: int, reply: str | None = "", **said: Any) -> None:
        """Keep a turn at a step of the route, counted from 1. `said` is what `record` takes."""
        if not check.count("step", step) or step > len(self.route):
            raise InputError(f"step should be from 1 to {len(self.route)}, not {step}.")
        turns, model = self._whole.turns, self.procedure.stages[self.route[step - 1]].model
        said |= {"reply": reply, "id": said.get("id") or f"{self._prefix}.{len(turns) + 1}"}
        turns.append((step, checked_turn(self._store.mask, self.id, step, model, said)))

    def whole(self) -> Whole:
        return self._whole

    def _enter(self, said: dict[str, Any], id: str | None, at: datetime | None) -> Observation:
        digest = check.digest(self.id, said, at)
        stamp = {"id": id or digest, "digest": digest, "at": at or datetime.now(UTC), "skillset": self.skillset}
        entry = said | stamp | self.walked(said["kind"], self._come())
        self._whole.entries.append((self.id, entry))
        return observation(self.id, entry)

    def _come(self) -> Progress:
        turns = self._whole.turns
        answered = {step: turn for step, turn in turns if turn["outcome"] == "answered"}
        models = {step: turn["model"] for step, turn in (dict(turns) | answered).items()}
        answers = {step: turn["reply"] for step, turn in answered.items()}
        return replace(self._progress, turns=len(turns), spent=spent(turns), models=models, answers=answers)
