"""Bayesian regression of good flow on features, which also learns how much each kind of feature matters."""

from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from bpos_graph.learning.network import Floats, Ints, Samples

Real = TypeVar("Real", np.float32, np.float64)

ROUNDS = 4
"""A fit starts cold and runs this many, so that it follows from the evidence alone."""
FIRMNESS = 1.0
"""How many well-measured features it takes to move a family's variance half way from its kind's."""
FIXED = 1e9
"""A firmness that no evidence moves."""


class Prior(NamedTuple):
    """An entry for each feature. The features of a kind share a variance, from which each family may depart."""

    mean: Floats
    spread: Floats
    firmness: Floats
    """How many well-measured features it takes to move the kind's variance half way from `spread` squared."""
    kind: Ints
    family: Ints


class Gaussian(NamedTuple):
    mean: Floats
    root: Floats
    """The covariance is `root @ root.T`."""

    @classmethod
    def of(cls, mean: Floats, covariance: Floats) -> "Gaussian":
        return cls(mean, np.asarray(np.linalg.cholesky(covariance), float))

    def samples(self, features: Floats, width: float, noise: Samples) -> Samples:
        """Guesses at `features @ effects`, one for each column of standard normal noise."""
        strays = np.linalg.multi_dot([(width * features).astype(np.float32), self.root.astype(np.float32), noise])
        return np.asarray(strays + (features @ self.mean).astype(np.float32)[:, None])

    def given(self, features: Floats, values: Floats, precisions: Floats) -> "Gaussian":
        """After a few more noisy readings of `features @ effects`, at far less cost than a fit."""
        scale = np.sqrt(precisions)
        seen = scale[:, None] * features @ self.root
        gain, lower = self.root @ seen.T, np.linalg.cholesky(seen @ seen.T + np.eye(len(seen)))
        inverse = np.linalg.inv(lower)
        gain = gain @ inverse.T
        mean = self.mean + gain @ (inverse @ (scale * (values - features @ self.mean)))
        return Gaussian(mean, self.root - gain @ np.linalg.solve(lower + np.eye(len(seen)), seen))


def chance(merit: NDArray[Real]) -> NDArray[Real]:
    """Near exp(merit) while that is low, since a job needs every stage to go well; it levels off below 1."""
    return np.asarray(np.sqrt(0.5 + 0.5 * np.tanh(merit)))


def readings(merit: Floats, outcome: Floats) -> tuple[Floats, Floats]:
    """An outcome as a noisy reading of merit, and its precision, on the tangent to `chance` at this merit."""
    expected = np.clip(chance(merit), 1e-3, 1 - 1e-4)
    slope = expected * (1 - expected**2)
    return merit + (outcome - expected) / slope, slope**2 / (expected * (1 - expected))


def solve(
    features: Floats, values: Floats, precisions: Floats, mean: Floats, variance: Floats
) -> tuple[Floats, Floats]:
    """The posterior mean and covariance of a linear model."""
    scaled = features * np.sqrt(precisions)[:, None]
    covariance = np.linalg.inv(scaled.T @ scaled + np.diag(1 / variance))
    return covariance @ (features.T @ (precisions * values) + mean / variance), (covariance + covariance.T) / 2


def fit(features: Floats, outcomes: Floats, jobs: Floats, prior: Prior) -> Gaussian:
    """Each row is the mean outcome of some jobs. Fisher scoring, with MacKay's update of the variances."""
    overall = (jobs @ outcomes + 0.5) / (jobs.sum() + 1)
    merit = np.arctanh(2 * np.clip((jobs * outcomes + 4 * overall) / (jobs + 4), 0.01, 0.999) ** 2 - 1)
    variance = prior.spread**2
    for _ in range(ROUNDS):
        values, precisions = readings(merit, outcomes)
        mean, covariance = solve(features, values, jobs * precisions, prior.mean, variance)
        merit, squares, measured = features @ mean, (mean - prior.mean) ** 2, 1 - covariance.diagonal() / variance
        variance = prior.spread**2
        for group, firmness in (prior.kind, prior.firmness), (prior.family, FIRMNESS):
            seen, count = np.bincount(group, squares)[group], np.bincount(group, measured)[group]
            variance = (seen + firmness * variance) / (count + firmness)
    return Gaussian.of(mean, covariance)
