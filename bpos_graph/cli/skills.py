"""The commands that bring skills in, and write them out."""

from collections import Counter
from pathlib import Path

import click

from bpos_graph.cli import exits, options

_PATH = click.Path(path_type=Path)


@click.command("skills")
@click.argument("path", type=_PATH)
@click.option("--into", type=_PATH, metavar="FOLDER", help="The folder of skillsets.  [default: pages]")
@options.as_json
def import_skills(path: Path, into: Path | None, as_json: bool) -> None:
    """Turn each SKILL.md into a skillset.

    PATH is a file, a skill's folder or any tree. Run it again to bring in what has changed; your edits are kept.
    """
    from bpos_graph.bridges.skills import importing
    from bpos_graph.cli.terminal import harmless, print_json

    into, results = into or options.default_pages(), []
    for result in importing.import_skills(path, into):
        results.append(result)
        if not as_json and result.status != "unchanged":
            done = [f"{result.status.capitalize()} {result.skillset} from {result.source}."] if result.skillset else []
            click.echo(harmless("\n  ".join(done + result.notes)), err=not done)
    counts = Counter(result.status for result in results)
    if as_json:
        print_json(results)
    else:
        advice = f" Next: bpos sync {into}" if counts["imported"] or counts["updated"] else ""
        click.echo(f"{', '.join(f'{count:,} {status}' for status, count in counts.items())}.{advice}")
    raise SystemExit(exits.FAILED if counts["failed"] else 0)


@click.command("skill")
@click.argument("skillset")
@click.option("--into", type=_PATH, metavar="FOLDER", default="skills", show_default=True, help="The folder of skills.")
@click.option("--pages", type=_PATH, metavar="FOLDER", help="The folder of skillsets.  [default: pages]")
@options.context
@options.as_json
def export_skill(skillset: str, into: Path, pages: Path | None, context: dict[str, str] | None, as_json: bool) -> None:
    """Write today's best route as a SKILL.md, with the evidence for it."""
    import bpos_graph as bpos
    from bpos_graph.bridges.skills import exporting
    from bpos_graph.cli.terminal import harmless, print_json

    with bpos.connect() as memory:
        done = exporting.export_skill(memory, skillset, into, pages or options.default_pages(), context)
    if as_json:
        print_json(done._asdict() | {"path": str(done.path)})
    else:
        click.echo(harmless("\n  ".join([f"Wrote {done.path}: {' → '.join(done.route)}", *done.evidence, *done.notes])))
