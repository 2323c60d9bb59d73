from pathlib import Path

from pytest import approx

from bpos_graph.memory.forecasting import Forecast
from bpos_graph.sprints.forecasts import outlook
from tests.sprinting import blueprint, job

DIAMOND = [job("d", after=["b", "c"]), job("a"), job("b", after="a"), job("c", after="a")]


def test_nothing_is_forecast_without_evidence_and_no_cost_without_a_known_one(memory, pages, name):
    memory.sync(pages(skillset="start: a", a=""))
    assert memory.forecast(name) == Forecast(None, None, 0)
    goal = outlook(memory, blueprint(name, DIAMOND), Path("shop"))
    assert (goal.chance, goal.cost, goal.budget, memory.jobs(name)) == (None, None, 20, [])
    memory.start(name, "Do").observe(1)
    goal = outlook(memory, blueprint(name, DIAMOND), Path("shop"))
    assert (goal.chance > 0, goal.cost, goal.expected_cost) == (True, None, None)


def test_a_forecast_follows_the_routes_allowed_and_counts_what_a_job_waits_for_once(memory, pages, name):
    memory.sync(pages(skillset="start: [a, b]", a="", b=""))
    for route, score, cost in [("a", 0.9, 1), ("b", 0.1, 3)] * 4:
        memory.start(name, "Do", route=route).observe(score, cost=cost)
    good, bad = memory.forecast(name, avoid="b"), memory.forecast(name, route="b")
    assert (good.jobs, good.outcome > 0.6 > bad.outcome, good.cost < 2 < bad.cost) == (8, True, True)
    assert memory.start(name, "Do", route="b").prediction.outcome == approx(bad.outcome)

    own = memory.forecast(name, context={"repo": "shop"})
    chance, cost = own.outcome, own.cost
    goal = outlook(memory, blueprint(name, DIAMOND, [job("e", after="d")]), Path("shop"))
    first, second = goal.parts
    assert [each.chance for each in first.parts] == approx([chance, chance**2, chance**2, chance**4])
    assert (first.chance, second.chance, goal.chance) == approx((chance**4, chance, chance**5))
    assert (goal.cost, goal.expected_cost) == approx((5 * cost, cost * (1 + 2 * chance + chance**3 + chance**4)))
