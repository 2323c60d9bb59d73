"""Score a job's work: does it compile, do its tests pass, and which criteria do two graders find met?"""

import math
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, TypedDict

from bpos_graph.errors import AgentError
from bpos_graph.memory.job import Job
from bpos_graph.memory.records import Agent, Turn
from bpos_graph.policy.files import check_unprotected
from bpos_graph.policy.rules import Policy
from bpos_graph.policy.staging import check_patch
from bpos_graph.policy.tests import touched_tests
from bpos_graph.procedure import answers
from bpos_graph.procedure.shipped import SHORT, closed
from bpos_graph.runner.budget import Budget, RouteFailed
from bpos_graph.runner.committed import committed_policy
from bpos_graph.runner.contract import Contract
from bpos_graph.runner.conversation import Conversation
from bpos_graph.runner.cutting import MARK
from bpos_graph.runner.failures import count_run
from bpos_graph.runner.git import repo_root
from bpos_graph.runner.instruments import Instruments
from bpos_graph.runner.sandbox import Ran, open_sandbox
from bpos_graph.runner.workspace import uncommitted
from bpos_graph.settings import settings

_COMPILE = "import sys\nfor path in sys.argv[1:]: compile(open(path, 'rb').read(), path, 'exec')"
_NOT_FOUND = 127


class Finding(TypedDict):
    """One grader's word on one criterion."""

    grader: int
    criterion: str
    met: bool
    evidence: str


@dataclass(frozen=True)
class Judgement:
    diff: str
    touched_tests: list[str]
    compiled: bool | None
    tests: Literal["passed", "failed"] | None
    test_output: str | None
    grades: list[list[Finding]]
    """Each grader's findings. Empty if the code doesn't compile, or if a grader's answer can't be read."""
    saw_whole_diff: bool = True
    ran_fewer_tests: bool = False
    answer: str = ""
    """The work of a job whose judge reads an answer, where others' is a diff."""
    governed: Sequence[str] = ()
    """The changed paths that only a person may change."""
    forbidden: str | None = None
    """Why the policy would have refused these edits. Only a caller's own runner can have made them."""

    @property
    def graders(self) -> list[float]:
        return [fmean(finding["met"] for finding in findings) for findings in self.grades]

    @property
    def score(self) -> float | None:
        return 0.0 if self.compiled is False else round(fmean(self.graders), 12) if self.grades else None

    @property
    def disagreement(self) -> float:
        """The share of the criteria on which the graders differ."""
        return fmean([a["met"] != b["met"] for a, b in zip(*self.grades, strict=True)] or [0])


def judge(job: Job, folder: Path | str = ".", *, base: str = "HEAD", **terms: Any) -> Judgement:
    """Judge the changes since `base` in a working copy of your own. `terms` are a contract's, such as `test`."""
    contract, root = Contract.of({"objective": job.objective, **terms}), repo_root(Path(folder))
    changes = uncommitted(root, base)
    sandbox = open_sandbox(root, root, contract.image)
    policy, own = committed_policy(root, base, settings(Path(folder)).pages), job.procedure.instruments
    tools = Instruments(root, sandbox, contract, own, lambda: changes, lambda: None, policy, job.id)
    return replace(judge_with(job, tools), forbidden=breach(policy, *changes))


def judge_with(
    job: Job,
    instruments: Instruments,
    earlier: Sequence[Turn] = (),
    reworked: Iterable[str] = (),
    tests_before: int | None = None,
) -> Judgement:
    """`reworked` paths count as modified even if they are new. `tests_before` is how many ran before any edit."""
    diff, changed = instruments.changes()
    touched = touched_tests(changed | dict.fromkeys(reworked, "modified"), instruments.contract.test)
    built = build(instruments, [path for path, how in changed.items() if how != "deleted"])
    if built and built.code != 0:
        return Judgement(diff, touched, compiled=False, tests=None, test_output=built.output, grades=[])
    reads = job.procedure.judge.reads
    instruments.answer = job.answer or "" if "answer" in reads else ""
    # Tests say nothing of a job that only answers, such as a review of the change that broke them.
    tested = None if "answer" in reads and not diff else instruments.check("tests")
    tests_now = count_run(tested) if tested else None
    if "citations" in reads and not (tested and tested.code != 0):
        tested = instruments.check("citations")
    talks = [_grader(job, agent, number, instruments, earlier) for number, agent in enumerate(job.graders(), 1)]
    try:
        grades = [_grade(talk, number) for number, talk in enumerate(talks, 1)]
    except RouteFailed:
        grades = []
    openings = [f"\n{talk.turns[0].prompt}" for talk in talks if talk.turns and "diff" in talk.agent.reads]
    return Judgement(
        diff,
        touched,
        compiled=True if built else None,
        tests=("passed" if tested.code == 0 else "failed") if tested else None,
        test_output=tested.output if tested else None,
        grades=grades,
        saw_whole_diff=not any(MARK in text.partition("\n# Diff\n")[2].partition("\n# ")[0] for text in openings),
        ran_fewer_tests=bool(diff) and (tests_now == 0 or (tests_now or 0) < (tests_before or 0)),
        answer=instruments.answer,
        governed=instruments.policy.governed(changed),
    )


def breach(policy: Policy, diff: str, changed: dict[str, str]) -> str | None:
    try:
        check_patch(policy, diff)
        for path in [path for path, how in changed.items() if how == "deleted"]:
            check_unprotected(policy, path)
    except AgentError as error:
        return str(error)
    return None


def build(instruments: Instruments, paths: list[str]) -> Ran | None:
    """With the sandbox's own Python, which may know newer syntax than ours."""
    if instruments.contract.build:
        return instruments.run(instruments.contract.build)
    sources = [path for path in paths if path.endswith(".py")]
    ran = instruments.run(shlex.join(["python3", "-I", "-S", "-c", _COMPILE, *sources])) if sources else None
    return ran if ran and ran.code != _NOT_FOUND else None


def _criteria(job: Job) -> list[str]:
    return job.criteria or [job.objective]


def _grader(job: Job, agent: Agent, number: int, instruments: Instruments, earlier: Sequence[Turn]) -> Conversation:
    count, role = len(_criteria(job)), f"grader {number}"
    finding = closed(evidence=SHORT, met={"type": "boolean"})
    schema = closed(criteria={"type": "array", "items": finding, "minItems": count, "maxItems": count})
    prompt = agent.prompt if job.criteria else f"{agent.prompt}\n\nThe only criterion is the objective itself."
    turns = [turn for turn in earlier if turn.role == role]
    # Work that is finished is always judged, so the job's budget doesn't bind the judge.
    budget = Budget(math.inf, math.inf)
    return Conversation(job, replace(agent, prompt=prompt, schema=schema), instruments, budget, turns, role)


def _grade(talk: Conversation, number: int) -> list[Finding]:
    is_answered = talk.turns and talk.turns[-1].outcome == "answered"
    answer = answers.parse(talk.turns[-1].reply) if is_answered else talk.answer(lambda _: None)
    return [
        Finding(grader=number, criterion=criterion, met=finding["met"], evidence=finding["evidence"])
        for criterion, finding in zip(_criteria(talk.job), answer["criteria"], strict=True)
    ]
