"""Choose a job's route on the latest evidence, and store the job."""

from datetime import UTC, datetime
from typing import Any

import numpy as np

from bpos_graph.errors import InputError, NotFoundError
from bpos_graph.graph.database import Database
from bpos_graph.graph.values import to_properties
from bpos_graph.learning import Choice
from bpos_graph.memory.contracts import shown
from bpos_graph.memory.learner import Learner, days
from bpos_graph.memory.routes import allowed_links, given_route
from bpos_graph.memory.skillsets import Skillsets
from bpos_graph.procedure.skillset import Skillset


def start(
    database: Database, skillsets: Skillsets, contract: dict[str, Any], given: dict[str, Any], own: str | None
) -> tuple[Skillset, dict[str, Any]]:
    """The skillset's version that the job walks, and its node's properties.

    The choice is made on what this process knows, and the write checks that it still holds. So a job
    starts in one round trip unless another process has synced or observed since. While others
    keep doing so, it catches up first.
    """
    name, own = contract["skillset"], own or skillsets.own.get(contract["skillset"])
    job: dict[str, Any] = contract | shown(given)
    job |= {"at": contract["at"] or datetime.now(UTC), "status": "running", "turns": 0, "entries": 0}
    if given["runner"] is not None:
        job |= {"awaits": "runner", "repo": given["runner"].get("repo")}
    version = own or skillsets.seen.get(name)
    learner, is_fresh = skillsets.learner(name, version) if version else None, False
    if not learner or not learner.is_alone:
        learner, is_fresh = skillsets.current(name, own)[0], True
    while True:
        skillset = learner.skillset
        try:
            with learner.lock:
                choice, revision = _choose(learner, days(job["at"]), tuple(job["context"]), given), learner.revision
        except InputError:
            if is_fresh:
                raise
            learner, is_fresh = skillsets.current(name, own)[0], True
            continue
        job |= {"version": skillset.version, "revision": revision, "route": list(choice.route)}
        job |= {"predicted_outcome": choice.outcome, "predicted_cost": choice.cost}
        rows = database.run(
            "start",
            job=to_properties(job | {"at": None}),
            at=job["at"].isoformat(),
            pages=[[page.name, page.version] for page in (skillset.stages[stage].page for stage in choice.route)],
            revision=None if is_fresh else revision,
            version=None if is_fresh or own else skillset.version,
        )
        if not rows:
            raise NotFoundError(f"The skillset {name!r} is no longer in the database. Connect and sync it again.")
        [(is_stored, skillsets.seen[name], revision, recall)] = rows
        if is_stored:
            return skillset, job | {"recall": recall}
        learner, is_fresh = skillsets.learner(name, own or skillsets.seen[name]), True
        learner.advance(revision)


def _choose(learner: Learner, at: float, context: tuple[str, ...], given: dict[str, Any]) -> Choice:
    if given["route"]:
        return learner.evidence.forecast(tuple(given_route(learner.skillset, given["route"])), at, context)
    allowed = allowed_links(learner.skillset, given["require"], given["avoid"])
    return learner.evidence.choose(at, context, np.random.default_rng(given["seed"]), allowed)
