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
    from bpos_graph.memory.job import Job
    from bpos_graph.memory.memory import Memory, connect
    from bpos_graph.memory.records import Agent, Link, Observation, Prediction, Summary, Turn
    from bpos_graph.memory.result import Result
    from bpos_graph.runner.contract import Contract
    from bpos_graph.runner.gate import gate
    from bpos_graph.runner.jobs import approve, resume, run
    from bpos_graph.runner.judge import judge

# Imported on first use, so that `import bpos_graph` costs nothing.
_LAZY = {
    "memory.job": ["Job"],
    "memory.memory": ["Memory", "connect"],
    "memory.records": ["Agent", "Link", "Observation", "Prediction", "Summary", "Turn"],
    "runner.contract": ["Contract"],
    "runner.gate": ["gate"],
    "runner.jobs": ["approve", "resume", "run"],
    "runner.judge": ["judge"],
    "memory.result": ["Result"],
}

__all__ = [
    "Agent",
    "BposError",
    "ConflictError",
    "Contract",
    "InputError",
    "Job",
    "Link",
    "Memory",
    "NotFoundError",
    "Observation",
    "PageError",
    "Prediction",
    "Result",
    "SetupError",
    "Summary",
    "Turn",
    "UnavailableError",
    "approve",
    "connect",
    "gate",
    "judge",
    "resume",
    "run",
]


def __getattr__(name: str) -> Any:
    for module, names in _LAZY.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
