"""Choose a job's lessons by guessing at their effects, and weigh them."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from bpos_graph.learning.flow import thickness
from bpos_graph.learning.network import Bools, Floats, Ints, Recalled
from bpos_graph.learning.trials import SPREAD, Effect

MOST = 4
"""Lessons in one prompt."""
SHORTLIST = 12
"""Lessons that compete for one prompt, which bounds what a step records."""
GUESSES = 128
WIDTH = 0.7
"""How far a guess strays, as a share of the posterior's width."""
RENT = 0.05
"""The merit that a lesson must add to be worth its place."""
HOPE = 0.15
"""The merit granted to an untried lesson. It wanes with the doubt."""
LIKENESS = 0.1
"""What is granted besides to the lesson most like the objective."""
LEFT_OUT = 0.05
"""The chance that a lesson is left out whatever the guess."""
DETOUR = 0.04
"""The chance that a job tries one lesson whatever the guess."""


class Candidate(NamedTuple):
    id: str
    tokens: int
    similarity: float
    """To the objective, from 0 to 1."""


def choose(
    effects: Mapping[str, Effect], candidates: Sequence[Candidate], fits: Bools, budget: int, rng: Generator
) -> list[list[Recalled]]:
    """For each step, the lessons that had a chance. `fits` has a row for each step and a column for each candidate.

    The job follows one of many guesses at all its steps, so the rest say how likely each lesson was.
    """
    tokens = np.array([each.tokens for each in candidates])
    mean, doubt = np.array([effects.get(each.id, Effect()) for each in candidates]).T
    granted = HOPE + LIKENESS * np.array([each.similarity for each in candidates])
    hope = mean - RENT + granted * np.minimum(doubt / SPREAD, 1) ** 2
    rank = hope + doubt * (1 + WIDTH * rng.standard_normal(len(hope)))
    guesses = hope + WIDTH * doubt * rng.standard_normal((GUESSES, len(hope)))
    guesses[rng.random(guesses.shape) < LEFT_OUT] = -np.inf
    detour = rng.integers(len(hope))
    rank[detour] = guesses[rng.random(GUESSES) < DETOUR, detour] = np.inf

    order, steps = np.argsort(-rank), []
    for fitting in fits & (tokens <= budget):
        shortlist = np.sort(order[fitting[order]][:SHORTLIST])
        taken = _packed(guesses[:, shortlist], tokens[shortlist], budget)
        drawn = zip(shortlist, taken[0].tolist(), taken.mean(axis=0).tolist(), strict=True)
        steps.append([Recalled(candidates[index].id, used, chance) for index, used, chance in drawn if chance])
    return steps


def weight(effect: Effect, used: float, left_out: float) -> float:
    """Its flow is the jobs that could be compared, and is good as far as the lesson surely pays its rent."""
    flow = 2 * used * left_out / max(used + left_out, 1e-300)
    good = flow * max(math.erf((effect.mean - RENT) / effect.doubt / math.sqrt(2)), 0)
    return float(thickness(np.array(good), np.array(flow - good)))


def _packed(guesses: Floats, tokens: Ints, budget: int) -> Bools:
    """For each guess, the best few lessons that seem to help and fit the budget."""
    taken, each = np.zeros(guesses.shape, bool), np.arange(len(guesses))
    for _ in range(min(MOST, len(tokens))):
        is_open = ~taken & (guesses > 0) & (tokens <= budget - (taken @ tokens)[:, None])
        best = np.where(is_open, guesses, 0).argmax(axis=1)
        taken[each, best] |= is_open[each, best]
    return taken
