"""Regret of choosing lessons by outcomes, against always using those most like the objective. Jobs are simulated.

python benchmarks/lessons.py            the rule alone, on 12 worlds
python benchmarks/lessons.py --real     one shorter world, through the library and a Neo4j of its own
"""

import argparse
import time
from datetime import UTC, datetime, timedelta

import numpy as np
from harness import Figure, conclude, scratch_server, write_layers

from bpos_graph.learning import Trail
from bpos_graph.learning.blas import one_thread
from bpos_graph.learning.recall import MOST, Candidate, choose
from bpos_graph.learning.trials import Trials
from bpos_graph.memory import lessons
from bpos_graph.memory.memory import Memory
from bpos_graph.procedure.skillset import LESSON_TOKENS

LESSONS, HELPFUL, HARMFUL, TOPICS = 30, 3, 5, 20
JOBS_A_DAY = 42
DROPPED, SPAN = 0.05, 100
"""A lesson is dropped once no later run of `SPAN` jobs has it in more than this share of their prompts."""


class World:
    """Effects are in log-odds, which isn't the scale that the rule assumes. Routes and topics matter too."""

    def __init__(self, seed, strength):
        self.rng = rng = np.random.default_rng(seed)
        signs = rng.permutation([1] * HELPFUL + [-1] * HARMFUL + [0] * (LESSONS - HELPFUL - HARMFUL))
        self.effects = strength * signs * rng.uniform(0.4, 0.8, LESSONS)
        likeness = rng.standard_normal((TOPICS, LESSONS)) + 0.5 * signs
        self.similarity = (likeness.argsort().argsort() / (LESSONS - 1)) ** 3
        self.ease = rng.normal(-0.3, 0.4, (TOPICS, 1)) + rng.normal(0, 0.4, 3)

    def job(self):
        return self.rng.integers(TOPICS), self.rng.integers(3)

    def chance(self, topic, route, used):
        return 1 / (1 + np.exp(-self.ease[topic, route] - self.effects[used].sum()))

    def outcome(self, *job):
        return float(self.rng.random() < self.chance(*job))

    def regrets(self, topic, route, used):
        """Of these lessons, of the most similar ones, and of none."""
        best = self.chance(topic, route, self.effects > 0)
        return [best - self.chance(topic, route, each) for each in (used, self.similarity[topic].argsort()[-MOST:], [])]


def simulated(world, jobs):
    trials, rng, fits = Trials(half_life=30), world.rng.spawn(1)[0], np.ones((1, LESSONS), bool)
    for job in range(jobs):
        (topic, route), at = world.job(), job / JOBS_A_DAY
        candidates = [Candidate(str(index), 40, like) for index, like in enumerate(world.similarity[topic])]
        [drawn] = choose(trials.effects(at), candidates, fits, LESSON_TOKENS, rng)
        used = [int(each.id) for each in drawn if each.used]
        outcome = world.outcome(topic, route, used)
        trials.add([Trail(str(job), at, (), (), (), outcome, None, None, None, tuple(drawn), (str(route),))])
        yield topic, route, used


def real(world, jobs, memory, folder):
    """A lesson holds the words of the topics that it is among the most similar to, so the index finds the same ones."""
    name = memory.sync(write_layers(folder, layers=1, width=3))[0].name
    nearest = world.similarity.argsort()[:, -MOST:]
    words = [[f"topic{topic}" for topic in range(TOPICS) if index in nearest[topic]] for index in range(LESSONS)]
    ids = [lessons.add(memory, name, " ".join([f"Advice{index}", *each])).id for index, each in enumerate(words)]
    first, seconds = datetime.now(UTC) - timedelta(days=jobs / JOBS_A_DAY), []
    for number in range(jobs):
        (topic, route), at = world.job(), first + timedelta(days=number / JOBS_A_DAY)
        job = memory.start(name, f"Mend topic{topic}", route=[f"s0-{route}"], seed=number, at=at)
        began, agent = time.perf_counter(), job.agent(1)
        seconds.append(time.perf_counter() - began)
        job.record(agent, "Done", at=at)
        used = [ids.index(id) for id in agent.lessons]
        job.observe(world.outcome(topic, route, used), at=at)
        yield topic, route, used
    quarters = ", ".join(f"{1000 * np.median(part):.1f}" for part in np.array_split(seconds, 4))
    print(f"Median ms for a job's first agent, by quarter of the run: {quarters}")


def measure(world, walk):
    """The three regrets; each harmful lesson's jobs and uses until dropped; late shares by the sign of the effect."""
    jobs = list(walk)
    used = np.array([np.isin(range(LESSONS), each) for _, _, each in jobs])
    drops = []
    for column in used.T[world.effects < 0]:
        busy = np.flatnonzero(np.convolve(column, np.ones(SPAN), "valid") > DROPPED * SPAN)
        dropped = busy[-1] + 1 if len(busy) else 0
        drops.append((dropped, column[:dropped].sum(), column.sum()))
    late = used[-len(jobs) // 4 :].mean(axis=0)
    shares = [late[np.sign(world.effects) == sign].mean() for sign in (1, 0, -1)]
    return np.sum([world.regrets(*job) for job in jobs], axis=0), drops, shares


def report(results):
    regrets, drops, shares = (np.array(each) for each in zip(*results, strict=True))
    for name, column in zip(("by outcomes", "the most similar", "no lessons"), regrets.T, strict=True):
        error = f" ± {column.std() / (len(column) - 1) ** 0.5:.0f}" if len(column) > 1 else ""
        print(f"Regret, {name:17} {column.mean():6.0f}{error}")
    print(f"Worst world's ratio: {(regrets[:, 0] / regrets[:, 1]).max():.2f}")
    for name, column in zip(
        ("Jobs to drop", "Uses before dropping", "All uses of"), drops.reshape(-1, 3).T, strict=True
    ):
        print(f"{name} a harmful lesson: median {np.median(column):.0f}, nine in ten {np.quantile(column, 0.9):.0f}")
    print("Share of the last quarter's prompts: helpful {:.3f}, idle {:.3f}, harmful {:.3f}".format(*shares.mean(0)))
    return regrets[:, 0].sum() / regrets[:, 1].sum()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--real", action="store_true")
    parser.add_argument("--jobs", type=int, help="2,000, or 600 with --real")
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 112), help="the rule was tuned on those below 100")
    parser.add_argument("--strength", type=float, default=1, help="multiplies every lesson's effect")
    options = parser.parse_args()
    worlds = [World(seed, options.strength) for seed in range(*options.seeds)]
    if options.real:
        jobs, twin = options.jobs or 600, World(options.seeds[0], options.strength)
        with scratch_server() as (address, home), Memory(address) as memory:
            ratio = report([measure(worlds[0], real(worlds[0], jobs, memory, home / "lessons"))])
        (ours, similar, _), _, _ = measure(twin, simulated(twin, jobs))
        print(
            f"Regret as a share of the most similar lessons': {ratio:.2f}, and by the rule alone {ours / similar:.2f}"
        )
        return
    with one_thread():
        ratio = report([measure(world, simulated(world, options.jobs or 2000)) for world in worlds])
    conclude([Figure("Regret, as a share of always using the most similar lessons", ratio, 0.5)])


if __name__ == "__main__":
    main()
