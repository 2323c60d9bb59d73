"""A goal's sprints, their jobs, and what each job waits for."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

import networkx as nx
from pydantic import Field, ValidationError, field_validator, model_validator
from pydantic_core import ErrorDetails

from bpos_graph.errors import InputError
from bpos_graph.procedure.document import MOST_PROBLEMS, Document, Form, Names, explain, read_text
from bpos_graph.runner.contract import Contract
from bpos_graph.runner.outline import Problem, located, outline_problems
from bpos_graph.sizes import MAX_JSON_DEPTH, is_too_deep
from bpos_graph.wording import brief, suggest

MOST_TEXT = 20_000


class PlannedJob(Contract):
    name: str
    after: Names = Field(default_factory=list)
    """The jobs whose work it starts from. That of an earlier sprint is there already."""

    @field_validator("ticket", mode="before")
    @classmethod
    def _as_text(cls, ticket: Any) -> Any:
        return str(ticket) if type(ticket) is int else None if ticket == "" else ticket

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

    def graph(self) -> "nx.DiGraph[str]":
        """An edge leads from each of its jobs to those that wait for it."""
        names = {job.name for job in self.jobs}
        after: dict[str, Iterable[str]] = {job.name: [name for name in job.after if name in names] for job in self.jobs}
        return nx.DiGraph(after).reverse()

    def in_order(self) -> list[PlannedJob]:
        """As written, except that each comes after those that it waits for."""
        jobs, names = {job.name: job for job in self.jobs}, [job.name for job in self.jobs]
        return [jobs[name] for name in nx.lexicographical_topological_sort(self.graph(), key=names.index)]


class Blueprint(Form):
    goal: str = Field(min_length=1, max_length=MOST_TEXT)
    sprints: list[PlannedSprint] = Field(min_length=1)
    planned_by: str | None = Field(None, max_length=200)
    """The id of the job that wrote it."""
    _document: Document | None = None

    @classmethod
    def read(cls, path: Path | str) -> Self:
        if not Path(path).exists():
            raise InputError(f'There is no {path}. Write it, or have `bpos plan "GOAL"` do so.')
        document = Document(Path(path), read_text(Path(path)))
        return cls._checked(document.values, document)

    @classmethod
    def of(cls, terms: Mapping[str, Any]) -> Self:
        return cls._checked(terms, None)

    def describe(self, problems: Iterable[Problem]) -> str:
        """A line for each, which starts with its place in the file, or in the blueprint if it has no file."""
        return _describe(problems, self._document)

    @classmethod
    def _checked(cls, terms: Any, document: Document | None) -> Self:
        if is_too_deep(terms):
            raise InputError(f"The blueprint nests past the limit of {MAX_JSON_DEPTH} levels. Write it out plainly.")
        values = _plain(terms)
        try:
            blueprint = cls.model_validate(values)
        except ValidationError as error:
            problems = chain(_field_problems(error.errors()), outline_problems(values))
            raise InputError(_describe(problems, document)) from None
        blueprint._document = document
        return blueprint

    @model_validator(mode="after")
    def _check_outline(self) -> Self:
        if problems := self.describe(outline_problems(_plain(self))):
            raise ValueError(problems)
        return self


def _plain(value: Any) -> Any:
    """A key with nothing after it is as good as left out."""
    if isinstance(value, Form):
        value = value.model_dump(exclude_unset=True)
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items() if each is not None}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value


def _field_problems(details: list[ErrorDetails]) -> Iterator[Problem]:
    for detail in details:
        place = detail["loc"]
        if detail["type"] == "value_error" and not place:
            continue  # The outline's, which are told one by one.
        form, depth = (PlannedJob, 4) if len(place) > 4 else (PlannedSprint, 2) if len(place) > 2 else (Blueprint, 0)
        key = place[depth : depth + 1]
        if detail["type"] == "extra_forbidden":
            yield place, f"unknown key {brief(key[0])}. {_advice(str(key[0]), form)}"
        elif key == ("tags",):
            yield place[:5], "tags should be a list of text, or `key: value` pairs."
        elif key == ("ticket",) and detail["type"] == "string_pattern_mismatch":
            yield place, "ticket should be one line of up to 200 characters."
        elif detail["input"] is None:
            yield place, f"an item of {key[0]} is empty. Fill it in or remove it."
        elif detail["type"] == "model_type" and key:
            yield place, f"each of {key[0]} should be `key: value` pairs, with a `name`, not {brief(detail['input'])}."
        else:
            message = detail["msg"].removeprefix("String ")
            yield place, explain(detail | {"loc": key, "msg": message}, form)


def _advice(key: str, form: type[Form]) -> str:
    homes: dict[str, type[Form]] = {"at the top": Blueprint, "on a sprint": PlannedSprint, "on a job": PlannedJob}
    if places := [place for place, other in homes.items() if key in other.model_fields]:
        return f"It belongs {' or '.join(places)}. Move it, or correct its indent."
    if form is PlannedJob and key in ("needs", "depends", "depends_on", "dependencies", "requires", "waits_for"):
        return "Did you mean 'after'?"
    return suggest(key[:100], form.model_fields)


def _describe(problems: Iterable[Problem], document: Document | None) -> str:
    found = list(dict.fromkeys(islice(problems, MOST_PROBLEMS)))
    more = ["There may be more."] * (len(found) == MOST_PROBLEMS)
    if document is None:
        return "\n".join([*map(located, found), *more])
    lines = [document.problem(message, *place) for place, message in found]
    return "\n".join(sorted(lines, key=lambda line: int(line.removeprefix(f"{document.path}:").split(":")[0])) + more)
