"""The worker's side: run the jobs that drivers send, in this clone."""

import asyncio
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory, CancelledError
from temporalio.worker import Worker

from bpos_graph.errors import BposError, NotFoundError, SetupError, UnavailableError
from bpos_graph.memory.memory import Memory
from bpos_graph.runner import jobs
from bpos_graph.runner.events import Event
from bpos_graph.runner.locks import BusyError
from bpos_graph.runner.workspace import job_relay
from bpos_graph.sprints.orders import Order
from bpos_graph.sprints.sprint import Sprint
from bpos_graph.sprints.temporal.meeting import ACTIVITY, Ids, JobWorkflow, connect, task_queue

BEAT = timedelta(seconds=0.5)
"""A worker hears that a job is to stop only in answer to a heartbeat."""
SIGNALS = signal.SIGINT, signal.SIGTERM


def serve(memory: Memory, repo: Path, address: str, remote: str, parallel: int, say: Callable[[str], None]) -> None:
    """Until Ctrl-C or SIGTERM. Each job is then handed on after its turn in flight."""
    asyncio.run(Clone(memory, repo, remote, say).serve(address, parallel))


@dataclass
class Clone:
    memory: Memory
    repo: Path
    remote: str
    say: Callable[[str], None]

    async def serve(self, address: str, parallel: int) -> None:
        client, queue = await connect(address), task_queue(self.repo, self.remote)
        stop, loop = asyncio.Event(), asyncio.get_running_loop()
        for number in SIGNALS:
            loop.add_signal_handler(number, stop.set)
        with ThreadPoolExecutor(parallel, "bpos-job") as pool:
            async with Worker(
                client,
                task_queue=queue,
                workflows=[JobWorkflow],
                activities=[self.work],
                activity_executor=pool,
                max_concurrent_activities=parallel,
                max_heartbeat_throttle_interval=BEAT,
                # A cached workflow's next step would first be offered to its worker, dead or not.
                max_cached_workflows=0,
                build_id="bpos",  # The default is a hash of every loaded module, which takes seconds.
            ):
                self.say(f"Waiting for jobs on {queue} at {address}. Ctrl-C stops.")
                await stop.wait()
                for number in SIGNALS:
                    signal.signal(number, signal.SIG_DFL)
                self.say("Stopping once the turns in flight are kept. Ctrl-C again leaves now.")

    @activity.defn(name=ACTIVITY, no_thread_cancel_exception=True)
    def work(self, ids: Ids) -> None:
        self.say(f"{ids.job} taken")
        try:
            with _heartbeats():
                self.say(f"{ids.job} {self._work(ids)}")
        except BposError as error:
            # The runner adds advice to resume the job, which is the driver's to give.
            said = self.memory.mask(str(error.__cause__ if isinstance(error.__cause__, BposError) else error))
            self.say(f"{ids.job} stopped: {said}")
            if activity.is_cancelled() and not activity.is_worker_shutdown():
                raise CancelledError from None
            raise ApplicationError(
                f"On the worker at {socket.gethostname()}: {said}",
                non_retryable=not isinstance(error, UnavailableError | BusyError),
                category=ApplicationErrorCategory.BENIGN,  # Or Temporal would add a traceback.
            ) from None

    def _work(self, ids: Ids) -> str:
        try:
            sprint = Sprint.read(self.memory, ids.sprint)
        except NotFoundError:
            raise SetupError("The worker's database isn't the sprint's. Give both the same NEO4J_URI.") from None
        order = Order.of(next(event for event in sprint.log("job") if event.job == ids.job))
        contract = order.contract.model_copy(update={"since": ids.since or order.contract.since})
        relay = job_relay(self.repo, self.remote, order.job)
        relay.take()
        sender = jobs.Sender(sprint.repo, sprint.options.remote, ids.version, relay)
        pages = sprint.repo / sprint.options.pages
        jobs.work(self.memory, order.job, contract, self.repo, order.base, pages, _watch, sender)
        return self.memory.job(order.job).status


def _watch(news: Event) -> None:
    if activity.is_worker_shutdown():
        raise UnavailableError("The worker was stopped.")
    if activity.is_cancelled():
        raise UnavailableError("It was called off, or given to another worker.")


@contextmanager
def _heartbeats() -> Iterator[None]:
    """From a thread of their own, since one turn or one run of the tests can take minutes."""
    done = threading.Event()

    def beat() -> None:
        while not done.wait(BEAT.total_seconds()):
            activity.heartbeat()

    thread = threading.Thread(target=copy_context().run, args=[beat])
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
