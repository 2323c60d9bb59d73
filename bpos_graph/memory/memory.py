"""The memory: skillsets, their jobs, and the weights that follow."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from bpos_graph.errors import ConflictError, InputError, NotFoundError
from bpos_graph.graph import queries
from bpos_graph.graph.address import Address, locate
from bpos_graph.graph.database import Database, DuplicateError
from bpos_graph.graph.migrations import migrate
from bpos_graph.graph.values import from_properties
from bpos_graph.memory import arguments as check
from bpos_graph.memory import (
    bulk,
    explaining,
    forecasting,
    history,
    listing,
    moving,
    recall,
    stages,
    starting,
    verifying,
)
from bpos_graph.memory.arguments import Scalar, When
from bpos_graph.memory.clock import check_clock
from bpos_graph.memory.contracts import checked_contract
from bpos_graph.memory.drafts import Draft, Drafting
from bpos_graph.memory.forgetting import Forgotten, forget
from bpos_graph.memory.job import Job, Store
from bpos_graph.memory.learner import Learner, days
from bpos_graph.memory.ledger import Ledger
from bpos_graph.memory.listing import Filters, Whom
from bpos_graph.memory.records import Hit, LessonWeight, Link, Observation, Summary
from bpos_graph.memory.skillsets import IMPORTED, Skillsets
from bpos_graph.policy.credentials import Masker
from bpos_graph.procedure.skillset import Skillset
from bpos_graph.wording import brief

if TYPE_CHECKING:
    import networkx

Names = str | Sequence[str] | None


def connect(
    uri: str | None = None, *, username: str | None = None, password: str | None = None, database: str | None = None
) -> "Memory":
    """Open the Neo4j that the arguments, `NEO4J_URI` or `bpos.toml` name, else the embedded one."""
    return Memory(locate(uri, username, password, database))


class Memory:
    """Safe to share between threads. A call that returned is committed."""

    def __init__(self, address: Address) -> None:
        self.database = Database(address)
        try:
            migrate(self.database)
            check_clock(self.database)
        except BaseException:
            self.database.close()
            raise
        self._skillsets = Skillsets(self.database)
        self._drafting = Drafting(self._skillsets)
        self.mask = Masker(address.password)
        self._store = Store(self.database, Ledger(self.database, self._skillsets), self.mask, self._skillsets)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def sync(
        self, folder: str | os.PathLike[str], *, pin: bool = True, id: str | None = None, at: When = None
    ) -> list[Skillset]:
        """Check one skillset's folder, or a folder of them, and store all of it or nothing.

        This Memory's jobs then keep to these versions, or without `pin`, follow whatever anyone syncs next.
        """
        from bpos_graph.procedure.reading import read_skillsets

        if not isinstance(folder, str | os.PathLike):
            raise InputError(f"folder should be a path, not {brief(folder)}.")
        skillsets = [
            Skillset.from_json(dumps(self.mask(asdict(skillset)))) for skillset in read_skillsets(Path(folder))
        ]
        for skillset in skillsets:
            check.name("the name of a skillset's folder", skillset.name)
            if skillset.name == IMPORTED.name and Path(folder) != IMPORTED:
                raise InputError(
                    f"The name {skillset.name!r} is kept for imported runs. Rename that skillset's folder."
                )
        self._skillsets.store(skillsets, check.name("id", id), check.past("at", at), pin)
        return skillsets

    def skillsets(self) -> list[str]:
        return self._skillsets.names()

    def skillset(self, name: str, version: str | None = None) -> Skillset:
        """By default the version that the next job would use: the one that this Memory synced, else the latest."""
        name = check.name("skillset", name, required=True)
        version = check.name("version", version) or self._skillsets.own.get(name)
        return self._skillsets.version(name, version or self._skillsets.head(name).version)

    def start(
        self,
        skillset: str,
        objective: str,
        *,
        criteria: Names = None,
        constraints: Names = None,
        context: Mapping[str, Scalar] | None = None,
        tags: Mapping[str, Scalar] | Names = None,
        require: Names = None,
        avoid: Names = None,
        seed: int | None = None,
        route: Names = None,
        runner: Mapping[str, Any] | None = None,
        version: str | None = None,
        may_skip: bool = False,
        id: str | None = None,
        at: When = None,
    ) -> Job:
        """Choose a route and forecast it. `runner` is whatever a runner needs in order to resume the job."""
        contract, given, version = checked_contract(self.mask, locals())
        try:
            started = starting.start(self.database, self._skillsets, contract, given, version)
            return Job(self._store, *started, is_new=True)
        except (DuplicateError, InputError):
            # A call sent again gets its job, even if today's pages would refuse its route.
            if not (rows := self.database.run("job", job=contract["id"])):
                raise
        if rows[0]["job"]["digest"] != contract["digest"]:
            raise ConflictError(f"The id {id!r} belongs to a job with other arguments. Use a new id.")
        return self.job(contract["id"])

    def forecast(
        self,
        skillset: str,
        *,
        context: Mapping[str, Scalar] | None = None,
        require: Names = None,
        avoid: Names = None,
        route: Names = None,
    ) -> forecasting.Forecast:
        """What to expect of a job that started now on these terms. Nothing is stored."""
        said = {"context": context, "require": require, "avoid": avoid, "route": route}
        _, given, _ = checked_contract(self.mask, said | {"skillset": skillset, "objective": "any"})
        return forecasting.forecast(self._skillsets, skillset, given)

    def draft(self, skillset: str, objective: str, *, route: Names, **terms: Any) -> Draft:
        """A job that has already run, to fill in and then `write`. `terms` are those of `start`."""
        said = {"skillset": skillset, "objective": objective, "route": route or []}
        contract, given, version = checked_contract(self.mask, terms | said)
        return Draft(self._store, *self._drafting.fields(contract, given, version))

    def join(self, id: str) -> Draft:
        """A draft of more turns for a stored job, whose usage counts in place of what the job's own turns reported."""
        job = self.job(id)
        return Draft(self._store, job.procedure, from_properties(self.database.run("job", job=id)[0]["job"]), True)

    def write(self, drafts: Iterable[Draft], report: bulk.Report = bulk.refuse) -> bulk.Written:
        """Store drafts by the thousand. Of one that is already stored, only what it has gained is added."""
        return bulk.write(self.database, self._skillsets, (draft.whole() for draft in drafts), report)

    def dump(self) -> Iterator[dict[str, Any]]:
        """The whole memory as plain records, each with its `kind`."""
        return moving.dump(self.database, self._skillsets)

    def load(
        self, records: Iterable[Mapping[str, Any]], report: bulk.Report = bulk.refuse, *, resumable: bool = False
    ) -> bulk.Written:
        """Add the records of a `dump`. Only if `resumable` do its jobs keep their runners, which name commands."""
        loading = moving.Loading(self.database, self._skillsets, self.mask, resumable)
        written = bulk.write(self.database, self._skillsets, loading.parts(records, report), report)
        loading.finish(report)
        return written

    def job(self, id: str) -> Job:
        for row in self.database.run("job", job=check.name("id", id, required=True)):
            fields = from_properties(row["job"])
            return Job(self._store, self._skillsets.version(fields["skillset"], fields["version"]), fields)
        raise NotFoundError(f"No job has the id {id!r}. `bpos jobs` lists them.")

    def find(self, prefix: str) -> Job:
        """The job with this id, or the only one whose id starts so."""
        ids = [row["id"] for row in self.database.run("job_ids", prefix=check.name("id", prefix, required=True))]
        if len(ids) > 1 and prefix not in ids:
            raise InputError(f"Several jobs' ids start with {prefix!r}: {', '.join(ids)}. Give more of it.")
        return self.job(ids[0] if ids else prefix)

    def jobs(
        self, skillset: str | None = None, *, after: str | None = None, limit: int = 50, **filters: Unpack[Filters]
    ) -> list[Summary]:
        """The newest jobs first. `after` is the id of the last job of the page before."""
        return listing.jobs(self.database, self._filter(skillset, filters), self._cursor(after), limit)

    def search(
        self, text: str, skillset: str | None = None, *, offset: int = 0, limit: int = 50, **filters: Unpack[Filters]
    ) -> list[Hit]:
        """The jobs with all these words in their contract, in one turn or in one reason. The best match is first."""
        return listing.search(self.database, text, self._filter(skillset, filters), offset, limit)

    def _cursor(self, after: str | None) -> Job | None:
        return None if after is None else self.job(after)

    def _filter(self, skillset: str | None, filters: Filters) -> dict[str, Any]:
        return listing.checked(None if skillset is None else self.skillset(skillset), filters)

    def awaiting(
        self,
        whom: Whom = "person",
        *,
        skillset: str | None = None,
        repo: str | None = None,
        after: str | None = None,
        limit: int | None = None,
    ) -> list[Summary]:
        """The jobs that the gate held for a person, or that the runner has yet to finish or commit. Oldest first."""
        wanted = self._filter(skillset, {"repo": repo})
        return listing.awaiting(self.database, whom, wanted, self._cursor(after), limit)

    def count_awaiting(self, whom: Whom = "person", *, skillset: str | None = None) -> int:
        return listing.count_awaiting(self.database, whom, self._filter(skillset, {}))

    def unseen(self, skillset: str | None = None, *, limit: int = 20) -> list[Summary]:
        """A sample of the recent jobs that ended well with nobody looking."""
        return listing.unseen(self.database, self._filter(skillset, {}), limit)

    def retract(
        self, observation: str, by: str, reason: str | None = None, *, id: str | None = None, at: When = None
    ) -> Observation:
        """Remove an observation's effect at every date. What it superseded stands again."""
        for row in self.database.run("entry_job", id=check.name("observation", observation, required=True)):
            return self.job(row["job"]).retract(observation, by, reason, id=id, at=at)
        raise NotFoundError(f"No observation has the id {observation!r}. `bpos show JOB` lists a job's.")

    def weights(self, skillset: str, *, at: When = None, context: Mapping[str, Scalar] | None = None) -> list[Link]:
        """Today's links, on the evidence up to `at`."""
        when, labels = check.time("at", at), check.labels(self.mask(check.pairs("context", context)))
        learner, head = self._skillsets.current(check.name("skillset", skillset, required=True))
        if when and head.latest_at and when < head.latest_at:
            learner = Learner(self.database, learner.skillset, when).restore(head.revision).advance(head.revision)
        with learner.lock:
            evidence, day = learner.evidence, days(when or datetime.now(UTC))
            weights, shares = evidence.weights(day).tolist(), evidence.shares(day, labels).tolist()
        if labels:  # The evidence knows the contexts of its newest jobs alone.
            weights = self.history(skillset, until=when, points=2, context=context).weights[-1].tolist()
        return [Link(*link, *values) for link, *values in zip(learner.skillset.links, weights, shares, strict=True)]

    def lesson_weights(self, skillset: str) -> dict[str, LessonWeight]:
        """Today's weight and share of each promoted lesson, by its id."""
        learner, _ = self._skillsets.current(check.name("skillset", skillset, required=True))
        return recall.weights(self.database, learner)

    def history(
        self,
        skillset: str,
        *,
        since: When = None,
        until: When = None,
        points: int = 120,
        context: Mapping[str, Scalar] | None = None,
        half_life: float | None = None,
        without: str | None = None,
    ) -> history.History:
        """Today's links' weights at even intervals. `half_life`, and `without` a reviewer, ask what if."""
        procedure, labels = self.skillset(skillset), check.labels(self.mask(check.pairs("context", context)))
        if check.number("half_life", half_life) == 0:
            raise InputError("half_life should be more than 0 days.")
        flows, revision = self._skillsets.flows(skillset), self._skillsets.head(skillset).revision
        flow = flows.up_to(revision) if without is None else flows.without(check.name("without", without), revision)
        span = check.time("since", since), check.time("until", until)
        dates = history.dates(flow, *span, check.count("points", points) or 0)
        return history.history(self.database, flow, procedure, dates, float(half_life or procedure.half_life), labels)

    def contexts(self, skillset: str) -> dict[str, int]:
        """How many jobs with an outcome carry each label, the commonest first."""
        revision = self._skillsets.head(check.name("skillset", skillset, required=True)).revision
        return dict(self._skillsets.flows(skillset).up_to(revision).labels().most_common())

    def stage(self, skillset: str, name: str) -> stages.StageReport:
        """A stage's page and its versions, with the cost and results of the newest jobs through it."""
        return stages.report(self.database, self.skillset(skillset), check.text("name", name, required=True))

    def graph(
        self, skillset: str, *, at: When = None, context: Mapping[str, Scalar] | None = None
    ) -> "networkx.DiGraph[str]":
        """The procedure with its weights. It draws itself in a notebook."""
        from bpos_graph.procedure.drawing import graph

        return graph(self.skillset(skillset), self.weights(skillset, at=at, context=context))

    def why(self, job: str) -> explaining.Explanation:
        """A job's route against the runner-up, on the evidence that there was when it started."""
        return explaining.explain_route(self.database, self.job(job))

    def influences(self, skillset: str, source: str, target: str, *, limit: int = 10) -> list[explaining.Influence]:
        """The observations that move a link's weight most today."""
        learner, _ = self._skillsets.current(check.name("skillset", skillset, required=True))
        link = check.text("source", source, required=True), check.text("target", target, required=True)
        return explaining.influences(self.database, self._store.ledger, learner, link, check.count("limit", limit) or 0)

    def verify(self, skillset: str | None = None, *, repair: bool = False) -> list[verifying.Discrepancy]:
        """Rebuild the weights from the ledger, and give every way in which the database differed."""
        names = self.skillsets() if skillset is None else [check.name("skillset", skillset)]
        return [each for name in names for each in verifying.verify(self.database, self._skillsets, name, repair)]

    def forget(
        self, jobs: Names = None, *, before: When = None, skillset: str | None = None, dry_run: bool = False
    ) -> Forgotten:
        """Remove these jobs' text, or that of all turns `before` a date, wherever it went. Counts and weights stay."""
        ids, date = [self.job(id).id for id in check.texts("jobs", jobs, check.MAX_COUNT)], check.time("before", before)
        if bool(ids) == bool(date) or (skillset is not None and not date):
            raise InputError("forget needs either jobs, or a date `before`, which a skillset may narrow.")
        return forget(self.database, ids, date, None if skillset is None else self.skillset(skillset).name, dry_run)

    def query(self, cypher: str, /, **parameters: Any) -> queries.Rows:
        """Rows from Cypher, or from the shipped query of that name. It can only read."""
        return queries.read(self.database, check.text("the query", cypher, required=True), parameters)
