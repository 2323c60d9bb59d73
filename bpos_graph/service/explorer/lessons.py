"""What the explorer's view of lessons draws, and the API's decisions with the id as a parameter."""

from collections.abc import Sequence
from contextlib import suppress
from difflib import unified_diff
from typing import Any, Literal

from bpos_graph.errors import NotFoundError
from bpos_graph.lessons import proposals
from bpos_graph.lessons.proposals import Proposal
from bpos_graph.memory import forgotten, lessons
from bpos_graph.memory.lessons import Lesson
from bpos_graph.memory.memory import Memory
from bpos_graph.service import forms, wire
from bpos_graph.service.access import Reviewer, TheMemory
from bpos_graph.service.api.lessons import Decided, accept_proposal, approve_lesson, reject_lesson, reject_proposal

api = wire.router("explorer")
Drawn = dict[str, Any]


@api.get("/explorer/lessons")
def explore_lessons(
    memory: TheMemory,
    skillset: str | None = None,
    part: Literal["waiting", "used", "rest"] | None = None,
    after: wire.Offset = 0,
    limit: wire.Limit = 25,
) -> Drawn:
    """A page of each part, or of the one that is asked for."""
    known, proposed = lessons.listed(memory, skillset), proposals.listed(memory, skillset)
    used = [each for each in known if each.status == "promoted"]
    weights = _weights(memory, used)
    everything: list[Lesson | Proposal] = [*known, *reversed(proposed)]
    rest = [each for each in everything if each.status not in ("held", "open", "promoted")]
    parts: dict[str, Sequence[Lesson | Proposal]] = {
        "waiting": [each for each in everything if each.status in ("held", "open")],
        "used": sorted(used, key=lambda each: -weights[each.id].weight if each.id in weights else 0),
        "rest": sorted(rest, key=lambda each: each.at if isinstance(each, Proposal) else each.learned_at, reverse=True),
    }

    def page_of(items: Sequence[Lesson | Proposal]) -> Drawn:
        page = wire.sliced(items, after, limit)
        return {"items": _drawn(memory, page.items), "next": page.next, "total": len(items)}

    shown = {name: page_of(items) for name, items in parts.items() if part in (None, name)}
    return {"skillsets": memory.skillsets(), "parts": shown}


@api.get("/explorer/lesson")
def explore_lesson(memory: TheMemory, id: str) -> Drawn:
    """A lesson or a proposal."""
    try:
        return _drawn(memory, [proposals.get(memory, id)])[0]
    except NotFoundError:
        return _drawn(memory, [lessons.get(memory, id)])[0]


@api.post("/explorer/lesson/approve")
def explore_approve_lesson(caller: Reviewer, memory: TheMemory, id: str, form: forms.Approval) -> Drawn:
    return _drawn(memory, [approve_lesson(caller, memory, id, form)])[0]


@api.post("/explorer/lesson/reject")
def explore_reject_lesson(caller: Reviewer, memory: TheMemory, id: str, form: forms.Decision) -> Drawn:
    return _drawn(memory, [reject_lesson(caller, memory, id, form)])[0]


@api.post("/explorer/proposal/accept")
def explore_accept_proposal(caller: Reviewer, memory: TheMemory, id: str, form: forms.Form) -> Decided:
    return accept_proposal(caller, memory, id, form)


@api.post("/explorer/proposal/reject")
def explore_reject_proposal(caller: Reviewer, memory: TheMemory, id: str, form: forms.Form) -> Decided:
    return reject_proposal(caller, memory, id, form)


def _weights(memory: Memory, some: Sequence[Lesson]) -> dict[str, Any]:
    skillsets = {each.skillset for each in some if each.status == "promoted"}
    return {id: weight for name in skillsets for id, weight in memory.lesson_weights(name).items()}


def _drawn(memory: Memory, items: Sequence[Lesson | Proposal]) -> list[Drawn]:
    """Each with the lessons and jobs that it names. Whatever came from a simulated job is simulated."""
    named = {id for each in items for id in (each.lessons if isinstance(each, Proposal) else _rivals(each))}
    others = {each.id: each for each in lessons.read(memory, sorted(named))}
    every = [*others.values(), *(each for each in items if isinstance(each, Lesson))]
    ids = [source.job for each in every for source in each.sources]
    ids += [id for each in items if isinstance(each, Proposal) for id in each.jobs]
    jobs = {job["id"]: job for (job,) in memory.database.run("jobs_by_id", ids=[*filter(None, ids)])}
    simulated = {id for id, job in jobs.items() if "simulated" in job["tags"]}
    weights = _weights(memory, every)

    def lesson(one: Lesson) -> Drawn:
        return vars(one) | {
            "sources": [vars(each) | {"objective": jobs.get(each.job, {}).get("objective")} for each in one.sources],
            "simulated": any(each.job in simulated for each in one.sources),
            "weight": weights.get(one.id),
        }

    def whole(one: Lesson | Proposal) -> Drawn:
        if isinstance(one, Lesson):
            return lesson(one) | {"rivals": [lesson(others[id]) for id in _rivals(one)]}
        cited = [lesson(others[id]) for id in one.lessons]
        return vars(one) | {
            "prose": _prose(memory, one),
            "lessons": cited,
            "jobs": [{"id": id, "objective": jobs[id]["objective"]} for id in one.jobs],
            "simulated": any(each["simulated"] for each in cited) or not simulated.isdisjoint(one.jobs),
        }

    return [whole(each) for each in items]


def _prose(memory: Memory, proposal: Proposal) -> str | None:
    """An alternative is a new file, so its own diff doesn't show how it differs from the old page."""
    with suppress(NotFoundError, KeyError):  # An imported one may name a page that isn't here.
        if proposal.text and proposal.text != forgotten.TEXT:
            old = memory.skillset(proposal.skillset, proposal.version).pages[proposal.page].text
            return "\n".join(list(unified_diff(old.splitlines(), proposal.text.splitlines(), lineterm=""))[2:])
    return None


def _rivals(lesson: Lesson) -> list[str]:
    """Those that approving it supersedes."""
    return sorted({*lesson.contradicts, *lesson.supersedes})
