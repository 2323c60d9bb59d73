import json
import threading

import pytest

from bpos_graph.errors import SetupError, UnavailableError
from bpos_graph.runner.models import open_model
from bpos_graph.runner.models.protocol import Call, Reply, Request, Result, Tool
from tests.wire import Ask, Raw, ScriptedModel, Status, Turn, said

HELLO = Request(["Hello"])
READ = Tool("read_file", "Read a file.", {"type": "object", "properties": {"path": {"type": "string"}}})


@pytest.fixture(params=["claude-haiku-5-5", "openai:any"])
def model_id(request):
    return request.param


def test_a_reply_has_its_text_reasoning_and_tokens(scripted):
    model, _ = scripted(Turn("Hi", reasoning="They greet me."))
    reply = model.reply(HELLO)
    assert (reply.text, reply.reasoning, reply.stop) == ("Hi", "They greet me.", "done")
    assert (reply.input_tokens, reply.output_tokens, reply.cache_read_tokens) == (100, 20, None)


def test_usage_that_is_not_reported_stays_unknown(scripted):
    model, _ = scripted(Turn("Hi", usage=None))
    reply = model.reply(HELLO)
    assert {reply.input_tokens, reply.output_tokens, reply.cache_read_tokens, reply.cache_write_tokens} == {None}


def test_an_agent_may_ask_or_answer_in_the_same_turn(scripted):
    schema = {"type": "object", "properties": {"verdict": {"type": "string"}}, "additionalProperties": False}
    asks = [Ask("read_file", {"path": "a.py"}), Ask("read_file", {"path": [1, None, {"b": 2.5}]})]
    model, requests = scripted(asks, {"verdict": "fine"})

    asked = model.reply(Request(["Look"], [READ], schema))
    results = [Result(asked.calls[0], "print(1)"), Result(asked.calls[1], "No such file", failed=True)]
    answered = model.reply(Request(["Look", asked, results], [READ], schema))

    assert asked.calls == [Call(ask.id, ask.name, ask.input) for ask in asks]
    assert json.loads(answered.text) == {"verdict": "fine"}
    first, second = map(json.dumps, requests)
    assert "Read a file." in first and "verdict" in first
    assert all(second.count(f'"{ask.id}"') == 2 for ask in asks) and "No such file" in second
    assert requests[1]["messages"][0] == requests[0]["messages"][0]


def test_a_reply_read_back_from_the_record_keeps_its_calls(scripted):
    model, requests = scripted("Done")
    call = Call("call_x", "read_file", {"path": "a.py"})
    model.reply(Request(["Look", Reply("Reading", calls=[call]), [Result(call, "")]], [READ]))
    earlier = json.dumps(requests[0]["messages"][1])
    assert all(word in earlier for word in ("Reading", "call_x", "a.py"))
    assert said(requests[0], 2).strip()


def test_a_schema_that_cannot_be_enforced_is_stated_in_the_prompt(scripted):
    schema = {"type": "object", "additionalProperties": {"not": {"const": "é"}}}
    model, requests = scripted({})
    model.reply(Request(["Go"], schema=schema))
    assert json.dumps(schema, ensure_ascii=False) in said(requests[0])
    assert not requests[0].keys() & {"output_config", "response_format"}


def test_nul_and_half_an_emoji_are_not_sent(scripted):
    model, requests = scripted(Turn("b\ud83d", asks=[Ask("read_file", {"path": "\ud83d"})]))
    first = model.reply(Request(["a\x00\ud83d 😀"], [READ]))
    model.reply(Request(["a", first, [Result(first.calls[0], "\x00")]], [READ]))
    assert said(requests[0]) == "a�� 😀"
    assert first.text == "b\ud83d"
    assert "ud83d" not in json.dumps(requests[1])


@pytest.mark.parametrize("empty", [Turn(), Turn(" \n"), Turn(reasoning="Hmm")])
def test_an_empty_earlier_reply_goes_back_with_some_text(scripted, empty):
    model, requests = scripted(empty)
    model.reply(Request(["Hello", model.reply(HELLO), "Try again"]))
    assert said(requests[1], 1).strip() == "(nothing)"


@pytest.mark.parametrize("code", [408, 429, 500, 503, 529])
def test_an_outage_is_retried_a_few_times_and_then_reported(scripted, code):
    model, requests = scripted(Status(code, "Overloaded"))
    with pytest.raises(UnavailableError, match=f"HTTP {code}: Overloaded"):
        model.reply(HELLO)
    assert len(requests) == 5


def test_a_brief_outage_goes_unnoticed(scripted):
    model, _ = scripted(Status(529), Status(429), "Hi")
    assert model.reply(HELLO).text == "Hi"


@pytest.mark.parametrize(("wait", "seconds"), [(30, 20), (3600, 7200)])
def test_a_wait_that_is_too_long_is_not_begun(scripted, wait, seconds):
    model, requests = scripted(Status(429, retry_after=wait))
    with pytest.raises(UnavailableError):
        model.reply(Request(["Hello"], seconds=seconds))
    assert len(requests) == 1


def test_a_model_that_hangs_is_given_up_on(scripted):
    over = threading.Event()
    model, _ = scripted(lambda _: over.wait() and "Too late")
    with pytest.raises(UnavailableError, match="timed out"):
        model.reply(Request(["Hello"], seconds=0.2))
    over.set()


def test_a_server_that_has_stopped_is_named(model_id, monkeypatch):
    with ScriptedModel(str) as wire:
        for name, value in wire.env.items():
            monkeypatch.setenv(name, value)
    with pytest.raises(UnavailableError, match=r"127\.0\.0\.1"):
        open_model(model_id).reply(Request(["Hello"], seconds=0.4))


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (Status(401), "Check .*_API_KEY"),
        (Status(403), "Check .*_API_KEY"),
        (Status(404), "has no model"),
        (Status(429, "insufficient_quota"), "out of credit"),
        (Status(400, "Your credit balance is too low"), "credit balance is too low"),
        (Raw("<html>Sign in</html>", "text/html"), "Check .*_BASE_URL"),
    ],
)
def test_what_the_owner_must_fix_is_not_retried(scripted, answer, advice):
    model, requests = scripted(answer)
    with pytest.raises(SetupError, match=advice):
        model.reply(HELLO)
    assert len(requests) == 1


def test_a_body_that_breaks_off_is_an_outage(scripted):
    model, _ = scripted(Raw('{"id": "tur'))
    with pytest.raises(UnavailableError):
        model.reply(Request(["Hello"], seconds=0.4))


@pytest.mark.parametrize(
    "status",
    [
        Status(400, "prompt is too long: 1000001 tokens > 1000000 maximum"),
        Status(400, "This model's maximum context length is 8192 tokens."),
        Status(400, "the request exceeds the available context size"),
        Status(413),
    ],
)
def test_a_prompt_that_is_too_long_is_cut_off(scripted, status):
    model, _ = scripted(status)
    assert model.reply(HELLO) == Reply("", stop="cut off")
