from datetime import datetime

import pytest

from bpos_graph import BposError, InputError, Memory
from tests.memory.fork import ago

NAN = float("nan")
WRONG = {
    "start": {
        "objective": ["", " ", None, 5],
        "criteria": [[1], {"a": "b"}, b"bytes"],
        "context": ["shop", {"a": [1]}, {1: "a"}, {"a": NAN}, {f"{key}": 1 for key in range(51)}],
        "seed": [-1, 1.5],
        "runner": ["ours", {"repo": {}}, {"a": object()}],
        "id": ["", "x" * 9000, "\ud83d", 7],
        "at": [ago(-30), datetime.fromisoformat("2026-01-01"), "yesterday", 1_700_000_000],
    },
    "record": {
        "reply": [{"text": "a"}, b"bytes"],
        "input_tokens": [-1, 1.5, True, 10**30],
        "seconds": [NAN, -1],
        "cost": [float("inf"), "1"],
        "outcome": ["done", None],
        "tool_calls": [[object()], [{(1, 2): 3}]],
        "at": [ago(-30)],
    },
    "observe": {
        "score": [-0.1, 1.1, NAN, "0.9", True],
        "tests": ["ok", True],
        "compiled": [1, "yes"],
        "graders": [[2], [1, 1, 1]],
        "at": [ago(-30)],
    },
    "refuse": {"by": ["", None], "reason": [5]},
}


@pytest.mark.parametrize("call", WRONG)
def test_a_wrong_argument_is_named_in_one_line_and_nothing_is_stored(memory, name, start, call):
    job = start()
    right = {"start": {}, "record": {"agent": job.agent(1)}, "observe": {"score": 1}, "refuse": {"by": "ana"}}[call]
    for argument, values in WRONG[call].items():
        for value in values:
            with pytest.raises(InputError, match=rf"\A.*{argument}.{{1,200}}\Z"):
                (start if call == "start" else getattr(job, call))(**right | {argument: value})
    assert (len(memory.jobs(name)), job.turns, job.entries) == (1, [], [])


def test_a_long_id_is_told_the_limit(start):
    with pytest.raises(InputError, match="9,000 characters, and the limit is 200"):
        start(id="x" * 9000)


def test_an_observation_has_to_say_something(start):
    with pytest.raises(InputError, match="needs a score"):
        start().observe(cost=1)


def test_an_agent_of_another_job_is_refused(start):
    with pytest.raises(InputError, match="agent should be one of"):
        start().record(start().agent(1), "Done.")


def test_a_time_may_be_text_in_any_zone(start):
    assert start(at="2026-01-01T02:00+02:00").summary.at == datetime.fromisoformat("2026-01-01T00:00Z")


def test_a_closed_memory_says_so(address):
    with Memory(address) as memory:
        pass
    with pytest.raises(BposError, match="is closed"):
        memory.skillsets()
