"""The command that proposes changes to the pages, and takes a person's word on them."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import bpos_graph as bpos
from bpos_graph.cli import options

if TYPE_CHECKING:
    from bpos_graph.lessons.proposals import Proposal

NOTHING = (
    "There is nothing to go on: no page asked about has a promoted lesson, or a failure with a reason, that no "
    "proposal has answered. No model was asked. `bpos lesson draw` and `bpos lesson add --page` make lessons."
)


@click.command()
@click.argument("skillset", required=False)
@click.argument("page", required=False)
@click.option("--list", "listing", is_flag=True, help="List the proposals.")
@click.option("--show", metavar="ID", help="Show one with its evidence.")
@click.option("--diff", metavar="ID", help="Print only its diff, for `git apply`.")
@click.option("--accept", metavar="ID", help="Write it into the pages, and sync them.")
@click.option("--reject", metavar="ID", help="Turn it down.")
@click.option("--model", metavar="ID", help="Propose on this, as `bpos run` does.")
@options.pages
@options.by
@options.as_json
def propose(
    skillset: str | None,
    page: str | None,
    listing: bool,
    model: str | None,
    pages: Path | None,
    by: str | None,
    as_json: bool,
    **ids: str | None,
) -> None:
    """Propose a better page, from its lessons and failures.

    With no PAGE, it is the one with the most to mend. Nothing changes until you accept. The revised page then enters
    beside the old one, and outcomes decide between them.
    """
    from bpos_graph.cli.terminal import print_json
    from bpos_graph.lessons import proposals
    from bpos_graph.settings import settings

    asked = [(verb, id) for verb, id in ids.items() if id is not None]
    if len(asked) + (listing or skillset is not None) > 1 or (listing and page):
        raise click.UsageError("Give one of: [SKILLSET [PAGE]], --list [SKILLSET], --show, --diff, --accept, --reject.")
    pages = pages or settings().pages
    with bpos.connect() as memory:
        match asked:
            case [("diff", id)]:
                click.echo(_printable(proposals.get(memory, id).diff or ""), nl=False)
                return
            case [("show", id)]:
                found = [proposals.get(memory, id)]
            case [("accept", id)]:
                found = [proposals.accept(memory, id, options.person(by), pages)]
            case [(_, id)]:
                found = [proposals.reject(memory, id, options.person(by))]
            case _ if listing:
                found = proposals.listed(memory, skillset and memory.skillset(skillset).name)
            case _:
                found = _next(memory, skillset, page, pages, model)
        if as_json:
            print_json(found)
        elif listing:
            _list(found)
        elif not found:
            click.echo(NOTHING)
        else:
            for proposal in found:
                _show(memory, proposal, is_whole=proposal.status == "open" or ids["show"] is not None)


def _next(
    memory: "bpos.Memory", skillset: str | None, page: str | None, pages: Path, model: str | None
) -> list["Proposal"]:
    """Those accepted elsewhere are written first, and then nothing more is proposed."""
    from bpos_graph.lessons import proposals, proposing
    from bpos_graph.procedure.reading import skillset_folders

    here = [folder.name for folder in skillset_folders(pages.absolute())]
    accepted = reversed(proposals.listed(memory, skillset, "accepted"))
    if waiting := [each for each in accepted if not each.written_at and each.skillset in here]:
        return [proposals.write(memory, each, pages) for each in waiting]
    made = proposing.propose(memory, skillset, page, pages=pages, model=model)
    return [made] if made else []


def _printable(diff: str) -> str | bytes:
    import sys

    from bpos_graph.cli.terminal import harmless

    return harmless(diff) if sys.stdout.isatty() else diff.encode()


def _change(proposal: "Proposal") -> str:
    if proposal.kind == "link":
        return f"a link from {proposal.page} to {proposal.target}"
    return f"{proposal.target}.md beside {proposal.page}.md"


def _list(found: list["Proposal"]) -> None:
    from bpos_graph.cli.terminal import console, one_line, table, text, when

    grid = table("Proposal", "Made", "Skillset", "Status", "Adds", "~Reason")
    for each in found:
        status = "accepted, unwritten" if each.status == "accepted" and not each.written_at else each.status
        cells = each.id[:8], when(each.at), each.skillset, status, _change(each), one_line(each.reason or "")
        grid.add_row(*map(text, cells))
    console().print(grid if found else "There are no proposals. `bpos propose` makes one.")


def _show(memory: "bpos.Memory", proposal: "Proposal", is_whole: bool) -> None:
    from bpos_graph.cli.terminal import console, text
    from bpos_graph.lessons.proposals import UNWRITTEN

    id, screen = proposal.id[:8], console()
    lines = [(f"Proposal {id} for {proposal.skillset}: {_change(proposal)}.", "bold")]
    lines += _case(memory, proposal) if is_whole else []
    if proposal.status == "open":
        ending = f"Nothing has changed yet. Run `bpos propose --accept {id}`, or `bpos propose --reject {id}`."
    elif proposal.status == "rejected":
        ending = f"Rejected by {proposal.decided_by}."
    elif not proposal.written_at:
        ending = f"Accepted by {proposal.decided_by}. {UNWRITTEN}"
    else:
        ending = f"Accepted by {proposal.decided_by}, written and synced. Commit the pages."
        ending += " `bpos doctor` says when one of the two has clearly lost." * (proposal.kind == "page")
    for line in [*lines, (ending, "")]:
        screen.print(text(line), soft_wrap=True)


def _case(memory: "bpos.Memory", proposal: "Proposal") -> list[tuple[str, str]]:
    from bpos_graph.cli.terminal import diff_colour, one_line
    from bpos_graph.memory import lessons
    from bpos_graph.wording import dollars

    lines = [(proposal.reason or "", ""), ("", ""), ("Evidence", "bold")]
    for it in (lessons.get(memory, id) for id in proposal.lessons):
        since = f"  (since {it.status})" * (it.status != "promoted")
        lines.append((f"  lesson {it.id[:8]}  {one_line(it.text)}{since}", ""))
    for job in map(memory.job, proposal.jobs):
        why = next((each.reason for each in reversed(job.observations) if each.standing and each.reason), "")
        lines.append((f"  job    {job.id[:8]}  {one_line(job.objective)[:80]}{why and ': '}{one_line(why)}", ""))
    if proposal.drawn_by:
        cost = dollars(memory.job(proposal.drawn_by).summary.cost)
        lines.append((f"  Written by job {proposal.drawn_by[:8]}, whose cost was {cost}.", "dim"))
    diff = (proposal.diff or "").replace("\r\n", "\n").split("\n")
    return [*lines, ("", ""), *((line, diff_colour(line)) for line in diff)]
