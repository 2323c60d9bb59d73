"""Find what would stop any of a blueprint's jobs in this repo, before the first one costs anything."""

from collections.abc import Sequence
from pathlib import Path

from bpos_graph.errors import InputError, SetupError
from bpos_graph.procedure.document import Place
from bpos_graph.procedure.skillset import Skillset, fingerprint
from bpos_graph.runner import jobs
from bpos_graph.runner.readiness import check_stages, check_terms
from bpos_graph.sprints.blueprint import Blueprint


def check_jobs(
    blueprint: Blueprint, skillsets: Sequence[Skillset], repo: Path, model: str | None = None, here: bool = True
) -> None:
    """Models and instruments are checked only for jobs that run `here`. What the machine lacks is said once."""
    wrong: list[tuple[Place, str]] = []
    lacking: dict[str, Place] = {}
    ready: set[str] = set()
    for position, sprint in enumerate(blueprint.sprints):
        for index, planned in enumerate(sprint.jobs):
            place = "sprints", position, "jobs", index
            contract = jobs.settled(planned.contract(), {"model": model}, repo)
            needs = fingerprint(contract.model_dump(include={"skillset", "model", "require", "avoid", "route"}))
            try:
                skillset = check_terms(contract, skillsets)
                if here and needs not in ready:
                    check_stages(skillset, contract, {})
                    ready.add(needs)
            except InputError as error:
                # Most of these messages start with the key that they are about.
                wrong.append(((*place, str(error).split()[0].rstrip(":")), str(error)))
            except SetupError as error:
                lacking.setdefault(str(error), place)
    if problems := [*wrong, *((place, message) for message, place in lacking.items())]:
        raise (InputError if wrong else SetupError)(blueprint.describe(problems))
