"""From a job's entries on the ledger to what stands, and to what the job teaches."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bpos_graph.learning import Recalled, Trail
from bpos_graph.procedure.skillset import END, START

Entry = Mapping[str, Any]
"""An Entry node's properties, with its date as `micros` since the epoch."""

MICROS_A_DAY = 86_400_000_000
SKIPPED = ""
"""The variant of a stage that its agent skipped. No link of the procedure leads to a stage of this name."""


@dataclass(slots=True)
class Standing:
    """The latest word on each matter. An entry that is silent on one leaves it as it was."""

    entries: list[Entry]
    """Those not retracted, oldest first."""
    latest: dict[str, Entry]
    verdicts: dict[str, Entry]

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "Standing":
        live = list(entries)
        if len(live) > 1:
            retracted = {entry.get("retracts") for entry in live}
            live = sorted((entry for entry in live if entry["id"] not in retracted), key=_order)
        latest, verdicts = {}, {}
        for entry in live:
            kind = entry["kind"]
            if kind == "verdict":
                verdicts[entry["by"]] = entry
                continue
            latest[kind] = entry
            if entry.get("tests") is not None:
                latest["tested"] = entry
            if entry.get("compiled") is not None or entry.get("tests") == "passed":
                latest["compiled"] = entry
        return cls(live, latest, verdicts)

    def said(self, matter: str, field: str) -> Any:
        entry = self.latest.get(matter)
        return entry and entry.get(field)

    def last(self, field: str) -> Any:
        return next((entry[field] for entry in reversed(self.entries) if entry.get(field) is not None), None)

    @property
    def broken(self) -> bool:
        failed = "failure" in self.latest or self.said("tested", "tests") == "failed"
        return failed or self.said("compiled", "compiled") is False

    @property
    def approved(self) -> bool | None:
        """One refusal outweighs any number of approvals. None if nobody has looked."""
        return all(verdict["value"] for verdict in self.verdicts.values()) if self.verdicts else None

    @property
    def unreviewed_outcome(self) -> float | None:
        if self.broken:
            return 0.0
        if "score" in self.latest:
            return float(self.latest["score"]["score"])
        return 1.0 if "tests" in self.latest else None

    @property
    def outcome(self) -> float | None:
        if "abandonment" in self.latest:
            return None
        return self.unreviewed_outcome if self.approved is None or self.broken else float(self.approved)

    @property
    def deciding(self) -> Entry | None:
        """The observation that gives the job its outcome."""
        tested, compiled = self.latest.get("tested"), self.latest.get("compiled")
        candidates = [
            self.latest.get("failure"),
            tested if tested and tested["tests"] == "failed" else None,
            compiled if compiled and compiled.get("compiled") is False else None,
            *sorted(self.verdicts.values(), key=lambda verdict: verdict["value"]),
            self.latest.get("score"),
            self.latest.get("tests"),
        ]
        return next((entry for entry in candidates if entry), None)

    @property
    def status(self) -> str:
        if "abandonment" in self.latest:
            return "abandoned"
        if "failure" in self.latest:
            return "failed"
        return "finished" if self.verdicts or self.has_ended else "running"

    @property
    def has_ended(self) -> bool:
        """Whether its runner has had the last word. A verdict may come before that."""
        return bool(self.latest.keys() - {"retraction"})

    @property
    def ids(self) -> list[str]:
        """The observations that nothing has superseded."""
        entries = [*self.verdicts.values(), self.latest.get("score"), self.latest.get("failure")]
        if (tests := self.latest.get("tests")) in (self.latest.get("tested"), self.latest.get("compiled")):
            entries.append(tests)
        return [entry["id"] for entry in entries if entry]

    def trail(self, job: str, route: Sequence[str], context: Sequence[str]) -> Trail | None:
        """The evidence dates from the first observation, so that neither a repeat nor a late verdict refreshes it."""
        outcome = self.outcome
        if outcome is None:
            return None
        first = next(entry for entry in self.entries if entry.get("value") is not None)
        walked = 1 + (self.said("failure", "links") or len(route) + 1)
        cost, variants = self.last("cost"), first["variants"]
        stages = route
        if SKIPPED in variants:
            stages = [variant and stage for stage, variant in zip(route, variants, strict=True)]
        return Trail(
            job=job,
            at=first["micros"] / MICROS_A_DAY,
            stages=(START, *stages, END)[:walked],
            variants=("", *variants, "")[:walked],
            context=tuple(context),
            outcome=outcome,
            score=self.unreviewed_outcome,
            verdict=self.approved,
            cost=self.last("spent") if cost is None else cost,
            lessons=tuple(map(Recalled._make, json.loads(first["recalled"]))) if first.get("recalled") else (),
            route=tuple(route),
        )

    def summary(self, spent: float | None, has_runner: bool) -> dict[str, Any]:
        """The Job node's properties that follow from its entries."""
        status, gate, commit, cost = self.status, self.last("gate"), self.last("commit"), self.last("cost")
        may_commit = self.approved if self.verdicts else gate == "commit"
        awaits = None
        if gate == "person" and not self.verdicts:
            awaits = "person"
        elif has_runner and (not self.has_ended or (may_commit and self.last("diff") and not commit)):
            awaits = "runner"
        return {
            "status": "running" if has_runner and not self.has_ended else status,
            "outcome": self.outcome,
            "score": self.said("score", "score"),
            "first_grader": self.said("score", "first_grader"),
            "second_grader": self.said("score", "second_grader"),
            "tests": self.said("tested", "tests"),
            "compiled": self.said("compiled", "compiled"),
            "gate": gate,
            "gate_reason": next((entry.get("gate_reason") for entry in self.entries[::-1] if entry.get("gate")), None),
            "verdict": {True: "approved", False: "refused", None: None}[self.approved],
            "reason": self.said("failure", "reason") or self.said("abandonment", "reason"),
            "awaits": awaits,
            "commit": commit,
            "stated_cost": cost,
            "cost": spent if cost is None else cost,
        }


def _order(entry: Entry) -> tuple[Any, ...]:
    """By date. Of two at the same instant the worse stands, so that the order of arrival never decides."""
    faults = entry.get("compiled") is False, entry.get("tests") == "failed"
    marks = -(entry.get("value") or 0), -(entry.get("score") or 0)
    return entry["micros"], any(faults), marks, faults, entry.get("cost") or 0, entry["id"]
