import random
from datetime import UTC, datetime, timedelta

import pytest

from bpos_graph import InputError, Memory, NotFoundError
from bpos_graph.memory import history

BEGAN = datetime(2026, 3, 1, tzinfo=UTC)


def day(number):
    return BEGAN + timedelta(days=number)


FORK = {"skillset": "start: [a, b]\nhalf_life: 10", "a": "next: [c, end]", "b": "next: c", "c": ""}


@pytest.fixture
def fork(memory, pages, monkeypatch):
    monkeypatch.setattr(history, "BLOCK", 8)
    memory.sync(pages(**FORK), at=day(0))


def weights(memory, name, **asked):
    return pytest.approx([link.weight for link in memory.weights(name, **asked)], abs=1e-9 if asked else 1e-4)


def test_each_date_of_a_history_has_the_weights_of_that_date_whatever_came_late(memory, address, name, fork):
    rng, jobs = random.Random(1), []
    for number in range(24):
        job = memory.start(name, "Go", seed=number)
        jobs.append(job)
        said = job.fail(at=day(number)) if number % 7 == 3 else job.observe(rng.random(), at=day(rng.uniform(0, 30)))
        verdict = rng.choice([rng.choice(jobs).refuse, rng.choice(jobs).approve])("ana", at=day(rng.uniform(0, 30)))
        if number % 4 == 0:
            memory.retract(rng.choice([said, verdict]).id, "ana")
        if number % 5 == 0:
            memory.history(name)
    with Memory(address) as other:
        for reader in (memory, other):
            past = reader.history(name, since=day(-1), until=day(35), points=9)
            assert [list(row) for row in past.weights] == [weights(memory, name, at=at) for at in past.dates]
    assert list(memory.history(name).weights[-1]) == weights(memory, name)
    assert memory.verify(name) == []


def test_a_history_marks_refusals_when_they_came_and_edits_but_not_the_first_sync(memory, name, pages, fork):
    job = memory.start(name, "Go", route=["a"])
    job.observe(1, at=day(1))
    job.refuse("ana", at=day(3))
    memory.sync(pages(**FORK | {"b": "next: c\nsource: A postmortem"}), at=day(2))
    past = memory.history(name, since=day(0), until=day(4), points=5)
    link = past.links.index(("start", "a"))
    assert (list(past.jobs[:, link]), list(past.refusals[:, link])) == ([0, 1, 0, 0, 0], [0, 0, 0, 1, 0])
    assert [(edit.page, edit.at) for edit in past.edits] == [("b", day(2))]
    assert past.to_frame().loc[day(1), "start → a"] == pytest.approx(1.25 / 3)


def test_what_if_replays_the_ledger_and_changes_nothing(memory, name, fork):
    job = memory.start(name, "Go", route=["a"])
    job.observe(1, at=day(1))
    job.refuse("ana", at=day(2))

    def weight(**if_):
        return memory.history(name, until=day(11), **if_).to_frame()["start → a"].iloc[-1]

    assert weight(without="ana") == pytest.approx(0.75 / 2.5)
    assert weight(without="ana", half_life=5) == pytest.approx(0.5 / 2.25)
    assert weight() == pytest.approx(0.25 / 2.5)
    with pytest.raises(NotFoundError, match="Did you mean 'ana'"):
        weight(without="anna")


def test_a_context_counts_only_its_own_jobs_and_follows_a_renamed_page(memory, name, pages, fork):
    for repo, score in [("shop", 1), ("site", 0), ("site", 0)]:
        memory.start(name, "Go", route=["a"], context={"repo": repo}).observe(score, at=day(1))
    memory.sync(pages(skillset="start: z", z="was: a"))
    assert memory.history(name, until=day(1), context={"repo": "shop"}).to_frame()["start → z"].iloc[-1] == 1.25 / 3
    assert memory.contexts(name) == {"repo=site": 2, "repo=shop": 1}


def test_a_skillset_with_no_jobs_has_a_flat_history(memory, name, fork):
    assert (set(memory.history(name).weights.ravel()), memory.contexts(name)) == ({0.125}, {})


@pytest.mark.parametrize("asked", [{"points": 1}, {"half_life": 0}, {"since": day(2), "until": day(1)}])
def test_a_history_that_cannot_be_is_refused_by_name(memory, name, fork, asked):
    with pytest.raises(InputError, match=next(iter(asked))):
        memory.history(name, **asked)


def test_verify_finds_and_repairs_a_saved_history_that_is_wrong(memory, name, fork):
    for _ in range(8):
        memory.start(name, "Go").observe(1)
    memory.database.run("save_flow", skillset=name, block=0, saved=history.Flow.of([]).dump())
    assert [each.problem for each in memory.verify(name, repair=True)] == ["the saved history differs from the ledger"]
    assert memory.verify(name) == []


@pytest.mark.parametrize("ending", ["observe", "fail"])
def test_a_stage_that_was_skipped_earns_nothing_and_one_that_failed_is_not_skipped(memory, name, fork, ending):
    job = memory.start(name, "Go", route=["b", "c"], may_skip=True)
    if ending == "observe":
        job.record(job.agent(2), "Done")
        job.observe(1)
    else:
        next(job.agents)
        job.fail()
    moved = [(link.source, link.target) for link in memory.weights(name) if link.weight != 0.125]
    assert moved == [("c", "end") if ending == "observe" else ("start", "b")]
    assert list(memory.history(name).weights[-1]) == weights(memory, name)
    assert (memory.start(name, "Again").prediction.outcome > 0, memory.verify(name)) == (True, [])
