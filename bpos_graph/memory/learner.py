"""One process's evidence on a skillset, kept in step with the ledger."""

import threading
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from bpos_graph.graph.database import Database
from bpos_graph.learning import FORMAT, Evidence, Network, Trail
from bpos_graph.memory.arguments import EPOCH
from bpos_graph.memory.standing import Entry, Standing
from bpos_graph.procedure.skillset import END, START, Skillset, fingerprint

CHECKPOINT_EVERY = 64
PAGE = 20_000
HORIZON = 24
"""Half-lives after which an observation has less than a ten-millionth of its force."""

Change = tuple[Trail | None, Trail | None]
"""What a job taught before an entry, and after it."""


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
    )


class Learner:
    """Each entry has a revision, counted per skillset. The evidence holds exactly those up to `revision`."""

    def __init__(self, database: Database, skillset: Skillset) -> None:
        self._database, self.skillset = database, skillset
        self.network = network_of(skillset)
        self.lock = threading.RLock()
        # Versions that differ only in their prose share a checkpoint.
        self._key = fingerprint(FORMAT, repr(self.network), skillset.renamed)
        self.revision, self.evidence = 0, Evidence(self.network)
        for (saved,) in database.run("checkpoint", skillset=skillset.name, key=self._key):
            self.revision, self.evidence = int.from_bytes(saved[:8]), Evidence.load(self.network, saved[8:])

    def advance(self, revision: int, change: Change | None = None) -> None:
        """Catch up. The writer of `revision` passes its own `change`, and needs no read if it missed nothing."""
        with self.lock:
            began = self.revision
            if change and revision == began + 1:
                self._apply([change])
                self.revision = revision
            while self.revision < revision:
                since, until = self.revision, min(revision, self.revision + PAGE)
                rows = self._database.run("changes", skillset=self.skillset.name, since=since, until=until)
                self._apply([_change(since, *row) for row in rows])
                self.revision = until
            # Only the writer of a round revision saves, or a reader who had far to come.
            if (change and revision % CHECKPOINT_EVERY == 0) or self.revision - began > 2 * CHECKPOINT_EVERY:
                self.save()

    def save(self) -> None:
        with self.lock:
            saved = self.revision.to_bytes(8) + self.evidence.dump()
        self._database.run("save_checkpoint", skillset=self.skillset.name, key=self._key, saved=saved)

    def snapshot(self) -> dict[str, Any]:
        """What the links show in the graph."""
        with self.lock:
            at = datetime.now(UTC)
            weights, shares = self.evidence.weights(days(at)), self.evidence.shares(days(at))
            return {"revision": self.revision, "at": at, "weights": weights.tolist(), "shares": shares.tolist()}

    def weigh(self) -> None:
        self._database.run("weigh", skillset=self.skillset.name, version=self.skillset.version, **self.snapshot())

    def trails(self, until: datetime, revision: int) -> list[Trail]:
        """What each job taught, as the ledger had it at a date."""
        since = EPOCH + timedelta(days=max(days(until) - HORIZON * self.skillset.half_life, -700_000))
        rows = self._database.run("history", skillset=self.skillset.name, since=since, until=until, revision=revision)
        return self._renamed(Standing.of(entries).trail(job, route, context) for job, route, context, entries in rows)

    def evidence_at(self, at: datetime, revision: int) -> Evidence:
        evidence = Evidence(self.network)
        evidence.add(self.trails(at, revision))
        return evidence

    def _apply(self, changes: Sequence[Change]) -> None:
        changes = [(before, after) for before, after in changes if before != after]
        if gone := self._renamed(before for before, _ in changes):
            self.evidence.remove(gone)
        if new := self._renamed(after for _, after in changes):
            self.evidence.add(new)

    def _renamed(self, trails: Iterable[Trail | None]) -> list[Trail]:
        names = self.skillset.renamed
        return [
            trail._replace(stages=tuple(names.get(stage, stage) for stage in trail.stages)) if names else trail
            for trail in trails
            if trail
        ]


def _change(since: int, job: str, route: list[str], context: list[str], entries: list[Entry]) -> Change:
    before = [entry for entry in entries if entry["revision"] <= since]
    return Standing.of(before).trail(job, route, context), Standing.of(entries).trail(job, route, context)
