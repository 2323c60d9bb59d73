"""Regret of the shipped learning rule, beside what a user would pick instead.

    python benchmarks/regret.py SWEBENCH_CSV

The baselines' figures are read from arena/baselines.json. `--baselines` measures them again, which needs vowpalwabbit.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.random import Generator

sys.path.append(str(Path(__file__).parent.parent))

from benchmarks.arena import more_worlds as more
from benchmarks.arena import worlds
from benchmarks.arena.arena import EPOCH, regret
from benchmarks.arena.baselines import BASELINES
from benchmarks.arena.worlds import REPOS, Floats, Procedure, World
from bpos_graph.learning import Evidence, Network, Trail

OURS = "bpos-graph"
SAVED = Path(__file__).parent / "arena" / "baselines.json"
Worlds = dict[str, Callable[[Generator], World]]
Table = dict[str, dict[str, float]]
"""Mean regret by learner, then by world."""


def network_of(layers: list[list[str]], worth: float) -> Network:
    """A page for each stage, every link between neighbouring layers, and the default half-life."""
    pages = [name for layer in layers for name in layer]
    stages = ("start", *pages, "end")
    steps = pairwise([["start"], *layers, ["end"]])
    links = tuple((stages.index(a), stages.index(b)) for before, after in steps for a in before for b in after)
    return Network(stages, ("", *pages, ""), ("",) * len(stages), links, worth, half_life=30.0)


def days(at: datetime) -> float:
    return at.timestamp() / 86400


class Learner:
    """The arena's learner over the shipped rule."""

    def __init__(self, procedure: Procedure, worth: float, rng: Generator) -> None:
        self.procedure, self.rng = procedure, rng
        self.evidence = Evidence(network_of(procedure.layers, worth))
        self.trails: dict[int, Trail] = {}
        self.forecasts: dict[int, float] = {}
        self._started: dict[int, tuple[tuple[str, ...], tuple[str, ...]]] = {}

    def choose(self, job: int, repo: int, at: datetime) -> int:
        context = (f"repo={REPOS[repo]}",)
        route, self.forecasts[job], _ = self.evidence.choose(days(at), context, self.rng)
        self._started[job] = ("start", *route, "end"), context
        return self.procedure.route([layer.index(s) for layer, s in zip(self.procedure.layers, route, strict=True)])

    def score(self, job: int, score: float, cost: float, at: datetime) -> None:
        stages, context = self._started.pop(job)
        self.trails[job] = Trail(str(job), days(at), stages, ("",) * len(stages), context, score, score, None, cost)
        self.evidence.add([self.trails[job]])

    def review(self, job: int, approved: bool, at: datetime) -> None:
        self.evidence.remove([self.trails[job]])
        self.trails[job] = self.trails[job]._replace(outcome=float(approved), verdict=approved)
        self.evidence.add([self.trails[job]])


def make_learner(procedure: Procedure, worth: float, rng: Generator) -> Learner:
    return Learner(procedure, worth, rng)


def groups(swebench: Path) -> dict[str, Worlds]:
    """The rule's constants were tuned on the first two groups, and never on the third."""

    def named(*makers: Callable[[Generator], World]) -> Worlds:
        return {make.__name__: make for make in makers}

    return {
        "arena": named(worlds.plain, worlds.pairs, worlds.drift, worlds.context, worlds.fooled)
        | {"swebench": partial(worlds.swebench, path=swebench)},
        "other": named(more.tiny, more.wide, more.hard, more.graded, more.tides, more.strangers, more.bad_days),
        "held back": named(more.deep, more.odds, more.upheaval, more.moods, more.lenient)
        | {"cascade": partial(more.cascade, path=swebench)},
    }


def play(make_world: Callable[[Generator], World], seed: int) -> tuple[float, Floats]:
    """Our regret, and for each job its forecast, a running mean's and its outcome."""
    learners = []

    def make(procedure: Procedure, worth: float, rng: Generator) -> Learner:
        learners.append(make_learner(procedure, worth, rng))
        return learners[0]

    lost = regret(make_world, make, seed)
    trails = learners[0].trails
    outcomes = np.array([trail.outcome for trail in trails.values()])
    running = (outcomes.cumsum() - outcomes + 0.5) / np.arange(1, len(outcomes) + 1)
    # Where people review, a forecast is of what they would say, and the other jobs never find out.
    reviewed = np.array([trail.verdict is not None for trail in trails.values()])
    if reviewed.any():
        running = ((outcomes * reviewed).cumsum() - outcomes * reviewed + 0.5) / (reviewed.cumsum() - reviewed + 1)
    table = np.array([list(learners[0].forecasts.values()), running, outcomes])
    return lost, table[:, reviewed] if reviewed.any() else table


def milliseconds(layers: int, width: int, jobs: int) -> tuple[int, float, float]:
    """Links; the mean CPU time to choose, with any refit that the last job calls for; and a whole job's."""
    network = network_of([[f"s{i}-{j}" for j in range(width)] for i in range(layers)], worth=20)
    evidence, rng, times = Evidence(network), np.random.default_rng(0), []
    quality = dict(zip(network.stages, rng.uniform(0.8, 1, len(network.stages)), strict=True))
    for job in range(jobs):
        at, context = days(EPOCH + timedelta(days=job / 42)), (f"repo={rng.choice(REPOS)}",)
        began = time.thread_time()
        stages = ("start", *evidence.choose(at, context, rng).route, "end")
        chosen = time.thread_time()
        score = float(rng.random() < np.prod([quality[stage] for stage in stages]))
        evidence.weights(at), evidence.shares(at)
        evidence.add([Trail(str(job), at, stages, stages, context, score, score, None, rng.random())])
        times.append((chosen - began, time.thread_time() - began))
    return len(network.links), *(1000 * np.mean(times, axis=0))


