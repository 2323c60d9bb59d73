import asyncio
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

import bpos_graph as bpos
from bpos_graph.sprints import program
from bpos_graph.sprints.board import Board
from bpos_graph.sprints.temporal import sending
from tests.runner.repos import run_git
from tests.sprinting import files, job
from tests.wire import Status, said

pytestmark = pytest.mark.skipif(
    not (shutil.which("temporal") or os.environ.get("CI")), reason="Temporal's `temporal` command isn't on PATH"
)


@pytest.fixture
def spawn():
    with ExitStack() as stack:

        def spawn(*command, **options):
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.kill)
            return process

        yield spawn


@pytest.fixture
def temporal(spawn):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    spawn("temporal", "server", "start-dev", "--headless", "--ip=127.0.0.1", f"--port={port}", "--log-level=error")
    address = f"127.0.0.1:{port}"
    for _ in range(120):
        with suppress(bpos.BposError):
            return asyncio.run(sending.connect(address)) and address
        time.sleep(0.25)
    pytest.fail("Temporal didn't start.")


def test_a_killed_workers_job_is_finished_by_another_and_committed_by_the_driver(
    work_sprints, site, name, memory, model, writer, temporal, spawn, connected, tmp_path, monkeypatch
):
    monkeypatch.setattr(sending, "HEARTBEAT", 3.0)
    run_git(tmp_path, "clone", "-q", "--bare", site, "remote.git")
    run_git(site, "remote", "add", "origin", tmp_path / "remote.git")
    # Neither the remote nor the workers have this commit, or these pages.
    (site / "pages" / name / "write.md").write_text("---\noutput: edits\n---\nWrite it, says the driver.\n")
    run_git(site, "commit", "-qam", "Reword")
    workers = {}

    def hire(clone):
        run_git(tmp_path, "clone", "-q", "remote.git", clone)
        command = Path(sys.executable).with_name("bpos"), "worker", "--temporal", temporal
        env = os.environ | {"BPOS_HOME": str(tmp_path / f"{clone}-home"), "PYTHONDONTWRITEBYTECODE": ""}
        workers[clone] = spawn(*command, cwd=tmp_path / clone, env=env, stdout=subprocess.PIPE, text=True)
        assert "Waiting for jobs" in workers[clone].stdout.readline()

    def states(sprint):
        return {name: card.state for name, card in Board.of(sprint).cards.items()}

    plan = [job("a"), job("b", after="a", review=True)]
    with monkeypatch.context() as patch:
        patch.setattr(sending, "PATIENCE", 0)
        [sprint] = work_sprints(plan, temporal=temporal)
    assert (sprint.status, "No worker is polling" in sprint.reason) == ("stopped", True)

    hire("first")
    model.script = lambda body: Status(401)
    [sprint] = program.resume(memory, site)
    assert (sprint.status, "refused the key" in sprint.reason, len(model.requests)) == ("stopped", True, 1)

    once = threading.Lock()

    def kill_at_the_judge(body):
        if "You are grader" in said(body) and once.acquire(blocking=False):
            hire("second")
            workers["first"].kill()
        return writer(body)

    model.script = kill_at_the_judge
    [sprint] = program.resume(memory, site)
    assert states(sprint) == {"a": "approved", "b": "held"}, sprint.reason
    assert (workers["first"].wait(), writer.writes) == (-signal.SIGKILL, {"a": 1, "b": 1})
    workers["second"].terminate()
    assert workers["second"].wait() == 0

    a, b = (memory.job(card.job.id) for card in Board.of(sprint).cards.values())
    assert f"{a.id} finished" in workers["second"].stdout.read()
    assert bpos.approve(memory, b.id, "ana").summary.commit
    [sprint] = program.resume(memory, site)
    assert (sprint.status, files(site, sprint.branch)) == ("finished", {"a": "a", "b": "b", "shared": "0"})
    for each in a, b:
        assert (each.runner["repo"], each.context["repo"]) == (str(site), "site")
        assert "says the driver" in each.turns[0].prompt
        assert [entry.kind for entry in each.entries].count("commit") == 1
    assert run_git(tmp_path / "remote.git", "branch", "--format=%(refname:short)") == "main"
