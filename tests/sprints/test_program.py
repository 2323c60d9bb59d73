import threading

import pytest

import bpos_graph as bpos
from bpos_graph.runner.locks import alone
from bpos_graph.sprints import landing, program
from bpos_graph.sprints.board import Board
from tests.runner.repos import run_git
from tests.sprinting import blueprint, files, job
from tests.wire import Ask, Status


def states(sprint):
    return {name: card.state for name, card in Board.of(sprint).cards.items()}


def id_of(sprint, name):
    return Board.of(sprint).cards[name].job.id


def test_jobs_start_from_those_they_wait_for_and_one_sprint_starts_the_next(work_sprints, site, memory, writer):
    together = threading.Barrier(2, timeout=60)
    writer.before = lambda path, _: path in "ab" and together.wait() and None
    first = [
        job("c", after=["a", "b"], test="cat ? | xargs | tr -d ' ' | grep abc", ticket="SHOP-7"),
        job("a"),
        job("b"),
    ]
    one, two = work_sprints(first, [job("d", test="cat ? | xargs | tr -d ' ' | grep abcd")])
    assert (one.status, two.status) == ("finished", "finished")
    assert files(site, two.branch) == {"a": "a", "b": "b", "c": "c", "d": "d", "shared": "0"}
    assert run_git(site, "log", "--format=%s", f"main..{one.branch}").splitlines() == [
        f"Write {name} as {name}" for name in "cba"
    ]
    assert run_git(site, "log", "-1", "--format=%b", one.branch) == f"Bpos-Job: {id_of(one, 'c')}\nTicket: SHOP-7"
    assert [event.commit for event in one.log("commit")] == run_git(
        site, "rev-list", "--reverse", f"main..{one.branch}"
    ).split()
    assert (run_git(site, "status", "--porcelain"), len(run_git(site, "worktree", "list").splitlines())) == ("", 1)
    assert [each.tip for each in work_sprints(first, [job("d", test="cat ? | xargs | tr -d ' ' | grep abcd")])] == [
        one.tip,
        two.tip,
    ]
    assert set(writer.writes.values()) == {1}


def test_a_held_job_holds_up_only_what_needs_it_and_only_approved_work_lands(work_sprints, site, memory):
    jobs = [job("a"), job("b"), job("c", after="b")]
    one, two = work_sprints(jobs, [job("d")], review=True)
    assert (one.status, two.status, states(one)) == ("waiting", "pending", {"a": "held", "b": "held", "c": "blocked"})
    before = memory.database.run("sprints", repo=str(site), goal=None)
    assert program.resume(memory, site)[0].status == "waiting"
    assert memory.database.run("sprints", repo=str(site), goal=None) == before
    memory.job(id_of(one, "a")).approve("ana")
    memory.job(id_of(one, "b")).refuse("ana")
    one, two = program.resume(memory, site)
    assert (one.status, two.status, states(one)) == (
        "partial",
        "pending",
        {"a": "landed", "b": "refused", "c": "skipped"},
    )
    assert (files(site, one.branch), one.options.review) == ({"a": "a", "shared": "0"}, True)
    assert work_sprints(jobs, [job("d")], sprint="s2")[1].status == "waiting"


def test_a_conflict_goes_back_to_the_job_once_on_top_of_the_other_work(work_sprints, site, memory):
    [sprint] = work_sprints([job("a", objective="Write shared as 1"), job("b", objective="Write shared as 2, then 12")])
    assert (sprint.status, files(site, sprint.branch)) == ("finished", {"shared": "12"})
    assert "conflicts with other work in shared" in memory.job(id_of(sprint, "b")).constraints[0]


def test_a_break_that_only_the_merge_shows_goes_to_its_job_and_then_to_a_person(work_sprints, site, memory, writer):
    jobs = [job("a"), job("b"), job("c")]
    [sprint] = work_sprints(jobs, terms={"test": "! (cat ? | xargs | tr -d ' ' | grep ^ab)"})
    second = memory.job(id_of(sprint, "b"))
    assert (sprint.status, states(sprint)["b"], second.summary.tests) == ("waiting", "held", "failed")
    assert not run_git(site, "branch", "--list", sprint.branch)
    second.approve("ana")
    [sprint] = program.resume(memory, site)
    assert (states(sprint)["b"], writer.writes) == ("stuck", {"a": 1, "b": 2, "c": 1})
    writer.before = lambda path, prompt: "Use x" in prompt and {"edits": [{"path": "b", "content": "x"}], "summary": ""}
    second.approve("ana", "Use x")
    [sprint] = program.resume(memory, site)
    assert (sprint.status, files(site, sprint.branch)["b"]) == ("finished", "x")


