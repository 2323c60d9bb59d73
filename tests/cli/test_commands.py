import json
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from bpos_graph.cli import main
from tests.lessoning import store_lessons, tried
from tests.runner.repos import make_repo, run_git
from tests.shop import TEST, returning


@pytest.fixture
def bpos(connected, shop, monkeypatch):
    monkeypatch.chdir(shop)

    def bpos(*arguments, code=0):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.output

    return bpos


@pytest.fixture
def terms(name, model):
    return "-c", "Two", "-c", "Three", "--test", TEST, "--skillset", name


def test_a_run_shows_its_route_stages_tests_score_gate_diff_cost_and_weights(bpos, terms):
    shown = bpos("run", "Double it", *terms, "--require", "review", "--avoid", "plan", "--avoid", "write_tests")
    for part in ("Forecast", "stage 2 of 3: review@", "passed through", "tests passed", "+    return 2 * n"):
        assert part in shown
    for part in ("graders 1.00 and 1.00", "commits on its own", "in 4 turns", "weight before", "git merge bpos/"):
        assert part in shown


def test_a_held_job_is_reviewed_refused_and_then_approved(bpos, terms, model, shop, name):
    model.script.replies["implement"] = [returning("0")]
    job = bpos("run", "Double it", *terms, "--json", code=3)["id"]
    listed = bpos("review").partition(job)[2]
    assert "Held because its tests failed" in listed
    assert "AssertionError" in listed

    refusal = bpos("refuse", job[:10], "--reason", "Wrong", "--by", "reviewer").split("retract ")[1].split("`")[0]
    assert job not in [held["id"] for held in bpos("review", "--json")]
    assert "refused" in bpos("jobs", "--skillset", name)
    bpos("retract", refusal)
    assert "committed it" in bpos("approve", job)
    assert bpos("show", job, "--json")["commit"] == run_git(shop, "rev-parse", f"bpos/{job}")
    assert "retracted Wrong" in bpos("show", job)


def test_a_contract_saved_on_windows_runs_and_options_override_it(bpos, shop, name, model):
    lines = ["objective: Double it", "criteria: [2.0, no]", f"test: {TEST}", f"skillset: {name}", "tags: {ticket: 7}"]
    (shop / "job.yaml").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    result = bpos("run", "job.yaml", "--review", "--json", code=3)
    assert (result["criteria"], result["gate_reason"]) == (["2.0", "no"], "a review was asked for")
    assert [job["id"] for job in bpos("jobs", "--skillset", name, "--tag", "ticket=7", "--json")] == [result["id"]]


def test_what_agents_wrote_stays_text_in_a_terminal(bpos, memory, shop, name):
    memory.sync(shop / "pages")
    job = memory.start(name, "[red]Bold[/] :smile: \x1b[2J \ud83d")
    job.record(next(job.agents), "\x1b]0;title\x07", tool_calls=[{"function": "odd"}, 3], outcome="asked")
    job.observe(0.5, findings=["A plain remark"], diff="+\x1b[1A")
    for shown in (bpos("show", job.id, "--full"), bpos("jobs", "--skillset", name)):
        assert r"[red]Bold[/] :smile: \x1b[2J \ud83d" in shown
        assert "\x1b" not in shown
    assert "A plain remark" in bpos("show", job.id)


def test_a_reply_is_shown_in_full_with_its_lines_unbroken(bpos, memory, shop, name):
    memory.sync(shop / "pages")
    job, line = memory.start(name, "Write at length"), "word " * 100 + "end"
    job.record(next(job.agents), f"{line}\n" * 2000)
    assert bpos("show", job.id, "--full").count(f"    {line}\n") == 2000


def test_weights_are_listed_by_source_and_can_be_asked_for_at_a_date(bpos, name):
    assert "30 links" in bpos("sync")
    links = bpos("weights", name, "--at", "2026-01-31", "--context", "repo=shop", "--json")
    assert sum(link["share"] for link in links if link["source"] == "start") == pytest.approx(1)
    assert "implement@strong" in bpos("weights", name)


def test_init_copies_pages_that_check_without_a_database_and_keeps_edits(tmp_path, monkeypatch):
    monkeypatch.chdir(make_repo(tmp_path / "new", {}))
    monkeypatch.setenv("NEO4J_URI", "nonsense")
    CliRunner().invoke(main, ["init"])
    assert "Checked coding" in CliRunner().invoke(main, ["sync", "--check"]).output

    (tmp_path / "new/pages/coding/plan.md").write_text("---\nnext: [write_tests, implment]\n---\n")
    assert "Kept pages/coding" in CliRunner().invoke(main, ["init"]).output
    result = CliRunner().invoke(main, ["sync", "--check"])
    assert result.exit_code == 1
    assert result.stderr == "pages/coding/plan.md:2: next stage 'implment' has no page. Did you mean 'implement'?\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "missing.yaml"], "missing.yaml: can't be read"),
        (["run", "contract.json"], "contract.json: can't be read"),
        (["show", "no-such-job"], "No job has the id 'no-such-job'"),
        (["weights", "no-such-skillset"], "No skillset is named 'no-such-skillset'"),
    ],
)
def test_bad_input_gets_one_line(bpos, arguments, message):
    [line] = bpos(*arguments, code=1).splitlines()
    assert message in line


def test_without_a_key_a_run_says_how_to_go_on(bpos, name):
    assert "--model local" in bpos("run", "Double it", "--skillset", name, code=1)


def test_help_loads_no_model_sdk_and_no_driver():
    program = "import sys; from bpos_graph.cli import main; main(['-h'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"anthropic", "openai", "mistralrs", "neo4j", "numpy", "rich"} & set(loaded)


def test_why_and_verify_account_for_the_weights(bpos, memory, shop, name):
    memory.sync(shop / "pages")
    memory.start(name, "First", route=["implement@fast"]).refuse("reviewer", "Drops digits")
    assert "runner-up" in bpos("why", memory.start(name, "Second").id)
    assert "refused by reviewer: Drops digits" in bpos("why", "start", "implement@fast", "--skillset", name)
    assert "No skillset has a link" in bpos("why", "start", "nowhere", code=1)
    assert bpos("verify", name) == "Every weight follows from the ledger.\n"


@pytest.mark.parametrize("label", ["", "repo"])
def test_a_label_without_a_value_is_bad_usage(label):
    result = CliRunner().invoke(main, ["weights", "--context", label])
    assert (result.exit_code, f"{label!r} should be KEY=VALUE" in result.output) == (2, True)


def test_help_lists_every_command_once_under_a_heading():
    shown = CliRunner().invoke(main, ["--help"]).output.partition("\nSet up:\n")[2]
    assert sorted(re.findall(r"^  (\w+)  ", shown, re.MULTILINE)) == sorted(main.commands)


@pytest.mark.slow
def test_a_job_shows_the_lessons_that_a_step_used_and_none_that_it_left_out(bpos, memory, name, pages):
    memory.sync(pages(skillset="start: a", a=""))
    store_lessons(memory, name)
    for used in True, False:
        job = tried(memory, name, used)
        job.record(job.agent(1), "Done")
        assert ("Round money up." in bpos("show", job.id)) == used
        assert bpos("show", job.id, "--json")["lessons"] == ({"a": {f"{name}-old": "Round money up."}} if used else {})
