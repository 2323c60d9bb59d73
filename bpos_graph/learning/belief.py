"""What the trails say about the outcome and the cost of any route."""

from typing import NamedTuple

import numpy as np

from bpos_graph.learning.eras import discounted
from bpos_graph.learning.features import Features
from bpos_graph.learning.network import Floats, Ints
from bpos_graph.learning.regression import FIXED, Gaussian, Prior, chance, fit, readings, solve
from bpos_graph.learning.trails import Rows


class Belief(NamedTuple):
    features: Features
    merit: Gaussian
    cost: Gaussian | None
    """In dollars, over the plain features; None while no cost is known."""
    dispersion: float
    """The variance of outcomes, as a share of what it would be if each were 0 or 1."""
    cost_noise: float
    jobs: float
    """How many fresh jobs the evidence is worth."""

    def given(self, rows: Rows, force: Floats) -> "Belief":
        """After a few newer rows, with all else as it was fitted."""
        if not len(force):
            return self
        table = self.features.of(rows)
        values, precisions = readings(table @ self.merit.mean, rows.outcome)
        merit = self.merit.given(table, values, force * precisions / self.dispersion)
        precisions = force * np.isfinite(rows.cost) / self.cost_noise
        cost = self.cost and self.cost.given(table[:, self.features.plain], np.nan_to_num(rows.cost), precisions)
        return self._replace(merit=merit, cost=cost, jobs=self.jobs + force.sum())


def believe(features: Features, rows: Rows, force: Floats, older: tuple[Floats, Floats, Floats]) -> Belief:
    """Fit rows of a given force, beside `older` evidence: its features, mean outcomes and jobs."""
    cells = features.cells(rows)
    table = features.of(rows.take(np.unique(cells, return_index=True)[1]))
    squares, freedom = _scatter(cells, rows.outcome)
    graded = (rows.outcome * (1 - rows.outcome)).sum() * freedom / max(len(cells), 1)
    dispersion = max((squares + 0.5) / (squares + 0.5 + graded), 0.05)
    force = discounted(force, cells, rows.outcome, dispersion)

    # An unreviewed score counts as what reviewers would leave of it, and for little where they would leave little.
    survival = np.where(rows.reviewed, 1, _survival(table[:, : features.stages.stop], cells, rows, force)[cells])
    outcomes, jobs = _pooled(cells, rows.outcome * survival, force * survival**4, len(table))
    every, outcomes, jobs = map(np.concatenate, zip((table, outcomes, jobs), older, strict=True))
    merit = fit(every, outcomes, jobs / dispersion, features.prior)
    cost, noise = _cost(features, table[:, features.plain], cells, rows.cost, force)
    return Belief(features, merit, cost, dispersion, noise, float(force.sum()))


def _survival(stages: Floats, cells: Ints, rows: Rows, force: Floats) -> Floats:
    """For each cell, the share of its score that a reviewer would let stand."""
    score = np.nan_to_num(rows.score)
    judged = score * rows.reviewed
    refused = judged @ (1 - rows.outcome)
    if not refused:
        return np.ones(len(stages))
    # Where people only ever refuse, their silence is approval. With each approval it says less.
    silence = ((refused + 10) / (judged.sum() + 10)) ** 8
    stood = np.where(rows.reviewed, rows.outcome, 1)
    stood, jobs = _pooled(cells, stood, force * score * np.where(rows.reviewed, 1, silence), len(stages))
    each = np.arange(stages.shape[1])
    prior = Prior(0.8 * (each == 0), np.full(len(each), 1.5), np.full(len(each), FIXED), np.sign(each), each)
    return chance(stages @ fit(stages, stood, jobs, prior).mean)


def _cost(
    features: Features, table: Floats, cells: Ints, costs: Floats, force: Floats
) -> tuple[Gaussian | None, float]:
    """A job's cost as a sum over its features, and the variance of one job's cost about that."""
    known = np.isfinite(costs)
    if not known.any():
        return None, 1.0
    cells, costs = cells[known], costs[known]
    usual, stages = max(costs.mean(), 1e-9), max(table[cells, features.stages].sum(axis=1).mean(), 1)
    squares, freedom = _scatter(cells, costs)
    noise = max((squares + 0.05 * usual**2) / (freedom + 1), 1e-3 * usual**2)
    mean, variance = np.zeros(table.shape[1]), np.full(table.shape[1], usual**2 / stages)
    mean[features.stages] = usual / stages
    costs, jobs = _pooled(cells, costs, force[known], len(table))
    mean, covariance = solve(table, costs, jobs / noise, mean, variance)
    return Gaussian.of(mean, covariance), noise


def _pooled(cells: Ints, values: Floats, force: Floats, size: int) -> tuple[Floats, Floats]:
    """Each cell's mean value, and its force."""
    total = np.bincount(cells, force, size).astype(float)
    return np.bincount(cells, force * values, size) / np.maximum(total, 1e-300), total


def _scatter(cells: Ints, values: Floats) -> tuple[float, int]:
    """The sum of squares within cells, and its degrees of freedom."""
    means, counts = _pooled(cells, values, np.ones(len(cells)), 0)
    return float(((values - means[cells]) ** 2).sum()), len(cells) - int(np.count_nonzero(counts))
