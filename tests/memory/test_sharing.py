import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from bpos_graph import Memory
from tests.memory.fork import ROUTES, ago, close_to, shown, weights
from tests.pages import write_pages

WRITER = """
import sys
import bpos_graph as bpos

name, writer = sys.argv[1:]
with bpos.connect() as memory:
    print(flush=True)
    sys.stdin.readline()
    shared = memory.start(name, "Shared", route=["write"], id=name)
    for number in range(5):
        job = memory.start(name, "Own")
        for agent in job.agents:
            job.record(agent, "Done.", prompt=name * 200)
        job.observe(score=number % 2)
        shared.record(shared.agent(1), cost=1)
    shared.approve(by=writer)
"""


def assert_nothing_was_lost(memory, address, name, entries):
    rows = memory.query("MATCH (n:Entry {skillset: $name}) RETURN n.revision AS n ORDER BY n", name=name)
    assert [row["n"] for row in rows] == list(range(1, entries + 1))
    snapshot, at = shown(memory, name)
    with Memory(address) as fresh:
        assert snapshot == close_to(weights(fresh, name, at))
    assert snapshot == close_to(weights(memory, name, at))


def test_eight_processes_write_at_once_and_lose_nothing(memory, address, connected, name, start):
    command = [sys.executable, "-c", WRITER, name]
    writers = [subprocess.Popen([*command, str(n)], stdin=subprocess.PIPE, stdout=subprocess.PIPE) for n in range(8)]
    for writer in writers:
        writer.stdout.readline()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda writer: writer.communicate(b"\n"), writers))
    assert [writer.returncode for writer in writers] == [0] * 8
    shared = memory.job(name)
    assert [turn.position for turn in shared.turns] == list(range(1, 41))
    assert (shared.summary.cost, [each.standing for each in shared.observations]) == (40, [True] * 8)
    assert_nothing_was_lost(memory, address, name, entries=48)


def test_eight_checkouts_sync_a_new_skillset_at_once(address, name, tmp_path):
    def work(number):
        with Memory(address) as memory:
            memory.sync(write_pages(tmp_path / f"{number}" / name, skillset=f"start: p{number}", **{f"p{number}": ""}))
            job = memory.start(name, "Go")
            job.observe(score=1)
            return job.route

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(8))) == [[f"p{number}"] for number in range(8)]
    with Memory(address) as memory:
        assert_nothing_was_lost(memory, address, name, entries=8)


def test_threads_share_one_memory(memory, address, name, start):
    def work(number):
        job = start(route=ROUTES[number % 4]) if number % 2 else start()
        for agent in job.agents:
            job.record(agent, f"{number}")
        job.observe(score=number % 3 / 2, at=ago(number))
        memory.weights(name)
        return [turn.reply for turn in job.turns] == [f"{number}"] * len(job.route)

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(48)))
    assert_nothing_was_lost(memory, address, name, entries=48)


def test_the_same_calls_from_eight_threads_at_once_are_stored_once(name, start):
    def work(_):
        job = start(id=name)
        return job.route, job.record(job.agent(1), "Done.", id=name), job.refuse(by="ana")

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(work, range(8)))
    job = start(id=name)
    assert results == [(job.route, *job.turns, *job.observations)] * 8


def test_importing_the_library_loads_no_model_sdk():
    script = "import sys, bpos_graph as bpos; bpos.connect, bpos.Job; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"anthropic", "openai", "mistralrs", "huggingface_hub", "docker"} & set(loaded)
