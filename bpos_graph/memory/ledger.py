"""Append entries to the ledger, and let the weights follow."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from bpos_graph.errors import ConflictError
from bpos_graph.graph.database import Database, DuplicateError
from bpos_graph.graph.values import from_properties, storable, to_properties
from bpos_graph.memory import arguments, forgotten
from bpos_graph.memory.learner import Changed
from bpos_graph.memory.progress import Progress
from bpos_graph.memory.records import Observation, build
from bpos_graph.memory.skillsets import Skillsets
from bpos_graph.memory.standing import Entry, Standing
from bpos_graph.memory.tracing import trace

if TYPE_CHECKING:
    from bpos_graph.memory.job import Job

# What a job takes once it has ended. A failed one may still be reviewed, and its work committed.
_TAKEN_WHEN = {
    "finished": {"score", "tests", "verdict", "hold", "commit", "retraction"},
    "failed": {"verdict", "commit", "retraction"},
    "abandoned": {"retraction"},
}


class Ledger:
    def __init__(self, database: Database, skillsets: Skillsets) -> None:
        self._database, self._skillsets = database, skillsets

    def entries(self, job: str) -> list[Entry]:
        return [_dated(from_properties(row["entry"])) for row in self._database.run("entries", job=job)]

    def append(
        self, job: "Job", said: dict[str, Any], id: str | None, at: datetime | None, assumed: Progress | None
    ) -> Observation:
        """Store what was `said` of a job. With its progress `assumed`, and no entries, nothing is read first."""
        stamp = {"id": id or arguments.new_id(), "at": at or datetime.now(UTC), "skillset": job.skillset}
        new = _dated(said | stamp | {"digest": arguments.digest(job.id, said, at)})
        while True:
            progress = assumed or Progress.read(self._database, job.id)
            entries = [] if assumed else self.entries(job.id)
            before, assumed = Standing.of(entries), None
            if stored := _stored(new, entries) or (not id and _repeated(new, before, is_dated=at is not None)):
                # Its first sender may have died before the links were refreshed.
                self._follow(job.skillset, *self._skillsets.head(job.skillset)[:2], None)
                return observation(job.id, stored)
            if before.has_ended and new["kind"] not in _TAKEN_WHEN[before.status]:
                raise ConflictError(f"Job {job.id} is already {before.status}, so it takes no {new['kind']}.")
            entry = {**(new if at else _last(new, job, before)), **job.walked(new["kind"], progress)}
            after = Standing.of([*entries, entry])
            if self._write(job, entry, entries, after, progress):
                if _finishes(job, entry) and not any(_finishes(job, each) for each in entries):
                    trace(job, entry["at"])
                return observation(job.id, entry | {"standing": entry["id"] in after.ids})

    def _write(self, job: "Job", entry: Entry, entries: Sequence[Entry], after: Standing, progress: Progress) -> bool:
        """False if the job has moved on. The links are refreshed in the same commit, unless others have written."""

        def own(revision: int) -> Changed:
            return Changed(
                job.id, job.route, arguments.labels(job.context), [*entries, {**entry, "revision": revision}]
            )

        learner = self._skillsets.learner(job.skillset, self._skillsets.seen.get(job.skillset, job.procedure.version))
        ahead = learner.ahead(own)
        summary = after.summary(progress.spent, has_runner=job.runner is not None)
        try:
            rows = self._database.run(
                "append",
                job=job.id,
                entry=to_properties({**entry, "micros": None, "at": None}),
                at=entry["at"].isoformat(),
                summary={name: storable(value) for name, value in summary.items()},
                standing=after.ids,
                retracted=[each["retracts"] for each in after.entries if each["kind"] == "retraction"],
                turns=progress.turns,
                entries=len(entries),
                links=ahead and ahead.snapshot() | {"version": ahead.skillset.version},
            )
        except DuplicateError:
            raise _taken(entry) from None
        for version, revision, is_weighed in rows:
            if ahead and is_weighed:
                learner.adopt(ahead)
            else:
                self._follow(job.skillset, version, revision, own(revision))
        return bool(rows)

    def _follow(self, skillset: str, version: str, revision: int, own: Changed | None) -> None:
        """The graph shows the latest version's links, whichever version the job walked."""
        self._skillsets.learner(skillset, version).advance(revision, own).weigh()


def observation(job: str, entry: Mapping[str, Any]) -> Observation:
    findings = entry.get("findings") and json.loads(entry["findings"])
    return build(Observation, {"standing": False, "retracted": False, **entry, "job": job, "findings": findings})


def _finishes(job: "Job", entry: Entry) -> bool:
    """A verdict doesn't stop a runner."""
    return entry["kind"] not in ("commit", "retraction") and (entry["kind"] != "verdict" or job.runner is None)


def _dated(entry: dict[str, Any]) -> dict[str, Any]:
    return entry | {"micros": arguments.micros(entry["at"])}


def _last(new: dict[str, Any], job: "Job", standing: Standing) -> dict[str, Any]:
    """An entry that was given no date follows its job and all that was said of it, whoever's clock dated those."""
    at = max(new["at"], job.at, *(entry["at"] + timedelta(microseconds=1) for entry in standing.entries[-1:]))
    return new if at == new["at"] else _dated(new | {"at": at})


def _stored(new: Entry, entries: Sequence[Entry]) -> Entry | None:
    stored = next((entry for entry in entries if entry["id"] == new["id"]), None)
    if stored and stored["digest"] not in (new["digest"], forgotten.DIGEST):
        raise _taken(new)
    return stored


def _repeated(new: Entry, standing: Standing, is_dated: bool) -> Entry | None:
    """The entry that this one merely says again, as a double click does."""
    if new["kind"] == "retraction":
        return next((entry for entry in standing.entries if entry.get("retracts") == new["retracts"]), None)
    rivals = [entry for entry in standing.entries if _matter(entry) == _matter(new)]
    return next((entry for entry in (rivals if is_dated else rivals[-1:]) if entry["digest"] == new["digest"]), None)


def _matter(entry: Entry) -> tuple[str, str | None]:
    return ("score", None) if entry["kind"] in ("score", "tests") else (entry["kind"], entry.get("by"))


def _taken(entry: Entry) -> ConflictError:
    return ConflictError(f"The id {entry['id']!r} belongs to an entry with other arguments. Use a new id.")
