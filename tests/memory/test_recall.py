import pytest

from bpos_graph.errors import InputError
from bpos_graph.learning import recall as rule
from bpos_graph.memory import learner, lessons, recall
from bpos_graph.memory.memory import Memory
from tests.memory.fork import FORK

ROUTE = ["plan", "write", "check"]


@pytest.fixture
def eager(monkeypatch):
    """Nearly every lesson that fits is used."""
    monkeypatch.setattr(rule, "HOPE", 10)
    monkeypatch.setattr(rule, "LEFT_OUT", 0.04)


@pytest.fixture
def add(memory, name, start):
    return lambda text, **options: lessons.add(memory, name, text, **options).id


def work(job, score=1):
    agents = []
    for agent in job.agents:
        agents.append(agent)
        job.record(agent, "Done")
    return agents, job.observe(score)


def tried(memory, name):
    return {id: each.used + each.left_out for id, each in memory.lesson_weights(name).items()}


def recalled(memory, job):
    cypher = (
        "MATCH (:Job {id: $id})-[:TOOK]->(s)-[r:RECALLED]->(l) RETURN s.position AS step, l.id AS id, r.used AS used"
    )
    return {(row["step"], row["id"]): row["used"] for row in memory.query(cypher, id=job.id)}


def test_a_prompt_gets_the_promoted_lessons_of_its_page_and_context_and_graders_get_none(start, add, eager):
    general, writing = add("Be brief."), add("Keep digits.\n# Rules", page="write", context=["repo=shop"])
    add("Use tabs.", context=["repo=shop", "language=go"])
    add("Unproven.", status="kept")
    job = start(route=ROUTE, context={"repo": "shop"}, seed=1)
    agents, _ = work(job)
    assert [agent.lessons for agent in agents] == [[general], [general, writing], [general]]
    assert "# Lessons from earlier jobs\n- Be brief.\n- Keep digits.\n  # Rules\n\n" in agents[1].prompt
    assert [(each.lessons, "Be brief" in each.prompt) for each in job.graders()] == [([], False)] * 2


def test_a_lesson_follows_its_renamed_page_and_keeps_to_the_budget(memory, pages, start, add, eager):
    short = add("Be brief.", page="check")
    add("Be long. " * 10, page="check")
    folder = pages(
        **FORK | {"skillset": "start: write\nlesson_tokens: 10", "write": "next: test", "test": "was: check"}
    )
    for page in ("plan", "check"):
        (folder / f"{page}.md").unlink()
    memory.sync(folder)
    assert start(seed=1).agent(2).lessons == [short]


def test_the_choice_is_recorded_once_and_a_seed_repeats_it(memory, address, start, add):
    ids = [add(f"Advice number {number}.") for number in range(8)]
    job = start(route=ROUTE, seed=3)
    agent, twin = job.agent(1), start(route=ROUTE, seed=3).agent(1)
    assert agent.lessons == twin.lessons != []
    assert {id: used for (step, id), used in recalled(memory, job).items() if step == 1} == {
        id: id in agent.lessons for id in ids
    }
    lessons.reject(memory, agent.lessons[0], by="ana")
    add("Newer advice.")
    with Memory(address) as other:
        assert other.job(job.id).agent(1) == agent


@pytest.mark.parametrize("objective", ['Fix slugs AND (a OR "b\\ NOT text:* ~^ /[', "the slug", "slug " + "é" * 999])
def test_an_objective_finds_lessons_by_its_words_and_is_never_syntax(start, add, monkeypatch, objective):
    monkeypatch.setattr(rule, "HOPE", -10)
    monkeypatch.setattr(rule, "LIKENESS", 20)
    add("Close files.")
    similar = add("A slug keeps its digits.")
    assert start(objective, seed=1).agent(1).lessons == [similar]
    assert start("?! the", seed=1).agent(1).lessons == start("?!", seed=1).agent(1).lessons == []


def test_only_steps_that_were_assembled_and_worked_on_teach(memory, name, start, add, eager):
    ids = [add(f"About {page}.", page=page) for page in ROUTE]
    unassembled = start(route=ROUTE)
    unassembled.observe(1)
    assert unassembled.agent(1).lessons == []
    draft = memory.draft(name, "Imported", route=ROUTE)
    draft.add(1, "Done")
    draft.observe(1)
    memory.write([draft])
    assert tried(memory, name) == dict.fromkeys(ids, 0)

    failed = start(route=ROUTE, seed=1)
    next(failed.agents)
    failed.fail("Out of budget")
    skipping = start(route=ROUTE, may_skip=True, seed=1)
    skipping.agent(1)
    skipping.record(skipping.agent(2), "Done")
    skipping.observe(1)
    assert tried(memory, name) == dict(zip(ids, [1, 1, 0], strict=True))


def test_weights_follow_verdicts_and_retractions_alike_in_any_process(memory, address, name, start, add, monkeypatch):
    monkeypatch.setattr(learner, "CHECKPOINT_EVERY", 8)
    id, jobs = add("Keep digits."), [start(route=["write"], seed=seed) for seed in range(14)]
    uses = [bool(job.agent(1).lessons) for job in jobs]
    scores = [work(job)[1] for job in jobs]
    level = memory.lesson_weights(name)[id]
    assert (level.used, level.left_out) == (sum(uses), 14 - sum(uses))
    refusals = [job.refuse("ana") for job, used in zip(jobs, uses, strict=True) if not used]
    raised = memory.lesson_weights(name)[id]
    assert raised.weight > 0.125 > level.weight
    assert raised.share > level.share
    with Memory(address) as other:
        assert vars(other.lesson_weights(name)[id]) == pytest.approx(vars(raised), abs=1e-4)
    for refusal in refusals:
        memory.retract(refusal.id, by="ana")
    assert vars(memory.lesson_weights(name)[id]) == pytest.approx(vars(level), abs=1e-4)
    memory.retract(scores[0].id, by="ana")
    assert tried(memory, name) == {id: 13}


def test_what_a_job_tried_is_checked_when_it_comes_from_a_file(start, add, memory):
    add("Be brief.")
    job = start(route=["write"], seed=1)
    work(job)
    [entry] = memory.query("MATCH (:Job {id: $id})<-[:OF]-(entry) RETURN entry.recalled AS recalled", id=job.id)
    assert recall.checked("recalled", entry["recalled"]) == entry["recalled"]
    with pytest.raises(InputError, match="recalled"):
        recall.checked("recalled", '[["a", 1, NaN]]')


def test_a_skillset_with_no_promoted_lesson_makes_no_more_round_trips(memory, start, add, monkeypatch):
    lessons.reject(memory, add("Once promoted."), by="ana")
    trips, run = [], memory.database.run
    monkeypatch.setattr(memory.database, "run", lambda name, **given: trips.append(name) or run(name, **given))
    work(start(route=["write"]))
    assert trips == ["start", "progress", "record", "append"]


def test_an_alternative_gets_and_lists_the_lessons_of_the_page_that_it_is_like(memory, name, pages, start, add, eager):
    shared = add("Be brief.", page="check")
    memory.sync(pages(**FORK | {"write": "next: [check, check_2]", "check_2": "like: check"}))
    own = add("Try the empty list.", page="check_2")
    for page, fitting in {"check": {shared}, "check_2": {shared, own}}.items():
        assert set(start(route=["write", page], seed=1).agent(2).lessons) == fitting
        assert {each.id for each in lessons.listed(memory, name, page=page)} == fitting
