"""The tools, and all that an agent is told about them."""

import inspect
import json
import re
import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import asdict
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from bpos_graph.bridges.mcp import abilities, reading, stages
from bpos_graph.bridges.mcp.checkout import Checkout
from bpos_graph.bridges.mcp.ending import describe, give_up, settle
from bpos_graph.errors import BposError, ConflictError, InputError
from bpos_graph.memory.arguments import Scalar, new_id
from bpos_graph.memory.job import Job
from bpos_graph.memory.memory import Memory
from bpos_graph.memory.progress import Progress
from bpos_graph.memory.recent import Recent
from bpos_graph.runner.git import repo_root
from bpos_graph.runner.jobs import is_ours

INSTRUCTIONS = """\
bpos holds this team's procedures, called skillsets, and learns from outcomes which route through each works best.
When a task fits a skillset (list_skillsets), do it as one job:

1. start_job, before you change any file. It gives the first stage.
2. Do the stage with your own tools, then report_turn. It gives the next stage. Repeat until `done` is true.
3. Run the tests yourself and mend what fails. Then report_result, once: it is final.

If you commit the job's work, end the message with the line `Bpos-Job: ID`, so that CI finds it after a squash.

The outcome comes from tests, a judge, CI or a person, and never from what you say. Name your real model, report only \
stages that you did, and end every job, with `gave_up` if you couldn't do it. Don't change existing tests to make \
them pass. Tell the user the job's id and how it ended. Only a person can approve or refuse a job."""

Reply = dict[str, Any]
JobId = Annotated[str, Field(description="The job's id, from start_job.")]
Tokens = Annotated[int | None, Field(ge=0, description="Only if your API reported it. Never estimate.")]


class _Server(MCPServer):
    """The SDK drops an argument that it doesn't know, and an agent would think that its `score` had been taken."""

    def __init__(self) -> None:
        super().__init__(
            "bpos", instructions=INSTRUCTIONS, version=version("bpos-graph"), log_level=None, subscriptions=False
        )
        self._takes: dict[str, list[str]] = {}

    def offer(self, function: Callable[..., Reply], read_only: bool = False) -> None:
        @wraps(function)
        def tool(**arguments: Any) -> Reply:
            try:
                return function(**arguments)
            except BposError as error:
                raise ToolError(str(error)) from error

        hints = ToolAnnotations(read_only_hint=read_only, destructive_hint=False, open_world_hint=False)
        self.add_tool(tool, description=inspect.getdoc(function), annotations=hints)
        self._takes[function.__name__] = list(inspect.signature(function).parameters)

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        takes = self._takes.get(name, list(arguments))
        if unknown := [key for key in arguments if key not in takes]:
            raise ToolError(
                f"{name} takes no {unknown[0]!r}. Call it again with only: {', '.join(takes) or 'nothing'}."
            )
        return await super().call_tool(name, arguments, context)


