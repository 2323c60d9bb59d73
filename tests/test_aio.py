import asyncio
import inspect
import re
import shutil
import threading

import anyio
import pytest

from bpos_graph import Job, Memory, NotFoundError, aio
from bpos_graph.paths import SHIPPED
from tests.memory.fork import FORK
from tests.wire import Ask, ScriptedModel, Turn, said


@pytest.fixture
def job(memory, pages, name):
    memory.sync(pages(**FORK))
    return aio.AsyncJob(memory.start(name, "Write", route=["plan", "write"]))


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def test_every_call_and_attribute_has_its_twin(memory, job):
    assert public(memory) - {"database", "mask"} == public(aio.AsyncMemory(memory)) - {"blocking"}
    assert public(job.blocking) - {"walked", "last_seen", "record_after"} == public(job) - {"blocking"}
    for blocking, twin in ((Memory, aio.AsyncMemory), (Job, aio.AsyncJob)):
        for name in public(twin) - {"dump"}:
            if inspect.isfunction(call := getattr(blocking, name)):
                assert inspect.iscoroutinefunction(getattr(twin, name)) and getattr(twin, name).__wrapped__ is call


def test_a_dump_is_walked_with_async_for(memory, job):
    first = asyncio.run(asyncio.wait_for(anext(aio.AsyncMemory(memory).dump()), 60))
    assert first["kind"] == next(memory.dump())["kind"]


def test_nothing_reads_the_graph_on_the_loops_thread(memory, job, monkeypatch):
    threads, run = set(), memory.database.run_text
    monkeypatch.setattr(memory.database, "run_text", lambda *args: threads.add(threading.get_ident()) or run(*args))
    reads = [name for name, each in vars(Job).items() if isinstance(each, property) and name != "agents"]

    async def main():
        found = await aio.AsyncMemory(memory).find(job.id)
        async for agent in found.agents:
            await found.record(agent, agent.stage)
        await found.observe(0.5)
        with pytest.raises(NotFoundError):
            await aio.AsyncMemory(memory).job("no such job")
        return {name: await getattr(found, name) for name in reads}

    read = asyncio.run(main())
    assert threads and threading.get_ident() not in threads
    assert read == {name: getattr(job.blocking, name) for name in reads} and read["answer"] == "write"


@pytest.mark.parametrize("by_scope", [False, True])
def test_a_cancelled_write_is_stored_before_the_caller_hears_and_the_job_goes_on(memory, job, monkeypatch, by_scope):
    agent, run = job.blocking.agent(1), memory.database.run
    begun, released = threading.Event(), threading.Event()

    def held(*args, **parameters):
        begun.set()
        released.wait(30)
        return run(*args, **parameters)

    async def main():
        scope = anyio.CancelScope()

        async def write():
            with scope:
                await job.record(agent, "A plan")

        task = asyncio.create_task(write())
        await asyncio.to_thread(begun.wait)
        (scope if by_scope else task).cancel()
        _, waiting = await asyncio.wait([task], timeout=0.02)
        released.set()
        await asyncio.wait([task])
        assert waiting and (scope.cancelled_caught or task.cancelled())
        assert [turn.reply for turn in job.blocking.turns] == ["A plan"]
        assert (await job.status, await job.outcome) == ("running", None)
        assert [agent.stage async for agent in job.agents] == ["write"]

    monkeypatch.setattr(memory.database, "run", held)
    asyncio.run(main())


def test_the_recipe_records_a_real_agents_turns_and_abandons_the_cancelled_job(
    connected, memory, name, tmp_path, monkeypatch, capsys
):
    ended, together = threading.Event(), threading.Barrier(3)
    first = set()

    def script(body):
        objective = re.search(r"Add (\w+)\(\)", said(body))[1]
        if objective not in first:
            first.add(objective)
            together.wait(60)
        if objective == "translate":
            ended.wait(60)
        if len(body["messages"]) > 1:
            return f"It has {body['messages'][-1]['content'][0]['content'][0]['text']} words."
        cached = {"input_tokens": 5, "cache_read_input_tokens": 900, "cache_creation_input_tokens": 70}
        return Turn(asks=[Ask("count_words", {"text": "one two"}, "call_a")], usage=cached)

    shutil.copytree(SHIPPED / "pages" / "coding", tmp_path / "pages" / name)
    monkeypatch.chdir(tmp_path)
    recipe = re.search(r"```python\n(.*?)```", (SHIPPED / "docs" / "async.md").read_text(), re.DOTALL)[1]
    with ScriptedModel(script) as model:
        for variable, value in model.env.items():
            monkeypatch.setenv(variable, value)
        try:
            exec(recipe.replace('"coding"', repr(name)), {})
        finally:
            ended.set()
    printed = "Add slugify() finished 1.0\nAdd truncate() finished 1.0\nAdd translate() abandoned None\n"
    assert capsys.readouterr().out.endswith(printed)
    asked, answered, *_ = memory.job(memory.jobs(name, status="finished")[0].id).turns
    assert asked.tool_calls == [{"id": "call_a", "name": "count_words", "input": {"text": "one two"}}]
    assert (asked.outcome, asked.input_tokens, asked.cache_read_tokens, asked.total_tokens) == ("asked", 5, 900, 995)
    assert (answered.outcome, answered.total_tokens) == ("answered", 120) and answered.reply == "It has 2 words."
