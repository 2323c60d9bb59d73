"""Assemble an agent from its page, the job's contract and the earlier stages' answers."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from bpos_graph.errors import AgentError
from bpos_graph.memory.records import Agent
from bpos_graph.procedure.answers import parse
from bpos_graph.procedure.skillset import JUDGE, Page

if TYPE_CHECKING:
    from bpos_graph.memory.job import Job


def stage_agent(job: "Job", position: int, answers: Mapping[int, str], recalls: bool = True) -> Agent:
    """An agent that is only wanted for recording a turn `recalls` nothing, since no model sees its prompt."""
    stage = job.procedure.stages[job.route[position - 1]]
    lessons = job.lessons(position) if recalls else {}
    earlier = [(f"The answer of stage {page}", answer) for page, answer in _earlier(job, position, answers).items()]
    parts = [
        ("Rules", job.procedure.rules),
        *_contract(job),
        *earlier,
        ("Lessons from earlier jobs", "\n".join("- " + "\n  ".join(text.splitlines()) for text in lessons.values())),
        (f"Your stage: {stage.page.name}", stage.page.text),
    ]
    return replace(_agent(job, position, stage.name, stage.page, stage.model, parts), lessons=list(lessons))


def graders(job: "Job") -> list[Agent]:
    """They get neither the rules nor the stages' answers, so the work can't argue its own case."""
    page = job.procedure.judge
    models = [stage.model for stage in job.procedure.stages_of(page)]
    return [
        _agent(job, len(job.route) + 1, JUDGE, page, model, [*_contract(job), (f"You are grader {number}", page.text)])
        for number, model in ((1, models[0]), (2, models[-1]))
    ]


def passes_through(job: "Job", position: int, answers: Mapping[int, str]) -> bool:
    """Whether a step's `when` names an empty field, or a page that has said nothing and won't."""
    when = job.procedure.stages[job.route[position - 1]].page.when
    if when is None or position in answers:
        return False
    page, _, field = when.rpartition(".")
    walked = [job.procedure.stages[name].page for name in job.route]
    pages = [page if each.like == page else each.name for each in walked]
    if page not in pages or passes_through(job, pages.index(page) + 1, answers):
        return True
    try:
        answer = parse(answers.get(pages.index(page) + 1, ""))
    except AgentError:
        return False
    return isinstance(answer, dict) and not answer.get(field)


def _earlier(job: "Job", position: int, answers: Mapping[int, str]) -> dict[str, str]:
    steps = sorted(step for step in answers if step < position)
    return {job.procedure.stages[job.route[step - 1]].page.name: answers[step] for step in steps}


def _contract(job: "Job") -> list[tuple[str, str]]:
    return [
        ("Objective", job.objective),
        ("Constraints", "\n".join(f"- {constraint}" for constraint in job.constraints)),
        ("Acceptance criteria", "\n".join(f"{number}. {text}" for number, text in enumerate(job.criteria, 1))),
    ]


def sections(parts: Iterable[tuple[str, str]]) -> str:
    return "\n\n".join(f"# {title}\n{text}" if title else text for title, text in parts if text)


def _agent(
    job: "Job", position: int, stage: str, page: Page, model: str | None, parts: Iterable[tuple[str, str]]
) -> Agent:
    return Agent(
        job=job.id,
        position=position,
        stage=stage,
        page=page.name,
        model=model,
        prompt=sections(parts),
        reads=list(page.reads),
        instruments=list(page.instruments),
        until=page.until,
        schema=copy.deepcopy(page.schema),
    )
