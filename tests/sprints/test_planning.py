import json
import shutil
from contextlib import nullcontext

import pytest
from click.testing import CliRunner

import bpos_graph as bpos
from bpos_graph.cli import planning, reading, running, sprints
from bpos_graph.paths import SHIPPED
from bpos_graph.runner.conversation import Conversation
from bpos_graph.sprints import program
from bpos_graph.sprints.blueprint import Blueprint
from tests.runner.repos import run_git
from tests.sprinting import blueprint, job
from tests.wire import said

QUICK = "--avoid", "survey", "--avoid", "critique"


@pytest.fixture
def planner(site, name):
    shutil.copytree(SHIPPED / "pages/planning", site / f"pages/{name}-planning")
    return f"{name}-planning"


@pytest.fixture
def command(memory, site, monkeypatch):
    monkeypatch.chdir(site)
    monkeypatch.setattr(bpos, "connect", lambda: nullcontext(memory))
    return lambda command, *words: CliRunner().invoke(command, words, catch_exceptions=False)


def answer(skillset, *jobs):
    usual = {"criteria": ["It is there"], "constraints": [], "after": [], "skillset": skillset}
    return {"sprints": [{"name": "first", "jobs": [usual | each for each in jobs]}]}


def script(model, *answers):
    replies = iter(answers)
    model.script = lambda _: next(replies)


def test_a_planner_is_corrected_and_is_then_scored_by_how_its_jobs_end(
    command, memory, model, site, name, planner, writer
):
    wrong = answer(name, job("a", after=["z"], ticket="SHOP-1"))
    right = answer(name, job("a", ticket="SHOP-12"), job("b"))
    script(model, answer(name, job("a", test="true")), wrong, right)
    shown = command(planning.plan, "Build it for SHOP-12", "--skillset", planner, "--test", "true", *QUICK)
    assert (shown.exit_code, "Wrote blueprint.yaml" in shown.output, "unknown" in shown.output) == (0, True, True)
    assert "breaks its schema" in said(model.requests[1], -1)
    for part in ("no job is called 'z'", "names no ticket 'SHOP-1'"):
        assert part in said(model.requests[2], -1)
    written = Blueprint.read("blueprint.yaml")
    planned = memory.job(written.planned_by)
    assert [(each.test, each.ticket) for each in written.sprints[0].jobs] == [("true", "SHOP-12"), ("true", None)]
    assert (planned.status, planned.outcome, planned.summary.awaits, len(model.requests)) == ("finished", None, None, 3)
    assert run_git(site, "status", "--porcelain", "--", ":!pages") == "?? blueprint.yaml"

    model.script, writer.before = writer, lambda path, _: path == "b" and "Not JSON"
    assert "The goal" in command(sprints.sprint, "start").output
    assert (planned.outcome, planned.summary.awaits) == (0.5, None)
    assert "The goal" not in command(sprints.sprint, "start").output
    assert (len(planned.observations), memory.forecast(planner).jobs) == (1, 1)
    forecast = json.loads(command(planning.plan, "--check", "--json").stdout)["forecast"]
    assert forecast["chance"] == pytest.approx(forecast["parts"][0]["parts"][0]["chance"] ** 2)


@pytest.mark.parametrize(
    ("jobs", "problem"),
    [
        ([], "at least one job"),
        ([job("a", objective="")], "jobs[0]: objective"),
        ([job("a", criteria=[])], "jobs[0]: it has no criteria"),
        ([job("a"), job("b", skillset="nope")], "jobs[1]: skillset 'nope' isn't among the pages"),
    ],
)
def test_a_blueprint_that_could_not_be_worked_goes_back_to_its_planner(
    memory, model, site, name, planner, jobs, problem
):
    script(model, answer(name, *jobs), answer(name, job("a", ticket="")))
    result = bpos.plan(memory, "Build it", repo=site, skillset=planner, avoid=["survey", "critique"])
    assert problem in said(model.requests[1], -1)
    assert [(each.name, each.ticket) for each in bpos.blueprint_of(result.job).sprints[0].jobs] == [("a", None)]


def test_a_planning_job_is_shown_with_its_answer(connected, model, site, name, planner, monkeypatch):
    monkeypatch.chdir(site)
    script(model, answer(name, job("a")))
    CliRunner().invoke(planning.plan, ["Build it", "--skillset", planner, *QUICK])
    for flags in [], ["--json"]:
        shown = CliRunner().invoke(reading.show, [Blueprint.read("blueprint.yaml").planned_by, *flags])
        assert (shown.exit_code, "Write a as a" in shown.output) == (0, True)


def test_a_stopped_planner_goes_on_without_paying_again_and_spares_a_file_written_meanwhile(
    command, memory, model, site, name, planner, monkeypatch
):
    findings = {"findings": [{"path": "a", "problem": "Nothing does b"}]}
    script(model, answer(name, job("a")), findings, answer(name, job("a"), job("b")))
    record = Conversation._record

    def record_and_stop(*arguments):
        record(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Conversation, "_record", record_and_stop)
        words = "Build it", "--skillset", planner, "--avoid", "survey", "--require", "critique"
        assert command(planning.plan, *words).exit_code == 130
    (site / "blueprint.yaml").write_text("mine")
    [stopped] = memory.jobs(planner)
    assert f"bpos plan --job {stopped.id}" in command(running.resume).output
    assert (site / "blueprint.yaml").read_text() == "mine"
    assert command(planning.plan, "--job", stopped.id, "--force").exit_code == 0
    assert [each.name for each in Blueprint.read("blueprint.yaml").sprints[0].jobs] == ["a", "b"]
    assert len(model.requests) == 3


def test_nothing_is_paid_for_a_plan_that_has_no_pages_or_nowhere_to_go(command, model, site):
    with pytest.raises(bpos.NotFoundError, match="`bpos init` adds `planning`"):
        command(planning.plan, "Build it")
    with pytest.raises(bpos.InputError, match="can't be written"):
        command(planning.plan, "Build it", "-o", "no/such/folder.yaml")
    (site / "blueprint.yaml").write_text("mine")
    with pytest.raises(bpos.ConflictError, match="--force"):
        command(planning.plan, "Build it")
    assert model.requests == []


def test_a_fault_in_the_last_sprint_is_found_before_the_first_begins(memory, model, site, name):
    with pytest.raises(bpos.InputError, match=r"sprints\[1\].* Did you mean 'write'"):
        program.start(memory, blueprint(name, [job("a")], [job("b", require="wrte")]), repo=site)
    assert (model.requests, program.resume(memory, site)) == ([], [])
