"""Find what would stop a job before it starts, and so before it costs or teaches anything."""

import re

from bpos_graph.errors import SetupError
from bpos_graph.memory.routes import allowed_links, given_route
from bpos_graph.procedure.skillset import Skillset, Stage
from bpos_graph.runner.contract import Contract
from bpos_graph.runner.instruments import Instruments, Supplied
from bpos_graph.runner.models import open_model

_NO_SUCH_PROGRAM = re.compile(
    r"(?m)^\S+(?: line)?(?: \d+:)? ([\w.-]+): (?:command )?not found$|^\S+: No module named (\w+)$"
)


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


def check_tests(instruments: Instruments) -> None:
    """Tests that can't start would fail whatever the route did."""
    ran = instruments.check("tests")
    if ran and ran.code and (missing := _NO_SUCH_PROGRAM.search(ran.output[:500])):
        name = missing[1] or missing[2]
        if ran.code == 127 or name in ("pytest", "tox", "nox"):
            raise SetupError(
                f"The tests can't start: the sandbox has no {name!r}. "
                "Install it in the repo's .venv, activate the environment that has it, or name an image."
            )


def _possible(skillset: Skillset, contract: Contract) -> list[Stage]:
    if contract.route:
        return [skillset.stages[name] for name in given_route(skillset, contract.route)]
    allowed = allowed_links(skillset, contract.require, contract.avoid)
    sources = {source for index, (source, _) in enumerate(skillset.links) if allowed is None or allowed[index]}
    return [stage for name, stage in skillset.stages.items() if name in sources]
