import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import yaml
from click.testing import CliRunner

from bpos_graph.cli import main
from bpos_graph.errors import BposError
from tests.sprinting import blueprint, job


def test_ctrl_c_fails_no_test_and_the_sprint_goes_on(connected, memory, site, name, writer, monkeypatch):
    # Once the job's file is there, its test waits until its `sleep` is ended.
    plan = blueprint(name, [job("a", test="if ls ?; then sleep 600; fi; true")])
    (site / "blueprint.yaml").write_text(yaml.safe_dump(plan.model_dump(exclude_unset=True)))
    (site / "notes").write_text("")
    command = [Path(sys.executable).with_name("bpos"), "sprint", "start"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=site, start_new_session=True, **pipes) as process:
        sleeper = sleep_under(process.pid)
        os.killpg(process.pid, signal.SIGINT)
        said = "".join(iter(lambda: "" if "Stopping" in (line := process.stdout.readline()) else line, ""))
        assert "don't see your uncommitted notes." in said
        sleeper.terminate()
        assert "Go on with `bpos resume`" in process.stdout.read()
    [stopped] = memory.jobs(repo=str(site))
    assert (process.returncode, stopped.status, stopped.tests) == (130, "running", None)

    monkeypatch.chdir(site)
    memory.job(stopped.id).abandon()
    resumed = CliRunner().invoke(main, ["resume", "--json"])
    [sprint] = json.loads(resumed.stdout)
    assert (resumed.exit_code, sprint["status"], sprint["jobs"][0]["reason"]) == (3, "partial", "it was abandoned")


def test_a_refused_start_leaves_no_options_and_an_edit_keeps_the_review(
    connected, work_sprints, memory, site, monkeypatch
):
    with pytest.raises(BposError, match="has no remote"):
        work_sprints([job("a")], deliver="push", remote="typo", budget=1)
    [sprint] = work_sprints([job("a")], review=True)
    assert (sprint.status, sprint.options.deliver, sprint.options.budget) == ("waiting", "branch", None)
    edited, following = work_sprints([job("b")], [job("c")])
    assert (edited.status, edited.options.review) == ("waiting", True)

    monkeypatch.chdir(site)
    first, second = sorted(each.id for each in memory.jobs(repo=str(site)))
    for words in ["approve", first], ["refuse", second, "--reason", "No"]:
        said = CliRunner().invoke(main, words).output
        assert "`bpos resume`" in said
        assert "git merge" not in said
    assert CliRunner().invoke(main, ["resume"]).exit_code == 3
    assert f"left jobs out: {following.id}" in CliRunner().invoke(main, ["resume"]).output


@pytest.mark.slow
def test_a_sprint_is_shown_by_its_name_and_its_job_is_not_offered_for_merging(
    connected, work_sprints, memory, site, monkeypatch
):
    first, second = work_sprints([job("a")], [job("b")])
    monkeypatch.chdir(site)

    def said(*words):
        return CliRunner().invoke(main, words, catch_exceptions=False).output

    for name in "s2", second.id[:-1], second.id:
        assert f"Sprint {second.id}" in said("sprint", "show", name)
    assert f"{first.id}, {second.id}. Give an id." in said("sprint", "show", "s")
    assert "No sprint has the id" in said("sprint", "show", "no-such-sprint")

    resumed = said("resume", memory.jobs(repo=str(site))[0].id)
    assert "Its sprint lands its work" in resumed
    assert "git merge" not in resumed


def sleep_under(pid):
    parent = psutil.Process(pid)
    while parent.status() != psutil.STATUS_ZOMBIE:
        for child in parent.children(recursive=True):
            try:
                if child.name() == "sleep":
                    return child
            except psutil.NoSuchProcess:
                continue
        time.sleep(0.05)
    raise AssertionError("The command ended before its test began.")
