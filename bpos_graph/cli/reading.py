"""The commands that show what the memory holds."""

import click

import bpos_graph as bpos
from bpos_graph.cli import options


@click.command()
@click.option("--skillset", metavar="NAME")
@click.option("--status", type=click.Choice(["running", "finished", "failed", "abandoned"]))
@click.option("--tag")
@click.option("--limit", "-n", type=click.IntRange(1), default=20, show_default=True)
@options.as_json
def jobs(skillset: str | None, status: str | None, tag: str | None, limit: int, as_json: bool) -> None:
    """List jobs, the newest first."""
    from bpos_graph.cli.terminal import console, print_json

    with bpos.connect() as memory:
        found = memory.jobs(skillset, status=status, tag=tag, limit=limit)
    if as_json:
        print_json(found)
    elif found:
        from bpos_graph.cli.views import show_jobs

        show_jobs(console(), found)
    else:
        click.echo("No job matches." if skillset or status or tag else "No jobs yet. Start one with `bpos run`.")


@click.command()
@click.argument("job")
@click.option("--full", is_flag=True, help="With each turn's prompt, reasoning and reply.")
@options.as_json
def show(job: str, full: bool, as_json: bool) -> None:
    """Show a job: its route, lessons, turns, diff and outcome.

    JOB is its id, or the start of it.
    """
    from bpos_graph.cli import views
    from bpos_graph.cli.terminal import console, print_json
    from bpos_graph.memory.recall import used_by_stage

    with bpos.connect() as memory:
        found = memory.find(job)
        result, turns, observations = bpos.Result.of(found), found.turns, found.observations
        lessons = used_by_stage(memory.database, found.id)
        if as_json:
            more = {"lessons": lessons, "turns": turns, "observations": observations}
            return print_json(views.as_data(result) | more)
        screen = console()
        views.show_start(screen, found)
        views.show_turns(screen, turns, lessons, full)
        views.show_result(screen, result)
        return views.show_observations(screen, observations)


@click.command()
@click.argument("skillset", required=False)
@click.option("--at", metavar="TIME", help="As of a date or time, such as 2027-01-31. Local unless it names a zone.")
@options.context
@options.as_json
def weights(skillset: str | None, at: str | None, context: dict[str, str] | None, as_json: bool) -> None:
    """Show each link's weight and share.

    Weight is how well work through a link has ended, and on how much recent evidence. Share is the chance that
    the next job at its source takes it.
    """
    from dataclasses import asdict

    from bpos_graph.cli.link_views import show_weights
    from bpos_graph.cli.terminal import console, print_json, text

    with bpos.connect() as memory:
        names = [skillset] if skillset else memory.skillsets()
        links = {name: memory.weights(name, at=options.local_time(at), context=context) for name in names}
    if as_json:
        return print_json([{"skillset": name, **asdict(link)} for name in names for link in links[name]])
    screen = console()
    for name in names:
        screen.print(text("\n" * (name != names[0]), (name, "bold underline")))
        show_weights(screen, links[name])
    return None if names else screen.print("No skillsets yet. Run `bpos init`, then `bpos sync`.")
