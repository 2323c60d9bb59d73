"""Serve one agent over stdin and stdout, beside its working copy."""

import threading
from contextlib import closing
from pathlib import Path

from bpos_graph.bridges.mcp.server import create_server
from bpos_graph.memory.memory import Memory, connect
from bpos_graph.settings import settings


class OnDemand:
    """Neo4j may take longer to start than a client waits for `initialize`, so the first tool call opens it."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._memory: Memory | None = None
        self._is_synced = False

    def __call__(self) -> Memory:
        with self._lock:
            self._memory = self._memory or connect()
            if not self._is_synced:
                pages = settings(self._folder).pages
                # A web app's `pages` is no folder of skillsets.
                if (pages / "skillset.md").exists() or any(pages.glob("*/skillset.md")):
                    self._is_synced = bool(self._memory.sync(pages))
            return self._memory

    def close(self) -> None:
        if self._memory:
            self._memory.close()


def serve(folder: Path) -> None:
    with closing(OnDemand(folder)) as memory:
        create_server(memory, folder).run()
