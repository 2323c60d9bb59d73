"""Write many jobs at once. Each statement leaves the graph whole, so a killed write is simply run again."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from bpos_graph import sizes
from bpos_graph.errors import ConflictError
from bpos_graph.graph.database import Database, DuplicateError
from bpos_graph.graph.values import from_properties, storable, to_properties
from bpos_graph.memory import forgotten
from bpos_graph.memory.arguments import micros
from bpos_graph.memory.packing import Fields, Packed, Whole, batches, characters_of, without_turns
from bpos_graph.memory.skillsets import Skillsets
from bpos_graph.memory.standing import Entry, Standing
from bpos_graph.memory.turns import WORDS, turn_fields

Report = Callable[[str], None]


@dataclass
class Written:
    """What a bulk write added. `completed` counts stored turns of which there was now more."""

    jobs: int = 0
    turns: int = 0
    entries: int = 0
    completed: int = 0


def refuse(problem: str) -> None:
    raise ConflictError(problem)


def write(database: Database, skillsets: Skillsets, wholes: Iterable[Whole], report: Report) -> Written:
    """The next batch is read while the last is being written."""
    writer = _Writer(database, report)
    with ThreadPoolExecutor(1) as thread:
        last: Future[None] = thread.submit(lambda: None)
        for batch in batches(wholes):
            last.result()
            last = thread.submit(writer.write, batch)
        last.result()
    for name in writer.skillsets:
        head = skillsets.head(name)
        skillsets.learner(name, head.version).advance(head.revision).weigh()
    return writer.written


class _Writer:
    def __init__(self, database: Database, report: Report) -> None:
        self._run, self._report = database.run, report
        self.written = Written()
        self.skillsets: set[str] = set()
        self._refused: set[str] = set()

    def write(self, batch: list[Packed]) -> None:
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

    def _jobs(self, skillset: str, batch: list[Packed], may_retry: bool = True) -> None:
        ids = [each.row["job"]["id"] for each in batch]
        stored = {row["id"]: row for row in self._run("bulk_stored", ids=ids)}
        if new := [each for id, each in zip(ids, batch, strict=True) if id not in stored]:
            rows = [without_turns(each.row) if each.is_large else each.row for each in new]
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

    def _extend(self, packed: Packed, stored: Any) -> None:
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

    def _turns(self, packed: Packed, turns: list[Any], stored_steps: int) -> None:
        whole, job = packed.whole, packed.row["job"]
        steps = [step | {"turns": None} for step in packed.row["steps"][stored_steps:]]
        covered = sorted({step for step, turn in whole.turns if whole.joins and "total_tokens" in turn})
        for some in sizes.portions(turns, partial(characters_of, packed.texts)):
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
