from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from bpos_graph.cli import main
from tests.runner.repos import run_git
from tests.service.calls import error, get, ok, post


def test_a_refusal_shows_what_moved_and_a_retraction_moves_it_back(start, runner, reviewer, service):
    ok(runner, f"{(job := start())}/observe", score=1)
    refusal = ok(reviewer, f"{job}/refuse", reason="Wrong")
    assert (refusal["observation"]["by"], refusal["summary"]["outcome"]) == (service.names["reviewer"], 0)
    assert [move["after"] < move["before"] for move in refusal["moves"]] == [True] * 3
    undone = ok(reviewer, f"/observations/{refusal['observation']['id']}/retract")
    assert [move["after"] for move in undone["moves"]] == pytest.approx([move["before"] for move in refusal["moves"]])


@pytest.mark.parametrize("reasons", [["Wrong"] * 6, list("abcdef")], ids=["double click", "tabs"])
def test_refusals_sent_at_once_leave_one_standing_verdict(start, runner, reviewer, reasons):
    ok(runner, f"{(job := start())}/observe", score=1)
    with ThreadPoolExecutor(len(reasons)) as pool:
        list(pool.map(lambda reason: ok(reviewer, f"{job}/refuse", reason=reason), reasons))
    verdicts = [each for each in get(runner, f"{job}/observations")["items"] if each["kind"] == "verdict"]
    assert (len(verdicts), sum(each["standing"] for each in verdicts)) == (len(set(reasons)), 1)


def test_a_runner_can_take_back_its_score_and_never_undo_a_verdict(start, runner, reviewer):
    score = ok(runner, f"{(job := start())}/observe", score=1)
    refusal = ok(reviewer, f"{job}/refuse")["observation"]
    assert error(post(runner, f"/observations/{refusal['id']}/retract")) == (403, "ForbiddenError")
    ok(runner, f"/observations/{score['id']}/retract")
    assert error(post(runner, f"{job}/abandon")) == (403, "ForbiddenError")
    assert get(runner, f"{job}/summary")["outcome"] == 0


def test_approving_a_held_job_commits_it_once_and_no_other_runner_can_alter_it(run, shop, runner, reviewer):
    job = run(review=True).job
    for call, body in [("observe", {"score": 1, "gate": "commit"}), ("turns", {"position": 1}), ("abandon", {})]:
        assert error(post(runner, f"/jobs/{job.id}/{call}", **body)) == (403, "ForbiddenError")
    assert job.summary.awaits == "person"
    with ThreadPoolExecutor(2) as pool:
        reviews = list(pool.map(lambda _: ok(reviewer, f"/jobs/{job.id}/approve"), range(2)))
    for review in reviews:
        assert review["summary"]["commit"] == run_git(shop, "rev-parse", f"bpos/{job.id}")
        assert f"bpos/{job.id}" in review["note"]
    assert [entry.kind for entry in job.entries] == ["score", "verdict", "commit"]


def test_an_approval_out_of_reach_of_the_repo_stands_and_resume_commits_it(run, shop, reviewer, connected):
    job = run(review=True).job
    away = shop.rename(shop.with_name("away"))
    review = ok(reviewer, f"/jobs/{job.id}/approve")
    assert (review["summary"]["verdict"], review["summary"]["commit"]) == ("approved", None)
    assert f"`bpos resume {job.id}` in {shop}" in review["note"]
    away.rename(shop)
    assert CliRunner().invoke(main, ["resume", job.id]).exit_code == 0
    assert "2 * n" in run_git(shop, "show", f"{job.summary.commit}:double.py")


def test_no_token_can_make_an_approval_touch_a_folder_of_the_hosts(start, runner, reviewer, service, shop, name):
    files, posing = sorted(shop.rglob("*")), {"repo": str(shop), "base": "HEAD", "contract": {}}
    for client in (runner, service.clients["admin"]):
        assert error(post(client, "/jobs", skillset=name, objective="Write", runner=posing)) == (403, "ForbiddenError")
    job = start(runner={"repo": str(shop), "base": "HEAD"})
    ok(runner, f"{job}/hold", reason="Unsure", diff="+1")
    assert ok(reviewer, f"{job}/approve")["note"] == "It now waits for its own runner to commit it."
    assert len(get(runner, "/awaiting", whom="runner", skillset=name)["items"]) == 1
    assert sorted(shop.rglob("*")) == files


@pytest.mark.parametrize("role", ["viewer", "runner"])
@pytest.mark.parametrize("verb", ["approve", "refuse", "retract"])
def test_the_explorers_verdicts_need_a_reviewer(service, role, verb):
    assert error(post(service.clients[role], f"/explorer/{verb}?id=any")) == (403, "ForbiddenError")
