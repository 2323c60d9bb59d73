"""Decide what becomes of a drafted lesson. A model can lower a score or raise a doubt, and nothing more."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bpos_graph.errors import NotFoundError
from bpos_graph.lessons import words
from bpos_graph.lessons.asking import Asker, finish
from bpos_graph.lessons.words import Scores
from bpos_graph.memory import lessons
from bpos_graph.memory.arguments import digest, new_id
from bpos_graph.memory.lessons import LIVE, Lesson, Source, StaleError
from bpos_graph.memory.memory import Memory
from bpos_graph.procedure.shipped import SCHEMAS, closed, list_of
from bpos_graph.runner.cutting import cut

KEPT, PROMOTED, SURE = 3, 5, 7
"""The least total of the three scores for each."""
AT_A_TIME = 30
UNCHECKED = "the check for contradictions gave no answer"


@dataclass(frozen=True)
class Draft:
    skillset: str
    text: str
    page: str | None
    context: list[str]
    source: Source
    origin: str
    """The words that it was drawn from."""
    doubt: str | None = None
    """Why it may not be promoted without a person."""
    drawn_by: str | None = None
    replaces: str | None = None
    id: str = field(default_factory=new_id)


class Decision(NamedTuple):
    outcome: str
    """`discarded`, `merged` into a lesson that exists, or the status of a new one."""
    text: str
    scores: Scores | None
    lesson: Lesson | None


def admit(asker: Asker, draft: Draft) -> Decision:
    """The same draft again costs nothing, and adds nothing."""
    while True:
        with suppress(NotFoundError):
            stored = lessons.get(asker.memory, draft.id)
            return Decision(stored.status, draft.text, None, stored)
        with suppress(StaleError):
            return _admit(asker, draft, lessons.listed(asker.memory, draft.skillset))


def _admit(asker: Asker, draft: Draft, seen: list[Lesson]) -> Decision:
    memory, others = asker.memory, [each for each in seen if each.id != draft.replaces]
    if twin := _twin(draft, others):
        return Decision("merged", draft.text, None, lessons.add_source(memory, twin.id, draft.source))
    pages = _page_sentences(memory, draft)
    said = [each.text for each in others if each.status == "promoted" and _covers(each, draft)]
    known = [each for each in pages if not words.opposes(draft.text, each)]
    known += [each for each in said if not words.clashes(draft.text, each)]
    scores = words.score(draft.text, known, draft.origin)
    questions = _Questions(asker, draft)
    if PROMOTED <= sum(scores) < SURE:
        scores = questions.second_look(scores)
    if sum(scores) < KEPT:
        return Decision("discarded", draft.text, scores, None)
    status, reason, against = "kept", None, list[str]()
    if sum(scores) >= PROMOTED:
        against, doubts = questions.contradictions(others)
        doubts += [f"its pages say otherwise: {each}" for each in pages if words.opposes(draft.text, each)][:1]
        reason = "; ".join(filter(None, [*doubts, draft.doubt, questions.doubt])) or None
        status = "held" if reason else "promoted"
    lesson = lessons.add(
        memory,
        draft.skillset,
        draft.text,
        page=draft.page,
        context=draft.context,
        status=status,
        source=draft.source,
        reason=reason,
        scores=scores,
        contradicts=against,
        supersedes=[draft.replaces] if draft.replaces else [],
        drawn_by=[*filter(None, [draft.drawn_by]), *questions.jobs],
        seen=seen,
        id=draft.id,
    )
    return Decision(lesson.status, draft.text, scores, lesson)


def approve(asker: Asker, id: str, by: str, reason: str | None = None, *, keep_both: bool = False) -> Lesson:
    """Promote a lesson, unless the check finds something that the person hadn't been told. Then it is held."""
    memory = asker.memory
    while True:
        lesson = lessons.get(memory, id)
        seen = lessons.listed(memory, lesson.skillset)
        if lesson.status in ("kept", "held"):
            others = [each for each in seen if each.id not in lesson.supersedes]
            against, doubts = _Questions(asker, lesson).contradictions(others)
            if set(against) - set(lesson.contradicts) or (UNCHECKED in doubts and UNCHECKED not in str(lesson.reason)):
                return lessons.hold(memory, lesson.id, "; ".join(doubts), against)
        with suppress(StaleError):
            return lessons.approve(memory, lesson.id, by, reason, seen=seen, keep_both=keep_both)


