"""Find what would stop any of a blueprint's jobs in this repo, before the first one costs anything."""

from collections.abc import Sequence
from pathlib import Path

from bpos_graph.errors import InputError, SetupError
from bpos_graph.memory.contracts import checked_contract
from bpos_graph.memory.routes import allowed_links, given_route
from bpos_graph.policy.credentials import Masker
from bpos_graph.procedure.document import Place
from bpos_graph.procedure.skillset import Skillset, fingerprint
from bpos_graph.runner import jobs
from bpos_graph.runner.contract import Contract
from bpos_graph.runner.readiness import check_stages
from bpos_graph.sprints.blueprint import Blueprint
from bpos_graph.wording import suggest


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
                skillset = _skillset(contract, skillsets)
                _check_terms(skillset, contract)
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


def plans(skillset: Skillset) -> bool:
    return any(page.output == "blueprint" for page in skillset.pages.values())


def works(skillset: Skillset) -> bool:
    """Whether a sprint's job can walk it. Those that plan, draw lessons or propose pages have commands of their own."""
    return not any(page.output in ("blueprint", "lessons", "proposal") for page in skillset.pages.values())


def _skillset(contract: Contract, skillsets: Sequence[Skillset]) -> Skillset:
    usable = {each.name: each for each in skillsets if works(each)}
    if contract.skillset in usable:
        return usable[contract.skillset]
    idle = {each.name: "only plans" if plans(each) else "changes no files" for each in skillsets}
    fault = idle.get(contract.skillset, "isn't among the pages")
    raise InputError(f"skillset {contract.skillset!r} {fault}. {suggest(contract.skillset, usable)}")


def _check_terms(skillset: Skillset, contract: Contract) -> None:
    checked_contract(Masker(), contract.model_dump())
    if contract.route:
        given_route(skillset, contract.route)
    allowed_links(skillset, contract.require, contract.avoid)