def geomean(row: dict[str, float], names: list[str]) -> float:
    return float(np.exp(np.mean([np.log(row[name]) for name in names])))


def ratio(table: Table, names: list[str]) -> float:
    """Our geometric mean over these worlds, as a share of the best baseline's."""
    return geomean(table[OURS], names) / min(geomean(table[learner], names) for learner in BASELINES)


def print_forecasts(forecasts: dict[str, Floats]) -> None:
    print(f"\n{'Brier score':12}{'forecast':>10}{'running mean':>14}")
    for name, (forecast, running, outcome) in forecasts.items():
        print(f"{name:12}{np.mean((forecast - outcome) ** 2):10.4f}{np.mean((running - outcome) ** 2):14.4f}")
    forecast, _, outcome = np.hstack(list(forecasts.values()))
    print(f"\n{'Calibration':12}{'jobs':>10}{'forecast':>10}{'outcome':>10}")
    for tenth in np.unique(tenths := np.minimum(forecast * 10, 9).astype(int)):
        jobs, span = tenths == tenth, f"{tenth / 10:.1f} to {(tenth + 1) / 10:.1f}"
        print(f"{span:12}{jobs.sum():10}{forecast[jobs].mean():10.3f}{outcome[jobs].mean():10.3f}")


def plot(table: Table, path: Path) -> None:
    import matplotlib.pyplot as plt

    names = list(table[OURS])
    figure, axes = plt.subplots(figsize=(7, 5), layout="constrained")
    for number, learner in enumerate(BASELINES):
        label = None if number else "each baseline"
        axes.scatter([table[learner][name] for name in names], names, marker="|", color="0.45", label=label)
    axes.scatter(list(table[OURS].values()), names, color="#c98a00", label=OURS, zorder=3)
    axes.set(xscale="log", xlabel="Good outcomes lost in 2,000 jobs (fewer is better)")
    axes.xaxis.set_major_formatter("{x:.0f}")
    axes.invert_yaxis()
    axes.grid(axis="y", color="0.92")
    axes.set_axisbelow(True)
    axes.legend()
    figure.savefig(path, dpi=100)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("swebench", type=Path, help="a CSV of system, instance_id, resolved and cost_usd")
    parser.add_argument("--seeds", type=int, default=20, choices=range(1, 21), metavar="1..20")
    parser.add_argument("--baselines", action="store_true", help="measure the baselines again, and save them")
    parser.add_argument("--plot", type=Path, help="draw the table to this file; needs matplotlib")
    options = parser.parse_args()
    grouped, seeds = groups(options.swebench), range(options.seeds)
    every = {name: make for group in grouped.values() for name, make in group.items()}
    if options.baselines:
        saved = {
            learner: {name: [round(regret(world, make, seed)) for seed in range(20)] for name, world in every.items()}
            for learner, make in BASELINES.items()
        }
        SAVED.write_text(json.dumps(saved) + "\n")
    table: Table = {OURS: {}}
    for learner, row in json.loads(SAVED.read_text()).items():
        table[learner] = {name: float(np.mean(lost[: options.seeds])) for name, lost in row.items()}

    forecasts, best = {}, {name: min(BASELINES, key=lambda learner: table[learner][name]) for name in every}
    print(f"{'Regret':12}{OURS:>10}{'error':>7}  best baseline")
    for name, world in every.items():
        lost, tables = zip(*(play(world, seed) for seed in seeds), strict=True)
        table[OURS][name], forecasts[name] = float(np.mean(lost)), np.hstack(tables)
        error, rival = np.std(lost) / np.sqrt(max(len(lost) - 1, 1)), table[best[name]][name]
        print(f"{name:12}{np.mean(lost):10.0f}{error:7.0f}{rival:6.0f} {best[name]}", flush=True)
    print_forecasts(forecasts)

    arena, (few, quick, whole), (many, slow, _) = (
        list(grouped["arena"]),
        milliseconds(4, 4, 2000),
        milliseconds(6, 10, 500),
    )
    print(f"\nAll of a job's learning at {few} links: {whole:.2f} ms")
    print(f"Arena without fooled: {ratio(table, [name for name in arena if name != 'fooled']):.3f}\n")
    figures = [
        ("Arena, as a share of the best baseline", ratio(table, arena), 0.5),
        ("Its worst world, of that world's best", max(table[OURS][n] / table[best[n]][n] for n in arena), 1),
        ("Other worlds", ratio(table, list(grouped["other"])), 0.65),
        ("Worlds held back", ratio(table, list(grouped["held back"])), 0.65),
        (f"Choosing at {few} links, ms", quick, 2),
        (f"Choosing at {many} links, ms", slow, 50),
    ]
    for name, figure, target in figures:
        print(f"{name:40}{figure:8.3f}  at most {target:<5}{'met' if figure <= target else 'MISSED'}")
    if options.plot:
        plot(table, options.plot)
    return int(any(figure > target for _, figure, target in figures))


if __name__ == "__main__":
    sys.exit(main())
