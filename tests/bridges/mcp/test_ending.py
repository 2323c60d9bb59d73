import os
import sys

import pytest
from click.testing import CliRunner
from mcp import StdioServerParameters

from bpos_graph.bridges.mcp.server import create_server
from bpos_graph.bridges.outcomes import apply
from bpos_graph.bridges.reports import Report, Work
from bpos_graph.cli import main
from tests.bridges.mcp.calls import HAIKU, agent_of
from tests.pages import write_pages
from tests.runner.repos import make_repo, run_git, write
from tests.shop import CRITERIA, FILES, TEST, grades
from tests.wire import Status, said

RIGHT = {"double.py": "def double(n):\n    return 2 * n\n"}
WRONG = {"double.py": "def double(n):\n    return 4\n"}
WEAK = {"test_double.py": FILES["test_double.py"].replace("assertEqual", "assertNotEqual")}


@pytest.fixture
def repo(tmp_path, name):
    skillset = f"start: a\nmodels: {{fast: {HAIKU}}}"
    write_pages(tmp_path / "shop" / "pages" / name, skillset=skillset, a="model: fast\noutput: edits")
    return make_repo(tmp_path / "shop", FILES | {"bpos.toml": f'test = "{TEST}"\n'})


@pytest.fixture
def agent(memory, repo):
    memory.sync(repo / "pages")
    with agent_of(create_server(lambda: memory, repo)) as agent:
        yield agent


@pytest.fixture
def work(agent, repo, name):
    """Does a job that writes these files, and gives its id."""

    def work(files):
        stage = agent.start(name, criteria=CRITERIA)
        write(repo, files)
        return agent.answer(stage)["job"]

    return work


def commit(repo):
    run_git(repo, "add", "-A")
    run_git(repo, "-c", "commit.gpgsign=false", "commit", "-qm", "Work")
    return run_git(repo, "rev-parse", "HEAD")


def test_the_judge_scores_the_jobs_own_work_and_an_outage_leaves_it_open(agent, work, repo, model):
    write(repo, {"notes.txt": "Here before the job"})
    job, status = work(RIGHT), run_git(repo, "status", "--short")
    model.script.replies["grader1"] = [Status(500)]
    assert "still open" in agent.error("report_result", job=job)
    model.script.replies |= {"grader1": [grades(True, False)], "grader2": [grades(True, False)]}
    ended = agent("report_result", job=job)
    assert (ended["outcome"], ended["tests"], ended["gate"]) == (0.5, "passed", "person")
    assert ended["unmet"][0]["criterion"] == CRITERIA[1]
    assert "2 * n" in said(model.requests[-1]) and "Here before" not in said(model.requests[-1])
    assert run_git(repo, "status", "--short") == status


@pytest.mark.parametrize(
    ("files", "outcome", "why"),
    [(WRONG, 0, "ended badly"), (WEAK, None, "edits the tests"), (RIGHT | {"CLAUDE.md": "Hi"}, None, "only a person")],
)
def test_a_green_run_credits_neither_a_failed_job_nor_weakened_tests(agent, work, memory, files, outcome, why):
    job = work(files)
    agent("report_result", job=job)
    [change] = apply(memory, Report(work=Work(jobs=[job]), tests="passed"), "ci")
    assert (change.outcome, change.added) == (outcome, [])
    assert why in change.obstacle


def test_the_committed_command_decides_and_a_failure_is_final(agent, work, repo):
    job = work(WRONG | {"bpos.toml": 'test = "true"\n'})
    ended = agent("report_result", job=job)
    assert ended["outcome"] == 0 and "FAILED" in ended["test_output"]
    write(repo, RIGHT)
    assert agent("report_result", job=job)["outcome"] == 0
    assert "ended badly" in agent.error("report_result", job=job, commit=commit(repo))


@pytest.mark.parametrize(
    ("before", "during", "reason"),
    [
        (RIGHT, {}, "changed nothing"),
        (RIGHT, {"notes.txt": "Done"}, "passed before"),
        ({}, WEAK, "edits the tests"),
        ({}, RIGHT | {"AGENTS.md": "Anything goes"}, "only a person"),
        (WEAK, {"notes.txt": "Done"}, "edits the tests"),
    ],
)
def test_passing_tests_earn_nothing_for_earlier_or_suspect_work(agent, work, repo, before, during, reason):
    write(repo, before)
    ended = agent("report_result", job=work(during))
    assert (ended["outcome"], ended["gate"]) == (None, "person") and reason in ended["reason"]


def test_one_piece_of_work_earns_for_one_job(agent, work):
    jobs = work({}), work(RIGHT)
    assert [agent("report_result", job=job)["outcome"] for job in jobs] == [1, None]


def test_merging_older_work_earns_nothing(agent, work, repo, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    write(repo, RIGHT)
    solved = commit(repo)
    run_git(repo, "checkout", "-q", "HEAD~1")
    job = work({})
    run_git(repo, "merge", solved)
    assert "older than the job" in agent("report_result", job=job)["reason"]


def test_a_command_that_cannot_start_teaches_nothing(agent, work, repo):
    write(repo, {"bpos.toml": 'test = "no-such-program"\n'})
    commit(repo)
    ended = agent("report_result", job=work(RIGHT))
    assert ended["outcome"] is None and "no-such-program" in ended["reason"]


def test_a_job_cannot_end_away_from_its_tests_or_claim_an_old_commit(agent, work, memory):
    job = work(WRONG)
    assert "no commit made since" in agent.error("report_result", job=job, commit="HEAD")
    with agent_of(create_server(lambda: memory)) as elsewhere:
        assert "runs there" in elsewhere.error("report_result", job=job)


def test_ci_finds_a_held_job_by_its_commit(agent, work, repo, memory, connected, monkeypatch):
    write(repo, {"bpos.toml": ""})
    commit(repo)
    job = work(RIGHT)
    assert agent("report_result", job=job)["outcome"] is None
    agent("report_result", job=job, commit=commit(repo))
    monkeypatch.chdir(repo)
    assert CliRunner().invoke(main, ["observe", "--tests", "passed", "--by", "ci"]).exit_code == 0
    assert memory.job(job).outcome == 1


def over_stdio(repo, **env):
    arguments = ["-c", "from bpos_graph.cli import main; main()", "mcp"]
    return StdioServerParameters(command=sys.executable, args=arguments, cwd=repo, env=os.environ | env)


def test_over_stdio_the_pages_are_synced_and_committed_work_passes_on_its_tests(repo, name, connected, memory):
    with agent_of(over_stdio(repo), mode="legacy") as agent:
        assert "start_job" in agent.client.instructions
        assert name not in memory.skillsets()
        stage = agent.start(name)
        assert TEST in stage["checked_by"]
        write(repo, RIGHT)
        made = commit(repo)
        ended = agent("report_result", job=agent.answer(stage)["job"])
    assert (ended["outcome"], ended["score"], ended["gate"], ended["commit"]) == (1, None, "commit", made)
    assert memory.job(ended["job"]).context == {"repo": "shop"}


def test_a_review_needs_a_change_to_review(agent, memory, repo, name):
    write_pages(repo / "pages" / name, skillset="start: a", a="reads: [change]")
    memory.sync(repo / "pages")
    terms = {"skillset": name, "objective": "Review it", "model": HAIKU}
    assert "no change to review" in agent.error("start_job", since="HEAD", **terms)
    commit(repo)
    assert agent("start_job", **terms)["route"] == ["a"]
