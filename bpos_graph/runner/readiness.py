"""Find what would stop a job before it starts, and so before it costs or teaches anything."""

import re
from collections.abc import Sequence

from bpos_graph.errors import InputError, SetupError
from bpos_graph.memory.contracts import checked_contract
from bpos_graph.memory.routes import allowed_links, given_route
from bpos_graph.policy.credentials import Masker
from bpos_graph.procedure.skillset import Skillset, Stage
from bpos_graph.runner.contract import Contract
from bpos_graph.runner.failures import count_run
from bpos_graph.runner.instruments import Instruments, Supplied
from bpos_graph.runner.models import open_model
from bpos_graph.wording import suggest

# What a shell, Python or pytest says of a program, script or path that isn't there.
_MISSING = re.compile(
    r"([\w./-]+): (?:command not found|not found|No such file or directory|Permission denied)$"
    r"|^\S+: No module named (pytest|tox|nox|mypy|ruff)$"
    r"|^ERROR: file or directory not found: (\S+)"
    r"|can't open file '\S*?([^/']+)'",
    re.MULTILINE,
)


def plans(skillset: Skillset) -> bool:
    return any(page.output == "blueprint" for page in skillset.pages.values())


def works(skillset: Skillset) -> bool:
    """Whether a sprint's job can walk it. Those that plan, draw lessons or propose pages have commands of their own."""
    return not any(page.output in ("blueprint", "lessons", "proposal") for page in skillset.pages.values())


def check_terms(contract: Contract, skillsets: Sequence[Skillset]) -> Skillset:
    """A planned job could start on one of these skillsets, which it gives."""
    usable = {each.name: each for each in skillsets if works(each)}
    if not (skillset := usable.get(contract.skillset)):
        idle = {each.name: "only plans" if plans(each) else "changes no files" for each in skillsets}
        fault = idle.get(contract.skillset, "isn't among the pages")
        raise InputError(f"skillset {contract.skillset!r} {fault}. {suggest(contract.skillset, usable)}")
    checked_contract(Masker(), contract.model_dump())
    if contract.route:
        given_route(skillset, contract.route)
    allowed_links(skillset, contract.require, contract.avoid)
    return skillset


def check_stages(skillset: Skillset, contract: Contract, supplied: Supplied) -> None:
    """Every stage that the job might take has a model and its instruments."""
    for stage in [*_possible(skillset, contract), *skillset.stages_of(skillset.judge)]:
        model, page = contract.model or stage.model, stage.page
        if model is None:
            raise SetupError(f"{skillset.name} names no models. Pass --model, or add `models` to its skillset.md.")
        # A local model takes long to load, so one that is only an alternative waits until it is chosen.
        if contract.model or not model.startswith("local:"):
            open_model(model)
        for name, own in skillset.instruments.items():
            if not own.run and (name == page.until or (name in page.reads + page.instruments and name not in supplied)):
                raise SetupError(
                    f"Page {page.name!r} needs the instrument {name!r}, which has no `run`. "
                    f"Give it one, supply it through the library, or pass --avoid {page.name}."
                )


def check_commands(instruments: Instruments) -> int | None:
    """A command that can't start would fail whatever the route did. Gives how many tests run before any edit."""
    contract, tested = instruments.contract, instruments.check("tests")
    for command, ran in ((contract.test, tested), (contract.build, contract.build and instruments.run(contract.build))):
        if command and ran and ran.code:
            for match in _MISSING.finditer(ran.output[:2000]):
                if (name := match[match.lastindex or 0]) in command:
                    raise SetupError(
                        f"`{command}` can't start: the sandbox has no {name!r}. If it is a file, commit it. If it is "
                        "a program, install it in the repo's .venv, activate its environment, or name an image."
                    )
    return count_run(tested) if tested else None


def _possible(skillset: Skillset, contract: Contract) -> list[Stage]:
    if contract.route:
        return [skillset.stages[name] for name in given_route(skillset, contract.route)]
    allowed = allowed_links(skillset, contract.require, contract.avoid)
    sources = {source for index, (source, _) in enumerate(skillset.links) if allowed is None or allowed[index]}
    return [stage for name, stage in skillset.stages.items() if name in sources]
