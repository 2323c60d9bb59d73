"""A scripted model fails in the middle of a job, after a turn that was paid for."""

import time

import pytest

import bpos_graph as bpos
from bpos_graph.runner import budget
from tests.shop import RIGHT
from tests.wire import Ask, Raw, Status

pytestmark = pytest.mark.slow

PAID = Ask("search", {"pattern": "test_3"})


@pytest.mark.parametrize(
    "fault",
    [
        pytest.param(lambda _: time.sleep(5) or RIGHT, id="hangs"),
        pytest.param(Status(429), id="rate-limits"),
        pytest.param(Raw('{"id": "tur'), id="breaks off"),
        pytest.param(Raw("<html>Sign in</html>", "text/html"), id="sends a page"),
        pytest.param(Raw("null"), id="sends null"),
        pytest.param(Raw('{"content": [7, {"type": "text"}], "usage": "lots"}'), id="sends other JSON"),
    ],
)
def test_a_fault_on_the_wire_teaches_nothing_and_the_job_goes_on(run, memory, model, name, monkeypatch, fault):
    with monkeypatch.context() as patch, pytest.raises((bpos.UnavailableError, bpos.SetupError)):
        patch.setattr(budget, "LONGEST_TURN", 1.5)
        run({"implement": [PAID, fault]})
    [waiting] = memory.awaiting("runner", skillset=name)
    [paid] = memory.job(waiting.id).turns
    assert (memory.job(waiting.id).entries, memory.verify(name)) == ([], [])

    model.script.replies["implement"] = [RIGHT]
    result = bpos.resume(memory, waiting.id)
    assert (result.job.turns[0], result.summary.outcome, memory.verify(name)) == (paid, 1, [])


def test_answers_that_are_rubbish_are_kept_as_they_came_and_count_as_a_zero(run, memory, name):
    rubbish = "\0\ud83d}{ \u202e" * 50
    result = run({"implement": [Ask("no such tool", {"\0": None}), "[" * 5000, rubbish]})
    assert (result.summary.status, result.summary.outcome, result.summary.commit) == ("failed", 0, None)
    assert (result.job.turns[-1].reply, memory.verify(name)) == (rubbish, [])
