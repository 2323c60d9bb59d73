import pytest

from bpos_graph.errors import UnavailableError
from bpos_graph.runner.locks import BusyError
from bpos_graph.runner.workspace import Workspace, job_relay
from tests.runner.repos import make_repo, run_git


def test_a_worker_that_wakes_after_its_job_was_taken_over_cannot_overwrite_it(tmp_path):
    driver = make_repo(tmp_path / "driver", {"a": "0"})
    base = run_git(driver, "rev-parse", "HEAD")
    run_git(tmp_path, "init", "-q", "--bare", "remote.git")
    run_git(driver, "remote", "add", "origin", tmp_path / "remote.git")
    job_relay(driver, "origin", "job").begin(base)

    def take(clone, turns):
        run_git(tmp_path, "clone", "-q", "remote.git", clone)
        relay = job_relay(tmp_path / clone, "origin", "job")
        relay.take()
        workspace = Workspace(tmp_path / clone, "job", base, relay)
        workspace.open(turns)
        return workspace

    def write(workspace, text, turn):
        (workspace.path / "a").write_text(text)
        workspace.snapshot(["a"], turn)
        workspace.share()

    sleeper = take("sleeper", 0)
    write(sleeper, "recorded", 1)
    write(sleeper, "never recorded", 2)
    successor = take("successor", 1)
    assert (successor.path / "a").read_text() == "recorded"
    with pytest.raises(BusyError):
        sleeper.share()
    write(successor, "the successor's", 2)
    with pytest.raises(BusyError):
        write(sleeper, "late", 3)
    job_relay(driver, "origin", "job").begin(base)
    commit = Workspace(driver, "job", base, job_relay(driver, "origin", "job")).commit("Done")
    assert run_git(driver, "show", f"{commit}:a") == "the successor's"

    (tmp_path / "remote.git").rename(tmp_path / "gone")
    with pytest.raises(UnavailableError, match="remote origin"):
        successor.share()
