"""What a job must achieve, how that is checked, and what it may spend."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError

from bpos_graph.errors import InputError
from bpos_graph.procedure.document import Document, Form, Names, explain, read_text


class Contract(Form):
    objective: str = Field(min_length=1)
    criteria: Names = Field(default_factory=list)
    constraints: Names = Field(default_factory=list)
    test: str | None = None
    build: str | None = None
    """The command that shows that the code compiles. Without one, changed Python files are compiled."""
    image: str | None = None
    review: bool = False
    since: str = "HEAD~1"
    """For pages that read `change`: it is what HEAD adds to this commit or branch."""

    skillset: str = "coding"
    model: str | None = None
    """Runs every stage, and the judge, in place of the pages' models."""
    context: dict[str, str | int | float | bool] = Field(default_factory=dict)
    tags: dict[str, str | int | float | bool] | Names = Field(default_factory=list)
    require: Names = Field(default_factory=list)
    avoid: Names = Field(default_factory=list)
    route: Names | None = None
    seed: int | None = None

    budget: float = Field(5, gt=0)
    """Dollars."""
    minutes: float = Field(60, gt=0)
    test_seconds: float = Field(300, gt=0)
    memory_mb: int = Field(4096, gt=0)

    @classmethod
    def read(cls, path: Path | str) -> Self:
        """From a YAML file."""
        return Document(Path(path), read_text(Path(path))).fill(cls)

    @classmethod
    def of(cls, terms: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate({name: value for name, value in terms.items() if value is not None})
        except ValidationError as error:
            raise InputError(explain(error.errors()[0], cls)) from None
