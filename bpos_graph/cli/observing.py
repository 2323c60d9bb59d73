"""The command with which CI, or a person, says what became of a job."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import bpos_graph as bpos
from bpos_graph.cli import options

if TYPE_CHECKING:
    from bpos_graph.bridges.outcomes import Change

DEEPEN = "This clone lacks some of the history, so jobs may be missed. Fetch it all, as with `git fetch --unshallow`."


@click.command("observe")
@click.argument("job", required=False)
@click.option("--commit", metavar="REV", help="A commit, a merge or a range A..B, in place of JOB.  [default: HEAD]")
@click.option("--tests", type=click.Choice(["passed", "failed"]), help="How the tests went.")
@click.option("--score", type=float, help="From 0 to 1.")
@click.option("--compiled/--not-compiled", default=None, help="Whether it built.")
@click.option("--reverts", is_flag=True, help="Count reverts in the history of --commit against their jobs.")
@click.option("--url", envvar="BPOS_URL", show_envvar=True, help="Report to this service, with BPOS_TOKEN.")
@options.by
@options.as_json
def observe(
    job: str | None, commit: str | None, reverts: bool, url: str | None, by: str | None, as_json: bool, **result: Any
) -> None:
    """Record a late result against a job or a commit, or find reverted jobs."""
    from bpos_graph.bridges import commits, outcomes, remote
    from bpos_graph.bridges.reports import Report
    from bpos_graph.bridges.reverts import find_reverts
    from bpos_graph.cli.terminal import print_json
    from bpos_graph.runner.git import repo_root

    if reverts and (job is not None or any(value is not None for value in result.values())):
        raise click.UsageError("--reverts takes no job or result. Record those in a command of their own.")
    if not reverts and result["tests"] is None and result["score"] is None and result["compiled"] is not False:
        raise click.UsageError("Give --tests, --score or --not-compiled; or --reverts.")
    if job is not None and commit is not None:
        raise click.UsageError("Give a job or --commit, not both.")
    if url and by:
        raise click.UsageError("The service signs with the token's name. Leave out --by.")

    if reverts:
        repo = repo_root(Path.cwd())
        report, is_whole = Report(reverts=find_reverts(repo, commit or "HEAD")), not commits.is_shallow(repo)
    elif job is not None:
        report, is_whole = Report(job=job, **result), True
    else:
        work, is_whole = commits.find_work(Path.cwd(), commit or "HEAD")
        report = Report(work=work, **result)
    if not is_whole:
        click.echo(DEEPEN, err=True)

    if url:
        changes = remote.send(url, os.environ.get("BPOS_TOKEN", "").strip(), report)
    else:
        with bpos.connect() as memory:
            changes = outcomes.apply(memory, report, options.person(by))
    if as_json:
        return print_json(changes)
    if not changes:
        click.echo("No job was reverted." if reverts else "No job has its work there, so nothing was recorded.")
    for change in changes:
        _show(change)
    return None


def _show(change: "Change") -> None:
    from bpos_graph.cli.link_views import show_moves
    from bpos_graph.cli.terminal import console, figure, harmless

    said = [f"{each.reason or 'Recorded'}." for each in change.added] or [change.obstacle or "Nothing new."]
    outcome = "It has no outcome." if change.outcome is None else f"Its outcome is {figure(change.outcome)}."
    undo = [f"Undo with `bpos retract {each.id}`." for each in change.added if each.standing]
    click.echo(harmless(" ".join([f"Job {change.job}:", *said, outcome, *undo])))
    show_moves(console(), change.moves)
