"""Worlds in which a route through a procedure has a known value, so regret is exact.

A procedure is a list of layers; a route takes one stage from each. All worlds but
`swebench` are simulated.
"""

import csv
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Floats = NDArray[np.float64]
REPOS = ("shop", "billing", "site")


class Procedure:
    """Layers of alternative stages, with every route, stage and link numbered."""

    def __init__(self, *widths: int) -> None:
        self.widths = widths
        self.layers = [[f"s{i}-{j}" for j in range(w)] for i, w in enumerate(widths)]
        self.picks = np.array(list(itertools.product(*map(range, widths))))
        self.stages = self.picks + np.cumsum((0, *widths[:-1]))
        sizes = np.multiply((1, *widths[:-1]), widths)
        self.first_link = np.cumsum((0, *sizes[:-1]))
        previous = np.pad(self.picks[:, :-1], ((0, 0), (1, 0)))
        self.links = self.first_link + previous * widths + self.picks
        self.stage_count, self.link_count = sum(widths), int(sizes.sum())

    def route(self, picks: list[int]) -> int:
        return int(np.ravel_multi_index(picks, self.widths))

    def chances(self, quality: Floats) -> Floats:
        """A job ends well only if each of its stages does."""
        return quality.ravel()[self.stages].prod(axis=1)


@dataclass
class World:
    procedure: Procedure
    chances: Callable[[int, int], Floats]
    """Each route's chance of ending well, given the job's number and its repo."""
    jobs: int = 2000
    gap: timedelta = timedelta(days=1) / 42
    fools_judge: NDArray[np.bool_] | None = None
    """Routes whose bad work the judge scores 1. A person sees a third of all jobs, a day on."""
    recorded: tuple[Floats, Floats] | None = None
    """Real (outcome, cost) tables, route by task, played instead of `chances`."""
    worth: float = 20.0
    costs: Floats = field(default_factory=lambda: np.zeros(1))


def qualities(rng: Generator, layers: int = 4, width: int = 4) -> Floats:
    quality = rng.uniform(0.55, 0.95, (layers, width))
    quality[np.arange(layers), rng.integers(width, size=layers)] = 0.98
    return quality


def plain(rng: Generator) -> World:
    """One stage of each layer is best, everywhere and always."""
    procedure = Procedure(4, 4, 4, 4)
    chances = procedure.chances(qualities(rng))
    return World(procedure, lambda job, repo: chances)


def pairs(rng: Generator) -> World:
    """Some stages are poor at following certain others."""
    procedure = Procedure(4, 4, 4, 4)
    fit = np.where(rng.random(procedure.link_count) < 0.3, 0.6, 1.0)
    chances = procedure.chances(qualities(rng)) * fit[procedure.links].prod(axis=1)
    return World(procedure, lambda job, repo: chances)


def drift(rng: Generator) -> World:
    """Half way, a layer's best stage goes bad and its worst becomes the best."""
    procedure, before = Procedure(4, 4, 4, 4), qualities(rng)
    after, layer = before.copy(), rng.integers(4)
    after[layer, [before[layer].argmax(), before[layer].argmin()]] = 0.45, 0.98
    eras = procedure.chances(before), procedure.chances(after)
    return World(procedure, lambda job, repo: eras[job >= 1000])


def context(rng: Generator) -> World:
    """Each repo differs from the others in one layer."""
    procedure, common = Procedure(4, 4, 4, 4), qualities(rng)
    by_repo = []
    for layer in range(len(REPOS)):
        quality = common.copy()
        quality[layer] = rng.permutation(quality[layer])
        by_repo.append(procedure.chances(quality))
    return World(procedure, lambda job, repo: by_repo[repo])


def fooled(rng: Generator) -> World:
    """A weak last stage writes work that the judge always likes; only people expose it."""
    procedure, quality = Procedure(4, 4, 4, 4), qualities(rng)
    charmer = quality[-1].argmin()
    quality[-1, charmer] = 0.6
    chances = procedure.chances(quality)
    return World(procedure, lambda job, repo: chances, fools_judge=procedure.picks[:, -1] == charmer)


@cache
def results(path: Path) -> Floats:
    """The SWE-bench table: (resolved, cost) by model and task."""
    with path.open(newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: (row["system"], row["instance_id"]))
    return np.array([(row["resolved"], row["cost_usd"]) for row in rows], float).reshape(24, -1, 2)


def replay(procedure: Procedure, resolved: Floats, cost: Floats, worth: float) -> World:
    rates = resolved.mean(axis=1)
    return World(procedure, lambda job, repo: rates, recorded=(resolved, cost), worth=worth, costs=cost.mean(axis=1))


def swebench(rng: Generator, path: Path) -> World:
    """Choose among 24 real models, by their real results and costs; a fix is worth $5."""
    resolved, cost = np.moveaxis(results(path)[rng.permutation(24)], 2, 0)
    return replay(Procedure(24), resolved, cost, worth=5.0)
