"""Make, check and revoke tokens. Only a hash is stored, and 256 random bits need no slow one."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args

from bpos_graph.errors import ConflictError, NotFoundError, UnavailableError
from bpos_graph.graph.database import Database, statement
from bpos_graph.graph.values import from_properties
from bpos_graph.memory import arguments as check
from bpos_graph.memory.records import build
from bpos_graph.wording import suggest

Role = Literal["viewer", "reviewer", "runner", "admin"]
OWNER = "owner"


@dataclass(frozen=True)
class Caller:
    name: str
    role: Role


@dataclass(frozen=True)
class Token:
    name: str
    role: Role
    created_at: datetime
    revoked_at: datetime | None


def create(database: Database, name: str, role: Role, replace: bool = False) -> str:
    """A name has one token. With `replace`, the one that it had stops working."""
    name, role = check.name("name", name, required=True), check.choice("role", role or "", *get_args(Role))
    if token := _store(database, name, role, over=["none", "revoked", *["live"] * replace]):
        return token
    raise ConflictError(f"{name!r} already has a token. Choose another name, or pass --replace.")


def create_first(database: Database) -> str | None:
    """The owner's token, for the one caller that finds that there has never been one."""
    return _store(database, OWNER, "admin", over=["none"])


def listed(database: Database) -> list[Token]:
    return [build(Token, from_properties(row["token"])) for row in database.run("tokens")]


def revoke(database: Database, name: str) -> None:
    if not database.run("token_revoke", holder=check.name("name", name, required=True)):
        raise NotFoundError(f"No token has that name. {suggest(name, [token.name for token in listed(database)])}")


def holder(database: Database, token: str) -> Caller | None:
    """Every request starts here, so an outage isn't waited out. The second try is for a pooled connection that died."""
    try:
        return _holder(database, token)
    except UnavailableError:
        return _holder(database, token)


def link(url: str, token: str) -> str:
    """A browser sends no fragment to any server, so this reaches no log."""
    return f"{url.rstrip('/')}/#token={token}"


def _holder(database: Database, token: str) -> Caller | None:
    with database.session() as session:
        row = session.run(statement("token"), hash=_hash(token)).single()
    return Caller(*row) if row else None


def _store(database: Database, name: str, role: Role, over: list[str]) -> str | None:
    token = f"bpos_{secrets.token_hex(32)}"
    return token if database.run("token_create", holder=name, role=role, hash=_hash(token), over=over) else None


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
