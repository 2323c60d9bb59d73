import json
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from bpos_graph.errors import SetupError
from bpos_graph.procedure.shipped import SCHEMAS, closed
from bpos_graph.runner.models import open_model
from bpos_graph.runner.models.protocol import Reply, Request

SMALLEST = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
MET = closed(met={"type": "array", "items": {"type": "boolean"}, "minItems": 3, "maxItems": 3})


@pytest.fixture(scope="module")
def model():
    return open_model(SMALLEST)


def test_a_real_model_meets_a_schema_for_several_threads_and_counts_its_tokens(model):
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(model.reply, [Request([prompt], schema=MET) for prompt in ("Yes?", "No?")]))
    for reply in replies:
        jsonschema.validate(json.loads(reply.text), MET)
        assert reply.stop == "done" and reply.input_tokens > 0 and reply.output_tokens > 3


def test_a_model_is_loaded_once(model):
    assert open_model(SMALLEST) is model


def test_odd_text_and_a_keyword_that_no_grammar_holds_break_nothing(model):
    request = Request(["a\x00\ud83d", Reply(""), "Again"], schema={"type": "boolean", "not": {"type": "null"}})
    assert model.reply(request).text in ("true", "false")


def test_a_prompt_that_is_too_long_is_cut_off(model):
    assert model.reply(Request(["1 " * model.room])) == Reply("", stop="cut off")


def test_a_reply_is_cut_off_when_its_time_is_up_and_the_next_one_is_whole(model):
    assert model.reply(Request(["Go"], schema={"type": "string", "minLength": 3000}, seconds=0.05)).stop == "cut off"
    assert model.reply(Request(["Go"], schema={"const": 1})).text == "1"


def test_a_schema_with_no_grammar_still_gets_a_reply(model, monkeypatch):
    monkeypatch.setattr(model, "_max_reply", 2)
    assert model.reply(Request(["Go"], schema={"$ref": "#/$defs/missing"})).output_tokens > 0


def test_edits_are_written_as_files_and_go_no_further_than_the_cap(model, monkeypatch):
    monkeypatch.setattr(model, "_max_reply", 4)
    reply = model.reply(Request(["Go"], schema=SCHEMAS["edits"]))
    assert reply.text.startswith("File: ") and (reply.stop, reply.output_tokens) == ("cut off", 4)


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(SetupError, match=r"no config\.json"):
        open_model(f"local:{tmp_path}")
    with pytest.raises(SetupError, match="neither a folder nor"):
        open_model(f"local:{tmp_path}/missing")
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(SetupError, match="can't be loaded"):
        open_model(f"local:{tmp_path}")