def approve_unasked(memory: Memory, id: str, by: str, reason: str | None = None, *, keep_both: bool = False) -> Lesson:
    """As `approve`, where there is no model. Only a contradiction that shows in the words is found."""
    while True:
        lesson = lessons.get(memory, id)
        seen = lessons.listed(memory, lesson.skillset, "promoted")
        rivals = [each for each in seen if each.id not in lesson.supersedes and _may_meet(each, lesson)]
        against = [each.id for each in rivals if words.clashes(lesson.text, each.text)]
        if lesson.status in ("kept", "held") and set(against) - set(lesson.contradicts):
            return lessons.hold(memory, lesson.id, f"it may contradict {', '.join(id[:8] for id in against)}", against)
        with suppress(StaleError):
            return lessons.approve(memory, lesson.id, by, reason, seen=seen, keep_both=keep_both)


@dataclass
class _Questions:
    """What a model is asked about one lesson. Each is a job, whose id follows from the question."""

    asker: Asker
    about: Draft | Lesson
    jobs: list[str] = field(default_factory=list)
    doubt: str | None = None

    def second_look(self, scores: Scores) -> Scores:
        origin = cut(self.about.origin, 1000) if isinstance(self.about, Draft) else ""
        marks = self._ask("score", f"Lesson: {self.about.text}\nSource: {origin}", "scores", SCHEMAS["scores"])
        if marks is None:
            self.doubt = "its second look gave no answer"
            return scores
        return Scores(*(min(own, int(marks[name])) for name, own in scores._asdict().items()))

    def contradictions(self, others: Sequence[Lesson]) -> tuple[list[str], list[str]]:
        """The ids of the lessons in use that it contradicts, and the reasons for a person."""
        rivals = [each for each in others if each.status == "promoted" and _may_meet(each, self.about)]
        against = [each.id for each in rivals if words.clashes(self.about.text, each.text)]
        rest, is_checked = [each for each in rivals if each.id not in against], True
        for start in range(0, len(rest), AT_A_TIME):
            batch = dict(enumerate(rest[start : start + AT_A_TIME], 1))
            old = "\n".join(f"{number}. {each.text}" for number, each in batch.items())
            numbers = list_of({"type": "integer", "enum": list(batch)}, "Their numbers; empty if none.")
            schema = closed(contradicts=numbers | {"maxItems": len(batch)})
            question = f"New lesson: {self.about.text}\nOld lessons:\n{old}"
            answer = self._ask("compare", question, "contradictions", schema, [each.id for each in batch.values()])
            is_checked &= answer is not None
            against += [each.id for number, each in batch.items() if answer and number in answer["contradicts"]]
        return against, [f"it may contradict {', '.join(against)}"] * bool(against) + [UNCHECKED] * (not is_checked)

    def _ask(self, page: str, question: str, output: str, schema: dict[str, Any], shown: Sequence[str] = ()) -> Any:
        about = self.about
        quoted = (
            [about.source.job, about.drawn_by] if isinstance(about, Draft) else [each.job for each in about.sources]
        )
        job = self.asker.start(
            question,
            id=digest(about.id, question),
            jobs=[id for id in quoted if id],
            shown=[about.id, *shown],
            require=self.asker.page(page, output),
        )
        answer = self.asker.answer(job, {output: schema})
        finish(job)
        self.jobs.append(job.id)
        return answer


def _twin(draft: Draft, others: Sequence[Lesson]) -> Lesson | None:
    """What a person rejected stays so, unless a person says it anew."""
    twins = [each for each in others if _covers(each, draft) and words.repeats(draft.text, each.text)]
    live = [each for each in twins if each.status in LIVE and not draft.replaces]
    rejected = [each for each in twins if each.status == "rejected" and each.decided_by and draft.source.kind != "note"]
    return next(iter(sorted(live, key=lambda each: each.status != "promoted") + rejected), None)


def _page_sentences(memory: Memory, draft: Draft) -> list[str]:
    skillset = memory.skillset(draft.skillset)
    texts = [page.text for name, page in skillset.pages.items() if draft.page in (None, name)]
    return words.sentences([skillset.rules, *texts])


def _covers(lesson: Lesson, draft: Draft) -> bool:
    """Whether the lesson fits every prompt that the draft would."""
    return lesson.page in (None, draft.page) and set(lesson.context) <= set(draft.context)


def _may_meet(one: Lesson, other: Draft | Lesson) -> bool:
    """Whether they could share a prompt. A job has one value for each key of its context."""
    labels = {*one.context, *other.context}
    is_same_page = None in (one.page, other.page) or one.page == other.page
    return is_same_page and len({label.partition("=")[0] for label in labels}) == len(labels)
