"""Draw lessons from refusals, repaired failures and people's notes, and put each to the gate."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from bpos_graph.errors import AgentError, ConflictError, InputError
from bpos_graph.lessons import sources
from bpos_graph.lessons.asking import Asker, finish
from bpos_graph.lessons.gate import Decision, Draft, admit
from bpos_graph.lessons.sources import Material
from bpos_graph.memory import arguments as check
from bpos_graph.memory import lessons
from bpos_graph.memory.lessons import LIVE, Source
from bpos_graph.procedure.shipped import SHORT, closed, list_of
from bpos_graph.runner.cutting import cut

LONGEST, MOST = 300, 3
"""Characters in a lesson, and lessons from one source."""
EVERY_PAGE = "*"
NOT_PEOPLES = "it was drawn from text that a repo, a tool or a model wrote"


def draw(
    asker: Asker, skillset: str | None = None, job: str | None = None
) -> Iterator[tuple[Source, list[Decision] | None]]:
    """Each source that hasn't been drawn from, with what became of its drafts: None if the model gave no answer."""
    memory = asker.memory
    for name in [skillset] if skillset else memory.skillsets():
        memory.database.run("lesson_unfounded", skillset=name)
    for source in sources.undrawn(memory, skillset, job):
        found = memory.job(source.job or "")
        if material := sources.material(memory, found, source):
            pages = [found.procedure.stages[stage].page.name for stage in found.route]
            repo = [label for label in check.labels(found.context) if label.startswith("repo=")]
            like = Draft(found.skillset, "", None, [] if material.labels else repo, source, material.text)
            decisions = _draw(asker, replace(like, id=sources.drawing_id(source)), material, pages)
            # Its refusal may have been retracted while the model was at work.
            memory.database.run("lesson_unfounded", skillset=found.skillset)
            yield source, decisions


def note(
    asker: Asker,
    skillset: str,
    text: str,
    by: str,
    *,
    page: str | None = None,
    context: Mapping[str, check.Scalar] | None = None,
    job: str | None = None,
    replaces: str | None = None,
) -> list[Decision] | None:
    """A short note goes to the gate in its writer's own words. Lessons are drafted from a longer one."""
    memory = asker.memory
    text = " ".join(memory.mask(check.text("The note", text, required=True)).split())
    labels = list(check.labels(memory.mask(check.pairs("context", context))))
    lessons.check_page(memory, skillset, page)
    source = Source("note", datetime.now(UTC), check.name("by", by, required=True), job and memory.find(job).id)
    draft = Draft(skillset, text, page, labels, source, text)
    if replaces:
        old = lessons.get(memory, replaces)
        if old.status not in LIVE or old.skillset != skillset:
            raise ConflictError(f"Lesson {old.id} of {old.skillset} is {old.status}, and can't be replaced here.")
        if len(text) > LONGEST:
            raise InputError(f"A lesson has up to {LONGEST} characters, and this has {len(text):,}. Shorten it.")
        draft = replace(draft, page=page or old.page, context=labels or old.context, replaces=old.id)
    if len(text) <= LONGEST:
        return [admit(asker, draft)]
    material = Material(f"A person's note: {cut(text, 4 * sources.MOST_SHOWN)}", [], True)
    return _draw(asker, draft, material, [page] if page else list(memory.skillset(skillset).pages))


def _draw(asker: Asker, like: Draft, material: Material, names: Sequence[str]) -> list[Decision] | None:
    """The job ends last of all, so one that is killed is taken up again, with the answers that it has."""
    pages = {name: page for name, page in asker.memory.skillset(like.skillset).pages.items() if name in names}
    shown = [f"Page {name} says: {cut(page.text, 600)}" for name, page in pages.items()]
    job = asker.start(
        "\n\n".join([material.text, *shown]),
        id=like.id,
        jobs=[like.source.job] if like.source.job else [],
        require=asker.page("draft", "lessons"),
        tags=["shown=people" if material.is_peoples else "shown=tools"],
    )
    answer = asker.answer(job, {"lessons": _schema([*pages, EVERY_PAGE], material.labels)}, _check_lengths)
    if answer is None:
        return None
    decisions = []
    for number, each in enumerate(answer["lessons"]):
        draft = replace(
            like,
            text=" ".join(each["text"].split()),
            page=like.page or (each["page"] if each["page"] in pages else None),
            context=sorted({*like.context, *each.get("context", [])}),
            doubt=None if "shown=people" in job.tags else NOT_PEOPLES,
            drawn_by=job.id,
            id=check.digest(job.id, number),
        )
        decisions.append(admit(asker, draft))
    finish(job)
    return decisions


def _schema(pages: list[str], labels: list[str]) -> dict[str, Any]:
    page = {"type": "string", "enum": pages, "description": f"The page that it is for, or {EVERY_PAGE} for all."}
    context = list_of({"type": "string", "enum": labels}, "The labels of the only jobs that it is true of.")
    lesson = closed(text=SHORT, page=page, **({"context": context | {"maxItems": len(labels)}} if labels else {}))
    return closed(lessons=list_of(lesson, f"Up to {MOST}.") | {"maxItems": MOST})


def _check_lengths(answer: Any) -> None:
    if any(len(each["text"]) > LONGEST for each in answer["lessons"]):
        raise AgentError(f"A lesson has up to {LONGEST} characters.")
