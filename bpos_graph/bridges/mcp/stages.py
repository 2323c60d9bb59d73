"""Hand a job's stages to an agent in order, and take its answers."""

from collections.abc import Mapping
from typing import Any

from bpos_graph.bridges.mcp.abilities import bare, runs_on
from bpos_graph.errors import AgentError, ConflictError, InputError
from bpos_graph.memory.agents import passes_through, stage_agent
from bpos_graph.memory.job import Job
from bpos_graph.procedure.answers import parse, validate
from bpos_graph.procedure.shipped import INSTRUMENTS
from bpos_graph.procedure.skillset import Page, Stage

Answers = Mapping[int, str]

_EDIT_THEM_YOURSELF = """

# How to answer
Nothing applies edits for you. Whatever the text above says of `edits`, `content`, `old` or `new`, change the files \
with your own tools. Then answer in a sentence or two with what you changed, or why nothing needed changing."""
_MEANINGS = {name: signature.description for name, signature in INSTRUMENTS.items()} | {
    "files": "Read the files that the job concerns.",
    "run": "Run shell commands.",
}


def upcoming(job: Job, answers: Answers, after: int = 0) -> int | None:
    """The next position to work on. What lies before the last answer has been done or skipped."""
    positions = range(max([after, *answers]) + 1, len(job.route) + 1)
    return next((position for position in positions if _is_wanted(job, position, answers)), None)


def hand_out(job: Job, answers: Answers, after: int = 0) -> dict[str, Any]:
    position = upcoming(job, answers, after)
    if position is None:
        return {"job": job.id, "done": True, "next": "No stage is left. Check your work, then call report_result."}
    agent, page = stage_agent(job, position, answers), _stage(job, position).page
    edits = page.output == "edits"
    return {
        "job": job.id,
        "done": False,
        "position": position,
        "stage": agent.stage,
        "prompt": agent.prompt + _EDIT_THEM_YOURSELF * edits,
        "look_at": {name: _meaning(job, name) for name in agent.reads},
        "instruments": {name: _meaning(job, name) for name in agent.instruments},
        "until": agent.until and _meaning(job, agent.until),
        "schema": None if edits else agent.schema,
        "next": f"Do what `prompt` says, then call report_turn with position {position} and your answer.",
    }


def take(
    job: Job, answers: Answers, position: int, reply: str, model: str, usage: dict[str, Any], after: int | None = None
) -> Answers:
    """Record a turn, and give the answers with it. One that is no answer is recorded as rejected, and raises.

    `after` is how many turns the job had with these answers, if they may be out of date.
    """
    if not max([1, *answers]) <= position <= len(job.route) or not _is_wanted(job, position, answers):
        raise ConflictError(f"Position {position} isn't open: stages go in order. next_stage gives the one that is.")
    stage = _stage(job, position)
    if not runs_on(stage, model):
        raise InputError(f"{stage.name} runs on {stage.model}, not {model}. Use that model, or skip it in next_stage.")
    if answers.get(position) == reply:
        return answers
    # Under the page's own id for the model, the evidence joins that of `bpos run`.
    said: dict[str, Any] = usage | {"model": stage.model or bare(model), "reply": reply}
    agent = stage_agent(job, position, {}, recalls=False)
    try:
        _check(stage.page, reply)
    except AgentError as error:
        job.record_after(after, agent, said | {"outcome": "rejected"})
        raise AgentError(f"That isn't an answer. {error}\nCall report_turn again, with the answer in full.") from None
    return {**answers, position: job.record_after(after, agent, said).reply}


def _check(page: Page, reply: str) -> None:
    if page.schema is not None and page.output != "edits":
        validate(parse(reply), page.schema)
    elif reply.strip() in ("", "{}", "[]", '""', "null"):
        raise AgentError("It is empty. To leave a stage out, call next_stage with `skip`.")


def _stage(job: Job, position: int) -> Stage:
    return job.procedure.stages[job.route[position - 1]]


def _is_wanted(job: Job, position: int, answers: Answers) -> bool:
    """A stage that acts on another's answer has nothing to do if that one was skipped."""
    when, answered = _stage(job, position).page.when, {_stage(job, step).page.name for step in answers}
    return when is None or (when.rpartition(".")[0] in answered and not passes_through(job, position, answers))


def _meaning(job: Job, name: str) -> str:
    if own := job.procedure.instruments.get(name):
        return f"{own.description or name} (run `{own.run}`)" if own.run else own.description or name
    return _MEANINGS.get(name) or f"Run `{name}`."
