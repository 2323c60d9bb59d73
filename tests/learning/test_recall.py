import numpy as np
import pytest

from bpos_graph.learning import Recalled, Trail
from bpos_graph.learning import trials as module
from bpos_graph.learning.blas import one_thread
from bpos_graph.learning.recall import MOST, Candidate, choose, weight
from bpos_graph.learning.trials import Effect, Trials


@pytest.fixture(autouse=True)
def few_threads():
    with one_thread():
        yield


def trail(job, outcome, *lessons, route="a"):
    return Trail(str(job), job / 100, (), (), (), float(outcome), None, None, None, lessons, (route,))


def trials_of(trails):
    trials = Trials(half_life=30)
    trials.add(trails)
    return trials


def weights(trails, at=0):
    trials = trials_of(trails)
    used, left_out = trials.counts(at)
    return {id: weight(each, used.get(id, 0), left_out.get(id, 0)) for id, each in trials.effects(at).items()}


def coin_flips(jobs):
    rng = np.random.default_rng(0)
    for job in range(jobs):
        helps, harms, idle = (rng.random(3) < 0.5).tolist()
        drawn = Recalled("helps", helps, 0.5), Recalled("harms", harms, 0.5), Recalled("idle", idle, 0.5)
        yield trail(job, rng.random() < 0.5 + 0.25 * helps - 0.25 * harms, *drawn)


def draws(effects, candidates, jobs=200, budget=400):
    rng, fits = np.random.default_rng(0), np.ones((1, len(candidates)), bool)
    return [choose(effects, candidates, fits, budget, rng)[0] for _ in range(jobs)]


def share(drawn, id):
    return sum(each.chance for step in drawn for each in step if each.id == id) / len(drawn)


def test_only_a_lesson_that_makes_a_difference_gains_weight_and_it_fades():
    trails = list(coin_flips(512))
    found = weights(trails)
    assert found["helps"] > 0.9
    assert max(found["harms"], found["idle"]) < 0.125
    assert weights(trails, at=3000) == pytest.approx(dict.fromkeys(found, 0.125), abs=1e-3)


def test_a_lesson_that_is_always_present_in_good_jobs_gains_nothing():
    good = [trail(job, 1, Recalled("present", 1, 0.9)) for job in range(128)]
    bad = [trail(job, 0, Recalled("other", job % 2, 0.5)) for job in range(128, 256)]
    assert weights(good + bad)["present"] == 0.125


def test_a_lesson_gets_no_credit_for_being_likelier_in_easy_jobs():
    easy = [trail(job, job % 100 < 90, Recalled("it", job % 10 > 0, 0.9)) for job in range(500)]
    hard = [trail(job, job % 100 < 20, Recalled("it", job % 10 == 0, 0.1)) for job in range(500, 1000)]
    assert abs(trials_of(easy + hard).effects(0)["it"].mean) < 0.03


def test_effects_follow_from_the_trails_whatever_their_order_even_past_the_window(monkeypatch):
    monkeypatch.setattr(module, "WINDOW", 64)
    monkeypatch.setattr(module, "SPARE", 32)
    trails = list(coin_flips(200))
    shuffled, loaded = trials_of([]), trials_of([])
    for index in np.random.default_rng(0).permutation(200):
        shuffled.add([trails[index]])
    loaded.load(shuffled.dump())
    loaded.remove([trails[3], trails[150]])
    expected = trials_of(trails[:3] + trails[4:150] + trails[151:])
    assert (loaded.effects(2), loaded.counts()) == (expected.effects(2), expected.counts())
    assert not loaded.needs_rebuild
    loaded.remove(trails[170:])
    assert loaded.needs_rebuild


def test_a_good_lesson_is_sometimes_left_out_and_a_bad_one_is_still_tried():
    effects = {"good": Effect(0.5, 0.03), "idle": Effect(0, 0.03), "bad": Effect(-0.5, 0.03)}
    drawn = draws(effects, [Candidate(id, 20, 0) for id in effects])
    assert 0.9 < share(drawn, "good") < 0.98
    assert 0 < share(drawn, "bad") < 0.03
    assert share(drawn, "idle") < 0.06


def test_among_untried_lessons_the_most_similar_is_likeliest_and_a_prompt_has_few():
    drawn = draws({}, [Candidate(str(index), 20, index == 7) for index in range(40)])
    assert share(drawn, "7") > 2 * share(drawn, "8") > 0
    assert max(sum(each.used for each in step) for step in drawn) == MOST


def test_the_recorded_chance_is_how_often_a_lesson_is_used_within_the_budget():
    tokens = {"long": 70, "short": 40, "shorter": 20, "too long": 101}
    drawn = draws({}, [Candidate(id, count, 0) for id, count in tokens.items()], jobs=400, budget=100)
    assert max(sum(tokens[each.id] for each in step if each.used) for step in drawn) == 90
    for id in tokens:
        uses = sum(each.used for step in drawn for each in step if each.id == id)
        assert uses / 400 == pytest.approx(share(drawn, id), abs=0.07)
