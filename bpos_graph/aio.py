"""The library's calls, to be awaited. Each runs the blocking call of the same name in a thread."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Generator, Iterator
from contextvars import copy_context
from functools import partial, wraps
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

import anyio

from bpos_graph.memory import memory
from bpos_graph.memory.job import Job
from bpos_graph.memory.memory import Memory
from bpos_graph.memory.records import Agent

P = ParamSpec("P")
R = TypeVar("R")


async def _in_thread(call: Callable[[], R]) -> R:
    """A thread can't be stopped, so a cancellation waits for it. No write then lands behind the caller's back."""
    running = asyncio.get_running_loop().run_in_executor(None, copy_context().run, call)
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        with anyio.CancelScope(shield=True):  # A cancelled anyio scope would cancel this wait too.
            await asyncio.wait([running])
        raise


async def _walked(begin: Callable[[], Iterator[R]]) -> AsyncIterator[R]:
    items = await _in_thread(begin)
    while (item := await _in_thread(lambda: next(items, None))) is not None:
        yield item


def _awaited(call: Callable[Concatenate[Any, P], R]) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, R]]:
    @wraps(call)
    async def twin(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await _in_thread(partial(call, self.blocking, *args, **kwargs))

    return twin


def _awaited_job(
    call: Callable[Concatenate[Any, P], Job],
) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, "AsyncJob"]]:
    @wraps(call)
    async def twin(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> AsyncJob:
        return AsyncJob(await _in_thread(partial(call, self.blocking, *args, **kwargs)))

    return twin


class _Read(Generic[R]):
    """A property that reads the graph."""

    def __init__(self, read: Callable[[Job], R]) -> None:
        self._read = read

    def __get__(self, job: "AsyncJob", owner: object = None) -> Coroutine[Any, Any, R]:
        return _in_thread(partial(self._read, job.blocking)) if job else self  # type: ignore[return-value]


class AsyncJob:
    """What never changes is a plain attribute. Everything else is awaited, as in `await job.outcome`."""

    def __init__(self, job: Job) -> None:
        self.blocking = job
        self.id, self.skillset, self.procedure, self.at = job.id, job.skillset, job.procedure, job.at
        self.objective, self.criteria, self.constraints = job.objective, job.criteria, job.constraints
        self.route, self.prediction, self.revision = job.route, job.prediction, job.revision
        self.given, self.context, self.tags, self.runner = job.given, job.context, job.tags, job.runner

    def __repr__(self) -> str:
        return repr(self.blocking).replace("Job", "AsyncJob", 1)

    @property
    def agents(self) -> AsyncIterator[Agent]:
        """Each stage's agent, assembled as it is reached, from the first stage without an answer."""
        return _walked(lambda: self.blocking.agents)

    summary = _Read(lambda job: job.summary)
    status = _Read(lambda job: job.status)
    outcome = _Read(lambda job: job.outcome)
    turns = _Read(lambda job: job.turns)
    answer = _Read(lambda job: job.answer)
    observations = _Read(lambda job: job.observations)
    entries = _Read(lambda job: job.entries)

    agent = _awaited(Job.agent)
    lessons = _awaited(Job.lessons)
    graders = _awaited(Job.graders)
    record = _awaited(Job.record)
    observe = _awaited(Job.observe)
    hold = _awaited(Job.hold)
    defer = _awaited(Job.defer)
    fail = _awaited(Job.fail)
    abandon = _awaited(Job.abandon)
    refuse = _awaited(Job.refuse)
    approve = _awaited(Job.approve)
    committed = _awaited(Job.committed)
    retract = _awaited(Job.retract)


class AsyncMemory:
    """Safe to share between tasks. A call that returned is committed."""

    def __init__(self, memory: Memory) -> None:
        self.blocking = memory

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    start = _awaited_job(Memory.start)
    job = _awaited_job(Memory.job)
    find = _awaited_job(Memory.find)

    close = _awaited(Memory.close)
    sync = _awaited(Memory.sync)
    skillsets = _awaited(Memory.skillsets)
    skillset = _awaited(Memory.skillset)
    jobs = _awaited(Memory.jobs)
    search = _awaited(Memory.search)
    awaiting = _awaited(Memory.awaiting)
    count_awaiting = _awaited(Memory.count_awaiting)
    unseen = _awaited(Memory.unseen)
    retract = _awaited(Memory.retract)
    weights = _awaited(Memory.weights)
    lesson_weights = _awaited(Memory.lesson_weights)
    history = _awaited(Memory.history)
    contexts = _awaited(Memory.contexts)
    stage = _awaited(Memory.stage)
    graph = _awaited(Memory.graph)
    forecast = _awaited(Memory.forecast)
    why = _awaited(Memory.why)
    influences = _awaited(Memory.influences)
    verify = _awaited(Memory.verify)
    forget = _awaited(Memory.forget)
    query = _awaited(Memory.query)
    draft = _awaited(Memory.draft)  # type: ignore[arg-type]  # mypy fears a term named self.
    join = _awaited(Memory.join)
    write = _awaited(Memory.write)
    load = _awaited(Memory.load)

    def dump(self) -> AsyncIterator[dict[str, Any]]:
        """The whole memory as plain records, each with its `kind`."""
        return _walked(self.blocking.dump)


class Connecting(Awaitable[AsyncMemory]):
    """Await it, or use it in `async with`, which also closes the memory."""

    def __init__(self, connect: Callable[[], Memory]) -> None:
        self._connect = connect

    def __await__(self) -> Generator[Any, None, AsyncMemory]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> AsyncMemory:
        self._memory = AsyncMemory(await _in_thread(self._connect))
        return self._memory

    async def __aexit__(self, *error: object) -> None:
        await self._memory.close()


def _connecting(call: Callable[P, Memory]) -> Callable[P, Connecting]:
    @wraps(call)
    def twin(*args: P.args, **kwargs: P.kwargs) -> Connecting:
        return Connecting(partial(call, *args, **kwargs))

    return twin


connect = _connecting(memory.connect)
