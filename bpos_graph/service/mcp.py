"""MCP over HTTP, with no session: any service can answer any request."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from anyio.abc import TaskStatus
from starlette.types import ASGIApp, Receive, Scope, Send

from bpos_graph.service.access import check_role
from bpos_graph.service.connection import Connection
from bpos_graph.service.guard import MAX_BYTES

PATH = "/api/mcp"


class Mcp:
    """The SDK takes 30 MB, so it is loaded by the first request for it."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._lock = connection, anyio.Lock()
        self._app: ASGIApp | None = None

    @asynccontextmanager
    async def lifespan(self, _: object) -> AsyncIterator[None]:
        async with anyio.create_task_group() as self._tasks:
            yield
            self._tasks.cancel_scope.cancel()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        check_role(scope["caller"], "runner")
        async with self._lock:
            app = self._app = self._app or await self._tasks.start(self._serve)
        await app(scope, receive, send)

    async def _serve(self, task_status: TaskStatus[ASGIApp]) -> None:
        from mcp.server.transport_security import TransportSecuritySettings

        from bpos_graph.bridges.mcp.server import create_server

        server = create_server(lambda: self._connection.memory)
        server.streamable_http_app(
            stateless_http=True,
            json_response=True,
            max_request_body_size=MAX_BYTES,
            # A page that rebinds its name has no token, and a proxy may send any Host.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        async with server.session_manager.run():
            task_status.started(server.session_manager.handle_request)
            await anyio.sleep_forever()
