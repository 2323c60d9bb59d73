"""Print to a terminal, where what agents and users wrote must stay text."""

import json
import os
import re
import sys
from dataclasses import asdict, is_dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """Control codes are spelt out, so that they can't move the cursor or hide a line of a diff."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    screen = Console(stderr=stderr, highlight=False, markup=False, emoji=False)
    if not screen.is_terminal and "COLUMNS" not in os.environ:
        screen.width = max(screen.width, 120)
    return screen


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def text(*parts: str | tuple[str, str]) -> "Text":
    """A line from pieces, each plain or with a style."""
    from rich.text import Text

    return Text.assemble(*(harmless(p) if isinstance(p, str) else (harmless(p[0]), p[1]) for p in parts))


def diff_colour(line: str) -> str:
    return {"+": "green", "-": "red", "@": "cyan"}.get(line[:1], "")


def table(*headings: str) -> "Table":
    """A heading that starts with `>` is a column of numbers, and one that starts with `~` gives way when narrow."""
    from rich.table import Table

    flexible = any(heading.startswith("~") for heading in headings)
    grid = Table(box=None, pad_edge=False, header_style="dim", show_header=any(headings), expand=flexible)
    for heading in headings:
        grid.add_column(
            heading.lstrip(">~"),
            justify="right" if heading.startswith(">") else "left",
            no_wrap=bool(heading),
            overflow="ellipsis" if heading else "fold",
            ratio=1 if heading.startswith("~") else None,
        )
    return grid


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, default=_plain))


def _plain(value: Any) -> Any:
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value.isoformat()


def figure(value: float | None) -> str:
    """An outcome, a score or a weight."""
    return "-" if value is None else f"{value:.2f}"


def when(at: datetime) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M}"


def one_line(words: str) -> str:
    return " ".join(words[:500].split())


def a_few(names: list[str]) -> str:
    return ", ".join(names[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
