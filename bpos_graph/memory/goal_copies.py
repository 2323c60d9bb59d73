"""Find a job's text in the plans and logs of its goal's sprints, and write those without it."""

import json
from collections.abc import Collection
from typing import Any

from bpos_graph.graph.values import from_properties, to_properties
from bpos_graph.memory.forgotten import TEXT

Fields = dict[str, Any]


class GoalCopies:
    """`names` are the planned jobs that hold text of the `jobs`, or an answer of the `answered`."""

    def __init__(self, sprints: list[Any], jobs: Collection[str], answered: Collection[str]) -> None:
        self._logs = [(from_properties(sprint), [*map(from_properties, log)]) for sprint, log in sprints]
        events = [event for _, log in self._logs for event in log]
        self._attempts = [event for event in events if event["kind"] == "job" and "job" in event and "name" in event]
        self.names = {event["name"] for event in self._attempts if event["job"] in jobs}
        answering = {event["name"] for event in self._attempts if event["job"] in answered}
        terms = [(event.get("name"), event["kind"], _terms(event)) for event in events]
        while True:
            answers = [f"The job {name} answered:" for name in self.names | answering]
            objectives = [said["objective"] for name, _, said in terms if name in self.names and "objective" in said]
            quoting = {
                name
                for name, kind, said in terms
                for quote in answers + objectives * (kind == "repair")
                if any(quote in constraint for constraint in said.get("constraints", []))
            }
            if quoting <= self.names:
                break
            self.names |= quoting

    @property
    def jobs(self) -> set[str]:
        """Every attempt at them, since each has the contract, and a later one the earlier one's diff."""
        return {event["job"] for event in self._attempts if event["name"] in self.names}

    def sprints(self) -> list[Fields]:
        """Those that planned or ran any of them, as they are to be stored."""
        rewritten = []
        for sprint, log in self._logs:
            plan = json.loads(sprint["plan"])
            if any(each.get("name") in self.names for each in [*plan.get("jobs", []), *log]):
                plan["jobs"] = [_bare(job) if job.get("name") in self.names else job for job in plan.get("jobs", [])]
                own = {"id": sprint["id"], "status": sprint["status"], "plan": json.dumps(plan)}
                rewritten.append(own | {"events": [self._event(event) for event in log]})
        return rewritten

    def _event(self, event: Fields) -> Fields:
        """What tests and checks printed may be about any job, so it goes too."""
        details, said = json.loads(event.get("details", "{}")), dict(event)
        if event.get("name") in self.names or event["kind"] in ("tests", "checks", "rerun", "return", "stuck"):
            details |= dict.fromkeys(details.keys() & {"log", "output", "advice", "test"}, TEXT)
            said["reason"] = event.get("reason") and TEXT
        if event.get("name") in self.names:
            details |= {name: _bare(details[name]) for name in details.keys() & {"contract", "planned"}}
            said["ticket"] = None
        return to_properties(said | {"at": None, "details": json.dumps(details) if details else None})


def _terms(event: Fields) -> Fields:
    details = json.loads(event.get("details", "{}"))
    return dict(details.get("contract") or details.get("planned") or {})


def _bare(terms: Fields) -> Fields:
    kept = "name", "after", "skillset", "model", "review", "budget"
    return {name: terms[name] for name in kept if name in terms} | {"objective": TEXT}
