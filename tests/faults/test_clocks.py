"""Another machine's clock is simulated, by shifting the `datetime.now` of the package's modules."""

import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from bpos_graph import Memory, SetupError
from tests.memory.fork import FORK, weights


@contextmanager
def clock_out_by(**error):
    class Shifted(datetime):
        @classmethod
        def now(cls, zone=None):
            return datetime.now(zone) + timedelta(**error)

    with pytest.MonkeyPatch.context() as patch:
        for name, module in list(sys.modules.items()):
            if name.startswith("bpos_graph.memory.") and vars(module).get("datetime") is datetime:
                patch.setattr(module, "datetime", Shifted)
        yield


@pytest.fixture
def job(memory, name, pages):
    memory.sync(pages(**FORK))
    return memory.start(name, "Go", route=["write"])


def test_a_reviewer_whose_clock_is_behind_supersedes_their_own_verdict(memory, name, job):
    job.refuse("ana")
    with clock_out_by(hours=-5):
        assert memory.job(job.id).approve("ana").standing
        assert job.outcome == 1
    with clock_out_by(hours=-9):
        memory.job(job.id).refuse("ana")
    assert (job.outcome, len(job.entries), memory.verify(name)) == (0, 3, [])


def test_a_score_from_a_clock_that_is_ahead_can_be_superseded(memory, name, job):
    with clock_out_by(hours=5):
        job.observe(0.9)
    job.observe(0.2)
    assert (job.outcome, memory.verify(name)) == (0.2, [])


def test_a_clock_that_is_behind_does_not_age_a_jobs_evidence(memory, name, job):
    with clock_out_by(days=-1):
        assert job.observe(1).at >= job.at
    before = weights(memory, name, at := datetime.now(UTC))
    with clock_out_by(days=-1.9):
        job.approve("ana")
    assert weights(memory, name, at) == pytest.approx(before)


@pytest.mark.parametrize("hours", [-14, 14])
def test_a_job_from_the_wrong_time_zone_is_listed_and_weighed_at_once(address, memory, name, job, hours):
    job.observe(1)
    with clock_out_by(hours=hours), Memory(address) as other:
        theirs = other.start(name, "Go", route=["plan", "write"])
        theirs.observe(1)
        assert other.verify(name) == []
    links = weights(memory, name, None)
    assert links["start", "plan"] == pytest.approx(links["start", "write"], abs=0.005)
    assert links["start", "plan"] > links["write", "check"] + 0.02
    assert ({each.id for each in memory.jobs(name)}, memory.verify(name)) == ({job.id, theirs.id}, [])


@pytest.mark.parametrize(("days", "words"), [(365, "365 days ahead of"), (-3, "3 days behind")])
def test_a_clock_that_is_days_out_is_refused_before_it_writes(address, days, words):
    with clock_out_by(days=days), pytest.raises(SetupError, match=words):
        Memory(address)
