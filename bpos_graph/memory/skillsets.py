"""The skillsets that one Memory knows: storing them, their versions, and a learner for each."""

import threading
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from bpos_graph.errors import ConflictError, NotFoundError
from bpos_graph.graph.database import Database, DuplicateError
from bpos_graph.graph.values import to_properties
from bpos_graph.memory.arguments import digest
from bpos_graph.memory.history import Flows
from bpos_graph.memory.learner import Learner
from bpos_graph.procedure.skillset import END, START, Skillset
from bpos_graph.wording import suggest

MAX_LEARNERS = 64
IMPORTED = Path(__file__).parents[1] / "bridges" / "imported"
"""The reserved skillset of runs that came without one."""


class Head(NamedTuple):
    """A skillset's latest version, the number of entries on its ledger, and the latest date among them."""

    version: str
    revision: int
    latest_at: datetime | None


class Skillsets:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.RLock()
        self._versions: dict[tuple[str, str], Skillset] = {}
        self._learners: dict[tuple[str, str], Learner] = {}
        self._flows: dict[str, Flows] = {}
        self.own: dict[str, str] = {}
        """The version of each skillset that this Memory synced."""
        self.seen: dict[str, str] = {}
        """The latest version of each, when last heard of."""

    def names(self) -> list[str]:
        return [row["name"] for row in self._database.run("skillsets")]

    def head(self, name: str) -> Head:
        for version, revision, latest_at in self._database.run("head", skillset=name):
            self.seen[name] = version
            return Head(version, revision, latest_at and latest_at.to_native())
        raise self.missing(name)

    def missing(self, name: str) -> NotFoundError:
        names = self.names()
        advice = f"{suggest(name, names)} Or sync" if names else "Sync"
        return NotFoundError(f"No skillset is named {name!r}. {advice} the folder that holds {name}/skillset.md.")

    def version(self, name: str, version: str) -> Skillset:
        if (name, version) not in self._versions:
            if not (rows := self._database.run("procedure", skillset=name, version=version)):
                self.head(name)
                raise NotFoundError(f"{name} has no version {version!r}. Sync its pages, or leave the version out.")
            self._versions[name, version] = Skillset.from_json(rows[0]["definition"])
        return self._versions[name, version]

    def learner(self, name: str, version: str) -> Learner:
        with self._lock:
            known = self._learners.pop((name, version), None)
            learner = known or Learner(self._database, self.version(name, version)).restore()
            self._learners[name, version] = learner
            if len(self._learners) > MAX_LEARNERS:
                del self._learners[next(iter(self._learners))]
            return learner

    def flows(self, name: str) -> Flows:
        with self._lock:
            return self._flows.setdefault(name, Flows(self._database, name))

    def forget(self, name: str) -> None:
        """The next call reads the skillset's evidence afresh."""
        with self._lock:
            self._learners = {key: learner for key, learner in self._learners.items() if key[0] != name}
            self._flows.pop(name, None)

    def current(self, name: str, version: str | None = None) -> tuple[Learner, Head]:
        """The learner that this Memory's next job would use, with all the evidence there is."""
        head = self.head(name)
        return self.learner(name, version or self.own.get(name, head.version)).advance(head.revision), head

    def store(self, skillsets: Sequence[Skillset], id: str | None, at: datetime | None, pin: bool) -> None:
        """All of them or none."""
        now, known = datetime.now(UTC), self.names()
        learners = {}
        for skillset in skillsets:
            # A ledger file may have put anything under this version's hash.
            if self._versions.get((skillset.name, skillset.version), skillset) != skillset:
                self.forget(skillset.name)
            self._versions[skillset.name, skillset.version] = skillset
            learners[skillset.name] = self.learner(skillset.name, skillset.version)
            if skillset.name in known:
                learners[skillset.name].advance(self.head(skillset.name).revision)
        sync = {"id": id, "digest": digest([(skillset.name, skillset.version) for skillset in skillsets], at)}
        graphs = [graph_of(learner.skillset) | learner.snapshot() for learner in learners.values()]
        try:
            rows = self._database.run("sync", skillsets=graphs, syncs=[sync] if id else [], at=at or now)
        except DuplicateError:
            rows = []
            if self._database.run("synced", id=id)[0]["digest"] != sync["digest"]:
                raise ConflictError(f"The id {id!r} was used to sync other pages. Use a new id.") from None
        (self.own if pin else self.seen).update({skillset.name: skillset.version for skillset in skillsets})
        for name, revision in rows:
            if revision > learners[name].revision:
                learners[name].advance(revision).weigh()


def graph_of(skillset: Skillset) -> dict[str, Any]:
    """A version as the statements that store it take it."""
    pages = [*skillset.pages.values(), skillset.judge]
    stages = [{"name": name, "page": stage.page.name, "model": stage.model} for name, stage in skillset.stages.items()]
    settings = {"description": skillset.description, "worth": skillset.worth, "half_life": skillset.half_life}
    return {
        "name": skillset.name,
        "version": skillset.version,
        "definition": skillset.to_json(),
        "properties": to_properties(settings),
        "pages": [
            to_properties({"name": page.name, "version": page.version, "text": page.text, "source": page.source})
            for page in pages
        ],
        "stages": [{"name": START}, *stages, {"name": END}],
        "links": [list(link) for link in skillset.links],
    }
