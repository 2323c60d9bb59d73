"""What a clone knows of late outcomes. It is made without the database, so it can be sent to the service."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{7,64}$")]
_EXACT = ConfigDict(extra="forbid", strict=True)


class Work(BaseModel):
    """Some commits, and the jobs that their `Bpos-Job` trailers name."""

    model_config = _EXACT
    commits: list[Hash] = []
    jobs: list[str] = []


class Revert(BaseModel):
    """A commit that `undoes` some work, or else restores it. Its `key` outlasts a rebase."""

    model_config = _EXACT
    commit: Hash
    key: str
    at: str
    undoes: bool
    work: Work


class Report(BaseModel):
    """A result for one `job` or for the jobs of some `work`; or a branch's `reverts`, oldest first."""

    model_config = _EXACT
    job: str | None = None
    work: Work | None = None
    score: float | None = None
    tests: Literal["passed", "failed"] | None = None
    compiled: bool | None = None
    reverts: list[Revert] = []
