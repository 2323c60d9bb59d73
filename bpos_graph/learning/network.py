"""What the rule is given: a procedure, and the trails that jobs left on it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Ints = NDArray[np.int64]
Samples = NDArray[np.float32]
"""Random guesses, which need speed more than digits."""


@dataclass(frozen=True)
class Network:
    """A procedure as the rule sees it."""

    stages: tuple[str, ...]
    """In topological order: "start" first, "end" last."""
    pages: tuple[str, ...]
    """Each stage's page; "" for start and end."""
    models: tuple[str, ...]
    """Each stage's model alias, or ""."""
    links: tuple[tuple[int, int], ...]
    """Indexes into `stages`, sorted."""
    worth: float
    half_life: float
    conducts: tuple[str, ...] = field(default=(), repr=False)
    """A token of each stage's page and model as they are today. Evidence is stored alike whatever these are."""


class Recalled(NamedTuple):
    """A lesson that had a chance of being in a prompt. For a whole job, both numbers are means over its steps.

    Where none of its steps was worked on, `used` equals `chance`, which says nothing either way.
    """

    id: str
    used: float
    chance: float


class Trail(NamedTuple):
    """What one job teaches."""

    job: str
    at: float
    """The date of its first observation, which a later verdict keeps."""
    stages: tuple[str, ...]
    """As walked, from "start"; without "end" if the job failed part way. The network may have lost some."""
    variants: tuple[str, ...]
    """For each stage, the conduct and the model that it ran with, joined by a colon."""
    context: tuple[str, ...]
    """Sorted labels, such as "repo=shop"."""
    outcome: float
    """From 0 to 1, after verdicts."""
    score: float | None
    """The outcome before any verdict; None if there is only a verdict."""
    verdict: bool | None
    cost: float | None
    """Dollars for the whole job; None is unknown."""
    lessons: tuple[Recalled, ...] = ()
    route: tuple[str, ...] = ()
    """As chosen, however far the job came."""
