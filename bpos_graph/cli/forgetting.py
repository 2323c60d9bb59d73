"""The command that removes text from the graph."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

import bpos_graph as bpos
from bpos_graph.cli import options

if TYPE_CHECKING:
    from bpos_graph.memory.forgetting import Forgotten

MOST_LISTED = 10


@click.command()
@click.argument("jobs", nargs=-1, metavar="[JOB]...")
@click.option("--before", metavar="DATE", help="Forget the text of every turn older than this, in place of jobs.")
@click.option("--skillset", help="With --before: only this skillset's turns.")
@click.option("--yes", "-y", is_flag=True, help="Remove it without asking.")
@options.as_json
def forget(jobs: tuple[str, ...], before: str | None, skillset: str | None, yes: bool, as_json: bool) -> None:
    """Remove a job's text, or old turns' text, wherever it went.

    It shows what it would remove, and does so only with --yes, or if you agree at a terminal. That can't be undone.
    Counts, costs and weights stay.
    """
    from bpos_graph.cli.terminal import is_interactive, print_json

    if bool(jobs) == bool(before) or (skillset and not before):
        raise click.UsageError("Name jobs, or give --before DATE, which --skillset may narrow.")
    date = options.local_time(before, "--before")
    with bpos.connect() as memory:
        ids = [memory.find(job).id for job in jobs]
        found = memory.forget(ids, before=date, skillset=skillset, dry_run=not yes)
        if as_json:
            return print_json({"removed": yes, **asdict(found)})
        pages = _pages_from(memory, found)
        _show(memory, found, pages, "Forgot" if yes else "Would forget")
        if found.is_empty:
            return None
        if not yes:
            if not is_interactive():
                raise click.ClickException("Nothing was removed. To do that, add --yes.")
            click.confirm("Forget this? It can't be undone.", abort=True)
            memory.forget(ids, before=date, skillset=skillset)
        gone = "Apart from what stays, it" if pages or found.shared or found.running else "It"
        click.echo(
            f"{gone} is gone from the graph. Neo4j's files, git and backups may still hold it: see docs/forgetting.md."
        )
    return None


def _pages_from(memory: "bpos.Memory", found: "Forgotten") -> list[str]:
    from bpos_graph.lessons import proposals

    cited = [proposals.get(memory, id) for id in found.proposals]
    return [f"{each.skillset}/{each.target}.md" for each in cited if each.kind == "page" and each.written_at]


def _show(memory: "bpos.Memory", found: "Forgotten", pages: list[str], heading: str) -> None:
    from bpos_graph.cli.terminal import console, one_line, plural, text
    from bpos_graph.memory import lessons
    from bpos_graph.memory.forgotten import TEXT

    screen = console()

    def line(count: int, noun: str, rest: str = "", ids: list[str] | None = None) -> None:
        if count:
            screen.print(text(f"  {plural(count, noun)}{rest}"))
        for id in (ids or [])[:MOST_LISTED]:
            words = memory.job(id).objective if noun.endswith("job") else ""
            words = one_line(lessons.get(memory, id).text if noun == "lesson" else words)[:70]
            screen.print(text(f"    {id}", (f"  {words}" * (words not in ("", TEXT)), "dim")))
        if ids and count > MOST_LISTED:
            screen.print(f"    and {count - MOST_LISTED:,} more, which --json lists")

    screen.print(text(("There is nothing to forget." if found.is_empty else heading, "bold")))
    line(len(found.jobs), "job", ": the contract, reasons, diffs, test output and findings", found.jobs)
    line(len(found.quoting), "other job", " that got this text, forgotten whole", found.quoting)
    line(found.turns, "turn", ": the prompts, replies, reasoning and tool calls")
    line(len(found.lessons), "lesson", " drawn from it", found.lessons)
    line(found.prompts, "later prompt", " with such a lesson")
    line(len(found.proposals), "proposal", " drawn from it", found.proposals)
    line(len(found.sprints), "sprint", ": its part of the plan and log", found.sprints)
    if pages or found.shared or found.running:
        screen.print(text(("Stays", "bold")))
    line(len(pages), "page", " from such a proposal, which may repeat the text, and the prompts made from it", pages)
    line(found.shared, "long prompt", " that other turns share word for word")
    line(len(found.running), "running job", " with old turns", found.running)
