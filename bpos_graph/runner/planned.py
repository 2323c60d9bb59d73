"""Check a planner's answer. Its schema has already kept out all that a model may not choose."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from bpos_graph.errors import AgentError, InputError
from bpos_graph.memory.job import Job
from bpos_graph.procedure.document import MOST_PROBLEMS
from bpos_graph.procedure.reading import read_skillsets
from bpos_graph.procedure.skillset import Skillset
from bpos_graph.runner.contract import Contract
from bpos_graph.runner.outline import Problem, located, outline_problems
from bpos_graph.runner.readiness import check_terms


def check_blueprint(job: Job, answer: dict[str, Any]) -> None:
    skillsets, goal = read_skillsets(Path((job.runner or {})["pages"])), "\n".join([job.objective, *job.constraints])
    problems = chain(outline_problems(answer), _problems(answer["sprints"], skillsets, goal))
    if lines := [located(problem) for problem in islice(problems, MOST_PROBLEMS)]:
        raise AgentError(" ".join(lines))


def _problems(sprints: list[dict[str, Any]], skillsets: Sequence[Skillset], goal: str) -> Iterator[Problem]:
    if not (sprints and all(sprint["jobs"] for sprint in sprints)):
        yield ("sprints",), "give at least one sprint, and at least one job in each."
    for position, sprint in enumerate(sprints):
        for index, planned in enumerate(sprint["jobs"]):
            place, ticket = ("sprints", position, "jobs", index), planned.get("ticket") or None
            try:
                check_terms(Contract.of(planned | {"name": None, "after": None, "ticket": ticket}), skillsets)
            except InputError as error:
                yield place, str(error)
            if not planned["criteria"]:
                yield place, "it has no criteria. Give it at least one."
            if ticket and not re.search(rf"(?<!\w){re.escape(ticket)}(?!\w)", goal):
                yield place, f"the goal names no ticket {ticket!r}. Leave it out."
