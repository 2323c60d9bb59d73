"""Turn what a caller asks of a route into links that the rule may use."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from bpos_graph.errors import InputError, NotFoundError
from bpos_graph.learning import Bools
from bpos_graph.procedure.skillset import END, START, Skillset, Stage
from bpos_graph.wording import suggest


def given_route(skillset: Skillset, names: Sequence[str]) -> list[str]:
    """A walk already made, by its stages' full names."""
    route = [_stage_named(skillset, name) for name in names if name not in (START, END)]
    for source, target in pairwise([START, *route, END]):
        if (source, target) not in skillset.links:
            targets = ", ".join(other for name, other in skillset.links if name == source)
            raise InputError(f"route: {skillset.name} has no link {source} → {target}. {source} leads to: {targets}.")
    return route


def _stage_named(skillset: Skillset, name: str) -> str:
    stages = [stage.name for stage in skillset.stages.values() if name in (stage.name, stage.page.name)]
    if not stages:
        advice = suggest(name, {*skillset.stages, *skillset.pages})
        raise NotFoundError(f"route: {skillset.name} has no page or stage {name!r}. {advice}")
    if len(stages) > 1:
        raise InputError(f"route: page {name!r} has several stages. Name one of: {', '.join(stages)}.")
    return stages[0]


def allowed_links(skillset: Skillset, require: Sequence[str], avoid: Sequence[str]) -> Bools | None:
    """A required page is on the route. A required model runs every stage, or failing that, all that offer it."""
    if not require and not avoid:
        return None
    stages = skillset.stages.values()
    known = {name for stage in stages for name in _names(stage)}
    for argument, names in (("require", require), ("avoid", avoid)):
        if unknown := next((name for name in names if name not in known), None):
            advice = suggest(unknown, known)
            raise NotFoundError(f"{argument}: {skillset.name} has no page or model {unknown!r}. {advice}")

    asked = {(stage.page.role, name) for stage in stages for name in _own_names(stage) & set(require)}
    pages = {role for role, _ in asked}
    models = set(require) - {name for _, name in asked}
    on_model = {stage.name for stage in stages if _names(stage) & models or _stage_names(stage) & set(require)}
    offering = {skillset.stages[name].page.role for name in on_model}
    usable = [
        stage
        for stage in stages
        if not _names(stage) & set(avoid)
        and all(name in _own_names(stage) for role, name in asked if role == stage.page.role)
    ]
    where_offered = {stage.name for stage in usable if stage.name in on_model or stage.page.role not in offering}
    attempts = [(where_offered, pages)]
    if models:
        attempts = [(where_offered & on_model, pages), *((where_offered, pages | {page}) for page in sorted(offering))]
    masks = [_through(skillset, *attempt) for attempt in attempts]
    # Not their union, which may hold a route that is in none of them.
    for mask in (masks[0], max(masks, key=np.count_nonzero)):
        if mask.any():
            return mask
    raise InputError(f"No route of {skillset.name} has require={list(require)} and avoid={list(avoid)}. Loosen them.")


def _names(stage: Stage) -> set[str]:
    return _own_names(stage) | {name for name in (stage.alias, stage.model) if name}


def _own_names(stage: Stage) -> set[str]:
    return _stage_names(stage) | {stage.page.name, stage.page.role}


def _stage_names(stage: Stage) -> set[str]:
    """An alternative's stage also answers to the name of the stage that it stands in for."""
    return {stage.name, stage.page.role + stage.name.removeprefix(stage.page.name)}


def _through(skillset: Skillset, stages: set[str], pages: set[str]) -> Bools:
    """The links of the routes that keep to `stages` and visit all of `pages`."""
    order = {name: position for position, name in enumerate(skillset.pages)}
    place = {START: -1, END: len(order)} | {name: order[skillset.stages[name].page.role] for name in stages}
    # Links run forward, so a route misses a page exactly when one of its links leaps over it.
    links = [
        (source, target)
        for source, target in skillset.links
        if source in place and target in place and not any(place[source] < order[p] < place[target] for p in pages)
    ]
    reached, finishing = {START}, {END}
    for source, target in links:
        if source in reached:
            reached.add(target)
    for source, target in reversed(links):
        if target in finishing:
            finishing.add(source)
    useful = {(source, target) for source, target in links if source in reached and target in finishing}
    return np.array([link in useful for link in skillset.links])


def names_of(skillset: Skillset, stage: str) -> list[str]:
    """Every name under which a stage may be in a stored route."""
    return [stage, *(former for former, today in skillset.renamed.items() if today == stage)]
