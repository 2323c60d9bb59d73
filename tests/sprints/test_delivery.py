import json
import os
import sys
from pathlib import Path

import pytest

import bpos_graph as bpos
from bpos_graph.sprints import checks, delivery, program, repairs
from bpos_graph.sprints.board import Board
from bpos_graph.sprints.sprint import Sprint
from tests.runner.repos import run_git, write
from tests.sprinting import files, job
from tests.wire import said

GREEN, PENDING = ("SUCCESS SKIPPED", ""), ("SUCCESS PENDING", "")
OUTAGE = "FAILURE", "curl: (6) Could not resolve host: example.com"


def red(failures, path="elsewhere.py"):
    return "FAILURE", f"{path}:3: AssertionError\n{failures} failed, 2 passed in 1s\n##[error]Process completed."


class Hub:
    """The state of the stand-in for gh."""

    def __init__(self, file):
        self.file = file

    def __getitem__(self, name):
        return json.loads(self.file.read_text())[name]

    def set(self, **state):
        self.file.write_text(json.dumps(json.loads(self.file.read_text()) | state))


@pytest.fixture
def remote(site, tmp_path):
    write(site, {"bpos-policy.toml": "merge_on_green = true\n"})
    commit(site)
    run_git(tmp_path, "clone", "-q", "--bare", site, "remote.git")
    run_git(site, "remote", "add", "origin", tmp_path / "remote.git")
    return tmp_path / "remote.git"


@pytest.fixture
def hub(remote, tmp_path, monkeypatch):
    source = Path(__file__).with_name("fake_gh.py").read_text()
    state = {"remote": str(remote), "calls": [], "attempt": 0, "attempts": [GREEN]}
    write(tmp_path, {"bin/gh": f"#!{sys.executable} -IS\n{source}", "hub.json": json.dumps(state)})
    (tmp_path / "bin/gh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HUB", str(tmp_path / "hub.json"))
    monkeypatch.setattr(delivery, "POLL", 0)
    monkeypatch.setattr(delivery, "SETTLING", 0)
    return Hub(tmp_path / "hub.json")


@pytest.fixture
def deliver(work_sprints, hub, model, writer):
    def script(body):
        prompt = said(body).replace(repairs.OBJECTIVE, f"Write mended as m{writer.writes['mended']}")
        return writer({"messages": [{"content": prompt}]})

    model.script = script
    return lambda *sprints, **options: work_sprints(*sprints, deliver="pull_request", wait_for=(), **options)


def commit(repo):
    run_git(repo, "add", "-A")
    run_git(repo, "commit", "-qm", "Mine", "--allow-empty")


def look(sprint):
    return delivery.advance(sprint, Board.of(sprint))


def results(sprint):
    return [event.details["result"] for event in sprint.log("checks")]


def results_of_tests(sprint):
    return {name: card.job.tests for name, card in Board.of(sprint).cards.items()}


def test_a_green_sprint_is_merged_and_the_next_starts_from_the_squash(deliver, hub, remote, site):
    token = "ghp_" + "a1" * 18
    one, two = deliver([job("a", objective=f"Write a as a\n```\n@all $(id) closes #1 {token}")], [job("b")])
    assert (one.status, two.status) == ("finished", "finished")
    assert [event.kind for event in one.events] == (
        ["pull", "begin", "job", "commit", "push", "pull_request", "checks", "merging", "merge"]
    )
    assert two.base == one.log("merge")[0].commit != one.tip
    assert {"a", "b"} <= set(files(remote, "main"))
    title, body = delivery._words(one, Board.of(one))
    assert token not in title + body
    assert body.split("````")[1].count("@all $(id) closes #1") == 1
    assert (hub["title"], "Write b as b" in hub["body"]) == ("s2: Write b as b", True)
    assert run_git(site, "status", "--porcelain") == ""


