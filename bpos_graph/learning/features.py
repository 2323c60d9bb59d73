"""What may explain how a job ended: its stages, pages, models, pairs of stages, context and versions."""

import numpy as np

from bpos_graph.learning.network import Bools, Floats, Ints, Network
from bpos_graph.learning.regression import FIXED, Prior
from bpos_graph.learning.routes import Routes
from bpos_graph.learning.trails import Rows, label_hash

UNTRIED = -0.4
"""The merit expected of a route before any job: a chance of about 0.55."""
CONTEXT_FEATURES = 200
"""Only the commonest labels get features, about this many in all."""
FORMER_VARIANTS = 2


class Features:
    """Linear in the links walked, for any one context, so that a route's merit is a sum over its links."""

    def __init__(self, network: Network, routes: Routes, rows: Rows) -> None:
        self._routes, self._per_link = routes, dict[bytes, Floats]()
        # Skipping a level counts as taking an empty stage there, so long and short routes start out alike.
        level, levels = routes.levels, np.arange(routes.levels[-1])
        skips = (level[routes.sources, None] < levels) & (levels < level[routes.targets, None])
        self._skips = skips[:, skips.any(axis=0)].astype(float)
        self._kin = np.hstack([_shared(network.pages), _shared(network.models)])
        self._pairs = (np.bincount(routes.sources)[routes.sources] > 1) & (
            np.bincount(routes.targets)[routes.targets] > 1
        )
        step_levels = np.r_[level[1:-1], levels[skips.any(axis=0)]]
        self._labels = _commonest(rows.labels, max(CONTEXT_FEATURES // (len(step_levels) + 1), 3))
        self._former = _former_variants(rows)

        steps, labels = len(step_levels), len(self._labels)
        keys = np.unique(self._labels >> 32, return_inverse=True)[1]
        by_level = np.add.outer(np.arange(labels) * len(levels), step_levels).ravel()
        blocks = [
            _block(1, spread=0.5, firmness=FIXED)._replace(mean=np.array([UNTRIED])),
            _block(steps, spread=0.54, firmness=10),
            _block(self._kin.shape[1], spread=0.25, firmness=2),
            _block(labels, spread=0.2, firmness=2, kind=keys, family=keys),
            _block(len(self._former), spread=0.45, firmness=4),
            _block(int(self._pairs.sum()), spread=0.11, firmness=1),
            _block(labels * steps, spread=0.145, firmness=2, kind=keys.repeat(steps), family=by_level),
        ]
        sizes = [len(block.mean) for block in blocks]
        prior, offset = Prior._make(map(np.concatenate, zip(*blocks, strict=True))), np.repeat(range(7), sizes)
        self.prior = prior._replace(kind=prior.kind * 7 + offset, family=prior.family * 7 + offset)
        self.stages = slice(1, len(level) - 1)
        self.plain = slice(sum(sizes[:5]))
        """All but the interactions."""

    def of(self, rows: Rows) -> Floats:
        return self._table(*(each.astype(float) for each in self._marks(rows)))

    def cells(self, rows: Rows) -> Ints:
        """The same number for rows that have the same features and were both reviewed, or neither."""
        packed = np.packbits(np.column_stack([*self._marks(rows), rows.reviewed]), axis=1)
        return np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]

    def per_link(self, context: tuple[str, ...]) -> Floats:
        """A row for each link. Their sum along a route is the features of a new job on it."""
        hashes = {label_hash(label) for label in context}
        carried = np.array([label in hashes for label in self._labels.tolist()], float)
        if (key := carried.tobytes()) not in self._per_link:
            links = len(self._routes.sources)
            stages = np.eye(len(self._routes.levels))[self._routes.sources]
            self._per_link[key] = self._table(stages, np.eye(links), carried, np.zeros((links, len(self._former))))
        return self._per_link[key]

    def _marks(self, rows: Rows) -> tuple[Bools, Bools, Bools, Bools]:
        former = np.zeros((len(rows.at), len(self._former)), bool)
        for column, (stage, newer) in enumerate(self._former):
            former[:, column] = (rows.variants[:, stage, None] != newer).all(axis=1)
        return rows.variants > 0, rows.links, rows.carry(self._labels), former

    def _table(self, stages: Floats, links: Floats, labels: Floats, former: Floats) -> Floats:
        start, steps = stages[:, :1], np.hstack([stages[:, 1:-1], links @ self._skips])
        in_context = (labels[..., None] * steps[:, None]).reshape(len(steps), labels.shape[-1] * steps.shape[1])
        return np.hstack([start, steps, stages @ self._kin, start * labels, former, links[:, self._pairs], in_context])


def _block(size: int, spread: float, firmness: float, kind: Ints | None = None, family: Ints | None = None) -> Prior:
    """By default, features of one kind, each a family of its own."""
    kind, family = np.zeros(size, int) if kind is None else kind, np.arange(size) if family is None else family
    return Prior(np.zeros(size), np.full(size, spread), np.full(size, firmness), kind, family)


def _shared(names: tuple[str, ...]) -> Floats:
    """A column for each page or model that several stages have, but not all."""
    shared = sorted({name for name in names if name and 1 < names.count(name) < len(names) - 2})
    return np.array([[name == each for each in shared] for name in names], float)


def _commonest(labels: Ints, most: int) -> Ints:
    """A label on a job or two, or on every job, explains nothing."""
    found, counts = np.unique(labels[labels > 0], return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return np.asarray(found[order][((counts >= 3) & (counts < len(labels)))[order]][:most])


def _former_variants(rows: Rows) -> list[tuple[int, list[int]]]:
    """For each of a stage's last few changes, the variants since. Jobs on any other get a feature to take the blame."""
    former = []
    for stage in np.flatnonzero(((rows.variants > 0) & (rows.variants != rows.latest_variants())).any(axis=0)):
        newest_first = list(dict.fromkeys([0, *rows.variants[::-1, stage].tolist()]))
        former += [(int(stage), newest_first[:count]) for count in range(2, len(newest_first))[:FORMER_VARIANTS]]
    return former
