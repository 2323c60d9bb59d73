"""Worlds unlike the first six. All but `cascade` are simulated."""

from pathlib import Path

import numpy as np
from numpy.random import Generator

from benchmarks.arena.worlds import REPOS, Floats, Procedure, World, qualities, replay, results


def steady(procedure: Procedure, chances: Floats) -> World:
    return World(procedure, lambda job, repo: chances)


def tiny(rng: Generator) -> World:
    """Two choices of two."""
    procedure = Procedure(2, 2)
    return steady(procedure, procedure.chances(rng.uniform(0.55, 0.98, 4)))


def wide(rng: Generator) -> World:
    """Two choices of ten."""
    procedure = Procedure(10, 10)
    return steady(procedure, procedure.chances(rng.uniform(0.4, 0.95, 20)))


def hard(rng: Generator) -> World:
    """Even the best route fails three times in four."""
    procedure = Procedure(4, 4, 4)
    return steady(procedure, 0.27 * procedure.chances(qualities(rng, 3)))


def graded(rng: Generator) -> World:
    """Scores lie between 0 and 1, around a sum of the stages' merits."""
    procedure = Procedure(4, 4, 4)
    means = 0.6 + rng.uniform(-0.08, 0.08, 12)[procedure.stages].sum(axis=1, keepdims=True)
    scores = rng.beta(6 * means, 6 * (1 - means), (len(means), 500))
    return replay(procedure, scores, np.zeros_like(scores), worth=20.0)


def tides(rng: Generator) -> World:
    """Every stage slowly gets better and worse."""
    procedure, phase, period = Procedure(4, 4, 4), rng.uniform(0, 2 * np.pi, 12), rng.uniform(2500, 6000, 12)
    return World(procedure, lambda job, repo: procedure.chances(0.78 + 0.2 * np.sin(phase + 2 * np.pi * job / period)))


def strangers(rng: Generator) -> World:
    """The repos have nothing in common."""
    procedure = Procedure(4, 4, 4)
    by_repo = [procedure.chances(qualities(rng, 3)) for _ in REPOS]
    return World(procedure, lambda job, repo: by_repo[repo])


def bad_days(rng: Generator) -> World:
    """Twice, for three days, every route does badly."""
    procedure = Procedure(4, 4, 4)
    chances, starts = procedure.chances(qualities(rng, 3)), (rng.integers(300, 800), rng.integers(1100, 1600))
    return World(procedure, lambda job, repo: chances * (0.2 if any(0 <= job - s < 126 for s in starts) else 1))


def deep(rng: Generator) -> World:
    """Seven choices of two."""
    procedure = Procedure(*[2] * 7)
    return steady(procedure, procedure.chances(rng.uniform(0.75, 1, 14)))


def odds(rng: Generator) -> World:
    """Stages and links add to the log odds, so a strong stage makes up for a weak one."""
    procedure = Procedure(3, 6, 3)
    merit = rng.normal(0, 0.5, 12)[procedure.stages] + rng.normal(0, 0.25, procedure.link_count)[procedure.links]
    return steady(procedure, 1 / (1 + np.exp(0.5 - merit.sum(axis=1))))


def upheaval(rng: Generator) -> World:
    """Every 500 jobs, the stages of one layer trade places."""
    procedure, quality, eras = Procedure(4, 4, 4), qualities(rng, 3), []
    for layer in rng.integers(3, size=4):
        quality[layer] = rng.permutation(quality[layer])
        eras.append(procedure.chances(quality))
    return World(procedure, lambda job, repo: eras[job // 500])


def moods(rng: Generator) -> World:
    """Repos differ in difficulty and so do days, but the best route is always the same."""
    procedure = Procedure(5, 5, 2)
    chances, days = procedure.chances(rng.uniform(0.6, 0.98, 12)), rng.uniform(0.65, 1, 48)
    return World(procedure, lambda job, repo: chances * days[job // 42] * (1, 0.8, 0.5)[repo])


def lenient(rng: Generator) -> World:
    """Two stages in different layers fool the judge, and either may be good all the same."""
    procedure = Procedure(4, 4, 3)
    chances = procedure.chances(rng.uniform(0.6, 0.98, 11))
    return World(procedure, lambda job, repo: chances, fools_judge=(procedure.picks[:, :2] == 0).any(axis=1))


def cascade(rng: Generator, path: Path) -> World:
    """One of six real models tries, and if it fails, one of six others; a fix is worth $3."""
    procedure = Procedure(6, 6)
    first, second = results(path)[rng.permutation(24)[procedure.stages.T]]
    failed = 1 - first[..., 0]
    return replay(procedure, 1 - failed * (1 - second[..., 0]), first[..., 1] + failed * second[..., 1], worth=3.0)
