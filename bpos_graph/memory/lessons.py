"""Keep lessons, where each came from, and what was decided about it. The gate is `bpos_graph.lessons.gate`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from bpos_graph.errors import ConflictError, InputError, NotFoundError
from bpos_graph.graph.values import from_properties, storable
from bpos_graph.memory import arguments as check
from bpos_graph.memory.arguments import When
from bpos_graph.memory.records import build

if TYPE_CHECKING:
    from bpos_graph.memory.memory import Memory

LIVE = ("kept", "held", "promoted")
STATUSES = (*LIVE, "superseded", "rejected")


class StaleError(ConflictError):
    """The lessons have changed since they were read, so whatever was decided from them is decided again."""


@dataclass(frozen=True)
class Source:
    """A `refusal`, a `repair` or a `note`. `entry` is the id of a refusal on the ledger."""

    kind: str
    at: datetime
    by: str | None = None
    job: str | None = None
    entry: str | None = None


@dataclass(frozen=True)
class Lesson:
    """It is about one page, or all, in the jobs that carry every label of its context."""

    id: str
    skillset: str
    text: str
    page: str | None
    context: list[str]
    status: str
    reason: str | None
    novelty: int | None
    specificity: int | None
    relevance: int | None
    true_from: datetime
    true_until: datetime | None
    learned_at: datetime
    decided_by: str | None
    decided_at: datetime | None
    sources: list[Source]
    contradicts: list[str]
    supersedes: list[str]


def add(
    memory: "Memory",
    skillset: str,
    text: str,
    *,
    page: str | None = None,
    context: Sequence[str] = (),
    status: str = "promoted",
    source: Source | None = None,
    reason: str | None = None,
    scores: Sequence[int] = (),
    contradicts: Sequence[str] = (),
    supersedes: Sequence[str] = (),
    drawn_by: Sequence[str] = (),
    seen: Sequence[Lesson] | None = None,
    id: str | None = None,
    at: When = None,
) -> Lesson:
    """Store a lesson as it is. With `seen`, only if the skillset's lessons are still those."""
    check_page(memory, skillset, page)
    learned = check.past("at", at) or datetime.now(UTC)
    fields: dict[str, Any] = {
        "id": check.name("id", id) or check.new_id(),
        "skillset": skillset,
        "text": storable(memory.mask(check.text("text", text, required=True, most=check.MAX_LESSON))),
        "page": page,
        "context": list(check.labels(memory.mask(check.texts("context", context)))),
        "status": check.choice("status", status, *LIVE),
        "reason": reason,
        "true_from": source.at if source else learned,
        "learned_at": learned,
    } | dict(zip(("novelty", "specificity", "relevance"), scores, strict=False))
    links = {"contradicts": list(contradicts), "supersedes": list(supersedes), "drawn_by": list(drawn_by)}
    sources = [_checked(memory, source)] if source else []
    if not memory.database.run("lesson_add", lesson=fields, sources=sources, seen=_states(seen), **links):
        raise StaleError(f"The lessons of {skillset} have just changed. Try again.")
    return get(memory, fields["id"])


def check_page(memory: "Memory", skillset: str, page: str | None) -> None:
    pages = memory.skillset(skillset).pages
    if page is not None and page not in pages:
        raise NotFoundError(f"{skillset} has no page {page!r}. Name one of: {', '.join(pages)}.")


def get(memory: "Memory", id: str) -> Lesson:
    """The lesson with this id, or the only one whose id starts so."""
    ids = [row["id"] for row in memory.database.run("lesson_ids", prefix=check.name("id", id, required=True))]
    if not ids:
        raise NotFoundError(f"No lesson has the id {id!r}. `bpos lesson list` lists them.")
    if len(ids) > 1 and id not in ids:
        raise InputError(f"Several lessons' ids start with {id!r}: {', '.join(ids)}. Give more of it.")
    return read(memory, ids[:1])[0]


