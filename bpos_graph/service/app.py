"""The FastAPI application."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Route

from bpos_graph.service import explorer, mcp
from bpos_graph.service.api import jobs, lessons, observing, operating, querying, reviewing, running, skillsets, sprints
from bpos_graph.service.connection import Connection
from bpos_graph.service.guard import PUBLIC, Guard, problem
from bpos_graph.service.wire import Json

DESCRIPTION = """\
Procedural memory for AI agents. A runner syncs its pages, starts a job, records a turn for each agent, and observes \
how the job ended. Any token can read. A write that is sent again with the same `id` gives what is stored."""


def create_app(connection: Connection) -> FastAPI:
    agents = mcp.Mcp(connection)
    app = FastAPI(
        lifespan=agents.lifespan,
        title="bpos-graph",
        description=DESCRIPTION,
        version=version("bpos-graph"),
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: _answer, RequestValidationError: _answer},
    )
    app.state.connection = connection
    app.add_middleware(Guard, connection=connection)
    for module in (running, jobs, reviewing, observing, skillsets, sprints, lessons, querying, operating):
        app.include_router(module.api)
    app.include_router(operating.public)
    app.router.routes.append(Route(mcp.PATH, agents, name="mcp"))
    explorer.mount(app)
    describe = app.openapi
    app.openapi = lambda: _with_tokens(describe())  # type: ignore[method-assign]
    return app


async def _answer(request: Request, error: Exception) -> Json:
    return problem(error)


def _with_tokens(document: dict[str, Any]) -> dict[str, Any]:
    """FastAPI can't see what the guard asks for. The explorer's endpoints are its own affair."""
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    document["paths"] = {path: calls for path, calls in document["paths"].items() if "/explorer/" not in path}
    for path, calls in document["paths"].items():
        for call in calls.values():
            call["security"] = [] if path in PUBLIC else [{"token": []}]
    return document
