import pytest

from bpos_graph.runner.models.protocol import Request, Result
from tests.wire import Ask, Turn, said


@pytest.fixture
def model_id():
    return "claude-sonnet-5-6"


def names(**bounds):
    array = {"type": "array", "items": {"type": "string"}, **bounds}
    return {"type": "object", "properties": {"names": array}, "required": ["names"], "additionalProperties": False}


def test_thinking_goes_back_unchanged(scripted):
    model, requests = scripted(Turn(asks=[Ask("diff", id="call_x")], reasoning="Look first."))
    first = model.reply(Request(["Go"]))
    model.reply(Request(["Go", first, [Result(first.calls[0], "No diff", failed=True)]]))
    assert [message["content"] for message in requests[1]["messages"][1:]] == [
        [
            {"type": "thinking", "thinking": "Look first.", "signature": "signed"},
            {"type": "tool_use", "id": "call_x", "name": "diff", "input": {}},
        ],
        [{"type": "tool_result", "tool_use_id": "call_x", "content": "No diff", "is_error": True}],
    ]


@pytest.mark.parametrize(
    ("name", "thinks"),
    [("haiku-5-5", True), ("opus-4-6", True), ("haiku-4-5-20251001", False), ("sonnet-4-20250514", False)],
)
def test_thinking_is_asked_of_the_models_that_take_it(scripted, name, thinks):
    model, requests = scripted("Hi", model_id=f"claude-{name}")
    model.reply(Request(["Go"]))
    assert requests[0].get("thinking") == ({"type": "adaptive", "display": "summarized"} if thinks else None)


def test_the_prompt_is_cached_and_cached_tokens_are_counted_apart(scripted):
    usage = {"input_tokens": 5, "cache_read_input_tokens": 128_955, "cache_creation_input_tokens": 1_253}
    model, requests = scripted(Turn("Hi", usage=usage))
    reply = model.reply(Request(["Go"]))
    assert requests[0]["cache_control"] == {"type": "ephemeral"}
    assert (reply.input_tokens, reply.cache_read_tokens, reply.cache_write_tokens) == (5, 128_955, 1_253)


@pytest.mark.parametrize("bounds", [{}, {"minItems": 3, "maxItems": 3}])
def test_a_schema_is_enforced_and_only_stated_too_if_it_has_bounds(scripted, bounds):
    model, requests = scripted({})
    model.reply(Request(["Go"], schema=names(**bounds)))
    assert requests[0]["output_config"] == {"format": {"type": "json_schema", "schema": names()}}
    assert '"maxItems": 3' in said(requests[0]) if bounds else said(requests[0]) == "Go"


@pytest.mark.parametrize(
    ("reason", "stop"),
    [
        ("stop_sequence", "done"),
        ("schema_enforcement_failed", "done"),
        ("max_tokens", "cut off"),
        ("model_context_window_exceeded", "cut off"),
        ("pause_turn", "cut off"),
        ("refusal", "refused"),
    ],
)
def test_the_calls_of_a_turn_that_stops_early_are_neither_run_nor_sent_back(scripted, reason, stop):
    model, requests = scripted(Turn("So", asks=[Ask("run", {"command": "rm"})], stop=reason))
    reply = model.reply(Request(["Go"]))
    model.reply(Request(["Go", reply, "Again"]))
    assert (reply.stop, reply.calls, reply.output_tokens) == (stop, [], 20)
    assert requests[1]["messages"][1]["content"] == [{"type": "text", "text": "So"}]
