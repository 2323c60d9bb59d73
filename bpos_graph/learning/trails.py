"""What is kept: the newest trails as rows of a table, and all older ones as flow on each link."""

import io
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from bpos_graph.learning.network import Bools, Floats, Ints, Network, Trail

WINDOW = 2048
"""Jobs that are read one by one."""
SPARE = 512
"""Rows kept beyond those, to take the place of any that are retracted."""


class Rows(NamedTuple):
    """Trails as columns. Text is hashed, so that nothing grows with the number of labels or versions."""

    at: Floats
    job: Ints
    outcome: Floats
    score: Floats
    reviewed: Bools
    cost: Floats
    links: Bools
    variants: NDArray[np.uint32]
    """By stage; 0 where it was not walked."""
    labels: Ints
    """Padded with 0."""

    def take(self, index: slice | Ints | Bools) -> "Rows":
        return Rows._make(column[index] for column in self)

    def join(self, other: "Rows") -> "Rows":
        width = max(self.labels.shape[1], other.labels.shape[1])
        ours: list[Any] = list(self._padded(width))
        theirs: list[Any] = list(other._padded(width))
        return Rows._make(np.concatenate(columns) for columns in zip(ours, theirs, strict=True))

    def _padded(self, width: int) -> "Rows":
        missing = width - self.labels.shape[1]
        return self._replace(labels=np.pad(self.labels, ((0, 0), (0, missing)))) if missing else self

    def carry(self, labels: Ints) -> Bools:
        """Whether each row has each of these labels."""
        return np.asarray((self.labels[:, :, None] == labels).any(axis=1))

    def latest_variants(self) -> NDArray[np.uint32]:
        if not len(self.at):
            return np.zeros(self.variants.shape[1], np.uint32)
        newest_first = self.variants[::-1]
        return np.asarray(newest_first[(newest_first > 0).argmax(axis=0), np.arange(newest_first.shape[1])])


@lru_cache(4096)
def label_hash(label: str) -> int:
    """The high half stands for the label's key, such as `repo`, and the low half for all of it."""
    return _token(label.partition("=")[0]) >> 1 << 32 | _token(label)


@lru_cache(4096)
def variant_hash(variant: str) -> int:
    """The high half stands for the stage's conduct, and the low half for all of it."""
    return _token(variant.partition(":")[0]) & 0xFFFF0000 | (_token(variant) & 0xFFFF or 1)


def _token(text: str) -> int:
    return crc32(text.encode(errors="surrogatepass")) or 1


def _job_hash(job: str) -> int:
    return int.from_bytes(blake2b(job.encode(errors="surrogatepass"), digest_size=7).digest())


class Trails:
    def __init__(self, network: Network) -> None:
        self._half_life = network.half_life
        self._stages = {name: index for index, name in enumerate(network.stages)}
        self._links = {(network.stages[a], network.stages[b]): index for index, (a, b) in enumerate(network.links)}
        self.rows = self._encode([])
        """In order of date, then of job, however they arrived."""
        self.folded = 0
        self._older = np.zeros((2, len(network.links)))
        # The date and job of the newest folded trail. Older flow is as of that date, so it never overflows.
        self._edge = (-np.inf, 0)

    def __len__(self) -> int:
        return self.folded + len(self.rows.at)

    @property
    def newest(self) -> float:
        return float(self.rows.at[-1]) if len(self.rows.at) else self._edge[0] if self.folded else 0.0

    def add(self, trails: Sequence[Trail]) -> int:
        """Returns how many trails, from the oldest on, are undisturbed."""
        new, kept = self._encode(trails), len(self.rows.at)
        rows, undisturbed = self.rows.join(new), len(self)
        if (np.diff(rows.at[max(kept - 1, 0) :]) <= 0).any():
            order = np.lexsort((rows.job, rows.at))
            rows, undisturbed = rows.take(order), self.folded + int((order >= kept).argmax())
        late = int(self._behind_edge(new).sum())
        if count := max(len(rows.at) - WINDOW - SPARE, late):
            edge = max(self._edge, (float(rows.at[count - 1]), int(rows.job[count - 1])))
            self._older = self.flow(rows.take(slice(count)), edge[0], older=True)
            self._edge, self.folded = edge, self.folded + count
        self.rows = rows.take(slice(count, None))
        return 0 if late else undisturbed

    def remove(self, trails: Sequence[Trail]) -> int:
        """Returns how many trails, from the oldest on, are undisturbed."""
        gone = self._encode(trails)
        old, stays = gone.take(self._behind_edge(gone)), ~np.isin(self.rows.job, gone.job)
        self.rows, self.folded = self.rows.take(stays), self.folded - len(old.at)
        if not len(old.at):
            return self.folded + int(np.append(stays, False).argmin())
        self._older = np.maximum(self._older - self.flow(old, self._edge[0]), 0)
        if not self.folded:
            self._older[:], self._edge = 0, (-np.inf, 0)
        return 0

    def fade(self, since: Floats | float, at: float) -> Floats:
        return np.asarray(np.exp2(np.minimum(since - at, 0) / self._half_life))

    def flow(self, rows: Rows, at: float, older: bool = False) -> Floats:
        """Good and bad flow on each link, from these rows and, if asked, from the folded trails."""
        flow: Floats = (np.array([rows.outcome, 1 - rows.outcome]) * self.fade(rows.at, at)) @ rows.links.astype(float)
        return flow + self._older * self.fade(self._edge[0], at) if older and self.folded else flow

    def dump(self) -> bytes:
        data = io.BytesIO()
        np.savez_compressed(data, self._older, self.folded, *self._edge, *self.rows, allow_pickle=False)
        return data.getvalue()

    def load(self, data: bytes) -> None:
        with np.load(io.BytesIO(data)) as saved:
            self._older, folded, at, job, *columns = saved.values()
        self.folded, self._edge, self.rows = int(folded), (float(at), int(job)), Rows._make(columns)

    def _behind_edge(self, rows: Rows) -> Bools:
        at, job = self._edge
        return np.asarray((rows.at < at) | ((rows.at == at) & (rows.job <= job)))

    def _encode(self, trails: Sequence[Trail]) -> Rows:
        walks: dict[tuple[tuple[str, ...], tuple[str, ...]], int] = {}
        contexts: dict[tuple[str, ...], int] = {}
        walk = np.array([walks.setdefault((trail.stages, trail.variants), len(walks)) for trail in trails], int)
        context = np.array([contexts.setdefault(trail.context, len(contexts)) for trail in trails], int)
        links = np.zeros((len(walks), len(self._links)), bool)
        variants = np.zeros((len(walks), len(self._stages)), np.uint32)
        for row, (stages, tokens) in enumerate(walks):
            links[row, [self._links[pair] for pair in pairwise(stages) if pair in self._links]] = True
            for stage, token in zip(stages, tokens, strict=True):
                if stage in self._stages:
                    variants[row, self._stages[stage]] = variant_hash(token)
        labels = np.zeros((len(contexts), max(map(len, contexts), default=0)), np.int64)
        for row, names in enumerate(contexts):
            labels[row, : len(names)] = [label_hash(name) for name in names]
        return Rows(
            at=np.array([trail.at for trail in trails], float),
            job=np.array([_job_hash(trail.job) for trail in trails], np.int64),
            outcome=np.array([trail.outcome for trail in trails], float),
            score=np.array([trail.score for trail in trails], float),
            reviewed=np.array([trail.verdict is not None for trail in trails], bool),
            cost=np.array([trail.cost for trail in trails], float),
            links=links[walk],
            variants=variants[walk],
            labels=labels[context],
        )
