"""The commands that work on a repo's pages."""

from pathlib import Path

import click

from bpos_graph.cli import options


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), required=False)
@click.option("--claude-code", is_flag=True, help="Also add the MCP server, the hooks and rules to Claude Code.")
@click.option("--model", metavar="ID", help="Add your own agent's model to every page, in existing skillsets too.")
def init(folder: Path | None, claude_code: bool, model: str | None) -> None:
    """Copy the shipped pages into this repo.

    They go in FOLDER, by default `pages`. A skillset that is already there is left as it is, but for --model.
    """
    import os
    import shutil

    from bpos_graph.bridges import hooks_setup
    from bpos_graph.errors import InputError
    from bpos_graph.files import write
    from bpos_graph.paths import SHIPPED
    from bpos_graph.policy.rules import root_of

    planned = hooks_setup.plan(root_of(Path.cwd())) if claude_code else {}
    folder = folder or options.default_pages()
    for skillset in sorted(path.parent for path in (SHIPPED / "pages").glob("*/skillset.md")):
        target = folder / skillset.name
        if target.exists():
            click.echo(f"Kept {target}, which is already there.")
            continue
        try:
            shutil.copytree(skillset, target, copy_function=shutil.copyfile)
        except OSError as error:
            raise InputError(f"{target}: can't be written ({error.strerror}). Name another folder.") from None
        click.echo(f"Wrote {target}.")
    if model is not None:
        _add_model(folder, model)
    for file, text in planned.items():
        write(file, text)
        click.echo(f"Added bpos to {os.path.relpath(file)}.")
    if claude_code:
        if model is None:
            click.echo("An agent gets only routes on its own model. To open them all to it: bpos init --model ID")
        click.echo('For tests to decide its jobs, bpos.toml needs a line such as: test = "pytest -q"')
        click.echo("Commit these files. Next: run `bpos sync`, and restart Claude Code.")
        if not shutil.which("bpos-hook"):
            click.echo("bpos-hook isn't on PATH. Until it is, Claude Code's commands and edits are blocked.", err=True)
        return
    click.echo('Commit the pages with your code. Next: bpos run "OBJECTIVE" --criterion "…" --test "pytest -q"')
    click.echo('For a goal that takes several jobs: bpos plan "GOAL"')


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), required=False)
@click.option("--check", is_flag=True, help="Only check them. This needs no database.")
def sync(folder: Path | None, check: bool) -> None:
    """Check the pages, and store them.

    FOLDER holds one skillset, or a folder for each. It is `pages` by default.
    """
    import bpos_graph as bpos
    from bpos_graph.cli.terminal import harmless, plural
    from bpos_graph.procedure.reading import read_skillsets

    folder = folder or options.default_pages()
    skillsets = read_skillsets(folder)
    if not check:
        with bpos.connect() as memory:
            memory.sync(folder)
    for skillset in skillsets:
        sizes = {"page": len(skillset.pages), "stage": len(skillset.stages), "link": len(skillset.links)}
        counts = ", ".join(plural(size, noun) for noun, size in sizes.items())
        click.echo(harmless(f"{'Checked' if check else 'Synced'} {skillset.name} {skillset.version}: {counts}."))


def _add_model(folder: Path, model: str) -> None:
    from bpos_graph.bridges.mcp.welcome import with_model
    from bpos_graph.files import write

    changes = {file.parent: with_model(file.parent, model) for file in sorted(folder.glob("*/skillset.md"))}
    for skillset, texts in changes.items():
        for file, text in texts.items():
            write(file, text)
        click.echo(f"Added {model} to {skillset}." if texts else f"{skillset} already runs on {model}.")
