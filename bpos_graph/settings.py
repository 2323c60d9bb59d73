"""A repo's `bpos.toml`."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from bpos_graph import sizes
from bpos_graph.errors import InputError
from bpos_graph.wording import suggest

FILENAME = "bpos.toml"


@dataclass(frozen=True)
class Neo4j:
    uri: str
    username: str | None = None
    database: str | None = None


@dataclass(frozen=True)
class Settings:
    pages: Path
    test: str | None = None
    image: str | None = None
    model: str | None = None
    neo4j: Neo4j | None = None
    file: Path | None = None
    """Where these came from; None when they are the defaults."""


def settings(start: Path | None = None) -> Settings:
    """Read the nearest `bpos.toml`, from `start` (the working directory) up to the root of its repo."""
    folders = _up_to_root((start or Path.cwd()).resolve())
    file = next((folder / FILENAME for folder in folders if (folder / FILENAME).exists()), None)
    return _read(file) if file else Settings(pages=folders[-1] / "pages")


def _up_to_root(start: Path) -> list[Path]:
    """Outside a repo only `start` counts: a stranger's file in /tmp must not choose where a password is sent."""
    folders = [start, *start.parents]
    root = next((depth for depth, folder in enumerate(folders) if (folder / ".git").exists()), 0)
    return folders[: root + 1]


def _read(file: Path) -> Settings:
    try:
        table = sizes.toml(sizes.read_bytes(file, sizes.MAX_TOML_BYTES))
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: can't be read as TOML in UTF-8: {error}.") from error
    server = table.pop("neo4j", {})
    if not isinstance(server, dict):
        raise InputError(f"{file}: 'neo4j' must be a table. Write [neo4j], and `uri = \"…\"` under it.")
    if "password" in server:
        raise InputError(f"{file}: 'neo4j.password' would be committed with the repo. Set NEO4J_PASSWORD instead.")
    _check(file, table, ["pages", "test", "image", "model", "neo4j"])
    _check(file, server, ["uri", "username", "database"], prefix="neo4j.")
    if server and "uri" not in server:
        raise InputError(f"{file}: [neo4j] has no 'uri'. Add one, or remove the table to use the embedded server.")
    pages = file.parent / table.pop("pages", "pages")
    return Settings(pages, neo4j=Neo4j(**server) if server else None, file=file, **table)


def _check(file: Path, table: dict[str, object], keys: Collection[str], prefix: str = "") -> None:
    for key, value in table.items():
        if key not in keys:
            raise InputError(f"{file}: unknown key {prefix + key!r}. {suggest(key, keys)}")
        if not isinstance(value, str) or not value.strip():
            raise InputError(f"{file}: {prefix + key!r} must be some text in quotes, not {value!r}.")