def test_a_spent_budget_stops_the_sprint_teaches_nothing_and_can_be_raised(work_sprints, memory, name, writer):
    jobs = [job("a"), job("b", after="a")]
    writer.before = lambda *_: writer.writes["a"] == 1 and Ask("list_files")
    [sprint] = work_sprints(jobs, budget=1e-9)
    assert (sprint.status, "--budget" in sprint.reason, writer.writes) == ("stopped", True, {"a": 1})
    assert {link.weight for link in memory.weights(name)} == {0.125}
    assert (work_sprints(jobs, budget=1)[0].status, writer.writes) == ("finished", {"a": 2, "b": 1})


def test_work_that_spends_the_last_of_the_budget_is_still_judged_and_landed(work_sprints):
    assert work_sprints([job("a")], budget=1e-9)[0].status == "finished"


def test_a_refusal_during_the_merged_tests_keeps_the_job_off_the_branch(work_sprints, site, memory, monkeypatch):
    def refusing(sprint, *more, run=landing._run):
        memory.job(id_of(sprint, "b")).refuse("ana")
        return run(sprint, *more)

    monkeypatch.setattr(landing, "_run", refusing)
    [sprint] = work_sprints([job("a"), job("b")], terms={"test": "true"})
    assert (sprint.status, files(site, sprint.branch)) == ("partial", {"a": "a", "shared": "0"})


def test_a_job_sent_back_may_edit_what_the_failing_command_names_and_keeps_its_dependents(work_sprints, site, writer):
    jobs = [job("a", objective="Write a as no, then yes"), job("b", after="a")]
    [sprint] = work_sprints(jobs, terms={"test": "! grep no a"})
    assert (sprint.status, files(site, sprint.branch)) == ("finished", {"a": "yes", "b": "b", "shared": "0"})
    assert writer.writes == {"a": 2, "b": 1}


def test_a_job_that_only_answers_hands_its_answer_on(work_sprints, site, memory, writer):
    writer.before = lambda path, _: path == "a" and {"edits": [], "summary": "Use tabs"}
    [sprint] = work_sprints([job("a"), job("b", after="a")])
    memory.job(id_of(sprint, "a")).approve("ana")
    [sprint] = program.resume(memory, site)
    assert "Use tabs" in memory.job(id_of(sprint, "b")).constraints[0]
    assert run_git(site, "rev-list", "--count", f"main..{sprint.branch}") == "1"


def test_a_busy_goal_stops_no_other_and_a_job_that_never_started_takes_new_options(memory, site, name, writer):
    plans = [blueprint(name, [job(each)]).model_copy(update={"goal": each}) for each in "ab"]
    (site / "bpos.toml").write_text('test = "no-such-program"')
    [free], [busy] = (program.start(memory, plan, repo=site) for plan in plans)
    assert (free.status, "can't run a: `no-such-program` can't start" in free.reason) == ("stopped", True)
    (site / "bpos.toml").unlink()
    with alone(site, f"goal-{busy.goal}", "It"), pytest.raises(bpos.ConflictError, match=busy.id):
        program.resume(memory, site)
    assert (program.sprints_of(memory, free.goal)[0].status, writer.writes) == ("finished", {"a": 1})
    [busy] = program.start(memory, plans[1], repo=site, model="openai:other")
    assert {turn.model for turn in memory.job(id_of(busy, "b")).turns} == {"openai:other"}


def test_one_jobs_outage_stops_no_other_and_an_edit_keeps_the_jobs_it_does_not_touch(work_sprints, site, writer):
    writer.before = lambda path, _: path == "b" and Status(503)
    [old] = work_sprints([job("a"), job("b")])
    assert (old.status, states(old)) == ("stopped", {"a": "approved", "b": "running"})
    [new] = work_sprints([job("a"), job("c")])
    assert (files(site, new.branch), writer.writes["a"]) == ({"a": "a", "c": "c", "shared": "0"}, 1)
    assert program.resume(old.memory, site) == []


def test_two_who_resume_at_once_do_not_both_run_a_job(work_sprints, site, memory, writer):
    def second_person(*_):
        with pytest.raises(bpos.ConflictError, match="another process"):
            program.resume(memory, site)

    writer.before = second_person
    assert (work_sprints([job("a")])[0].status, writer.writes) == ("finished", {"a": 1})