def test_a_push_starts_from_the_remote_and_sends_only_the_sprints_branches(work_sprints, remote, site, hub):
    commit(site)
    run_git(site, "push", "-q", "origin", "main")
    run_git(site, "reset", "-q", "--hard", "HEAD~")
    run_git(site, "tag", "-am", "Private", "private")
    run_git(site, "config", "push.followTags", "true")
    one, two = work_sprints([job("a")], [job("b")], deliver="push")
    assert (one.base, two.base, two.status) == (run_git(remote, "rev-parse", "main"), one.tip, "finished")
    assert run_git(remote, "for-each-ref", "--format=%(refname:short)").split() == [one.branch, two.branch, "main"]
    assert hub["calls"] == []


def test_what_would_stop_a_delivery_is_found_before_any_job(deliver, hub, site, writer, tmp_path, monkeypatch):
    with pytest.raises(bpos.SetupError, match="no remote 'far'"):
        deliver([job("a")], remote="far")
    hub.set(fails={"repo view": [4, "To get started with GitHub CLI, please run:  gh auth login"]})
    with pytest.raises(bpos.SetupError, match="not logged in"):
        deliver([job("a")], remote="origin")
    hub.set(fails={})
    commit(site)
    with pytest.raises(bpos.ConflictError, match="would publish commits that origin/main doesn't have: 1"):
        deliver([job("a")])
    run_git(site, "remote", "set-url", "origin", "git@example.invalid:acme/site.git")
    monkeypatch.setenv("GIT_SSH_COMMAND", "echo their own ssh >&2; false")
    with pytest.raises(bpos.UnavailableError, match="their own ssh"):
        deliver([job("a")])
    assert not writer.writes


def test_asking_for_a_push_later_still_publishes_no_commit_of_the_users(work_sprints, remote, site):
    commit(site)
    [sprint] = work_sprints([job("a")])
    sprint.options = sprint.options.model_copy(update={"deliver": "push"})
    assert ["would publish" in look(sprint)[1] for _ in range(2)] == [True, True]
    run_git(site, "push", "-q", "origin", "main")
    assert (look(sprint), run_git(remote, "rev-parse", sprint.branch)) == (None, sprint.tip)


def test_outages_and_flakes_are_retried_and_teach_nothing(deliver, hub):
    hub.set(attempts=[OUTAGE, ("CANCELLED", ""), red(1), GREEN])
    [sprint] = deliver([job("a", objective="Write a as one", test="cat ? | grep one")])
    assert (sprint.status, results(sprint)) == ("finished", ["outage", "outage", "suspect", "passed"])
    assert (results_of_tests(sprint), hub["calls"].count("run rerun")) == ({"a": "passed"}, 3)


def test_retries_are_bounded_and_a_stale_result_is_not_a_second_failure(deliver, hub):
    hub.set(attempts=[red(1), OUTAGE], lags=True)
    [sprint] = deliver([job("a")])
    assert (look(sprint)[0], results(sprint), hub["calls"].count("run rerun")) == ("checking", ["suspect"], 1)
    hub.set(lags=False, attempt=1)
    assert [look(sprint)[0] for _ in range(4)] == ["checking", "checking", "stopped", "stopped"]
    assert (hub["calls"].count("run rerun"), sprint.log("repair")) == (3, [])


def test_a_real_failure_is_laid_to_its_job_and_repaired_until_that_stops_helping(deliver, hub, memory, site, remote):
    hub.set(attempts=[red(3, "src/a"), red(3, "src/a"), red(2)])
    jobs = [
        job("a", objective="Write a as one", test="cat ? | grep one"),
        job("b", objective="Write b as two", test="cat ? | grep two"),
    ]
    [sprint] = deliver(jobs)
    assert (sprint.status, "repairs have stopped helping" in sprint.reason) == ("waiting", True)
    assert results_of_tests(sprint) == {"a": "failed", "b": "passed", "repair-1": "failed", "repair-2": "failed"}
    repair = sprint.planned[2]
    assert (repair.test, "```\nsrc/a:3: Assert" in repair.constraints[1]) == (
        "(cat ? | grep one) && (cat ? | grep two)",
        True,
    )
    assert run_git(remote, "rev-parse", sprint.branch) == sprint.tip
    assert len(program.resume(memory, site)[0].events) == len(sprint.events)
    hub.set(state="MERGED", merged={"oid": sprint.tip})
    assert program.resume(memory, site)[0].status == "finished"


