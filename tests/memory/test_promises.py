from datetime import timedelta

import pytest

from bpos_graph import ConflictError, InputError, Memory, NotFoundError
from tests.memory.fork import ROUTES, TODAY, ago, close_to, shown, walked, weights


@pytest.mark.parametrize(
    ("observed", "verdicts", "outcome"),
    [
        ({"score": 0.7}, [], 0.7),
        ({"score": 0.7, "tests": "passed"}, [], 0.7),
        ({"tests": "passed"}, [], 1),
        ({"score": 0.7, "tests": "failed"}, [], 0),
        ({"score": 0.7, "compiled": False}, [], 0),
        ({"score": 0.7}, ["approve"], 1),
        ({"score": 0.7}, ["refuse"], 0),
        ({"score": 0.7}, ["refuse", "approve", "approve"], 0),
        ({"tests": "failed"}, ["approve"], 0),
        ({"compiled": False}, ["approve"], 0),
    ],
)
def test_the_outcome_follows_from_tests_then_verdicts_then_the_score(start, observed, verdicts, outcome):
    job = start()
    assert (job.status, job.outcome) == ("running", None)
    job.observe(**observed)
    for person, verdict in enumerate(verdicts):
        getattr(job, verdict)(by=f"person {person}")
    assert (job.status, job.outcome) == ("finished", outcome)


@pytest.mark.parametrize("route", ROUTES)
def test_a_one_raises_every_link_walked_and_a_zero_lowers_it(memory, name, start, route):
    for score in (0, 1, 1, 0):
        before = weights(memory, name)
        start(route=route).observe(score=score, at=ago(1))
        after = weights(memory, name)
        assert all(after[link] > before[link] if score else after[link] < before[link] for link in walked(route))
        assert all(0 <= weight <= 1 for weight in after.values())


def test_use_alone_changes_nothing(memory, name, start):
    start().observe(score=1, at=ago(1))
    before = weights(memory, name)
    for _ in range(500):
        job = start(route=["write"])
        job.record(job.agent(1), "Done.", cost=5)
    job.abandon("An outage")
    start().hold("The judge couldn't be read")
    assert weights(memory, name) == close_to(before)
    assert (job.status, job.outcome, job.summary.reason) == ("abandoned", None, "An outage")


def test_cost_moves_a_share_and_never_a_weight(memory, name, start):
    def planning(dear, at):
        for job in jobs:
            job.observe(score=1, cost=15 if job.route == dear else 0.01, at=at)
        return next(link for link in memory.weights(name, at=TODAY) if link.target == "plan")

    jobs = [start(route=route) for route in ROUTES[:2] * 8]
    cheap, dear = planning(["write"], ago(2)), planning(["plan", "write"], ago(1))
    assert dear.weight == close_to(cheap.weight)
    assert dear.share < cheap.share


def test_the_shares_of_each_source_add_up_and_never_vary(memory, name, start):
    start().observe(score=1, at=ago(1))
    links = memory.weights(name, at=TODAY)
    assert links == memory.weights(name, at=TODAY)
    for source in ("start", "plan", "write"):
        assert sum(link.share for link in links if link.source == source) == pytest.approx(1)


def test_a_failure_is_a_zero_for_the_links_walked_so_far(memory, name, start):
    before = weights(memory, name)
    job = start(route=["plan", "write", "check"])
    for agent in job.agents:
        if agent.page == "write":
            job.fail("The budget is spent", at=ago(1))
        else:
            job.record(agent, "A plan.")
    after = weights(memory, name)
    assert (job.status, job.outcome, list(job.agents)) == ("failed", 0, [])
    assert all(after[link] < before[link] for link in [("start", "plan"), ("plan", "write")])
    assert all(after[link] == close_to(before[link]) for link in [("write", "check"), ("check", "end")])


def test_a_job_that_ended_early_takes_no_turn_or_score_until_that_is_retracted(memory, start):
    for end in ("fail", "abandon"):
        job = start()
        agent, ending = job.agent(1), getattr(job, end)()
        with pytest.raises(ConflictError, match="no more turns"):
            job.record(agent, "Late.")
        with pytest.raises(ConflictError, match="takes no score"):
            job.observe(score=1)
        memory.retract(ending.id, by="ana")
        assert (job.status, job.entries[0].retracted) == ("running", True)
        assert job.record(agent, "In time.").position == 1


def test_evidence_fades_with_time_however_often_it_is_read(memory, name, start):
    untried = weights(memory, name)["start", "plan"]
    start(route=["plan", "write"]).observe(score=1, at=ago(100))
    fading = [weights(memory, name, ago(days))["start", "plan"] for days in (100, 70, 0, -3000)]
    for minutes in range(1000):
        weights(memory, name, ago(50) + timedelta(minutes=minutes))
    assert fading[0] > fading[1] > fading[2] > untried
    assert fading[3] == close_to(untried)
    assert weights(memory, name)["start", "plan"] == fading[2]
    assert weights(memory, name, ago(101))["start", "plan"] == close_to(untried)


