"""Neo4j's jars: pinned by hash, fetched once, and shared by every home."""

import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from platformdirs import user_cache_path

from bpos_graph.errors import SetupError, UnavailableError
from bpos_graph.paths import SHIPPED
from bpos_graph.progress import downloading

PINS = SHIPPED / "services/neo4j/jars.txt"
MIRROR = "BPOS_MAVEN_MIRROR"


class Jar(NamedTuple):
    sha256: str
    size: int
    group: str
    name: str
    version: str
    classifier: str = ""

    @property
    def filename(self) -> str:
        return "-".join(filter(None, [self.group, self.name, self.version, self.classifier])) + ".jar"

    def matches(self, file: Path) -> bool:
        return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == self.sha256


def pinned() -> list[Jar]:
    lines = map(str.split, PINS.read_text().splitlines())
    return [Jar(sha256, int(size), *coordinates.split(":")) for sha256, size, coordinates in lines]


def cache() -> Path:
    """Named after the pins, since all that it holds goes on the class path."""
    return user_cache_path("bpos") / f"neo4j-{hashlib.sha256(PINS.read_bytes()).hexdigest()[:12]}"


def fetch(jars: list[Jar], folder: Path) -> Path:
    """Make `folder` hold every jar intact, downloading only those that it lacks."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if missing := [jar for jar in jars if not jar.matches(folder / jar.filename)]:
            _download_all(missing, folder)
    return folder


def _download_all(jars: list[Jar], folder: Path) -> None:
    # jgo writes in place and trusts what it finds, so it never gets to see an earlier attempt's files.
    staging = folder / "staging"
    shutil.rmtree(staging, ignore_errors=True)
    pool = ThreadPoolExecutor(8)
    try:
        with downloading("Neo4j", sum(jar.size for jar in jars)) as advance:
            for done in as_completed(pool.submit(_download, jar, staging, folder) for jar in jars):
                advance(done.result().size)
    finally:
        pool.shutdown(cancel_futures=True)
        shutil.rmtree(staging, ignore_errors=True)


def _download(jar: Jar, staging: Path, folder: Path) -> Jar:
    from jgo.maven import MavenContext

    mirror = os.environ.get(MIRROR, "").rstrip("/")
    maven = MavenContext(repo_cache=staging, remote_repos={"mirror": mirror} if mirror else None, timeout=30)
    try:
        file = maven.project(jar.group, jar.name).at_version(jar.version).artifact(jar.classifier).resolve()
    except (OSError, RuntimeError) as error:
        cause = str(error).replace(mirror, MIRROR) if mirror else error  # A mirror's address may hold a login.
        raise UnavailableError(
            f"Couldn't download Neo4j's {jar.filename}: {cause}. "
            f"Try again, which keeps what has arrived, or name a Maven mirror in {MIRROR}."
        ) from error
    if not jar.matches(file):
        raise SetupError(
            f"The download of Neo4j's {jar.filename} doesn't match its pinned SHA-256, and was discarded. "
            f"Try again, or name another Maven mirror in {MIRROR}."
        )
    file.replace(folder / jar.filename)
    return jar
