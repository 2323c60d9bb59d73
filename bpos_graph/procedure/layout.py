"""Lay a skillset out in columns, left to right. Units are pixels of 13 px text, and y grows downwards."""

from bisect import bisect, insort
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import fmean
from unicodedata import east_asian_width

from bpos_graph.procedure.skillset import END, START, Skillset

Point = tuple[float, float]
Slot = str | tuple[str, str, int]
"""A place in a column: a stage, or the lane of a link that passes by."""
Neighbours = dict[Slot, list[Slot]]

STAGE_HEIGHT, STAGE_ROOM, LANE_ROOM = 42, 104, 32
CROWD, CROWDED_STAGE_ROOM = 12, 72
LETTER, MOST_LETTERS = 7.4, 26
SWEEPS = 8


@dataclass(frozen=True)
class Box:
    """A stage's centre and size."""

    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    stages: dict[str, Box]
    """With `start` and `end`."""
    links: dict[tuple[str, str], list[Point]]
    """From centre to centre. A path changes height only between columns, so it never crosses a stage."""


def layout(skillset: Skillset) -> Layout:
    rank = _ranks(skillset)
    chains: dict[tuple[str, str], list[Slot]] = {
        (source, target): [source, *((source, target, at) for at in range(rank[source] + 1, rank[target])), target]
        for source, target in skillset.links
    }
    columns: list[list[Slot]] = [[name for name in rank if rank[name] == at] for at in range(rank[END] + 1)]
    before: Neighbours = defaultdict(list)
    after: Neighbours = defaultdict(list)
    for chain in chains.values():
        for left, right in pairwise(chain):
            after[left].append(right)
            before[right].append(left)
            if not isinstance(right, str):
                columns[right[2]].append(right)
    columns = _untangled(columns, before, after)
    y, width = _heights(columns, before, after), {name: _width(skillset, name) for name in rank}

    spans: list[Point] = []
    x = 0.0
    for column in columns:
        spans.append((x, x + max(width[slot] for slot in column if isinstance(slot, str))))
        climb = max((abs(y[slot] - y[other]) for slot in column for other in after[slot]), default=0)
        x = spans[-1][1] + round(min(64 + climb / 5, 260))
    stages = {name: Box(fmean(spans[at]), y[name], width[name], STAGE_HEIGHT) for name, at in rank.items()}

    def path(source: str, target: str) -> list[Point]:
        edges = [(x, y[slot]) for at, slot in enumerate(chains[source, target], rank[source]) for x in spans[at]]
        return [(stages[source].x, y[source]), *edges[1:-1], (stages[target].x, y[target])]

    return Layout(spans[-1][1], max(y.values()) + STAGE_ROOM / 2, stages, {link: path(*link) for link in chains})


def _ranks(skillset: Skillset) -> dict[str, int]:
    """A stage's column is the length of the longest way to it."""
    rank = dict.fromkeys([START, *skillset.stages, END], 0)
    for source, target in skillset.links:
        rank[target] = max(rank[target], rank[source] + 1)
    return rank


def _width(skillset: Skillset, name: str) -> float:
    stage = skillset.stages.get(name)
    if stage is None:
        return STAGE_HEIGHT + 10
    lines = stage.page.name, stage.alias or ""
    letters = max(sum(1 + (east_asian_width(letter) in "WF") for letter in line) for line in lines)
    return round(max(min(letters, MOST_LETTERS) * LETTER + 28, 68))


def _untangled(columns: list[list[Slot]], before: Neighbours, after: Neighbours) -> list[list[Slot]]:
    """Sort each column by where its neighbours are, to and fro, and keep the order with the fewest crossings."""
    tried = [list(columns)]
    for sweep in range(SWEEPS):
        steps, near = (range(len(columns))[::-1], after) if sweep % 2 else (range(len(columns)), before)
        for settled, at in pairwise(steps):
            place = _places(columns[settled])
            pull = {slot: fmean([place[other] for other in near[slot]] or [0]) for slot in columns[at]}
            columns[at] = sorted(columns[at], key=pull.__getitem__)
        tried.append(list(columns))
    return min(tried, key=lambda order: sum(_crossings(left, right, after) for left, right in pairwise(order)))


def _places(column: list[Slot]) -> dict[Slot, int]:
    return {slot: at for at, slot in enumerate(column)}


def _crossings(left: list[Slot], right: list[Slot], after: Neighbours) -> int:
    place, count = _places(right), 0
    ends: list[int] = []
    for slot in left:
        for end in sorted(place[other] for other in after[slot]):
            count += len(ends) - bisect(ends, end)
            insort(ends, end)
    return count


def _heights(columns: list[list[Slot]], before: Neighbours, after: Neighbours) -> dict[Slot, float]:
    """Draw each slot towards its neighbours, as far as the others in its column allow."""
    y = {slot: at for column in columns for slot, at in _spread(column, [0] * len(column)).items()}
    for sweep in range(SWEEPS):
        for column in columns[:: -1 if sweep % 2 else 1]:
            y |= _spread(column, [fmean([y[other] for other in before[slot] + after[slot]]) for slot in column])
    top = min(y.values()) - STAGE_ROOM / 2
    return {slot: round(at - top) for slot, at in y.items()}


def _spread(column: list[Slot], wishes: Sequence[float]) -> dict[Slot, float]:
    """The heights nearest to the wishes that keep the order and the room: isotonic regression, by pooling."""
    room = STAGE_ROOM if len(column) < CROWD else CROWDED_STAGE_ROOM
    rooms = [room if isinstance(slot, str) else LANE_ROOM for slot in column]
    offsets = list(accumulate(((a + b) / 2 for a, b in pairwise(rooms)), initial=0.0))
    pools: list[tuple[float, int]] = []
    for wish, offset in zip(wishes, offsets, strict=True):
        total, size = wish - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / size:
            more, count = pools.pop()
            total, size = total + more, size + count
        pools.append((total, size))
    bases = [total / size for total, size in pools for _ in range(size)]
    return {slot: base + offset for slot, base, offset in zip(column, bases, offsets, strict=True)}
