"""What the explorer's graph and its panels draw. Any token may read these."""

from dataclasses import asdict
from typing import Any

from bpos_graph.memory.memory import Memory
from bpos_graph.memory.stages import StageReport
from bpos_graph.procedure.layout import Layout, layout
from bpos_graph.procedure.skillset import START, Skillset
from bpos_graph.service import wire
from bpos_graph.service.access import TheMemory

api = wire.router("explorer")
_layouts: dict[str, Layout] = {}


def drawing(memory: Memory, skillset: Skillset, context: str | None = None) -> dict[str, Any]:
    """One version's stages and links, with today's weights. A link that has since been removed has none."""
    laid_out = _layouts.get(skillset.version) or _layouts.setdefault(skillset.version, layout(skillset))
    today = {(link.source, link.target): link for link in memory.weights(skillset.name, context=_context(context))}
    names = {name: {"page": stage.page.name, "alias": stage.alias} for name, stage in skillset.stages.items()}
    return {
        "name": skillset.name,
        "description": skillset.description,
        "width": laid_out.width,
        "height": laid_out.height,
        "stages": [
            {"name": name, "page": name, **names.get(name, {}), **asdict(box)} for name, box in laid_out.stages.items()
        ],
        "links": [
            {"source": link[0], "target": link[1], "path": path, **(vars(today[link]) if link in today else {})}
            for link, path in laid_out.links.items()
        ],
    }


@api.get("/explorer/graph")
def explore_graph(memory: TheMemory, skillset: str | None = None, context: str | None = None) -> dict[str, Any]:
    name = skillset or _default(memory)
    return {"skillsets": memory.skillsets(), "graph": name and drawing(memory, memory.skillset(name), context)}


@api.get("/explorer/history")
def explore_history(
    memory: TheMemory, skillset: str | None = None, context: str | None = None
) -> dict[str, Any] | None:
    if not (name := skillset or _default(memory)):
        return None
    history = memory.history(name, context=_context(context))
    firsts = [source == START for source, _ in history.links]
    return {
        "dates": history.dates,
        "weights": history.weights.round(3).tolist(),
        "refusals": history.refusals.round().astype(int).tolist(),
        "jobs": history.jobs[:, firsts].sum(axis=1).tolist(),
        "edits": history.edits,
    }


@api.get("/explorer/labels")
def explore_labels(memory: TheMemory, skillset: str) -> dict[str, Any]:
    commonest = dict(list(memory.contexts(skillset).items())[:200])
    # To look through every job would take longer than the view does.
    is_simulated = any("simulated" in job.tags for job in memory.jobs(skillset, limit=100))
    return {"contexts": commonest, "is_simulated": is_simulated}


@api.get("/explorer/evidence")
def explore_evidence(memory: TheMemory, skillset: str, source: str, target: str) -> list[dict[str, Any]]:
    return [
        {"effect": each.effect, "objective": each.objective, "outcome": each.outcome}
        | {name: getattr(each.observation, name) for name in ("job", "kind", "value", "by", "at", "reason")}
        for each in memory.influences(skillset, source, target, limit=5)
    ]


@api.get("/explorer/stage")
def explore_stage(memory: TheMemory, skillset: str, stage: str) -> StageReport:
    return memory.stage(skillset, stage)


def _default(memory: Memory) -> str | None:
    """The skillset of the newest job, else the first."""
    return next(iter([job.skillset for job in memory.jobs(limit=1)] or memory.skillsets()), None)


def _context(label: str | None) -> dict[str, str] | None:
    key, _, value = (label or "").partition("=")
    return {key: value} if label else None
