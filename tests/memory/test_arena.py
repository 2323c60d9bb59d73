from datetime import timedelta

import numpy as np
import pytest

from benchmarks.arena.worlds import REPOS, Procedure
from benchmarks.harness import write_layers
from benchmarks.regret import days, make_learner
from tests.memory.fork import ago


def test_the_arenas_jobs_through_memory_give_the_arenas_weights_and_shares(memory, name, tmp_path):
    procedure, rng = Procedure(3, 3), np.random.default_rng(0)
    learner = make_learner(procedure, 20.0, rng)
    memory.sync(write_layers(tmp_path / name, layers=2, width=3))
    for number in range(70):
        at, repo, score, cost = ago(40) + number * timedelta(hours=9), number % 3, rng.random(), rng.random()
        picks = procedure.picks[learner.choose(number, repo, at)]
        route = [layer[pick] for layer, pick in zip(procedure.layers, picks, strict=True)]
        job = memory.start(name, "Go", route=route, context={"repo": REPOS[repo]}, at=at)
        assert job.prediction.outcome == pytest.approx(learner.forecasts[number], abs=1e-4)
        learner.score(number, score, cost, at)
        job.observe(score, cost=cost, at=at)
        if number % 5 == 0:
            learner.review(number, False, at)
            job.refuse("reviewer", at=at + timedelta(hours=1))

    links = memory.weights(name, at=ago(0))
    assert [link.weight for link in links] == pytest.approx(learner.evidence.weights(days(ago(0))))
    assert [link.share for link in links] == pytest.approx(learner.evidence.shares(days(ago(0))), abs=0.01)
