"""The commands that work sprints."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import bpos_graph as bpos
from bpos_graph.cli import exits, options, planning

if TYPE_CHECKING:
    from bpos_graph.sprints.sprint import Sprint

STOPPED = "Stopped. Go on with `bpos resume`."

waiting = click.option(
    "--wait/--no-wait",
    default=None,
    help="Stay for CI and for people's verdicts.  [default: for CI, and on a terminal for people too]",
)


@click.group()
def sprint() -> None:
    """Work a blueprint's sprints, and see where they stand."""


@sprint.command()
@click.argument("blueprint", type=click.Path(path_type=Path), default=planning.FILE)
@click.option("--sprint", "named", metavar="NAME", help="Begin this sprint, though the one before left jobs out.")
@click.option("--review", is_flag=True, default=None, help="Send every job to a person.")
@click.option("--parallel", type=int, help="How many jobs run at once.  [default: 4]")
@click.option("--budget", type=float, metavar="DOLLARS", help="For each sprint.  [default: the sum of its jobs']")
@click.option("--model", metavar="ID", help="Run every stage on this, as `bpos run` does.")
@options.pages
@click.option("--push", is_flag=True, help="Push each sprint's branch.")
@click.option("--pull-request", is_flag=True, help="Push, open a pull request with gh, and watch its checks.")
@click.option("--remote", metavar="NAME", help="[default: origin]")
@click.option("--temporal", metavar="HOST:PORT", help="Run the jobs on `bpos worker`s, through this Temporal server.")
@waiting
@options.as_json
def start(
    blueprint: Path, named: str | None, push: bool, pull_request: bool, wait: bool | None, as_json: bool, **terms: Any
) -> None:
    """Work a blueprint's sprints, or go on with them.

    BLUEPRINT is blueprint.yaml by default. Each sprint ends as commits on a branch, and starts the next. The exit
    code is 0 if all finished, and 3 if not.
    """
    from bpos_graph.sprints import program
    from bpos_graph.sprints.blueprint import Blueprint

    plan = Blueprint.read(blueprint)
    _warn_of_unseen(blueprint, terms["pages"])
    deliver = "pull_request" if pull_request else "push" if push else None
    with bpos.connect() as memory:
        planning.preview(memory, plan, terms, as_json)
        sprints = watched(partial(program.start, memory, plan, sprint=named, deliver=deliver, **terms), wait, as_json)
    raise SystemExit(0 if all(each.status == "finished" for each in sprints) else exits.NEEDS_ATTENTION)


@sprint.command("list")
@options.as_json
def list_sprints(as_json: bool) -> None:
    """List the goals and their sprints, the newest first."""
    from bpos_graph.cli.sprint_views import show_goals
    from bpos_graph.cli.terminal import console, print_json
    from bpos_graph.sprints.reports import goals

    with bpos.connect() as memory:
        found = goals(memory)
    print_json(found) if as_json else show_goals(console(), found)


@sprint.command()
@click.argument("name", metavar="SPRINT")
@options.as_json
def show(name: str, as_json: bool) -> None:
    """Show a sprint's jobs, and its log of commits, pulls and pushes.

    SPRINT is its name, its id or the start of that.
    """
    from bpos_graph.cli.sprint_views import board_view, log_view
    from bpos_graph.cli.terminal import console, print_json
    from bpos_graph.policy.rules import root_of
    from bpos_graph.sprints.board import Board
    from bpos_graph.sprints.program import find
    from bpos_graph.sprints.reports import as_data

    with bpos.connect() as memory:
        found = find(memory, name, root_of(Path.cwd()))
        if as_json:
            print_json(as_data(found))
        else:
            console().print(board_view(found, Board.of(found), {}), "", log_view(found))


def _warn_of_unseen(blueprint: Path, pages: Path | None) -> None:
    from bpos_graph.cli.terminal import a_few, console, text
    from bpos_graph.runner.git import repo_root, unsaved
    from bpos_graph.settings import settings

    own = settings()
    if names := unsaved(repo_root(Path.cwd()), blueprint, pages or own.pages, own.file):
        warning = f"Jobs start from a commit, and don't see your uncommitted {a_few(names)}."
        console(stderr=True).print(text((warning, "yellow")))


def watched(work: "Callable[..., list[Sprint]]", wait: bool | None, as_json: bool) -> "list[Sprint]":
    """Show sprints as they run, and how they ended. A second Ctrl-C leaves at once, which is as safe as a kill."""
    import signal

    from bpos_graph.cli.sprint_views import SprintsLive, advice
    from bpos_graph.cli.terminal import console, print_json, text
    from bpos_graph.sprints.reports import as_data

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, leave)
        screen.print("\nStopping once the turns and tests in flight have ended. Ctrl-C again leaves now.")
        raise KeyboardInterrupt

    def leave(*_: object) -> None:
        screen.show_cursor()
        click.echo(f"\n{STOPPED}", file=sys.__stderr__)
        os._exit(exits.INTERRUPTED)

    def conclude(sprints: "list[Sprint]") -> None:
        if as_json and sprints:
            print_json([as_data(each) for each in sprints])
        for line in dict.fromkeys(advice(sprints)):
            screen.print(text(line))

    wait_for = ["checking"] * (wait is not False) + ["waiting"] * (sys.stdout.isatty() if wait is None else wait)
    screen = console(stderr=as_json)
    live, usual = SprintsLive(screen), signal.signal(signal.SIGINT, interrupt)
    try:
        with live:
            sprints = work(watch=live, wait_for=wait_for)
    except KeyboardInterrupt:
        screen.print(STOPPED)
        raise SystemExit(exits.INTERRUPTED) from None
    except bpos.BposError:
        with suppress(bpos.BposError):
            conclude(list(live.sprints.values()))
        raise
    finally:
        signal.signal(signal.SIGINT, usual)
    conclude(sprints)
    return sprints
