"""Writers that note each write once it is acknowledged, and the check that none of those was lost.

As a program: SKILLSET NOTES WRITERS JOBS. Each writer is a process with a connection of its own.
"""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path

import bpos_graph as bpos
from bpos_graph.graph.embedded import process


class Notes:
    def __init__(self, file):
        self.file = Path(file)
        self.file.touch()

    def add(self, job, kind, id, said):
        with self.file.open("a") as file:
            file.write(json.dumps([job, kind, id, said]) + "\n")

    def read(self):
        return [json.loads(line) for line in self.file.read_text().split("\n")[:-1]]

    def await_more(self, count):
        wanted = len(self.read()) + count
        assert process.wait(lambda: len(self.read()) >= wanted, 120), "The writers have stopped."


def work(memory, skillset, notes, number, reply="Done."):
    job = memory.start(skillset, f"Job {number}")
    notes.add(job.id, "job", job.id, job.route)
    for agent in job.agents:
        turn = job.record(agent, reply, cost=1)
        notes.add(job.id, "turn", turn.id, len(reply))
    notes.add(job.id, "entry", job.observe(score := number % 5 / 4).id, score)
    if number % 3 == 0:
        notes.add(job.id, "entry", job.refuse("ana").id, 0)


def assert_all_kept(address, skillset, notes):
    """Each noted write is stored as it was sent, and any other is whole or absent."""
    noted = defaultdict(list)
    for job, *write in notes.read():
        noted[job].append(write)
    assert noted
    with bpos.Memory(address) as memory:
        summaries = {each.id: each for each in memory.jobs(skillset, limit=1000)}
        assert noted.keys() <= summaries.keys()
        revisions = 0
        for id, summary in summaries.items():
            job = memory.job(id)
            turns, entries = job.turns, job.entries
            stored = [["job", id, job.route], *(["turn", turn.id, len(turn.reply)] for turn in turns)]
            stored += [["entry", entry.id, entry.value] for entry in entries]
            assert stored[: len(noted[id])] == noted[id]
            assert len(stored) <= len(noted[id]) + 1
            assert (summary.turns, summary.cost or 0) == (len(turns), len(turns))
            assert summary.outcome == (entries[-1].value if entries else None)
            revisions += len(entries)
        rows = memory.query("MATCH (n:Entry {skillset: $name}) RETURN n.revision AS n ORDER BY n", name=skillset)
        assert [row["n"] for row in rows] == list(range(1, revisions + 1))
        assert memory.verify(skillset) == []


@contextmanager
def group(address, *arguments, **options):
    """Python in a process group of its own, all of which gets SIGKILL at the end of the block."""
    login = {"NEO4J_URI": address.uri, "NEO4J_USERNAME": address.username, "NEO4J_PASSWORD": address.password}
    command, root = [sys.executable, *map(str, arguments)], Path(__file__).parents[2]
    with subprocess.Popen(command, env=os.environ | login, cwd=root, start_new_session=True, **options) as leader:
        try:
            yield leader
        finally:
            with suppress(ProcessLookupError):
                os.killpg(leader.pid, signal.SIGKILL)


def writing(address, skillset, notes, writers, jobs=10**6):
    return group(address, "-m", __name__, skillset, notes.file, writers, jobs)


def write(skillset, notes, jobs, together):
    with bpos.connect() as memory:
        together.wait()
        for number in range(jobs):
            with suppress(bpos.UnavailableError):
                work(memory, skillset, notes, number)


if __name__ == "__main__":
    skillset, file, count, jobs = sys.argv[1:]
    forking = multiprocessing.get_context("fork")
    arguments = skillset, Notes(file), int(jobs), forking.Barrier(int(count))
    bpos.Memory  # noqa: B018  Imported once, and not by each writer.
    writers = [forking.Process(target=write, args=arguments) for _ in range(int(count))]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    sys.exit(any(writer.exitcode for writer in writers))
