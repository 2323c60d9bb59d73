"""What the library's calls give back."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Prediction:
    """A job's expected outcome and dollars, forecast before it ran. Cost is None until some is known."""

    outcome: float
    cost: float | None


@dataclass(frozen=True)
class Agent:
    """What a stage's page makes of a model, for one step of one job."""

    job: str
    position: int
    stage: str
    page: str
    model: str | None
    prompt: str = field(repr=False)
    reads: list[str]
    instruments: list[str]
    until: str | None
    schema: dict[str, Any] | None = field(repr=False)
    lessons: list[str] = field(default_factory=list)
    """The ids of those in its prompt."""


@dataclass(frozen=True)
class Turn:
    """One exchange with a model. Whatever wasn't reported is None."""

    id: str
    position: int
    step: int
    stage: str
    role: str
    model: str | None
    prompt: str | None
    reply: str
    reasoning: str | None
    tool_calls: Any
    outcome: str
    failures: int | None
    input_tokens: int | None
    output_tokens: int | None
    cache_read_tokens: int | None
    cache_write_tokens: int | None
    total_tokens: int | None
    seconds: float | None
    cost: float | None
    at: datetime


@dataclass(frozen=True)
class Observation:
    """An entry on the ledger, as it stood when read. One with no `value` teaches nothing."""

    id: str
    job: str
    kind: str
    value: float | None
    standing: bool
    retracted: bool
    by: str | None
    at: datetime
    reason: str | None
    score: float | None
    tests: str | None
    compiled: bool | None
    cost: float | None
    first_grader: float | None
    second_grader: float | None
    gate: str | None
    gate_reason: str | None
    commit: str | None
    branch: str | None
    retracts: str | None
    diff: str | None = field(repr=False)
    test_output: str | None = field(repr=False)
    findings: Any = field(repr=False)


@dataclass(frozen=True)
class Summary:
    """Where a job stands."""

    id: str
    skillset: str
    objective: str
    route: list[str]
    at: datetime
    status: str
    outcome: float | None
    score: float | None
    tests: str | None
    compiled: bool | None
    first_grader: float | None
    second_grader: float | None
    gate: str | None
    gate_reason: str | None
    verdict: str | None
    reason: str | None
    awaits: str | None
    commit: str | None
    repo: str | None
    turns: int
    cost: float | None
    context: list[str]
    tags: list[str]


@dataclass(frozen=True)
class Hit:
    """A job that a search found, with some words around the match. `turn` is the id of the turn that holds them."""

    job: Summary
    turn: str | None
    excerpt: str


@dataclass(frozen=True)
class Link:
    source: str
    target: str
    weight: float
    share: float


@dataclass(frozen=True)
class LessonWeight:
    """How surely a lesson helps, its chance of being in a prompt that it fits, and the jobs that this rests on."""

    weight: float
    share: float
    used: int
    left_out: int


def build(record: type[T], values: Mapping[str, Any]) -> T:
    """A record from a node's properties, among which None is simply absent."""
    return record(*map(values.get, _names(record)))  # type: ignore[arg-type]


@cache
def _names(record: Any) -> list[str]:
    return [each.name for each in fields(record)]
