"""Notice when the same routes began to end differently, and discount what came before."""

from itertools import pairwise

import numpy as np

from bpos_graph.learning.network import Floats, Ints

CHANGED = 14.0
"""The squared z-score that starts an era."""
DISAGREES = 7.0
"""The squared z-score at which an earlier era is unlike the present one."""
MOST_ERAS = 7
PAST_JOBS = 80.0
"""What an era unlike the present one is worth at most."""


def discounted(force: Floats, cells: Ints, outcomes: Floats, dispersion: float) -> Floats:
    """Each job's force, less in eras unlike the present. After a few bad days, the time before counts again."""
    starts, open_spans = [0], [(0, len(cells))]
    while open_spans and len(starts) < MOST_ERAS:
        first, last = open_spans.pop()
        if last - first >= 8:
            scores = _contrasts(cells[first:last], outcomes[first:last], dispersion)
            if scores.max() > CHANGED:
                starts.append(first + int(scores.argmax()) + 1)
                open_spans += (first, starts[-1]), (starts[-1], last)
    force, present = force.copy(), max(starts)
    for first, last in pairwise(sorted(starts)):
        both = np.r_[first:last, present : len(cells)]
        if last == present or _contrasts(cells[both], outcomes[both], dispersion)[last - first - 1] > DISAGREES:
            force[first:last] *= PAST_JOBS / max(force[first:last].sum(), 2 * PAST_JOBS)
    return force


def _contrasts(cells: Ints, outcomes: Floats, dispersion: float) -> Floats:
    """For each job, the squared z-score of all up to it against all after, comparing only within a cell."""
    counts, rank = np.bincount(cells), np.empty(len(cells))
    rank[np.argsort(cells, kind="stable")] = np.arange(len(cells)) - np.repeat(counts.cumsum() - counts, counts)
    size = counts[cells]
    mean = np.bincount(cells, outcomes)[cells] / size
    # Over a cell's first k jobs of n, these sum to k(n - k)/n: the variance of their residuals' sum, in jobs.
    steps = (size - 2 * rank - 1) / size
    noise = dispersion * (mean * (1 - mean) + 0.05) * size / np.maximum(size - 1, 1)
    # The last term lets a shift of under about 0.1 pass, however many jobs show it: fading deals with those.
    variance = (steps * noise).cumsum() + 0.3 * dispersion + (0.03 * steps.cumsum()) ** 2
    return np.asarray((outcomes - mean).cumsum() ** 2 / variance)
