"""Weights, shares, routes and forecasts from trails. Each follows from which trails there are, never their order."""

from collections.abc import Sequence
from copy import copy
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from bpos_graph.learning.belief import Belief, believe
from bpos_graph.learning.blas import one_thread
from bpos_graph.learning.features import Features
from bpos_graph.learning.flow import thickness
from bpos_graph.learning.network import Bools, Floats, Ints, Network, Samples, Trail
from bpos_graph.learning.regression import chance
from bpos_graph.learning.routes import Routes
from bpos_graph.learning.trails import WINDOW, Trails, label_hash, variant_hash
from bpos_graph.learning.trials import Effect, Trials

FORMAT = 4

GUESSES = 5
"""A job follows the most hopeful of up to this many guesses at the truth."""
WIDTH = 0.52
"""How far a guess strays, as a share of the posterior's width, on 300 jobs and with four stages to a level."""
DETOUR = 0.008
"""About the share of jobs that leave the best route for no reason at all."""
NOVELTY = 0.1
"""The odds of a detour to an untried stage."""
REFIT_EVERY = 32
OLDER_JOBS = 10.0
"""What one link's flow from before the window is worth at most, since its context and versions are unknown."""
SAMPLES = 512


class Choice(NamedTuple):
    """A route without start and end, and its forecast."""

    route: tuple[str, ...]
    outcome: float
    cost: float | None
    """None while no cost is known."""


class Comparison(NamedTuple):
    """A route beside the best other one. A doubt is the standard deviation of a forecast outcome."""

    chosen: Choice
    chosen_doubt: float
    runner_up: Choice | None
    runner_up_doubt: float | None


