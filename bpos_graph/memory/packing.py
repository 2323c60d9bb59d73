"""Whole jobs as the bulk statements take them, in batches that one transaction can hold."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import add
from typing import Any, NamedTuple

from bpos_graph import sizes
from bpos_graph.graph.values import to_properties
from bpos_graph.memory.turns import WORDS, turn_nodes
from bpos_graph.procedure.skillset import Skillset

BATCH_NODES = 4000
BATCH_CHARACTERS = 4_000_000

Fields = dict[str, Any]
Turns = list[tuple[int, Fields]]


class Whole(NamedTuple):
    """A job's checked fields, its steps, its turns by their steps, and entries by their jobs' ids."""

    job: Fields | None
    steps: list[Fields]
    turns: Turns
    entries: list[tuple[str, Fields]]
    may_grow: bool = False
    """It is read from a log, of which a later reading may hold more, even of a turn that is already stored."""
    joins: bool = False
    """Its turns are the full record of a stored job, so the usage in that job's own reports no longer counts."""


def steps_of(skillset: Skillset, route: Sequence[str]) -> list[Fields]:
    pages = [skillset.stages[stage].page for stage in route]
    return [{"stage": at, "page": page.name, "version": page.version} for at, page in zip(route, pages, strict=True)]


def spent(turns: Turns) -> float | None:
    costs = [turn["cost"] for _, turn in turns]
    return None if not costs or None in costs else reduce(add, costs)


class Packed(NamedTuple):
    """A Whole as the statements take it."""

    whole: Whole
    row: Fields
    texts: Fields
    size: int

    @property
    def is_large(self) -> bool:
        """Its job is stored first, and then its turns a portion at a time."""
        return self.size > sizes.PORTION


def batches(wholes: Iterable[Whole]) -> Iterator[list[Packed]]:
    batch, nodes, characters = [], 0, 0
    for whole in wholes:
        batch.append(packed := _pack(whole))
        nodes += 1 + len(whole.steps) + len(whole.turns) + len(whole.entries)
        characters += packed.size
        if nodes >= BATCH_NODES or characters >= BATCH_CHARACTERS:
            yield batch
            batch, nodes, characters = [], 0, 0
    if batch:
        yield batch


def _pack(whole: Whole) -> Packed:
    texts: Fields = {}
    size = sum(len(str(entry)) for _, entry in whole.entries)
    steps: list[Fields] = [step | {"position": position, "turns": []} for position, step in enumerate(whole.steps, 1)]
    for position, (step, fields) in enumerate(whole.turns, 1):
        turn, heard = turn_nodes(fields)
        turn["position"] = position
        texts |= {text["hash"]: text for text in heard}
        steps[step - 1]["turns"].append(said := [turn, fields["at"].isoformat(), heard[0]["hash"] if heard else None])
        size += characters_of(texts, said)
    if whole.job is None:
        return Packed(whole, {}, texts, size)
    cost = spent(whole.turns)
    totals = {"at": None, "turns": len(whole.turns), "entries": 0, "spent": cost, "cost": cost}
    row = {"job": to_properties(whole.job | totals), "at": whole.job["at"].isoformat(), "steps": steps}
    return Packed(whole, row, texts, size + len(whole.job["objective"]))


def characters_of(texts: Fields, said: list[Any]) -> int:
    turn, _, heard, *_ = said
    own = sum([len(turn.get(name, "")) for name in (*WORDS, "tool_text")])
    return own + (len(texts[heard]["text"]) if heard else 0)


def without_turns(row: Fields) -> Fields:
    job = row["job"] | {"turns": 0, "spent": None, "cost": None}
    return row | {"job": job, "steps": [step | {"turns": []} for step in row["steps"]]}
