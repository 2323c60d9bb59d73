"""Good and bad flow on each link, fading with time."""

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from bpos_graph.learning.network import Bools, Floats, Network, Trail

FORMAT = 1


class Choice(NamedTuple):
    route: tuple[str, ...]
    outcome: float
    cost: float | None


class Comparison(NamedTuple):
    """A route beside the best other one. A doubt is the standard deviation of a forecast outcome."""

    chosen: Choice
    chosen_doubt: float
    runner_up: Choice | None
    runner_up_doubt: float | None


class Evidence:
    def __init__(self, network: Network) -> None:
        self.network = network
        self._index = {(network.stages[a], network.stages[b]): i for i, (a, b) in enumerate(network.links)}
        self._trails: dict[str, Trail] = {}

    def add(self, trails: Sequence[Trail]) -> None:
        self._trails.update((trail.job, trail) for trail in trails)

    def remove(self, trails: Sequence[Trail]) -> None:
        for trail in trails:
            del self._trails[trail.job]

    def weights(self, at: float, context: tuple[str, ...] = ()) -> Floats:
        good, bad, _, _ = self._flow(at, context)
        return np.asarray((good + 0.25) / (good + bad + 2))

    def shares(self, at: float, context: tuple[str, ...] = ()) -> Floats:
        draws = self._draw(at, np.random.default_rng(0), 256)
        sources = np.array(self.network.links)[:, 0]
        shares = np.zeros(len(sources))
        for source in set(sources):
            out = np.flatnonzero(sources == source)
            shares[out] = (np.bincount(draws[:, out].argmax(axis=1), minlength=len(out)) + 1) / (256 + len(out))
        return shares

    def choose(self, at: float, context: tuple[str, ...], rng: Generator, allowed: Bools | None = None) -> Choice:
        return self.forecast(self._walk(self._draw(at, rng, 1)[0], allowed), at, context)

    def forecast(self, route: Sequence[str], at: float, context: tuple[str, ...] = ()) -> Choice:
        links = self._links(("start", *route, "end"))
        good, bad, spent, priced = self._flow(at)[:, links].mean(axis=1)
        return Choice(tuple(route), float((good + 1) / (good + bad + 2)), float(spent / priced) if priced else None)

    def compare(
        self, route: Sequence[str], at: float, context: tuple[str, ...] = (), allowed: Bools | None = None
    ) -> Comparison:
        def doubt(choice: Choice) -> float:
            jobs = self._flow(at)[:2, self._links(("start", *choice.route, "end"))].sum(axis=0).mean()
            return float(np.sqrt(choice.outcome * (1 - choice.outcome) / (jobs + 3)))

        chosen = self.forecast(route, at)
        others = {self._walk(draw, allowed) for draw in self._draw(at, np.random.default_rng(0), 64)} - {chosen.route}
        other = max((self.forecast(r, at) for r in sorted(others)), key=lambda choice: choice.outcome, default=None)
        return Comparison(chosen, doubt(chosen), other, doubt(other) if other else None)

    def dump(self) -> bytes:
        return json.dumps(list(self._trails.values())).encode()

    @classmethod
    def load(cls, network: Network, data: bytes) -> "Evidence":
        evidence = cls(network)
        evidence.add([Trail._make(tuple(v) if isinstance(v, list) else v for v in row) for row in json.loads(data)])
        return evidence

    def _links(self, stages: Sequence[str]) -> list[int]:
        return [self._index[pair] for pair in pairwise(stages) if pair in self._index]

    def _flow(self, at: float, context: tuple[str, ...] = ()) -> Floats:
        at = max([at, *(trail.at for trail in self._trails.values())])
        flow = np.zeros((len(self._index), 4))
        for trail in self._trails.values():
            if set(context) <= set(trail.context):
                row = np.array([trail.outcome, 1 - trail.outcome, trail.cost or 0, trail.cost is not None])
                flow[self._links(trail.stages)] += row * 0.5 ** ((at - trail.at) / self.network.half_life)
        return flow.T

    def _draw(self, at: float, rng: Generator, count: int) -> Floats:
        good, bad, spent, priced = self._flow(at)
        return np.asarray(rng.beta(good + 1, bad + 1, (count, len(good))) - spent / (priced + 1) / self.network.worth)

    def _walk(self, values: Floats, allowed: Bools | None) -> tuple[str, ...]:
        best: dict[int, tuple[float, tuple[str, ...]]] = {len(self.network.stages) - 1: (0, ())}
        for i, (source, target) in reversed(list(enumerate(self.network.links))):
            if target in best and (allowed is None or allowed[i]):
                option = (values[i], (self.network.stages[target], *best[target][1]))
                best[source] = max(option, best.get(source, option))
        return best[0][1][:-1]
