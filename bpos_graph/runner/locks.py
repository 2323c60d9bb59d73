"""Let one process at a time run a job or a goal."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from bpos_graph.errors import ConflictError
from bpos_graph.runner.git import common_dir


class BusyError(ConflictError):
    """Another process is at work on it."""


@contextmanager
def alone(repo: Path, name: str, what: str) -> Iterator[Path]:
    """The lock is in the repo, which all who could do the work share. The system lets go however its holder dies."""
    file = common_dir(repo) / "bpos-locks" / f"{name}.lock"
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(file, timeout=0))
        except Timeout:
            raise BusyError(f"{what} is being run by another process. Let it finish.") from None
        yield file
