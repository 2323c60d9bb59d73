"""Progress of slow work, on stderr, so that stdout stays a command's result."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def downloading(what: str, size: int) -> Iterator[Callable[[int], None]]:
    """Announce a download of `size` bytes, and give a function that moves its bar by so many."""
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn, TransferSpeedColumn

    say(f"Downloading {what} ({size / 1e6:,.1f} MB)")
    columns = BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        yield partial(bar.advance, bar.add_task(what, total=size))
