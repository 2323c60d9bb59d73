import pytest

from bpos_graph import NotFoundError
from tests.memory.fork import FORK, ago, weights


def teach(start, route, score, jobs=12, cost=None):
    for _ in range(jobs):
        start(route=route).observe(score, cost=cost)


@pytest.fixture
def two_ways(memory, pages, name):
    memory.sync(pages(skillset="start: [a, b]", a="", b=""))
    return lambda **options: memory.start(name, "Go", **options)


def test_a_route_is_explained_on_what_was_known_when_it_was_chosen(memory, two_ways):
    first = two_ways()
    teach(two_ways, ["a"], 1)
    teach(two_ways, ["b"], 0)
    job = two_ways(seed=0)
    teach(two_ways, ["a"], 0, jobs=30)

    why = memory.why(job.id)
    assert (why.chosen.route, why.runner_up.route) == (["a"], ["b"])
    assert why.chosen.outcome == pytest.approx(job.prediction.outcome, abs=1e-4)
    assert "expected to end better" in why.text
    assert "They part at start" in why.text
    assert "No job had ended yet" in memory.why(first.id).text


def test_cost_and_the_callers_wishes_are_given_as_reasons(memory, two_ways):
    teach(two_ways, ["a"], 0.9, cost=15)
    teach(two_ways, ["b"], 0.8, cost=0.1)
    assert "won by being cheaper" in memory.why(two_ways(seed=0).id).text
    assert memory.why(two_ways(avoid="b").id).text == "Its caller ruled out b. There was no other route."
    assert "gave the route" in memory.why(two_ways(route="a").id).text


def test_a_links_influences_are_exact_and_follow_a_rename(memory, pages, name, start):
    teach(start, ["write"], 1, jobs=5)
    start(route=["plan", "write"]).observe(0)
    start(route=["write"], at=ago(300)).observe(0, at=ago(300))
    without = weights(memory, name, at=None)["start", "write"]
    refused = start(route=["write"])
    refused.observe(1)
    refusal = refused.refuse("reviewer", "Drops digits")
    memory.sync(
        pages(skillset="start: [plan, draft]", plan="next: draft", draft=f"was: write\n{FORK['write']}", check="")
    )

    first, *others = memory.influences(name, "start", "draft")
    assert (first.observation.id, first.observation.reason) == (refusal.id, "Drops digits")
    assert first.effect == pytest.approx(weights(memory, name, at=None)["start", "draft"] - without, abs=1e-5)
    assert [each.effect > 0 for each in others] == [True] * 5 + [False]
    with pytest.raises(NotFoundError, match="Did you mean 'start → draft'"):
        memory.influences(name, "start", "drafts")


def test_a_short_runner_up_is_forecast_as_it_would_be_if_taken(memory, start):
    teach(start, ["write"], 0.9, jobs=6, cost=1)
    teach(start, ["plan", "write", "check"], 0.3, jobs=6, cost=2)
    short, long = start(route=["write"]), start(route=["plan", "write", "check"])
    assert memory.why(long.id).runner_up == memory.why(short.id).chosen


def test_context_refusals_and_edits_are_named(memory, pages, two_ways):
    for _ in range(8):
        for route, repo, score in [("a", "shop", 1), ("b", "shop", 0), ("a", "api", 0), ("b", "api", 1)]:
            two_ways(route=route, context={"repo": repo}).observe(score)
    refused = two_ways(route="a")
    refused.observe(1)
    refused.refuse("reviewer")
    text = memory.why(two_ways(context={"repo": "api"}, seed=0).id).text
    assert "On jobs with repo=api they weighed 0.8" in text
    assert "refused 1 of the well-scored jobs that went on to a" in text

    memory.sync(pages(skillset="start: [a, b]", a=("", "Mended."), b=""))
    jobs = (two_ways(context={"repo": "api"}, seed=seed) for seed in range(200))
    assert "a had changed" in memory.why(next(job for job in jobs if job.route == ["a"]).id).text
