import json
import os
import re
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from bpos_graph.bridges.commits import named_jobs
from bpos_graph.cli import main
from bpos_graph.paths import SHIPPED
from tests.memory.fork import FORK, TODAY
from tests.runner.repos import make_repo, run_git, write

OURS = {"repo": "shop", "base": "abc", "contract": {}}


@pytest.fixture
def git(tmp_path, monkeypatch, connected):
    monkeypatch.delenv("BPOS_URL", raising=False)
    monkeypatch.chdir(make_repo(tmp_path / "shop", {"Makefile": "test:\n\ttest ! -e broken\n"}))
    return lambda *args: run_git(Path.cwd(), *args)


@pytest.fixture
def work(git, memory, pages, name):
    """Makes a job that scored 0.8, and its commit."""
    memory.sync(pages(**FORK))

    def work(trailer=True):
        job = memory.start(name, "Write", runner=OURS, at=TODAY - timedelta(days=1))
        job.observe(0.8, tests="passed", at=job.at)
        write(Path.cwd(), {job.id: "Work"})
        git("add", job.id)
        git("commit", "-m", f"Add {job.id}" + f"\n\nBpos-Job: {job.id}" * trailer)
        job.committed(git("rev-parse", "HEAD"))
        return job

    return work


def observe(*arguments, code=0):
    result = CliRunner().invoke(main, ["observe", *arguments], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.output


def merged(git, work, *options):
    """Two jobs on a branch, merged after main has moved on with a third."""
    git("switch", "-c", "topic")
    jobs = [work(), work(trailer=False)]
    git("switch", "main")
    other = work()
    git("merge", "topic", *options)
    return *jobs, other


def outcomes(*jobs):
    return [job.outcome for job in jobs]


def test_a_red_run_moves_links_a_rerun_adds_nothing_and_a_green_one_supersedes_it(work):
    job = work(trailer=False)
    assert "weight before" in observe("--tests", "failed") and job.outcome == 0
    assert "Nothing new" in observe("--tests", "failed")
    for _ in range(2):
        observe(job.id[:10], "--tests", "passed")
        observe("--score", "0.9")
    assert (job.outcome, len(job.observations)) == (0.9, 4)


def test_a_squash_holds_every_job_that_it_names(git, work):
    git("switch", "-c", "topic")
    jobs = work(), work()
    git("switch", "main")
    git("merge", "--squash", "topic")
    git("commit", "--no-edit")
    observe("--not-compiled")
    assert outcomes(*jobs) == [0, 0]


@pytest.mark.parametrize("revision", ["HEAD", "HEAD^..topic"])
def test_a_merge_or_a_range_holds_only_what_it_brought(git, work, revision):
    jobs = merged(git, work)
    observe("--commit", revision, "--tests", "failed")
    assert outcomes(*jobs) == [0, 0, 0.8]


def test_a_shallow_clone_finds_the_merged_head_and_says_what_it_lacks(git, work, tmp_path, monkeypatch):
    jobs = merged(git, work)
    git("clone", "--depth=1", Path.cwd().as_uri(), tmp_path / "shallow")
    monkeypatch.chdir(tmp_path / "shallow")
    assert "--unshallow" in observe("--tests", "failed")
    assert outcomes(*jobs) == [0.8, 0, 0.8]


def test_a_commit_of_no_job_is_no_error_but_a_wrong_name_or_score_is(git):
    git("commit", "--allow-empty", "-m", "Tidy\n\nBpos-Job: of-another-memory")
    assert "nothing was recorded" in observe("--tests", "failed")
    assert observe("--commit", f"{'0' * 40}..HEAD", "--tests", "failed", "--json") == []
    assert "no commit 'mian'" in observe("--commit", "mian..", "--tests", "failed", code=1)
    assert "from 0 to 1" in observe("--score", "80", code=1)
    assert "Give --tests" in observe(code=2)


def test_a_revert_outweighs_an_approval_until_it_is_itself_reverted(git, work, monkeypatch):
    job = work()
    job.approve("ana")
    monkeypatch.setenv("GIT_COMMITTER_DATE", TODAY.isoformat())
    git("commit", "--amend", "--no-edit")
    for outcome, entries in ((0, 4), (1, 5), (0, 6)):
        git("revert", "--no-edit", "HEAD")
        assert "weight before" in observe("--reverts") and "Nothing new" in observe("--reverts")
        assert (job.outcome, len(job.entries), job.entries[-1].at) == (outcome, entries, TODAY)


def test_a_retracted_revert_stays_retracted_even_if_it_is_rebased(git, work, monkeypatch):
    job = work()
    git("revert", "--no-edit", "--reference", "HEAD")
    job.retract(observe("--reverts", "--json")[0]["added"][0]["id"], "ana")
    monkeypatch.setenv("GIT_COMMITTER_DATE", TODAY.isoformat())
    git("commit", "--amend", "--no-edit")
    assert "Nothing new" in observe("--reverts") and job.outcome == 0.8


@pytest.mark.parametrize(
    "message",
    [None, 'Revert "Topic" (#13)\n\nReverts ana/shop#12', "Merge pull request #13 from ana/revert-12-topic"],
)
def test_reverting_a_merge_counts_against_all_that_it_brought(git, work, message):
    jobs = merged(git, work, "-m", "Merge pull request #12 from ana/topic\n\nTopic")
    git("revert", "--no-edit", "-m1", "HEAD")
    if message:
        git("commit", "--amend", "-m", message)
    observe("--reverts")
    assert outcomes(*jobs) == [0, 0, 0.8]
    git("revert", "--no-edit", "HEAD")
    observe("--reverts")
    assert outcomes(*jobs) == [0.8, 0.8, 0.8]


def test_the_recipe_reports_with_only_a_url_and_a_runners_token(git, work, service):
    on_pull, on_push = re.findall(r"```sh\n(.*?)```", (SHIPPED / "docs" / "outcomes.md").read_text(), re.DOTALL)
    env = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
    env |= {"BPOS_URL": service.url, "BPOS_TOKEN": service.tokens["runner"], "no_proxy": "127.0.0.1", "BASE": "main"}
    env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"
    old = work()
    git("switch", "-c", "topic")
    new = work()
    write(Path.cwd(), {"broken": ""})
    assert subprocess.run(["sh", "-ec", on_pull], env=env).returncode == 1
    assert outcomes(old, new) == [0.8, 0] and new.observations[-1].by == service.names["runner"]
    git("revert", "--no-edit", "main")
    subprocess.run(["sh", "-ec", on_push], env=env, check=True)
    assert old.outcome == 0


def test_the_service_takes_no_word_from_a_viewer_or_on_work_that_isnt_committed(work, memory, service, monkeypatch):
    held = memory.start(work().skillset, "Write", runner=OURS)
    held.hold("Look")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for token, said in ((service.tokens["runner"], "no commit"), (service.tokens["viewer"], "403"), ("", "no token")):
        monkeypatch.setenv("BPOS_TOKEN", token)
        assert said in observe(held.id, "--tests", "passed", "--url", service.url, code=1)
    assert held.outcome is None


@given(st.text(min_size=1).filter(lambda id: id == id.strip() and id[0] != '"'), st.text())
def test_a_trailer_gives_back_any_id_among_any_text(id, noise):
    label = id if id.isprintable() else json.dumps(id)
    assert named_jobs(f'{noise}\n    Bpos-Job: {label}\r\nBpos-Job: "{noise}')[0] == id
