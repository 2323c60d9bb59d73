"""A weight is a sum of fading flows, so a table of when each began and ended gives the weights at every date."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bpos_graph.learning.blas import one_thread
from bpos_graph.learning.network import Floats, Trail

Names = tuple[str, ...]
_NUMBERS = [(name, "<f8") for name in ("known", "at", "good", "jobs", "refusals")]
_ROW = np.dtype([*_NUMBERS, ("walk", "<i4"), ("context", "<i4")])


def thickness(good: Floats, bad: Floats) -> Floats:
    return np.asarray((good + 0.25) / (good + bad + 2))


class Change(NamedTuple):
    """From the date `known`, a trail counts (a `sign` of 1) or has ceased to (-1)."""

    known: float
    trail: Trail
    sign: int


class Series(NamedTuple):
    """A row for each date, and a column for each link. The counts are of what came since the date before."""

    weights: Floats
    jobs: Floats
    refusals: Floats


@dataclass(frozen=True)
class Flow:
    """It names stages rather than links, so it outlasts any edit to the pages."""

    rows: NDArray[Any]
    walks: list[Names]
    contexts: list[Names]

    @classmethod
    def of(cls, changes: Iterable[Change]) -> Self:
        walks: dict[Names, int] = {}
        contexts: dict[Names, int] = {}
        rows = [
            (
                *(known, trail.at, sign * trail.outcome, sign, sign * (trail.verdict is False)),
                walks.setdefault(trail.stages, len(walks)),
                contexts.setdefault(trail.context, len(contexts)),
            )
            for known, trail, sign in changes
        ]
        return cls(np.array(rows, _ROW), list(walks), list(contexts))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        walks: dict[Names, int] = {}
        contexts: dict[Names, int] = {}
        tables = [part.rows.copy() for part in parts]
        for part, rows in zip(parts, tables, strict=True):
            for column, own, shared in (("walk", part.walks, walks), ("context", part.contexts, contexts)):
                rows[column] = np.array([shared.setdefault(names, len(shared)) for names in own], int)[rows[column]]
        return cls(np.concatenate(tables), list(walks), list(contexts))

    def dump(self) -> bytes:
        return json.dumps([self.walks, self.contexts]).encode() + b"\n" + self.rows.tobytes()

    @classmethod
    def load(cls, data: bytes) -> Self:
        names, _, rows = data.partition(b"\n")
        walks, contexts = ([tuple(each) for each in column] for column in json.loads(names))
        return cls(np.frombuffer(rows, _ROW), walks, contexts)

    @property
    def span(self) -> tuple[float, float] | None:
        """The first and the last date on which anything changed."""
        return (self.rows["known"].min(), self.rows["known"].max()) if len(self.rows) else None

    def labels(self) -> Counter[str]:
        """How many jobs carry each label."""
        counts: Counter[str] = Counter()
        for context, jobs in zip(self.contexts, np.bincount(self.rows["context"], self.rows["jobs"]), strict=True):
            for label in context:
                counts[label] += int(jobs)
        return +counts

    @one_thread()
    def series(
        self,
        links: Sequence[tuple[str, str]],
        renamed: Mapping[str, str],
        dates: Floats,
        half_life: float,
        context: Names = (),
    ) -> Series:
        """At these dates, in order, on the jobs that carry every label of the context."""
        carries = np.array([set(context) <= set(labels) for labels in self.contexts], bool)
        rows = self.rows[carries[self.rows["context"]] & (self.rows["known"] <= dates[-1])]
        frame = dates.searchsorted(rows["known"])
        fade = np.exp2(np.minimum(rows["at"] - dates[frame], 0) / half_life)
        cells = frame[:, None] * (len(links) + 1) + self._links(links, renamed)[rows["walk"]]

        def total(values: Floats) -> Floats:
            sums = np.bincount(cells.ravel(), values.repeat(cells.shape[1]), len(dates) * (len(links) + 1))
            return sums.reshape(len(dates), -1)[:, :-1].astype(float)

        flows = np.stack([total(fade * rows["good"]), total(fade * (rows["jobs"] - rows["good"]))], axis=1)
        for index, gap in enumerate(np.diff(dates), 1):
            flows[index] += flows[index - 1] * np.exp2(-gap / half_life)
        good, bad = flows.clip(0).swapaxes(0, 1)
        return Series(thickness(good, bad), total(rows["jobs"]), total(rows["refusals"]))

    def _links(self, links: Sequence[tuple[str, str]], renamed: Mapping[str, str]) -> NDArray[np.int64]:
        """Each walk's links, by number. One past the last stands for padding, and for a link that is retired."""
        numbers = {link: number for number, link in enumerate(links)}
        table = np.full((len(self.walks), max(map(len, self.walks), default=1) - 1), len(links))
        for row, walk in zip(table, self.walks, strict=True):
            pairs = pairwise([renamed.get(stage, stage) for stage in walk] if renamed else walk)
            row[: len(walk) - 1] = [numbers.get(pair, len(links)) for pair in pairs]
        return table
