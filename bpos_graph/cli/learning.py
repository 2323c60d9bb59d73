"""The commands that account for what has been learned."""

from dataclasses import asdict

import click

import bpos_graph as bpos
from bpos_graph.cli import exits, options


@click.command()
@click.argument("first", metavar="JOB|SOURCE")
@click.argument("target", required=False)
@click.option("--skillset", metavar="NAME", help="Needed only if several have the link.")
@click.option("--limit", "-n", type=click.IntRange(1), default=10, show_default=True)
@options.as_json
def why(first: str, target: str | None, skillset: str | None, limit: int, as_json: bool) -> None:
    """Say why a job took its route, or what moved a link.

    `why JOB` sets its route against the runner-up, on what was known when it started. `why SOURCE TARGET`
    lists the observations that move that link's weight most today.
    """
    from bpos_graph.cli import link_views
    from bpos_graph.cli.terminal import console, print_json

    with bpos.connect() as memory:
        if target is None:
            explanation = memory.why(memory.find(first).id)
            return print_json(explanation) if as_json else link_views.show_explanation(console(), explanation)
        name = skillset or _skillset_with(memory, first, target)
        influences = memory.influences(name, first, target, limit=limit)
        link = next(link for link in memory.weights(name) if (link.source, link.target) == (first, target))
    data = asdict(link) | {"influences": influences}
    return print_json(data) if as_json else link_views.show_influences(console(), link, influences)


def _skillset_with(memory: "bpos.Memory", source: str, target: str) -> str:
    names = memory.skillsets()
    match [name for name in names if (source, target) in memory.skillset(name).links] or names:
        case [name]:
            return name
        case several if several and (source, target) in memory.skillset(several[0]).links:
            raise bpos.InputError(f"Several skillsets have that link: {', '.join(several)}. Name one with --skillset.")
    raise bpos.NotFoundError(f"No skillset has a link {source} → {target}. `bpos weights` lists them.")


@click.command()
@click.argument("skillset", required=False)
@click.option("--repair", is_flag=True, help="Put back what the ledger gives.")
@options.as_json
def verify(skillset: str | None, repair: bool, as_json: bool) -> None:
    """Rebuild the weights from the ledger, and report any that differ.

    The exit code is 1 if a difference remains.
    """
    from bpos_graph.cli.terminal import harmless, print_json

    with bpos.connect() as memory:
        found = memory.verify(skillset, repair=repair)
    remaining = [each for each in found if not (repair and each.is_repairable)]
    if as_json:
        print_json([asdict(each) | {"repaired": each not in remaining} for each in found])
    else:
        for each in found:
            link = f" {each.source} → {each.target}" if each.source else ""
            click.echo(harmless(f"{each.skillset}{link}: {each.problem}.{'' if each in remaining else ' Repaired.'}"))
        if not found:
            click.echo("Every weight follows from the ledger.")
        elif any(each.is_repairable for each in remaining):
            click.echo("Put them back with `bpos verify --repair`.")
    raise SystemExit(exits.FAILED if remaining else 0)
