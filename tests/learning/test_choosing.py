from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest

from bpos_graph.learning import Evidence
from tests.learning.jobs import BRAID, NOW, evidence_of, history, link, network, share, trail, trails

TWO = network("a", "b")


def run(evidence, chance, jobs, start=NOW, seed=0):
    """Choose and learn at 40 jobs a day; `chance` gives a path's."""
    rng, paths = np.random.default_rng(seed), []
    for at in start + np.arange(jobs) / 40:
        paths.append(" ".join(evidence.choose(at, (), rng).route))
        evidence.add([trail(paths[-1], float(rng.random() < chance(paths[-1])), at)])
    return paths


def test_a_share_is_how_often_the_link_is_chosen():
    evidence, rng = evidence_of(BRAID, history(3, 12)), np.random.default_rng(0)
    routes = [("start", *evidence.choose(NOW, (), rng).route, "end") for _ in range(2000)]
    walked, visits = Counter(pair for route in routes for pair in pairwise(route)), Counter(sum(routes, ()))
    for (source, target), expected in zip(BRAID.links, evidence.shares(NOW), strict=True):
        if visits[name := BRAID.stages[source]] > 500:
            assert walked[name, BRAID.stages[target]] / visits[name] == pytest.approx(expected, abs=0.08)


@pytest.mark.parametrize("paths", [("a", "b"), ("a", "b c d e f"), ("a z", "z")])
@pytest.mark.parametrize("jobs", [0, 10, 100])
def test_equal_routes_share_equally_whatever_their_lengths(paths, jobs):
    evidence = evidence_of(network(*paths), *(trails(path, jobs * 7 // 10, jobs * 3 // 10) for path in paths))
    assert share(evidence, "a") == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize(("jobs", "least"), [(1, 0.7), (3, 0.9), (15, 0.99)])
def test_a_few_jobs_move_shares_and_forecasts(jobs, least):
    evidence = evidence_of(TWO, trails("a", jobs), trails("b", 0, jobs))
    assert share(evidence, "a") > least
    assert evidence.forecast(("a",), NOW).outcome > 0.6 > evidence.forecast(("b",), NOW).outcome
    assert evidence.forecast(("a",), NOW).cost is None


def test_steady_graded_scores_are_told_apart_sooner_than_coin_flips():
    graded = evidence_of(TWO, [trail(path, score) for path, score in [("a", 0.8), ("b", 0.7)] * 10])
    assert share(graded, "a") > 0.97 > share(evidence_of(TWO, trails("a", 8, 2), trails("b", 7, 3)), "a")
    assert graded.forecast(("b",), NOW).outcome == pytest.approx(0.7, abs=0.02)


@pytest.mark.parametrize(("worth", "winner"), [(5, "b"), (500, "a")])
def test_worth_decides_whether_a_better_route_is_worth_its_cost(worth, winner):
    evidence = evidence_of(network("a", "b", worth=worth), trails("a", 45, 5, cost=4), trails("b", 30, 20, cost=0.1))
    assert share(evidence, winner) > 0.95
    assert [evidence.forecast((name,), NOW).cost for name in "ab"] == pytest.approx([4, 0.1], rel=0.02)


def test_an_unknown_cost_is_not_taken_for_zero():
    evidence = evidence_of(TWO, trails("a", 3, cost=2.0), trails("a", 20), trails("b", 20))
    assert [evidence.forecast((name,), NOW).cost for name in "ab"] == pytest.approx([2, 2], rel=0.05)


def test_context_counts_where_it_matters_and_not_elsewhere():
    evidence = Evidence(TWO)
    for (repo, best, worst), day in product(["xab", "yba"], range(3)):
        context = (f"day={day}", f"repo={repo}")
        evidence.add(trails(best, 9, 1, context=context) + trails(worst, 3, 7, context=context))
    for day in "day=0", "day=9":
        assert share(evidence, "a", context=(day, "repo=x")) > 0.95
        assert share(evidence, "b", context=(day, "repo=y")) > 0.95
    assert evidence.weights(NOW, ("repo=x",))[0] > evidence.weights(NOW)[0] > evidence.weights(NOW, ("repo=y",))[0]


def test_reviewers_expose_a_stage_that_fools_the_judge_in_jobs_they_never_saw():
    scored = trails("a", 200), trails("b", 160, 40), trails("b", 10, verdict=True)
    assert share(evidence_of(TWO, *scored), "a") > 0.95
    assert share(evidence_of(TWO, *scored, trails("a", 8, verdict=False), trails("a", 4, verdict=True)), "a") < 0.05


def test_a_team_that_only_ever_refuses_does_not_sink_its_favourite():
    evidence = evidence_of(TWO, trails("a", 450, 50), trails("a", 8, verdict=False), trails("b", 12, 8))
    assert evidence.forecast(("a",), NOW).outcome > 0.85


def test_a_new_page_is_tried_soon_and_takes_over_if_it_is_better():
    evidence = evidence_of(network("a", "b", "c"), trails("a", 400, 100), trails("b", 10, 20))
    paths = run(evidence, {"a": 0.8, "b": 0.33, "c": 0.97}.get, 300)
    assert "c" in paths[:40]
    assert paths[-100:].count("c") > 80


def test_a_new_stage_inherits_what_is_known_of_its_model():
    net = network("a@fast", "a@strong", "b@fast", "b@strong", "c@fast", "c@strong")
    evidence = evidence_of(net, *(trails(f"{page}@strong", 27, 3) + trails(f"{page}@fast", 9, 21) for page in "ab"))
    assert evidence.forecast(("c@strong",), NOW).outcome > evidence.forecast(("c@fast",), NOW).outcome + 0.15


def test_old_evidence_is_doubted_once_a_new_variant_runs():
    def forecast(variant):
        old = trails("a", 460, 52, at=NOW - 1)
        return evidence_of(TWO, old, trails("a", 1, 4, variant=variant)).forecast(("a",), NOW).outcome

    assert forecast("2") < 0.65
    assert forecast("2") < forecast("1") - 0.15


def test_a_favourite_that_goes_bad_is_dropped_within_days():
    evidence = Evidence(TWO)
    run(evidence, {"a": 0.9, "b": 0.7}.get, 800)
    assert run(evidence, {"a": 0.4, "b": 0.7}.get, 160, NOW + 20)[-40:].count("b") > 30


def test_a_few_bad_days_are_not_held_against_the_favourite():
    evidence, chance = Evidence(TWO), {"a": 0.9, "b": 0.7}.get
    run(evidence, chance, 400)
    run(evidence, lambda path: 0.1, 120, NOW + 10)
    assert run(evidence, chance, 160, NOW + 13)[-80:].count("a") > 70


def test_a_barred_link_is_never_taken_nor_one_that_leads_only_to_it():
    evidence, rng = evidence_of(BRAID, trails("a c e", 2)), np.random.default_rng(0)
    allowed = np.arange(len(BRAID.links)) != link(BRAID, "e", "end")
    assert not any("e" in evidence.choose(NOW, (), rng, allowed).route for _ in range(300))


def test_the_runner_up_is_the_best_other_route_that_is_allowed():
    evidence = evidence_of(network("a", "b", "c"), trails("a", 90, 10), trails("b", 7, 3), trails("c", 3, 7))
    comparison = evidence.compare(("a",), NOW)
    assert comparison.chosen == evidence.forecast(("a",), NOW)
    assert comparison.runner_up == evidence.forecast(("b",), NOW)
    assert comparison.chosen_doubt < comparison.runner_up_doubt
    assert evidence.compare(("a",), NOW, (), np.arange(6) != 1).runner_up.route == ("c",)
    assert Evidence(network("a b")).compare(("a", "b"), NOW).runner_up is None


def test_one_approval_does_not_turn_every_silence_into_doubt():
    reviewed = [trail("a", 0, verdict=False)._replace(score=0.95), trail("a", 1, verdict=True)._replace(score=0.95)]
    scored = [trail(path, score, at=NOW + 1) for _ in range(100) for path, score in (("a", 0.95), ("b", 0.8))]
    assert share(evidence_of(network("a", "b"), reviewed, scored), "a") > 0.9
