"""Turn a planner's answer into a blueprint, and that into a file for a person to edit."""

import re
from pathlib import Path
from typing import Any

import yaml

from bpos_graph.errors import InputError
from bpos_graph.memory import forgotten
from bpos_graph.memory.job import Job
from bpos_graph.procedure.answers import parse
from bpos_graph.settings import settings
from bpos_graph.sprints.blueprint import Blueprint

HEADER = """\
# Read this, and edit it as you like. `bpos plan --check` checks it, and `bpos sprint start` works it.
#
# Sprints run one after another. A sprint's jobs run side by side, but for those that name others in `after`.
# A job may also have `test`, `ticket`, `review: true`, `budget` (dollars, 5 by default) and `model`.
# A sprint may have `test`, which runs on its merged result, `review: true` and `budget`.
# The job in `planned_by` is scored by how these jobs end. Remove that line if you rewrite the plan.

"""


def blueprint_of(job: Job) -> Blueprint:
    """The last blueprint that a planning job gave."""
    steps = [step for step, name in enumerate(job.route, 1) if job.procedure.stages[name].page.output == "blueprint"]
    answers = [turn.reply for turn in job.turns if turn.step in steps and turn.outcome == "answered"]
    if not answers or not job.runner:
        raise InputError(f"Job {job.id} gave no blueprint. `bpos show {job.id}` says what it did.")
    if answers[-1] == forgotten.TEXT:
        raise InputError(f"Job {job.id}'s blueprint was forgotten. Plan the goal again.")
    # The tests are the person's to choose: a planner that chose them could pick some that always pass.
    test = job.runner["contract"]["test"]
    own = {} if test == settings(Path(job.runner["repo"])).test else {"test": test}
    sprints = [sprint | {"jobs": [each | own for each in sprint["jobs"]]} for sprint in parse(answers[-1])["sprints"]]
    return Blueprint.of({"goal": job.objective, "planned_by": job.id, "sprints": sprints})


def as_yaml(blueprint: Blueprint) -> str:
    top = blueprint.model_dump(include={"goal", "planned_by"}, exclude_none=True)
    sprints = [
        _named_first(sprint.model_dump(exclude={"jobs"}, exclude_defaults=True))
        | {"jobs": [_named_first(job.model_dump(exclude_defaults=True)) for job in sprint.jobs]}
        for sprint in blueprint.sprints
    ]
    spaced = re.sub(r"(?<!jobs:)(?<!sprints:)\n(?=(  )?- name: )", "\n\n", _dump({"sprints": sprints}))
    return f"{HEADER}{_dump(top)}\n{spaced}"


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        """Text of several lines is written as it reads. Unless a next-line character is escaped, YAML folds it."""
        return super().represent_scalar(tag, value, '"' if "\x85" in value else "|" if "\n" in value else style)


def _dump(values: dict[str, Any]) -> str:
    return yaml.dump(values, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110)


def _named_first(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: fields[key] for key in ("name", "after", *fields) if key in fields}
