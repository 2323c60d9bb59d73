"""Make up what a job's agents would have said, in the shapes that the real runner records."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from difflib import unified_diff
from random import Random
from typing import Any

from bpos_graph import Agent, Job
from bpos_graph.runner.judge import Finding, Judgement


@dataclass(frozen=True)
class Task:
    repo: str
    objective: str
    criteria: list[str]
    path: str
    head: str
    old: str
    good: str
    flawed: str
    check: str
    flaw: str

    def source(self, body: str) -> str:
        return f"{self.head}\n    {body}\n"

    @property
    def test_path(self) -> str:
        return f"tests/test_{self.path.partition('/')[2]}"


@dataclass
class Acting:
    job: Job
    task: Task
    random: Random
    is_good: bool
    is_caught: bool
    """Whether the tests show its flaw."""
    clock: datetime
    turns: int = 0
    tests_diff: str = ""

    @property
    def body(self) -> str:
        return self.task.good if self.is_good else self.task.flawed

    def walk(self) -> None:
        task, has_findings = self.task, self.random.random() < 0.4
        for position, stage in enumerate(self.job.route, 1):
            if stage.startswith("fix") and not has_findings:
                continue
            agent = self.job.agent(position)
            prompt = self.look(agent) if self.random.random() < 0.3 else agent.prompt
            match agent.page:
                case "plan":
                    steps = [f"Make sure of this: {criterion}." for criterion in task.criteria]
                    self.say(agent, prompt, {"files": [task.path], "steps": steps}, f"It all lies in {task.path}.")
                case "write_tests":
                    check = task.check if self.is_good or self.is_caught else f"callable({task.check.split('(')[0]})"
                    content = f"def test_the_contract():\n    assert {check}\n"
                    self.tests_diff = _diff(task.test_path, "", content)
                    answer = {"edits": [{"path": task.test_path, "content": content}], "summary": "Adds one test."}
                    self.say(agent, prompt, answer, "No existing test checks the last criterion.")
                case "implement":
                    self.implement(agent, prompt)
                case "review":
                    findings = [{"path": task.path, "problem": "None as an argument would raise."}] * has_findings
                    self.say(agent, prompt, {"findings": findings}, "I went through the criteria, then odd inputs.")
                case "fix":
                    answer = {"edits": [], "summary": "Rejected the finding: no caller passes None."}
                    self.say(agent, prompt, answer, "The finding is real only if some caller can pass None.")

    def look(self, agent: Agent) -> str:
        """Read the file, and give what the next turn hears."""
        call = {"id": f"call_{self.turns + 1}", "name": "read_file", "input": {"path": self.task.path}}
        self.say(agent, agent.prompt, None, "I should see the code first.", tool_calls=[call], outcome="asked")
        return f"# read_file\n{self.task.source(self.body if agent.page in ('review', 'fix') else self.task.old)}"

    def implement(self, agent: Agent, prompt: str) -> None:
        task, old, failures = self.task, self.task.old, None
        if self.is_caught or (self.is_good and self.random.random() < 0.2):
            self.say(agent, prompt, self.edit(old, task.flawed), f"`{old}` is the cause.")
            prompt = f"Your answer was applied, but `pytest` exited with 1.\n{self.test_output(True)}\nFix the cause."
            old, failures = task.flawed, 1
        self.say(agent, prompt, self.edit(old, self.body), f"`{old}` is the cause.", failures=failures)

    def edit(self, old: str, new: str) -> dict[str, Any]:
        edits = [{"path": self.task.path, "old": old, "new": new}] if old != new else []
        return {"edits": edits, "summary": f"{self.task.objective}." if edits else "I think that the test is wrong."}

    def stumble(self) -> str:
        """Give unusable answers at the first stage, and the runner's reason for failing the job."""
        agent, why = self.job.agent(1), "It was cut off for its length. Be briefer."
        for prompt in (agent.prompt, *[f"Your answer was not accepted, and nothing of it was applied. {why}"] * 2):
            self.say(agent, prompt, None, "I will go through the whole repo.", outcome="rejected")
        return f"{agent.stage} gave 3 unusable answers in a row. {why}"

    def judge(self, doubters: int) -> Judgement:
        """`doubters` is how many of the two graders find the last criterion unmet."""
        task, grades = self.task, []
        diff = _diff(task.path, task.source(task.old), task.source(self.body)) + self.tests_diff
        doubt = "No test shows it, and I can't tell from the diff." if self.is_good else f"{task.flaw}."
        for number, agent in enumerate(self.job.graders(), 1):
            said: list[Any] = [{"evidence": f"The diff has `{self.body}`.", "met": True} for _ in task.criteria]
            if number + doubters > 2:
                said[-1] = {"evidence": doubt, "met": False}
            self.say(agent, f"# Diff\n{diff}\n{agent.prompt}", {"criteria": said}, None, role=f"grader {number}")
            findings = zip(task.criteria, said, strict=True)
            grades.append([Finding(grader=number, criterion=criterion, **each) for criterion, each in findings])
        return Judgement(
            diff, [], True, "failed" if self.is_caught else "passed", self.test_output(self.is_caught), grades
        )

    def test_output(self, fails: bool) -> str:
        task, passed, seconds = self.task, self.random.randint(14, 40), self.random.uniform(0.2, 2)
        if not fails:
            return f"{'.' * passed}\n{passed} passed in {seconds:.2f}s\n"
        return (
            f"{'.' * passed}F\n{' FAILURES ':=^60}\n    def test_the_contract():\n>       assert {task.check}\n"
            f"E       AssertionError\n\nFAILED {task.test_path}::test_the_contract\n"
            f"1 failed, {passed} passed in {seconds:.2f}s\n"
        )

    def say(self, agent: Agent, prompt: str, answer: object, reasoning: str | None, **more: Any) -> None:
        size = self.random.lognormvariate(0, 0.3) * (0.2 if agent.stage == "judge" else 1)
        written = round(size * (1400 if answer else 150))
        seconds = round(1 + written / (160 if agent.stage.endswith("@fast") else 60), 1)
        self.turns += 1
        self.clock += timedelta(seconds=seconds)
        self.job.record(
            agent,
            json.dumps(answer) if answer else "",
            prompt=prompt,
            reasoning=reasoning,
            input_tokens=round(size * 14_000),
            output_tokens=written,
            cache_read_tokens=round(size * 3_000 * (self.turns - 1)),
            seconds=seconds,
            id=f"{self.job.id}-turn-{self.turns}",
            at=self.clock,
            **more,
        )


def _diff(path: str, old: str, new: str) -> str:
    lines = unified_diff(old.splitlines(True), new.splitlines(True), f"a/{path}" if old else "/dev/null", f"b/{path}")
    return f"diff --git a/{path} b/{path}\n{''.join(lines)}"
