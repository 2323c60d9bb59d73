"""The command that runs read-only Cypher."""

import json
import sys
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, BinaryIO

import click

import bpos_graph as bpos
from bpos_graph.cli import options

if TYPE_CHECKING:
    from bpos_graph.graph.queries import Rows

MOST_ROWS_SHOWN = 500
MOST_CHARACTERS_SHOWN = 100


def _parameters(context: click.Context, option: click.Parameter, items: Sequence[str]) -> dict[str, Any]:
    parameters = {}
    for item in items:
        key, equals, value = item.partition("=")
        try:
            if not equals:
                raise ValueError
            parameters[key.removesuffix(":")] = json.loads(value) if key.endswith(":") else value
        except ValueError:
            raise click.BadParameter(f"{item!r} should be KEY=TEXT, or KEY:=JSON as in limit:=10.") from None
    return parameters


@click.command()
@click.argument("cypher", metavar="[NAME | CYPHER | -]", required=False)
@click.option("--file", "-f", type=click.File("rb"), help="Read the Cypher from a file.")
@click.option(
    *("--param", "-p", "parameters"),
    multiple=True,
    metavar="KEY=TEXT",
    callback=_parameters,
    help="A parameter, or with NAME a column's value to keep; repeatable. KEY:=JSON gives a number or a list.",
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV that is safe to open in a spreadsheet.")
@options.as_json
@click.option("--show", is_flag=True, help="Print a shipped query's Cypher, and don't run it.")
def query(
    cypher: str | None, file: BinaryIO | None, parameters: dict[str, Any], as_csv: bool, as_json: bool, show: bool
) -> None:
    """Run a shipped query, or Cypher that only reads.

    With no argument, list the shipped queries. With -, read the Cypher from standard input.
    """
    from bpos_graph.cli.terminal import harmless, print_json
    from bpos_graph.graph import queries, tables

    if as_csv and as_json:
        raise click.UsageError("Choose one of --csv and --json.")
    if file and cypher is not None:
        raise click.UsageError("Give a query or --file, not both.")
    if file or cypher == "-":
        cypher = _read(file or sys.stdin.buffer)
    if cypher is None and (show or parameters):
        raise click.UsageError("Name a query. `bpos query` lists them.")
    if cypher is None:
        listed = [{"name": each.name, "description": each.description} for each in queries.shipped()]
        rows = queries.Rows(["name", "description"], listed)
    elif show:
        return click.echo(queries.find(cypher).cypher, nl=False)
    else:
        with bpos.connect() as memory:
            rows = queries.read(memory.database, cypher, parameters)
    if as_json:
        return print_json(tables.json_safe(rows))
    if as_csv:
        written = tables.to_csv(rows)
        return click.echo((harmless(written) if sys.stdout.isatty() else written).encode(), nl=False)
    return _show(rows)


def _read(file: BinaryIO) -> str:
    from bpos_graph.memory.arguments import MAX_TEXT

    if len(content := file.read(MAX_TEXT + 1)) > MAX_TEXT:
        raise click.UsageError(f"The query is larger than the limit of {MAX_TEXT:,} bytes. Shorten it.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise click.UsageError("The query isn't UTF-8 text. Save it as UTF-8.") from None


def _show(rows: "Rows") -> None:
    """A table, or a block for each row where a table would be wider than the terminal."""
    from rich.cells import cell_len

    from bpos_graph.cli.terminal import console, plural, text

    screen, shown = console(), rows[:MOST_ROWS_SHOWN]
    lines = [[_cell(column) for column in rows.columns], *([_cell(value) for value in row.values()] for row in shown)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    if shown and screen.is_terminal and sum(widths) + 2 * (len(widths) - 1) > screen.width:
        margin = max(map(len, lines[0]))
        for line in lines[1:]:
            for heading, cell in zip(lines[0], line, strict=True):
                screen.print(text((heading.ljust(margin + 2), "dim"), cell), soft_wrap=True)
            screen.print()
    else:
        numeric = [any(type(row[column]) in (int, float) for row in shown) for column in rows.columns]
        for line in lines:
            gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
            cells = [gap + cell if right else cell + gap for cell, gap, right in zip(line, gaps, numeric, strict=True)]
            screen.print(text(("  ".join(cells).rstrip(), "dim" if line is lines[0] else "")), soft_wrap=True)
    if len(rows) > len(shown):
        click.echo(f"The first {len(shown)} of {plural(len(rows), 'row')}. --csv and --json give them all.", err=True)
    elif not rows:
        click.echo("No rows.", err=True)


def _cell(value: Any) -> str:
    from bpos_graph.cli.terminal import harmless, one_line
    from bpos_graph.graph.tables import as_text

    match value:
        case None:
            return "-"
        case float():
            return f"{value:.2g}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M %Z}".rstrip()
        case list() if value and all(isinstance(item, str) for item in value):
            value = ", ".join(value)
    line = harmless(one_line(as_text(value)))
    return line if len(line) <= MOST_CHARACTERS_SHOWN else line[: MOST_CHARACTERS_SHOWN - 1] + "…"