def listed(
    memory: "Memory", skillset: str | None = None, status: str | None = None, page: str | None = None, at: When = None
) -> list[Lesson]:
    """Oldest first. A page's are all that fit it. `at` leaves those that were known and true then."""
    page = check.name("page", page)
    rows = memory.database.run(
        "lesson_list",
        skillsets=memory.skillsets() if skillset is None else [memory.skillset(skillset).name],
        statuses=[check.choice("status", status, *STATUSES)] if status else list(STATUSES),
        at=check.time("at", at),
    )
    found = read(memory, [row["id"] for row in rows])
    return [each for each in found if not page or _fits(each, page, memory)]


def _fits(lesson: Lesson, name: str, memory: "Memory") -> bool:
    page = memory.skillset(lesson.skillset).pages.get(name)
    return lesson.page in ((None, name, page.role, *page.was) if page else (None, name))


def add_source(memory: "Memory", id: str, source: Source) -> Lesson:
    """The same source again changes nothing."""
    memory.database.run("lesson_source", id=get(memory, id).id, source=_checked(memory, source))
    return get(memory, id)


def approve(
    memory: "Memory",
    id: str,
    by: str,
    reason: str | None = None,
    *,
    seen: Sequence[Lesson] | None = None,
    keep_both: bool = False,
) -> Lesson:
    """Promote it, and supersede what it contradicts or replaces. `gate.approve` first looks for contradictions."""
    return _decide(
        memory, id, "promoted", ("kept", "held"), check.name("by", by, required=True), reason, seen, keep_both
    )


def reject(memory: "Memory", id: str, by: str, reason: str | None = None) -> Lesson:
    return _decide(memory, id, "rejected", LIVE, check.name("by", by, required=True), reason)


def hold(memory: "Memory", id: str, reason: str, contradicts: Sequence[str] = ()) -> Lesson:
    """Send a lesson that isn't in use to a person."""
    memory.database.run("lesson_hold", id=id, reason=reason, contradicts=list(contradicts))
    return get(memory, id)


def quoted(memory: "Memory", job_id: str, jobs: Sequence[str] = (), lessons: Sequence[str] = ()) -> None:
    """Note whose text a job is shown, so that forgetting can follow it."""
    memory.database.run("lesson_quoted", job=job_id, jobs=list(jobs), lessons=list(lessons))


def _decide(
    memory: "Memory",
    id: str,
    status: str,
    before: Sequence[str],
    by: str,
    reason: str | None,
    seen: Sequence[Lesson] | None = None,
    keep_both: bool = False,
) -> Lesson:
    said = {"status": status, "by": memory.mask(by), "reason": storable(memory.mask(check.text("reason", reason)))}
    memory.database.run(
        "lesson_decide", id=get(memory, id).id, before=list(before), seen=_states(seen), keep_both=keep_both, **said
    )
    if (lesson := get(memory, id)).status == status:
        return lesson
    if lesson.status in before:
        raise StaleError(f"The lessons of {lesson.skillset} have just changed. Try again.")
    raise ConflictError(f"Lesson {lesson.id} is {lesson.status}. To say it anew, use `bpos lesson add`.")


def _states(seen: Sequence[Lesson] | None) -> list[list[str]] | None:
    return None if seen is None else [[lesson.id, lesson.status] for lesson in seen]


def _checked(memory: "Memory", source: Source) -> dict[str, Any]:
    check.choice("a source's kind", source.kind, "refusal", "repair", "note")
    return asdict(source) | {"at": check.past("at", source.at), "by": memory.mask(check.name("by", source.by))}


def read(memory: "Memory", ids: list[str]) -> list[Lesson]:
    rows = [from_properties(row["lesson"]) for row in memory.database.run("lesson_read", ids=ids)]
    return [
        build(Lesson, row | {"sources": [build(Source, from_properties(each)) for each in row["sources"]]})
        for row in rows
    ]
