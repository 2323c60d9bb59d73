"""The driver's side: hand a job to a worker, follow it, and commit its work here."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client, WorkflowFailureError, WorkflowHandle
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.exceptions import ApplicationError, CancelledError, TerminatedError
from temporalio.service import RPCError

from bpos_graph.errors import NotFoundError, SetupError, UnavailableError
from bpos_graph.memory.job import Job
from bpos_graph.runner import jobs
from bpos_graph.runner.events import Event, Waiting, Watch
from bpos_graph.runner.git import fork_point
from bpos_graph.runner.workspace import job_relay
from bpos_graph.sprints.orders import Order, here
from bpos_graph.sprints.sprint import Sprint
from bpos_graph.sprints.temporal.meeting import Ids, JobWorkflow, connect, task_queue

HEARTBEAT = 30.0
"""A worker that is silent for this many seconds is presumed dead."""
POLL = 0.5
PATIENCE = 10.0
"""Seconds for which a job waits while no worker polls."""
LONGEST_POLL = timedelta(seconds=90)

Run = WorkflowHandle[Any, None]


def elsewhere(sprint: Sprint, order: Order, watch: Watch) -> None:
    """Only the driver's clone commits, so a job has one commit however many workers had a hand in it."""
    job = _started(sprint, order)
    if job and "remote" not in (job.runner or {}):
        here(sprint, order, watch)  # It began in this clone, and its work is nowhere else.
        return
    try:
        while job is None or job.status == "running":
            asyncio.run(_send(sprint, order, watch))
            job = _started(sprint, order)
    except RPCError as error:
        raise UnavailableError(f"Temporal at {sprint.options.temporal} failed ({error}). Try again later.") from None
    jobs.commit(job)


async def _send(sprint: Sprint, order: Order, watch: Watch) -> None:
    client, queue = await connect(sprint.options.temporal or ""), task_queue(sprint.repo, sprint.options.remote)
    if not _started(sprint, order):
        job_relay(sprint.repo, sprint.options.remote, order.job).begin(order.base)
    skillset = sprint.memory.skillset(order.contract.skillset)
    since = fork_point(sprint.repo, order.contract.since, order.base) if jobs.reviews(skillset) else None
    run = await client.start_workflow(
        JobWorkflow.run,
        args=[Ids(sprint.id, order.job, skillset.version, since), HEARTBEAT],
        id=order.job,
        task_queue=queue,
        id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
    )
    ended = asyncio.create_task(_failure(run))
    try:
        async for _ in _polls(client, queue, run, ended):
            watch(await _news(sprint, order, run))
    except Exception:
        # The turn in flight is paid for, so it is waited for.
        with suppress(RPCError, UnavailableError):
            await run.cancel()
            async for _ in _polls(client, queue, run, ended):
                pass
        raise
    match ended.result():
        case ApplicationError(non_retryable=True, message=message):
            raise SetupError(message)
        case TerminatedError():
            raise UnavailableError("Its workflow was terminated. Nothing is lost.")
        case None | CancelledError():  # A driver that was stopping may have left it cancelled. It is sent again.
            return
        case failure:
            raise UnavailableError(f"Its workers gave up after several tries. The last: {failure}")


async def _polls(client: Client, queue: str, run: Run, ended: asyncio.Task[Any]) -> AsyncIterator[None]:
    """Until the run ends. One that no worker polls for is ended, or it would go on later with nobody watching."""
    polled = time.monotonic()
    while not (await asyncio.wait([ended], timeout=POLL))[0]:
        yield
        if await _is_polled(client, queue):
            polled = time.monotonic()
        elif time.monotonic() - polled > PATIENCE:
            await run.terminate(reason="No worker is polling.")
            address = client.service_client.config.target_host
            raise UnavailableError(f"No worker is polling. Run `bpos worker --temporal {address}` in a clone.")


async def _is_polled(client: Client, queue: str) -> bool:
    """A busy worker still polls for workflow tasks, and the server lists a dead one for minutes."""
    request = DescribeTaskQueueRequest(
        namespace=client.namespace,
        task_queue=TaskQueue(name=queue),
        task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
    )
    pollers = (await client.workflow_service.describe_task_queue(request, retry=True)).pollers
    return any(datetime.now(UTC) - each.last_access_time.ToDatetime(UTC) < LONGEST_POLL for each in pollers)


async def _failure(run: Run) -> BaseException | None:
    """The first cause of it, if the run failed."""
    try:
        await run.result()
    except WorkflowFailureError as error:
        return error.cause.__cause__ or error.cause
    return None


async def _news(sprint: Sprint, order: Order, run: Run) -> Event:
    pending = (await run.describe()).raw_description.pending_activities
    if pending and pending[0].last_failure.message and not pending[0].HasField("last_started_time"):
        return Waiting(f"to try again. {pending[0].last_failure.message}")
    if not (job := _started(sprint, order)):
        return Waiting("for a worker")
    return turns[-1] if (turns := job.turns) else Waiting("for its first turn")


def _started(sprint: Sprint, order: Order) -> Job | None:
    with suppress(NotFoundError):
        return sprint.memory.job(order.job)
    return None
