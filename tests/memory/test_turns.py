import enum
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from bpos_graph.policy.credentials import MASK
from tests.memory.fork import ago

TEXT = st.text(st.characters(exclude_categories=()) | st.sampled_from("\0\ud83d\ude00\r`$"), max_size=9)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(text=TEXT, calls=st.lists(JSON, max_size=2))
@example(text="\0 \ud83d", calls=[{"input": {"a": [1, None, {"b": 2.5}]}}])
@example(text="a`) DETACH DELETE n //", calls=[])
def test_what_went_in_comes_back(memory, start, text, calls):
    said = f"<{text}>"
    job = start(said, criteria=[said], context={"key": text}, tags=[said], route=["plan", "write"])
    turn = job.record(job.agent(1), text, prompt=said * 1001, reasoning=text, tool_calls=calls)
    job.observe(score=1, diff=text, findings=calls)
    job.refuse("ana", text)
    job = memory.job(job.id)
    assert (job.objective, job.criteria, job.context, job.tags) == (said, [said], {"key": text}, [said])
    assert (turn.reply, turn.prompt, turn.reasoning, turn.tool_calls) == (text, said * 1001, text, calls)
    assert job.turns == [turn]
    assert text in job.agent(2).prompt
    assert [(each.diff, each.findings, each.reason) for each in job.observations] == [
        (text, calls, None),
        (None, None, text),
    ]
    assert [each.id for each in memory.jobs(job.skillset, tag=said, limit=1)] == [job.id]


def test_long_text_comes_back_and_a_shared_prompt_is_stored_once(memory, name, start):
    job, reply = start("o" * 9000, id=f"{name}`) DETACH DELETE n //"), "é line\n" * 300_000
    for _ in range(2):
        job.record(job.agent(1), reply, prompt=name * 500)
    assert (memory.job(job.id).objective, [turn.reply == reply for turn in job.turns]) == ("o" * 9000, [True, True])
    texts = "MATCH (:Job {id: $id})-[:TOOK]->()-[:SAID]->()-[:HEARD]->(text) RETURN count(DISTINCT text) AS n"
    assert memory.query(texts, id=job.id) == [{"n": 1}]


def test_an_enum_is_stored_as_its_text_and_a_decimal_as_a_number(start):
    job = start()
    job.record(job.agent(1), role=enum.Enum("Role", {"TOOL": "tool"}, type=str).TOOL, cost=Decimal("0.25"), at=ago(1))
    assert [(turn.role, turn.cost, turn.at) for turn in job.turns] == [("tool", 0.25, ago(1))]


def test_a_credential_is_masked_in_every_stored_field(memory, name, pages):
    secret = "ghp_" + name.replace("-", "") * 2
    text = f"Use {secret} here"
    memory.sync(pages(skillset=(f"start: a\ndescription: {text}", text), a=(f"source: {text}", text)))
    lists = {"criteria": [text], "constraints": [text], "tags": [text]}
    job = memory.start(name, text, **lists, context={text: text}, runner={"repo": text})
    turn = job.record(job.agent(1), text, role=text, model=text, prompt=text * 100, reasoning=text, tool_calls=[text])
    job.observe(1, gate="person", gate_reason=text, diff=text, test_output=text, findings=[text], commit=text, by=text)
    memory.retract(job.refuse(text, text).id, text, text)
    job.committed(text, text)
    memory.start(name, "Another").fail(text, diff=text)
    stored = memory.query(
        "MATCH (n:Job|Skillset|Procedure|Page) WHERE $name IN [n.skillset, n.name] "
        "MATCH (n)-[:TOOK|SAID|HEARD|OF*0..3]-(near) RETURN DISTINCT near",
        name=name,
    )
    assert turn.reply == f"Use {MASK} here"
    assert str(stored).count(MASK) > 130
    assert secret not in str(stored)


def test_each_kind_of_token_is_priced_once_at_its_own_rate(start):
    job = start()
    usage = {"input_tokens": 5, "output_tokens": 100, "cache_read_tokens": 128_955, "cache_write_tokens": 1_253}
    turn = job.record(job.agent(1), model="claude-sonnet-4-5", **usage)
    assert turn.total_tokens == 130_213 + 100
    assert turn.cost == pytest.approx((5 * 3 + 100 * 15 + 128_955 * 0.3 + 1_253 * 3.75) / 1e6)


def test_an_unknown_cost_is_never_a_zero(start):
    job, tokens = start(), {"input_tokens": 10, "output_tokens": 10}
    agent = job.agent(1)
    assert job.record(agent, model="local:any/model", **tokens).cost == 0
    assert job.record(agent, model="claude-haiku-5-5", cost=0.5, **tokens).cost == job.summary.cost == 0.5
    for unknown in ({"model": "openai:our-own", **tokens}, {"model": "claude-haiku-5-5"}, tokens):
        assert job.record(agent, **unknown).cost is None
    job.record(agent, cost=1)
    assert job.summary.cost is None
    job.observe(score=1, cost=3)
    assert job.summary.cost == 3
