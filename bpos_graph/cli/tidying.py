"""The command that clears away what jobs and sprints have left."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import bpos_graph as bpos
from bpos_graph.cli import options

if TYPE_CHECKING:
    from bpos_graph.sprints.tidying import Leftover

HEADINGS = {"removed": "Removed", "removable": "Can be removed", "stays": "Stays"}


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Remove what can be removed, without asking.")
@options.as_json
def tidy(yes: bool, as_json: bool) -> None:
    """List leftover worktrees, merged branches and abandoned jobs.

    They are removed only with --yes, or if you agree at a terminal. Work that isn't merged or isn't bpos's stays,
    and so do the graph's records and every remote.
    """
    from bpos_graph.cli.terminal import is_interactive, plural, print_json
    from bpos_graph.runner.git import repo_root
    from bpos_graph.sprints import tidying

    repo = repo_root(Path.cwd())
    with bpos.connect() as memory:
        found = tidying.tidy(memory, repo)
        removable = [each for each in found if each.state == "removable"]
        if yes and removable:
            found = tidying.tidy(memory, repo, remove=removable)
        print_json(found) if as_json else _show(found)
        if yes or as_json or not removable:
            return
        if not is_interactive():
            click.echo("Nothing was removed. To do that, run `bpos tidy --yes`.")
        elif click.confirm(f"Remove {plural(len(removable), 'leftover')}?"):
            _show([each for each in tidying.tidy(memory, repo, remove=removable) if each not in found])


def _show(found: "list[Leftover]") -> None:
    from bpos_graph.cli.terminal import console, text

    screen = console()
    if not found:
        screen.print("There is nothing to tidy.")
    for state, heading in HEADINGS.items():
        if those := [each for each in found if each.state == state]:
            screen.print(text((heading, "bold")))
        for each in those:
            # Wrapping would break the paths and commands that are there to be copied.
            screen.print(text(f"  {each.kind:<8}  {each.name}\n", (f"{'':12}{each.why}", "dim")), soft_wrap=True)
