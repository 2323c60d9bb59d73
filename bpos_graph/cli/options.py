"""Options that several commands share."""

import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import click

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
by = click.option("--by", help="Who says so.  [default: git's user.name]")
pages = click.option("--pages", type=click.Path(path_type=Path), help="The folder of pages.  [default: pages]")


def _pairs(context: click.Context, option: click.Parameter, items: Sequence[str]) -> dict[str, str] | None:
    if wrong := [item for item in items if "=" not in item]:
        raise click.BadParameter(f"{wrong[0]!r} should be KEY=VALUE.")
    return dict(item.split("=", 1) for item in items) or None


context = click.option("--context", multiple=True, metavar="KEY=VALUE", callback=_pairs, help="A label; repeatable.")


def default_pages() -> Path:
    from bpos_graph.settings import settings

    return Path(os.path.relpath(settings().pages))


def person(given: str | None) -> str:
    import getpass

    from bpos_graph.runner.git import git

    return given or git(Path.cwd(), "config", "user.name", ok=(0, 1)) or getpass.getuser()


def local_time(written: str | None, option: str = "--at") -> datetime | None:
    try:
        return datetime.fromisoformat(written).astimezone() if written else None
    except (ValueError, OverflowError):
        raise click.BadParameter(
            f"{written!r} should be like 2027-01-31 or 2027-01-31T09:00.", param_hint=option
        ) from None
