from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from bpos_graph.learning import Evidence
from tests.learning.jobs import BRAID, NOW, PATHS, evidence_of, history, link, network, share, trail, trails

SOURCES = np.array(BRAID.links)[:, 0]


def view(evidence, at=NOW):
    context = ("repo=1",)
    forecast = evidence.forecast(("b", "d"), at, context)
    shown = evidence.weights(at), evidence.weights(at, context), evidence.shares(at, context)
    return pytest.approx([*np.concatenate(shown), forecast.outcome, forecast.cost], abs=1e-8)


def same(one, other, at=NOW):
    return view(one, at).expected == view(other, at)


@pytest.mark.parametrize("seed", range(8))
def test_a_good_outcome_thickens_the_links_walked_and_a_bad_one_thins_them(seed):
    evidence = evidence_of(BRAID, history(seed, seed**4))
    before = evidence.weights(NOW)
    walked = [link(BRAID, *pair) for pair in pairwise(["start", *PATHS[seed].split(), "end"])]
    for outcome, sign in (1.0, 1), (0.0, -1):
        evidence.add(job := [trail(PATHS[seed], outcome)])
        moved = evidence.weights(NOW) - before
        assert (sign * moved[walked] > 1e-6).all()
        assert np.delete(moved, walked) == pytest.approx(0, abs=1e-12)
        evidence.remove(job)


def test_use_alone_changes_nothing():
    jobs = history(0, 100)
    used = evidence_of(BRAID, jobs)
    for day in range(50):
        used.choose(NOW + day, (), np.random.default_rng(day))
        used.weights(NOW + day)
    assert same(used, evidence_of(BRAID, jobs))


def test_evidence_loses_half_its_force_in_a_half_life():
    net = network("a", "b")
    faded, half = evidence_of(net, trails("a", 8, 2)), evidence_of(net, trails("a", 4, 1))
    assert faded.weights(NOW + 30) == pytest.approx(half.weights(NOW))
    assert faded.weights(NOW + 3000) == pytest.approx(Evidence(net).weights(NOW))
    assert faded.weights(NOW - 30) == pytest.approx(faded.weights(NOW))


def test_other_jobs_do_not_fade_a_links_evidence_however_many_they_are():
    net = network("a", "b")
    evidence = evidence_of(net, trails("a", 1, 30, at=NOW - 1))
    before = evidence.weights(NOW)[0]
    evidence.add(trails("b", 2000, 2000))
    assert evidence.weights(NOW)[0] == pytest.approx(before)
    assert evidence.forecast(("a",), NOW).outcome < 0.2


def test_a_beaten_link_keeps_a_share_and_regains_more_as_it_fades():
    evidence = evidence_of(network("a", "b"), trails("a", 90, 10), trails("b", 0, 50))
    assert 0.001 < share(evidence, "b") < 0.01
    evidence.add(trails("a", 90, 10, at=NOW + 365))
    assert share(evidence, "b", NOW + 365) > 0.04


@pytest.mark.parametrize(("seed", "size"), [(0, 5), (1, 37), (2, 150), (3, 603), (4, 3001)])
def test_neither_order_nor_batching_nor_what_was_removed_leaves_a_trace(seed, size):
    jobs, extra = history(seed, size), history(seed + 100, 40, days=90)
    mixed, evidence = [*jobs, *extra], Evidence(BRAID)
    for batch in np.array_split(np.random.default_rng(seed).permutation(len(mixed)), 12):
        evidence.add([mixed[index] for index in batch])
        evidence.shares(NOW)
    for job in extra[:5]:
        evidence.remove([job])
        evidence.shares(NOW)
    evidence.remove(extra[5:])
    assert not evidence.needs_rebuild
    assert same(evidence, evidence_of(BRAID, jobs))


@pytest.mark.parametrize("size", [0, 2555])
def test_following_jobs_one_by_one_gives_what_a_checkpoint_gives(size):
    evidence = evidence_of(BRAID, [job._replace(at=job.at - 9, variants=job.stages) for job in history(0, size)])
    for number, job in enumerate(history(1, 40)):
        evidence.add([job._replace(at=NOW - 8 + number / 5, variants=job.stages)])
        assert same(evidence, Evidence.load(BRAID, evidence.dump()))


def test_removing_more_recent_jobs_than_are_spare_asks_for_a_rebuild():
    jobs = sorted(history(0, 3000), key=lambda job: job.at)
    evidence = evidence_of(BRAID, jobs)
    evidence.remove(jobs[2000:])
    assert evidence.needs_rebuild
    assert evidence.weights(NOW) == pytest.approx(evidence_of(BRAID, jobs[:2000]).weights(NOW))


@pytest.mark.parametrize("half_life", [1e-6, 30, 1e9])
def test_dates_decades_apart_neither_overflow_nor_wipe_out_each_other(half_life):
    net, jobs, late = replace(BRAID, half_life=half_life), history(0, 2700), [trail("b d", 1.0, at=NOW + 20_000)]
    evidence = evidence_of(net, jobs, late)
    assert np.isfinite(evidence.shares(NOW + 40_000)).all()
    evidence.remove(late)
    assert same(evidence, evidence_of(net, jobs))


def test_a_checkpoint_does_not_grow_with_history_labels_or_versions():
    def size(count):
        jobs = [trail("b d", 1.0, NOW + n / 40, (f"ticket={n}",), variant=str(n // 20)) for n in range(count)]
        return len(evidence_of(BRAID, jobs).dump())

    assert size(20_000) < 1.1 * size(3000)


def test_a_trail_counts_on_what_the_network_still_has():
    evidence = evidence_of(network("a c", "b c"), trails("a gone c", 10))
    assert (evidence.weights(NOW) > 0.5).tolist() == [True, False, False, False, True]
    assert share(evidence, "a") > 0.6


@pytest.mark.parametrize("size", [0, 3, 400])
def test_the_shares_of_every_source_add_up_and_none_is_zero(size):
    shares = evidence_of(BRAID, history(size, size)).shares(NOW)
    assert np.bincount(SOURCES, shares) == pytest.approx(1)
    assert shares.min() > 0


@pytest.mark.parametrize("seed", range(12))
def test_a_link_that_gains_weight_gains_share(seed):
    good, bad, rival_good, rival_bad = np.random.default_rng(seed).integers(4 + seed**2, size=4)
    evidence = evidence_of(network("a", "b"), trails("a", good, bad), trails("b", rival_good, rival_bad))
    evidence.add(job := [trail("a", 0.0, NOW + 1e-3)])
    thin = share(evidence, "a")
    evidence.remove(job)
    evidence.add([job[0]._replace(outcome=1.0, score=1.0)])
    assert share(evidence, "a") > thin
