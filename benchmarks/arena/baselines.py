"""What a user would pick instead. Each treats a person's verdict as one more outcome."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Protocol

import numpy as np
from numpy.random import Generator

from benchmarks.arena.worlds import REPOS, Floats, Procedure


class Learner(Protocol):
    """Sees the procedure, the repo and the outcomes of its own jobs; never the world."""

    def choose(self, job: int, repo: int, at: datetime) -> int: ...
    def score(self, job: int, score: float, cost: float, at: datetime) -> None: ...
    def review(self, job: int, approved: bool, at: datetime) -> None: ...


MakeLearner = Callable[[Procedure, float, Generator], Learner]


class Baseline:
    def __init__(self, procedure: Procedure, worth: float, rng: Generator) -> None:
        self.procedure, self.worth, self.rng = procedure, worth, rng
        self.walked: dict[int, tuple[int, int]] = {}

    def pick(self, repo: int) -> int:
        raise NotImplementedError

    def learn(self, job: int, reward: float) -> None:
        raise NotImplementedError

    def choose(self, job: int, repo: int, at: datetime) -> int:
        self.walked[job] = repo, self.pick(repo)
        return self.walked[job][1]

    def score(self, job: int, score: float, cost: float, at: datetime) -> None:
        self.learn(job, score - cost / self.worth)

    def review(self, job: int, approved: bool, at: datetime) -> None:
        self.learn(job, float(approved))

    def follow(self, values: Floats, choose: Callable[[Floats], int]) -> int:
        """Walk link by link, choosing among the values of the links that leave each stage."""
        picks = [0]
        for first, width in zip(self.procedure.first_link, self.procedure.widths, strict=True):
            picks.append(int(choose(values[first + picks[-1] * width :][:width])))
        return self.procedure.route(picks[1:])


class Trail(Baseline):
    """Links thicken with reward (ant colony, plain Physarum) or with mere use, and evaporate."""

    def __init__(self, procedure: Procedure, worth: float, rng: Generator, by_use: bool = False) -> None:
        super().__init__(procedure, worth, rng)
        self.by_use, self.trail = by_use, np.ones(procedure.link_count)

    def pick(self, repo: int) -> int:
        return self.follow(self.trail + 0.02, lambda w: self.rng.choice(len(w), p=w / w.sum()))

    def learn(self, job: int, reward: float) -> None:
        self.trail *= 0.99
        self.trail[self.procedure.links[self.walked[job][1]]] += 1 if self.by_use else max(reward, 0)


class MovingAverage(Baseline):
    """The update of cognee and MemRL (rate 0.1 from 0.5), exploring one choice in twenty."""

    def __init__(self, procedure: Procedure, worth: float, rng: Generator) -> None:
        super().__init__(procedure, worth, rng)
        self.value = 0.5 + 1e-6 * rng.random(procedure.link_count)

    def pick(self, repo: int) -> int:
        rng = self.rng
        return self.follow(self.value, lambda v: rng.integers(len(v)) if rng.random() < 0.05 else v.argmax())

    def learn(self, job: int, reward: float) -> None:
        links = self.procedure.links[self.walked[job][1]]
        self.value[links] += 0.1 * (reward - self.value[links])


class Thompson(Baseline):
    """Beta Thompson sampling on links or on stages. `sharpen` above 1 explores less."""

    def __init__(
        self,
        procedure: Procedure,
        worth: float,
        rng: Generator,
        on: str,
        keep: float = 1,
        sharpen: float = 1,
        by_repo: bool = False,
    ) -> None:
        super().__init__(procedure, worth, rng)
        self.on, self.keep, self.sharpen, self.by_repo = on, keep, sharpen, by_repo
        self.arms = getattr(procedure, on)
        self.counts = np.zeros((len(REPOS), 2, self.arms.max() + 1))

    def pick(self, repo: int) -> int:
        draw = self.rng.beta(*self.sharpen * (1 + np.maximum(self.counts[repo * self.by_repo], 0)))
        return self.follow(draw, np.argmax) if self.on == "links" else int(draw[self.arms].sum(axis=1).argmax())

    def learn(self, job: int, reward: float) -> None:
        repo, route = self.walked[job]
        self.counts *= self.keep
        self.counts[repo * self.by_repo][:, self.arms[route]] += [[reward], [1 - reward]]


class VowpalWabbit(Baseline):
    """SquareCB over whole routes, with stage, link and stage-by-repo features."""

    def __init__(self, procedure: Procedure, worth: float, rng: Generator, options: str = "--gamma_scale 300") -> None:
        from vowpalwabbit import Workspace

        super().__init__(procedure, worth, rng)
        self.vw = Workspace(f"--cb_explore_adf --squarecb -q cs --quiet {options}")
        self.actions = [
            f"|s {' '.join(f's{s}' for s in stages)} |l {' '.join(f'l{link}' for link in links)}"
            for stages, links in zip(procedure.stages, procedure.links, strict=True)
        ]

    def pick(self, repo: int) -> int:
        chances = np.array(self.vw.predict([f"shared |c {REPOS[repo]}", *self.actions]))
        return int(self.rng.choice(len(chances), p=chances / chances.sum()))

    def learn(self, job: int, reward: float) -> None:
        # SquareCB regresses on the chosen action alone and takes no importance weight.
        repo, route = self.walked[job]
        self.vw.learn([f"shared |c {REPOS[repo]}", f"0:{-reward}:1 {self.actions[route]}"])


BASELINES: dict[str, MakeLearner] = {
    "use count": partial(Trail, by_use=True),
    "pheromone": Trail,
    "moving average": MovingAverage,
    "Thompson, links": partial(Thompson, on="links"),
    "Thompson, links, tuned": partial(Thompson, on="links", keep=0.999, sharpen=2),
    "Thompson, stages": partial(Thompson, on="stages"),
    "Thompson, stages, tuned": partial(Thompson, on="stages", keep=0.999, sharpen=2),
    "Thompson, stages, by repo": partial(Thompson, on="stages", keep=0.999, sharpen=2, by_repo=True),
    "Vowpal Wabbit": VowpalWabbit,
}
