"""The commands that bring in runs, and move a whole memory."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

import bpos_graph as bpos
from bpos_graph.cli import exits, options

if TYPE_CHECKING:
    from bpos_graph.memory.bulk import Report, Written


@click.command("runs")
@click.argument("path", type=Path)
@click.option("--skillset", help="The skillset that the runs followed.  [default: imported]")
@click.option("--route", metavar="STAGE,STAGE", help="The route that they took in it.")
@options.context
@options.as_json
def import_runs(
    path: Path, skillset: str | None, route: str | None, context: dict[str, str] | None, as_json: bool
) -> None:
    """Import message logs and Claude Code transcripts, from a file or a folder."""
    from bpos_graph.bridges import runs

    stages = route.replace(",", " ").split() if route else None
    with bpos.connect() as memory:
        _importing(
            lambda report: runs.import_runs(
                memory, path, skillset=skillset, route=stages, context=context, report=report
            ),
            as_json,
        )


@click.command("ledger")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--resumable", is_flag=True, help="Let its jobs and sprints be resumed here. For your own files only.")
@options.as_json
def import_ledger(file: Path, resumable: bool, as_json: bool) -> None:
    """Add a memory that `bpos export ledger` wrote."""
    from bpos_graph.bridges import ledger

    with bpos.connect() as memory:
        _importing(lambda report: ledger.import_ledger(memory, file, resumable=resumable, report=report), as_json)


@click.command("ledger")
@click.argument("file", default="-", type=click.Path(dir_okay=False, allow_dash=True))
def export_ledger(file: str) -> None:
    """Write the whole memory as JSON Lines, to FILE or standard output."""
    from bpos_graph.bridges import ledger

    try:
        with bpos.connect() as memory:
            if file == "-":
                kinds = ledger.export_ledger(memory, sys.stdout)
            else:
                # An export that fails mustn't cost the one before it.
                with (partial := Path(f"{file}.part")).open("w", encoding="ascii") as out:
                    kinds = ledger.export_ledger(memory, out)
                partial.replace(file)
    except OSError as error:
        raise bpos.InputError(f"{file} can't be written: {error.strerror}.") from None
    counts = f"skillsets: {kinds['skillset']:,}, jobs: {kinds['job']:,}, entries: {kinds['entry']:,}"
    click.echo(f"Exported {counts}, goals: {kinds['goal']:,}, lessons: {kinds['lesson']:,}.", err=True)


def _importing(work: "Callable[[Report], Written]", as_json: bool) -> None:
    from dataclasses import asdict

    from bpos_graph.cli.terminal import harmless, plural, print_json

    problems = 0

    def report(problem: str) -> None:
        nonlocal problems
        problems += 1
        click.echo(harmless(problem), err=True)

    written = work(report)
    if as_json:
        print_json(asdict(written) | {"problems": problems})
    else:
        entries = f"{written.entries:,} {'entry' if written.entries == 1 else 'entries'} on the ledger"
        added = f"Added {plural(written.jobs, 'job')}, {plural(written.turns, 'turn')} and {entries}."
        completed = f" Brought {plural(written.completed, 'turn')} up to date." * bool(written.completed)
        click.echo(added + completed + f" {plural(problems, 'problem')}: see above." * bool(problems))
    raise SystemExit(exits.FAILED if problems else 0)
