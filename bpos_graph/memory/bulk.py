"""Write many jobs at once. Each statement leaves the graph whole, so a killed write is simply run again."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import Any, NamedTuple

from bpos_graph import sizes
from bpos_graph.errors import ConflictError
from bpos_graph.graph.database import Database, DuplicateError
from bpos_graph.graph.values import from_properties, storable, to_properties
from bpos_graph.memory import forgotten
from bpos_graph.memory.arguments import micros
from bpos_graph.memory.skillsets import Skillsets
from bpos_graph.memory.standing import Entry, Standing
from bpos_graph.memory.turns import WORDS, turn_fields, turn_nodes
from bpos_graph.procedure.skillset import Skillset

BATCH_NODES = 4000
BATCH_CHARACTERS = 4_000_000

Fields = dict[str, Any]
Turns = list[tuple[int, Fields]]
Report = Callable[[str], None]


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


@dataclass
class Written:
    """What a bulk write added. `completed` counts stored turns of which there was now more."""

    jobs: int = 0
    turns: int = 0
    entries: int = 0
    completed: int = 0


def refuse(problem: str) -> None:
    raise ConflictError(problem)


def steps_of(skillset: Skillset, route: Sequence[str]) -> list[Fields]:
    pages = [skillset.stages[stage].page for stage in route]
    return [{"stage": at, "page": page.name, "version": page.version} for at, page in zip(route, pages, strict=True)]


def spent(turns: Turns) -> float | None:
    costs = [turn["cost"] for _, turn in turns]
    return None if not costs or None in costs else reduce(add, costs)


def write(database: Database, skillsets: Skillsets, wholes: Iterable[Whole], report: Report) -> Written:
    """The next batch is read while the last is being written."""
    writer = _Writer(database, report)
    with ThreadPoolExecutor(1) as thread:
        last: Future[None] = thread.submit(lambda: None)
        for batch in _batches(wholes):
            last.result()
            last = thread.submit(writer.write, batch)
        last.result()
    for name in writer.skillsets:
        head = skillsets.head(name)
        skillsets.learner(name, head.version).advance(head.revision).weigh()
    return writer.written


class _Packed(NamedTuple):
    """A Whole as the statements take it."""

    whole: Whole
    row: Fields
    texts: Fields
    size: int

    @property
    def is_large(self) -> bool:
        """Its job is stored first, and then its turns a portion at a time."""
        return self.size > sizes.PORTION


def _batches(wholes: Iterable[Whole]) -> Iterator[list[_Packed]]:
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


def _pack(whole: Whole) -> _Packed:
    texts: Fields = {}
    size = sum(len(str(entry)) for _, entry in whole.entries)
    steps: list[Fields] = [step | {"position": position, "turns": []} for position, step in enumerate(whole.steps, 1)]
    for position, (step, fields) in enumerate(whole.turns, 1):
        turn, heard = turn_nodes(fields)
        turn["position"] = position
        texts |= {text["hash"]: text for text in heard}
        steps[step - 1]["turns"].append(said := [turn, fields["at"].isoformat(), heard[0]["hash"] if heard else None])
        size += _characters(texts, said)
    if whole.job is None:
        return _Packed(whole, {}, texts, size)
    totals = {"at": None, "turns": len(whole.turns), "entries": 0} | dict.fromkeys(
        ["spent", "cost"], spent(whole.turns)
    )
    row = {"job": to_properties(whole.job | totals), "at": whole.job["at"].isoformat(), "steps": steps}
    return _Packed(whole, row, texts, size + len(whole.job["objective"]))


def _characters(texts: Fields, said: list[Any]) -> int:
    turn, _, heard, *_ = said
    return sum([len(turn.get(name, "")) for name in WORDS]) + (len(texts[heard]["text"]) if heard else 0)


def _without_turns(row: Fields) -> Fields:
    job = row["job"] | {"turns": 0, "spent": None, "cost": None}
    return row | {"job": job, "steps": [step | {"turns": []} for step in row["steps"]]}


class _Writer:
    def __init__(self, database: Database, report: Report) -> None:
        self._run, self._report = database.run, report
        self.written = Written()
        self.skillsets: set[str] = set()
        self._refused: set[str] = set()

    def write(self, batch: list[_Packed]) -> None:
        jobs, entries = defaultdict(list), defaultdict(list)
        for each in batch:
            if each.whole.job:
                jobs[each.whole.job["skillset"]].append(each)
            for job, entry in each.whole.entries:
                entries[entry["skillset"]].append((job, entry))
        self.skillsets |= {*jobs, *entries}
        for skillset, some in sorted(jobs.items()):
            self._jobs(skillset, some)
        for skillset, said in sorted(entries.items()):
            while said:
                said = self._entries(skillset, said)

    def _jobs(self, skillset: str, batch: list[_Packed], may_retry: bool = True) -> None:
        ids = [each.row["job"]["id"] for each in batch]
        stored = {row["id"]: row for row in self._run("bulk_stored", ids=ids)}
        if new := [each for id, each in zip(ids, batch, strict=True) if id not in stored]:
            rows = [_without_turns(each.row) if each.is_large else each.row for each in new]
            texts = {key: text for each in new if not each.is_large for key, text in each.texts.items()}
            try:
                self._run("bulk_jobs", skillset=skillset, jobs=rows, texts=list(texts.values()))
            except DuplicateError:
                # Another import got there first, or the batch holds a job twice, or an id is taken. Halves tell which.
                half = len(batch) // 2
                if not half and not may_retry:
                    return self._refuse(ids[0], "has a turn whose id another job's turn has")
                for some in filter(None, (batch[:half], batch[half:])):
                    self._jobs(skillset, some, may_retry=bool(half))
                return None
            self.written.jobs += len(new)
            self.written.turns += sum(row["job"]["turns"] for row in rows)
            if large := [each for each in new if each.is_large]:
                self._jobs(skillset, large)
        for id, each in zip(ids, batch, strict=True):
            if id in stored:
                self._extend(each, stored[id])
        return None

    def _refuse(self, job: str, problem: str) -> None:
        self._refused.add(job)
        self._report(f"Job {job} {problem}. What is stored was kept.")

    def _extend(self, packed: _Packed, stored: Any) -> None:
        whole, job, digests = packed.whole, packed.row["job"], dict(stored["turns"])
        if (job["skillset"], job["route"]) != (stored["skillset"], stored["route"]):
            return self._refuse(job["id"], f"is already in {stored['skillset']}, on {' → '.join(stored['route'])}")
        if stored["digest"] == forgotten.DIGEST:
            return None
        turns = [[*turn, step["position"]] for step in packed.row["steps"] for turn in step["turns"]]
        turns = [turn for turn in turns if digests.get(turn[0]["id"]) not in (turn[0]["digest"], forgotten.DIGEST)]
        changed = [turn[0]["id"] for turn in turns if turn[0]["id"] in digests]
        if not whole.may_grow and (changed or job["digest"] != stored["digest"]):
            return self._refuse(job["id"], f"differs from the stored one, in {changed[0] if changed else 'its start'}")
        if changed:
            outdated = self._outdated(whole, changed, digests)
            turns = [turn for turn in turns if turn[0]["id"] not in outdated]
        if turns or whole.joins:
            self._turns(packed, sorted(turns, key=lambda turn: turn[0]["position"]), stored["steps"])
        return None

    def _turns(self, packed: _Packed, turns: list[Any], stored_steps: int) -> None:
        whole, job = packed.whole, packed.row["job"]
        steps = [step | {"turns": None} for step in packed.row["steps"][stored_steps:]]
        covered = sorted({step for step, turn in whole.turns if whole.joins and "total_tokens" in turn})
        for some in sizes.portions(turns, partial(_characters, packed.texts)):
            texts = [packed.texts[heard] for heard in {turn[2] for turn in some} if heard]
            [(added, completed)] = self._run(
                "bulk_turns",
                skillset=job["skillset"],
                job=job["id"],
                steps=steps,
                turns=some,
                texts=texts,
                covered=covered,
            )
            self.written.turns += added
            self.written.completed += completed

    def _outdated(self, whole: Whole, changed: list[str], digests: dict[str, str]) -> set[str]:
        """Those of which more is stored already, since an older copy of a log mustn't undo a newer one."""
        ours = {turn["id"]: turn for _, turn in whole.turns}
        # The ids of one log's turns start alike.
        lacks_some = any(id not in ours and id.startswith(changed[0].partition(".")[0]) for id in digests)
        if not lacks_some and ours.keys() - digests.keys():
            return set()
        words = WORDS[1:] if lacks_some else WORDS
        theirs = {id: turn_fields(row["turn"], row["text"]) for id in changed for row in self._run("turn", id=id)}
        return {id for id, turn in theirs.items() if _extent(ours[id], words) <= _extent(turn, words)}

    def _entries(self, skillset: str, said: list[tuple[str, Fields]]) -> list[tuple[str, Fields]]:
        """Append those that are new, in order. Gives them back if one of their jobs moved on meanwhile."""
        said = [(job, entry) for job, entry in said if job not in self._refused]
        [(rows, taken)] = self._run(
            "bulk_ledger", skillset=skillset, jobs=list({job for job, _ in said}), ids=[each["id"] for _, each in said]
        )
        jobs, digests = {row["id"]: row for row in rows}, dict(taken)
        new, grown = [], defaultdict(list)
        for job, entry in said:
            if job not in jobs or len(entry["variants"]) != len(jobs[job]["route"]):
                self._report(f"Entry {entry['id']} was left out: {skillset} has no job {job} that it fits.")
            elif entry["id"] not in digests:
                digests[entry["id"]] = entry["digest"]
                new.append((job, entry))
                grown[job].append(entry)
            elif digests[entry["id"]] not in (entry["digest"], forgotten.DIGEST):
                self._report(f"Entry {entry['id']} of job {job} differs from the stored one, which was kept.")
        standing = [_standing(jobs[job], entries) for job, entries in grown.items()]
        entries = [[job, to_properties(entry | {"at": None}), entry["at"].isoformat()] for job, entry in new]
        if new and not self._run("bulk_entries", skillset=skillset, jobs=standing, entries=entries):
            return new
        self.written.entries += len(new)
        return []


def _extent(turn: Fields, words: Sequence[str]) -> tuple[int, int]:
    return turn.get("total_tokens") or 0, sum(len(str(turn.get(name) or "")) for name in words)


def _standing(job: Fields, new: Sequence[Entry]) -> Fields:
    entries = [*map(from_properties, job["entries"]), *new]
    after = Standing.of([{**entry, "micros": micros(entry["at"])} for entry in entries])
    summary = after.summary(job.get("spent"), has_runner=json.loads(job["given"])["runner"] is not None)
    return {
        "id": job["id"],
        "turns": job["turns"],
        "entries": len(job["entries"]),
        "summary": {name: storable(value) for name, value in summary.items()} | {"entries": len(entries)},
        "standing": after.ids,
        "retracted": [each["retracts"] for each in after.entries if each["kind"] == "retraction"],
    }
