"""What there is to mend in a page: its promoted lessons, and the jobs through it that ended badly."""

from collections.abc import Iterator
from typing import NamedTuple

from neo4j import Record

from bpos_graph.lessons import proposals
from bpos_graph.memory import lessons
from bpos_graph.memory.lessons import Lesson
from bpos_graph.memory.memory import Memory
from bpos_graph.procedure.skillset import Page, Skillset
from bpos_graph.runner.cutting import cut

JOBS_READ, MOST_LESSONS, MOST_FAILURES = 1000, 12, 6
LESSON_WORTH = 3
"""In failures: a lesson is about this page, where a failure may be the fault of any on its route."""


class Failure(NamedTuple):
    job: str
    objective: str
    said: str


class Case(NamedTuple):
    """The newest evidence comes first."""

    skillset: Skillset
    page: Page
    lessons: list[Lesson]
    failures: list[Failure]

    @property
    def size(self) -> int:
        return LESSON_WORTH * len(self.lessons) + len(self.failures)

    def shown(self) -> "Case":
        return self._replace(lessons=self.lessons[:MOST_LESSONS], failures=self.failures[:MOST_FAILURES])


def cases(memory: Memory, skillset: Skillset, again: bool) -> Iterator[Case]:
    """An accepted proposal has spent its evidence. So has one that a person rejected, unless asked for `again`."""
    promoted = lessons.listed(memory, skillset.name, "promoted")[::-1]
    rows = memory.database.run("proposal_failures", skillset=skillset.name, limit=JOBS_READ)
    decided = [
        each
        for each in proposals.listed(memory, skillset.name)
        if each.status == "accepted" or (each.status == "rejected" and each.decided_by != "bpos" and not again)
    ]
    for page in skillset.pages.values():
        names = {page.name, *page.was}
        # Jobs that a proposal has answered aren't held against the other pages of their routes.
        spent = {id for each in decided if not again or each.page in {*names, page.role} for id in each.jobs}
        spent |= {id for each in decided for id in each.lessons}
        failed = {row["job"]: row for row in rows if names & set(row["pages"]) and row["job"] not in spent}
        # A lesson about every page belongs to those that the job which taught it went through.
        taught = [each for each in promoted if not each.page and any(source.job in failed for source in each.sources)]
        own = [each for each in promoted if each.page in {*names, page.role}]
        failures = [failure for row in failed.values() if (failure := _failure(row)).said]
        yield Case(skillset, page, [each for each in own + taught if each.id not in spent], failures)


def _failure(row: Record) -> Failure:
    """One of which nothing was said gives nothing to go on."""
    said = [
        f"{'A person refused it' if entry['kind'] == 'verdict' else 'It failed'}: {words}"
        for entry in row["entries"]
        if (words := entry["reason"] or (entry["findings"] != "[]" and entry["findings"]) or entry["test_output"])
    ]
    return Failure(row["job"], cut(row["objective"], 300), cut("\n".join(said), 800))
