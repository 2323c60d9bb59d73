import pytest

from bpos_graph.procedure.shipped import SCHEMAS


def test_a_prompt_holds_the_rules_the_contract_earlier_answers_and_the_page(start):
    job = start("Add {slugify}", criteria="No accents", constraints=["No regex"], route=["plan", "write"])
    for agent in job.agents:
        job.record(agent, "A question", outcome="asked")
        job.record(agent, f"Answer of {agent.page}")
        job.record(agent, "A bad retry", outcome="rejected")
    for part in ("The rules.", "Add {slugify}", "No accents", "No regex", "Answer of plan", "The prose of write."):
        assert part in agent.prompt
    assert not [part for part in ("A question", "A bad retry", "prose of plan") if part in agent.prompt]
    assert job.agent(2) == agent


def test_an_agent_carries_its_pages_settings(memory, name, pages):
    page = "model: claude-x\nreads: diff\ninstruments: search\nuntil: tests\noutput: plan"
    memory.sync(pages(skillset="start: a", a=page))
    [agent] = memory.start(name, "Go").agents
    assert (agent.stage, agent.page, agent.model, agent.until) == ("a@claude-x", "a", "claude-x", "tests")
    assert (agent.reads, agent.instruments, agent.schema) == (["diff"], ["search"], SCHEMAS["plan"])


def test_a_job_goes_on_from_its_first_stage_without_an_answer(memory, start):
    job = start(route=["plan", "write", "check"])
    job.record(job.agent(1), "The plan")
    job.record(job.agent(2), "May I?", outcome="asked")
    assert [agent.page for agent in memory.job(job.id).agents] == ["write", "check"]


def test_an_answer_recorded_elsewhere_reaches_the_next_agent(memory, start):
    job = start(route=["plan", "write"])
    for agent in job.agents:
        memory.job(job.id).record(agent, f"Answer of {agent.page}")
    assert "Answer of plan" in agent.prompt


@pytest.mark.parametrize(
    ("route", "answer", "is_fixed"),
    [
        (["review", "fix"], '{"findings": ["Wrong"]}', True),
        (["review", "fix"], "Not JSON", True),
        (["review", "fix"], '{"findings": []}', False),
        (["review", "fix"], '```json\n{"findings": ""}\n```', False),
        (["review", "fix"], "{}", False),
        (["fix"], "", False),
    ],
)
def test_when_passes_through_a_stage_with_nothing_to_do(memory, name, pages, route, answer, is_fixed):
    memory.sync(pages(skillset="start: [review, fix]", review="next: fix", fix="when: review.findings"))
    job = memory.start(name, "Go", route=route)
    for agent in job.agents:
        job.record(agent, answer)
    assert ("fix" in [turn.stage for turn in job.turns]) == is_fixed
    assert (job.route, list(memory.job(job.id).agents)) == (route, [])


def test_the_graders_see_the_contract_but_no_answer_and_their_turns_are_kept(start):
    job = start(route=["write"], criteria=["No accents"])
    job.record(job.agent(1), "Trust me")
    for grader in job.graders():
        assert "No accents" in grader.prompt
        assert "Trust me" not in grader.prompt
        job.record(grader, "Met")
    assert [(turn.step, turn.stage) for turn in job.turns] == [(1, "write"), (2, "judge"), (2, "judge")]
