"""The service's Memory, which is opened again when the database comes back or moves."""

import logging
import threading
from collections.abc import Callable
from contextlib import closing, suppress

import anyio

from bpos_graph.errors import BposError, SetupError, UnavailableError
from bpos_graph.graph import embedded
from bpos_graph.graph.address import Address, locate, named
from bpos_graph.graph.database import Database
from bpos_graph.memory.memory import Memory
from bpos_graph.service import tokens

PATIENCE = 5.0
"""Seconds after which a database that neither answers nor hangs up counts as unreachable."""
RETRY = 0.5
UNREACHABLE = "The database can't be reached just now. Try again shortly."

log = logging.getLogger("bpos")


class Connection:
    def __init__(self, address: Address | None = None, on_open: Callable[[Memory], None] = lambda _: None) -> None:
        """With no address, it is the one that `connect()` finds. A wrong login raises, and an outage doesn't."""
        self._is_embedded = address is None and named() is None
        self._address, self._on_open = address or locate(), on_open
        self._memory: Memory | None = None
        self._lost, self._closed = threading.Event(), threading.Event()
        # Threads of its own, so that slow queries can't make the database seem to be away.
        self._threads = anyio.CapacityLimiter(40)
        try:
            self._open()
        except UnavailableError as error:
            self._lose(error)
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    @property
    def memory(self) -> Memory:
        if self._memory is None:
            raise UnavailableError(UNREACHABLE)
        return self._memory

    async def holder(self, token: str) -> tokens.Caller | None:
        """The cause of a failure goes to the log alone, since the caller may be anybody."""
        database = self.memory.database
        try:
            with anyio.fail_after(PATIENCE):
                return await anyio.to_thread.run_sync(
                    tokens.holder, database, token, abandon_on_cancel=True, limiter=self._threads
                )
        except (UnavailableError, SetupError, TimeoutError) as error:
            self._lose(error)
            raise UnavailableError(UNREACHABLE) from None

    def close(self) -> None:
        self._closed.set()
        self._lost.set()
        self._watcher.join(PATIENCE)
        if self._memory and not self._watcher.is_alive():  # A driver can't be closed while it is in use.
            self._memory.close()

    def _lose(self, error: Exception) -> None:
        if not self._lost.is_set():
            log.warning("%s Answering 503 until it is back.", str(error) or "Neo4j doesn't answer.")
            self._lost.set()

    def _watch(self) -> None:
        self._warm()
        while self._lost.wait() and not self._closed.wait(RETRY):
            with suppress(BposError):
                # It may come back on another port. One that its owner stopped stays stopped.
                if self._is_embedded and embedded.status().uri:
                    self._address = embedded.up()
                self._open()
                self._lost.clear()
                log.warning("Neo4j is back.")
                self._warm()

    def _warm(self) -> None:
        """The first read of a long ledger is slow, and nobody should have to wait for it."""
        with suppress(BposError):
            for skillset in self.memory.skillsets():
                if not self._lost.is_set():
                    self.memory.history(skillset)

    def _open(self) -> None:
        with closing(Database(self._address)) as probe:
            tokens.holder(probe, "")
        former = self._memory
        if former and former.database.address == self._address:
            return
        memory = Memory(self._address)
        if not former:
            self._on_open(memory)
        self._memory = memory
        if former:
            former.close()
