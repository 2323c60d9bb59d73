"""The bodies of requests. Each has the arguments of a library call, and the library checks their values."""
# mypy: disable-error-code="misc"

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, create_model, model_validator

from bpos_graph.errors import InputError
from bpos_graph.memory.job import Job
from bpos_graph.memory.memory import Memory
from bpos_graph.wording import brief, suggest


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    @model_validator(mode="before")
    @classmethod
    def _known(cls, body: Any) -> Any:
        """Left to pydantic, each of a million unknown keys would get an error of its own."""
        for name in body.keys() - cls.model_fields.keys() if isinstance(body, dict) else ():
            raise InputError(f"There is no argument {brief(name)}. {suggest(name, cls.model_fields)}")
        return body

    def given(self, *without: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.model_fields_set.difference(without)}


def _arguments(call: Callable[..., Any], *without: str) -> Any:
    """`by` is never one, since the token says who is calling."""
    fields: dict[str, Any] = {
        name: (Annotated[each.annotation, SkipValidation], ... if each.default is each.empty else each.default)
        for name, each in inspect.signature(call).parameters.items()
        if name not in ("self", "by", *without)
    }
    return create_model(call.__name__, __base__=Form, **fields)


class Sync(_arguments(Memory.sync, "folder", "pin")):
    pages: dict[str, str] = Field(
        min_length=1,
        max_length=5000,
        fail_fast=True,
        description="Each page's text, by its path: SKILLSET/PAGE.md.",
        examples=[{"notes/skillset.md": "---\nstart: write\n---", "notes/write.md": "Write the note."}],
    )


class Start(_arguments(Memory.start)):
    """`context` is learned from, and `tags` aren't. `version` is one that a sync gave, and by default the latest."""


class Record(_arguments(Job.record, "agent")):
    """`input_tokens` leaves out cached ones. Only an "answered" reply is the stage's answer."""

    position: int = Field(ge=1, description="The agent's `position`.")
    grader: int = Field(1, ge=1, le=2, description="Which of the judge's agents, at the position after the route's.")


class Observe(_arguments(Job.observe)):
    """A `score` from 0 to 1, `tests`, or both. What this leaves out stands as it was last observed."""


class Hold(_arguments(Job.hold)):
    """Why a person has to look, and what to show them."""


class Fail(_arguments(Job.fail)):
    in_next_stage: bool = Field(False, description="The next agent was begun, though no turn of it was recorded.")


class Reason(_arguments(Job.refuse)):
    """Why. Who comes from the token."""


class Decision(Form):
    """Why, of a lesson. Who comes from the token."""

    reason: str | None = None


class Approval(Decision):
    keep_both: bool = Field(False, description="It doesn't really contradict the others, so they stay in use.")


class Commit(_arguments(Job.committed)):
    """A commit's hash, and the branch that it is on."""


class Verify(_arguments(Memory.verify)):
    """One skillset, or by default all."""


class Question(Form):
    query: str = Field(description="Cypher, or the name of a shipped query.", examples=["best_routes"])
    parameters: dict[str, Any] = Field(default_factory=dict)
