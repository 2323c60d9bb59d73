"""What leaving lessons out has shown: the newest trails that could have had one, and each lesson's effect."""

import json
import zlib
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from bpos_graph.learning.features import UNTRIED
from bpos_graph.learning.network import Floats, Recalled, Trail
from bpos_graph.learning.regression import FIXED, Prior, fit
from bpos_graph.learning.trails import SPARE, WINDOW

SPREAD = 0.2
"""How much merit an untried lesson may add or take away."""
REFIT_EVERY = 16
MOST_FITTED = 200
"""Lessons beyond the commonest count as untried, which bounds the time that a fit takes."""


class Effect(NamedTuple):
    """The merit that a lesson adds to a job, and the standard deviation of that."""

    mean: float = 0.0
    doubt: float = SPREAD


class Trial(NamedTuple):
    """The part of a trail that bears on lessons. They sort by date, then by job."""

    at: float
    job: str
    outcome: float
    route: tuple[str, ...]
    lessons: tuple[Recalled, ...]


class Trials:
    def __init__(self, half_life: float) -> None:
        self._half_life = half_life
        self._rows: list[Trial] = []
        self._dropped, self._edge = 0, (-np.inf, "")
        self._fit: tuple[list[Trial], float, dict[str, Effect]] = [], 0, {}

    def add(self, trails: Sequence[Trail]) -> None:
        for trial in _trials(trails):
            if trial[:2] <= self._edge:
                self._dropped += 1
            else:
                insort(self._rows, trial)
        if (extra := len(self._rows) - WINDOW - SPARE) > 0:
            self._dropped, self._edge = self._dropped + extra, self._rows[extra - 1][:2]
            del self._rows[:extra]

    def remove(self, trails: Sequence[Trail]) -> None:
        for trial in _trials(trails):
            if trial[:2] <= self._edge:
                self._dropped -= 1
            else:
                del self._rows[bisect_left(self._rows, trial)]

    @property
    def needs_rebuild(self) -> bool:
        return self._dropped > 0 and len(self._rows) < WINDOW + REFIT_EVERY

    def copy(self) -> "Trials":
        twin = copy(self)
        twin._rows = list(self._rows)
        return twin

    def dump(self) -> bytes:
        return zlib.compress(json.dumps([self._dropped, self._edge, self._rows]).encode(), level=1)

    def load(self, data: bytes) -> None:
        self._dropped, edge, rows = json.loads(zlib.decompress(data))
        self._edge = tuple(edge)
        self._rows = [
            Trial(at, job, outcome, tuple(route), tuple(map(Recalled._make, lessons)))
            for at, job, outcome, route, lessons in rows
        ]

    def effects(self, at: float) -> dict[str, Effect]:
        """On a round number of trials, faded in steps of an eighth of a half-life, so that one fit serves many jobs."""
        count = self._dropped + len(self._rows)
        fitted = len(self._rows) - count % min(REFIT_EVERY, 1 << max(count.bit_length() - 5, 0))
        if not (rows := self._rows[max(fitted - WINDOW, 0) : fitted]):
            return {}
        step = self._half_life / 8
        at = rows[-1].at + max(at - rows[-1].at, 0) // step * step
        if self._fit[:2] != (rows, at):
            self._fit = rows, at, _effects(rows, self._force(rows, at))
        return self._fit[2]

    def counts(self, at: float | None = None) -> tuple[dict[str, float], dict[str, float]]:
        """For each lesson, the window's jobs that used it and those that left it out. With a date, they fade."""
        rows = self._rows[-WINDOW:]
        forces = self._force(rows, max(at, rows[-1].at)) if rows and at is not None else np.ones(len(rows))
        used: dict[str, float] = {}
        left_out: dict[str, float] = {}
        for row, force in zip(rows, forces.tolist(), strict=True):
            for lesson in row.lessons:
                if lesson.used != lesson.chance:
                    jobs = used if lesson.used else left_out
                    jobs[lesson.id] = jobs.get(lesson.id, 0) + force
        return used, left_out

    def _force(self, rows: Sequence[Trial], at: float) -> Floats:
        return np.asarray(np.exp2((np.array([row.at for row in rows]) - at) / self._half_life))


def _trials(trails: Sequence[Trail]) -> list[Trial]:
    return [Trial(each.at, each.job, each.outcome, each.route, each.lessons) for each in trails if each.lessons]


def _effects(rows: Sequence[Trial], force: Floats) -> dict[str, Effect]:
    """A lesson is credited with `used - chance`, the luck of the draw, which nothing else about a job can foretell.

    The chance has a term of its own. It takes the credit for whatever goes with being a likely choice.
    """
    commonest = Counter(lesson.id for row in rows for lesson in row.lessons).most_common(MOST_FITTED)
    ids = {id: column for column, (id, _) in enumerate(commonest)}
    # The route as chosen, not as walked: a walk cut short would take the blame from the lesson that cut it.
    stages = {name: column for column, name in enumerate(sorted({name for row in rows for name in row.route}))}
    used, chances = np.zeros((2, len(rows), len(ids)))
    walked = np.zeros((len(rows), len(stages)))
    for index, row in enumerate(rows):
        for name in row.route:
            walked[index, stages[name]] = 1
        for id, share, chance in row.lessons:
            if id in ids:
                used[index, ids[id]], chances[index, ids[id]] = share, chance
    table = np.hstack([used - chances, chances, walked, np.ones((len(rows), 1))])

    kind = np.repeat(range(4), [len(ids), len(ids), len(stages), 1])
    spread, firmness = np.array([[SPREAD, 0.3, 0.5, 1], [30, 10, 10, FIXED]])[:, kind]
    prior = Prior(UNTRIED * (kind == 3), spread, firmness, kind, np.arange(len(kind)))
    outcomes = np.array([row.outcome for row in rows])
    scatter, graded = outcomes.var() * len(rows) + 0.5, outcomes @ (1 - outcomes)
    merit = fit(table, outcomes, force / max(scatter / (scatter + graded), 0.05), prior)
    doubts = np.linalg.norm(merit.root, axis=1)
    return {id: Effect(float(merit.mean[column]), float(doubts[column])) for id, column in ids.items()}
