import pytest

from bpos_graph.errors import AgentError
from bpos_graph.procedure import patterns
from bpos_graph.procedure.answers import parse, schema_problem, validate
from bpos_graph.procedure.shipped import INSTRUMENTS, SCHEMAS


@pytest.mark.parametrize(
    "form", ["%s", " %s\n", "```json\n%s\n```", "Here:\n```\n%s\n```\nDone.", "```JSON\r\n%s\r\n```"]
)
def test_json_is_found_in_or_out_of_a_fence(form):
    assert parse(form % '{"code": "a\n```\nb"}') == {"code": "a\n```\nb"}


@pytest.mark.parametrize("text", ["", "Looks good.", '{"a": ', "[" * 100_000], ids=range(4))
def test_what_is_not_json_goes_back_to_the_agent(text):
    with pytest.raises(AgentError, match="isn't JSON"):
        parse(text)


def test_a_broken_answer_is_told_where_and_briefly():
    with pytest.raises(AgentError, match=r"at \$\.files\[1\]") as raised:
        validate({"files": ["a", ["x" * 10_000]], "steps": []}, SCHEMAS["plan"])
    assert len(str(raised.value)) < 500


def test_an_edit_has_one_of_three_forms():
    edits = [{"path": "a", "content": ""}, {"path": "a", "old": "x", "new": ""}, {"path": "a", "delete": True}]
    validate({"edits": edits, "summary": ""}, SCHEMAS["edits"])
    with pytest.raises(AgentError):
        validate({"edits": [edits[0] | edits[2]], "summary": ""}, SCHEMAS["edits"])


def test_the_shipped_schemas_are_sound():
    schemas = [*SCHEMAS.values(), *(signature.schema for signature in INSTRUMENTS.values())]
    assert {schema_problem(schema) for schema in schemas} == {None}


def test_json_after_a_sentence_is_read():
    assert parse('Here is the change:\n{"edits": [{"path": "a"}]}\nDone.') == {"edits": [{"path": "a"}]}


ENDLESS, MISFIT = "^(a|aa)+$", "a" * 100 + "!"


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"pattern": ENDLESS}, MISFIT),
        ({"propertyNames": {"pattern": ENDLESS}}, {MISFIT: 1}),
        ({"patternProperties": {ENDLESS: {}}}, {MISFIT: 1}),
        ({"additionalProperties": False, "patternProperties": {ENDLESS: {}}}, {MISFIT: 1}),
        ({"$schema": "http://json-schema.org/draft-07/schema#", "items": {"$ref": "#"}, "pattern": ENDLESS}, [MISFIT]),
        ({"items": {"pattern": ENDLESS}}, [MISFIT[-15:]] * 100_000),
    ],
    ids=range(6),
)
def test_a_pattern_that_runs_on_is_stopped_and_named(monkeypatch, schema, value):
    monkeypatch.setattr(patterns, "MAX_SECONDS", 0.02)
    with pytest.raises(AgentError, match=r"a\|aa.* ran past the limit"):
        validate(value, schema)


def test_timed_patterns_still_say_what_fits():
    schema = {"properties": {"id": {"pattern": "b$"}}, "patternProperties": {"^n": {"type": "integer"}}}
    schema |= {"additionalProperties": False}
    validate({"id": "ab", "n1": 1}, schema)
    for value, said in [({"id": "ba"}, r"\$\.id: 'ba' does not match"), ({"n1": ""}, r"\$\.n1"), ({"x": 1}, "'x'")]:
        with pytest.raises(AgentError, match=said):
            validate(value, schema)


def test_a_schema_whose_patterns_could_not_be_timed_is_refused():
    assert "top only" in schema_problem({"items": {"$schema": "http://json-schema.org/draft-07/schema#"}})
    assert "Use additional" in schema_problem({"patternProperties": {"a": {}}, "unevaluatedProperties": False})
