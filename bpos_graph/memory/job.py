"""One job: its agents, its turns and what is learned about it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from bpos_graph.errors import InputError
from bpos_graph.graph.database import Database
from bpos_graph.graph.values import from_properties
from bpos_graph.memory import agents, recall
from bpos_graph.memory import arguments as check
from bpos_graph.memory.arguments import Scalar, When
from bpos_graph.memory.ledger import Ledger, observation
from bpos_graph.memory.progress import Progress
from bpos_graph.memory.records import Agent, Observation, Prediction, Summary, Turn, build
from bpos_graph.memory.skillsets import Skillsets
from bpos_graph.memory.standing import SKIPPED
from bpos_graph.memory.turns import checked_turn, read_turns, store_turn
from bpos_graph.policy.credentials import Masker
from bpos_graph.procedure.skillset import Skillset
from bpos_graph.wording import brief

Tests = Literal["passed", "failed"]


class Store(NamedTuple):
    """What the jobs of one Memory share."""

    database: Database
    ledger: Ledger
    mask: Masker
    skillsets: Skillsets


class Job:
    """Its contract, route and forecast never change. Everything else is read from the graph when asked for."""

    def __init__(self, store: Store, procedure: Skillset, fields: Mapping[str, Any], is_new: bool = False) -> None:
        self._store = store
        self.procedure = procedure
        """The version of the skillset that it started with."""
        self.id: str = fields["id"]
        self.skillset: str = fields["skillset"]
        self.objective: str = fields["objective"]
        self.criteria: list[str] = fields["criteria"]
        self.constraints: list[str] = fields["constraints"]
        self.route: list[str] = fields["route"]
        self.revision: int = fields["revision"]
        """How much of the ledger its route was chosen on."""
        self.at: datetime = fields["at"]
        self.prediction = Prediction(fields["predicted_outcome"], fields.get("predicted_cost"))
        self.given: dict[str, Any] = json.loads(fields["given"])
        self.context: dict[str, Scalar] = self.given["context"]
        self.tags: dict[str, Scalar] | list[str] = self.given["tags"]
        self.runner: dict[str, Any] | None = self.given["runner"]
        self._progress = Progress()
        self._reached = 0
        self._recalls = bool(fields.get("recall") and procedure.lesson_tokens)
        self._is_unobserved = is_new

    def __repr__(self) -> str:
        return f"<Job {self.id} of {self.skillset}: {' → '.join(self.route)}>"

    @property
    def summary(self) -> Summary:
        return build(Summary, from_properties(self._store.database.run("job", job=self.id)[0]["job"]))

    @property
    def status(self) -> str:
        """`running`, `finished`, `failed` or `abandoned`."""
        return self.summary.status

    @property
    def outcome(self) -> float | None:
        return self.summary.outcome

    @property
    def turns(self) -> list[Turn]:
        return read_turns(self._store.database, self.id)

    @property
    def answer(self) -> str | None:
        """That of the last stage to give one."""
        answers = Progress.read(self._store.database, self.id).answers
        return next((answers[step] for step in range(len(self.route), 0, -1) if step in answers), None)

    @property
    def observations(self) -> list[Observation]:
        """Superseded and retracted ones too."""
        return [entry for entry in self.entries if entry.value is not None]

    @property
    def entries(self) -> list[Observation]:
        """All that the ledger says of the job, with what teaches nothing: holds, commits and retractions."""
        return [observation(self.id, entry) for entry in self._store.ledger.entries(self.id)]

    @property
    def agents(self) -> Iterator[Agent]:
        """Each stage's agent, assembled as it is reached, from the first stage without an answer."""
        self._progress = Progress.read(self._store.database, self.id)
        for position in range(1, len(self.route) + 1):
            answers = self._progress.answers
            if self._progress.status in ("failed", "abandoned"):
                return
            if position not in answers and not agents.passes_through(self, position, answers):
                self._reached = max(self._reached, position)
                yield agents.stage_agent(self, position, answers)
                if position not in self._progress.answers:  # Another process may have recorded the answer.
                    self._progress = Progress.read(self._store.database, self.id)

    def agent(self, position: int) -> Agent:
        """The agent of one step, counted from 1, whether or not it has answered."""
        if not check.count("position", position) or position > len(self.route):
            raise InputError(f"position should be from 1 to {len(self.route)}, not {position}.")
        self._progress = Progress.read(self._store.database, self.id)
        return agents.stage_agent(self, position, self._progress.answers)

    def lessons(self, position: int) -> dict[str, str]:
        """The text of each lesson in one step's prompt, by its id. They are chosen once, with the first agent."""
        if not self._recalls:
            return {}
        return recall.lessons_of(self._store.database, self._store.skillsets, self, position)

    def graders(self) -> list[Agent]:
        """The judge's two agents. Their turns go in a step after the route's."""
        self._store.database.run("judging", job=self.id, skillset=self.skillset, version=self.procedure.judge.version)
        return agents.graders(self)

    def record(
        self,
        agent: Agent,
        reply: str | None = "",
        *,
        role: str = "assistant",
        model: str | None = None,
        prompt: str | None = None,
        reasoning: str | None = None,
        tool_calls: Any = None,
        input_tokens: int | None = None,
        output_tokens: int | None = None,
        cache_read_tokens: int | None = None,
        cache_write_tokens: int | None = None,
        seconds: float | None = None,
        cost: float | None = None,
        outcome: Literal["answered", "asked", "rejected"] = "answered",
        failures: int | None = None,
        id: str | None = None,
        at: When = None,
    ) -> Turn:
        """Keep a turn. `input_tokens` leaves out cached ones. Only an `"answered"` reply is the stage's answer."""
        said = locals()
        if not isinstance(agent, Agent) or agent.job != self.id:
            raise InputError(f"agent should be one of job {self.id}'s own, from job.agents, not {brief(agent)}.")
        return self.record_after(None, agent, said)

    def last_seen(self) -> Progress:
        """How far it had come when this object last read or wrote."""
        return self._progress

    def record_after(self, turns: int | None, agent: Agent, said: Mapping[str, Any]) -> Turn:
        """Given `turns`, it is a conflict if the job has any other number of them, or an entry."""
        turn = checked_turn(self._store.mask, self.id, agent.position, agent.model, said)
        stored, spent = store_turn(self._store.database, agent, turn, turns)
        progress = self._progress
        is_next = stored.position == progress.turns + 1 and (spent is not None or stored.cost is None)
        self._progress = progress.after(stored, spent) if is_next else Progress.read(self._store.database, self.id)
        return stored

    def observe(
        self,
        score: float | None = None,
        *,
        tests: Tests | None = None,
        compiled: bool | None = None,
        cost: float | None = None,
        graders: Sequence[float] = (),
        gate: Literal["commit", "person"] | None = None,
        gate_reason: str | None = None,
        diff: str | None = None,
        test_output: str | None = None,
        findings: Any = None,
        commit: str | None = None,
        by: str | None = None,
        id: str | None = None,
        at: When = None,
    ) -> Observation:
        """Say how the job ended. What this leaves out stands as it was last observed."""
        said = {
            "score": check.number("score", score, most=1),
            "tests": check.choice("tests", tests, "passed", "failed"),
            "compiled": check.choice("compiled", compiled, True, False),
            "cost": check.number("cost", cost),
            "gate": check.choice("gate", gate, "commit", "person"),
            "gate_reason": check.text("gate_reason", gate_reason),
            "commit": check.name("commit", commit),
            "by": check.name("by", by),
        }
        if score is None and tests is None and compiled is not False:
            raise InputError("observe needs a score, tests ('passed' or 'failed'), or both.")
        if not isinstance(graders, list | tuple) or len(graders) > 2:
            raise InputError(f"graders should be a list of up to two scores, not {brief(graders)}.")
        for name, value in zip(("first_grader", "second_grader"), graders, strict=False):
            said[name] = check.number("each of graders", value, most=1)
        said["value"] = 0.0 if tests == "failed" or compiled is False else 1.0 if score is None else said["score"]
        kind = "tests" if score is None else "score"
        return self._append(kind, said | _for_reviewer(diff, test_output, findings), id, at)

    def hold(
        self,
        reason: str,
        *,
        tests_passed: bool = False,
        diff: str | None = None,
        test_output: str | None = None,
        findings: Any = None,
        id: str | None = None,
        at: When = None,
    ) -> Observation:
        """Send the job to a person without a score, as when the judge can't be read. This teaches nothing."""
        said = {"gate": "person", "gate_reason": check.text("reason", reason, required=True)}
        said["tests"] = "passed" if check.choice("tests_passed", tests_passed, True, False) else None
        return self._append("hold", said | _for_reviewer(diff, test_output, findings), id, at)

    def defer(self, reason: str, *, id: str | None = None, at: When = None) -> Observation:
        """End the job with its answer let through, when only later events can score it. This teaches nothing."""
        said = {"gate": "commit", "gate_reason": check.text("reason", reason, required=True)}
        return self._append("hold", said, id, at)

    def fail(
        self, reason: str | None = None, *, diff: str | None = None, id: str | None = None, at: When = None
    ) -> Observation:
        """End the job early, with a 0 for the links walked so far."""
        said = {"value": 0.0, "reason": check.text("reason", reason)}
        return self._append("failure", said | _for_reviewer(diff), id, at)

    def abandon(self, reason: str | None = None, *, id: str | None = None, at: When = None) -> Observation:
        """End the job early, and learn nothing from it."""
        return self._append("abandonment", {"reason": check.text("reason", reason)}, id, at)

    def refuse(self, by: str, reason: str | None = None, *, id: str | None = None, at: When = None) -> Observation:
        """A person's verdict that the work is bad. The outcome is 0 while it stands."""
        return self._append("verdict", _signed(by, reason) | {"value": 0.0}, id, at)

    def approve(self, by: str, reason: str | None = None, *, id: str | None = None, at: When = None) -> Observation:
        """A person's verdict that the work is good. This only records it; `bpos_graph.approve` also commits."""
        return self._append("verdict", _signed(by, reason) | {"value": 1.0}, id, at)

    def committed(
        self, commit: str, branch: str | None = None, *, id: str | None = None, at: When = None
    ) -> Observation:
        """Note the commit that holds the job's work."""
        said = {"commit": check.name("commit", commit, required=True), "branch": check.text("branch", branch)}
        return self._append("commit", said, id, at)

    def retract(
        self, entry: str, by: str, reason: str | None = None, *, id: str | None = None, at: When = None
    ) -> Observation:
        """Remove the effect of one of this job's entries, at every date. It stays on record."""
        if not any(each.id == entry and each.kind != "retraction" for each in self.entries):
            raise InputError(
                f"{brief(entry)} isn't an observation of job {self.id}. To undo a retraction, say it anew."
            )
        return self._append("retraction", _signed(by, reason) | {"retracts": entry}, id, at)

    def _append(self, kind: str, said: dict[str, Any], id: str | None, at: When) -> Observation:
        said = {"kind": kind} | {name: self._store.mask(value) for name, value in said.items() if value is not None}
        if "findings" in said:
            said["findings"] = json.dumps(said["findings"], ensure_ascii=False)
        check.together(f"The {kind}", *said.values())
        return self._enter(said, check.name("id", id), check.past("at", at))

    def _enter(self, said: dict[str, Any], id: str | None, at: datetime | None) -> Observation:
        entry = self._store.ledger.append(self, said, id, at, self._progress if self._is_unobserved else None)
        self._is_unobserved = False
        if said["kind"] == "retraction":
            self._store.database.run("lesson_unfounded", skillset=self.skillset)
        if said["kind"] in ("failure", "abandonment"):
            self._progress = Progress.read(self._store.database, self.id)
        return entry

    def walked(self, kind: str, progress: Progress) -> dict[str, Any]:
        """What an entry keeps of the walk, so that the ledger alone says what was learned."""
        stages = [self.procedure.stages[name] for name in self.route]
        models = [progress.models.get(position) or stage.model or "" for position, stage in enumerate(stages, 1)]
        variants = [f"{stage.conduct}:{model}" for stage, model in zip(stages, models, strict=True)]
        walk = {"variants": variants, "spent": progress.spent} | self._tried(kind, progress)
        if kind != "failure" and not self.given.get("may_skip"):
            return walk
        answers, reached = progress.answers, max([self._reached, *progress.models])
        steps = range(1, len(stages) + 1)
        undone = [step for step in steps if step not in answers and not agents.passes_through(self, step, answers)]
        if self.given.get("may_skip"):
            # The stage at which a job fails has no answer either, but it wasn't skipped.
            skipped = set(undone) - ({max(reached, 1)} if kind == "failure" else set())
            walk["variants"] = [SKIPPED if step in skipped else variants[step - 1] for step in steps]
        is_whole = not undone or (self.given["route"] and not reached)
        return walk | ({"links": len(stages) + 1 if is_whole else max(reached, 1)} if kind == "failure" else {})

    def _tried(self, kind: str, progress: Progress) -> dict[str, str]:
        """The lessons of the steps that were worked on, and of the one at which the job failed."""
        if not self._recalls:
            return {}
        steps = set(progress.answers if self.given.get("may_skip") else progress.models)
        if kind == "failure":
            steps.add(max([1, self._reached, *progress.models]))
        tried = recall.tried(self._store.database, self.id, steps)
        return {"recalled": tried} if tried else {}


def _signed(by: str, reason: str | None) -> dict[str, Any]:
    return {"by": check.name("by", by, required=True), "reason": check.text("reason", reason)}


def _for_reviewer(diff: str | None, test_output: str | None = None, findings: Any = None) -> dict[str, Any]:
    return {
        "diff": check.text("diff", diff),
        "test_output": check.text("test_output", test_output),
        "findings": check.as_json("findings", findings),
    }
