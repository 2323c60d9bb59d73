"""The last few jobs that this process has seen."""

import threading
import time

from bpos_graph.memory import forgotten
from bpos_graph.memory.job import Job
from bpos_graph.memory.memory import Memory

MOST_RECENT = 32
TRUSTED = 10
"""Seconds for which a job is given out without a look at whether it has been forgotten."""


class Recent:
    """It saves reads and decides nothing: only forgetting changes a contract, and the database checks every write."""

    def __init__(self) -> None:
        self._jobs: dict[tuple[Memory, str], tuple[Job, float]] = {}
        self._lock = threading.Lock()

    def get(self, memory: Memory, id: str) -> Job:
        job, seen = self._jobs.get((memory, id), (None, 0.0))
        if job and time.monotonic() - seen < TRUSTED:
            return job
        return self.keep(memory, job if job and job.summary.objective != forgotten.TEXT else memory.job(id))

    def pop(self, memory: Memory, id: str) -> Job:
        job = self.get(memory, id)
        with self._lock:
            self._jobs.pop((memory, id), None)
        return job

    def keep(self, memory: Memory, job: Job) -> Job:
        with self._lock:
            self._jobs[memory, job.id] = job, time.monotonic()
            if len(self._jobs) > MOST_RECENT:
                del self._jobs[next(iter(self._jobs))]
        return job
