"""Write the database to a file, and put one in its place, with Neo4j's dump and load. The caller holds the lock."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from bpos_graph.errors import BposError, InputError, SetupError
from bpos_graph.graph.database import Database
from bpos_graph.graph.embedded import launch, process
from bpos_graph.graph.embedded.folder import Folder


def dump(folder: Folder, file: Path) -> None:
    with TemporaryDirectory(prefix=".bpos-backup-", dir=file.parent) as staging, _stopped(folder):
        command = "database", "dump", "neo4j", f"--to-path={staging}"
        if not launch.admin(folder, *command):
            # Neo4j dumps no store that it was killed on, until a start has replayed the log.
            launch.start(folder)
            process.halt(folder)
            if not launch.admin(folder, *command):
                raise SetupError(f"No backup was written: {launch.cause(folder)}. Correct that, and try again.")
        written = Path(staging, "neo4j.dump")
        written.chmod(0o600)
        with written.open("rb+") as whole:
            os.fsync(whole.fileno())
        written.replace(file)


def load(folder: Folder, file: Path) -> Path | None:
    """Gives where the former data is now. It isn't touched until a server has started on the file's."""
    with _scratch(folder) as trial:
        if folder.password.exists():
            shutil.copy(folder.password, trial.password)
        launch.prepare(trial)
        trial.unfinished.unlink()
        (link := trial.root / "neo4j.dump").symlink_to(file)
        if not launch.admin(trial, "database", "load", "neo4j", f"--from-path={trial.root}"):
            raise _unusable(file, launch.cause(trial).replace(str(link), file.name))
        if not _opens(trial):
            raise _unusable(file, "its database doesn't open")
        aside = folder.root / f"data-before-{datetime.now(UTC):%Y%m%dT%H%M%SZ}" if folder.data.exists() else None
        with _stopped(folder):
            # A process that is still connected has learned from the former ledger, and mustn't weigh this one.
            folder.port.unlink(missing_ok=True)
            folder.unfinished.unlink(missing_ok=True)
            trial.password.replace(folder.password)
            if aside:
                folder.data.rename(aside)
            trial.data.rename(folder.data)
    return aside


def _opens(trial: Folder) -> bool:
    """A server listens even when its database has failed to open."""
    address = trial.address(launch.start(trial))
    try:
        with closing(Database(address)) as database:
            return bool(database.run("schema_version"))
    except BposError:
        return False
    finally:
        process.halt(trial)


def _unusable(file: Path, cause: str) -> InputError:
    return InputError(f"{file} can't be restored: {cause}. Nothing was changed. Give a whole file from `bpos backup`.")


@contextmanager
def _stopped(folder: Folder) -> Iterator[None]:
    was_running = process.halt(folder)
    try:
        yield
    finally:
        if was_running:
            launch.start(folder)


@contextmanager
def _scratch(folder: Folder) -> Iterator[Folder]:
    """Always in the same place, so that what a killed restore left is cleared by the next."""
    trial = Folder(folder.root / "restoring")

    def clear() -> None:
        process.halt(trial)
        shutil.rmtree(trial.root.parent, ignore_errors=True)

    clear()
    trial.root.mkdir(parents=True)
    try:
        yield trial
    finally:
        clear()
