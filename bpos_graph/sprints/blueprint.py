"""A goal's sprints, their jobs, and what each job waits for."""

from pathlib import Path
from typing import Self

import networkx as nx
from pydantic import Field

from bpos_graph.procedure.document import Document, Form, Names, read_text
from bpos_graph.runner.contract import Contract


class PlannedJob(Contract):
    name: str
    after: Names = Field(default_factory=list)
    """The jobs of its sprint whose work it starts from."""

    def contract(self) -> Contract:
        return Contract.of(self.model_dump(exclude={"name", "after"}, exclude_unset=True))


class PlannedSprint(Form):
    name: str
    jobs: list[PlannedJob] = Field(min_length=1)
    test: str | None = None
    """Runs on the merged result, besides each job's own."""
    review: bool = False
    budget: float | None = Field(None, gt=0)
    """Dollars. By default, the sum of its jobs' budgets."""

    def in_order(self) -> list[PlannedJob]:
        """As written, except that each comes after those that it waits for."""
        jobs, names = {job.name: job for job in self.jobs}, [job.name for job in self.jobs]
        graph: nx.DiGraph[str] = nx.DiGraph({job.name: job.after for job in self.jobs}).reverse()
        return [jobs[name] for name in nx.lexicographical_topological_sort(graph, key=names.index)]


class Blueprint(Form):
    goal: str = Field(min_length=1)
    sprints: list[PlannedSprint] = Field(min_length=1)
    planned_by: str | None = None
    """The id of the job that wrote it."""

    @classmethod
    def read(cls, path: Path | str) -> Self:
        return Document(Path(path), read_text(Path(path))).fill(cls)
