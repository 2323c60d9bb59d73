"""Regret of a learning rule: good outcomes lost against always walking the best route."""

from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

import numpy as np
from numpy.random import Generator

from benchmarks.arena.baselines import MakeLearner
from benchmarks.arena.worlds import REPOS, World

EPOCH = datetime(2020, 1, 1, tzinfo=UTC)


def regret(make_world: Callable[[Generator], World], make_learner: MakeLearner, seed: int) -> float:
    world_rng, play_rng, learner_rng = np.random.default_rng(seed).spawn(3)
    world = make_world(world_rng)
    learner = make_learner(world.procedure, world.worth, learner_rng)
    reviews: deque[tuple[datetime, int, bool]] = deque()
    lost = 0.0
    for job in range(world.jobs):
        at = EPOCH + job * world.gap
        while reviews and reviews[0][0] <= at:
            learner.review(*reviews.popleft()[1:], at)
        repo, luck, reviewed = int(play_rng.integers(len(REPOS))), play_rng.random(), play_rng.random() < 1 / 3
        route = learner.choose(job, repo, at)
        chances = world.chances(job, repo)
        values = chances - world.costs / world.worth
        lost += values.max() - values[route]
        score, cost = float(luck < chances[route]), 0.0
        if world.recorded:
            score, cost = (float(table[route, int(luck * table.shape[1])]) for table in world.recorded)
        if world.fools_judge is not None:
            if reviewed:
                reviews.append((at + timedelta(days=1), job, bool(score)))
            score = max(score, float(world.fools_judge[route]))
        learner.score(job, score, cost, at)
    return lost
