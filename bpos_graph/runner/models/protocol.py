"""What the runner says to a model, and what it hears back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol


@dataclass(frozen=True)
class Tool:
    """An instrument, as a model is told of it."""

    name: str
    description: str
    schema: Mapping[str, Any]


@dataclass(frozen=True)
class Call:
    """A model's request for an instrument. `input` is as the model wrote it, and may be nonsense."""

    id: str
    name: str
    input: Any


@dataclass(frozen=True)
class Result:
    """What an instrument gave for a call."""

    call: Call
    text: str
    failed: bool = False


@dataclass(frozen=True)
class Reply:
    """One turn of a model. `input_tokens` leaves out the cached ones; a count that wasn't reported is None."""

    text: str
    reasoning: str | None = None
    calls: Sequence[Call] = ()
    stop: Literal["done", "cut off", "refused"] = "done"
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    native: Any = field(default=None, repr=False)
    """The provider's own form of the turn, which goes back to it unchanged."""


Message = str | Reply | list[Result]
"""What we said, what the model said, or the results of all its calls."""


@dataclass(frozen=True)
class Request:
    """A conversation that starts with the agent's prompt and awaits the model's next turn."""

    messages: Sequence[Message]
    tools: Sequence[Tool] = ()
    schema: Mapping[str, Any] | None = None
    seconds: float = 600


class Model(Protocol):
    @property
    def room(self) -> int:
        """How many characters of conversation it can be given, with space left for its reply."""

    def reply(self, request: Request) -> Reply:
        """Take one turn, in `request.seconds` at most. Raises `UnavailableError` or `SetupError`."""
