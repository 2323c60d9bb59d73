"""What a job must achieve, how that is checked, and what it may spend."""

from pathlib import Path
from typing import Self

from pydantic import Field

from bpos_graph.procedure.document import Document, Form, Names, read_text


class Contract(Form):
    objective: str = Field(min_length=1)
    criteria: Names = Field(default_factory=list)
    constraints: Names = Field(default_factory=list)
    test: str | None = None
    build: str | None = None
    """The command that shows that the code compiles. Without one, changed Python files are compiled."""
    image: str | None = None
    review: bool = False
    ticket: str | None = Field(None, pattern=r"^[^\x00-\x1f\x7f]{1,200}$")
    """A reference, which its commit names."""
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
