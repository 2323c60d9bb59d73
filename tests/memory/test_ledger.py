"""Random ledgers, written through the database in random orders, against the promises worked out by hand."""

import random
from typing import NamedTuple

import pytest

from bpos_graph import Memory
from bpos_graph.learning import Evidence, Trail
from bpos_graph.memory import learner
from tests.memory.fork import FORK, ROUTES, TODAY, ago, close_to, shown, weights
from tests.pages import write_pages


class Said(NamedTuple):
    job: int
    id: str
    at: object
    call: str
    arguments: dict
    is_retracted: bool


def random_ledger(rng, prefix, jobs, size):
    def said(number, hours):
        score, tests = round(rng.random(), 2), rng.choice(["passed", "passed", "failed"])
        call, arguments = rng.choice(
            [
                ("observe", {"score": score}),
                ("observe", {"score": score, "tests": tests}),
                ("observe", {"tests": tests}),
                ("approve", {"by": rng.choice(["ana", "bo"])}),
                ("refuse", {"by": rng.choice(["ana", "bo"])}),
            ]
        )
        return Said(rng.randrange(jobs), f"{prefix}-{number}", ago(hours / 24), call, arguments, rng.random() < 0.25)

    return [said(*pair) for pair in enumerate(rng.sample(range(24 * 90), size))]


def write(rng, memories, jobs, ledger):
    """In any order, through any of the memories, with each retraction some time after what it retracts."""
    pending = [(said, False) for said in ledger]
    while pending:
        said, is_stored = pending.pop(rng.randrange(len(pending)))
        memory = rng.choice(memories)
        if is_stored:
            memory.retract(said.id, by="cy")
        else:
            getattr(memory.job(jobs[said.job].id), said.call)(**said.arguments, id=said.id, at=said.at)
            pending += [(said, True)] * said.is_retracted


def trail(job, ledger, at):
    """Promises 1 and 6, for one job's part of the ledger."""
    live = sorted((said for said in ledger if said.at <= at and not said.is_retracted), key=lambda said: said.at)
    if not live:
        return None
    last = {key: value for said in live for key, value in said.arguments.items()}
    verdicts = {said.arguments["by"]: said.call for said in live if said.call != "observe"}
    verdict = "refuse" not in verdicts.values() if verdicts else None
    score = 0.0 if last.get("tests") == "failed" else last.get("score", 1.0 if "tests" in last else None)
    outcome = 0.0 if last.get("tests") == "failed" or verdict is False else 1.0 if verdict else score
    variants = ("", *(f"{job.procedure.stages[page].conduct}:" for page in job.route), "")
    stages = ("start", *job.route, "end")
    return Trail(job.id, learner.days(live[0].at), stages, variants, (), outcome, score, verdict, None)


def trails(jobs, ledger, at):
    return [trail(job, [said for said in ledger if said.job == number], at) for number, job in enumerate(jobs)]


def expected_weights(jobs, ledger, at):
    """Whatever the rule makes of those trails, given all at once."""
    evidence = Evidence(learner.network_of(jobs[0].procedure))
    evidence.add([each for each in trails(jobs, ledger, at) if each])
    return close_to(dict(zip(jobs[0].procedure.links, evidence.weights(learner.days(at)), strict=True)))


@pytest.mark.parametrize("seed", range(8))
def test_outcomes_and_weights_follow_from_the_ledger_in_any_order_and_at_any_date(memory, address, name, start, seed):
    rng = random.Random(seed)
    jobs = [start(route=rng.choice(ROUTES)) for _ in range(6)]
    ledger = random_ledger(rng, name, len(jobs), 24)
    with Memory(address) as other:
        write(rng, [memory, other], jobs, ledger)
        for at in (ago(-30), TODAY, ago(20), ago(60), ago(100), rng.choice(ledger).at):
            assert weights(rng.choice([memory, other]), name, at) == expected_weights(jobs, ledger, at)
    assert [job.outcome for job in jobs] == [each and each.outcome for each in trails(jobs, ledger, TODAY)]
    snapshot, at = shown(memory, name)
    assert snapshot == expected_weights(jobs, ledger, at)
    stored = {each.id: each for job in jobs for each in job.observations}
    assert {id: each.retracted for id, each in stored.items()} == {said.id: said.is_retracted for said in ledger}
    for job in jobs:
        matters = [(each.kind, each.by) for each in stored.values() if each.job == job.id and each.standing]
        assert len(matters) == len(set(matters))


def test_a_new_memory_through_a_checkpoint_equals_a_rebuild(memory, address, name, start, tmp_path, monkeypatch):
    monkeypatch.setattr(learner, "CHECKPOINT_EVERY", 16)
    monkeypatch.setattr(learner, "BLOCK", 16)
    rng = random.Random(0)
    jobs = [start(route=rng.choice(ROUTES)) for _ in range(10)]
    ledger = random_ledger(rng, name, len(jobs), 30)
    write(rng, [memory], jobs, ledger)
    assert memory.query("MATCH (n:Checkpoint {skillset: $name}) RETURN n.revision", name=name)
    with Memory(address) as resumed:
        for at in (TODAY, *(said.at for said in ledger[::5])):
            assert weights(resumed, name, at) == expected_weights(jobs, ledger, at)
    # A former name that no job used gives the same procedure a checkpoint of its own, which starts empty.
    with Memory(address) as rebuilt:
        rebuilt.sync(write_pages(tmp_path / "other" / name, **FORK | {"check": "was: unused"}))
        assert weights(rebuilt, name) == expected_weights(jobs, ledger, TODAY)


def test_past_dates_and_retractions_are_exact_when_old_jobs_have_left_the_window(memory, name, start, monkeypatch):
    monkeypatch.setattr(learner, "CHECKPOINT_EVERY", 4)
    monkeypatch.setattr(learner, "BLOCK", 8)
    for module in ("trails", "evidence"):
        monkeypatch.setattr(f"bpos_graph.learning.{module}.WINDOW", 8)
    monkeypatch.setattr("bpos_graph.learning.trails.SPARE", 34)
    scores = [start(route=["write"]).observe(day % 3 / 2, at=ago(day)) for day in range(50, 0, -1)]
    for score in scores[::7]:
        memory.retract(score.id, "reviewer")
    for day in (0, 15.5, 40.5):
        live = [score for number, score in enumerate(scores) if number % 7 and score.at <= ago(day)]
        force = [2 ** ((score.at - ago(day)).total_seconds() / 86400 / 30) for score in live]
        good = sum(score.value * each for score, each in zip(live, force, strict=True))
        assert weights(memory, name, ago(day))["start", "write"] == close_to((good + 0.25) / (sum(force) + 2))
    assert memory.verify(name) == []
