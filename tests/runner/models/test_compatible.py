import pytest

from bpos_graph.errors import UnavailableError
from bpos_graph.runner.models.protocol import Request, Result, Tool
from tests.wire import Ask, Raw, Status, Turn, said

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"], "additionalProperties": False}


@pytest.fixture
def model_id():
    return "openai:qwen3:8b"


def test_a_name_may_hold_a_colon(scripted):
    model, requests = scripted("Hi")
    model.reply(Request(["Go"]))
    assert requests[0]["model"] == "qwen3:8b"


def test_cached_tokens_are_taken_out_of_the_input(scripted):
    details = {"cached_tokens": 128_955, "cache_write_tokens": 1_253}
    model, _ = scripted(Turn("Hi", usage={"prompt_tokens": 130_213, "prompt_tokens_details": details}))
    reply = model.reply(Request(["Go"]))
    assert (reply.input_tokens, reply.cache_read_tokens, reply.cache_write_tokens) == (5, 128_955, 1_253)


def test_reasoning_goes_back_in_the_field_that_it_came_in(scripted):
    model, requests = scripted(Turn("Hi", reasoning="Greet."))
    model.reply(Request(["Go", model.reply(Request(["Go"])), "Again"]))
    assert requests[1]["messages"][1] == {"role": "assistant", "content": "Hi", "reasoning_content": "Greet."}


@pytest.mark.parametrize(("arguments", "heard"), [('{"path": "a', '{"path": "a'), ("", {}), ("[1]", [1])])
def test_malformed_arguments_reach_the_runner_but_do_not_go_back(scripted, arguments, heard):
    model, requests = scripted(Ask("read_file", arguments))
    reply = model.reply(Request(["Go"]))
    model.reply(Request(["Go", reply, [Result(reply.calls[0], "Not an object", failed=True)]]))
    assert reply.calls[0].input == heard
    assert requests[1]["messages"][1]["tool_calls"][0]["function"]["arguments"] == "{}"


@pytest.mark.parametrize(
    ("reason", "stop", "calls"), [("stop", "done", 1), ("length", "cut off", 0), ("content_filter", "refused", 0)]
)
def test_only_a_finished_turn_has_calls(scripted, reason, stop, calls):
    model, _ = scripted(Turn(asks=[Ask("diff")], stop=reason))
    reply = model.reply(Request(["Go"]))
    assert (reply.stop, len(reply.calls)) == (stop, calls)


def test_a_schema_is_enforced_unless_that_could_bar_the_tools(scripted):
    model, requests = scripted({"n": 1})
    model.reply(Request(["Go"], schema=SCHEMA))
    model.reply(Request(["Go"], [Tool("diff", "See the diff.", {"type": "object"})], SCHEMA))
    assert requests[0]["response_format"]["json_schema"] == {"name": "answer", "schema": SCHEMA, "strict": True}
    assert "response_format" not in requests[1]
    assert all('"integer"' in said(body) for body in requests)


def test_an_endpoint_without_response_format_still_answers(scripted):
    model, _ = scripted(lambda body: Status(400) if "response_format" in body else {"n": 1})
    assert model.reply(Request(["Go"], schema=SCHEMA)).text == '{"n": 1}'


def test_an_error_that_a_gateway_sends_with_a_200_is_an_outage(scripted):
    model, _ = scripted(Raw('{"error": {"message": "Upstream is down"}}'))
    with pytest.raises(UnavailableError, match="Upstream is down"):
        model.reply(Request(["Go"]))
