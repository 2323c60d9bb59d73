"""Which Neo4j to use, and how to log in to it."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from bpos_graph.errors import InputError, SetupError
from bpos_graph.settings import Neo4j, settings

SCHEMES = ("neo4j", "neo4j+s", "neo4j+ssc", "bolt", "bolt+s", "bolt+ssc")


@dataclass(frozen=True)
class Address:
    uri: str
    username: str
    password: str = field(repr=False)
    database: str | None = None
    """None is the user's home database."""


def locate(
    uri: str | None = None, username: str | None = None, password: str | None = None, database: str | None = None
) -> Address:
    """The server that the arguments, the environment or `bpos.toml` name, else the embedded one, started if need be."""
    if server := named(uri):
        password = os.environ.get("NEO4J_PASSWORD") if password is None else password
        if password is None:
            raise SetupError(f"There is no password for {server.uri}. Set NEO4J_PASSWORD (empty, if it needs none).")
        username = username or os.environ.get("NEO4J_USERNAME") or os.environ.get("NEO4J_USER") or server.username
        database = database or os.environ.get("NEO4J_DATABASE") or server.database
        return Address(server.uri, username or "neo4j", password, database)
    if username or password or database:
        raise InputError("A username, password or database was given, but no server. Pass `uri` too, or set NEO4J_URI.")

    from bpos_graph.graph import embedded

    return embedded.up()


def named(uri: str | None = None) -> Neo4j | None:
    """The server that the user named, if any. This starts nothing and connects to nothing."""
    if uri is not None:
        return _checked(Neo4j(uri), "The argument `uri`")
    if "NEO4J_URI" in os.environ:  # Even if empty: that is how CI passes a secret that it lacks.
        return _checked(Neo4j(os.environ["NEO4J_URI"]), "NEO4J_URI")
    repo = settings()
    return _checked(repo.neo4j, f"{repo.file}: 'neo4j.uri'") if repo.neo4j else None


def _checked(server: Neo4j, source: str) -> Neo4j:
    if "@" in server.uri:
        raise InputError(f"{source} holds a login. Move it to NEO4J_USERNAME and NEO4J_PASSWORD.")
    with suppress(ValueError):  # Reading the port is what checks it.
        parts = urlsplit(server.uri)
        if parts.scheme in SCHEMES and parts.hostname and parts.port != 0:
            return server
    raise InputError(
        f"{source} is {server.uri!r}, which isn't an address such as neo4j+s://HOST or bolt://HOST:7687. "
        "Correct it, or remove it to use the embedded server."
    )
