"""The commands that work on a repo's pages."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), required=False)
def init(folder: Path | None) -> None:
    """Copy the shipped pages into this repo.

    They go in FOLDER, by default `pages`. A skillset that is already there is left as it is.
    """
    import shutil

    from bpos_graph.errors import InputError
    from bpos_graph.paths import SHIPPED

    folder = folder or _default_folder()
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
    click.echo('Commit the pages with your code. Next: bpos run "OBJECTIVE" --criterion "…" --test "pytest -q"')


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

    folder = folder or _default_folder()
    skillsets = read_skillsets(folder)
    if not check:
        with bpos.connect() as memory:
            memory.sync(folder)
    for skillset in skillsets:
        sizes = {"page": len(skillset.pages), "stage": len(skillset.stages), "link": len(skillset.links)}
        counts = ", ".join(plural(size, noun) for noun, size in sizes.items())
        click.echo(harmless(f"{'Checked' if check else 'Synced'} {skillset.name} {skillset.version}: {counts}."))


def _default_folder() -> Path:
    import os

    from bpos_graph.settings import settings

    return Path(os.path.relpath(settings().pages))
