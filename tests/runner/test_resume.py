"""Each test sends a real SIGKILL to a `bpos run`."""

import os
import signal
import subprocess
import sys
import threading

import pytest

import bpos_graph as bpos
from tests.runner.repos import run_git
from tests.shop import CRITERIA, RIGHT, TEST, returning
from tests.wire import Ask, said

PROGRAM = """
import os, signal, sys
import bpos_graph as bpos

def dying(method, when):
    def die(*args, **kwargs):
        if when(*args, **kwargs):
            os.kill(os.getpid(), signal.SIGKILL)
        return method(*args, **kwargs)
    return die

{trap}
bpos.run(bpos.connect(), "Double", criteria={criteria!r}, test={test!r}, skillset={name!r}, route=["implement@fast"])
"""


@pytest.fixture
def start(connected, shop, name, model):
    def start(trap=""):
        program = PROGRAM.format(trap=trap, criteria=CRITERIA, test=TEST, name=name)
        return subprocess.Popen([sys.executable, "-c", program], cwd=shop)

    return start


def resume(memory, shop):
    [job] = memory.awaiting("runner", repo=str(shop))
    assert job.outcome is None or job.gate == "commit"
    result = bpos.resume(memory, job.id)
    assert run_git(shop, "rev-list", "--branches=bpos/*", "--not", "main") == result.summary.commit
    assert memory.awaiting("runner", repo=str(shop)) == []
    assert len(result.job.observations) == 1
    return result


def test_a_job_killed_while_it_waits_for_a_model_pays_for_no_turn_twice(start, model, memory, shop):
    waiting, killed = threading.Event(), threading.Event()

    def hang(body):
        waiting.set()
        killed.wait(60)
        return RIGHT

    model.script.replies["implement"] = [Ask("search", {"pattern": "test_3"}), returning("2"), hang, RIGHT]
    process = start()
    assert waiting.wait(120)
    with pytest.raises(bpos.ConflictError, match="being run by another process"):
        bpos.resume(memory, memory.jobs(repo=str(shop))[0].id)
    os.kill(process.pid, signal.SIGKILL)
    process.wait()
    killed.set()

    result = resume(memory, shop)
    assert [turn.outcome for turn in result.job.turns[:3]] == ["asked", "answered", "answered"]
    assert model.script.calls["implement"] == 4
    reopening = said(model.requests[3])
    assert "test_double.py:9:    def test_3" in reopening
    assert "AssertionError: 2 != 4" in reopening


def test_edits_whose_turn_was_never_recorded_are_dropped(start, model, memory, shop):
    stray = {"edits": [{"path": "stray.txt", "content": "x"}], "summary": ""}
    model.script.replies["implement"] = [stray, RIGHT]
    assert start("bpos.Job.record = dying(bpos.Job.record, lambda *_, **__: True)").wait() == -signal.SIGKILL
    assert "stray" not in resume(memory, shop).diff


def test_a_job_killed_after_its_commit_and_before_that_is_recorded_makes_no_second_one(start, model, memory, shop):
    assert start("bpos.Job.committed = dying(bpos.Job.committed, lambda *_: True)").wait() == -signal.SIGKILL
    commit, paid = run_git(shop, "rev-parse", "--branches=bpos/*"), len(model.requests)
    assert resume(memory, shop).summary.commit == commit
    assert len(model.requests) == paid
