import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpos_graph.bridges.mcp.abilities import bare
from bpos_graph.bridges.mcp.server import create_server
from tests.bridges.mcp.calls import HAIKU, agent_of

MODELS = f"models: {{fast: {HAIKU}, strong: claude-sonnet-5-6}}"
COMMIT = "ab" * 20


@pytest.fixture
def agent(memory):
    with agent_of(create_server(lambda: memory)) as agent:
        yield agent


@pytest.fixture
def chain(memory, pages, name):
    review, fix = "next: fix\noutput: findings", "when: review.findings\noutput: edits"
    memory.sync(pages(skillset="start: plan", plan="next: write", write="next: review", review=review, fix=fix))
    return name


def earned(memory, name, before):
    return [link.target for link, was in zip(memory.weights(name), before, strict=True) if link.weight > was.weight]


@pytest.mark.parametrize(
    "model",
    [
        *(f"{HAIKU}-20260301", f"{HAIKU}[1m]", f"anthropic:{HAIKU}", "anthropic/claude-haiku-5.5", f"{HAIKU}@20260301"),
        *(f"us.anthropic.{HAIKU}-20260301-v1:0", f"bedrock/global.anthropic.{HAIKU}-v1:0[1m]"),
    ],
)
def test_an_agent_gets_only_stages_on_its_model_however_the_id_is_spelt(agent, memory, pages, name, model):
    both, strong = "model: [fast, strong]\nnext: [b, end]", "model: strong"
    memory.sync(pages(skillset=f"start: a\n{MODELS}", a=both, b=strong))
    stage = agent.start(name, model=model)
    agent.answer(stage)
    assert stage["route"] == ["a@fast"]
    assert [turn.model for turn in memory.job(stage["job"]).turns] == [HAIKU]


@given(st.text(max_size=60))
def test_any_name_is_only_ever_trimmed(model):
    assert bare(model) in model.lower()


def test_a_model_that_cannot_run_a_whole_route_is_told_the_fix(agent, memory, pages, name):
    memory.sync(pages(skillset=f"start: a\n{MODELS}", a="model: fast\nnext: b", b="model: strong"))
    for model in (HAIKU, "fast", "claude-haiku-5"):
        assert f"{name}/skillset.md" in agent.error("start_job", skillset=name, objective="Go", model=model)
    assert memory.jobs(name) == []


def test_a_stage_done_on_another_model_is_refused(agent, memory, pages, name):
    memory.sync(pages(skillset=f"start: a\n{MODELS}", a="model: fast"))
    job = agent.start(name)["job"]
    assert "Use that model" in agent.error("report_turn", job=job, position=1, answer="Done", model="gpt-5")


def test_a_page_is_offered_only_to_an_agent_that_has_its_instruments(agent, memory, pages, name):
    own = "instruments: {browser: {description: Opens a page}, lint: {run: ruff check}}"
    memory.sync(pages(skillset=f"start: a\n{own}", a="instruments: [browser, lint]"))
    [listed] = [each for each in agent("list_skillsets")["skillsets"] if each["name"] == name]
    assert listed["instruments"] == {"browser": "Opens a page"}
    assert "browser" in agent.error("start_job", skillset=name, objective="Go", model=HAIKU)
    assert "`ruff check`" in agent.start(name, instruments=["browser"])["instruments"]["lint"]


def test_a_skipped_stage_earns_nothing_and_cannot_be_filled_in_later(agent, memory, chain):
    before, job = memory.weights(chain), agent.start(chain)["job"]
    review = agent.answer(agent("next_stage", job=job, skip=1))
    assert agent("next_stage", job=job) == review
    assert "in order" in agent.error("report_turn", job=job, position=1, answer="A plan after all")
    assert agent.answer(review, {"findings": []})["done"]
    assert "isn't open" in agent.error("report_turn", job=job, position=4, answer="Fixed")
    agent("report_result", job=job)
    assert "already finished" in agent.error("report_turn", job=job, position=3, answer={"findings": []})
    memory.job(job).approve("ana")
    assert earned(memory, chain, before) == ["review", "fix", "end"]


def test_a_stage_that_acts_on_a_skipped_one_is_not_handed_out(agent, chain):
    assert agent("next_stage", job=agent.start(chain)["job"], skip=3)["done"]


def test_an_empty_or_misshapen_answer_is_no_answer(agent, memory, chain):
    job = agent.start(chain)["job"]
    assert "empty" in agent.error("report_turn", job=job, position=1, answer=" \n")
    assert "findings" in agent.error("report_turn", job=job, position=3, answer={"verdict": "fine"})
    assert agent("next_stage", job=job)["position"] == 1
    assert [turn.outcome for turn in memory.job(job).turns] == ["rejected", "rejected"]


def test_a_page_of_edits_has_the_agent_make_them_and_say_so(agent, chain):
    job = agent.start(chain)["job"]
    fix = agent("report_turn", job=job, position=3, answer='{"findings": [{"path": "a.py", "problem": "Off by one"}]}')
    assert fix["schema"] is None
    assert "Off by one" in fix["prompt"] and "with your own tools" in fix["prompt"]
    assert agent.answer(fix, "Mended the bound")["done"]


def test_a_turn_sent_twice_is_kept_and_priced_once(agent, memory, chain):
    turn = {"job": agent.start(chain)["job"], "position": 1, "answer": "42", "input_tokens": 900, "output_tokens": 90}
    assert agent("report_turn", **turn) == agent("report_turn", **turn)
    [kept] = memory.job(turn["job"]).turns
    assert (kept.reply, kept.total_tokens) == ("42", 990) and kept.cost > 0


def test_a_server_sees_what_another_has_stored_of_its_job(agent, memory, chain):
    first, second = agent.start(chain), agent.start(chain)
    with agent_of(create_server(lambda: memory)) as other:
        other.answer(other.answer(first))
        other("report_result", job=second["job"])
    assert "isn't open" in agent.error("report_turn", job=first["job"], position=1, answer="Late")
    assert "already finished" in agent.error("report_turn", job=second["job"], position=1, answer="Late")
    assert [len(memory.job(stage["job"]).turns) for stage in (first, second)] == [2, 0]


def test_an_agents_word_is_not_taken_and_an_unchecked_job_teaches_nothing(agent, memory, chain):
    job = agent.start(chain)["job"]
    assert "takes no 'score'" in agent.error("report_result", job=job, score=1)
    assert "full hash" in agent.error("report_result", job=job, commit="HEAD")
    assert agent("report_result", job=job)["outcome"] is None
    assert agent("report_result", job=job, commit=COMMIT) == agent("report_result", job=job, commit=COMMIT)
    assert "job of its own" in agent.error("report_result", job=job, commit="cd" * 20)
    summary = memory.job(job).summary
    assert (summary.awaits, summary.outcome, summary.commit, summary.tags) == ("person", None, COMMIT, ["via=mcp"])


def test_giving_up_counts_against_the_stages_reached(agent, memory, chain):
    job = agent.answer(agent.start(chain))["job"]
    assert agent("report_result", job=job, gave_up="Too hard")["outcome"] == 0
    assert [bool(memory.influences(chain, *link)) for link in memory.skillset(chain).links] == [1, 1, 0, 0, 0]


def test_another_runners_job_can_be_explained_but_not_reported_on(agent, memory, chain):
    job = memory.start(chain, "Go", tags={"via": "mcp"})
    assert "another runner's" in agent.error("report_turn", job=job.id, position=1, answer="Done")
    assert "another runner's" in agent.error("report_result", job=job.id, gave_up="No")
    assert agent("why_route", job=job.id)["chosen"]["route"] == job.route
    assert job.status == "running"
