"""Find the lessons that fit a job's steps, choose among them once, and say what each step was given."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from bpos_graph.graph.database import Database
from bpos_graph.graph.values import from_properties, storable
from bpos_graph.learning import Bools, Recalled
from bpos_graph.learning.recall import Candidate, choose, weight
from bpos_graph.learning.trials import Effect
from bpos_graph.memory import arguments as check
from bpos_graph.memory.learner import Learner, days
from bpos_graph.memory.records import LessonWeight
from bpos_graph.memory.skillsets import Skillsets
from bpos_graph.procedure.skillset import Page, Skillset

if TYPE_CHECKING:
    from bpos_graph.memory.job import Job

Fields = Mapping[str, Any]

MOST_WORDS = 200
"""Of an objective, for the search."""
SHARE_SAMPLES = 32


def lessons_of(database: Database, skillsets: Skillsets, job: "Job", position: int) -> dict[str, str]:
    """The text of each lesson that a step uses, by its id. The first to ask chooses for all the job's steps."""
    [(is_due, recalled)] = database.run("recalled", job=job.id)
    if is_due:
        learner = skillsets.learner(job.skillset, job.procedure.version).advance(job.revision)
        database.run("recall", job=job.id, recalled=_chosen(database, learner, job))
        [(_, recalled)] = database.run("recalled", job=job.id)
    used = [from_properties(each["lesson"]) for each in recalled if each["step"] == position and each["used"]]
    return {lesson["id"]: lesson["text"] for lesson in used if lesson.get("text")}


def used_by_stage(database: Database, job: str) -> dict[str, dict[str, str]]:
    """As `lessons_of`, for each stage of a job that uses any. It only reads, so it never chooses."""
    rows = database.run("job_recalled", job=job)
    used = {stage: {each["id"]: each["text"] or "" for each in lessons if each["used"]} for stage, lessons in rows}
    return {stage: lessons for stage, lessons in used.items() if lessons}


def tried(database: Database, job: str, steps: Collection[int]) -> str | None:
    """For the ledger: each lesson's use and its chance, as means over those of these steps that it fitted.

    One that fitted only other steps is kept as neither used nor left out, or its absence would betray a failure.
    """
    draws, others = defaultdict(list), {}
    for each in database.run("recalled", job=job)[0]["recalled"]:
        if each["step"] in steps:
            draws[each["lesson"]["id"]].append((each["used"], each["chance"]))
        else:
            others[each["lesson"]["id"]] = [(each["chance"], each["chance"])]
    means = [Recalled(id, *map(fmean, zip(*pairs, strict=True))) for id, pairs in sorted((others | draws).items())]
    return json.dumps(means) if draws else None


def checked(argument: str, text: str) -> str:
    """What `tried` gave, as a ledger's file has it."""
    lessons = [
        [check.name(argument, id, required=True), *(check.number(argument, float(each), most=1) for each in numbers)]
        for id, *numbers in map(Recalled._make, json.loads(text))
    ]
    return json.dumps(lessons)


def weights(database: Database, learner: Learner) -> dict[str, LessonWeight]:
    lessons, now = promoted(database, learner.skillset.name), days(datetime.now(UTC))
    with learner.lock:
        effects, trials = learner.evidence.effects(now), learner.evidence.trials
        flows, counts = trials.counts(now), trials.counts()
    shares = _shares(learner.skillset, lessons, effects)
    return {
        id: LessonWeight(
            weight(effects.get(id, Effect()), *(flow.get(id, 0) for flow in flows)),
            shares[id],
            *(int(count.get(id, 0)) for count in counts),
        )
        for id in (lesson["id"] for lesson in lessons)
    }


def _chosen(database: Database, learner: Learner, job: "Job") -> list[dict[str, Any]]:
    pages = [job.procedure.stages[stage].page for stage in job.route]
    lessons = promoted(database, job.skillset, job.objective)
    candidates, fits = _fitting(lessons, pages, storable(list(check.labels(job.context))))
    if not candidates:
        return []
    with learner.lock:
        effects = learner.evidence.effects(days(job.at))
    # A stream apart from the route's, or the two choices would go together.
    rng = np.random.default_rng(job.given["seed"]).spawn(1)[0]
    steps = choose(effects, candidates, fits, job.procedure.lesson_tokens, rng)
    return [each._asdict() | {"step": step} for step, drawn in enumerate(steps, 1) for each in drawn]


def promoted(database: Database, skillset: str, objective: str = "") -> list[Fields]:
    # A word in lower case, with no punctuation, is never Lucene's syntax.
    words = list(dict.fromkeys(re.findall(r"\b\w{1,60}\b", objective[:100_000].lower())))[:MOST_WORDS]
    [(lessons, scores)] = database.run("recall_candidates", skillset=skillset, query=" ".join(words))
    found = dict(scores)
    return [lesson | {"score": found.get(lesson["id"], 0)} for lesson in lessons]


def _fitting(
    lessons: Sequence[Fields], pages: Sequence[Page], context: Collection[str]
) -> tuple[list[Candidate], Bools]:
    """The lessons that fit this context and any of these pages, and for each page, which of them."""
    names = [{None, page.name, page.role, *page.was} for page in pages]
    lessons = [
        lesson
        for lesson in lessons
        if set(lesson["context"] or ()) <= set(context) and any(lesson["page"] in each for each in names)
    ]
    best = max((lesson["score"] for lesson in lessons), default=0) or 1
    candidates = [Candidate(each["id"], len(each["text"].encode()) // 4 + 2, each["score"] / best) for each in lessons]
    return candidates, np.array([[lesson["page"] in each for lesson in lessons] for each in names], bool)


def _shares(skillset: Skillset, lessons: Sequence[Fields], effects: Mapping[str, Effect]) -> dict[str, float]:
    """Each lesson's chance at the pages that it fits, in a job with just its context and no word in common."""
    shares = dict.fromkeys((lesson["id"] for lesson in lessons), 0.0)
    contexts = {lesson["id"]: frozenset(lesson["context"] or ()) for lesson in lessons}
    for context in set(contexts.values()):
        candidates, fits = _fitting(lessons, list(skillset.pages.values()), context)
        pages = dict(zip((each.id for each in candidates), fits.sum(axis=0).tolist(), strict=True))
        rng = np.random.default_rng(0)
        for _ in range(SHARE_SAMPLES if candidates else 0):
            for step in choose(effects, candidates, fits, skillset.lesson_tokens, rng):
                for id, _used, chance in step:
                    shares[id] += (contexts[id] == context) * chance / pages[id] / SHARE_SAMPLES
    return shares
