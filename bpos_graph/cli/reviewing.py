"""The commands with which a person decides."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

import bpos_graph as bpos
from bpos_graph.cli import options


@click.command()
@options.as_json
def review(as_json: bool) -> None:
    """List the jobs that wait for a person, and why."""
    from bpos_graph.cli import views
    from bpos_graph.cli.terminal import console, one_line, plural, print_json, text

    with bpos.connect() as memory:
        held = [bpos.Result.of(memory.job(job.id)) for job in memory.awaiting("person")]
    if as_json:
        return print_json([views.as_data(result) for result in held])
    screen = console()
    for result in held:
        job = result.summary
        screen.print(text((job.id, "bold"), f"  {one_line(job.objective)}"))
        passed = " Its tests passed." * (job.tests == "passed")
        screen.print(text((f"  Held because {job.gate_reason}.", "yellow"), passed, (f"  {job.repo or ''}", "dim")))
        views.show_failure(screen, result, lines=12)
        for finding in views.unmet(result):
            screen.print(text(f"  Not met: {finding}"))
        screen.print()
    advice = "See one with `bpos show JOB`, then `bpos approve JOB` or `bpos refuse JOB --reason …`."
    return screen.print(f"{plural(len(held), 'job')} held. {advice}" if held else "Nothing waits for a person.")


@click.command()
@click.argument("job")
@click.option("--reason", help="Why.")
@options.by
def approve(job: str, reason: str | None, by: str | None) -> None:
    """Approve a job, and commit its work."""
    from bpos_graph.cli.terminal import harmless
    from bpos_graph.sprints.program import is_in_a_sprint

    with bpos.connect() as memory, _showing_moves(memory, found := memory.find(job)):
        result = bpos.approve(memory, found.id, options.person(by), reason)
        ending = f" and committed it. Take it with `git merge {result.branch}`" if result.branch else ""
        if result.summary.verdict == "refused":
            ending = ", but another person's refusal stands, so it isn't committed"
        elif found.runner and not result.diff:
            ending = ". It changed nothing, so there is no commit"
        elif is_in_a_sprint(memory, found.id):
            ending = ". Go on with its sprint with `bpos resume`"
        click.echo(harmless(f"Approved {found.id}{ending}."))
        if result.summary.outcome == 0 and result.summary.verdict == "approved":
            click.echo("Its work is unfinished or fails its checks, so its outcome stays 0.")


@click.command()
@click.argument("job")
@click.option("--reason", required=True, help="What is wrong with it.")
@options.by
def refuse(job: str, reason: str, by: str | None) -> None:
    """Refuse a job. Its outcome becomes 0."""
    from bpos_graph.cli.terminal import harmless
    from bpos_graph.sprints.program import is_in_a_sprint

    with bpos.connect() as memory, _showing_moves(memory, found := memory.find(job)):
        if not reason.strip():
            raise bpos.InputError("--reason is empty. Say what is wrong with the job.")
        if found.runner and found.status == "running":
            raise bpos.ConflictError(f"Job {found.id} hasn't finished. To give it up, run `bpos abandon {found.id}`.")
        refusal = found.refuse(options.person(by), reason)
        click.echo(harmless(f"Refused {found.id}. Undo with `bpos retract {refusal.id}`."))
        if commit := found.summary.commit:
            click.echo(harmless(f"Its commit {commit[:12]} stays in git. Revert it if it was merged."))
        elif is_in_a_sprint(memory, found.id):
            click.echo("Go on with its sprint with `bpos resume`.")


@click.command()
@click.argument("observation")
@click.option("--reason", help="Why.")
@options.by
def retract(observation: str, reason: str | None, by: str | None) -> None:
    """Take back a verdict or a score. `bpos show JOB` lists them."""
    from bpos_graph.cli.terminal import figure, harmless

    with bpos.connect() as memory:
        job = memory.job(memory.retract(observation, options.person(by), reason).job)
        outcome = "no outcome" if job.outcome is None else f"the outcome {figure(job.outcome)}"
        click.echo(harmless(f"Retracted {observation}. Job {job.id} now has {outcome}."))
        if job.summary.awaits == "runner":
            click.echo(harmless(f"Finish it with `bpos resume {job.id}`."))


@contextmanager
def _showing_moves(memory: "bpos.Memory", job: "bpos.Job") -> Iterator[None]:
    from bpos_graph.cli.link_views import show_moves
    from bpos_graph.cli.terminal import console
    from bpos_graph.memory.result import moves

    before = memory.weights(job.skillset)
    yield
    show_moves(console(), moves(job, before, memory.weights(job.skillset)))
