import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count

import httpx
import pytest

from bpos_graph.service import tokens
from tests.faults.writers import Notes, assert_all_kept, group, writing
from tests.memory.fork import FORK
from tests.service.calls import ok
from tests.serving import client

pytestmark = pytest.mark.slow


@pytest.fixture
def notes(memory, pages, tmp_path):
    memory.sync(pages(**FORK))
    return Notes(tmp_path / "notes")


def test_sixteen_writers_on_one_skillset_all_finish_and_lose_nothing(address, memory, name, notes):
    with writing(address, name, notes, writers=16, jobs=6) as writers:
        assert writers.wait(180) == 0
    assert len(memory.jobs(name, status="finished", limit=200)) == 96
    assert_all_kept(address, name, notes)


def test_writers_that_get_sigkill_lose_nothing_and_leave_no_lock(address, name, notes):
    for _ in range(3):
        with writing(address, name, notes, writers=4):
            notes.await_more(50)
    assert_all_kept(address, name, notes)


@contextmanager
def served(address):
    command = "-c", "from bpos_graph.cli import main; main()", "serve", "--port", 0
    with group(address, *command, stdout=subprocess.PIPE, text=True) as service:
        yield re.search(r"http://[\d.:]+\d", service.stdout.readline())[0]


def test_a_service_that_gets_sigkill_loses_nothing_and_the_next_takes_the_same_calls_once(address, memory, name, notes):
    token = tokens.create(memory.database, name, "runner")

    def calls(caller):
        for number in count():
            id = f"{name}-{caller}-{number}"
            yield "/jobs", {"skillset": name, "objective": "Go", "route": ["write"], "id": id}, [id, "job", ["write"]]
            yield f"/jobs/{id}/turns", {"position": 1, "reply": "Done.", "cost": 1, "id": id}, [id, "turn", 5]
            yield f"/jobs/{id}/observe", {"score": 0.5, "id": id}, [id, "entry", 0.5]

    def send(api, path, body, note):
        job, kind, said = note
        notes.add(job, kind, ok(api, path, **body)["id"], said)

    def send_until_cut_off(url, caller):
        with client(url, token) as api, suppress(httpx.TransportError):
            for call in calls(caller):
                send(api, *call)
        return call

    with ThreadPoolExecutor(4) as pool, served(address) as url:
        unanswered = [pool.submit(send_until_cut_off, url, caller) for caller in range(4)]
        notes.await_more(60)
    assert_all_kept(address, name, notes)
    with served(address) as url, client(url, token) as api:
        for call in unanswered:
            send(api, *call.result())
    assert_all_kept(address, name, notes)
    assert len(notes.read()) == sum(1 + job.turns + (job.outcome is not None) for job in memory.jobs(name, limit=999))