def create_server(memory: Callable[[], Memory], folder: Path | None = None) -> MCPServer:
    """`folder` is where the agent works, if that is on this machine. Without it the server runs no code."""
    recent, judging = Recent(), threading.Lock()

    def here() -> Path | None:
        with suppress(InputError):
            return folder and repo_root(folder)
        return None

    def running(id: str) -> tuple[Job, stages.Answers]:
        job = _over_mcp(recent.get(memory(), id))
        progress = Progress.read(memory().database, id)
        if progress.status != "running":
            raise ConflictError(f"Job {id} is already {progress.status}. For more work, call start_job.")
        return job, progress.answers

    def list_skillsets() -> Reply:
        """List the team's procedures, to find the one that fits a task.

        Each has the `models` that its stages run on (none means any), and the `instruments` that you would have to
        bring for some of its routes.
        """
        return {"skillsets": [_listed(memory(), name) for name in memory().skillsets()]}

    def start_job(
        skillset: Annotated[str, Field(description="A name from list_skillsets.")],
        objective: Annotated[str, Field(description="What the user asked for, whole and in their words.")],
        model: Annotated[str, Field(max_length=200, description="The exact id of the model that you are.")],
        criteria: Annotated[list[str] | None, Field(description="What must be true at the end, one each.")] = None,
        constraints: Annotated[list[str] | None, Field(description="What the work must keep to.")] = None,
        context: Annotated[
            dict[str, Scalar] | None, Field(description='Labels that routes are learned by, as in {"repo": "shop"}.')
        ] = None,
        instruments: Annotated[
            list[str] | None, Field(description="Those of the skillset's `instruments` that you have a tool for.")
        ] = None,
        since: Annotated[str, Field(description="For a review: the branch or commit that the change left.")] = "HEAD~1",
    ) -> Reply:
        """Start a job, and get its id, its route and its first stage, in the form that next_stage gives.

        Call it before you change any file: earlier work isn't the job's. The route is chosen for you from past
        outcomes, among those that your model and instruments can run. `checked_by` says what will decide the outcome.
        """
        procedure, root, id = memory().skillset(skillset), here(), new_id()
        avoid = abilities.out_of_reach(procedure, model, instruments or [])
        checkout = Checkout.begin(root, id) if root else None
        checked_by = describe(checkout, procedure, since)
        job = memory().start(
            skillset,
            objective,
            criteria=criteria,
            constraints=constraints,
            context=({"repo": root.name} if root else {}) | (context or {}),
            tags={"via": "mcp"},
            avoid=avoid,
            runner={"mcp": {"model": model, "since": since, "checkout": checkout and asdict(checkout)}},
            version=procedure.version,
            may_skip=True,
            id=id,
        )
        recent.keep(memory(), job)
        if checkout:
            checkout.keep(id)
        return {"job": id, "route": job.route, "checked_by": checked_by} | stages.hand_out(job, {})

    def next_stage(
        job: JobId,
        skip: Annotated[int, Field(ge=0, description="The position of a stage to leave out. It earns nothing.")] = 0,
    ) -> Reply:
        """Get the stage to work on, or `done`. Use it to find your place again, or to skip a stage.

        Follow `prompt`. With your own tools, first read what `look_at` names, use the likes of `instruments`, and go
        on until the check in `until` passes. If there is a `schema`, your answer must be JSON that meets it.
        """
        return stages.hand_out(*running(job), after=skip)

    def report_turn(
        job: JobId,
        position: Annotated[int, Field(description="The stage's `position`.")],
        answer: Annotated[
            str | dict[str, Any] | list[Any],
            Field(description="JSON that meets the stage's `schema`, else text. Later stages are shown it."),
        ],
        model: Annotated[str | None, Field(max_length=200, description="If another model did this stage.")] = None,
        input_tokens: Tokens = None,
        output_tokens: Tokens = None,
        cache_read_tokens: Tokens = None,
        cache_write_tokens: Tokens = None,
    ) -> Reply:
        """Give the answer of a stage that you have done, and get the next stage, or `done`.

        Make any edits yourself first: nothing in an answer is applied to files. Stages go in order, so you can't go
        back to an earlier one. `input_tokens` leaves out cached ones.
        """
        found = _over_mcp(recent.get(memory(), job))
        reply = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
        usage = {"input_tokens": input_tokens, "output_tokens": output_tokens}
        usage |= {"cache_read_tokens": cache_read_tokens, "cache_write_tokens": cache_write_tokens}
        turn, seen = (position, reply, model or _began(found)["model"], usage), found.last_seen()
        if position == stages.upcoming(found, seen.answers):
            with suppress(ConflictError):  # The write checks that nothing has happened since, which saves a read.
                return stages.hand_out(found, stages.take(found, seen.answers, *turn, after=seen.turns))
        found, answers = running(job)
        return stages.hand_out(found, stages.take(found, answers, *turn))

    def report_result(
        job: JobId,
        commit: Annotated[
            str | None, Field(description="The full hash of the commit with the work, by which CI finds the job.")
        ] = None,
        gave_up: Annotated[
            str | None, Field(description="Why you couldn't do the job. It then counts as failed.")
        ] = None,
    ) -> Reply:
        """End the job, and learn its outcome. This is final, so run the tests yourself first.

        It takes no score and no test result. The server runs the repo's tests and the judge where it can, which may
        take minutes, and otherwise holds the job for CI or a person. Stages that you haven't reported earn nothing.
        If you commit afterwards, call it again with `commit`, which only notes it. If the user merely interrupts or
        calls off the work, don't call it: tell them that `bpos abandon JOB` drops the job.
        """
        found = _over_mcp(recent.pop(memory(), job))
        checkout = _checkout(found, here())
        commit = commit and (checkout.own_commit(commit) if checkout else _full_hash(commit))
        with judging if checkout else nullcontext():
            progress = Progress.read(memory().database, job)
            if progress.status == "running" and gave_up:
                give_up(found, progress.answers, gave_up)
            elif progress.status == "running":
                commit = settle(found, checkout, _began(found)["since"], commit)
            elif commit and found.summary.commit != commit and (found.summary.commit or found.outcome == 0):
                raise ConflictError(f"Job {job} has its commit, or ended badly. Later work needs a job of its own.")
            if commit:
                found.committed(commit)
        return _ended(found)

    def why_route(job: JobId) -> Reply:
        """Say why a job got its route: its forecast outcome and cost beside the runner-up's, and the reason."""
        return asdict(memory().why(job))

    def list_lessons(
        skillset: Annotated[str, Field(description="A name from list_skillsets.")],
        page: Annotated[str | None, Field(description="Only those that fit this page.")] = None,
        query: Annotated[str, Field(description="Only those that share a word with this, best first.")] = "",
    ) -> Reply:
        """List the lessons that the team has in use, to answer a question about them.

        Don't call it to prepare for a job: each stage's prompt already has the lessons that it should. A lesson
        applies only where every label of its `context` does. `withheld` counts those that a running job is being
        tried without. You can't add or approve one: a person does, with `bpos lesson`.
        """
        return reading.promoted(memory(), skillset, page, query)

    server = _Server()
    for function in (list_skillsets, start_job, next_stage, report_turn, report_result, why_route, list_lessons):
        server.offer(function, read_only=function in (list_skillsets, next_stage, why_route, list_lessons))
    return server


