import pytest

from bpos_graph import ConflictError, Memory, NotFoundError, PageError
from tests.memory.fork import FORK, ago, close_to, shown, weights
from tests.pages import write_pages


def test_one_bad_page_stores_nothing_of_the_folder(memory, name, tmp_path):
    write_pages(tmp_path / f"{name}-good", **FORK)
    write_pages(tmp_path / f"{name}-wrong", skillset="start: missing")
    with pytest.raises(PageError, match="'missing' has no page"):
        memory.sync(tmp_path)
    assert not [each for each in memory.skillsets() if each.startswith(name)]


def test_a_missing_skillset_or_page_is_named_and_starts_no_job(memory, name, start):
    with pytest.raises(NotFoundError, match=f"Did you mean '{name}'"):
        memory.start(f"{name}x", "Anything")
    with pytest.raises(NotFoundError, match="no page or stage 'wrte'"):
        start(route=["wrte"])
    assert memory.jobs(name) == []


def test_syncing_again_adds_nothing_and_an_id_is_for_one_content(memory, name, pages):
    [first] = memory.sync(pages(**FORK), id=name)
    assert memory.sync(pages(**FORK), id=name) == memory.sync(pages(**FORK)) == [first]
    with pytest.raises(ConflictError, match="other pages"):
        memory.sync(pages(skillset="start: a", a=""), id=name)
    assert memory.query("MATCH (n:Procedure {skillset: $name}) RETURN n.version AS v", name=name) == [
        {"v": first.version}
    ]


def test_skillsets_with_pages_of_one_name_see_nothing_of_each_other(memory, name, tmp_path):
    for suffix in "ab":
        write_pages(tmp_path / f"{name}{suffix}", skillset="start: write", write=("", f"Prose {suffix}"))
    memory.sync(tmp_path)
    untried = weights(memory, f"{name}b")
    memory.start(f"{name}a", "One").observe(score=1, at=ago(1))
    assert weights(memory, f"{name}b") == untried == close_to(shown(memory, f"{name}b")[0])
    assert memory.jobs(f"{name}b") == []
    assert memory.start(f"{name}b", "Two").agent(1).prompt.endswith("Prose b")


def test_two_checkouts_keep_their_own_pages_and_share_their_evidence(memory, address, name, tmp_path):
    def prose(memory):
        return memory.start(name, "Anything", require="write").agent(1).prompt.rpartition("\n")[2]

    memory.sync(write_pages(tmp_path / "ours" / name, skillset="start: write", write=("", "Ours")))
    with Memory(address) as theirs, Memory(address) as neither:
        assert prose(neither) == "Ours"
        theirs.sync(write_pages(tmp_path / "theirs" / name, skillset="start: [write, b]", write=("", "Theirs"), b=""))
        assert [prose(memory), prose(theirs), prose(neither)] == ["Ours", "Theirs", "Theirs"]
        before = weights(theirs, name)
        memory.start(name, "Anything").observe(score=1, at=ago(1))
        assert weights(theirs, name)["start", "write"] > before["start", "write"]
        snapshot, at = shown(memory, name)
        assert snapshot == close_to(weights(theirs, name, at))
    assert list(weights(memory, name)) == [("start", "write"), ("write", "end")]


def test_what_leaves_the_folder_is_retired_with_its_history_and_may_return(memory, address, name, pages, start):
    start(route=["plan", "write"]).observe(score=1, at=ago(1))
    running, before = start(route=["plan", "write"]), weights(memory, name)
    memory.sync(pages(skillset="start: write", write=""))
    retired = "MATCH (n:Stage {skillset: $name, retired: true}) RETURN n.name AS n ORDER BY n"
    assert memory.query(retired, name=name) == [{"n": "check"}, {"n": "plan"}]
    assert set(shown(memory, name)[0]) == set(weights(memory, name)) == {("start", "write"), ("write", "end")}
    assert {tuple(start(seed=seed).route) for seed in range(5)} == {("write",)}
    with Memory(address) as other:
        job = other.job(running.id)
        assert job.agent(1).prompt.endswith("The prose of plan.")
        other.retract(job.observe(score=1).id, by="ana")
    memory.sync(pages(**FORK))
    assert memory.query(retired, name=name) == []
    assert weights(memory, name) == close_to(before)


def test_evidence_follows_a_page_to_its_new_name(memory, name, pages):
    head = "models: {fast: claude-haiku-5-5}\nstart: [%s, other]"
    memory.sync(pages(skillset=head % "write", write=("", "Same prose."), other=""))
    job = memory.start(name, "Anything", route=["write"])
    untried, score = weights(memory, name)["start", "write@fast"], job.observe(score=1, at=ago(2))
    job.approve(by="ana", at=ago(0.5))
    before = [weights(memory, name, at)["start", "write@fast"] for at in (ago(1), ago(0))]
    memory.sync(pages(skillset=head % "build", build=("was: write", "Same prose."), other=""))
    assert [weights(memory, name, at)["start", "build@fast"] for at in (ago(1), ago(0))] == close_to(before)
    memory.retract(score.id, by="ana")
    job.refuse(by="ana", at=ago(0.1))
    assert weights(memory, name)["start", "build@fast"] < untried
