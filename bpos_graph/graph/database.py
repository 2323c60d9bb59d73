"""The connection, and running the statements in `cypher/store` over it."""

import logging
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import neo4j
from neo4j import exceptions

from bpos_graph.errors import BposError, SetupError, UnavailableError
from bpos_graph.graph.address import Address
from bpos_graph.paths import SHIPPED

PATIENCE = 5.0
"""Seconds for which a lost connection, a deadlock or a change of leader is retried."""

# Otherwise a program with no logging of its own prints each lost connection, even one that is retried with success.
logging.getLogger("neo4j.io").addHandler(logging.NullHandler())


class DuplicateError(BposError):
    """A write's id is already stored."""


class OutgrownError(UnavailableError):
    """A statement needs more memory than the server allows one transaction."""


@cache
def statement(name: str) -> str:
    return (SHIPPED / "cypher" / "store" / f"{name}.cypher").read_text(encoding="utf-8")


class Database:
    """Safe to share between threads."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self._closed = False
        self._driver = neo4j.GraphDatabase.driver(
            address.uri,
            auth=(address.username, address.password) if address.password else None,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
            connection_timeout=10,
        )
        # In a cluster, bookmarks make a follower's read wait for our writes.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager() if address.uri.startswith("neo4j") else None

    def run(self, name: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Run a statement of the store, and commit it, in one round trip.

        The frequent ones take dates as ISO text, since the driver is slow to pack a datetime.
        """
        return self.run_text(statement(name), parameters)

    def run_text(self, cypher: str, parameters: dict[str, Any] | None = None) -> list[neo4j.Record]:
        """Every write carries an id made here, so it is safe to send again when its fate is unknown."""
        deadline, pause = None, 0.005
        while True:
            with self.session() as session:
                try:
                    return list(session.run(cypher, parameters))
                except exceptions.ConstraintError as error:
                    raise DuplicateError(error.message) from None
                except (exceptions.Neo4jError, exceptions.DriverError) as error:
                    deadline = deadline or time.monotonic() + PATIENCE
                    if time.monotonic() > deadline or not _may_pass(error):
                        raise
            time.sleep(random.uniform(0, pause))
            pause = min(2 * pause, 0.5)

    @contextmanager
    def session(self, access: str = neo4j.WRITE_ACCESS) -> Iterator[neo4j.Session]:
        """A session whose errors come out as ours."""
        if self._closed:
            raise BposError("This Memory is closed. Use it inside its `with` block, or connect again.")
        uri, database = self.address.uri, self.address.database
        try:
            with self._driver.session(
                database=database, default_access_mode=access, bookmark_manager=self._bookmarks
            ) as session:
                yield session
        except exceptions.AuthError:
            raise SetupError(f"Neo4j at {uri} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD.") from None
        except exceptions.DriverError as error:
            cause = str(error).partition("\n")[0].rstrip(":.")
            raise UnavailableError(
                f"Neo4j at {uri} can't be reached ({cause}). Is it running? `bpos up` starts the embedded one. "
                "After `bpos restore`, connect again."
            ) from error
        except exceptions.Neo4jError as error:
            if error.code == "Neo.ClientError.Database.DatabaseNotFound":
                raise SetupError(f"Neo4j at {uri} has no database {database!r}. Check NEO4J_DATABASE.") from None
            if str(error.code).endswith("TransactionLogError") or "critical error" in str(error.message):
                raise UnavailableError(
                    f"Neo4j at {uri} has halted after a failed write, most likely because its disk is full. "
                    "Make room and restart it (for the embedded server, `bpos down` and `bpos up`)."
                ) from error
            kind = SetupError if isinstance(error, exceptions.ClientError) else UnavailableError
            kind = OutgrownError if _is_outgrown(error) else kind
            cause = str(error.message).partition("\n")[0]
            raise kind(f"Neo4j at {uri} refused a statement: {cause}") from error

    def close(self) -> None:
        self._closed = True
        self._driver.close()


def _is_outgrown(error: Exception) -> bool:
    return "db.memory.transaction.max" in str(error)


def _may_pass(error: exceptions.Neo4jError | exceptions.DriverError) -> bool:
    if _is_outgrown(error):
        return False
    # `IF NOT EXISTS` can still lose a race with another process's migration, and then does nothing when sent again.
    lost_race = isinstance(error, exceptions.Neo4jError) and str(error.code).endswith("AlreadyExists")
    return error.is_retryable() or lost_race or isinstance(error, exceptions.IncompleteCommit)
