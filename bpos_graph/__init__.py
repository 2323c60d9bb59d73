"""Procedural memory for AI agents, on Neo4j. Start with `connect()`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bpos_graph.errors import (
    BposError,
    ConflictError,
    InputError,
    NotFoundError,
    PageError,
    SetupError,
    UnavailableError,
)

if TYPE_CHECKING:
    from bpos_graph.bridges.ledger import export_ledger, import_ledger
    from bpos_graph.bridges.runs import import_runs
    from bpos_graph.lessons import proposals
    from bpos_graph.lessons.proposing import propose
    from bpos_graph.memory.job import Job
    from bpos_graph.memory.memory import Memory, connect
    from bpos_graph.memory.records import Agent, Link, Observation, Prediction, Summary, Turn
    from bpos_graph.memory.result import Result
    from bpos_graph.runner.contract import Contract
    from bpos_graph.runner.gate import gate
    from bpos_graph.runner.jobs import approve, resume, run
    from bpos_graph.runner.judge import judge
    from bpos_graph.runner.models import open_model
    from bpos_graph.runner.models.protocol import Request
    from bpos_graph.runner.sandbox import Limits, open_sandbox
    from bpos_graph.sprints import program, reports
    from bpos_graph.sprints.answers import blueprint_of
    from bpos_graph.sprints.blueprint import Blueprint
    from bpos_graph.sprints.forecasts import outlook
    from bpos_graph.sprints.planning import plan
    from bpos_graph.sprints.tidying import tidy

# Imported on first use, so that `import bpos_graph` costs nothing.
_LAZY = {
    "bridges.ledger": ["export_ledger", "import_ledger"],
    "bridges.runs": ["import_runs"],
    "lessons.proposing": ["propose"],
    "memory.job": ["Job"],
    "memory.memory": ["Memory", "connect"],
    "memory.records": ["Agent", "Link", "Observation", "Prediction", "Summary", "Turn"],
    "memory.result": ["Result"],
    "runner.contract": ["Contract"],
    "runner.gate": ["gate"],
    "runner.jobs": ["approve", "resume", "run"],
    "runner.judge": ["judge"],
    "runner.models": ["open_model"],
    "runner.models.protocol": ["Request"],
    "runner.sandbox": ["Limits", "open_sandbox"],
    "sprints.answers": ["blueprint_of"],
    "sprints.blueprint": ["Blueprint"],
    "sprints.forecasts": ["outlook"],
    "sprints.planning": ["plan"],
    "sprints.tidying": ["tidy"],
}
_MODULES = {"proposals": "lessons.proposals", "program": "sprints.program", "reports": "sprints.reports"}

__all__ = [
    "Agent",
    "Blueprint",
    "BposError",
    "ConflictError",
    "Contract",
    "InputError",
    "Job",
    "Limits",
    "Link",
    "Memory",
    "NotFoundError",
    "Observation",
    "PageError",
    "Prediction",
    "Request",
    "Result",
    "SetupError",
    "Summary",
    "Turn",
    "UnavailableError",
    "approve",
    "blueprint_of",
    "connect",
    "export_ledger",
    "gate",
    "import_ledger",
    "import_runs",
    "judge",
    "open_model",
    "open_sandbox",
    "outlook",
    "plan",
    "program",
    "proposals",
    "propose",
    "reports",
    "resume",
    "run",
    "tidy",
]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{_MODULES[name]}")
    for module, names in _LAZY.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
