"""Where code that a model wrote is run."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Limits:
    """What one command may use."""

    seconds: float = 300
    memory_mb: int = 4096
    output_bytes: int = 1_000_000


@dataclass(frozen=True)
class Ran:
    """How a command ended. `code` is None if its time ran out."""

    code: int | None
    output: str
    seconds: float


class Sandbox(Protocol):
    def run(self, command: str, limits: Limits) -> Ran:
        """Run a shell command in the workspace, with no network and none of the host's secrets."""
