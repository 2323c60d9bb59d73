"""Small networks, and trails on them."""

from itertools import count, pairwise

import numpy as np

from bpos_graph.learning import Evidence, Network, Trail

NOW = 20_000.0
_ids = count()


def network(*paths, worth=20.0, half_life=30.0):
    """The links of these paths, each a string of stages. Stages are put in alphabetical order."""
    names = ("start", *sorted({name for path in paths for name in path.split()}), "end")
    pairs = {pair for path in paths for pair in pairwise(["start", *path.split(), "end"])}
    links = tuple(sorted((names.index(a), names.index(b)) for a, b in pairs))
    pages, _, models = zip(*(name.partition("@") for name in names[1:-1]), strict=True)
    return Network(names, ("", *pages, ""), ("", *models, ""), links, worth, half_life)


def trail(path, outcome, at=NOW, context=(), variant="1", cost=None, verdict=None):
    stages, final = ("start", *path.split(), "end"), outcome if verdict is None else float(verdict)
    variants = ("", *[variant] * (len(stages) - 2), "")
    return Trail(f"job-{next(_ids)}", at, stages, variants, context, final, outcome, verdict, cost)


def trails(path, good, bad=0, **rest):
    return [trail(path, float(job < good), **rest) for job in range(good + bad)]


def evidence_of(net, *batches):
    evidence = Evidence(net)
    for batch in batches:
        evidence.add(batch)
    return evidence


def link(net, source, target):
    return net.links.index((net.stages.index(source), net.stages.index(target)))


def share(evidence, target, at=NOW, context=()):
    return evidence.shares(at, context)[link(evidence.network, "start", target)]


PATHS = ("a c e", "a d e", "b c e", "b d", "a e", "c e", "b c f", "a d f")
BRAID = network(*PATHS)


def history(seed, size, days=60):
    """Trails of every kind on BRAID, in no order, many at the same moment."""
    rng, made = np.random.default_rng(seed), []
    for _ in range(size):
        job = trail(
            PATHS[rng.integers(len(PATHS))],
            float(rng.choice([0, 1, 1, rng.random()])),
            at=NOW - rng.integers(days * 10) / 10,
            context=(f"repo={rng.integers(3)}", f"ticket={rng.random()}")[: rng.integers(3)],
            variant=str(rng.integers(3)),
            cost=[None, rng.random()][rng.integers(2)],
            verdict=[None, None, True, False][rng.integers(4)],
        )
        failed = job._replace(stages=job.stages[:2], variants=job.variants[:2], outcome=0.0, score=0.0, verdict=None)
        made.append(failed if rng.random() < 0.05 else job)
    return made
