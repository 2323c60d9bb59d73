import json
from dataclasses import astuple
from datetime import datetime

import pytest

from bpos_graph.lessons import proposals
from bpos_graph.memory import lessons
from tests.lessoning import store_lessons, tried


@pytest.fixture
def dumped(memory, name, pages, monkeypatch):
    """Gives one skillset's records, with a suffix on its name and so on every id."""
    memory.sync(pages(skillset="start: a", a=""))
    store_lessons(memory, name)
    run = memory.database.run

    def dumped(skillset=name, suffix="x"):
        def only_ours(statement, **given):
            if statement == "dump_jobs":
                rows = run(statement, **given | {"after": given["after"] or f"{skillset}-"})
                return [row for row in rows if row["job"]["skillset"] == skillset]
            if statement == "skillsets":
                return [{"name": skillset}]
            return [] if statement == "dump_goals" else run(statement, **given)

        with monkeypatch.context() as patch:
            patch.setattr(memory.database, "run", only_ours)
            written = json.dumps(list(memory.dump()), default=datetime.isoformat)
        return json.loads(written.replace(skillset, name + suffix))

    return dumped


def test_lessons_come_back_equal_with_equal_weights_and_only_once(memory, name, dumped):
    for used in (True, False):
        job = tried(memory, name, used)
        job.record(job.agent(1), "Done", id=f"{job.id}-turn")
        job.observe(float(used), id=f"{job.id}-score")
    records = dumped()
    for _ in range(2):
        memory.load(records, resumable=True)
        assert dumped(f"{name}x") == records
    [ours], [theirs] = (memory.lesson_weights(each).values() for each in (name, f"{name}x"))
    assert astuple(theirs) == pytest.approx(astuple(ours), abs=1e-4)
    assert (theirs.used, theirs.left_out) == (1, 1)


def test_a_file_changes_no_prompt_or_page_of_a_skillset_that_it_didnt_bring(memory, name, dumped):
    skillset, *records = dumped()
    memory.load([skillset | {"at": "2026-01-01T00:00Z"}])
    memory.load([skillset, *records], (problems := []).append)
    assert lessons.listed(memory, f"{name}x", "promoted") == proposals.listed(memory, f"{name}x", "open") == []
    assert ["arrived held (1)" in problem for problem in problems] == [True]
    memory.load(dumped(suffix="y"))
    assert [each.text for each in lessons.listed(memory, f"{name}y", "promoted")] == ["Round money up."]


def test_an_import_brings_back_nothing_that_was_forgotten(memory, name, dumped):
    records = dumped()
    memory.load(record for record in records if record["kind"] not in ("lesson", "proposal"))
    memory.forget(f"{name}x-origin")
    memory.load(records, resumable=True)
    assert not [word for word in ("money", "edges", "Check.") if word in json.dumps(dumped(f"{name}x"))]
    memory.load(dumped(f"{name}x", "z"))
    assert {each.text for each in lessons.listed(memory, f"{name}z")} == {"[forgotten]"}


def test_a_damaged_lesson_or_proposal_is_named_and_left_out(memory, name, dumped):
    *records, lesson, proposal = dumped()
    proposal["proposal"]["target"] = "pages/a"
    memory.load([*records, lesson | {"novelty": 4}, proposal], (problems := []).append)
    assert ["was left out" in problem for problem in problems] == [True, True]
    assert len(lessons.listed(memory, f"{name}x")) == 3
