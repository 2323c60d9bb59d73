"""For whoever runs the service."""

from dataclasses import dataclass
from typing import Literal

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bpos_graph.memory.verifying import Discrepancy
from bpos_graph.service import forms, wire
from bpos_graph.service.access import Admin, TheMemory, Viewer
from bpos_graph.service.tokens import Caller

api = wire.router("operating")
public = APIRouter(prefix="/api", tags=["operating"])


@dataclass(frozen=True)
class Health:
    status: Literal["ok"] = "ok"


@public.get("/health")
async def check_health() -> Health:
    """Whether the process answers, whatever the database does."""
    return Health()


@public.get("/ready", responses={503: {"model": wire.Problem, "description": "The database can't be reached."}})
async def check_readiness(request: Request) -> Health:
    """Whether the database answers."""
    await request.app.state.connection.holder("")
    return Health()


@api.get("/me")
def get_caller(caller: Viewer) -> Caller:
    """Whose token this is."""
    return caller


@api.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def get_metrics(caller: Viewer) -> Response:
    """This process's metrics, for Prometheus."""
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)


@api.post("/verify")
def verify_weights(caller: Admin, memory: TheMemory, form: forms.Verify) -> list[Discrepancy]:
    """Rebuild the weights from the ledger, and give every way in which the database differed."""
    return memory.verify(**form.given())
