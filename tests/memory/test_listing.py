from datetime import UTC, datetime

import pytest

from bpos_graph import InputError, Memory, NotFoundError
from bpos_graph.memory import listing

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
FORK = {"skillset": "start: [a, b]", "a": "next: [b, end]", "b": ""}


@pytest.fixture(autouse=True)
def fork(memory, pages):
    memory.sync(pages(**FORK))


@pytest.fixture(params=["few", "many"])
def however_many_pass(request, monkeypatch):
    """A search goes one way when few jobs pass its filters, and another when many do."""
    if request.param == "many":
        monkeypatch.setattr(listing, "FEW_JOBS", 0)


def ids(jobs):
    return [job.id for job in jobs]


def test_pages_of_jobs_from_one_instant_miss_none_and_repeat_none(memory, name):
    jobs = [memory.start(name, "Go", at=NOON) for _ in range(5)]
    for job in jobs:
        job.hold("Look")
    for listed, order in [(memory.jobs, -1), (memory.awaiting, 1)]:
        seen = []
        for _ in range(4):
            seen += ids(listed(skillset=name, limit=2, after=seen[-1] if seen else None))
        assert seen == sorted(ids(jobs))[::order]
    assert memory.count_awaiting(skillset=name) == 5


def test_jobs_are_filtered_by_stage_link_context_and_verdict(memory, name, however_many_pass):
    short = memory.start(name, "Go", route=["a"], context={"repo": "shop"})
    long = memory.start(name, "Go", route=["a", "b"])
    long.refuse("ana")
    for filters, found in [
        ({"stage": "b"}, long),
        ({"link": ("a", "end")}, short),
        ({"context": "repo=shop"}, short),
        ({"verdict": "refused", "link": ("start", "a")}, long),
    ]:
        assert ids(memory.jobs(name, **filters)) == [found.id]
        assert [hit.job.id for hit in memory.search("go", name, **filters)] == [found.id]
    with pytest.raises(InputError, match="Did you mean 'status'"):
        memory.jobs(name, statsu="running")


def test_search_finds_a_job_once_by_any_of_its_text_as_soon_as_it_is_written(memory, name, however_many_pass):
    job = memory.start(name, "Round the postage", criteria="Pennies are whole")
    memory.start(name, "Something else")
    said = job.record(job.agent(1), "x " * 100 + "Use Decimal here", prompt="padding " * 300 + "aardvark")
    job.record(job.agent(1), "Decimal again", tool_calls=[{"name": "zebra"}], outcome="asked")
    job.refuse("ana", "It overcharges")
    for words in ["POSTAGE round", "penn", "decimal", "aardvark", "zebra", "overcharges", '"use decimal"']:
        assert [hit.job.id for hit in memory.search(words, name)] == [job.id], words
    [hit] = memory.search("aardvark", name)
    assert (hit.turn, hit.excerpt[0], hit.excerpt[-16:]) == (said.id, "…", "padding aardvark")
    assert memory.search("postage missing", name) == memory.search('"decimal use"', name) == []


def test_a_filtered_search_finds_every_job_that_passes_and_has_the_word(memory, name, however_many_pass):
    jobs = [memory.start(name, objective) for objective in ("Round it", "Round it", "Round it", "Other")]
    for job in jobs[1:]:
        job.abandon()
    assert {hit.job.id for hit in memory.search("round", name, status="abandoned")} == {jobs[1].id, jobs[2].id}
    assert len(memory.search("round", name, status="abandoned", offset=1)) == 1
    assert memory.search("round", name, status="abandoned", offset=4) == []
    assert memory.search("round", name, status="failed") == []


@pytest.mark.parametrize("arguments", [{"run": "cd app\npytest -q\tnow"}, '{"run": "cd app\\npytest -q\\tnow"}'])
def test_search_reads_a_tool_calls_lines_as_they_were_written(memory, name, arguments):
    job = memory.start(name, "Go")
    said = job.record(job.agent(1), tool_calls=[{"arguments": arguments}])
    for text in ["pytest", "now", "pyte app", '"app pytest -q"']:
        assert [hit.turn for hit in memory.search(text, name)] == [said.id]
    assert job.turns[0].tool_calls == [{"arguments": arguments}]


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ("ΝΟΜΟΣ", ["ΝΟΜΟΣ", "νομος", "Νομος", "ΝΟΜ"]),  # noqa: RUF001
        ("νομος", ["ΝΟΜΟΣ", "νομος"]),
        ("İzmir", ["İzmir", "izmir", "İzm"]),
        ("settings.yaml v4.5.6", ["settings", "Settings.ya", "v4.5"]),
    ],
)
def test_search_finds_a_word_in_any_case_and_by_its_start(memory, name, stored, typed):
    memory.start(name, f"Mend {stored} today")
    assert [text for text in typed if memory.search(text, name)] == typed


def test_search_finds_why_a_job_was_held(memory, name, however_many_pass):
    job = memory.start(name, "Go")
    job.hold("The ermine is loose")
    assert [(hit.job.id, hit.excerpt) for hit in memory.search("ermine", name)] == [(job.id, "The ermine is loose")]


@pytest.mark.parametrize("text", ["slugify(", "a:b", '"', "\\", "AND", "x OR", "*", "[a TO", "/x/", "\0é", "\ud83d x"])
def test_nothing_typed_into_a_search_is_syntax(memory, name, text):
    job = memory.start(name, f"Mend {text} today")
    assert [hit.job.id for hit in memory.search(f"mend {text}", name)] == [job.id]


def test_the_sample_holds_only_what_went_through_with_nobody_looking(memory, name):
    good, bad, held, seen, _ = (memory.start(name, f"Job {number}") for number in range(5))
    for job in (good, seen):
        job.observe(0.9)
    bad.observe(tests="failed")
    held.observe(0.9, gate="person")
    seen.approve("ana")
    assert ids(memory.unseen(name)) == [good.id]


def test_a_stage_reports_each_version_of_its_page_and_no_cost_that_is_unknown(memory, name, pages):
    for cost, score in [(1, 1), (None, 0.5), (3, 0)]:
        job = memory.start(name, "Go", route=["b"])
        job.record(job.agent(1), cost=cost)
        job.observe(score)
    memory.start(name, "Go", route=["a", "b"]).fail("It never got there")
    memory.sync(pages(**FORK | {"b": "source: A postmortem"}))
    new, old = memory.stage(name, "b").versions
    assert (old.results.jobs, old.results.outcome, old.results.cost, old.results.seconds) == (3, 0.5, 2, None)
    assert (new.is_current, new.source, new.results.jobs, old.is_current) == (True, "A postmortem", 0, False)


def test_a_memory_that_does_not_pin_follows_the_latest_unless_a_version_is_named(memory, address, name, pages):
    with Memory(address) as service:
        [first] = service.sync(pages(**FORK), pin=False)
        [second] = memory.sync(pages(**FORK | {"b": "source: A postmortem"}))
        assert service.start(name, "Go").procedure.version == second.version
        assert service.start(name, "Go", version=first.version).procedure.version == first.version
        with pytest.raises(NotFoundError, match="no version 'nope'"):
            service.start(name, "Go", version="nope")
