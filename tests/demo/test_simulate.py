import pytest

from bpos_graph import Job, Memory
from bpos_graph.procedure import answers

JOBS = 9


def counts(memory, name):
    return [(job.objective, job.route, job.turns, job.outcome, job.verdict) for job in memory.jobs(name)]


def test_a_killed_simulation_goes_on_to_the_same_end_and_adds_nothing_twice(memory, address, name, monkeypatch):
    from simulate import simulate

    whole, record, calls = f"{name}-whole", Job.record, iter(range(1000))
    simulate(memory, whole, JOBS)

    def dying(*arguments, **options):
        if next(calls) == 30:
            raise KeyboardInterrupt
        return record(*arguments, **options)

    monkeypatch.setattr(Job, "record", dying)
    with pytest.raises(KeyboardInterrupt):
        simulate(memory, name, JOBS)
    assert memory.jobs(name)[0].status == "running"
    for _ in range(2):
        with Memory(address) as later:
            simulate(later, name, JOBS)
        assert counts(memory, name) == counts(memory, whole)

    jobs = [memory.job(job.id) for job in memory.jobs(name, tag="simulated")]
    entries = [entry for job in jobs for entry in job.entries]
    assert len(jobs) == JOBS
    assert [entry.kind for entry in entries].count("retraction") == 1
    assert all(entry.by.startswith("simulated-reviewer-") for entry in entries if entry.by)
    assert [edit.page for edit in memory.history(name).edits] == ["plan"]
    for job in jobs:
        for turn in job.turns:
            if turn.outcome == "answered" and turn.stage != "judge":
                answers.validate(answers.parse(turn.reply), job.procedure.stages[turn.stage].page.schema)
