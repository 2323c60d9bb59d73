"""Rebuild a skillset's weights from its ledger, and compare what the database shows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from statistics import mode
from typing import Any

import numpy as np
from neo4j.time import DateTime

from bpos_graph.graph.database import Database
from bpos_graph.memory.arguments import MAX_LEAD
from bpos_graph.memory.history import Flows
from bpos_graph.memory.learner import Learner, days
from bpos_graph.memory.skillsets import Skillsets
from bpos_graph.wording import brief

TOLERANCE = {"weight": 1e-6, "share": 0.01}
"""A share is counted over samples, and rounding can tip one of them."""


@dataclass(frozen=True)
class Discrepancy:
    skillset: str
    problem: str
    source: str | None = None
    target: str | None = None
    is_repairable: bool = True


def verify(database: Database, skillsets: Skillsets, name: str, repair: bool) -> list[Discrepancy]:
    skillsets.head(name)
    [(version, revision, weighed, links)] = database.run("shown", skillset=name)
    skillset = skillsets.version(name, version)
    rebuilt = Learner(database, skillset).advance(weighed, saving=False)
    found = list(_links(rebuilt, links))

    now, saved = datetime.now(UTC), Learner(database, skillset).restore(revision)
    ours, theirs = (learner.advance(revision, saving=False).snapshot(now) for learner in (rebuilt, saved))
    if any(
        _differs(kind, *pair) for kind in TOLERANCE for pair in zip(ours[f"{kind}s"], theirs[f"{kind}s"], strict=True)
    ):
        found.append(Discrepancy(name, "the saved checkpoint differs from the ledger"))
    if _has_other_history(database, rebuilt, now):
        found.append(Discrepancy(name, "the saved history differs from the ledger"))
    if lost := revision - database.run("count_entries", skillset=name, until=revision)[0]["entries"]:
        problem = f"{lost} of the ledger's {revision} entries are missing, and only a backup can bring them back"
        found.append(Discrepancy(name, problem, is_repairable=False))

    if repair and found:
        database.run("relink", skillset=name, version=version, links=[list(link) for link in skillset.links], **ours)
        skillsets.forget(name)
        skillsets.learner(name, version).advance(skillsets.head(name).revision).weigh()
    return found


def _has_other_history(database: Database, rebuilt: Learner, now: datetime) -> bool:
    skillset, at = rebuilt.skillset, days(now + MAX_LEAD)
    flow = Flows(database, skillset.name).up_to(rebuilt.revision)
    [saved] = flow.series(skillset.links, skillset.renamed, np.array([at]), skillset.half_life).weights
    return not np.allclose(saved, rebuilt.evidence.weights(at), rtol=0, atol=TOLERANCE["weight"])


def _links(rebuilt: Learner, links: Sequence[Mapping[str, Any]]) -> Iterator[Discrepancy]:
    """The snapshot is as of its own revision and date, so a writer that has yet to refresh it is no fault."""
    name, unseen = rebuilt.skillset.name, {link: index for index, link in enumerate(rebuilt.skillset.links)}
    dates = [link["at"] for link in links if isinstance(link["at"], DateTime) and link["at"].tzinfo]
    expected = rebuilt.snapshot(mode(dates).to_native() if dates else None)
    for link in links:
        ends = link["source"], link["target"]
        if (index := unseen.pop(ends, None)) is None:
            yield Discrepancy(name, "the pages have no such link, or only one", *ends)
            continue
        if link["position"] != index:
            yield Discrepancy(name, f"position is {brief(link['position'])}, and the pages give {index}", *ends)
        if link["at"] not in dates:
            yield Discrepancy(name, f"weighed_at is {brief(link['at'])}, which isn't a date", *ends)
        for kind in TOLERANCE:
            if _differs(kind, link[kind], right := expected[f"{kind}s"][index]):
                yield Discrepancy(name, f"{kind} is {brief(link[kind])}, and the ledger gives {right:.6g}", *ends)
    for ends in unseen:
        yield Discrepancy(name, "the link is missing", *ends)


def _differs(kind: str, shown: object, right: float) -> bool:
    return not (isinstance(shown, int | float) and abs(shown - right) <= TOLERANCE[kind])