def _listed(memory: Memory, name: str) -> Reply:
    skillset = memory.skillset(name)
    needed = {each for page in skillset.pages.values() for each in abilities.needed(skillset, page)}
    return {
        "name": name,
        "description": skillset.description,
        "models": abilities.models(skillset),
        "instruments": {each: skillset.instruments[each].description for each in sorted(needed)},
    }


def _began(job: Job) -> dict[str, Any]:
    return dict((job.runner or {}).get("mcp", {}))


def _over_mcp(job: Job) -> Job:
    if is_ours(job.runner) or "mcp" not in (job.runner or {}):
        raise InputError(f"Job {job.id} didn't come in over MCP, so it is another runner's. Call start_job for yours.")
    return job


def _checkout(job: Job, root: Path | None) -> Checkout | None:
    """A job can't escape its tests by being ended somewhere else."""
    if not (stored := _began(job)["checkout"]):
        return None
    if stored["folder"] != str(root):
        raise InputError(f"Job {job.id} works in {stored['folder']}. End it through the `bpos mcp` that runs there.")
    return Checkout(**stored)


def _full_hash(commit: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", commit):
        raise InputError("commit should be a full hash. `git rev-parse HEAD` prints it.")
    return commit


def _ended(job: Job) -> Reply:
    summary = job.summary
    reply = {name: getattr(summary, name) for name in ("status", "outcome", "score", "tests", "gate", "commit")}
    if summary.awaits == "person":
        advice = f"Tell the user why it waits. They decide with `bpos approve {job.id}` or `bpos refuse {job.id}`."
    else:
        advice = "Tell the user how it ended."
    if not summary.commit and summary.outcome != 0:
        advice += " If the work gets committed, call report_result again with `commit`."
    if summary.gate and _began(job)["checkout"]:
        judged = next(entry for entry in job.entries if entry.gate)
        reply["unmet"] = [finding for finding in judged.findings or [] if not finding["met"]]
        reply["test_output"] = (judged.test_output or "")[-2000:] if summary.outcome == 0 else None
    return {"job": job.id, **reply, "reason": summary.gate_reason or summary.reason, "next": advice}
