"""The command that writes and checks blueprints."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import bpos_graph as bpos
from bpos_graph.cli import exits, options

if TYPE_CHECKING:
    from bpos_graph.sprints.blueprint import Blueprint
    from bpos_graph.sprints.forecasts import Outlook

FILE = "blueprint.yaml"


@click.command()
@click.argument("goal", required=False)
@click.option("--check", is_flag=True, help="Check and forecast the blueprint that is named in place of GOAL.")
@click.option("--output", "-o", type=click.Path(path_type=Path), default=FILE, help=f"[default: {FILE}]")
@click.option("--force", is_flag=True, help="Replace that file if it exists.")
@click.option("--job", metavar="ID", help="Write the blueprint of an earlier planning job, at no cost.")
@click.option("--constraint", "constraints", multiple=True, help="What the plan must keep to; repeatable.")
@click.option("--test", "-t", metavar="COMMAND", help="Every planned job's tests.  [default: bpos.toml's]")
@click.option("--model", metavar="ID", help="Plan on this, as `bpos run` does.")
@click.option("--skillset", metavar="NAME", default="planning", help="[default: planning]")
@options.pages
@click.option("--budget", type=float, metavar="DOLLARS", help="For the planning itself.  [default: 5]")
@click.option("--require", multiple=True, metavar="NAME", help="A page or model that the planner's route must use.")
@click.option("--avoid", multiple=True, metavar="NAME", help="A page or model that it must not.")
@options.as_json
def plan(
    goal: str | None, check: bool, output: Path, force: bool, job: str | None, as_json: bool, **terms: Any
) -> None:
    """Turn a goal into a blueprint, or check one.

    A planning job reads this repo and writes blueprint.yaml: sprints of jobs, with their forecast cost and chance of
    success. Read it, then run `bpos sprint start`. The exit code is 3 if the planner gave no blueprint.
    """
    from bpos_graph.cli.running import watched
    from bpos_graph.runner.git import repo_root
    from bpos_graph.sprints import planning

    repo_root(Path.cwd())
    if bool(job) == (check or goal is not None):
        raise click.UsageError('Give one of: a "GOAL", --check [FILE], or --job ID.')
    if check:
        return _show(Path(goal or output), terms["pages"], terms["model"], as_json, here=True)
    if goal and goal.lower().endswith((".yaml", ".yml")) and len(goal.split()) == 1:
        raise click.UsageError(f"A goal is words. To check that file, run `bpos plan --check {goal}`.")
    claimed = planning.claim(output, force)
    with bpos.connect() as memory:
        if job:
            return deliver(memory.find(job), claimed, as_json)
        result = watched(partial(planning.plan, memory, goal or "", tags=claimed, **terms), as_json)
    raise SystemExit(0 if result.is_accepted else exits.NEEDS_ATTENTION)


def claim_of(result: "bpos.Result") -> dict[str, Any] | None:
    """Where its blueprint goes, if `bpos plan` started this job and it gave one."""
    from bpos_graph.runner.jobs import is_planning

    tags = result.job.tags
    return (
        tags
        if result.is_accepted and is_planning(result.job) and isinstance(tags, dict) and "blueprint" in tags
        else None
    )


def deliver(job: "bpos.Job", claimed: dict[str, Any], as_json: bool) -> None:
    import shlex

    from bpos_graph.cli.terminal import harmless
    from bpos_graph.sprints.planning import save
    from bpos_graph.wording import dollars

    file = Path(os.path.relpath(save(job, claimed)))
    click.echo(harmless(f"\nWrote {file}. The cost of planning was {dollars(job.summary.cost)}.\n"), err=as_json)
    _show(file, Path((job.runner or {})["pages"]), None, as_json, here=False)
    named = "" if str(file) == FILE else f" {shlex.quote(str(file))}"
    click.echo(harmless(f"\nRead and edit it. Then run `bpos sprint start{named}`."), err=as_json)


def preview(memory: "bpos.Memory", blueprint: "Blueprint", terms: dict[str, Any], as_json: bool) -> None:
    """Show a blueprint's forecast, unless its goal has begun."""
    from bpos_graph.cli.plan_views import outlook_view
    from bpos_graph.cli.terminal import console
    from bpos_graph.runner.git import repo_root
    from bpos_graph.sprints.program import goal_of, sprints_of

    if not sprints_of(memory, goal_of(repo_root(Path.cwd()), blueprint)):
        found = _outlook(memory, blueprint, terms["pages"], terms["model"], here=False)
        console(stderr=as_json).print(outlook_view(blueprint, found, terms["model"], terms["budget"]), "")


def _show(file: Path, pages: Path | None, model: str | None, as_json: bool, here: bool) -> None:
    from dataclasses import asdict

    from bpos_graph.cli.plan_views import outlook_view
    from bpos_graph.cli.terminal import console, print_json
    from bpos_graph.sprints.blueprint import Blueprint

    blueprint = Blueprint.read(file)
    with bpos.connect() as memory:
        found = _outlook(memory, blueprint, pages, model, here)
    if as_json:
        print_json({"file": str(file), "planned_by": blueprint.planned_by, "forecast": asdict(found)})
    else:
        console().print(outlook_view(blueprint, found, model))


def _outlook(
    memory: "bpos.Memory", blueprint: "Blueprint", pages: Path | None, model: str | None, here: bool
) -> "Outlook":
    from bpos_graph.runner.git import repo_root
    from bpos_graph.settings import settings
    from bpos_graph.sprints.forecasts import outlook
    from bpos_graph.sprints.readiness import check_jobs

    repo = repo_root(Path.cwd())
    check_jobs(blueprint, memory.sync(pages or settings().pages), repo, model, here)
    return outlook(memory, blueprint, repo)