def test_the_checks_of_an_earlier_commit_do_not_count_for_a_repair(deliver, hub):
    hub.set(attempts=[PENDING])
    [sprint] = deliver([job("a")])
    hub.set(attempts=[red(1), red(1), GREEN])
    look(sprint), look(sprint)
    hub.set(lags=True, attempts=[GREEN])
    [sprint] = deliver([job("a")])
    assert (sprint.status, len(sprint.log("push")), results(sprint)) == ("checking", 2, ["suspect", "real"])
    hub.set(lags=False)
    [sprint] = deliver([job("a")])
    assert (sprint.status, results_of_tests(sprint)["a"]) == ("finished", "failed")


def test_nothing_short_of_green_is_merged(deliver, hub, memory, monkeypatch):
    hub.set(attempts=[PENDING])
    [sprint] = deliver([job("a")])
    sprint.events.pop()  # As if killed before the pull request was noted.
    assert (look(sprint)[0], hub["calls"].count("pr create")) == ("checking", 1)
    sprint = Sprint.read(memory, sprint.id)
    monkeypatch.setattr(delivery, "TO_BEGIN", 0)
    status = {"__typename": "StatusContext", "context": "jenkins", "state": "FAILURE", "targetUrl": ""}
    for state, expected in [
        ({"attempts": [("", "")]}, "waiting: no check has begun"),
        ({"attempts": [("SKIPPED", "")]}, "waiting: every check was skipped"),
        ({"attempts": [GREEN], "others": [status]}, "waiting: jenkins didn't pass"),
        ({"others": [], "merge_state": "BLOCKED"}, "waiting: the checks passed, but GitHub says that it is blocked"),
        ({"head": "f" * 40, "lags": True}, "waiting: someone else has pushed"),
        ({"state": "CLOSED"}, "stopped: https://github.com/acme/site/pull/1 was closed"),
        ({"fails": {"pr view": [1, "HTTP 502"]}}, "stopped: `gh pr view` failed: HTTP 502"),
    ]:
        hub.set(**state)
        assert ": ".join(look(sprint)).startswith(expected)
    hub.set(fails={}, state="OPEN", lags=False, merge_state="CLEAN")
    memory.job(sprint.log("job")[0].job).refuse("ana")
    assert "a person has since refused a" in look(sprint)[1]
    monkeypatch.setattr(delivery, "POLL", 1000)
    look(sprint)
    calls = hub["calls"]
    assert (look(sprint)[0], hub["calls"], "pr merge" in calls) == ("waiting", calls, False)


@pytest.mark.parametrize(
    ("policy", "jobs", "reason"),
    [
        ("", [job("a")], "doesn't set merge_on_green"),
        ("merge_on_green = true", [job("a", objective="Write AGENTS.md as a")], "only a person may: AGENTS.md"),
        ("merge_on_green = true", [job("a"), job("b")], "it left out b"),
    ],
)
def test_some_green_sprints_are_left_to_a_person(deliver, hub, memory, site, policy, jobs, reason):
    write(site, {"bpos-policy.toml": policy})
    commit(site)
    run_git(site, "push", "-q", "origin", "main")
    write(site, {"bpos-policy.toml": "merge_on_green = true"})
    [sprint] = deliver(jobs, review=True)
    for event in sprint.log("job"):
        (memory.job(event.job).approve if event.name == "a" else memory.job(event.job).refuse)("ana")
    [sprint] = program.resume(memory, site)
    assert (sprint.status, reason in sprint.reason, "pr merge" in hub["calls"]) == ("waiting", True, False)


def test_a_file_is_named_only_whole_and_not_among_those_that_pass():
    log = "tests/a.py ...   [ 50%]\ntests/b.py::test PASSED\n/home/ci/src/c.py:3: in f\nsrc/data.py.orig"
    paths = ["tests/a.py", "tests/b.py", "src/c.py", "src/data.py", "ata.py.orig"]
    assert [path for path in paths if repairs.is_named([path], log)] == ["src/c.py"]


def test_a_failing_test_that_speaks_of_the_network_is_no_outage():
    assert [checks.is_outage(log) for log in ("", OUTAGE[1], "503 Service Unavailable\n1 failed in 2s")] == [1, 1, 0]
