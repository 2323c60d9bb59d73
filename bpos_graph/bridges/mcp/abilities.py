"""Which stages an agent can run, given its model and its instruments."""

import re
from collections.abc import Sequence

from bpos_graph.errors import InputError
from bpos_graph.memory.routes import allowed_links
from bpos_graph.procedure.skillset import Page, Skillset, Stage

_PROVIDER = re.compile(r"^(.*/|(anthropic|openai|local|bedrock|google[\w-]*|ollama):|([\w-]+\.)?anthropic\.)+")
_RELEASE = re.compile(r"([-@]20\d\d-?\d\d-?\d\d|-latest)?(-v\d+:\d+)?(\[\w+\])?$")


def bare(model: str) -> str:
    """A model's id without its provider, date or size of window."""
    return _RELEASE.sub("", _PROVIDER.sub("", model.strip().lower()))


def runs_on(stage: Stage, model: str) -> bool:
    return stage.model is None or bare(stage.model).replace(".", "-") == bare(model).replace(".", "-")


def models(skillset: Skillset) -> list[str]:
    return sorted({stage.model for stage in skillset.stages.values() if stage.model})


def needed(skillset: Skillset, page: Page) -> set[str]:
    """The team's instruments that a page names and that are no command, so an agent has to bring them."""
    names = {*page.reads, *page.instruments, page.until}
    return {name for name, own in skillset.instruments.items() if name in names and not own.run}


def out_of_reach(skillset: Skillset, model: str, instruments: Sequence[str]) -> list[str]:
    """The stages to avoid. Raises if they leave no route."""
    if not bare(model):
        raise InputError("model is empty. Give the id of the model that you are.")
    foreign = [name for name, stage in skillset.stages.items() if not runs_on(stage, model)]
    lacking = {
        name: missing
        for name, stage in skillset.stages.items()
        if name not in foreign and (missing := needed(skillset, stage.page) - set(instruments))
    }
    if _has_route(skillset, [*foreign, *lacking]):
        return [*foreign, *lacking]
    if _has_route(skillset, foreign):
        raise InputError(
            f"Every route of {skillset.name} needs instruments that you didn't name, among: "
            f"{', '.join(sorted(set().union(*lacking.values())))}. Pass those that you really have as `instruments`. "
            "Otherwise work without a job, and tell the user that each needs a `run` command in skillset.md."
        )
    raise InputError(
        f"No route of {skillset.name} runs wholly on {model}: its pages name {', '.join(models(skillset))}. "
        f"Don't claim to be another model. Work without a job, and tell the user to add {bare(model)} to `models` in "
        f"{skillset.name}/skillset.md and to its pages. `bpos init --model {bare(model)}` does that; they then run "
        "`bpos sync`."
    )


def _has_route(skillset: Skillset, avoid: list[str]) -> bool:
    try:
        allowed_links(skillset, [], avoid)
    except InputError:
        return False
    return True
