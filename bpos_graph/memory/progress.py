"""How far a job has come along its route."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from bpos_graph.graph.database import Database
from bpos_graph.graph.values import from_properties
from bpos_graph.memory.records import Turn


@dataclass(frozen=True)
class Progress:
    status: str = "running"
    turns: int = 0
    spent: float | None = None
    models: Mapping[int, str | None] = field(default_factory=dict)
    """For each step with a turn, the model that answered, or else the one that last spoke."""
    answers: Mapping[int, str] = field(default_factory=dict)

    @classmethod
    def read(cls, database: Database, job: str) -> Self:
        rows = database.run("progress", job=job)
        status, turns, spent, _ = rows[0]
        last = {turn["step"]: from_properties(turn) for *_, turn in rows if turn}
        answers = {step: turn["reply"] for step, turn in last.items() if turn["outcome"] == "answered"}
        return cls(status, turns, spent, {step: turn["model"] for step, turn in last.items()}, answers)

    def after(self, turn: Turn, spent: float | None) -> Self:
        """With the very next turn added."""
        answers = {**self.answers, turn.step: turn.reply} if turn.outcome == "answered" else self.answers
        counts = turn.outcome == "answered" or turn.step not in self.answers
        models = {**self.models, turn.step: turn.model} if counts else self.models
        return replace(self, turns=turn.position, spent=spent, models=models, answers=answers)