def test_a_faded_link_is_still_tried_and_comes_back(memory, name, start):
    for _ in range(5):
        start(route=["plan", "write"]).observe(score=0, at=ago(300))
        start(route=["write"]).observe(score=1, at=ago(300))
    for seed in range(30):
        job = start(seed=seed)
        job.observe(score=float("plan" in job.route), at=ago(0))
    now = weights(memory, name)
    assert now["start", "plan"] > now["start", "write"]


def test_a_refusal_replaces_the_score_and_its_retraction_brings_it_back(memory, name, start):
    job = start(route=["write"])
    untried = weights(memory, name)
    job.observe(score=0.9, at=ago(3))
    scored, earlier = weights(memory, name), weights(memory, name, ago(2.5))
    refusal = job.refuse(by="ana", reason="Drops digits", at=ago(2))
    assert weights(memory, name)["start", "write"] < untried["start", "write"]
    assert weights(memory, name, ago(2.5)) == close_to(earlier)
    memory.retract(refusal.id, by="ana", reason="Wrong job")
    assert (job.outcome, weights(memory, name)) == (0.9, close_to(scored))
    assert [(each.kind, each.standing, each.retracted) for each in job.observations] == [
        ("score", True, False),
        ("verdict", False, True),
    ]


def test_saying_it_again_changes_nothing(memory, name, start):
    job = start()
    first = job.observe(score=0.8), job.refuse(by="ana")
    tomorrow = weights(memory, name, ago(-1))
    assert (memory.job(job.id).observe(score=0.8), job.refuse(by="ana")) == first
    job.observe(score=0.8, id=f"{name}-again")
    assert weights(memory, name, ago(-1)) == close_to(tomorrow)
    assert memory.retract(first[1].id, by="ana") == memory.retract(first[1].id, by="ana")


def test_a_person_can_change_their_mind_and_change_it_back(start):
    job = start()
    job.refuse(by="ana"), job.approve(by="ana"), job.refuse(by="ana")
    assert (job.outcome, [each.standing for each in job.observations]) == (0, [False, False, True])


def test_of_two_at_one_instant_the_worse_stands_whatever_their_ids(name, start):
    for failed, passed in ("ab", "dc"):
        job = start()
        job.observe(score=0, tests="failed", at=ago(2), id=name + failed)
        job.observe(score=0, tests="passed", at=ago(2), id=name + passed)
        job.observe(score=0.9, at=ago(1))
        assert job.outcome == 0


def test_only_an_observation_can_be_retracted(memory, start):
    retraction = memory.retract(start().observe(score=1).id, by="ana")
    with pytest.raises(InputError, match="say it anew"):
        memory.retract(retraction.id, by="ana")
    with pytest.raises(NotFoundError, match="No observation"):
        memory.retract("nothing", by="ana")


def test_an_observation_refreshes_the_links_in_the_graph(memory, name, start):
    before, _ = shown(memory, name)
    start().observe(score=1)
    after, at = shown(memory, name)
    assert before != after == close_to(weights(memory, name, at))


def test_a_call_sent_again_gives_what_is_stored_and_other_arguments_are_refused(memory, address, name, start):
    job = start(id=name)
    agent, score = job.agent(1), start().observe(score=1)
    calls = [
        lambda memory, text: memory.start(name, text, id=f"{name}-job").route,
        lambda memory, text: memory.job(name).record(agent, text, id=f"{name}-turn"),
        lambda memory, text: memory.job(name).observe(score=1, diff=text, id=f"{name}-score"),
        lambda memory, text: memory.job(name).refuse("ana", text, id=f"{name}-verdict"),
        lambda memory, text: memory.retract(score.id, "ana", text, id=f"{name}-retraction"),
    ]
    with Memory(address) as other:
        for call in calls:
            assert call(memory, "same") == call(other, "same")
            with pytest.raises(ConflictError, match="other arguments"):
                call(other, "different")
    assert (len(job.turns), len(job.entries)) == (1, 2)
    with pytest.raises(ConflictError):
        start().observe(score=1, diff="same", id=f"{name}-score")


def test_the_order_of_a_dicts_keys_makes_no_other_call(name, start):
    job = start()
    first = job.record(job.agent(1), tool_calls=[{"a": 1, "b": 2}], id=name)
    assert job.record(job.agent(1), tool_calls=[{"b": 2, "a": 1}], id=name) == first


def test_a_beaten_page_is_tried_soon_after_it_is_mended(memory, pages, name):
    def share_of_b():
        return next(link.share for link in memory.weights(name) if link.target == "b")

    memory.sync(pages(skillset="start: [a, b]", a="", b=""))
    for _ in range(20):
        memory.start(name, "Go", route="a").observe(0.8)
        memory.start(name, "Go", route="b").observe(0)
    beaten, before = share_of_b(), weights(memory, name)
    memory.sync(pages(skillset="start: [a, b]", a="", b=("", "Mended prose.")))
    assert beaten < 0.02 < 0.05 < share_of_b()
    assert weights(memory, name) == close_to(before)