class Evidence:
    """A date before the newest trail is read as that trail's date."""

    def __init__(self, network: Network) -> None:
        self.network, self._routes, self._trails = network, Routes(network), Trails(network)
        self.trials = Trials(network.half_life)
        self._fits: dict[tuple[int, float], Belief] = {}
        self._beliefs: dict[float, Belief] = {}
        self._flow: Floats | None = None
        self._edits: Bools | None = None

    @one_thread()
    def add(self, trails: Sequence[Trail]) -> None:
        if trails:
            self._forget(self._trails.add(trails))
            self.trials.add(trails)

    @one_thread()
    def remove(self, trails: Sequence[Trail]) -> None:
        if trails:
            self._forget(self._trails.remove(trails))
            self.trials.remove(trails)

    @property
    def needs_rebuild(self) -> bool:
        """Whether so many recent trails were removed that the window would reach back to folded ones."""
        is_short = self._trails.folded > 0 and len(self._trails.rows.at) < WINDOW + REFIT_EVERY
        return is_short or self.trials.needs_rebuild

    def copy(self) -> "Evidence":
        """Cheap, since arrays and fits are replaced, never changed."""
        twin = copy(self)
        twin._trails, twin.trials = copy(self._trails), self.trials.copy()
        return twin

    def dump(self) -> bytes:
        trials = self.trials.dump()
        return len(trials).to_bytes(4) + trials + self._trails.dump()

    @classmethod
    def load(cls, network: Network, data: bytes) -> "Evidence":
        evidence, end = cls(network), 4 + int.from_bytes(data[:4])
        evidence.trials.load(data[4:end])
        evidence._trails.load(data[end:])
        return evidence

    @one_thread()
    def effects(self, at: float) -> dict[str, Effect]:
        """Of each lesson that has been tried."""
        return self.trials.effects(at)

    @one_thread()
    def weights(self, at: float, context: tuple[str, ...] = ()) -> Floats:
        """Each link's thickness. With a context, on those jobs of the window that carry all its labels."""
        return thickness(*self._flow_at(at, context))

    @one_thread()
    def shares(self, at: float, context: tuple[str, ...] = ()) -> Floats:
        """The chance that a job at each link's source takes it."""
        routes, belief = self._routes, self._belief(at)
        taken, value = self._guess(belief, context, _fixed_noise(2 * len(belief.merit.mean)))
        # A sample counts by its chance of being the most hopeful guess, and a little where it never arrives.
        hope = np.empty(SAMPLES)
        hope[value[0].argsort(kind="stable")] = np.diff(np.linspace(0, 1, SAMPLES + 1) ** _guesses(belief))
        votes = (hope * (routes.reached(taken) + 0.1))[:-1]
        won = np.bincount(taken[:-1].ravel(), (votes / votes.sum(axis=1, keepdims=True)).ravel(), len(routes.sources))
        odds = won + self._detours(at)
        return np.asarray(odds / np.bincount(routes.sources, odds)[routes.sources])

    @one_thread()
    def choose(self, at: float, context: tuple[str, ...], rng: Generator, allowed: Bools | None = None) -> Choice:
        routes, belief = self._routes, self._belief(at)
        noise = rng.standard_normal((2 * len(belief.merit.mean), int(_guesses(belief) + rng.random())), np.float32)
        taken, value = self._guess(belief, context, noise, None if allowed is None else allowed[:, None])
        guess = value[0].argmax()
        odds = self._detours(at) * np.isfinite(value[routes.targets, guess]) * (True if allowed is None else allowed)
        odds[taken[:-1, guess]] += 1
        links, stage = [], 0
        while stage != routes.end:
            leaving = routes.leaving(stage)
            bounds = odds[leaving].cumsum()
            links.append(leaving.start + int(bounds.searchsorted(rng.random() * bounds[-1], side="right")))
            stage = routes.targets[links[-1]]
        return self._forecast(belief, links, context)[0]

    @one_thread()
    def forecast(self, route: Sequence[str], at: float, context: tuple[str, ...] = ()) -> Choice:
        return self._forecast(self._belief(at), self._routes.links(route), context)[0]

    @one_thread()
    def compare(
        self, route: Sequence[str], at: float, context: tuple[str, ...] = (), allowed: Bools | None = None
    ) -> Comparison:
        routes, belief, links = self._routes, self._belief(at), self._routes.links(route)
        # Any other route lacks one of this route's links, so bar each in turn.
        others = np.arange(len(routes.sources))[:, None] != links
        noise = np.zeros((2 * len(belief.merit.mean), len(links)), np.float32)
        taken, value = self._guess(belief, context, noise, others if allowed is None else others & allowed[:, None])
        best, chosen = value[0].argmax(), self._forecast(belief, links, context)
        if np.isinf(value[0, best]):
            return Comparison(*chosen, None, None)
        # No link leaves the end, which is the last stage.
        other = taken[:-1, best][routes.reached(taken)[:-1, best]]
        return Comparison(*chosen, *self._forecast(belief, other, context))

    def overruled(self) -> Ints:
        """For each link, how many of the window's jobs through it were scored well and then refused."""
        rows = self._trails.rows.take(slice(-WINDOW, None))
        return np.asarray(rows.links[rows.reviewed & (rows.outcome == 0) & (rows.score >= 0.5)].sum(axis=0))

    def _guess(
        self, belief: Belief, context: tuple[str, ...], noise: Samples, allowed: Bools | None = None
    ) -> tuple[Ints, Samples]:
        """The best links under a guess for each column of noise, which has two rows for each feature."""
        table, plain = belief.features.per_link(context), belief.features.plain
        # The more that is known, and the more stages compete, the less a look elsewhere is likely to repay.
        width = WIDTH * ((belief.jobs + 20) / 300 * self._routes.breadth / 4) ** -0.14
        merits = belief.merit.samples(table, width, noise[::2])
        costs = np.zeros_like(merits)
        if belief.cost:
            costs = belief.cost.samples(table[:, plain] / self.network.worth, width, noise[1::2][plain])
        if allowed is not None:
            costs = np.where(allowed, costs, np.inf)
        return self._routes.best(merits, costs, table @ belief.merit.mean)

    def _detours(self, at: float) -> Floats:
        """The odds of taking each link whatever the guess: small, but larger where nobody has been lately."""
        routes, (good, bad) = self._routes, self._flow_at(at)
        # A newcomer that keeps doing well stays new for longer. Among the first jobs all is new, and guesses suffice.
        wear, jobs = 0.5 * good + 1.7 * bad, self._belief(at).jobs
        skips = routes.levels[routes.targets] > routes.levels[routes.sources] + 1
        new = np.exp(-np.where(skips, wear, np.bincount(routes.targets, wear)[routes.targets]))
        novelty = np.maximum(new * jobs**2 / (jobs**2 + 200**2), self.edited()[routes.targets])
        choices = routes.levels[-1] * np.bincount(routes.sources)[routes.sources]
        return np.asarray(DETOUR * (0.5 + thickness(good, bad)) / choices + NOVELTY * novelty)

    def edited(self) -> Bools:
        """The stages whose page or model has changed since they last ran, and whose past nothing doubts as yet."""
        if self._edits is None:
            last = self._trails.rows.latest_variants()
            today = np.array([variant_hash(conduct) for conduct in self.network.conducts], np.uint32)
            self._edits = (last > 0) & (last >> 16 != (today if len(today) else last) >> 16)
        return self._edits

    def _forecast(self, belief: Belief, links: Sequence[int] | Ints, context: tuple[str, ...]) -> tuple[Choice, float]:
        walk = belief.features.per_link(context)[links].sum(axis=0)
        # The middles of five equally likely slices of a normal distribution, scaled to its variance.
        slices = np.array([-1.46, -0.6, 0, 0.6, 1.46])
        chances = chance(walk @ belief.merit.mean + np.linalg.norm(walk @ belief.merit.root) * slices)
        cost = round(max(float(walk[belief.features.plain] @ belief.cost.mean), 0.0), 9) if belief.cost else None
        return Choice(self._routes.names(list(links)), float(chances.mean()), cost), float(chances.std())

    def _flow_at(self, at: float, context: tuple[str, ...] = ()) -> Floats:
        trails, newest = self._trails, self._trails.newest
        if context:
            rows = trails.rows.take(slice(-WINDOW, None))
            carriers = rows.carry(np.array([label_hash(label) for label in context])).all(axis=1)
            return trails.flow(rows.take(np.flatnonzero(carriers)), max(at, newest))
        if self._flow is None:
            self._flow = trails.flow(trails.rows, newest, older=True)
        return self._flow * trails.fade(newest, at)

    def _belief(self, at: float) -> Belief:
        """A full fit of all but the last few trails, updated with those."""
        trails = self._trails
        # Fading in steps of an eighth of a half-life lets one fit serve many calls.
        step = self.network.half_life / 8
        at = trails.newest + max(at - trails.newest, 0) // step * step
        if at not in self._beliefs:
            fitted = self._fitted()
            last = float(trails.rows.at[fitted - 1]) if fitted else trails.newest
            key = trails.folded + fitted, last + (at - last) // step * step
            if key not in self._fits:
                self._fits = dict(list(self._fits.items())[-1:]) | {key: self._fit(fitted, key[1])}
            tail = trails.rows.take(slice(fitted, None))
            self._beliefs = {at: self._fits[key].given(tail, trails.fade(tail.at, at))}
        return self._beliefs[at]

    def _fitted(self) -> int:
        """How many rows the full fit covers: a round number, unless the rest bring a new variant or the first cost."""
        rows, count = self._trails.rows, len(self._trails)
        fitted = max(len(rows.at) - count % min(REFIT_EVERY, 1 << max(count.bit_length() - 3, 0)), 0)
        head, tail = rows.take(slice(max(fitted - WINDOW, 0), fitted)), rows.take(slice(fitted, None))
        latest = head.latest_variants()
        is_news = ((tail.variants != latest) & (tail.variants > 0) & (latest > 0)).any() or (
            np.isfinite(tail.cost).any() and np.isnan(head.cost).all()
        )
        return len(rows.at) if is_news else fitted

    def _fit(self, fitted: int, at: float) -> Belief:
        trails, first = self._trails, max(fitted - WINDOW, 0)
        rows = trails.rows.take(slice(first, fitted))
        features = Features(self.network, self._routes, rows)
        good, bad = trails.flow(trails.rows.take(slice(first)), at, older=True)
        jobs = good + bad
        used = jobs > 1e-9
        table = self._routes.together(jobs * used)[used] @ features.per_link(())
        older = table, good[used] / jobs[used], np.minimum(jobs[used] / 2, OLDER_JOBS)
        return believe(features, rows, trails.fade(rows.at, at), older)

    def _forget(self, undisturbed: int) -> None:
        self._fits = {key: fit for key, fit in self._fits.items() if key[0] <= undisturbed}
        self._beliefs, self._flow, self._edits = {}, None, None


def _guesses(belief: Belief) -> float:
    """Hope grows with experience: among the first few jobs, it would draw share away from a link that did well."""
    return min(1 + belief.jobs / 30, GUESSES)


@lru_cache(4)
def _fixed_noise(rows: int) -> Samples:
    half = np.random.default_rng(0).standard_normal((rows, SAMPLES // 2), np.float32)
    return np.hstack([half, -half])
