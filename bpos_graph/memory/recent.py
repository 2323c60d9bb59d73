"""The last few jobs that this process has seen."""

import threading

from bpos_graph.memory.job import Job
from bpos_graph.memory.memory import Memory

MOST_RECENT = 32


class Recent:
    """It saves reads and decides nothing: a contract never changes, and the database checks every write."""

    def __init__(self) -> None:
        self._jobs: dict[tuple[Memory, str], Job] = {}
        self._lock = threading.Lock()

    def get(self, memory: Memory, id: str) -> Job:
        return self._jobs.get((memory, id)) or self.keep(memory, memory.job(id))

    def pop(self, memory: Memory, id: str) -> Job:
        with self._lock:
            job = self._jobs.pop((memory, id), None)
        return job or memory.job(id)

    def keep(self, memory: Memory, job: Job) -> Job:
        with self._lock:
            self._jobs[memory, job.id] = job
            if len(self._jobs) > MOST_RECENT:
                del self._jobs[next(iter(self._jobs))]
        return job
