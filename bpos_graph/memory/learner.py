"""One process's evidence on a skillset, kept in step with the ledger."""

import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from copy import copy
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple, Self

from bpos_graph.graph.database import Database
from bpos_graph.learning import FORMAT, Evidence, Network, Trail
from bpos_graph.memory.arguments import EPOCH, micros
from bpos_graph.memory.standing import Entry, Standing
from bpos_graph.procedure.skillset import END, START, Skillset, fingerprint

CHECKPOINT_EVERY = 64
BLOCK = 1024
"""The last checkpoint of each block of revisions is kept, so that a past date is never far from one."""
EVER = 2**62


class Changed(NamedTuple):
    """A job and its entries."""

    id: str
    route: Sequence[str]
    context: Sequence[str]
    entries: Sequence[Entry]

    def trail(self, revision: int = EVER) -> Trail | None:
        entries = [entry for entry in self.entries if entry["revision"] <= revision]
        return Standing.of(entries).trail(self.id, self.route, self.context) if entries else None


def days(at: datetime) -> float:
    return (at - EPOCH) / timedelta(days=1)


def network_of(skillset: Skillset) -> Network:
    names = (START, *skillset.stages, END)
    index = {name: position for position, name in enumerate(names)}
    return Network(
        stages=names,
        pages=("", *(stage.page.name for stage in skillset.stages.values()), ""),
        models=("", *(stage.alias or "" for stage in skillset.stages.values()), ""),
        links=tuple((index[source], index[target]) for source, target in skillset.links),
        worth=skillset.worth,
        half_life=skillset.half_life,
        conducts=("", *(stage.conduct for stage in skillset.stages.values()), ""),
    )


class Learner:
    """Each entry has a revision, counted per skillset. The evidence holds exactly those up to `revision`.

    With `until`, it holds only those of them that are dated no later, and the retractions.
    """

    def __init__(self, database: Database, skillset: Skillset, until: datetime | None = None) -> None:
        self._database, self.skillset, self._until = database, skillset, until
        self.network = network_of(skillset)
        self.lock = threading.RLock()
        # Versions that differ only in their prose share their checkpoints.
        self._names = {"skillset": skillset.name, "key": fingerprint(FORMAT, repr(self.network), skillset.renamed)}
        self.is_alone = True
        """Whether it had missed nothing when it last caught up, and so has probably missed nothing since."""
        self._empty()

    def _empty(self) -> None:
        self.revision, self._latest, self.evidence = 0, -EVER, Evidence(self.network)

    def restore(self, revision: int = EVER) -> Self:
        """Begin from the newest checkpoint that holds nothing past `revision` and `until`."""
        latest = micros(self._until) if self._until else EVER
        for (saved,) in self._database.run("checkpoint", **self._names, revision=revision, latest=latest):
            # A checkpoint only saves time, so the ledger makes up for one that is damaged or was just replaced.
            with suppress(Exception):
                held = int.from_bytes(saved[:8]), int.from_bytes(saved[8:16], signed=True)
                if held[0] <= revision and held[1] <= latest:
                    self.evidence, (self.revision, self._latest) = Evidence.load(self.network, saved[16:]), held
        return self

    def advance(self, revision: int, own: Changed | None = None, saving: bool = True) -> Self:
        """Catch up. The writer of `revision` passes its `own` change, and needs no read if it missed nothing."""
        with self.lock:
            self.is_alone = revision <= self.revision + (own is not None)
            self._read_to(revision, own, saving and not self._until)
            if self.evidence.needs_rebuild:
                self._empty()
                self._read_to(revision, None, saving and not self._until, at_once=True)
        return self

    def ahead(self, change: Callable[[int], Changed]) -> Self | None:
        """A copy that holds a change yet to be written, at the next revision. None if that would probably be wasted."""
        with self.lock:
            if not self.is_alone:
                return None
            twin = copy(self)
            twin.evidence, twin.revision = self.evidence.copy(), self.revision + 1
            twin._apply([change(twin.revision)], self.revision)
        return None if twin.evidence.needs_rebuild else twin

    def adopt(self, ahead: Self) -> None:
        """Its change was indeed written at the next revision."""
        with self.lock:
            if self.revision < ahead.revision:
                self.revision, self._latest, self.evidence = ahead.revision, ahead._latest, ahead.evidence
                if self.revision % CHECKPOINT_EVERY == 0:
                    self._save()

    def _read_to(self, revision: int, own: Changed | None, saving: bool, at_once: bool = False) -> None:
        while self.revision < revision:
            since = self.revision
            until = revision if at_once or self._until else min(revision, (since // BLOCK + 1) * BLOCK)
            if own and revision == since + 1:
                self._apply([own], since)
            else:
                rows = self._database.run("changes", **self._names, since=since, until=until, at=self._until)
                self._apply([Changed(*row) for row in rows], since)
            self.revision = until
            # The writer of a round revision saves, and so does a reader who had far to come.
            if saving and ((own and until % CHECKPOINT_EVERY == 0) or until - since > 2 * CHECKPOINT_EVERY):
                self._save()

    def _apply(self, jobs: Sequence[Changed], since: int) -> None:
        changes = [(before, after) for job in jobs if (before := job.trail(since)) != (after := job.trail())]
        self.evidence.remove(self.renamed(before for before, _ in changes))
        self.evidence.add(self.renamed(after for _, after in changes))
        dates = (entry["micros"] for job in jobs for entry in job.entries if entry["kind"] != "retraction")
        self._latest = max(self._latest, max(dates, default=-EVER))

    def _save(self) -> None:
        saved = self.revision.to_bytes(8) + self._latest.to_bytes(8, signed=True) + self.evidence.dump()
        held = {"block": (self.revision - 1) // BLOCK, "revision": self.revision, "latest": self._latest}
        self._database.run("save_checkpoint", **self._names, **held, saved=saved)

    def renamed(self, trails: Iterable[Trail | None]) -> list[Trail]:
        names = self.skillset.renamed
        return [
            trail._replace(stages=tuple(names.get(stage, stage) for stage in trail.stages)) if names else trail
            for trail in trails
            if trail
        ]

    def snapshot(self, at: datetime | None = None) -> dict[str, Any]:
        """What the links show in the graph."""
        with self.lock:
            at = at or datetime.now(UTC)
            weights, shares = self.evidence.weights(days(at)), self.evidence.shares(days(at))
            links = {"weights": weights.tolist(), "shares": shares.tolist()}
            return {"revision": self.revision, "at": at.isoformat(), **links}

    def weigh(self) -> None:
        self._database.run("weigh", skillset=self.skillset.name, version=self.skillset.version, **self.snapshot())
