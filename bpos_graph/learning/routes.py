"""The best route under each of many guesses at once, a level of the procedure at a time. No route is ever listed."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from bpos_graph.learning.network import Bools, Floats, Ints, Network, Samples
from bpos_graph.learning.regression import chance


class Routes:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._index = {(network.stages[a], network.stages[b]): index for index, (a, b) in enumerate(network.links)}
        self.sources, self.targets = np.array(network.links).T
        self.end = len(network.stages) - 1
        self.levels = np.zeros(len(network.stages), int)
        """The most links between the start and each stage."""
        for source, target in network.links:
            self.levels[target] = max(self.levels[target], self.levels[source] + 1)
        self.breadth = float(max(self.end - 1, 1) / max(self.levels[-1] - 1, 1))
        """Stages to a level."""
        self._first = np.searchsorted(self.sources, np.arange(len(network.stages) + 1))
        self._backwards = []
        for level in reversed(range(self.levels[-1])):
            stages = np.flatnonzero(self.levels == level)
            widths = np.diff(self._first)[stages, None]
            # A stage with fewer links than its neighbours repeats its last.
            self._backwards.append((stages, self._first[stages, None] + np.minimum(range(widths.max()), widths - 1)))

    def links(self, route: Sequence[str]) -> list[int]:
        return [self._index[pair] for pair in pairwise(("start", *route, "end"))]

    def names(self, links: Sequence[int]) -> tuple[str, ...]:
        return tuple(self._network.stages[self.targets[link]] for link in links[:-1])

    def leaving(self, stage: int) -> slice:
        return slice(self._first[stage], self._first[stage + 1])

    def best(self, merits: Samples, costs: Samples, typical: Floats) -> tuple[Ints, Samples]:
        """The link to take at each stage, and the value of going on from there, for each column of guesses.

        `merits` and `costs` are by link, costs in good outcomes and infinite where a link is barred. What merit is
        worth depends on how much a job has gathered so far, for which the `typical` merits stand in.
        """
        gathered = [0.0] + [-np.inf] * self.end
        for (source, target), merit in zip(self._network.links, typical.tolist(), strict=True):
            gathered[target] = max(gathered[target], gathered[source] + merit)
        before, guesses = np.array(gathered, np.float32)[:, None, None], np.arange(merits.shape[1])
        merit_on, cost_on, value = np.zeros((3, self.end + 1, len(guesses)), np.float32)
        taken = np.zeros(value.shape, int)
        for stages, links in self._backwards:
            merit, cost = merits[links] + merit_on[self.targets[links]], costs[links] + cost_on[self.targets[links]]
            values = chance(before[stages] + merit) - cost
            pick = values.argmax(axis=1) + links.shape[1] * np.arange(len(stages))[:, None]
            at = pick * len(guesses) + guesses
            taken[stages], value[stages] = links.take(pick), values.take(at)
            merit_on[stages], cost_on[stages] = merit.take(at), cost.take(at)
        return taken, value

    def reached(self, taken: Ints) -> Bools:
        """The stages on each guess's best route."""
        reached, guesses = np.zeros(taken.shape, bool), np.arange(taken.shape[1])
        stage = np.zeros(len(guesses), int)
        for _ in self._backwards:
            reached[stage, guesses] = True
            stage = np.where(stage == self.end, stage, self.targets[taken[stage, guesses]])
        return reached

    def together(self, flow: Floats) -> Floats:
        """For a job on each link, its chance of walking each other link, if jobs divide as this flow does."""
        onward = flow / np.maximum(np.bincount(self.sources, flow)[self.sources], 1e-300)
        step = np.zeros((self.end + 1, self.end + 1))
        step[self.sources, self.targets] = onward
        later = flow[:, None] * np.linalg.inv(np.eye(self.end + 1) - step)[self.targets][:, self.sources] * onward
        return np.asarray(np.eye(len(flow)) + (later + later.T) / np.maximum(flow, 1e-300)[:, None])
